//! Numbers, lengths of time and dates as the page words them.

use std::time::Duration;

use jiff::civil::Date;

/// Stands where there is no figure.
pub const NONE: &str = "–";

/// 12,345
pub fn count(value: impl Into<u64>) -> String {
    match value.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", count(large / 1000), large % 1000),
    }
}

/// "1 incident", "2 incidents"
pub fn counted(value: u32, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// About two significant digits. Only zero itself is written as zero.
pub fn rate(per_hour: f64) -> String {
    match per_hour {
        0.0 => "0".into(),
        ..0.005 => "<0.01".into(),
        ..0.995 => format!("{per_hour:.2}"),
        ..9.95 => format!("{per_hour:.1}"),
        _ => count(per_hour.round() as u64),
    }
}

/// A round number on an axis or in a key, without the noise of binary fractions.
pub fn mark(value: f64) -> String {
    (value as f32).to_string()
}

/// A length of time in its two largest units.
pub fn length(duration: Duration) -> String {
    let both = |large: u64, unit: &str, small: u64, small_unit: &str| match small {
        0 => format!("{large}\u{a0}{unit}"),
        _ => format!("{large}\u{a0}{unit} {small}\u{a0}{small_unit}"),
    };
    let seconds = duration.as_secs_f64().round() as u64;
    let minutes = (seconds + 30) / 60;
    match seconds {
        ..10 if !duration.is_zero() => format!("{}\u{a0}s", (duration.as_secs_f64() * 10.0).round() / 10.0),
        ..60 => format!("{seconds}\u{a0}s"),
        60..600 => both(seconds / 60, "min", seconds % 60, "s"),
        _ if minutes < 60 => format!("{minutes}\u{a0}min"),
        _ if minutes < 6000 => both(minutes / 60, "h", minutes % 60, "min"),
        _ => format!("{}\u{a0}h", count((minutes + 30) / 60)),
    }
}

/// A share of 1. Only none is 0% and only all is 100%.
pub fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".into(),
        ..0.01 => "<1%".into(),
        1.0.. => "100%".into(),
        _ => format!("{:.0}%", (share * 100.0).min(99.0)),
    }
}

/// "+4 dB", with a true minus sign.
pub fn decibels(value: f32) -> String {
    match value.round() as i32 {
        0 => "0\u{a0}dB".into(),
        whole => format!("{whole:+}\u{a0}dB").replace('-', "−"),
    }
}

/// "3 March 2026 to 9 March 2026"
pub fn period(first: Date, last: Date) -> String {
    if first == last {
        return first.strftime("%A %-d %B %Y").to_string();
    }
    format!("{} to {}", first.strftime("%-d %B %Y"), last.strftime("%-d %B %Y"))
}

/// "3 Mar to 9 Mar 2026"
pub fn dates(first: Date, last: Date) -> String {
    let format = if first.year() == last.year() { "%-d %b" } else { "%-d %b %Y" };
    format!("{} to {}", first.strftime(format), last.strftime("%-d %b %Y"))
}

/// A whole number of seconds with its sign, without the unit.
pub fn seconds(value: f64) -> String {
    format!("{:+}", value.round() as i64).replace('-', "−")
}

/// "99%", "99.75%"
pub fn confidence(share: f64) -> String {
    format!("{}%", (share * 10_000.0 + 1e-6).floor() / 100.0)
}
