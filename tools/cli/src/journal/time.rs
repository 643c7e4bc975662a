//! Times, days and lengths of time as people type them.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use heedful::Moment;
use jiff::civil::{Date, Time};
use jiff::fmt::temporal::{Pieces, PiecesOffset};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

/// Reads `2026-03-14 17:30`, with or without seconds and an offset; `17:30`, for today; or `now`.
///
/// Without an offset it is local time, and one that a change of the clocks skipped or repeated is refused.
fn parse_time(text: &str) -> Result<ZonedDateTime> {
    time_seen_from(text.trim(), ZonedDateTime::now())
}

/// The same, for something that has happened.
pub fn parse_past_time(text: &str) -> Result<ZonedDateTime> {
    let time = parse_time(text)?;
    ensure!(time.timestamp() <= Timestamp::now(), "{} is in the future", time.strftime("%F %T"));
    Ok(time)
}

/// The same, but a time of day alone is the nearest such time to `near`.
pub fn parse_time_near(text: &str, near: Moment) -> Result<Timestamp> {
    let zone = jiff::tz::Offset::from_seconds(near.utc_offset_seconds)?.to_time_zone();
    let on_that_day = time_seen_from(text.trim(), near.time.to_zoned_datetime(zone))?.timestamp();
    if parse_time_of_day(text).is_err() {
        return Ok(parse_time(text)?.timestamp());
    }
    let days = (near.time.duration_since(on_that_day).as_secs_f64() / 86_400.0).round() as i64;
    Ok(on_that_day.checked_add(SignedDuration::from_hours(24 * days))?)
}

fn time_seen_from(text: &str, now: ZonedDateTime) -> Result<ZonedDateTime> {
    let expected =
        || anyhow!("{text:?} is not a time such as \"2026-03-14 17:30\", 2026-03-14T17:30:00+01:00 or 17:30");
    let here = now.time_zone().clone();
    if text == "now" {
        return Ok(now);
    }
    let padded = with_leading_zeros(text);
    let Ok(pieces) = Pieces::parse(&padded) else {
        return unambiguous(now.date(), parse_time_of_day(text).map_err(|_| expected())?, here);
    };
    let (date, time) = (pieces.date(), pieces.time().ok_or_else(expected)?);
    match (pieces.offset(), pieces.to_time_zone()?) {
        (None, zone) => unambiguous(date, time, zone.unwrap_or(here)),
        (Some(_), Some(_)) => Ok(padded.parse()?),
        (Some(offset), None) => {
            let instant = offset.to_numeric_offset().to_timestamp(date.to_datetime(time))?;
            // "Z" gives the instant but says nothing of the clock on the wall, so that is taken to be the local one.
            let local = offset == PiecesOffset::Zulu || here.to_offset(instant) == offset.to_numeric_offset();
            Ok(instant.to_zoned_datetime(if local { here } else { offset.to_numeric_offset().to_time_zone() }))
        }
    }
}

/// Writes `2026-12-8 9:30` as `2026-12-08 09:30`.
fn with_leading_zeros(text: &str) -> String {
    let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    let zero = if time.find(':') == Some(1) { "0" } else { "" };
    parse_day(day).map_or(text.into(), |day| if time.is_empty() { text.into() } else { format!("{day}T{zero}{time}") })
}

/// Reads `9:05` or `17:30:10`.
pub fn parse_time_of_day(text: &str) -> Result<Time> {
    let text = text.trim();
    let time = Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%T", text));
    time.ok().with_context(|| format!("{text:?} is not a time of day such as 17:30"))
}

fn unambiguous(date: Date, time: Time, zone: TimeZone) -> Result<ZonedDateTime> {
    let candidates = zone.into_ambiguous_zoned_datetime(date.to_datetime(time));
    match candidates.offset() {
        AmbiguousOffset::Gap { .. } => bail!("there was no {time} on {date}, because the clocks went forward"),
        AmbiguousOffset::Fold { before, after } => bail!(
            "{time} came twice on {date}, because the clocks went back; write {date}T{time}{before} for the first \
             or {date}T{time}{after} for the second"
        ),
        _ => Ok(candidates.unambiguous()?),
    }
}

pub fn parse_day(text: &str) -> Result<Date> {
    match text.trim() {
        "today" => Ok(ZonedDateTime::now().date()),
        "yesterday" => Ok(ZonedDateTime::now().date().yesterday()?),
        // Not `parse`, which would drop a time of day unsaid, and so erase more than was asked for.
        text => Date::strptime("%F", text)
            .ok()
            .filter(|day| day.year() >= 1000)
            .context("expected a whole day such as 2026-03-14, today or yesterday"),
    }
}

pub fn parse_duration(text: &str) -> Result<Duration> {
    let allowed = SignedDuration::from_secs(1)..=SignedDuration::from_hours(24);
    let duration = text.parse::<SignedDuration>().ok().filter(|duration| allowed.contains(duration));
    Ok(duration.context("expected 1s to 24h, written as 45s, 2m or 1h 10m")?.unsigned_abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_berlin(text: &str) -> Result<String> {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3")?;
        let now = "2026-07-01T10:00Z".parse::<Timestamp>()?.to_zoned_datetime(zone);
        Ok(Moment::from(&time_seen_from(text, now)?).to_string())
    }

    #[test]
    fn times_are_local_unless_they_say_otherwise() {
        for (typed, meant) in [
            ("2026-03-14 17:30", "2026-03-14T17:30:00.000+01:00"),
            ("2026-06-14T17:30:05", "2026-06-14T17:30:05.000+02:00"),
            ("2026-03-14T17:30:00-05:00", "2026-03-14T17:30:00.000-05:00"),
            ("2026-03-14T17:30:00Z", "2026-03-14T18:30:00.000+01:00"),
            ("2026-10-25T02:30:00+01", "2026-10-25T02:30:00.000+01:00"),
            ("2026-12-8 9:30", "2026-12-08T09:30:00.000+01:00"),
            ("2026-3-8T17:30:00-05:00", "2026-03-08T17:30:00.000-05:00"),
            ("9:05", "2026-07-01T09:05:00.000+02:00"),
            ("now", "2026-07-01T12:00:00.000+02:00"),
        ] {
            assert_eq!(in_berlin(typed).unwrap(), meant);
        }
    }

    #[test]
    fn doubtful_times_are_refused_with_the_reason() {
        for (typed, reason) in [
            ("2026-03-29 02:30", "went forward"),
            ("2026-10-25 02:30", "2026-10-25T02:30:00+02 for the first"),
            ("2026-03-14", "is not a time"),
            ("03/04/2026 10:00", "is not a time"),
            ("2026-02-30 10:00", "is not a time"),
        ] {
            let message = in_berlin(typed).unwrap_err().to_string();
            assert!(message.contains(reason), "{typed}: {message}");
        }
    }

    #[test]
    fn a_time_of_day_is_taken_near_its_incident_even_across_midnight() {
        let near = Moment { time: "2026-03-14T22:58:00Z".parse().unwrap(), utc_offset_seconds: 3600 };
        let meant = ["23:50", "00:01:30"].map(|typed| parse_time_near(typed, near).unwrap().to_string());
        assert_eq!(meant, ["2026-03-14T22:50:00Z", "2026-03-14T23:01:30Z"]);
    }

    #[test]
    fn a_day_has_a_full_year_and_no_time() {
        assert_eq!(parse_day("2026-03-14").unwrap(), Date::constant(2026, 3, 14));
        assert_eq!(parse_day("2026-12-8").unwrap(), Date::constant(2026, 12, 8));
        assert_eq!(parse_day("2026-3-8").unwrap(), Date::constant(2026, 3, 8));
        assert!(parse_day("2026-03-14 12:00").is_err());
        assert!(parse_day("26-03-14").is_err());
    }
}
