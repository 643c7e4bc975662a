//! Reads a ready table of features. A participant's rows with one label are averaged into one.

use std::collections::BTreeMap;

use super::Source;
use super::cohort::{Cohort, Group, Who};
use super::columns::{filled, is_measure};
use super::covariates::Background;
use crate::sheet::{Column, Sheet, TextError, decimal, key};

const MOST_FEATURES: usize = 10_000;
const ADVICE: &str = "Name a measure with --feature-column, and what describes the participant with --covariate.";

pub(super) fn read(source: &Source, sheet: &Sheet, [participant, label]: [Column; 2]) -> Result<Cohort, TextError> {
    let failed = |cause: String| TextError { path: sheet.path().into(), line: None, cause };
    let rows = sheet.rows().collect::<Result<Vec<_>, _>>()?;
    let people = Who::all(&rows, participant, label)?;
    super::cohort::labels(people.iter(), source.positive.as_deref()).map_err(failed)?;
    let background = Background::read(source, sheet, &rows, &people)?;
    for name in source.ignored_columns.iter().chain(&source.feature_columns) {
        sheet.column(name)?.ok_or_else(|| failed(format!("there is no column {name:?}")))?;
    }

    let is_among = |names: &[String], name: &str| names.iter().any(|other| key(other) == key(name));
    let is_background = |name: &str| background.columns().any(|column| column.name == key(name));
    let has_number = |column| rows.iter().any(|row| filled(row, column).and_then(decimal).is_some());
    let others =
        sheet.columns().filter(|(column, name)| ![participant, label].contains(column) && !is_background(name));
    let (columns, unused): (Vec<_>, Vec<_>) = others.partition(|(column, name)| {
        !is_among(&source.ignored_columns, name)
            && has_number(*column)
            && (is_among(&source.feature_columns, name) || is_measure(name, *column, &rows, &people))
    });
    match columns.len() {
        0 => return Err(failed(format!("the table has neither a path column nor columns of measures. {ADVICE}"))),
        count @ MOST_FEATURES.. => {
            return Err(failed(format!("it has {count} features; the limit is {MOST_FEATURES}")));
        }
        _ => {}
    }

    let (mut sums, mut groups) = (BTreeMap::<Who, Vec<(f64, f64)>>::new(), BTreeMap::<String, Group>::new());
    for (row, who) in rows.iter().zip(people) {
        groups.entry(who.label.clone()).or_default().rows += 1;
        for ((sum, count), (column, _)) in
            sums.entry(who).or_insert_with(|| vec![(0.0, 0.0); columns.len()]).iter_mut().zip(&columns)
        {
            if filled(row, *column).is_some() {
                (*sum, *count) = (*sum + row.number(*column)?, *count + 1.0);
            }
        }
    }
    let means =
        sums.into_iter().map(|(who, sums)| (who, sums.iter().map(|(sum, count)| sum / count).collect())).collect();
    let unused: Vec<String> = unused.iter().map(|(_, name)| key(name)).filter(|name| !name.is_empty()).collect();
    let note = (!unused.is_empty())
        .then(|| format!("These columns are not used as features: {}. {ADVICE}", unused.join(", ")));
    let features = columns.iter().map(|(_, name)| key(name)).collect();
    Cohort::new(features, means, groups, background, source.positive.as_deref(), note.into_iter().collect())
        .map_err(failed)
}
