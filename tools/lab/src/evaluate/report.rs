//! Everything that `heedful evaluate` measures, as data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use heedful::episode::{LOGIT_LIMIT, Pooling, Rule};
use heedful::model::Parts;
use heedful::{Model, ProtestKind, Sensitivity, SoundClass};
use rayon::prelude::*;
use serde::Serialize;

use super::interval::{rate_interval, share_interval};
use super::{
    ClassFigures, Confusion, EvaluateError, Found, FrameFigures, Judge, Tally, Trial, Trials, at_threshold, every_class,
};
use crate::Progress;
use crate::augment::Warp;
use crate::corpus::{Clip, Condition, Corpus, Split};
use crate::detect::Search;

/// Where the trade-off curve is measured, in false alarms an hour.
const CURVE_RATES: [f32; 7] = [1.0, 2.0, 5.0, 10.0, 20.0, 40.0, 80.0];
/// Where the mixtures' roles are compared.
const ROLE_RATES: [f32; 3] = [5.0, 10.0, 20.0];
const WORST: usize = 12;
/// Where a class that the model does not report is measured.
const UNREPORTED_PROBABILITY: f32 = 0.3;

/// An infant's vocal tract is about 8 cm long, a five-year-old's 11 cm and a ten-year-old's 13 cm.
const VOICES: [(&str, Warp); 3] = [
    ("about 5 years", Warp { pitch: 0.9, formants: 0.75, tempo: 0.8 }),
    ("about 10 years", Warp { pitch: 0.7, formants: 0.62, tempo: 0.8 }),
    ("screaming", Warp { pitch: 1.8, formants: 0.8, tempo: 0.7 }),
];

/// How one kind of protest fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Recall {
    pub clips: usize,
    pub found: usize,
    pub recall: f32,
    /// 95%.
    pub interval: [f32; 2],
    /// A miss counts as endless, so this is absent when half were missed.
    pub median_delay_seconds: Option<f32>,
}

impl From<&Found> for Recall {
    fn from(kind: &Found) -> Self {
        let (clips, found, median_delay_seconds) = (kind.clips(), kind.found(), kind.median_delay_seconds());
        Self { clips, found, recall: kind.recall(), interval: share_interval(found, clips), median_delay_seconds }
    }
}

/// How often something happened on sound that is not protest.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Rate {
    pub count: usize,
    pub per_hour: f32,
    /// 95%.
    pub interval: [f32; 2],
    pub by_label: BTreeMap<String, usize>,
}

impl From<&Tally> for Rate {
    fn from(tally: &Tally) -> Self {
        let count = tally.false_alarm_count();
        let interval = rate_interval(count, tally.negative_hours);
        Self { count, per_hour: tally.false_alarms_per_hour(), interval, by_label: tally.false_alarms.clone() }
    }
}

/// One point of the trade-off curve.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Point {
    pub threshold: f32,
    pub false_alarms_per_hour: f32,
    pub recall: BTreeMap<String, f32>,
}

/// A clip that the model got wrong.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Mistake {
    pub path: PathBuf,
    pub kind: String,
    /// Its highest score.
    pub score: f32,
}

/// A model's figures on one split.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Evaluation {
    pub model: String,
    pub split: Split,
    pub sensitivity: Sensitivity,
    pub negative_hours: f32,
    /// By `label/condition`.
    pub recall: BTreeMap<String, Recall>,
    pub false_alarms: Rate,
    /// The protest clips that raise an alert under the default settings, each heard alone.
    pub alerts: BTreeMap<String, Recall>,
    /// The other clips that do.
    pub false_alerts: Rate,
    /// Recall on warped copies of the commonest kind of clean protest. These voices are simulated.
    pub warped: Vec<(String, Recall)>,
    pub frames: BTreeMap<Judge, FrameFigures>,
    /// Every class of sound that the model has, reported or not, by the second.
    pub classes: BTreeMap<SoundClass, ClassFigures>,
    /// The classes that it reports.
    pub reported: Vec<SoundClass>,
    /// For each label of protest, how many of its clips' first episodes were given each kind.
    pub kinds: BTreeMap<String, BTreeMap<ProtestKind, usize>>,
    pub curve: Vec<Point>,
    /// For each role of the mixtures, the mean recall over all kinds at 5, 10 and 20 false alarms an hour.
    pub roles: Vec<(String, f32)>,
    pub worst_false_alarms: Vec<Mistake>,
    pub worst_misses: Vec<Mistake>,
}

impl Evaluation {
    /// Measures a search's model, with its profile and sensitivity, on a split.
    pub fn run(search: &Search, corpus: &Corpus, split: Split, progress: &dyn Progress) -> Result<Self, EvaluateError> {
        let (clips, model, sensitivity) = (corpus.split(split)?, &search.model, search.sensitivity);
        let profile = search.profile.as_ref();
        let naming_all = Model::from_parts(&Parts { reported: every_class(), ..model.parts().clone() })?;
        let named = Trials::run(&naming_all, corpus, &clips, None, progress)?;
        let taught = profile.map(|_| Trials::run_with(model, profile, corpus, &clips, None, progress)).transpose()?;
        let trials = taught.as_ref().unwrap_or(&named);
        let own = model.parts().rule;
        let rule = at_threshold(own, own.thresholds.of(sensitivity));
        let (tally, alerts) = (trials.tally(rule), trials.tally_alerts(rule));

        let clean: Vec<&Clip> =
            clips.into_iter().filter(|c| c.is_protest() && c.condition == Condition::Clean).collect();
        let commonest = clean.iter().map(|clip| clip.kind()).max_by_key(|kind| tally.found[kind].clips());
        let cries: Vec<&Clip> = clean.into_iter().filter(|clip| Some(clip.kind()) == commonest).collect();
        let mut warped = Vec::new();
        for (voice, warp) in VOICES {
            let tally = Trials::run_with(model, profile, corpus, &cries, Some(warp), progress)?.tally(rule);
            warped.extend(tally.found.values().map(|kind| (voice.to_owned(), kind.into())));
        }

        let mut ranked: Vec<(f32, &Trial)> = trials.0.iter().map(|trial| (trial.peak(rule), trial)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let wrong = |protest: bool| {
            let is_wrong = move |(peak, trial): &&(f32, &Trial)| {
                trial.clip.is_protest() == protest && (*peak < rule.thresholds.medium) == protest
            };
            ranked.iter().filter(is_wrong).map(|(peak, Trial { clip, .. })| Mistake {
                path: clip.path.clone(),
                kind: clip.kind(),
                score: own.score(*peak),
            })
        };
        let reported: BTreeMap<SoundClass, f32> = model.parts().reported.iter().copied().collect();
        let least = |class| reported.get(&class).copied().unwrap_or(UNREPORTED_PROBABILITY);
        Ok(Self {
            model: model.hash().into(),
            split,
            sensitivity,
            negative_hours: tally.negative_hours,
            recall: recalls(&tally),
            false_alarms: (&tally).into(),
            alerts: recalls(&alerts),
            false_alerts: (&alerts).into(),
            warped,
            frames: Judge::ALL.map(|judge| (judge, Confusion::of(&trials.0, rule, judge).figures())).into(),
            classes: ClassFigures::of(if model.parts().network.has_classes() { &named.0 } else { &[] }, least),
            reported: reported.keys().copied().collect(),
            kinds: kinds(trials, rule),
            curve: CURVE_RATES.par_iter().map(|rate| point(trials, rule, *rate)).collect(),
            roles: roles(trials, rule),
            worst_false_alarms: wrong(false).rev().take(WORST).collect(),
            worst_misses: wrong(true).take(WORST).collect(),
        })
    }
}

fn recalls(tally: &Tally) -> BTreeMap<String, Recall> {
    tally.found.iter().map(|(kind, found)| (kind.clone(), found.into())).collect()
}

fn kinds(trials: &Trials, rule: Rule) -> BTreeMap<String, BTreeMap<ProtestKind, usize>> {
    let mut kinds = BTreeMap::<String, BTreeMap<ProtestKind, usize>>::new();
    for trial in trials.0.iter().filter(|trial| trial.clip.is_protest()) {
        if let Some(kind) = trial.episodes(rule).first().and_then(|episode| episode.kind) {
            *kinds.entry(trial.clip.label.clone()).or_default().entry(kind).or_default() += 1;
        }
    }
    kinds
}

fn point(trials: &Trials, rule: Rule, per_hour: f32) -> Point {
    let threshold = trials.threshold_for(rule, per_hour);
    let tally = trials.tally(at_threshold(rule, threshold));
    let recall = tally.found.iter().map(|(kind, found)| (kind.clone(), found.recall())).collect();
    Point { threshold, false_alarms_per_hour: tally.false_alarms_per_hour(), recall }
}

/// The ablation: the same scores, joined in other ways.
fn roles(trials: &Trials, rule: Rule) -> Vec<(String, f32)> {
    let alone = Rule { gmm_weight: 0.0, gmm_floor: -LOGIT_LIMIT, ..rule };
    let roles = [
        ("as in this model", rule),
        ("none: the network alone", alone),
        ("veto: of windows that it thinks unlikely", Rule { pooling: Pooling::Mean, gmm_floor: -1.0, ..alone }),
        ("gate: it must agree step by step", Rule { pooling: Pooling::Agreement(0.9), gmm_floor: 0.0, ..alone }),
        ("fusion: half of its log-odds, up to 0.5", Rule { gmm_weight: 0.5, gmm_ceiling: 0.5, ..alone }),
        ("fusion: all of its log-odds", Rule { gmm_weight: 1.0, gmm_ceiling: LOGIT_LIMIT, ..alone }),
    ];
    let recall = |rule: Rule| {
        let at = |rate| trials.tally(at_threshold(rule, trials.threshold_for(rule, rate))).mean_recall();
        ROLE_RATES.map(at).iter().sum::<f32>() / ROLE_RATES.len() as f32
    };
    roles.par_iter().map(|(role, rule)| ((*role).to_owned(), recall(*rule))).collect()
}
