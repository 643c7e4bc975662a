//! Weighs a moment's value by what came before it, which decides whether protest is worth an alert.
//!
//! A cat that meows ten times is plainly a cat nine times, and several faint screams say more than one. A sound also
//! says more if it is far louder than this microphone usually hears; levels as such differ by 20 dB between phones.

use serde::{Deserialize, Serialize};

use super::{Evidence, STEP, sigmoid};
use crate::sound::SoundClass;

/// The share of the evidence that is left after a step: a time constant of 25 s.
const KEPT: f32 = 1.0 - 0.04 / 25.0;
/// The classes that are mistaken for protest.
const LOOK_ALIKES: [SoundClass; 5] =
    [SoundClass::Children, SoundClass::Laughter, SoundClass::Dog, SoundClass::Cat, SoundClass::Animal];
/// Loudness begins to count this far above the usual, and counts fully from the end of the range.
const FAR_LOUDER_DB: std::ops::Range<f32> = 10.0..25.0;

/// How context moves a window's value. All are log-odds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weighing {
    /// Times the log of the ratio of recent protest to recent look-alikes, each in seconds and with one added.
    pub ratio_weight: f32,
    /// The most that look-alikes take away, so that clear protest alerts whatever came before it.
    pub most_doubt: f32,
    /// Added for a sound that is far louder than usual.
    pub loudness: f32,
    /// An alert needs the weighed value to be this far above an episode's threshold.
    pub alert_margin: f32,
}

impl Weighing {
    /// For a model with no classes of sound, which cannot know look-alikes: only confident, loud sound stands out.
    pub const WITHOUT_CLASSES: Self = Self { ratio_weight: 0.0, most_doubt: 0.0, loudness: 3.0, alert_margin: 4.0 };
}

impl Default for Weighing {
    fn default() -> Self {
        Self::WITHOUT_CLASSES
    }
}

/// What the last half minute held, and how loud this microphone's sound usually is.
#[derive(Debug, Default)]
pub(super) struct Context {
    /// Fading sums, in seconds.
    protest: f32,
    look_alikes: f32,
    /// The part of `protest` that has come since the last episode.
    faint_protest: f32,
    usual: UsualLevel,
}

impl Context {
    /// Takes a step, and the log-odds of protest over the last moments.
    pub fn push(&mut self, step: &Evidence, logit: f32, in_episode: bool) {
        let protest = sigmoid(2.0 * logit);
        let look_alike = LOOK_ALIKES.iter().map(|class| step.classes[*class]).sum::<f32>().min(1.0 - protest);
        // The least term keeps the sums from fading into subnormal numbers, which are slow.
        let added = |sum: f32, share: f32| KEPT * sum + STEP.as_secs_f32() * share.max(1e-9);
        (self.protest, self.look_alikes) = (added(self.protest, protest), added(self.look_alikes, look_alike));
        self.faint_protest = if in_episode { 0.0 } else { added(self.faint_protest, protest) };
        self.usual.push(step.level_dbfs);
    }

    /// Forgets the recent sound, but not the usual level.
    pub fn forget(&mut self) {
        (self.protest, self.look_alikes, self.faint_protest) = (0.0, 0.0, 0.0);
    }

    /// What to add to the value of a window that peaks at `level_dbfs`, less the margin that an alert needs.
    ///
    /// Outside an episode only faint protest counts, or any sound after a cry would start one.
    pub fn shift(&self, weighing: &Weighing, level_dbfs: f32, in_episode: bool) -> f32 {
        let protest = if in_episode { self.protest } else { self.faint_protest };
        let ratio = weighing.ratio_weight * ((protest + 1.0) / (self.look_alikes + 1.0)).ln();
        let above_db = self.usual.dbfs.map_or(0.0, |usual| level_dbfs - usual);
        let louder = ((above_db - FAR_LOUDER_DB.start) / (FAR_LOUDER_DB.end - FAR_LOUDER_DB.start)).clamp(0.0, 1.0);
        ratio.max(-weighing.most_doubt) + weighing.loudness * louder - weighing.alert_margin
    }
}

/// The level that the peak of only one second in twenty exceeds, over the last hours.
#[derive(Debug)]
struct UsualLevel {
    /// Fading counts of seconds, by how many decibels their peak lay below full scale.
    counts: [f32; 100],
    /// The peaks of this second and of the two before it, which are left out so that a sound is not held against itself.
    latest: [f32; 3],
    steps: usize,
    dbfs: Option<f32>,
}

impl Default for UsualLevel {
    fn default() -> Self {
        Self { counts: [0.0; _], latest: [f32::MIN; _], steps: 0, dbfs: None }
    }
}

impl UsualLevel {
    const SECOND_STEPS: usize = 25;
    /// A time constant of two hours.
    const KEPT: f32 = 1.0 - 1.0 / 7_200.0;
    const LOUDEST_SHARE: f32 = 0.05;
    const LEAST_SECONDS: f32 = 3.5;

    fn push(&mut self, level_dbfs: f32) {
        self.latest[0] = self.latest[0].max(level_dbfs);
        self.steps = (self.steps + 1) % Self::SECOND_STEPS;
        if self.steps > 0 {
            return;
        }
        self.latest.rotate_right(1);
        let below = -std::mem::replace(&mut self.latest[0], f32::MIN);
        // Digital silence lies beyond the counts: a muted microphone says nothing of the room.
        let Some(count) = self.counts.get_mut(below.round() as usize) else { return };
        *count += 1.0;
        self.counts.iter_mut().for_each(|count| *count = (*count * Self::KEPT).max(1e-9));
        let (total, mut louder) = (self.counts.iter().sum::<f32>(), 0.0);
        let usual = self.counts.iter().position(|count| {
            louder += count;
            louder >= Self::LOUDEST_SHARE * total
        });
        self.dbfs = usual.filter(|_| total >= Self::LEAST_SECONDS).map(|below| -(below as f32));
    }
}
