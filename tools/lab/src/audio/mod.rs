//! Reads recordings, and the sound of videos, as mono. A file of any length is read in the same memory.
//!
//! WAVE, FLAC and Ogg are decoded in the process, and all else by the `ffmpeg` program. A file's first bytes decide which.

mod ffmpeg;
mod find;
mod watched;
mod wave;
mod xiph;

use std::fs::File;
use std::io::{Read, Seek};
use std::num::NonZeroU16;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use heedful::resample::{INPUT_RATES, Resampler, UnsupportedRate};

use self::ffmpeg::Ffmpeg;
pub use self::find::{Found, recordings};
pub(crate) use self::find::{has_extension, is_recording, is_table};
use self::wave::Wave;
use self::xiph::Xiph;
pub use heedful::ring::{Mixer, NoSuchChannel};

/// A file that is this much shorter than its header says was cut off; less is a codec's padding.
const LENGTH_SLACK_SECONDS: f64 = 0.25;
/// A longer gap is a broken timestamp.
const LONGEST_GAP_SECONDS: f64 = 24.0 * 3600.0;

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
    #[error("this is not an audio or video file that Heedful can read ({0})")]
    NotAudio(String),
    /// It needs FFmpeg, which is not installed.
    #[error("only WAV, FLAC and Ogg are read without FFmpeg; install it, so that ffmpeg and ffprobe are on the PATH")]
    NoFfmpeg,
    /// FFmpeg was ended by a signal.
    #[error("FFmpeg was stopped before the end of the recording")]
    Interrupted,
    /// It lacks the channel that was asked for.
    #[error(transparent)]
    Channel(#[from] NoSuchChannel),
    /// It is an MP4 or MOV file that ends before its index.
    #[error("the recording was cut off before its index was written, and its audio cannot be found without it")]
    Unfinished,
    /// It is a video, say, without sound.
    #[error("the file has no audio track")]
    NoAudioTrack,
    /// None of its audio could be decoded.
    #[error("its audio cannot be decoded ({0})")]
    Damaged(String),
    /// Its sample rate is out of range.
    #[error(transparent)]
    Rate(#[from] UnsupportedRate),
    /// It is a folder without recordings.
    #[error("the folder holds no audio or video files")]
    NoRecordings,
    /// It is a list of recordings that cannot be read.
    #[error("{0}")]
    Manifest(String),
}

/// The next piece of a recording.
pub struct Chunk<'a> {
    /// Mono, with full scale at 1.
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
    channel: Option<NonZeroU16>,
    state: State,
}

enum Decoder {
    Wave(Wave),
    Xiph(Xiph),
    Ffmpeg(Ffmpeg),
}

#[derive(Default)]
struct State {
    declared_seconds: Option<f64>,
    seconds_read: f64,
    /// The first damage after which reading went on.
    fault: Option<String>,
    /// Why reading ended before the file did.
    failure: Option<String>,
}

type Sink<'a> = dyn FnMut(Chunk) -> ControlFlow<()> + 'a;

/// Where a decoder hands its audio.
struct Reading<'a> {
    state: &'a mut State,
    sink: &'a mut Sink<'a>,
    mixer: Mixer,
}

impl Reading<'_> {
    fn give(&mut self, channels: &[impl AsRef<[f32]>], rate: u32) -> Result<ControlFlow<()>, Cause> {
        let samples = self.mixer.mix(channels, rate)?;
        self.state.advance(samples, rate, self.sink)
    }

    fn give_silence(&mut self, seconds: f64, rate: u32) -> Result<ControlFlow<()>, Cause> {
        if seconds > LONGEST_GAP_SECONDS {
            return Err(Cause::Damaged("its timestamps jump by more than a day".into()));
        }
        let (zeros, mut left) = ([0.0; 4096], (seconds * f64::from(rate)).round() as usize);
        while left > 0 {
            let count = left.min(zeros.len());
            left -= count;
            if self.state.advance(&zeros[..count], rate, self.sink)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl State {
    fn advance(&mut self, samples: &[f32], rate: u32, sink: &mut Sink) -> Result<ControlFlow<()>, Cause> {
        if !INPUT_RATES.contains(&rate) {
            return Err(UnsupportedRate(rate).into());
        }
        self.seconds_read += samples.len() as f64 / f64::from(rate);
        Ok(sink(Chunk { samples, rate, seconds_read: self.seconds_read }))
    }
}

impl Decoder {
    /// With the length that the file declares.
    fn open(path: &Path) -> Result<(Self, Option<f64>), Cause> {
        let (mut file, mut beginning) = (File::open(path)?, Vec::new());
        let metadata = file.metadata()?;
        let mut understated = false;
        // A pipe cannot be read twice.
        if metadata.is_file() || metadata.is_dir() {
            if file.by_ref().take(64).read_to_end(&mut beginning)? == 0 {
                return Err(Cause::Empty);
            } else if Xiph::reads(&beginning) {
                file.rewind()?;
                return Xiph::open(file).map(|(xiph, seconds)| (Self::Xiph(xiph), seconds));
            }
            understated = Wave::is_understated(&file, &beginning)?;
            if let Some((wave, seconds)) = Wave::open(&file)?.filter(|_| !understated) {
                return Ok((Self::Wave(wave), seconds));
            }
        }
        Ffmpeg::open(path, file, understated).map(|(ffmpeg, seconds)| (Self::Ffmpeg(ffmpeg), seconds))
    }
}

impl AudioFile {
    /// Opens a file by what it holds, whatever its name says.
    pub fn open(path: &Path) -> Result<Self, AudioError> {
        let (decoder, declared_seconds) =
            Decoder::open(path).map_err(|cause| AudioError { path: path.into(), cause })?;
        Ok(Self { path: path.into(), decoder, channel: None, state: State { declared_seconds, ..State::default() } })
    }

    /// Reads this channel alone, counted from 1, if one is given.
    pub fn with_channel(self, channel: Option<NonZeroU16>) -> Self {
        Self { channel, ..self }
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
        let mut reading = Reading { state: &mut self.state, sink: &mut sink, mixer: Mixer::new(self.channel) };
        let outcome = match &mut self.decoder {
            Decoder::Wave(wave) => wave.read(&mut reading),
            Decoder::Xiph(xiph) => xiph.read(&mut reading),
            Decoder::Ffmpeg(ffmpeg) => ffmpeg.read(&mut reading),
        };
        let from_the_start = self.state.failure.clone().filter(|_| self.state.seconds_read == 0.0);
        outcome.and(from_the_start.map_or(Ok(()), |failure| Err(Cause::Damaged(failure)))).map_err(|c| self.error(c))
    }

    /// Once the end is reached: what was missing or broken, in words.
    pub fn damage(&self) -> Option<String> {
        let State { declared_seconds, seconds_read: read, ref fault, ref failure } = self.state;
        let cut = match declared_seconds {
            Some(declared) if declared > read + LENGTH_SLACK_SECONDS => {
                Some(format!("the recording is cut off at {read:.1} s of {declared:.1} s"))
            }
            _ => failure.is_some().then(|| format!("the recording is cut off at {read:.1} s")),
        };
        let damaged = fault.as_ref().map(|fault| format!("its audio is damaged in places ({fault})"));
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
pub fn excerpt(path: &Path, channel: Option<NonZeroU16>, span: Range<usize>) -> Result<Vec<f32>, AudioError> {
    let (mut audio, at) = (Vec::with_capacity(span.len()), std::cell::Cell::new(0));
    AudioFile::open(path)?.with_channel(channel).stream_16k_until(&|| at.get() >= span.end, |samples| {
        let first = at.replace(at.get() + samples.len());
        let [start, end] = [span.start, span.end].map(|edge| edge.clamp(first, at.get()) - first);
        audio.extend_from_slice(&samples[start..end]);
    })?;
    audio.resize(span.len(), 0.0);
    Ok(audio)
}
