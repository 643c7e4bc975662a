//! Tells a feature table's measures from its other columns of numbers.
//!
//! Participants are often numbered, listed and recruited group by group, so an identifier, a site or a clinical score
//! would give the label away. No list names them all, so a table with Heedful's measures gives only those, and in any
//! other a column that gives the label away must be asked for.

use std::collections::HashMap;

use heedful::voice::Measure;

use super::source::Source;
use super::who::Who;
use crate::sheet::{Column, Row, decimal, has_word, is_among, key};

/// These count rows, or place them in a recording.
const BOOKKEEPING: &str = "id index row file path type vocalization start end time";
/// A name with one of these words is that of a code, whose numbers are no amounts.
const CODE_WORDS: &str =
    "id ids uid code site centre center clinic batch cohort group subject subj participant sex gender unnamed";
/// One with one of these describes the participant or the visit, and not the voice.
const BACKGROUND_WORDS: &str = "age birth dob date year month months visit session diagnosis ados srs scq iq";

pub(super) fn is_code(name: &str) -> bool {
    has_word(name, CODE_WORDS)
}

fn is_measure_name(word: &str) -> bool {
    word == "voiced_ratio" || Measure::ALL.iter().any(|measure| measure.name() == word)
}

/// For a column such as `f0_sd`, Heedful's measure, and whether this is its mean. `A1` alone may be a questionnaire's item.
pub(super) fn own_measure(name: &str) -> Option<(String, bool)> {
    let name = key(name);
    let (measure, statistic) = name.rsplit_once('_')?;
    (is_among("mean sd std range", statistic) && is_measure_name(measure))
        .then(|| (measure.into(), statistic == "mean"))
}

/// Whether one of `patterns` is this name, or ends in `*` and begins it.
pub(super) fn is_named(patterns: &[String], name: &str) -> bool {
    patterns.iter().map(|pattern| key(pattern)).any(|pattern| match pattern.strip_suffix('*') {
        Some(beginning) => key(name).starts_with(beginning),
        None => key(name) == pattern,
    })
}

/// In a table without Heedful's measures, whether a column of numbers is taken for one of the voice.
pub(super) fn may_be_measure(source: &Source, name: &str, column: Column, rows: &[Row], people: &[Who]) -> bool {
    let own = key(name);
    let is_known = own.split('_').any(is_measure_name) || has_word(name, "mean sd std range median hz db");
    // Under any name, a whole number that is the same in all rows of a participant may be an identifier or a code.
    let mut numbers = HashMap::new();
    let may_be_code = rows.iter().zip(people).all(|(row, who)| {
        let is_own = |value: f64| value.fract() == 0.0 && *numbers.entry(&who.participant).or_insert(value) == value;
        source.filled(row, column).and_then(decimal).is_none_or(is_own)
    });
    let is_other = own.is_empty() || is_among(BOOKKEEPING, &own) || has_word(name, BACKGROUND_WORDS);
    !is_other && (is_known || !is_code(name) && !may_be_code)
}
