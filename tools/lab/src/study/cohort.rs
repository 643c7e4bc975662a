//! Who takes part: one row of features for each participant and label.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use heedful::journal::inert;
use heedful::voice::{Measure, Statistic};
use serde::{Deserialize, Serialize};

use super::covariates::{Background, Covariate};
use super::folds::FOLDS;
use super::who::Who;
use crate::provenance::{self, Provenance};
use crate::sheet::key;
use crate::voice::{Analysis, significant};

const LEAST_PER_LABEL: usize = 5;
/// The work grows with the square of the rows.
const MOST_ROWS: usize = 2_000;
const CONTROLS: &str = "control controls ctrl ctl comparison td tdc typical typically_developing nt neurotypical healthy \
                        normal baseline low_risk negative neg no false 0 -";
const CASES: &str = "asd asc autism autistic case cases patient patients high_risk positive pos yes true +";

/// The paper's feature combinations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum FeatureSet {
    /// The means.
    Fc1,
    /// The means and standard deviations.
    Fc2,
    /// The means, standard deviations and ranges.
    Fc3,
    /// Every feature of a table that has no standard deviations or ranges.
    #[serde(rename = "all")]
    All,
}

impl std::fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(["FC1", "FC2", "FC3", "all"][*self as usize])
    }
}

/// The paper's Tables 1 and 2, for one group.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Group {
    /// Its label, in lower case.
    pub label: String,
    /// How many have that label.
    pub participants: usize,
    /// The table's rows for them: recordings, or rows of features.
    pub rows: usize,
    /// The vocalizations of each type. Those without one are `unlabelled`.
    pub types: BTreeMap<String, Share>,
    /// How many more were dropped because an adult spoke.
    pub overlapped: usize,
}

/// Some vocalizations.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Share {
    /// Their number.
    pub count: usize,
    /// Their total length.
    pub seconds: f64,
}

/// The other label and the positive one, or what keeps `people` from making a study.
pub(super) fn labels<'a>(people: impl Iterator<Item = &'a Who>, positive: Option<&str>) -> Result<[String; 2], String> {
    let people: BTreeSet<&Who> = people.collect();
    let mut counts = BTreeMap::<&str, usize>::new();
    people.iter().for_each(|who| *counts.entry(&who.label).or_default() += 1);
    let mut labels = match counts.keys().copied().collect::<Vec<_>>()[..] {
        [first, second] => [first, second],
        [] => return Err("the table has no rows".into()),
        [only] => return Err(format!("there is a single class, {only:?}; a study compares two labels")),
        ref more => {
            return Err(format!(
                "there are {} labels, among them {:?}; a study compares two",
                more.len(),
                &more[..more.len().min(6)]
            ));
        }
    };
    let participants = people.iter().map(|who| &who.participant).collect::<BTreeSet<_>>().len();
    if participants < FOLDS {
        return Err(format!("too few participants: there are {participants}, and {FOLDS} folds need {FOLDS}"));
    }
    if let Some((label, count)) = counts.iter().find(|(_, count)| **count < LEAST_PER_LABEL) {
        return Err(format!(
            "too few participants: {count} are labelled {label:?}, and each label needs {LEAST_PER_LABEL}"
        ));
    }
    if people.len() > MOST_ROWS {
        return Err(format!("there are {} participants, and a study takes {MOST_ROWS} at most", people.len()));
    }
    let positive = match positive {
        Some(name) => labels
            .iter()
            .position(|label| key(label) == key(name))
            .ok_or(format!("no row is labelled {name:?}; the labels are {labels:?}"))?,
        None => match leaning(labels[0], labels[1]).cmp(&leaning(labels[1], labels[0])) {
            Ordering::Equal => {
                return Err(format!("which of {labels:?} is sensitivity about? Name it with --positive"));
            }
            order => usize::from(order.is_lt()),
        },
    };
    labels.swap(positive, 1);
    Ok(labels.map(Into::into))
}

/// 1 for a label that names a condition, -1 for a control or for the `other` label negated, and otherwise 0.
fn leaning(label: &str, other: &str) -> i8 {
    let (label, other) = (key(label), key(other));
    let is_in = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let negated = ["non", "not", "no", "without"].iter().filter_map(|word| label.strip_prefix(word));
    let is_negated = negated.map(|rest| rest.trim_start_matches('_')).any(|rest| rest == other || is_in(CASES, rest));
    i8::from(is_in(CASES, &label)) - i8::from(is_negated || is_in(CONTROLS, &label))
}

/// The fold of each of `people`, if each site is one. Enough of both labels must be left without any one site.
pub(super) fn site_folds(sites: &Covariate, people: &[Who]) -> Result<Vec<usize>, String> {
    let (name, mut homes) = (&sites.name, BTreeMap::new());
    let site = |who| sites.category(who).expect("a site must be filled in");
    if let Some(who) = people.iter().find(|who| *homes.entry(&who.participant).or_insert(site(who)) != site(who)) {
        return Err(format!("{} has two values of {name}, and so would be in two folds", who.participant));
    }
    let all = Vec::from_iter(people.iter().map(site).collect::<BTreeSet<_>>());
    for (left_out, label) in people
        .iter()
        .map(|who| &who.label)
        .collect::<BTreeSet<_>>()
        .iter()
        .flat_map(|label| all.iter().map(move |site| (site, label)))
    {
        let rest: BTreeSet<&Who> = people.iter().filter(|who| who.label == **label && site(who) != *left_out).collect();
        if rest.len() < LEAST_PER_LABEL {
            let count = rest.len();
            return Err(format!(
                "without the {name} {left_out:?}, {count} are labelled {label:?}; a fold needs {LEAST_PER_LABEL} to fit on"
            ));
        }
    }
    Ok(people.iter().map(|who| all.partition_point(|other| *other < site(who))).collect())
}

/// The data of a study.
#[derive(Debug, Clone, PartialEq)]
pub struct Cohort {
    /// The other group, and the positive one.
    pub groups: [Group; 2],
    /// What was left out, and why.
    pub notes: Vec<String>,
    pub(super) features: Vec<String>,
    pub(super) people: Vec<Who>,
    /// For each of `people`, with NaN for what is missing.
    pub(super) values: Vec<Vec<f64>>,
    pub(super) background: Background,
    /// How its features were measured, and that together with how its table was read.
    measured: Provenance,
    pub(super) provenance: Provenance,
    /// For each of `people`, if the folds go by site.
    folds: Option<Vec<usize>>,
}

impl Cohort {
    pub(super) fn new(
        features: Vec<String>,
        rows: BTreeMap<Who, Vec<f64>>,
        mut groups: BTreeMap<String, Group>,
        background: Background,
        positive: Option<&str>,
        notes: Vec<String>,
        measured: Provenance,
    ) -> Result<Self, String> {
        let groups = labels(rows.keys(), positive)?.map(|label| {
            let participants = rows.keys().filter(|who| who.label == label).count();
            Group { participants, label: label.clone(), ..groups.remove(&label).unwrap_or_default() }
        });
        let (people, values): (Vec<Who>, _) = rows.into_iter().unzip();
        let folds = background.sites.as_ref().map(|sites| site_folds(sites, &people)).transpose()?;
        let provenance = measured.passed_to("study");
        Ok(Self { groups, notes, features, people, values, background, measured, provenance, folds })
    }

    /// Refuses settings for new recordings that its own are known not to have had.
    pub fn check_measured_by(&self, analysis: &Analysis) -> Result<(), String> {
        let own = analysis.provenance("", &[]);
        let mut names = ["voice", "noise_subtraction", "threshold_dbfs", "types"].into_iter();
        match self.measured.get("voice").is_none() || names.all(|name| own.get(name) == self.measured.get(name)) {
            true => Ok(()),
            false => {
                Err(format!("a classifier needs the options with which the table was measured: {}", self.measured))
            }
        }
    }

    /// For each row the number of its site, if the folds go by site.
    pub(super) fn sites(&self) -> Option<&[usize]> {
        self.folds.as_deref()
    }

    /// For each row, the number of its participant.
    pub(super) fn participants(&self) -> Vec<usize> {
        let runs = self.people.chunk_by(|a, b| a.participant == b.participant).enumerate();
        runs.flat_map(|(number, run)| std::iter::repeat_n(number, run.len())).collect()
    }

    pub(super) fn positives(&self) -> Vec<bool> {
        self.people.iter().map(|who| who.label == self.groups[1].label).collect()
    }

    /// The feature sets that its columns allow.
    pub fn sets(&self) -> Vec<FeatureSet> {
        let sets: BTreeSet<FeatureSet> = self.features.iter().map(|name| describe(name).0).collect();
        if sets.len() > 1 { sets.into_iter().collect() } else { vec![FeatureSet::All] }
    }

    /// The columns of one set.
    pub(super) fn columns(&self, set: FeatureSet, with_level: bool) -> Vec<usize> {
        let belongs = |(first, by_level): (FeatureSet, bool)| first <= set && (with_level || !by_level);
        (0..self.features.len()).filter(|column| belongs(describe(&self.features[*column]))).collect()
    }

    /// As a feature table that a study can read again.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = self.background.columns().map(|column| &column.name).chain(&self.features);
        let header = ["participant".into(), "label".into()].into_iter().chain(names.cloned().map(inert));
        let header = header.chain([provenance::COLUMN.into()]);
        let row = |(who, values): (&Who, &Vec<f64>)| {
            let values = values.iter().map(|value| significant(Some(*value).filter(|value| value.is_finite())));
            let known = self.background.columns().map(|column| column.cell(who));
            [&who.participant, &who.label]
                .into_iter()
                .cloned()
                .map(inert)
                .chain(known)
                .chain(values)
                .chain([self.measured.to_string()])
                .collect::<Vec<_>>()
        };
        let mut rows = std::iter::once(header.collect()).chain(self.people.iter().zip(&self.values).map(row));
        rows.try_for_each(|row| writer.write_record(row))
            .expect("the rows have one length, and memory takes any write");
        writer.into_inner().expect("memory takes any write")
    }
}

/// The first set that holds a feature, and whether it depends on the recording's level. A gain adds to a level in
/// decibels, and leaves its spread as it is; it multiplies the energy, and its spread too.
fn describe(name: &str) -> (FeatureSet, bool) {
    let name = key(name);
    let suffixes =
        Statistic::ALL.map(Statistic::suffix).into_iter().zip([FeatureSet::Fc1, FeatureSet::Fc2, FeatureSet::Fc3]);
    let found =
        suffixes.chain([("_std", FeatureSet::Fc2)]).find_map(|(suffix, set)| Some((name.strip_suffix(suffix)?, set)));
    let (stem, set) = found.unwrap_or((&name, FeatureSet::Fc1));
    // VoiceSauce writes H1u for the uncorrected H1.
    let is_level =
        Measure::ALL.iter().any(|measure| measure.depends_on_level() && measure.name() == stem.trim_end_matches('u'));
    (set, stem == "energy" || (is_level && set == FeatureSet::Fc1))
}
