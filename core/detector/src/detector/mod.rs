//! Samples in, scores and episodes out.
//!
//! A [`Detector`] has no thread, clock or I/O. It works in 80 ms blocks counted from the start of the stream, so the
//! same audio gives the same events however it is cut into chunks.

mod models;
mod recent;
mod scorer;
mod sounds;
mod stillness;
#[cfg(all(test, feature = "embedded-model"))]
mod tests;

use std::time::Duration;

use self::scorer::Scorer;
use self::sounds::Details;
use crate::episode::{DetectorEvent, Episode, Sensitivity};
use crate::model::Model;
use crate::profile::{Heard, Lessons};
use crate::resample::{Resampler, SAMPLE_RATE, UnsupportedRate, duration_of};
use crate::sound::SoundDetail;

/// Steps that are decided on together. Two halve the cost of calling the models, and delay a decision by 20 ms on average.
pub const BLOCK_STEPS: usize = 2;
/// The length of the sound that the network is shown, with nothing before it, to check whether more should be scored.
pub const SPOT_CHECK_STEPS: usize = 4;
const PIECE_SAMPLES: usize = 4096;
/// Float audio may run past full scale, but not by more than this.
const HEADROOM: f32 = 2.0;

/// Why a detector could not be made, or could not score.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DetectorError {
    /// The sample rate is out of range.
    #[error(transparent)]
    Rate(#[from] UnsupportedRate),
    /// A tensor operation failed. No audio causes this.
    #[error("the model could not be run: {0}")]
    Compute(String),
}

/// Finds episodes of verbal protest in one stream of mono audio.
///
/// Every method that takes `events` appends to it, and leaves what is there.
pub struct Detector {
    resampler: Resampler,
    scorer: Scorer,
    /// A piece of the input, held within the headroom.
    limited: Vec<f32>,
    /// The stream time of the last gap or change of rate, and the samples pushed since.
    origin: Duration,
    samples: u64,
}

impl Detector {
    /// A detector for audio at `sample_rate`, from 8 to 192 kHz.
    pub fn new(model: &Model, sensitivity: Sensitivity, sample_rate: u32) -> Result<Self, DetectorError> {
        let resampler = Resampler::new(sample_rate)?;
        Ok(Self {
            resampler,
            scorer: Scorer::new(model, sensitivity),
            limited: vec![0.0; PIECE_SAMPLES],
            origin: Duration::ZERO,
            samples: 0,
        })
    }

    /// Takes any number of samples, with full scale at 1. NaN and infinite samples count as silence.
    pub fn push(&mut self, samples: &[f32], events: &mut Vec<DetectorEvent>) -> Result<(), DetectorError> {
        let (buffer, delay) = (&mut self.limited, self.resampler.delay());
        for chunk in samples.chunks(buffer.len()) {
            heedful_dsp::slices::copy_limited(buffer, chunk, HEADROOM);
            self.resampler.push(&buffer[..chunk.len()], |ready| self.scorer.push(ready, delay, events));
        }
        self.scorer.decide_all(delay, events);
        self.samples += samples.len() as u64;
        self.scorer.failure.take().map_or(Ok(()), |error| Err(DetectorError::Compute(error.to_string())))
    }

    /// Says that `lost` of audio is missing here. The open episode ends, and later times allow for the gap.
    pub fn gap(&mut self, lost: Duration, events: &mut Vec<DetectorEvent>) {
        self.drain(events);
        self.scorer.stop(self.origin, events);
        self.origin = self.origin.saturating_add(lost);
        self.scorer.restart(self.origin);
    }

    /// Says that the samples from here on are at `sample_rate`. An open episode goes on.
    pub fn set_sample_rate(&mut self, sample_rate: u32, events: &mut Vec<DetectorEvent>) -> Result<(), DetectorError> {
        if sample_rate != self.resampler.rate() {
            let resampler = Resampler::new(sample_rate)?;
            self.drain(events);
            self.resampler = resampler;
        }
        Ok(())
    }

    /// Ends the stream: scores what is waiting, and ends the open episode. More audio may follow, as after a gap.
    pub fn finish(&mut self, events: &mut Vec<DetectorEvent>) {
        self.gap(Duration::ZERO, events);
    }

    /// Applies to the audio that is scored from now on.
    pub fn set_sensitivity(&mut self, sensitivity: Sensitivity) {
        self.scorer.tracker.set_sensitivity(sensitivity);
    }

    /// A caregiver has said that the recent sound was no protest, so it no longer counts toward the next episode.
    #[doc(hidden)]
    pub fn forget_protest(&mut self) {
        self.scorer.tracker.forget_protest();
    }

    /// Turns sparse scoring off: from now on the network scores every step, also of low-scoring sound.
    /// That takes about twice the work on everyday sound, and eight times in a still room.
    pub fn keep_awake(&mut self) {
        self.scorer.sparse = None;
    }

    /// Applies what `profile` has learned so far to the audio that is scored from now on, in place of any other profile.
    ///
    /// A profile that was opened for another model is refused.
    pub fn set_profile<Profile: Lessons>(&mut self, profile: &Profile) -> Result<(), Profile::Error> {
        self.scorer.tracker.set_adjustment(profile.adjustment_for(&self.scorer.model)?);
        Ok(())
    }

    /// Starts afresh to keep what the model makes of the `last` so much sound, for [`Detector::heard`]. That takes about
    /// 10 kB a second, and is not audio. A new detector keeps nothing.
    pub fn remember(&mut self, last: Duration) {
        self.scorer.heard = Heard::new(&self.scorer.model, last);
    }

    /// What is remembered of the `last` so much of the stream, for `Profile::learn`.
    pub fn heard(&self, last: Duration) -> Heard {
        self.scorer.heard.since(self.position().saturating_sub(last))
    }

    /// Starts to keep a [`SoundDetail`] for each [`DetectorEvent::Sound`], until [`Detector::take_details`].
    #[doc(hidden)]
    pub fn keep_details(&mut self) {
        self.scorer.sounds.details = Some(Details::new(self.scorer.model.parts().network.width()));
    }

    /// The details since the last call.
    #[doc(hidden)]
    pub fn take_details(&mut self) -> Vec<SoundDetail> {
        self.scorer.sounds.details.as_mut().map(|details| std::mem::take(&mut details.done)).unwrap_or_default()
    }

    /// The stream time of the next sample: all that was pushed, and all gaps.
    pub fn position(&self) -> Duration {
        self.origin.saturating_add(duration_of(self.samples, self.resampler.rate()))
    }

    /// With this much more audio there will be the next batch of scores, and the one after.
    #[doc(hidden)]
    pub fn until_next_scores(&self) -> [Duration; 2] {
        let next = duration_of(self.scorer.wanted() as u64, SAMPLE_RATE) + self.resampler.delay();
        [next, next + self.scorer.batch()]
    }

    /// With less audio than this, the open episode will still be open.
    #[doc(hidden)]
    pub fn until_episode_can_end(&self) -> Duration {
        self.scorer.tracker.earliest_close().saturating_sub(self.position())
    }

    /// The open episode, as far as it has come.
    pub fn open_episode(&self) -> Option<Episode> {
        self.scorer.tracker.open_episode()
    }

    /// Empties the resampler, and counts samples from here.
    fn drain(&mut self, events: &mut Vec<DetectorEvent>) {
        (self.origin, self.samples) = (self.position(), 0);
        let delay = self.resampler.delay();
        self.resampler.flush(|ready| self.scorer.push(ready, delay, events));
        self.scorer.decide_all(delay, events);
    }
}
