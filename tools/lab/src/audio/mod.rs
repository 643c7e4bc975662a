//! Reads recordings, and the sound of videos, as mono. A file of any length is read in the same memory.

mod find;
mod packets;
mod piped;
mod wave;

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use heedful::resample::{Resampler, UnsupportedRate};

pub use self::find::recordings;
use self::packets::Packets;
pub use self::piped::{Pipe, PipeError};
use self::wave::Wave;

/// A file that is this much shorter than its header says was cut off; less is a codec's padding.
const LENGTH_SLACK_SECONDS: f64 = 0.25;

const CONVERT: &str = "ffmpeg -i FILE converted.wav";

/// A recording that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct AudioError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a recording.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It is in no container that Heedful knows.
    #[error("this is not an audio or video file that Heedful can read ({0}); if it plays, try: {CONVERT}")]
    NotAudio(String),
    /// Its header claims no channels, or too many.
    #[error("it must have from 1 to 26 channels")]
    Channels,
    /// It is an MP4 or MOV file that ends before its index.
    #[error("the recording was cut off before its index was written, and its audio cannot be found without it")]
    Unfinished,
    /// It is a video, say, without sound.
    #[error("the file has no audio track")]
    NoAudioTrack,
    /// There is no decoder for its codec.
    #[error("Heedful cannot decode its audio ({0}); convert it first: {CONVERT}")]
    Codec(String),
    /// None of its audio could be decoded.
    #[error("its audio is damaged ({0})")]
    Damaged(String),
    /// Its sample rate is out of range.
    #[error(transparent)]
    Rate(#[from] UnsupportedRate),
    /// It is a folder without recordings.
    #[error("the folder holds no audio or video files")]
    NoRecordings,
}

/// The next piece of a recording.
pub struct Chunk<'a> {
    /// The mean of the channels, with full scale at 1.
    pub samples: &'a [f32],
    /// Their rate, in hertz.
    pub rate: u32,
    /// The length of the recording up to its end.
    pub seconds_read: f64,
}

/// An open recording.
pub struct AudioFile {
    path: PathBuf,
    decoder: Decoder,
    state: State,
}

enum Decoder {
    Wave(Wave),
    Packets(Packets),
}

#[derive(Default)]
struct State {
    declared_seconds: Option<f64>,
    seconds_read: f64,
    damaged_packets: u64,
    /// Why reading ended before the file did.
    failure: Option<String>,
}

/// Where a decoder hands its audio.
struct Reading<'a> {
    state: &'a mut State,
    sink: &'a mut dyn FnMut(Chunk) -> ControlFlow<()>,
    mono: Vec<f32>,
}

impl Reading<'_> {
    fn give(&mut self, samples: impl Iterator<Item = f32>, rate: u32) -> ControlFlow<()> {
        self.mono.clear();
        self.mono.extend(samples.map(|sample| if sample.is_finite() { sample } else { 0.0 }));
        self.state.seconds_read += self.mono.len() as f64 / f64::from(rate);
        (self.sink)(Chunk { samples: &self.mono, rate, seconds_read: self.state.seconds_read })
    }
}

impl AudioFile {
    /// Opens a file by what it holds, whatever its name says.
    pub fn open(path: &Path) -> Result<Self, AudioError> {
        let open = || {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            if metadata.is_file() && metadata.len() == 0 {
                return Err(Cause::Empty);
            }
            // A pipe cannot be read twice.
            match if metadata.is_file() { Wave::open(&file)? } else { None } {
                Some((wave, seconds)) => Ok((Decoder::Wave(wave), seconds)),
                None => Packets::open(file).map(|(packets, seconds)| (Decoder::Packets(packets), seconds)),
            }
        };
        let named = |cause| match cause {
            Cause::NotAudio(_) if path.extension().is_some_and(|e| e.eq_ignore_ascii_case("amr")) => {
                Cause::Codec("AMR".into())
            }
            cause => cause,
        };
        let (decoder, declared_seconds) =
            open().map_err(|cause| AudioError { path: path.into(), cause: named(cause) })?;
        Ok(Self { path: path.into(), decoder, state: State { declared_seconds, ..State::default() } })
    }

    /// The length that the header gives, if it gives one.
    pub fn declared_seconds(&self) -> Option<f64> {
        self.state.declared_seconds
    }

    /// The length of what has been read.
    pub fn seconds_read(&self) -> f64 {
        self.state.seconds_read
    }

    /// Hands `sink` the recording until it has had enough. A file is read once. Damage after a good start is no error:
    /// see [`AudioFile::damage`].
    pub fn stream(&mut self, mut sink: impl FnMut(Chunk) -> ControlFlow<()>) -> Result<(), AudioError> {
        let mut reading = Reading { state: &mut self.state, sink: &mut sink, mono: Vec::new() };
        let outcome = match &mut self.decoder {
            Decoder::Wave(wave) => wave.read(&mut reading),
            Decoder::Packets(packets) => packets.read(&mut reading),
        };
        let from_the_start = self.state.failure.clone().filter(|_| self.state.seconds_read == 0.0);
        outcome.and(from_the_start.map_or(Ok(()), |failure| Err(Cause::Damaged(failure)))).map_err(|c| self.error(c))
    }

    /// Once the end is reached: what was missing or broken, in words.
    pub fn damage(&self) -> Option<String> {
        let State { declared_seconds, seconds_read: read, damaged_packets: packets, ref failure } = self.state;
        let cut = match declared_seconds {
            Some(declared) if declared > read + LENGTH_SLACK_SECONDS => {
                Some(format!("the recording is cut off at {read:.1} s of {declared:.1} s"))
            }
            _ => failure.is_some().then(|| format!("the recording is cut off at {read:.1} s")),
        };
        let damaged = (packets > 0).then(|| format!("{packets} damaged pieces of its audio were read as silence"));
        cut.into_iter().chain(damaged).reduce(|first, second| format!("{first}, and {second}"))
    }

    /// Hands `sink` the recording at 16 kHz.
    pub fn stream_16k(&mut self, sink: impl FnMut(&[f32])) -> Result<(), AudioError> {
        self.stream_16k_until(&|| false, sink)
    }

    /// As [`AudioFile::stream_16k`], but it ends early once `is_stopped`.
    pub fn stream_16k_until(
        &mut self,
        is_stopped: &dyn Fn() -> bool,
        mut sink: impl FnMut(&[f32]),
    ) -> Result<(), AudioError> {
        let mut resampler = Resampler::new(heedful::resample::SAMPLE_RATE);
        self.stream(|Chunk { samples, rate, .. }| {
            if let Some(old) = resampler.as_mut().ok().filter(|resampler| resampler.rate() != rate) {
                old.flush(&mut sink);
                resampler = Resampler::new(rate);
            }
            let Some(resampler) = resampler.as_mut().ok().filter(|_| !is_stopped()) else {
                return ControlFlow::Break(());
            };
            resampler.push(samples, &mut sink);
            ControlFlow::Continue(())
        })?;
        resampler.map(|mut resampler| resampler.flush(sink)).map_err(|rate| self.error(rate.into()))
    }

    fn error(&self, cause: Cause) -> AudioError {
        AudioError { path: self.path.clone(), cause }
    }
}

/// A whole recording at 16 kHz.
pub fn read_mono_16k(path: impl AsRef<Path>) -> Result<Vec<f32>, AudioError> {
    let mut samples = Vec::new();
    AudioFile::open(path.as_ref())?.stream_16k(|ready| samples.extend_from_slice(ready))?;
    samples.shrink_to_fit();
    Ok(samples)
}

/// These samples of a recording at 16 kHz, with silence beyond its end.
pub fn excerpt(path: &Path, span: Range<usize>) -> Result<Vec<f32>, AudioError> {
    let (mut audio, at) = (Vec::with_capacity(span.len()), std::cell::Cell::new(0));
    AudioFile::open(path)?.stream_16k_until(&|| at.get() >= span.end, |samples| {
        let first = at.replace(at.get() + samples.len());
        let [start, end] = [span.start, span.end].map(|edge| edge.clamp(first, at.get()) - first);
        audio.extend_from_slice(&samples[start..end]);
    })?;
    audio.resize(span.len(), 0.0);
    Ok(audio)
}
