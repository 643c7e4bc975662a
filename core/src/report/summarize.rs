//! Computes a [`Summary`] from a journal's records.

use std::collections::HashMap;
use std::time::Duration;

use jiff::civil::Weekday;

use super::calendar::{Calendar, CalendarDay};
use super::{AlertCounts, Bin, Day, Hour, Summary, Tag, Tally, messages, phases};
use crate::journal::{Ending, Hearing, Incident, Journal, JournalError, Period, Record, Span, Timeline, Verdict};

const DURATION_EDGES_S: [f32; 5] = [10.0, 60.0, 120.0, 300.0, 900.0];
/// A change of 3 dB is about the least that people notice; 10 dB sounds about twice as loud.
const RISE_EDGES_DB: [f32; 5] = [-3.0, 3.0, 6.0, 10.0, 20.0];

impl Summary {
    /// Summarizes `period`, from one state of the journal even while a listener writes to it.
    pub fn of(journal: &Journal, period: Period) -> Result<Self, JournalError> {
        journal.snapshot(|| {
            let (incidents, spans) = (journal.incidents(period)?, journal.spans(period)?);
            let [raised, acknowledged, held_back, deaf] = journal.count_alerts(period)?;
            let mut summary = Self {
                alerts: AlertCounts { raised, acknowledged, held_back, deaf },
                precursors: journal.precursors(period)?,
                messages: messages::compare(&journal.decisions(period)?),
                day_notes: journal.day_notes(period)?,
                ..Self::default()
            };
            let starts = incidents.iter().map(|incident| incident.start).chain(spans.iter().map(|span| span.start));
            let ends =
                [starts.clone().min_by_key(|start| start.local_ms()), starts.max_by_key(|start| start.local_ms())];

            let mut calendar = Calendar::default();
            let listened = summary.add_spans(&spans, &mut calendar);
            summary.add_incidents(incidents, &listened, &mut calendar);
            let days = calendar.into_days();
            summary.add_days(&days);
            summary.phases = phases::compare(&days, &journal.phases()?);

            let recorded = ends.into_iter().flatten().map(|start| start.local().date());
            let recorded = recorded.chain(days.last().map(|day| day.date));
            summary.first_day = period.from.or(recorded.clone().min()).or(period.to);
            summary.last_day = period.to.or(recorded.max()).or(period.from);
            Ok(summary)
        })
    }

    /// Returns the time listened to.
    fn add_spans(&mut self, spans: &[Span], calendar: &mut Calendar) -> Timeline {
        let mut listened = Timeline::default();
        for span in spans {
            match span.hearing {
                Hearing::Stalled => self.gaps.stalled += span.duration,
                Hearing::DigitalSilence => self.gaps.digital_silence += span.duration,
                Hearing::Overrun => self.gaps.overrun += span.duration,
                Hearing::Listened => {
                    let start = span.start.time.as_millisecond();
                    let end = start + span.duration.as_millis() as i64;
                    let (new_from, shift) = (listened.add(start..end), span.start.local_ms() - start);
                    calendar.spread(start + shift..new_from + shift, |tally| &mut tally.listened_again);
                    calendar.spread(new_from + shift..end + shift, |tally| &mut tally.listened);
                }
            }
        }
        listened
    }

    fn add_incidents(&mut self, mut incidents: Vec<Incident>, listened: &Timeline, calendar: &mut Calendar) {
        let counted: Vec<&Incident> =
            incidents.iter().filter(|incident| self.add_verdict(incident, listened)).collect();
        for &Incident { start, episodes, protest, state, .. } in counted.iter().copied() {
            *calendar.at(start.local_ms()) +=
                Tally { incidents: 1, episodes: episodes.max(1), protest, ..Tally::default() };
            self.interrupted += u32::from(state == Ending::Interrupted);
        }
        let durations = || counted.iter().filter_map(|incident| incident.duration);
        let seconds = sorted(durations().map(|duration| duration.as_secs_f64()));
        self.durations = histogram(&seconds, &DURATION_EDGES_S);
        self.median_duration = median(&seconds).map(Duration::from_secs_f64);
        self.longest_duration = durations().max();

        // A level from a journal of format 1 has no sounds beside it, and may hold the child's own screams.
        let levels = || counted.iter().filter_map(|incident| incident.sounds_before.and(incident.level_before));
        let rises = sorted(levels().filter_map(|before| before.rise_db).map(f64::from));
        self.rises = histogram(&rises, &RISE_EDGES_DB);
        self.median_rise_db = median(&rises).map(|db| db as f32);
        self.median_level_before_dbfs = median(&sorted(levels().map(|b| b.level_dbfs.into()))).map(|db| db as f32);

        incidents.retain(|it| it.is_the_childs() && (it.episodes == 0 || it.record != Record::default()));
        self.before = count_tags(incidents.iter().flat_map(|incident| &incident.record.before));
        self.helped = count_tags(incidents.iter().flat_map(|incident| &incident.record.helped));
        self.recorded = incidents;
    }

    /// Returns whether the incident is counted.
    fn add_verdict(&mut self, incident: &Incident, listened: &Timeline) -> bool {
        let start = incident.start.time.as_millisecond();
        let was_listening = || listened.overlap_ms(&(start..start + 1)) > 0;
        let verdicts = &mut self.verdicts;
        let (count, is_counted) = match incident.verdict {
            None => (&mut verdicts.unreviewed, true),
            Some(Verdict::Right) => (&mut verdicts.right, true),
            Some(Verdict::Missed) if incident.silent => (&mut verdicts.silent, false),
            Some(Verdict::Missed) if was_listening() => (&mut verdicts.missed, true),
            Some(Verdict::Missed) => (&mut verdicts.missed_while_not_listening, false),
            Some(Verdict::FalseAlarm) => (&mut verdicts.false_alarm, false),
            Some(Verdict::SomeoneElse) => (&mut verdicts.someone_else, false),
        };
        *count += 1;
        is_counted
    }

    fn add_days(&mut self, days: &[CalendarDay]) {
        let week = Weekday::Monday.cycle_forward().take(7);
        self.hours =
            week.flat_map(|weekday| (0..24).map(move |hour| Hour { weekday, hour, tally: Tally::default() })).collect();
        for day in days {
            let hours = &mut self.hours[day.date.weekday().to_monday_zero_offset() as usize * 24..];
            hours.iter_mut().zip(day.hours).for_each(|(hour, tally)| hour.tally += tally);
        }
        self.days = days.iter().map(|day| Day { date: day.date, tally: day.total() }).collect();
        self.total = self.days.iter().map(|day| day.tally).sum();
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
        let incidents = below.map_or(sorted.len(), count_below) - from.map_or(0, count_below);
        Bin { from, below, incidents: incidents as u32 }
    };
    [None].into_iter().chain(edges()).zip(edges().chain([None])).map(bin).collect()
}

fn count_tags<'a>(uses: impl Iterator<Item = &'a String>) -> Vec<Tag> {
    let mut tags = HashMap::new();
    for text in uses {
        tags.entry(text.to_lowercase()).or_insert_with(|| Tag { text: text.clone(), incidents: 0 }).incidents += 1;
    }
    let mut tags: Vec<Tag> = tags.into_values().collect();
    tags.sort_unstable_by(|a, b| b.incidents.cmp(&a.incidents).then_with(|| a.text.cmp(&b.text)));
    tags
}
