//! Audio that comes through a pipe: raw 16-bit PCM, or a WAV stream, whose header says what it holds.
//!
//! A recorder writes its header before it knows the length, so the sizes in it are ignored.

use std::io::{self, Read};
use std::num::NonZeroU16;

use super::AudioSink;
use crate::health::is_garbled;
use crate::ring::{Encoding, Format, FormatError, NoSuchChannel, Sample as _};

/// The beginnings of files that are not PCM. Read as such, they would be noise in which nothing is ever heard.
const ENCODED: [(usize, &[u8]); 11] = [
    (0, b"OggS"),
    (0, b"fLaC"),
    (0, b"FORM"),
    (0, b"RIFX"),
    (0, b".snd"),
    (0, b"caff"),
    (0, b"#!AMR"),
    (0, b"\x1a\x45\xdf\xa3"),
    (0, b"ID3\x03"),
    (0, b"ID3\x04"),
    (4, b"ftyp"),
];
/// No header that a recorder writes is longer.
const LONGEST_HEADER_BYTES: u64 = 1 << 20;
/// Raw samples are checked once, on this many from the first that is not zero.
const CHECKED_SAMPLES: usize = 4096;

/// Why a pipe cannot be listened to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PipeError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its header gives a rate or a layout that is not supported.
    #[error("its WAV header is not usable: {0}")]
    Format(#[from] FormatError),
    /// It lacks the channel that was asked for.
    #[error(transparent)]
    Channel(#[from] NoSuchChannel),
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
    Double,
    ALaw,
    MuLaw,
}

impl Sample {
    fn width(self) -> usize {
        match self {
            Self::Integer(width) => width,
            Self::Float => 4,
            Self::Double => 8,
            Self::ALaw | Self::MuLaw => 1,
        }
    }

    fn decode(self, bytes: &[u8]) -> f32 {
        let mut wide = [0; 8];
        wide[8 - bytes.len()..].copy_from_slice(bytes);
        let high = (i64::from_le_bytes(wide) >> 32) as i32;
        // ITU-T G.711: a sign, three bits of exponent and four of mantissa.
        let g711 = |code: u8| (if code & 0x80 == 0 { -1 } else { 1 }, code >> 4 & 7, i16::from(code & 15));
        match self {
            Self::Integer(1) => (high ^ i32::MIN).to_f32(),
            Self::Integer(_) => high.to_f32(),
            Self::Float => f32::from_bits(high.cast_unsigned()),
            Self::Double => f64::from_le_bytes(wide) as f32,
            Self::ALaw => match g711(bytes[0] ^ 0x55) {
                (sign, 0, mantissa) => sign * (16 * mantissa + 8),
                (sign, exponent, mantissa) => sign * ((16 * mantissa + 264) << (exponent - 1)),
            }
            .to_f32(),
            Self::MuLaw => {
                let (sign, exponent, mantissa) = g711(!bytes[0]);
                (-sign * (((8 * mantissa + 132) << exponent) - 132)).to_f32()
            }
        }
    }
}

/// A pipe whose header, if it has one, has been read.
pub struct Pipe<R> {
    input: io::Chain<io::Cursor<Vec<u8>>, R>,
    /// What it holds.
    pub format: Format,
    sample: Sample,
    /// The beginning of raw samples, until it has been checked.
    unchecked: Option<Vec<[u8; 2]>>,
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
        let unchecked = (!start.is_empty()).then(Vec::new);
        Ok(Self { input: io::Cursor::new(start).chain(input), format, sample, unchecked })
    }

    /// Writes to `sink` until either ends. With a `channel`, counted from 1, the others are left out.
    pub fn play(mut self, sink: &AudioSink, channel: Option<NonZeroU16>) -> Result<(), PipeError> {
        sink.set_format(self.format, Encoding::I16Le)?;
        sink.select_channel(channel)?;
        let (mut buffer, mut held, mut decoded, width) = (vec![0; 1 << 16], 0, Vec::new(), self.sample.width());
        while sink.is_open() {
            let filled = match self.input.read(&mut buffer[held..]) {
                Ok(0) => break,
                Ok(count) => held + count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error.into()),
            };
            held = filled % width;
            let whole = &buffer[..filled - held];
            self.check(whole)?;
            if self.sample == Sample::Integer(2) {
                sink.write_bytes(whole);
            } else {
                decoded.clear();
                decoded.extend(whole.chunks_exact(width).map(|bytes| self.sample.decode(bytes)));
                sink.write(&decoded);
            }
            buffer.copy_within(filled - held..filled, 0);
        }
        Ok(())
    }

    /// Refuses raw input whose beginning is no sound in the order of bytes that was promised.
    fn check(&mut self, bytes: &[u8]) -> Result<(), PipeError> {
        let Some(start) = &mut self.unchecked else { return Ok(()) };
        let skips_silence = start.is_empty();
        let fresh = bytes.as_chunks().0.iter().skip_while(|pair| skips_silence && **pair == [0; 2]);
        start.extend(fresh.take(CHECKED_SAMPLES - start.len()));
        let Some(start) = self.unchecked.take_if(|start| start.len() == CHECKED_SAMPLES) else { return Ok(()) };
        let [little, big] = [i16::from_le_bytes, i16::from_be_bytes]
            .map(|read| start.iter().map(|pair| read(*pair).to_f32()).collect::<Vec<_>>());
        let roughness = |samples: &[f32]| samples.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f32>();
        // Clipped samples are smooth when swapped too, and so are those that were widened from 8 bits.
        let is_clipped = little.iter().filter(|sample| sample.abs() > 0.999).count() > CHECKED_SAMPLES / 50;
        let is_widened = start.iter().all(|pair| pair[0] == 0);
        if !is_clipped && !is_widened && 4.0 * roughness(&big) < roughness(&little) {
            Err(PipeError::NotPcm("big-endian samples"))
        } else if !is_clipped && is_garbled(&little) {
            Err(PipeError::NotPcm("no 16-bit sound, but compressed audio or samples of another size"))
        } else {
            Ok(())
        }
    }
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
        (Some(3), 64) => Ok((format, Sample::Double)),
        (Some(6), 8) => Ok((format, Sample::ALaw)),
        (Some(7), 8) => Ok((format, Sample::MuLaw)),
        _ => Err(PipeError::NotPcm("a WAV stream that is neither PCM nor G.711")),
    }
}
