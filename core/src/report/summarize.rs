//! Computes a [`Summary`] from a journal's records.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::civil::{Date, Weekday};

use super::{AlertCounts, Bin, Day, Hour, Summary, Tag, Tally};
use crate::alerts::AlertKind;
use crate::journal::{AlertEntry, Ending, Entry, Hearing, Journal, JournalError, Period, Span, Verdict};

const HOUR_MS: i64 = 3_600_000;
const DURATION_EDGES_S: [f32; 5] = [2.0, 10.0, 30.0, 60.0, 300.0];
/// A change of 3 dB is about the least that people notice; 10 dB sounds about twice as loud.
const RISE_EDGES_DB: [f32; 5] = [-3.0, 3.0, 6.0, 10.0, 20.0];

impl Summary {
    /// Summarizes `period`, from one state of the journal even while a listener writes to it.
    pub fn of(journal: &Journal, period: Period) -> Result<Self, JournalError> {
        let (episodes, spans, alerts) =
            journal.snapshot(|| Ok((journal.episodes(period)?, journal.spans(period)?, journal.alerts(period)?)))?;
        let mut summary = Self { alerts: count_alerts(&alerts), ..Self::default() };
        let mut calendar = Calendar::default();
        let listened = summary.add_spans(&spans, &mut calendar);
        summary.add_episodes(&episodes, &listened, &mut calendar);
        summary.add_calendar(calendar);

        let starts = episodes.iter().map(|entry| entry.start).chain(spans.iter().map(|span| span.start));
        let recorded = starts.map(|start| start.local().date()).chain(summary.days.last().map(|day| day.date));
        summary.first_day = period.from.or(recorded.clone().min()).or(period.to);
        summary.last_day = period.to.or(recorded.max()).or(period.from);
        Ok(summary)
    }

    /// Returns the time listened to, as ordered and disjoint ranges of UTC milliseconds.
    fn add_spans(&mut self, spans: &[Span], calendar: &mut Calendar) -> Vec<Range<i64>> {
        let mut listened: Vec<Range<i64>> = Vec::new();
        for span in spans {
            match span.hearing {
                Hearing::Stalled => self.gaps.stalled += span.duration,
                Hearing::DigitalSilence => self.gaps.digital_silence += span.duration,
                Hearing::Overrun => self.gaps.overrun += span.duration,
                Hearing::Listened => {
                    let start = span.start.time.as_millisecond();
                    let end = start + span.duration.as_millis() as i64;
                    let new_from = listened.last().map_or(start, |last| last.end.clamp(start, end));
                    let shift = span.start.local_ms() - start;
                    calendar.spread(start + shift..new_from + shift, |tally| &mut tally.listened_again);
                    calendar.spread(new_from + shift..end + shift, |tally| &mut tally.listened);
                    listened.extend((new_from < end).then_some(new_from..end));
                }
            }
        }
        listened
    }

    fn add_episodes(&mut self, episodes: &[Entry], listened: &[Range<i64>], calendar: &mut Calendar) {
        let was_listening = |entry: &Entry| {
            let time = entry.start.time.as_millisecond();
            listened.get(listened.partition_point(|range| range.end <= time)).is_some_and(|range| range.contains(&time))
        };
        let (mut counted, mut own) = (Vec::new(), Vec::new());
        for entry in episodes {
            let verdicts = &mut self.verdicts;
            let (count, is_own, is_counted) = match entry.verdict {
                None => (&mut verdicts.unreviewed, true, true),
                Some(Verdict::Right) => (&mut verdicts.right, true, true),
                Some(Verdict::Missed) if was_listening(entry) => (&mut verdicts.missed, true, true),
                Some(Verdict::Missed) => (&mut verdicts.missed_while_not_listening, true, false),
                Some(Verdict::FalseAlarm) => (&mut verdicts.false_alarm, false, false),
                Some(Verdict::SomeoneElse) => (&mut verdicts.someone_else, false, false),
            };
            *count += 1;
            own.extend(is_own.then_some(entry));
            counted.extend(is_counted.then_some(entry));
        }

        for entry in &counted {
            *calendar.at(entry.start.local_ms()) += Tally { episodes: 1, protest: entry.duration, ..Tally::default() };
            self.interrupted += u32::from(entry.state == Ending::Interrupted);
        }
        let durations = || counted.iter().filter_map(|entry| entry.known_duration());
        let seconds = sorted(durations().map(|duration| duration.as_secs_f64()));
        self.durations = histogram(&seconds, &DURATION_EDGES_S);
        self.median_duration = median(&seconds).map(Duration::from_secs_f64);
        self.longest_duration = durations().max();

        let levels = || counted.iter().filter_map(|entry| entry.level_before);
        let rises = sorted(levels().filter_map(|before| before.rise_db).map(f64::from));
        self.rises = histogram(&rises, &RISE_EDGES_DB);
        self.median_rise_db = median(&rises).map(|db| db as f32);
        self.median_level_before_dbfs = median(&sorted(levels().map(|b| b.level_dbfs.into()))).map(|db| db as f32);

        self.before = count_tags(own.iter().flat_map(|entry| &entry.notes.before));
        self.helped = count_tags(own.iter().flat_map(|entry| &entry.notes.helped));
        self.noted = own.into_iter().filter(|entry| !entry.notes.text.trim().is_empty()).cloned().collect();
    }

    fn add_calendar(&mut self, calendar: Calendar) {
        let week = Weekday::Monday.cycle_forward().take(7);
        self.hours =
            week.flat_map(|weekday| (0..24).map(move |hour| Hour { weekday, hour, tally: Tally::default() })).collect();
        for (hour, tally) in calendar.0 {
            let date = Date::constant(1970, 1, 1).saturating_add(SignedDuration::from_hours(hour.div_euclid(24) * 24));
            self.total += tally;
            self.hours[date.weekday().to_monday_zero_offset() as usize * 24 + hour.rem_euclid(24) as usize].tally +=
                tally;
            match self.days.last_mut() {
                Some(day) if day.date == date => day.tally += tally,
                _ => self.days.push(Day { date, tally }),
            }
        }
    }
}

/// Tallies by local hour since 1970. It is sparse, so that one record from an unset clock costs nothing.
#[derive(Default)]
struct Calendar(BTreeMap<i64, Tally>);

impl Calendar {
    fn at(&mut self, local_ms: i64) -> &mut Tally {
        self.0.entry(local_ms.div_euclid(HOUR_MS)).or_default()
    }

    /// Adds to each hour the part of `local_ms` that lies in it.
    fn spread(&mut self, mut local_ms: Range<i64>, field: fn(&mut Tally) -> &mut Duration) {
        while !local_ms.is_empty() {
            let part = (HOUR_MS - local_ms.start.rem_euclid(HOUR_MS)).min(local_ms.end - local_ms.start);
            *field(self.at(local_ms.start)) += Duration::from_millis(part.cast_unsigned());
            local_ms.start += part;
        }
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn median(sorted: &[f64]) -> Option<f64> {
    Some(sorted[sorted.len().checked_sub(1)? / 2].midpoint(sorted[sorted.len() / 2]))
}

fn histogram(sorted: &[f64], edges: &[f32]) -> Vec<Bin> {
    let count_below = |edge: f32| sorted.partition_point(|&value| value < f64::from(edge));
    let edges = || edges.iter().copied().map(Some);
    let bin = |(from, below): (Option<f32>, Option<f32>)| {
        let episodes = below.map_or(sorted.len(), count_below) - from.map_or(0, count_below);
        Bin { from, below, episodes: episodes as u32 }
    };
    [None].into_iter().chain(edges()).zip(edges().chain([None])).map(bin).collect()
}

fn count_tags<'a>(uses: impl Iterator<Item = &'a String>) -> Vec<Tag> {
    let mut tags = HashMap::new();
    for text in uses {
        tags.entry(text.to_lowercase()).or_insert_with(|| Tag { text: text.clone(), episodes: 0 }).episodes += 1;
    }
    let mut tags: Vec<Tag> = tags.into_values().collect();
    tags.sort_unstable_by(|a, b| b.episodes.cmp(&a.episodes).then_with(|| a.text.cmp(&b.text)));
    tags
}

fn count_alerts(alerts: &[AlertEntry]) -> AlertCounts {
    let mut counts = AlertCounts::default();
    for AlertEntry { alert, acknowledged } in alerts {
        match alert.kind {
            kind if kind.is_about_protest() && alert.held_back.is_some() => counts.held_back += 1,
            kind if kind.is_about_protest() => {
                counts.raised += 1;
                counts.acknowledged += u32::from(acknowledged.is_some());
            }
            AlertKind::Deaf => counts.deaf += 1,
            _ => {}
        }
    }
    counts
}
