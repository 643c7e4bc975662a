//! Runs clips through the detector, and replays their scores under any rule.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use heedful::alerts::{self, Settings};
use heedful::episode::{Adjustment, Evidence, LOGIT_LIMIT, Rule, STEP, Tracker};
use heedful::profile::{Heard, Step};
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorEvent, Episode, Model, Profile, Sensitivity, SoundClass, SoundReport};
use rand::RngExt;
use rayon::prelude::*;

use super::{EvaluateError, Tally, at_threshold};
use crate::augment::{self, Loudness, RATE, STEP_SAMPLES, Warp, gain};
use crate::corpus::{Clip, Condition, Corpus};
use crate::profile::adjusted;
use crate::train::{Recipe, class_of};
use crate::{Progress, seeded};

/// Faint noise before and after each clip. The network's memory is shorter than the first.
const LEAD_SECONDS: f32 = Trial::FIRST_STEP as f32 * STEP_SAMPLES as f32 / RATE;
const TAIL_SECONDS: f32 = 1.2;
const LEVELS_DBFS: std::ops::Range<f32> = -38.0..-16.0;
const NOISE_DBFS: f32 = -72.0;
/// A false alarm is a block of this length, of a clip that is not protest, that an episode touches.
const BLOCK_SECONDS: f32 = 10.0;

static CLASSES: LazyLock<BTreeMap<String, SoundClass>> = LazyLock::new(|| Recipe::default().classes);

/// One clip, scored.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The clip.
    pub clip: Clip,
    /// Its length.
    pub seconds: f32,
    /// The time of its first loud moment, in the trial's stream.
    pub onset_seconds: f32,
    /// What the models made of each step of that stream.
    pub steps: Vec<Evidence>,
    /// For each step of the clip itself, whether it is loud.
    pub loud: Vec<bool>,
    /// Its class of sound, if the default recipe knows its label.
    pub class: Option<SoundClass>,
    /// What the model called each second of the stream.
    pub sounds: Vec<SoundReport>,
    /// What a profile has learned, and the embeddings that it works on.
    pub taught: Option<(Arc<dyn Adjustment>, Heard)>,
}

impl Trial {
    /// The step of its stream at which the clip starts.
    pub const FIRST_STEP: usize = 40;

    /// What the detector hears of `audio`, the sound of `clip`: at a random level, in faint noise.
    pub fn stream(clip: &Clip, audio: &[f32]) -> Vec<f32> {
        let mut rng = seeded(1, &clip.path.to_string_lossy(), 0);
        let factor = match clip.condition {
            Condition::Clean => gain(rng.random_range(LEVELS_DBFS)) / Loudness::of(audio).rms,
            Condition::Room => 1.0,
        };
        let lead = Self::FIRST_STEP * STEP_SAMPLES;
        let mut stream = augment::white_noise(lead + audio.len() + (TAIL_SECONDS * RATE) as usize, &mut rng);
        augment::scale(&mut stream, gain(NOISE_DBFS));
        augment::add(&mut stream[lead..], audio, factor);
        stream.iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
        stream
    }

    /// Scores `audio` as the sound of `clip`.
    pub fn run(model: &Model, clip: &Clip, audio: &[f32]) -> Result<Self, EvaluateError> {
        Self::run_with(model, None, clip, audio)
    }

    fn run_with(model: &Model, profile: Option<&Profile>, clip: &Clip, audio: &[f32]) -> Result<Self, EvaluateError> {
        let (stream, loudness) = (Self::stream(clip, audio), Loudness::of(audio));
        let (mut detector, mut events) = (Detector::new(model, Sensitivity::Medium, SAMPLE_RATE)?, Vec::new());
        detector.remember(Duration::MAX);
        profile
            .iter()
            .try_for_each(|profile| detector.set_profile(profile))
            .map_err(crate::detect::DetectError::from)?;
        detector.push(&stream, &mut events)?;
        let heard = detector.heard(Duration::MAX);
        let sound = |event| if let DetectorEvent::Sound(report) = event { Some(report) } else { None };
        Ok(Self {
            clip: clip.clone(),
            seconds: audio.len() as f32 / RATE,
            onset_seconds: LEAD_SECONDS + loudness.moments.first().map_or(0.0, |sample| *sample as f32 / RATE),
            loud: augment::loud_steps(audio, loudness.rms),
            steps: heard.steps().map(|step| step.evidence).collect(),
            class: class_of(&CLASSES, clip, audio),
            sounds: events.into_iter().filter_map(sound).collect(),
            taught: profile.and_then(Profile::adjustment).map(|adjustment| (adjustment, heard)),
        })
    }

    /// The highest value of any window: the threshold up to which the clip gives an episode whatever came before it.
    pub fn peak(&self, rule: Rule) -> f32 {
        (1..=self.steps.len()).fold(f32::MIN, |peak, end| match (&self.taught, rule.pool(&self.steps[..end])) {
            (Some((lessons, heard)), value) if value + lessons.most_lift() > peak => {
                peak.max(adjusted(&**lessons, heard, end, value))
            }
            (_, value) => peak.max(value),
        })
    }

    /// The events that a detector with this rule gives at medium sensitivity.
    pub fn events(&self, rule: Rule) -> Vec<DetectorEvent> {
        let (mut tracker, mut events, mut now) = (Tracker::new(rule, Sensitivity::Medium), Vec::new(), Duration::ZERO);
        tracker.set_adjustment(self.taught.as_ref().map(|(adjustment, _)| adjustment.clone()));
        let mut embeddings = self.taught.iter().flat_map(|(_, heard)| heard.steps()).map(Step::embedding);
        for (step, count) in self.steps.iter().zip(1u32..) {
            now = STEP * count.next_multiple_of(heedful::detector::BLOCK_STEPS as u32);
            tracker.push(*step, &embeddings.next().unwrap_or_default(), STEP * count, now, &mut events);
        }
        tracker.close(now, &mut events);
        events
    }

    /// The episodes among [`Trial::events`].
    pub fn episodes(&self, rule: Rule) -> Vec<Episode> {
        self.events(rule).into_iter().filter_map(DetectorEvent::into_ended).collect()
    }

    /// How many of the clip's ten-second blocks the episodes touch.
    pub fn blocks_touched(&self, episodes: &[Episode]) -> usize {
        let block =
            |time: Duration| ((time.as_secs_f32() - LEAD_SECONDS).min(self.seconds - 1e-3) / BLOCK_SECONDS) as usize;
        episodes.iter().flat_map(|episode| block(episode.start)..=block(episode.end)).collect::<BTreeSet<_>>().len()
    }
}

/// Many clips, scored.
#[derive(Debug, Clone)]
pub struct Trials(pub Vec<Trial>);

impl Trials {
    /// Scores `clips`, each first changed by `warp` if there is one.
    pub fn run(
        model: &Model,
        corpus: &Corpus,
        clips: &[&Clip],
        warp: Option<Warp>,
        progress: &dyn Progress,
    ) -> Result<Self, EvaluateError> {
        Self::run_with(model, None, corpus, clips, warp, progress)
    }

    /// As [`Trials::run`], with what a profile of that model has learned.
    pub fn run_with(
        model: &Model,
        profile: Option<&Profile>,
        corpus: &Corpus,
        clips: &[&Clip],
        warp: Option<Warp>,
        progress: &dyn Progress,
    ) -> Result<Self, EvaluateError> {
        progress.begin("scoring clips", clips.len() as u64);
        let trial = |clip: &&Clip| {
            let audio = corpus.audio(clip)?;
            progress.advance(1);
            Trial::run_with(model, profile, clip, &warp.map(|warp| warp.apply(&audio)).unwrap_or(audio))
        };
        clips.par_iter().map(trial).collect::<Result<_, _>>().map(Self)
    }

    /// The clips that are not protest.
    pub fn negatives(&self) -> impl Iterator<Item = &Trial> {
        self.0.iter().filter(|trial| !trial.clip.is_protest())
    }

    /// What a rule finds and what it mistakes, at medium sensitivity.
    pub fn tally(&self, rule: Rule) -> Tally {
        let mut tally = Tally::default();
        for trial in &self.0 {
            let episodes = trial.episodes(rule);
            tally.add(trial, episodes.first().map(|episode| episode.announced), trial.blocks_touched(&episodes));
        }
        tally
    }

    /// The same for what reaches a caregiver: the alerts that the default settings show.
    pub fn tally_alerts(&self, rule: Rule) -> Tally {
        let mut tally = Tally::default();
        for trial in &self.0 {
            let mut raised = alerts::replay(&Settings::default(), &trial.events(rule)).expect("the defaults are valid");
            raised.retain(|(_, alert)| alert.held_back.is_none());
            tally.add(trial, raised.first().map(|(at, _)| *at), raised.len());
        }
        tally
    }

    /// The lowest threshold at which a rule raises at most this many false alarms an hour, on clips whose value reaches it.
    pub fn threshold_for(&self, rule: Rule, per_hour: f32) -> f32 {
        let allowed = (per_hour * self.negatives().map(|trial| trial.seconds).sum::<f32>() / 3600.0) as usize;
        let peaks: Vec<(f32, &Trial)> = self.negatives().map(|trial| (trial.peak(rule), trial)).collect();
        let alarms = |threshold: f32| -> usize {
            let raised = peaks.iter().filter(|(peak, _)| *peak >= threshold);
            raised.map(|(_, trial)| trial.blocks_touched(&trial.episodes(at_threshold(rule, threshold)))).sum()
        };
        // Never so low that the network itself calls the sound unlikely to be protest, however easy these clips are.
        let (mut low, mut high) = (-LOGIT_LIMIT / 4.0, 3.0 * LOGIT_LIMIT);
        for _ in 0..14 {
            let middle = (low + high) / 2.0;
            *(if alarms(middle) > allowed { &mut low } else { &mut high }) = middle;
        }
        high
    }
}
