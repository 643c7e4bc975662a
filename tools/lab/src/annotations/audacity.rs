//! Audacity's label files: on each line a start, an end and a label, parted by tabs.

use super::{Interval, Tier};
use crate::sheet::{TextError, TextFile, decimal, records, refuse_wide_lines};

pub(super) fn parse(file: &TextFile) -> Result<Tier, TextError> {
    refuse_wide_lines(file)?;
    if file.text.lines().take(5).any(|line| matches!(line.trim(), "@UTF8" | "@Begin")) {
        return Err(file.error("this is a CHAT transcript; convert it in CLAN, with chat2elan or chat2praat"));
    }
    let (mut intervals, mut first_title) = (Vec::new(), None);
    let unreadable = |line| {
        let found: String = file.text.lines().nth(line - 1).unwrap_or_default().chars().take(60).collect();
        file.error_at(line, format!("expected a start and an end in seconds and then a label, not {found:?}"))
    };
    for (text, line) in file.text.lines().zip(1..) {
        let mut words = text.split([' ', '\t', ';', ',', '"']).filter(|word| !word.is_empty()).peekable();
        // A backslash starts the frequencies of the label above. `#N/A` in a start's place is no comment.
        if words.peek().is_none_or(|first| matches!(*first, "\\" | "#")) {
            continue;
        }
        match interval(text, line) {
            Some(interval) => intervals.push(interval),
            // A title or a header. A label with a mistyped time still has a number in one of the times' places.
            None if intervals.is_empty() && words.take(2).all(|word| decimal(word).is_none()) => {
                first_title.get_or_insert(line);
            }
            None => return Err(unreadable(line)),
        }
    }
    match first_title {
        Some(line) if intervals.is_empty() => Err(unreadable(line)),
        _ => Ok(Tier { name: "labels".into(), intervals, ..Tier::default() }),
    }
}

/// Audacity quotes nothing, so its lines are simply cut at tabs. Other lines come from a spreadsheet, or were typed.
fn interval(text: &str, line: usize) -> Option<Interval> {
    let of = |start: &str, end: &str, label: &str| {
        Some(Interval { seconds: decimal(start)?..decimal(end)?, label: label.trim().into(), line })
    };
    let plain = |is_gap: fn(char) -> bool| {
        let (start, rest) = text.trim_start().split_once(is_gap)?;
        let (end, label) = rest.trim_start_matches(' ').split_once(is_gap).unwrap_or((rest, ""));
        of(start, end, label)
    };
    let saved = |delimiter: u8| {
        let cells = records(text, delimiter).next()?;
        // With more, `1,5,2,5,cry` would run from 1 to 5.
        let has_three = cells.iter().skip(3).all(|cell| cell.trim().is_empty());
        of(cells.get(0)?, cells.get(1)?, cells.get(2).unwrap_or_default()).filter(|_| has_three)
    };
    plain(|gap| gap == '\t').or_else(|| b"\t;,".iter().copied().find_map(saved)).or_else(|| plain(char::is_whitespace))
}
