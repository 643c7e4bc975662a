//! Times in a recording, as people write them.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, ZonedDateTime};

/// A time as `1:02.5`, or `1:00:02.5` from an hour on.
pub fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    let (hours, minutes, rest) = (tenths / 36_000, tenths / 600 % 60, tenths % 600);
    let front = if hours > 0 { format!("{hours}:{minutes:02}") } else { minutes.to_string() };
    format!("{front}:{:02}.{}", rest / 10, rest % 10)
}

/// Reads seconds, `MINUTES:SECONDS` or `HOURS:MINUTES:SECONDS`.
pub fn parse_clock(text: &str) -> Result<f64, &'static str> {
    let parts = text.split(':').map(|part| crate::sheet::decimal(part).filter(|part| part.is_sign_positive()));
    let parts = parts.collect::<Option<Vec<f64>>>().filter(|parts| parts.len() <= 3);
    let parts = parts.ok_or("expected a time such as 62.5, 1:02.5 or 1:00:02")?;
    Ok(parts.iter().fold(0.0, |seconds, part| 60.0 * seconds + part))
}

/// When a recording began. The computer's own time zone plays no part.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum StartTime {
    /// On the clock in the room.
    Local(DateTime),
    /// With an offset or a time zone.
    Zoned(ZonedDateTime),
}

impl StartTime {
    /// Reads ISO 8601, and a spreadsheet's forms if they show which number is the month.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const EXPECTED: &str = "is not a time such as 2026-03-14 13:05 or 2026-03-14T13:05:00+01:00";
        if let Ok(pieces) = Pieces::parse(text) {
            let local = pieces.date().to_datetime(pieces.time().ok_or(EXPECTED)?);
            let zoned = match (pieces.time_zone_annotation(), pieces.to_numeric_offset()) {
                (Some(_), _) => text.parse(),
                (None, Some(offset)) => local.to_zoned_datetime(offset.to_time_zone()),
                (None, None) => return Ok(Self::Local(local)),
            };
            return zoned.map(Self::Zoned).map_err(|_| EXPECTED);
        }
        let (date, time) = text.split_once(char::is_whitespace).ok_or(EXPECTED)?;
        let forms = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];
        let time = forms.iter().find_map(|form| Time::strptime(form, time.trim()).ok()).ok_or(EXPECTED)?;
        let forms = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"];
        let mut days = forms.iter().filter_map(|form| Date::strptime(form, date).ok()).filter(|day| day.year() >= 1000);
        let day = days.next().ok_or(EXPECTED)?;
        match days.all(|other| other == day) {
            true => Ok(Self::Local(day.to_datetime(time))),
            false => Err("could have the day or the month first; write it as 2026-03-14 13:05"),
        }
    }

    /// The time so many seconds later, to the millisecond, in a form that spreadsheets, R and pandas read.
    pub fn after(&self, seconds: f64) -> Option<String> {
        let later = SignedDuration::from_millis((seconds * 1000.0).round() as i64);
        Some(match self {
            Self::Local(start) => start.checked_add(later).ok()?.strftime("%F %T%.3f").to_string(),
            Self::Zoned(start) => start.checked_add(later).ok()?.strftime("%F %T%.3f%:z").to_string(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_is_read_as_it_was_saved_or_refused() {
        let later = |text| StartTime::parse(text).map(|start| start.after(54_000.25).unwrap());
        for text in
            ["2026-03-14 09:05", "2026-03-14T09:05:00", "2026-03-14 9:05", "14.03.2026 09:05", "3/14/2026 9:05 AM"]
        {
            assert_eq!(later(text).as_deref(), Ok("2026-03-15 00:05:00.250"), "{text}");
        }
        assert_eq!(later("2026-03-14 09:05+05:30").as_deref(), Ok("2026-03-15 00:05:00.250+05:30"));
        assert_eq!(later("2026-03-28T20:00[Europe/Paris]").as_deref(), Ok("2026-03-29 12:00:00.250+02:00"));
        assert!(later("03/04/2026 09:05").unwrap_err().contains("the day or the month first"));
        assert!(["2026-03-14", "09:05", "46095.38", "14/03/26 09:05"].into_iter().all(|text| later(text).is_err()));
    }

    #[test]
    fn times_are_read_as_they_are_printed() {
        for (seconds, text) in [(2.5, "0:02.5"), (60.0, "1:00.0"), (3725.1, "1:02:05.1")] {
            assert_eq!((clock(seconds).as_str(), parse_clock(text)), (text, Ok(seconds)));
        }
        assert!(["", "-1", "1:-2", "1:2:3:4", "soon", "nan"].iter().all(|text| parse_clock(text).is_err()));
    }
}
