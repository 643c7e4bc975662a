//! Teaches profiles from recordings, and measures what they learn.

pub mod bench;

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Duration;

use heedful::episode::Adjustment;
use heedful::profile::Heard;
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorError, Model, Sensitivity};

use crate::audio::AudioFile;
use crate::detect::DetectError;

/// What `model` makes of a whole recording, and what was missing or broken in it.
pub fn hear(model: &Model, path: &Path, channel: Option<NonZeroU16>) -> Result<(Heard, Option<String>), DetectError> {
    let (mut file, mut detector) = (AudioFile::open(path)?.with_channel(channel), remembering(model)?);
    let mut failure = None;
    file.stream_16k(|samples| failure = failure.take().or(detector.push(samples, &mut Vec::new()).err()))?;
    failure.map_or(Ok(()), |error| Err(DetectError::Detector(error)))?;
    detector.finish(&mut Vec::new());
    Ok((detector.heard(Duration::MAX), file.damage()))
}

/// What `model` makes of 16 kHz audio.
pub fn hear_samples(model: &Model, audio: &[f32]) -> Result<Heard, DetectorError> {
    let mut detector = remembering(model)?;
    detector.push(audio, &mut Vec::new())?;
    Ok(detector.heard(Duration::MAX))
}

/// What a profile's lessons of sound make of `value`, that of the window which ends before step `end`.
pub(crate) fn adjusted(adjustment: &dyn Adjustment, heard: &Heard, end: usize, value: f32) -> f32 {
    value + adjustment.shift(&heard.voice(end), None)
}

/// It scores every step, so that a lesson can hold protest that sparse scoring would pass over.
fn remembering(model: &Model) -> Result<Detector, DetectorError> {
    let mut detector = Detector::new(model, Sensitivity::Medium, SAMPLE_RATE)?;
    detector.remember(Duration::MAX);
    detector.keep_awake();
    Ok(detector)
}
