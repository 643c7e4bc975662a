//! What came before a moment, and how loud this microphone's sound usually is: the inputs of the decision.
//!
//! Levels as such differ by 20 dB between phones, so a level counts only against what the same microphone has heard.

use super::rule::crying_share;
use super::{Evidence, Inputs, STEP, sigmoid};
use crate::sound::{ClassWeights, SoundClass};

const LOOK_ALIKES: [SoundClass; 5] =
    [SoundClass::Children, SoundClass::Laughter, SoundClass::Dog, SoundClass::Cat, SoundClass::Animal];
const SECOND_STEPS: usize = 25;
/// Chosen on `dev`, so that few verdicts on clips change with their start.
const NEARLY_CLEAR: f32 = 0.75;
/// The seconds of a programme differ by at least this much.
const MOVING_DB: f32 = 3.0;
/// The time constant of [`Input::JustStarted`](super::Input::JustStarted).
const SETTLING_SECONDS: f32 = 300.0;

/// A sum of seconds that fades with this time constant.
#[derive(Debug, Default, Clone, Copy)]
struct Fading<const SECONDS: u16>(f32);

impl<const SECONDS: u16> Fading<SECONDS> {
    fn add(&mut self, share: f32) {
        // The least share keeps the sum from fading into subnormal numbers, which are slow.
        self.0 += STEP.as_secs_f32() * (share.max(1e-9) - self.0 / f32::from(SECONDS));
    }
}

#[derive(Debug, Default)]
struct Protest {
    screaming: Fading<20>,
    crying: Fading<15>,
}

#[derive(Debug, Default)]
struct Recent {
    protest: Protest,
    /// The part of it since the last clear episode.
    faint_protest: Protest,
    look_alikes: Fading<20>,
    programme: Fading<60>,
    listened: Fading<60>,
    /// The last that were scored. They stand for the steps that sparse scoring skips.
    classes: ClassWeights,
}

#[derive(Debug, Default)]
pub(super) struct Context {
    recent: Recent,
    /// The peak of this second and of the two before it, which wait so that a sound is not held against itself.
    /// A second with protest in it has an infinite peak, and is left out: a meltdown must not become the usual.
    peaks: [Option<f32>; 3],
    steps: usize,
    seconds: f32,
    minutes: Peaks<120>,
    hours: Peaks<7_200>,
    /// The levels of [`Input::AboveMinutes`](super::Input::AboveMinutes) and the two after it.
    usual_dbfs: Option<[f32; 3]>,
}

impl Context {
    /// Takes a step, and the log-odds of protest over the last moments.
    pub fn push(&mut self, step: &Evidence, logit: f32) {
        let (recent, protest) = (&mut self.recent, sigmoid(logit));
        if step.classes != ClassWeights::default() {
            recent.classes = step.classes;
        }
        let crying = recent.classes[SoundClass::Cry] + recent.classes[SoundClass::Sob];
        let crying = crying / (crying + recent.classes[SoundClass::Scream] + 1e-9);
        for sums in [&mut recent.protest, &mut recent.faint_protest] {
            sums.screaming.add(protest * (1.0 - crying));
            sums.crying.add(protest * crying);
        }
        recent.look_alikes.add(LOOK_ALIKES.iter().map(|class| recent.classes[*class]).sum());
        recent.programme.add(recent.classes[SoundClass::Speech] + recent.classes[SoundClass::Music]);
        recent.listened.add(1.0);

        let level = if logit > 0.0 { f32::INFINITY } else { step.level_dbfs };
        self.peaks[0] = Some(self.peaks[0].map_or(level, |peak| peak.max(level)));
        self.steps = (self.steps + 1) % SECOND_STEPS;
        if self.steps == 0 {
            self.peaks.rotate_right(1);
            // Digital silence is left out too: a muted microphone says nothing of the room.
            if let Some(peak) = self.peaks[0].take().filter(|peak| peak.is_finite() && *peak > -99.0) {
                self.minutes.add(peak);
                self.hours.add(peak);
                self.seconds += 1.0;
                self.usual_dbfs =
                    Some([self.minutes.exceeded_by(0.1), self.hours.exceeded_by(0.05), self.minutes.exceeded_by(0.9)]);
            }
        }
    }

    /// Forgets the recent sound, but not the usual levels.
    pub fn forget(&mut self) {
        self.recent = Recent::default();
    }

    /// Forgets only the recent protest.
    pub fn forget_protest(&mut self) {
        (self.recent.protest, self.recent.faint_protest) = Default::default();
    }

    /// After a clear episode, faint protest must add up anew. Otherwise any sound that follows a cry would start another.
    pub fn end_clear_episode(&mut self) {
        self.recent.faint_protest = Protest::default();
    }

    /// The inputs for the `window` that ends `steps`, and whose value lies this far `above_threshold`.
    /// It `is_faint` if only the decision could make an episode of it.
    pub fn inputs(&self, steps: &[Evidence], window: usize, above_threshold: f32, is_faint: bool) -> Inputs {
        let (recent, window) = (&self.recent, &steps[steps.len().saturating_sub(window)..]);
        let peak = window.iter().map(|step| step.level_dbfs).fold(f32::MIN, f32::max);
        let protest = if is_faint { &recent.faint_protest } else { &recent.protest };
        // Until the microphone has heard anything, as in a clip that was cut to its cry, levels are assumed. Only protest
        // that is all but clear gets the benefit of the doubt.
        let is_doubted = is_faint && above_threshold < -NEARLY_CLEAR;
        let assumed = if is_doubted { [5.0, 10.0, 20.0] } else { [20.0, 15.0, 30.0] };
        let [minutes, hours, floor] = self.usual_dbfs.map_or(assumed, |usual| usual.map(|usual| peak - usual));
        // A fan's or a fridge's tone is often classed as music, but its level does not move.
        let moves = self.usual_dbfs.map_or(1.0, |[loud, _, quiet]| ((loud - quiet) / MOVING_DB).min(1.0));
        [
            above_threshold,
            window.iter().map(|step| step.gmm).sum::<f32>() / window.len() as f32,
            crying_share(steps),
            minutes.clamp(-10.0, 25.0) / 10.0,
            hours.clamp(-15.0, 25.0) / 10.0,
            floor.clamp(0.0, 45.0) / 10.0,
            protest.screaming.0.ln_1p(),
            protest.crying.0.ln_1p(),
            recent.look_alikes.0.ln_1p(),
            moves * recent.programme.0 / (recent.listened.0 + 2.0),
            (-self.seconds / SETTLING_SECONDS).exp(),
            1.0,
        ]
    }
}

/// Counts of seconds, by how many decibels their peak lay below full scale. They fade with this time constant.
#[derive(Debug)]
struct Peaks<const SECONDS: u16>([f32; 100]);

impl<const SECONDS: u16> Default for Peaks<SECONDS> {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl<const SECONDS: u16> Peaks<SECONDS> {
    fn add(&mut self, peak_dbfs: f32) {
        self.0.iter_mut().for_each(|count| *count = (*count * (1.0 - 1.0 / f32::from(SECONDS))).max(1e-9));
        self.0[(-peak_dbfs).round() as usize] += 1.0;
    }

    /// The level that this share of the seconds reach.
    fn exceeded_by(&self, share: f32) -> f32 {
        let mut left = share * self.0.iter().sum::<f32>();
        let louder = self.0.iter().take_while(|count| {
            left -= *count;
            left > 0.0
        });
        -(louder.count() as f32)
    }
}
