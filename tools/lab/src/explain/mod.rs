//! Shows which parts of a sound raised or lowered the detector's score: LIME over regions of time and frequency.
//!
//! Regions are turned down in the sound itself, and the detector runs on what is left, so both models and the rule are
//! explained as they ship. The same recording, model and options give the same explanation on any number of cores.

mod lime;
mod picture;
mod regions;
#[cfg(test)]
mod tests;

use std::num::NonZeroU16;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::time::Duration;

use heedful::detector::BLOCK_STEPS;
use heedful::episode::{Evidence, LOGIT_LIMIT, Rule};
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorError, DetectorEvent, Model, Profile, Score, Sensitivity};
use heedful_dsp::slices::log_sum_exp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::regions::Regions;
use crate::Progress;
use crate::audio::{AudioError, AudioFile, excerpt};
use crate::augment::STEP_SAMPLES;
use crate::clock::clock;
use crate::profile::adjusted;

/// The lengths that a stretch may have.
pub const SECONDS: RangeInclusive<f64> = 0.5..=30.0;
/// The numbers of altered copies that may be scored.
pub const SAMPLES: RangeInclusive<usize> = 200..=20_000;

const STEP_SECONDS: f64 = STEP_SAMPLES as f64 / SAMPLE_RATE as f64;
/// The detector hears this much before the stretch, unaltered, so that it comes to it as it did in the whole recording.
const LEAD_STEPS: usize = 64;
/// The models look only back, so most of the stretch lies before the moment that is asked about.
const SHARE_BEFORE: f64 = 2.0 / 3.0;
/// Below this share of the variance, the weights are a poor account of the model.
const FAIR_FIT: f32 = 0.3;

/// Why nothing can be explained.
#[derive(Debug, thiserror::Error)]
pub enum ExplainError {
    /// The recording cannot be read.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// The detector failed.
    #[error(transparent)]
    Detector(#[from] DetectorError),
    /// The profile belongs to another model.
    #[error(transparent)]
    Profile(#[from] heedful::profile::ProfileError),
    /// The options do not fit the recording, or are out of range.
    #[error("{0}")]
    Invalid(String),
}

/// Whose score is explained.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Both models, joined by the model's rule.
    #[default]
    Decision,
    /// The network alone.
    Cnn,
    /// The mixtures alone.
    Gmm,
}

/// What to explain, and how thoroughly.
#[derive(Debug, Clone)]
pub struct Explainer {
    /// The model.
    pub model: Model,
    /// What it has learned. That moves the decision, and neither model's own score.
    pub profile: Option<Profile>,
    /// The one channel to explain, from 1.
    pub channel: Option<NonZeroU16>,
    /// Sets the threshold that is drawn. It changes no weight.
    pub sensitivity: Sensitivity,
    /// Whose score.
    pub subject: Subject,
    /// The moment; if absent, that of the highest score.
    pub at_seconds: Option<f64>,
    /// The length of the stretch around it, within [`SECONDS`].
    pub seconds: f64,
    /// How many altered copies to score, within [`SAMPLES`].
    pub samples: usize,
    /// Chooses the regions that each copy lacks.
    pub seed: u64,
}

/// One region, and what its sound adds to the score.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Region {
    /// Its times in the recording.
    pub seconds: Range<f64>,
    /// Its frequencies.
    pub hz: Range<f32>,
    /// In log-odds. Above zero, its sound speaks for protest.
    pub weight: f32,
    /// How far another seed would move the weight.
    pub standard_error: f32,
}

impl Region {
    /// Whether the weight stands clear of chance, and is large enough to move a score.
    pub fn counts(&self) -> bool {
        self.weight.abs() > (3.0 * self.standard_error).max(0.01)
    }
}

/// The scores of one 40 ms step, as in the whole recording.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    /// Its end.
    pub seconds: f64,
    /// The network's probability of protest.
    pub cnn: f32,
    /// The mixtures' probability of protest.
    pub gmm: f32,
    /// Both together.
    pub score: f32,
}

/// Why a stretch scored as it did.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Explanation {
    /// Whose score is explained.
    pub subject: Subject,
    /// The stretch.
    pub seconds: Range<f64>,
    /// The score at which an episode starts.
    pub threshold: f32,
    /// The share of the variance over the altered copies that the weights predict, each copy being left out in turn.
    pub fit: f32,
    /// Every region, from the largest weight in either direction to the smallest.
    pub regions: Vec<Region>,
    /// The stretch's scores.
    pub steps: Vec<Step>,
    /// What was missing or broken in the recording.
    pub damage: Option<String>,
    #[serde(skip)]
    audio: Vec<f32>,
}

impl Explainer {
    /// With the default choices.
    pub fn new(model: Model) -> Self {
        let (profile, channel, sensitivity, subject) = Default::default();
        Self { model, profile, channel, sensitivity, subject, at_seconds: None, seconds: 3.0, samples: 600, seed: 1 }
    }

    /// Explains a stretch of a recording, of which no more than that stretch is held in memory.
    pub fn run(&self, path: &Path, progress: &dyn Progress) -> Result<Explanation, ExplainError> {
        let ranges = [
            ("--seconds", self.seconds, *SECONDS.start(), *SECONDS.end()),
            ("--samples", self.samples as f64, *SAMPLES.start() as f64, *SAMPLES.end() as f64),
        ];
        if let Some((name, value, min, max)) = ranges.iter().find(|(_, value, min, max)| !(min..=max).contains(&value))
        {
            return Err(ExplainError::Invalid(format!("{name} is {value}, but it must be from {min} to {max}")));
        }
        let mut file = AudioFile::open(path)?.with_channel(self.channel);
        let scores = self.score_file(&mut file, progress)?;
        let stretch = self.stretch(&scores, file.seconds_read());
        let stretch = stretch.map_err(|cause| ExplainError::Invalid(format!("{}: {cause}", path.display())))?;
        let first = stretch.start.saturating_sub(LEAD_STEPS) / BLOCK_STEPS * BLOCK_STEPS;
        let audio = excerpt(path, self.channel, first * STEP_SAMPLES..stretch.end * STEP_SAMPLES)?;
        let lead = stretch.start - first;

        let regions = Regions::new(&audio, lead * STEP_SAMPLES);
        let masks = lime::masks(regions.len(), self.samples, self.seed);
        progress.begin("scoring altered copies", masks.len() as u64);
        let value = |mask: &Vec<bool>| {
            progress.advance(1);
            self.value(&regions.keeping(mask), lead)
        };
        let values = masks.par_iter().map(value).collect::<Result<Vec<_>, _>>()?;
        let line = lime::fit(&masks, &values);

        let seconds = |steps: usize| (steps * STEP_SAMPLES) as f64 / f64::from(SAMPLE_RATE);
        let at = |sample: usize| (first * STEP_SAMPLES + sample) as f64 / f64::from(SAMPLE_RATE);
        let region = |((samples, hz), &(weight, standard_error)): ((Range<usize>, _), _)| Region {
            seconds: at(samples.start)..at(samples.end),
            hz,
            weight,
            standard_error,
        };
        let mut regions: Vec<Region> = regions.places().zip(&line.weights).map(region).collect();
        regions.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        let step = |index: usize| {
            let Score { cnn, gmm, score, .. } = scores[index];
            Step { seconds: seconds(index + 1), cnn, gmm, score }
        };
        let rule = self.model.parts().rule;
        Ok(Explanation {
            subject: self.subject,
            seconds: seconds(stretch.start)..seconds(stretch.end),
            threshold: rule.score(rule.thresholds.of(self.sensitivity)),
            fit: line.fit,
            regions,
            steps: stretch.map(step).collect(),
            damage: file.damage(),
            audio: audio[lead * STEP_SAMPLES..].to_vec(),
        })
    }

    fn score_file(&self, file: &mut AudioFile, progress: &dyn Progress) -> Result<Vec<Score>, ExplainError> {
        let mut detector = self.detector()?;
        let (mut events, mut scores, mut pushed) = (Vec::new(), Vec::new(), Ok(()));
        progress.begin("scoring the recording", (file.declared_seconds().unwrap_or(0.0) / STEP_SECONDS) as u64);
        file.stream_16k(|samples| {
            let before = scores.len();
            if pushed.is_ok() {
                pushed = detector.push(samples, &mut events);
            }
            scores.extend(events.drain(..).filter_map(into_score));
            progress.advance((scores.len() - before) as u64);
        })?;
        pushed?;
        detector.finish(&mut events);
        scores.extend(events.into_iter().filter_map(into_score));
        Ok(scores)
    }

    /// It scores every step, so that each moment has scores of its own.
    fn detector(&self) -> Result<Detector, ExplainError> {
        let mut detector = Detector::new(&self.model, self.sensitivity, SAMPLE_RATE)?;
        detector.keep_awake();
        self.profile.iter().try_for_each(|profile| detector.set_profile(profile))?;
        Ok(detector)
    }

    /// The steps to explain.
    fn stretch(&self, scores: &[Score], length: f64) -> Result<Range<usize>, String> {
        if scores.len() < (SECONDS.start() / STEP_SECONDS) as usize {
            return Err(format!("the recording lasts {length:.2} s; it takes {} s to explain", SECONDS.start()));
        }
        let moment = match self.at_seconds {
            Some(at) if (0.0..=length + STEP_SECONDS).contains(&at) => at / STEP_SECONDS,
            Some(at) => return Err(format!("--at is {at} s, but the recording lasts {length:.1} s")),
            None => {
                // Where the mixtures veto everything, the network's own highest moment is the one of interest.
                let ranks = self.ranks(self.subject, scores).into_iter().zip(self.ranks(Subject::Cnn, scores));
                let highest = ranks.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
                highest.map_or(0, |(step, _)| step + 1) as f64
            }
        };
        let steps = ((self.seconds / STEP_SECONDS).round() as usize).min(scores.len());
        let start = ((moment - SHARE_BEFORE * steps as f64).round() as usize).min(scores.len() - steps);
        Ok(start..start + steps)
    }

    /// What LIME explains: the logarithm of the mean odds of the windows that end in the stretch. Like the highest
    /// window, which decides an episode, it ignores the low ones; unlike it, it credits every part that scores high.
    fn value(&self, audio: &[f32], lead_steps: usize) -> Result<f32, ExplainError> {
        let mut detector = self.detector()?;
        detector.remember(Duration::MAX);
        detector.push(audio, &mut Vec::new())?;
        detector.finish(&mut Vec::new());
        let heard = detector.heard(Duration::MAX);
        let mut windows =
            self.windows(self.subject, heard.steps().map(|step| step.evidence).collect()).split_off(lead_steps);
        if let Some(lessons) =
            self.profile.as_ref().and_then(Profile::adjustment).filter(|_| self.subject == Subject::Decision)
        {
            windows
                .iter_mut()
                .zip(lead_steps + 1..)
                .for_each(|(value, end)| *value = adjusted(&*lessons, &heard, end, *value));
        }
        Ok(log_sum_exp(&windows) - (windows.len() as f32).ln())
    }

    /// For each step, a number that is higher the more the subject finds protest in the window that ends there.
    fn ranks(&self, subject: Subject, scores: &[Score]) -> Vec<f32> {
        if subject == Subject::Decision {
            return scores.iter().map(|score| score.score).collect();
        }
        let logit = |probability: f32| (probability / (1.0 - probability)).ln();
        let evidence = |&Score { cnn, gmm, level_dbfs, .. }| Evidence {
            cnn: logit(cnn),
            gmm: logit(gmm),
            level_dbfs,
            classes: Default::default(),
        };
        self.windows(subject, scores.iter().map(evidence).collect())
    }

    /// The log-odds of the window that ends with each step. A veto counts as the lowest that the models can give.
    fn windows(&self, subject: Subject, mut steps: Vec<Evidence>) -> Vec<f32> {
        let joint = self.model.parts().rule;
        let rule = match subject {
            Subject::Decision => joint,
            _ => Rule { gmm_weight: 0.0, gmm_floor: f32::MIN, persistence: 0.0, crying: 0.0, ..joint },
        };
        if subject == Subject::Gmm {
            steps.iter_mut().for_each(|step| step.cnn = step.gmm);
        }
        (1..=steps.len()).map(|end| rule.pool(&steps[..end]).max(-LOGIT_LIMIT * (1.0 + rule.gmm_weight))).collect()
    }
}

fn into_score(event: DetectorEvent) -> Option<Score> {
    if let DetectorEvent::Score(score) = event { Some(score) } else { None }
}

impl Explanation {
    /// The step with the highest score.
    pub fn peak(&self) -> &Step {
        self.steps.iter().rev().max_by(|a, b| a.score.total_cmp(&b.score)).expect("a stretch has steps")
    }

    /// What the stretch scored, in a sentence.
    pub fn verdict(&self) -> String {
        let peak = self.peak();
        let side = if peak.score >= self.threshold { "enough" } else { "too low" };
        format!("Highest score {:.2}, at {}: {side} to start an episode.", peak.score, clock(peak.seconds))
    }

    /// How far to trust the weights, in a sentence.
    pub fn caveat(&self) -> String {
        let percent = 100.0 * self.fit.max(0.0);
        match self.regions.iter().any(Region::counts) {
            false => "No single region moves the score by more than chance.".into(),
            true if self.fit < FAIR_FIT => {
                format!("A rough guide only: the regions account for {percent:.0}% of the score's changes.")
            }
            true => format!("The regions account for {percent:.0}% of the score's changes."),
        }
    }
}
