//! Audio that comes through a pipe: raw 16-bit PCM, or a WAV stream, whose header says what it holds.
//!
//! A recorder writes its header before it knows the length, so the sizes in it are ignored.

use std::io::{self, Read};

use heedful::ring::{Encoding, Format, FormatError};
use heedful::session::AudioSink;

/// The beginnings of files that are not PCM. Read as such, they would be noise in which nothing is ever heard.
const ENCODED: [(usize, &[u8]); 10] = [
    (0, b"OggS"),
    (0, b"fLaC"),
    (0, b"FORM"),
    (0, b"RIFX"),
    (0, b".snd"),
    (0, b"#!AMR"),
    (0, b"\x1a\x45\xdf\xa3"),
    (0, b"ID3\x03"),
    (0, b"ID3\x04"),
    (4, b"ftyp"),
];
/// No header that a recorder writes is longer.
const LONGEST_HEADER_BYTES: u64 = 1 << 20;

/// Why a pipe cannot be listened to.
#[derive(Debug, thiserror::Error)]
pub enum PipeError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its header gives a rate or a layout that is not supported.
    #[error("its WAV header is not usable: {0}")]
    Format(#[from] FormatError),
    /// It holds something else.
    #[error("it holds {0}; convert it, as with `ffmpeg -i FILE -f s16le -ac 1 -ar 16000 -`")]
    NotPcm(&'static str),
}

/// How one sample is stored.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Sample {
    /// In this many bytes. One byte is unsigned.
    Integer(usize),
    Float,
}

/// A pipe whose header, if it has one, has been read.
pub struct Pipe<R> {
    input: io::Chain<io::Cursor<Vec<u8>>, R>,
    /// What it holds.
    pub format: Format,
    sample: Sample,
}

impl<R: Read> Pipe<R> {
    /// Waits for the first bytes. Without a header they are mono 16-bit samples at `raw_rate`.
    pub fn open(mut input: R, raw_rate: u32) -> Result<Self, PipeError> {
        let mut start = Vec::new();
        input.by_ref().take(12).read_to_end(&mut start)?;
        let has = |(at, magic): &(usize, &[u8])| start.get(*at..).is_some_and(|rest| rest.starts_with(magic));
        if ENCODED.iter().any(has) {
            return Err(PipeError::NotPcm("an encoded file, not PCM or WAV"));
        }
        let (mut format, mut sample) = (Format::mono(raw_rate), Sample::Integer(2));
        if has(&(8, b"WAVE")) && (has(&(0, b"RIFF")) || has(&(0, b"RF64"))) {
            (format, sample) = read_header(&mut input.by_ref().take(LONGEST_HEADER_BYTES))?;
            start.clear();
        }
        format.validate()?;
        Ok(Self { input: io::Cursor::new(start).chain(input), format, sample })
    }

    /// Writes to `sink` until either ends.
    pub fn play(mut self, sink: &AudioSink) -> Result<(), PipeError> {
        sink.set_format(self.format, if self.sample == Sample::Float { Encoding::F32Le } else { Encoding::I16Le })?;
        let (mut buffer, mut held, mut wide) = (vec![0; 1 << 16], 0, Vec::new());
        while sink.is_open() {
            let filled = match self.input.read(&mut buffer[held..]) {
                Ok(0) => break,
                Ok(count) => held + count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error.into()),
            };
            match self.sample {
                Sample::Float | Sample::Integer(2) => sink.write_bytes(&buffer[..filled]),
                Sample::Integer(width) => {
                    wide.clear();
                    wide.extend(buffer[..filled].chunks_exact(width).map(widen));
                    sink.write(&wide);
                    held = filled % width;
                    buffer.copy_within(filled - held..filled, 0);
                }
            }
        }
        Ok(())
    }
}

fn widen(bytes: &[u8]) -> i32 {
    let mut wide = [0; 4];
    wide[4 - bytes.len()..].copy_from_slice(bytes);
    i32::from_le_bytes(wide) ^ if bytes.len() == 1 { i32::MIN } else { 0 }
}

/// Reads chunks up to the first sample.
fn read_header(input: &mut impl Read) -> Result<(Format, Sample), PipeError> {
    let broken = || PipeError::NotPcm("a WAV header that is cut short or damaged");
    let mut described = Vec::new();
    loop {
        let mut head = [[0; 4]; 2];
        input.read_exact(head.as_flattened_mut()).map_err(|_| broken())?;
        if &head[0] == b"data" {
            break;
        }
        let mut body = Vec::new();
        input.by_ref().take(u64::from(u32::from_le_bytes(head[1])).next_multiple_of(2)).read_to_end(&mut body)?;
        if &head[0] == b"fmt " {
            described = body.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        }
    }
    let [tag, channels, rate_low, rate_high, _, _, _, bits, ref rest @ ..] = described[..] else {
        return Err(broken());
    };
    let format = Format { sample_rate: u32::from(rate_high) << 16 | u32::from(rate_low), channels };
    // The extensible form keeps its tag in the first word of a longer id.
    match (if tag == 0xfffe { rest.get(4).copied() } else { Some(tag) }, bits) {
        (Some(1), 8 | 16 | 24 | 32) => Ok((format, Sample::Integer(usize::from(bits / 8)))),
        (Some(3), 32) => Ok((format, Sample::Float)),
        _ => Err(PipeError::NotPcm("a WAV stream that is neither integer nor 32-bit float PCM")),
    }
}
