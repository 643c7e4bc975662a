//! Tells a feature table's measures from its other columns of numbers.
//!
//! Participants are often numbered, listed and recruited group by group, so an identifier or a site would give the label away.

use std::collections::HashMap;

use heedful::voice::Measure;

use super::cohort::Who;
use crate::sheet::{Column, Row, decimal, key};

/// These count rows, or place them in a recording.
const BOOKKEEPING: [&str; 11] =
    ["", "id", "index", "row", "file", "path", "type", "vocalization", "start", "end", "time"];
/// A name with one of these words is that of a code, whose numbers are no amounts.
const CODE_WORDS: &str =
    "id ids uid code site centre center clinic batch cohort group subject subj participant sex gender unnamed";
/// One with one of these describes the participant or the visit, and not the voice.
const BACKGROUND_WORDS: &str = "age birth dob date year month months visit session diagnosis ados srs scq iq";
const MISSING: [&str; 7] = ["na", "nan", "n/a", "#n/a", "null", "-", "__undefined__"];

/// A cell, unless it is empty or says that its value is missing.
pub(super) fn filled<'a>(row: &'a Row, column: Column) -> Option<&'a str> {
    row.optional(column).filter(|cell| decimal(cell).is_some() || !MISSING.contains(&&*key(cell)))
}

/// Words are parted by anything but letters, and by a capital after a small letter, as in `SubjectID`.
fn has_word(name: &str, words: &str) -> bool {
    let letters: Vec<char> = name.chars().collect();
    let runs =
        letters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    runs.map(String::from_iter).any(|run| words.split(' ').any(|word| run.eq_ignore_ascii_case(word)))
}

pub(super) fn is_code(name: &str) -> bool {
    has_word(name, CODE_WORDS)
}

/// Whether a column of numbers is taken for a measure of the voice, if the user has not said.
pub(super) fn is_measure(name: &str, column: Column, rows: &[Row], people: &[Who]) -> bool {
    let own = key(name);
    let is_known = own.split('_').any(|word| Measure::ALL.iter().any(|measure| measure.name() == word))
        || has_word(name, "mean sd std range median hz db");
    // Under any name, a whole number that is the same in all rows of a participant may be an identifier or a code.
    let mut numbers = HashMap::new();
    let may_be_code = rows.iter().zip(people).all(|(row, who)| {
        let is_own = |value: f64| value.fract() == 0.0 && *numbers.entry(&who.participant).or_insert(value) == value;
        filled(row, column).and_then(decimal).is_none_or(is_own)
    });
    let is_other = BOOKKEEPING.contains(&&*own) || has_word(name, BACKGROUND_WORDS);
    !is_other && (is_known || !is_code(name) && !may_be_code)
}
