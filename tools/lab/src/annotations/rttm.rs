//! RTTM, which diarizers and voice type classifiers write. A line reads
//! `SPEAKER recording 1 start duration <NA> <NA> speaker <NA> <NA>`.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Interval, Tier};
use crate::sheet::{TextError, TextFile, decimal, key};

pub(super) fn is_rttm(text: &str) -> bool {
    let first = text.lines().find(|line| !line.starts_with(";;") && !line.trim().is_empty());
    first.and_then(|line| line.split_whitespace().next()).is_some_and(|word| matches!(word, "SPEAKER" | "SPKR-INFO"))
}

/// Each turn's recording, speaker and interval.
fn turns(file: &TextFile) -> Result<Vec<(String, &str, Interval)>, TextError> {
    let mut turns = Vec::new();
    for (text, line) in file.text.lines().zip(1..) {
        let words: Vec<&str> = text.split_whitespace().take(64).collect();
        let is_type = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase() || b"-_/".contains(&byte));
        if words.first().is_none_or(|first| first.starts_with(";;") || is_type(first) && *first != "SPEAKER") {
            continue;
        }
        // Some tools leave the spaces in a recording's name, so the times are found by what follows them.
        let after = words.iter().position(|word| word.starts_with('<')).unwrap_or(5);
        let turn = || {
            let [_, name @ .., _, start, length] = words.get(..after)? else { return None };
            let (start, length) = (decimal(start)?, decimal(length)?);
            let interval = Interval { seconds: start..start + length, label: String::new(), line };
            Some((key(&name.join("_")), *words.get(after + 2)?, interval))
        };
        let expected = "expected SPEAKER, a recording, a channel, a start, a duration, <NA>, <NA> and a speaker";
        turns.push(turn().filter(|_| words[0] == "SPEAKER").ok_or_else(|| file.error_at(line, expected))?);
    }
    Ok(turns)
}

/// Whether it speaks of more than one recording.
pub(super) fn is_shared(file: &TextFile) -> bool {
    is_rttm(&file.text) && turns(file).is_ok_and(|turns| turns.iter().any(|(name, ..)| *name != turns[0].0))
}

pub(super) fn parse(file: &TextFile, recording: &Path) -> Result<Vec<Tier>, TextError> {
    let mut turns = turns(file)?;
    let names: BTreeSet<String> = turns.iter().map(|(name, ..)| name.clone()).collect();
    if names.len() > 1 {
        let own =
            [recording.file_stem(), recording.file_name()].map(|name| key(&name.unwrap_or_default().to_string_lossy()));
        turns.retain(|(name, ..)| own.contains(name));
        if turns.is_empty() {
            let some: Vec<String> = names.into_iter().take(5).collect();
            return Err(file.error(format!("it has no lines for {:?}, but has for {}", own[0], some.join(", "))));
        }
    }
    Ok(Tier::by_name(turns.into_iter().map(|(_, speaker, interval)| (speaker.into(), interval))))
}

/// A line for each interval, whose label stands as the speaker.
pub fn to_rttm(recording: &Path, intervals: &[Interval]) -> String {
    let word = |text: &str| text.split_whitespace().collect::<Vec<_>>().join("_");
    let name = word(&recording.file_stem().unwrap_or_default().to_string_lossy());
    let line = |Interval { seconds, label, .. }: &Interval| {
        let (start, length) = (seconds.start, seconds.end - seconds.start);
        format!("SPEAKER {name} 1 {start:.3} {length:.3} <NA> <NA> {} <NA> <NA>\n", word(label))
    };
    intervals.iter().map(line).collect()
}
