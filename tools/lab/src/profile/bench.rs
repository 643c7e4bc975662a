//! Measures what a profile gains and costs, on clips that it was not taught.
//!
//! Each clip is heard once, as [`crate::evaluate`] hears it. Real profiles are then taught from some clips, and the rest
//! are replayed through the detector's own tracker.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::time::Duration;

use heedful::episode::{Rule, Tracker};
use heedful::profile::{Heard, ProfileError, Sound};
use heedful::{DetectorEvent, Episode, Model, Profile, Sensitivity};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::augment::RATE;
use crate::corpus::{Clip, Condition, Corpus};
use crate::evaluate::{EvaluateError, Trial, at_threshold};
use crate::seeded;

/// A threshold is lowered until there are this many false alarms to begin with.
pub const FALSE_ALARMS: usize = 20;
/// How many clips of a baby are taught.
pub const EXAMPLES: usize = 5;
const LESSON_SECONDS: f32 = 60.0;

/// A count without the profile, and with it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Change {
    /// Without.
    pub before: usize,
    /// With.
    pub after: usize,
}

impl AddAssign for Change {
    fn add_assign(&mut self, other: Self) {
        (self.before, self.after) = (self.before + other.before, self.after + other.after);
    }
}

/// One experiment, summed over its profiles.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// How many profiles were taught.
    pub profiles: usize,
    /// How many of them gave more false alarms than before.
    pub noisier_profiles: usize,
    /// False alarms on the clips in question.
    pub false_alarms: Change,
    /// Protest clips that were tried.
    pub protest_clips: usize,
    /// Those that gave no episode.
    pub misses: Change,
    /// The most misses that any one profile added, as a share of its protest clips.
    pub worst_recall_cost: f32,
}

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
                let profile = match self.teach(Sound::Protest, &[case], 1) {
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

    /// Teaches a minute of `label` as the home's sound, `draws` times afresh. Counts false alarms on its other clips, and
    /// misses on all protest. With `strangers`, those other clips share no animal, speaker or recording with the minute.
    pub fn look_alike(
        &self,
        label: &str,
        strangers: bool,
        threshold: f32,
        draws: u64,
    ) -> Result<Outcome, ProfileError> {
        let (protest, mut outcome) = (self.select(Clip::is_protest), Outcome::default());
        for draw in 0..draws {
            let (mut cases, mut rng) = (self.select(|clip| clip.label == label), seeded(1, label, draw));
            cases.shuffle(&mut rng);
            if strangers {
                let mut groups = by_group(cases);
                groups.shuffle(&mut rng);
                cases = groups.concat();
            }
            let mut seconds = 0.0;
            let within_the_minute = |case: &&&Case| {
                seconds += case.trial.seconds;
                seconds <= LESSON_SECONDS
            };
            let (taught, rest) = cases.split_at(cases.iter().take_while(within_the_minute).count());
            let met = |case: &Case| taught.iter().any(|other| other.trial.clip.group == case.trial.clip.group);
            let rest: Vec<&Case> = rest.iter().copied().filter(|case| !(strangers && met(case))).collect();
            self.measure(&self.teach(Sound::Home, taught, 1)?, &rest, &protest, threshold, &mut outcome);
        }
        Ok(outcome)
    }

    /// Teaches [`EXAMPLES`] clips of one baby, in this `condition`, for each baby that has more and `draws` times afresh.
    /// Counts misses on that baby's `room` clips that are no copy of those, and false alarms on all other sound.
    pub fn babies(&self, condition: Condition, threshold: f32, draws: u64) -> Result<Outcome, ProfileError> {
        let (negatives, mut outcome) = (self.select(|clip| !clip.is_protest()), Outcome::default());
        for baby in by_group(self.select(|clip| clip.label == "infant_cry")) {
            let of = |condition| baby.iter().copied().filter(move |case| case.trial.clip.condition == condition);
            let mut examples: Vec<&Case> = of(condition).collect();
            for draw in 0..if examples.len() > EXAMPLES { draws } else { 0 } {
                examples.shuffle(&mut seeded(1, &baby[0].trial.clip.group, draw));
                let taught = &examples[..EXAMPLES];
                let is_new = |case: &&Case| taught.iter().all(|other| original(other) != original(case));
                let profile = match self.teach(Sound::Protest, taught, 1) {
                    Err(ProfileError::NoProtest) => Profile::new(&self.model),
                    profile => profile?,
                };
                let others: Vec<&Case> = of(Condition::Room).filter(is_new).collect();
                self.measure(&profile, &negatives, &others, threshold, &mut outcome);
            }
        }
        Ok(outcome)
    }

    /// Teaches all of each baby's cries as happy sounds, `times` over, and counts misses on those very clips.
    pub fn mistaught(&self, threshold: f32, times: usize) -> Result<Outcome, ProfileError> {
        let mut outcome = Outcome::default();
        for baby in by_group(self.select(|clip| clip.label == "infant_cry")) {
            if baby.len() > 2 * EXAMPLES {
                self.measure(&self.teach(Sound::Happy, &baby, times)?, &[], &baby, threshold, &mut outcome);
            }
        }
        Ok(outcome)
    }

    fn select(&self, wanted: impl Fn(&Clip) -> bool) -> Vec<&Case> {
        self.cases.iter().filter(|case| wanted(&case.trial.clip)).collect()
    }

    fn teach(&self, sound: Sound, cases: &[&Case], times: usize) -> Result<Profile, ProfileError> {
        let heard: Vec<Heard> =
            cases.iter().map(|case| case.heard_earlier.as_ref().unwrap_or(&case.heard).clone()).collect();
        let folder = tempfile::tempdir().map_err(|cause| ProfileError::File { path: std::env::temp_dir(), cause })?;
        let path = folder.path().join("profile.json");
        let mut profile = Profile::open(&path, self.earlier.as_ref().unwrap_or(&self.model))?;
        (0..times).try_for_each(|_| profile.learn(sound, &heard).map(drop))?;
        Profile::open(&path, &self.model)
    }

    fn measure(&self, profile: &Profile, others: &[&Case], protest: &[&Case], threshold: f32, outcome: &mut Outcome) {
        let change =
            |count: &dyn Fn(Option<&Profile>) -> usize| Change { before: count(None), after: count(Some(profile)) };
        let false_alarms = change(&|profile| self.false_alarms(others, threshold, profile));
        let misses =
            change(&|profile| protest.par_iter().filter(|case| !case.is_found(self.rule(threshold), profile)).count());
        outcome.profiles += 1;
        outcome.noisier_profiles += usize::from(false_alarms.after > false_alarms.before);
        outcome.false_alarms += false_alarms;
        outcome.protest_clips += protest.len();
        outcome.misses += misses;
        let cost = misses.after.saturating_sub(misses.before) as f32 / protest.len().max(1) as f32;
        outcome.worst_recall_cost = outcome.worst_recall_cost.max(cost);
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

fn by_group(cases: Vec<&Case>) -> Vec<Vec<&Case>> {
    let mut groups = BTreeMap::<&str, Vec<&Case>>::new();
    cases.into_iter().for_each(|case| groups.entry(&case.trial.clip.group).or_default().push(case));
    groups.into_values().collect()
}

/// The path of the clean clip, for it and for its `room` copy: `0007-room.ogg` is a copy of `0007.ogg`.
fn original(case: &Case) -> String {
    case.trial.clip.path.to_string_lossy().replace("-room.", ".")
}
