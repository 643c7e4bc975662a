//! Tables with a header, such as ChildProject's, the Voice Type Classifier's, or one from a spreadsheet.

use super::grid::{Entry, Grid};
use crate::clock::parse_clock;
use crate::sheet::{
    Column, DELIMITERS, HEADER_LINES, Row, Sheet, TextError, TextFile, column_name, decimal, has_word, is_among, key,
    records, words,
};

const STARTS: &str = "start starttime begin begintime beginning onset tmin xmin tbeg";
const ENDS: &str = "end endtime stop offset tmax xmax";
const DURATIONS: &str = "duration dur length tdur";
const SECONDS: &str = "s ss sec secs second seconds";
const MILLISECONDS: &str = "ms msec millis millisecond milliseconds";
const OTHER_UNITS: &str = "min mins minute minutes h hour hours sample samples frame frames";

/// Of the names with one of these words, the one that says least else: `start_s`, and not `start_of_block`.
fn time_name<'a>(names: &'a [String], wanted: &str) -> Option<&'a String> {
    let is_usual = |word: &String| [SECONDS, MILLISECONDS, "time segment"].iter().any(|list| is_among(list, word));
    let found = names.iter().filter(|name| has_word(name, wanted) && !name.starts_with(|c: char| c.is_ascii_digit()));
    found.min_by_key(|name| words(name).iter().filter(|word| !is_usual(word)).count())
}

/// The names of the start and of the end or duration, if a line above the first interval has them.
pub(super) fn header(file: &TextFile) -> Option<[String; 2]> {
    let is_interval = |line: &str| line.split(['\t', ';', ',', ' ']).take(2).all(|cell| decimal(cell).is_some());
    let mut lines = file.text.lines().take(HEADER_LINES).take_while(|line| !is_interval(line));
    lines.find_map(|line| {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let names: Vec<String> = records(line, delimiter).next()?.iter().map(|it| column_name(it).into()).collect();
            let (start, end) = (time_name(&names, STARTS)?, time_name(&names, ENDS).or(time_name(&names, DURATIONS))?);
            let is_whole = |name: &String| !name.bytes().any(|byte| DELIMITERS.contains(&byte));
            (start != end && is_whole(start) && is_whole(end)).then(|| [start.clone(), end.clone()])
        })
    })
}

/// A column of times.
struct Times {
    column: Column,
    per_second: f64,
}

impl Times {
    fn new(file: &TextFile, column: Column, name: &str) -> Result<Self, TextError> {
        let per_second = match name {
            _ if has_word(name, SECONDS) => 1.0,
            // ChildProject's are in milliseconds.
            _ if has_word(name, MILLISECONDS) || is_among("segment_onset segment_offset", &key(name)) => 1000.0,
            _ if has_word(name, OTHER_UNITS) => {
                return Err(file.error(format!("give {name:?} in seconds or milliseconds, as start_s or start_ms")));
            }
            _ => 1.0,
        };
        Ok(Self { column, per_second })
    }

    fn seconds(&self, row: &Row) -> Result<f64, TextError> {
        match row.text(self.column)? {
            cell if cell.contains(':') => parse_clock(cell).map_err(|cause| row.error(format!("{cell:?}: {cause}"))),
            _ => Ok(row.number(self.column)? / self.per_second),
        }
    }
}

pub(super) fn parse(file: &TextFile, [first, second]: &[String; 2]) -> Result<Grid, TextError> {
    let (sheet, times) = Sheet::parse(file.clone(), [first, second])?;
    let (starts, ends) = (Times::new(file, times[0], first)?, Times::new(file, times[1], second)?);
    let is_time = |name: &str| [STARTS, ENDS, DURATIONS].iter().any(|list| has_word(name, list));
    let (others, names): (Vec<Column>, Vec<String>) =
        sheet.columns().filter(|(_, name)| !is_time(name)).map(|(column, name)| (column, name.into())).unzip();
    let is_duration = !has_word(second, ENDS);
    let entry = |row: Result<Row, TextError>| {
        let row = row?;
        let (start, end) = (starts.seconds(&row)?, ends.seconds(&row)?);
        let cells = others.iter().map(|column| row.optional(*column).unwrap_or_default().into()).collect();
        Ok(Entry { seconds: start..if is_duration { start + end } else { end }, line: row.line(), cells })
    };
    Ok(Grid { names, entries: sheet.rows().map(entry).collect::<Result<_, TextError>>()? })
}
