//! Missing values, and the numbers that statistics programs write in their place.

use super::columns::own_measure;
use super::source::Source;
use crate::sheet::{Column, Row, TextError, decimal, is_among, key};

const WORDS: &str = "na nan n/a #n/a null - __undefined__";
/// As a code, it says that the table has none.
const NONE: &str = "none";
/// No sound at 16 kHz has a higher frequency.
const HIGHEST_HZ: f64 = 8_000.0;

impl Source {
    /// A cell, unless it is empty or says that its value is missing.
    pub(super) fn filled<'a>(&self, row: &'a Row, column: Column) -> Option<&'a str> {
        row.optional(column).filter(|cell| match decimal(cell) {
            Some(number) => self.missing.iter().all(|code| decimal(code) != Some(number)),
            None => !is_among(WORDS, &key(cell)) && self.missing.iter().all(|code| key(code) != key(cell)),
        })
    }

    /// Refuses a column of numbers in which one seems to stand for a missing value.
    pub(super) fn refuse_codes(&self, rows: &[Row], column: Column, name: &str) -> Result<(), TextError> {
        let number = |row| Some((row, decimal(self.filled(row, column)?)?));
        let cells: Vec<(&Row, f64)> = rows.iter().filter_map(number).collect();
        let values: Vec<f64> = cells.iter().map(|(_, value)| *value).collect();
        let is_declared = self.missing.iter().any(|code| key(code) == NONE);
        let Some(code) = find_code(name, &values).filter(|_| !is_declared) else { return Ok(()) };
        let found: Vec<&Row> = cells.iter().filter(|(_, value)| *value == code).map(|(row, _)| *row).collect();
        let lines: Vec<String> = found.iter().take(10).map(|row| row.line().to_string()).collect();
        Err(found[0].error(format!(
            "its {name} {code} looks like a code for a missing value ({} in all, on line {}). \
             If it is, add --missing {code}; if the table has no codes, --missing {NONE}",
            found.len(),
            lines.join(", ")
        )))
    }
}

/// A value that its measure cannot have, or a usual code that lies apart from the other values.
fn find_code(name: &str, values: &[f64]) -> Option<f64> {
    let own = own_measure(name);
    let mut others: Vec<f64> = values.iter().copied().filter(|value| !is_usual_code(*value)).collect();
    others.sort_by(f64::total_cmp);
    others.dedup();
    let lies_apart = |value: f64| match others[..] {
        [low, _, .., high] => value < 0.0 && low >= 0.0 || value < 2.0 * low - high || value > 2.0 * high - low,
        _ => false,
    };
    // Many a count or ratio is truly zero.
    let may_be_zero = own.is_some() || others.first().is_none_or(|low| *low < 20.0);
    values.iter().copied().find(|value| {
        own.as_ref().is_some_and(|(measure, is_mean)| is_impossible(measure, *is_mean, *value))
            || is_usual_code(*value) && !(*value == 0.0 && may_be_zero) && lies_apart(*value)
    })
}

/// 0, -1, -9, and runs of sevens, eights or nines such as 99, -888 and 999.9.
fn is_usual_code(value: f64) -> bool {
    let digits = || value.abs().to_string().replace('.', "");
    let is_run = |digits: String| ['7', '8', '9'].iter().any(|digit| digits.chars().all(|own| own == *digit));
    [0.0, -1.0, -9.0].contains(&value) || value.abs() >= 77.0 && is_run(digits())
}

fn is_impossible(measure: &str, is_mean: bool, value: f64) -> bool {
    match measure {
        _ if !is_mean => value < 0.0,
        "f0" | "f1" | "f2" | "f3" | "f4" => value <= 0.0 || value > HIGHEST_HZ,
        _ => value < 0.0 && is_among("b1 b2 b3 b4 energy jitter shimmer voiced_ratio", measure),
    }
}
