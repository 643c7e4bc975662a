//! Measures what single lessons gain, clip by clip. `scripts/bench/learning.py` measures whole profiles in homes.
//!
//! Each clip is heard once, as [`crate::evaluate`] hears it. Real profiles are then taught from some clips, and the rest
//! are replayed through the detector's own tracker.

use std::time::Duration;

use heedful::episode::{Rule, Tracker};
use heedful::profile::{Heard, ProfileError, Sound};
use heedful::{DetectorEvent, Episode, Model, Profile, Sensitivity};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::augment::RATE;
use crate::corpus::{Clip, Corpus};
use crate::evaluate::{EvaluateError, Trial, at_threshold};
use crate::seeded;

/// A threshold is lowered until there are this many false alarms to begin with.
pub const FALSE_ALARMS: usize = 20;
const LESSON_SECONDS: f32 = 60.0;

struct Case {
    trial: Trial,
    heard: Heard,
    /// What an earlier model made of it, if lessons are taught with one.
    heard_earlier: Option<Heard>,
    peak: f32,
}

/// Clips, heard and ready to be replayed.
pub struct Bench {
    model: Model,
    earlier: Option<Model>,
    cases: Vec<Case>,
}

impl Bench {
    /// Hears `clips`.
    pub fn new(model: &Model, corpus: &Corpus, clips: &[&Clip]) -> Result<Self, EvaluateError> {
        let case = |clip: &&Clip| -> Result<Case, EvaluateError> {
            let audio = corpus.audio(clip)?;
            let heard = super::hear_samples(model, &Trial::stream(clip, &audio))?;
            let (seconds, steps) = (audio.len() as f32 / RATE, heard.steps().map(|step| step.evidence).collect());
            let (clip, loud, sounds) = ((*clip).clone(), Vec::new(), Vec::new());
            let trial = Trial { clip, seconds, onset_seconds: 0.0, steps, loud, class: None, sounds, taught: None };
            Ok(Case { peak: trial.peak(model.parts().rule), trial, heard, heard_earlier: None })
        };
        Ok(Self { model: model.clone(), earlier: None, cases: clips.par_iter().map(case).collect::<Result<_, _>>()? })
    }

    /// From now on lessons are taught with an `earlier` model, and carried over as when an app is updated.
    pub fn teach_with(&mut self, earlier: &Model, corpus: &Corpus) -> Result<(), EvaluateError> {
        self.earlier = Some(earlier.clone());
        self.cases.par_iter_mut().try_for_each(|case| {
            let stream = Trial::stream(&case.trial.clip, &corpus.audio(&case.trial.clip)?);
            case.heard_earlier = Some(super::hear_samples(earlier, &stream)?);
            Ok(())
        })
    }

    /// Teaches each scream, shout or sob that gives no episode by itself. Returns how many there are, how many of the
    /// lessons were accepted, and how many of the clips then give an episode.
    pub fn missed(&self, threshold: f32) -> Result<[usize; 3], ProfileError> {
        let (rule, mut counts) = (self.rule(threshold), [0; 3]);
        for case in self.select(|clip| ["scream", "shout", "sob"].contains(&clip.label.as_str())) {
            if !case.is_found(rule, None) {
                let profile = match self.teach(Sound::Protest, &[case]) {
                    Err(ProfileError::NoProtest) => None,
                    profile => Some(profile?),
                };
                let news = [true, profile.is_some(), case.is_found(rule, profile.as_ref())];
                counts.iter_mut().zip(news).for_each(|(count, new)| *count += usize::from(new));
            }
        }
        Ok(counts)
    }

    /// The highest threshold, from the medium one down, at which the clips of `label`, or all that are not protest, give
    /// [`FALSE_ALARMS`]. `None` if no threshold does.
    pub fn threshold_for(&self, label: Option<&str>) -> Option<f32> {
        let cases = self.select(|clip| !clip.is_protest() && label.is_none_or(|label| clip.label == label));
        let mut thresholds = (0..200).map(|step| self.model.parts().rule.thresholds.medium - 0.05 * step as f32);
        thresholds.find(|threshold| self.false_alarms(&cases, *threshold, None) >= FALSE_ALARMS)
    }

    /// Teaches a minute of `label` as the home's sound, `draws` times afresh. Returns the false alarms on its other
    /// clips, without the lesson and with it.
    pub fn look_alike(&self, label: &str, threshold: f32, draws: u64) -> Result<[usize; 2], ProfileError> {
        let [mut before, mut after] = [0; 2];
        for draw in 0..draws {
            let (mut cases, mut rng) = (self.select(|clip| clip.label == label), seeded(1, label, draw));
            cases.shuffle(&mut rng);
            let mut seconds = 0.0;
            let within_the_minute = |case: &&&Case| {
                seconds += case.trial.seconds;
                seconds <= LESSON_SECONDS
            };
            let (taught, rest) = cases.split_at(cases.iter().take_while(within_the_minute).count());
            before += self.false_alarms(rest, threshold, None);
            after += self.false_alarms(rest, threshold, Some(&self.teach(Sound::Home, taught)?));
        }
        Ok([before, after])
    }

    fn select(&self, wanted: impl Fn(&Clip) -> bool) -> Vec<&Case> {
        self.cases.iter().filter(|case| wanted(&case.trial.clip)).collect()
    }

    fn teach(&self, sound: Sound, cases: &[&Case]) -> Result<Profile, ProfileError> {
        let heard: Vec<Heard> =
            cases.iter().map(|case| case.heard_earlier.as_ref().unwrap_or(&case.heard).clone()).collect();
        let folder = tempfile::tempdir().map_err(|cause| ProfileError::File { path: std::env::temp_dir(), cause })?;
        let path = folder.path().join("profile.json");
        let mut profile = Profile::open(&path, self.earlier.as_ref().unwrap_or(&self.model))?;
        profile.learn(sound, &heard)?;
        Profile::open(&path, &self.model)
    }

    fn false_alarms(&self, cases: &[&Case], threshold: f32, profile: Option<&Profile>) -> usize {
        let rule = self.rule(threshold);
        let found = cases.par_iter().filter(|case| case.is_found(rule, profile));
        found.map(|case| case.trial.blocks_touched(&case.episodes(rule, profile, false))).sum()
    }

    /// Each clip is judged alone, so no episode starts on what came before it.
    fn rule(&self, threshold: f32) -> Rule {
        at_threshold(Rule { decision: None, ..self.model.parts().rule }, threshold)
    }
}

impl Case {
    /// What sustains an episode has no say in whether one starts, and without it most steps need no adjusting.
    fn is_found(&self, rule: Rule, profile: Option<&Profile>) -> bool {
        !self.episodes(Rule { sustain_margin: 0.0, ..rule }, profile, true).is_empty()
    }

    fn episodes(&self, rule: Rule, profile: Option<&Profile>, first_only: bool) -> Vec<Episode> {
        let adjustment = profile.and_then(Profile::adjustment);
        if self.peak + adjustment.as_ref().map_or(0.0, |adjustment| adjustment.most_lift()) < rule.thresholds.medium {
            return Vec::new();
        }
        let (mut tracker, mut events) = (Tracker::new(rule, Sensitivity::Medium), Vec::new());
        tracker.set_adjustment(adjustment);
        for step in self.heard.steps() {
            tracker.push(step.evidence, &step.embedding(), step.at, step.at, &mut events);
            if first_only && tracker.open_episode().is_some() {
                break;
            }
        }
        tracker.close(Duration::ZERO, &mut events);
        events.into_iter().filter_map(DetectorEvent::into_ended).collect()
    }
}
