//! Audacity's label files, and other lists without a header: on each line a start, an end and a label.

use super::grid::{Entry, Grid};
use crate::sheet::{TextError, TextFile, decimal, records};

const ADVICE: &str = "a table needs a header, such as start, end, speaker, label";

pub(super) fn parse(file: &TextFile) -> Result<Grid, TextError> {
    if file.text.lines().take(5).any(|line| matches!(line.trim(), "@UTF8" | "@Begin")) {
        return Err(file.error("this is a CHAT transcript; convert it in CLAN, with chat2elan or chat2praat"));
    }
    let (mut entries, mut first_title) = (Vec::new(), None);
    let unreadable = |line| {
        let found: String = file.text.lines().nth(line - 1).unwrap_or_default().chars().take(60).collect();
        file.error_at(line, format!("expected a start and an end in seconds and then a label, not {found:?}; {ADVICE}"))
    };
    for (text, line) in file.text.lines().zip(1..) {
        let mut words = text.split([' ', '\t', ';', ',', '"']).filter(|word| !word.is_empty()).peekable();
        // A backslash starts the frequencies of the label above. `#N/A` in a start's place is no comment.
        if words.peek().is_none_or(|first| matches!(*first, "\\" | "#")) {
            continue;
        }
        match entry(text, line) {
            Some(entry) => entries.push(entry),
            // A title or a header. A label with a mistyped time still has a number in one of the times' places.
            None if entries.is_empty() && words.take(2).all(|word| decimal(word).is_none()) => {
                first_title.get_or_insert(line);
            }
            None => return Err(unreadable(line)),
        }
    }
    match (entries.first(), first_title) {
        (None, Some(line)) => Err(unreadable(line)),
        (Some(first), _) if entries.iter().all(may_be_numbered) && !is_audacitys(file, first) => {
            Err(file.error_at(first.line, format!("the first of its three numbers may count the rows; {ADVICE}")))
        }
        _ => {
            let names = match entries.iter().map(|entry| entry.cells.len()).max().unwrap_or(0) {
                0 | 1 => vec!["label".into()],
                width => (3..width + 3).map(|number| format!("column {number}")).collect(),
            };
            Ok(Grid { names, entries })
        }
    }
}

/// Whether it can also be read as a whole number, a start and an end.
fn may_be_numbered(Entry { seconds, cells, .. }: &Entry) -> bool {
    let third = cells.first().and_then(|cell| decimal(cell.split(' ').next()?));
    seconds.start.fract() == 0.0 && third.is_some_and(|third| third >= seconds.end)
}

/// Audacity gives each time six decimals, which nobody gives a row's number.
fn is_audacitys(file: &TextFile, entry: &Entry) -> bool {
    let start = file.text.lines().nth(entry.line - 1).and_then(|line| line.split('\t').next());
    start.is_some_and(|start| start.ends_with("000000"))
}

/// Audacity quotes nothing, so its lines are simply cut at tabs. Other lines come from a spreadsheet, or were typed.
fn entry(text: &str, line: usize) -> Option<Entry> {
    let of = |start: &str, end: &str, rest: Vec<&str>| {
        let filled = rest.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
        let cells = rest[..filled].iter().map(|cell| cell.trim().into()).collect();
        Some(Entry { seconds: decimal(start)?..decimal(end)?, line, cells })
    };
    let plain = |is_gap: fn(char) -> bool| {
        let (start, rest) = text.trim_start().split_once(is_gap)?;
        let (end, label) = rest.trim_start_matches(' ').split_once(is_gap).unwrap_or((rest, ""));
        of(start, end, label.split('\t').collect())
    };
    let saved = |delimiter: u8| {
        let cells = records(text, delimiter).next()?;
        let entry = of(cells.get(0)?, cells.get(1)?, cells.iter().skip(2).collect())?;
        // Or `1,5,2,5,cry` would run from 1 to 5.
        (delimiter != b',' || entry.cells.len() < 2 || decimal(&entry.cells[0]).is_none()).then_some(entry)
    };
    plain(|gap| gap == '\t').or_else(|| b"\t;,".iter().copied().find_map(saved)).or_else(|| plain(char::is_whitespace))
}
