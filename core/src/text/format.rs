//! Numbers, lengths of time and dates, in the catalogue's words.

use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::civil::{Date, Time};

use super::{TWELVE_HOURS, say};

/// Stands where there is no figure.
pub const NONE: &str = "–";

/// A number as Rust prints it, with the language's separators and a true minus sign.
pub fn digits(plain: &str) -> String {
    let (whole, fraction) = plain.split_once('.').map_or((plain, None), |(whole, fraction)| (whole, Some(fraction)));
    let mut text = String::new();
    for (place, digit) in whole.char_indices() {
        if text.ends_with(|last: char| last.is_ascii_digit()) && (whole.len() - place).is_multiple_of(3) {
            text += &say!("number-group");
        }
        text.push(if digit == '-' { '−' } else { digit });
    }
    fraction.into_iter().fold(text, |text, fraction| text + &say!("number-decimal") + fraction)
}

/// 12,345
pub fn count(value: impl Into<u64>) -> String {
    digits(&value.into().to_string())
}

/// About two significant digits. Only zero itself is written as zero.
pub fn rate(per_hour: f64) -> String {
    match per_hour {
        0.0 => "0".into(),
        ..0.005 => format!("<{}", digits("0.01")),
        ..0.995 => digits(&format!("{per_hour:.2}")),
        ..9.95 => digits(&format!("{per_hour:.1}")),
        _ => count(per_hour.round() as u64),
    }
}

/// A round number on an axis or in a key, without the noise of binary fractions.
pub fn mark(value: f64) -> String {
    digits(&(value as f32).to_string())
}

/// A whole number with its sign.
pub fn signed(value: f64) -> String {
    match value.round() as i64 {
        0 => "0".into(),
        whole => digits(&format!("{whole:+}")),
    }
}

/// A share of 1. Only none is 0% and only all is 100%.
pub fn percent(share: f64) -> String {
    let number = match share {
        0.0 => "0".into(),
        ..0.01 => "<1".into(),
        1.0.. => "100".into(),
        _ => format!("{:.0}", (share * 100.0).min(99.0)),
    };
    say!("percent", number = number)
}

/// "99%", "99.75%"
pub fn confidence(share: f64) -> String {
    say!("percent", number = (share * 10_000.0 + 1e-6).floor() / 100.0)
}

/// A length of time in its two largest units.
pub fn length(duration: Duration) -> String {
    let both = |large: u64, unit: &str, small: u64, small_unit: &str| match small {
        0 => say!(unit, number = large),
        _ => say!("length-pair", large = say!(unit, number = large), small = say!(small_unit, number = small)),
    };
    let seconds = duration.as_secs_f64().round() as u64;
    let minutes = (seconds + 30) / 60;
    match seconds {
        ..10 if !duration.is_zero() => say!("seconds", number = (duration.as_secs_f64() * 10.0).round() / 10.0),
        ..60 => say!("seconds", number = seconds),
        60..600 => both(seconds / 60, "minutes", seconds % 60, "seconds"),
        _ if minutes < 60 => say!("minutes", number = minutes),
        _ if minutes < 6000 => both(minutes / 60, "hours", minutes % 60, "minutes"),
        _ => say!("hours", number = (minutes + 30) / 60),
    }
}

/// A length of time in its largest fitting unit, as in "3 min".
pub fn brief_length(length: Duration) -> String {
    match length.as_secs() {
        seconds @ ..120 => say!("brief-seconds", count = seconds),
        seconds @ ..7200 => say!("brief-minutes", count = seconds / 60),
        seconds => say!("brief-hours", count = seconds / 3600),
    }
}

/// A day in one of the catalogue's forms, such as `date-short`.
pub fn date(form: &str, day: Date) -> String {
    let (weekday, month) = (day.weekday().to_monday_one_offset(), day.month());
    say!(
        form,
        weekday = say!("weekday", number = weekday),
        wd = say!("weekday-short", number = weekday),
        day = day.day().to_string(),
        month = say!("month", number = month),
        mon = say!("month-short", number = month),
        year = day.year().to_string(),
    )
}

/// "3 March 2026 to 9 March 2026"
pub fn period(first: Date, last: Date) -> String {
    match first == last {
        true => date("date-full", first),
        false => say!("date-range", first = date("date-long", first), last = date("date-long", last)),
    }
}

/// "3 Mar to 9 Mar 2026"
pub fn short_period(first: Date, last: Date) -> String {
    let form = if first.year() == last.year() { "date-day-month" } else { "date-short" };
    say!("date-range", first = date(form, first), last = date("date-short", last))
}

/// A time of day, as the family's clocks show it.
pub fn clock_time(time: Time) -> String {
    let (key, hour) = match TWELVE_HOURS.load(Ordering::Relaxed) {
        true => (if time.hour() < 12 { "time-am" } else { "time-pm" }, ((time.hour() + 11) % 12 + 1).to_string()),
        false => ("time", format!("{:02}", time.hour())),
    };
    say!(key, hour = hour, minute = format!("{:02}", time.minute()))
}

/// Phrases with commas between.
pub fn list(phrases: impl DoubleEndedIterator<Item = String>) -> String {
    phrases.rev().reduce(|rest, first| say!("list-pair", first = first, rest = rest)).unwrap_or_default()
}

/// A phrase, such as an error's message, with a capital and a full stop.
pub fn sentence(phrase: &str) -> String {
    let mut letters = phrase.trim_end_matches('.').chars();
    say!(
        "sentence",
        phrase = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    )
}
