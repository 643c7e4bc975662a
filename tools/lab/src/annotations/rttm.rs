//! RTTM, which diarizers and voice type classifiers write. A line reads
//! `SPEAKER recording 1 start duration <NA> <NA> speaker <NA> <NA>`.

use std::path::Path;

use super::Interval;
use super::codes::NOBODY;
use super::grid::{Entry, Grid};
use crate::sheet::{TextError, TextFile, decimal, path_text};

pub(super) fn is_rttm(text: &str) -> bool {
    let first = text.lines().find(|line| !line.starts_with(";;") && !line.trim().is_empty());
    first.and_then(|line| line.split_whitespace().next()).is_some_and(|word| matches!(word, "SPEAKER" | "SPKR-INFO"))
}

pub(super) fn parse(file: &TextFile) -> Result<Grid, TextError> {
    let mut entries = Vec::new();
    for (text, line) in file.text.lines().zip(1..) {
        let words: Vec<&str> = text.split_whitespace().take(64).collect();
        let is_type = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase() || b"-_/".contains(&byte));
        if words.first().is_none_or(|first| first.starts_with(";;") || is_type(first) && *first != "SPEAKER") {
            continue;
        }
        // Some tools leave the spaces in a recording's name, so the times are the first two numbers that no third follows.
        let number = |at: usize| words.get(at).and_then(|word| decimal(word));
        let turn = |at: usize| {
            let (start, length) = number(at).zip(number(at + 1)).filter(|_| number(at + 2).is_none())?;
            let cells = vec![words[1..at - 1].join("_"), speaker(&words[at + 2..])];
            Some(Entry { seconds: start..start + length, line, cells })
        };
        let found = (3..words.len()).find_map(turn).filter(|_| words[0] == "SPEAKER");
        let expected = "expected SPEAKER, a recording, a channel, a start, a duration, <NA>, <NA> and a speaker";
        entries.push(found.ok_or_else(|| file.error_at(line, expected))?);
    }
    Ok(Grid { names: vec!["recording".into(), "speaker".into()], entries })
}

/// NIST's fields after the times are the words, the kind of speaker, the speaker, a confidence and a look-ahead.
/// DiViMe and others leave out some of them.
fn speaker(fields: &[&str]) -> String {
    let is_given = |field: &&str| !field.starts_with('<') && *field != NOBODY;
    match fields {
        [_, name, confidence] if is_given(name) && decimal(confidence).is_some() => (*name).into(),
        [_, _, name @ .., _, _] if !name.is_empty() && name.iter().all(is_given) => name.join(" "),
        _ => fields.iter().copied().take(3).rfind(is_given).unwrap_or(NOBODY).into(),
    }
}

/// A line for each interval, whose label stands as the speaker.
pub fn to_rttm(recording: &Path, intervals: &[Interval]) -> String {
    let word = |text: &str| text.split_whitespace().collect::<Vec<_>>().join("_");
    let name = word(&path_text(recording.file_stem().unwrap_or_default()));
    let line = |Interval { seconds, label, .. }: &Interval| {
        let (start, length) = (seconds.start, seconds.end - seconds.start);
        format!("SPEAKER {name} 1 {start:.3} {length:.3} <NA> <NA> {} <NA> <NA>\n", word(label))
    };
    intervals.iter().map(line).collect()
}
