//! Reads a ready table of features. A participant's rows with one label are averaged into one.

use std::collections::BTreeMap;

use super::cohort::{Cohort, Group};
use super::columns::{is_named, may_be_measure, own_measure};
use super::covariates::Background;
use super::figures::auc;
use super::source::Source;
use super::who::Who;
use crate::provenance::{self, Provenance};
use crate::sheet::{Column, Row, Sheet, TextError, decimal, key};

const MOST_FEATURES: usize = 10_000;
/// Published measures of the voice stay far below this by themselves.
const SUSPECT_AUC: f64 = 0.9;
const ADVICE: &str = "Name a measure with --feature-column, and what describes the participant with --covariate.";

pub(super) fn read(source: &Source, sheet: &Sheet, [participant, label]: [Column; 2]) -> Result<Cohort, TextError> {
    let failed = |cause: String| TextError { path: sheet.path().into(), line: None, cause };
    let rows = sheet.rows().collect::<Result<Vec<_>, _>>()?;
    let people = Who::all(&rows, participant, label)?;
    super::cohort::labels(people.iter(), source.positive.as_deref()).map_err(failed)?;
    let background = Background::read(source, sheet, &rows, &people)?;
    for name in source.ignored_columns.iter().chain(&source.feature_columns) {
        if !sheet.columns().any(|(_, column)| is_named(std::slice::from_ref(name), column)) {
            return Err(failed(format!("there is no column {name:?}")));
        }
    }

    let traces = sheet.column(provenance::COLUMN)?;
    let is_background = |name: &str| background.columns().any(|column| column.name == key(name));
    let has_number = |column| rows.iter().any(|row| source.filled(row, column).and_then(decimal).is_some());
    let is_usable = |column, name: &str| !is_named(&source.ignored_columns, name) && has_number(column);
    let others: Vec<(Column, &str)> = sheet
        .columns()
        .filter(|(column, name)| {
            ![Some(participant), Some(label), traces].contains(&Some(*column)) && !is_background(name)
        })
        .collect();
    let has_own = others.iter().any(|(column, name)| own_measure(name).is_some() && is_usable(*column, name));
    // The table of `heedful voice` has two measures with one value for each vocalization.
    let is_by_vocalization = sheet.column("voiced_ratio")?.is_some();
    let is_measure = |column, name: &str| match has_own {
        true => {
            own_measure(name).is_some() || is_by_vocalization && ["duration", "voiced_ratio"].contains(&&*key(name))
        }
        false => may_be_measure(source, name, column, &rows, &people),
    };
    let (columns, unused): (Vec<_>, Vec<_>) = others.into_iter().partition(|(column, name)| {
        is_usable(*column, name) && (is_named(&source.feature_columns, name) || is_measure(*column, name))
    });
    match columns.len() {
        0 => return Err(failed(format!("the table has neither a path column nor columns of measures. {ADVICE}"))),
        count @ MOST_FEATURES.. => {
            return Err(failed(format!("it has {count} features; the limit is {MOST_FEATURES}")));
        }
        _ => columns.iter().try_for_each(|(column, name)| source.refuse_codes(&rows, *column, name))?,
    }

    let (mut sums, mut groups) = (BTreeMap::<Who, Vec<(f64, f64)>>::new(), BTreeMap::<String, Group>::new());
    for (row, who) in rows.iter().zip(people) {
        groups.entry(who.label.clone()).or_default().rows += 1;
        for ((sum, count), (column, _)) in
            sums.entry(who).or_insert_with(|| vec![(0.0, 0.0); columns.len()]).iter_mut().zip(&columns)
        {
            if source.filled(row, *column).is_some() {
                (*sum, *count) = (*sum + row.number(*column)?, *count + 1.0);
            }
        }
    }
    let mut means: BTreeMap<Who, Vec<f64>> =
        sums.into_iter().map(|(who, sums)| (who, sums.iter().map(|(sum, count)| sum / count).collect())).collect();

    let features: Vec<String> = columns.iter().map(|(_, name)| key(name)).collect();
    let unused: Vec<String> = unused.iter().map(|(_, name)| key(name)).filter(|name| !name.is_empty()).collect();
    let mut notes = Vec::new();
    notes.extend((!has_own).then(|| format!("These columns are used as features: {}.", features.join(", "))));
    if !unused.is_empty() {
        notes.push(format!("These columns are not used as features: {}. {ADVICE}", unused.join(", ")));
    }
    let empty = means.extract_if(.., |_, values| values.iter().all(|value| value.is_nan()));
    notes.extend(empty.map(|(who, _)| format!("{} ({}) has no values, and is left out.", who.participant, who.label)));
    let measured = how_measured(&rows, traces, &mut notes);
    let cohort = Cohort::new(features, means, groups, background, source.positive.as_deref(), notes, measured)
        .map_err(failed)?;

    let unasked = telltale(&cohort).filter(|(name, _)| !has_own && !is_named(&source.feature_columns, name));
    let unasked: Vec<String> = unasked.map(|(name, auc)| format!("{name} (AUC {auc:.2})")).collect();
    match unasked.is_empty() {
        true => Ok(cohort),
        false => Err(failed(format!(
            "one column alone all but separates the groups, as a clinical score would: {}. Leave it out with \
             --ignore-column, or name it with --feature-column if it is a measure of the voice",
            unasked.join(", ")
        ))),
    }
}

/// What the rows' provenance says, if they agree.
fn how_measured(rows: &[Row], column: Option<Column>, notes: &mut Vec<String>) -> Provenance {
    let text = rows.iter().filter_map(|row| row.optional(column)).collect::<Vec<_>>().join("\n");
    let mut all: Vec<Provenance> = Provenance::all_in(&text).iter().map(|one| one.passed_to("features")).collect();
    all.dedup();
    if all.len() > 1 {
        all = all.into_iter().map(|one| one.with("annotations", "some")).collect();
        all.dedup();
    }
    if let [first, second, ..] = &all[..] {
        let difference = |a: &Provenance, b: &Provenance| {
            let (a, b) = (a.to_string(), b.to_string());
            Vec::from_iter(a.split(' ').filter(|pair| !b.split(' ').any(|other| other == *pair))).join(" ")
        };
        let (a, b) = (difference(first, second), difference(second, first));
        notes.push(format!(
            "The rows were measured in different ways ({a:?} and {b:?}), which alone may set groups apart."
        ));
        all.clear();
    }
    all.pop().unwrap_or_else(|| Provenance::new("features"))
}

/// The features that all but separate the groups by themselves, by their values or by where they are missing.
fn telltale(cohort: &Cohort) -> impl Iterator<Item = (&str, f64)> {
    let positives = cohort.positives();
    cohort.features.iter().enumerate().filter_map(move |(column, name)| {
        let values = || cohort.values.iter().map(|row| row[column]).zip(positives.iter().copied());
        let present: (Vec<f64>, Vec<bool>) = values().filter(|(value, _)| value.is_finite()).unzip();
        let absent: (Vec<f64>, Vec<bool>) = values().map(|(value, label)| (f64::from(value.is_nan()), label)).unzip();
        let aucs = [present, absent].map(|(scores, labels)| auc(&scores, &labels));
        let best = aucs.into_iter().map(|auc| auc.max(1.0 - auc)).fold(0.0, f64::max);
        (best >= SUSPECT_AUC).then_some((name.as_str(), best))
    })
}
