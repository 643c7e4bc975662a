//! Whether a sound gets the same verdict whenever it starts.

use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorError, DetectorEvent, Model, Sensitivity};

/// How many starts are tried.
pub const OFFSETS: usize = 16;
/// 23 ms, which shares no grid with frames, steps or batches.
const OFFSET_SAMPLES: usize = 368;

/// Whether `audio` gives an episode at medium sensitivity.
pub fn is_found(model: &Model, audio: &[f32]) -> Result<bool, DetectorError> {
    let (mut detector, mut events) = (Detector::new(model, Sensitivity::Medium, SAMPLE_RATE)?, Vec::new());
    let started =
        |events: &[DetectorEvent]| events.iter().any(|event| matches!(event, DetectorEvent::EpisodeStarted(_)));
    for second in audio.chunks(SAMPLE_RATE as usize) {
        detector.push(second, &mut events)?;
        if started(&events) {
            return Ok(true);
        }
        events.clear();
    }
    detector.finish(&mut events);
    Ok(started(&events))
}

/// At how many of the [`OFFSETS`] `audio` gives an episode, when it follows `lead` and then that much silence.
pub fn found_at_offsets(model: &Model, lead: &[f32], audio: &[f32]) -> Result<usize, DetectorError> {
    let found = |index| is_found(model, &[lead, &vec![0.0; index * OFFSET_SAMPLES], audio].concat()).map(usize::from);
    (0..OFFSETS).map(found).sum()
}
