//! Computes a [`Summary`] from a journal's records.

use std::time::Duration;

use jiff::civil::Weekday;

use super::calendar::Calendar;
use super::observed::{Observed, Part};
use super::{AlertCounts, Bin, Day, HomeTally, Hour, Summary, Tally, messages, phases};
use crate::journal::{Ending, Hearing, Home, Incident, Journal, JournalError, Period, Presences, Record, Selection};
use crate::journal::{Timeline, Verdict};

const DURATION_EDGES_S: [f32; 5] = [10.0, 60.0, 120.0, 300.0, 900.0];
/// A change of 3 dB is about the least that people notice; 10 dB sounds about twice as loud.
const RISE_EDGES_DB: [f32; 5] = [-3.0, 3.0, 6.0, 10.0, 20.0];

/// Where an incident stands in the figures.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// In the rates, at this UTC time and with this much protest.
    Counted(i64, Duration),
    /// The child's, but at no time that was observed.
    OnlySeen,
    /// Heard in a home that the child was away from.
    Away,
    LeftOut,
}

impl Summary {
    /// Summarizes these days, from one state of the journal even while a listener writes to it.
    pub fn of(journal: &Journal, days: impl Into<Selection>) -> Result<Self, JournalError> {
        let selection = days.into();
        let period = selection.period;
        journal.snapshot(|| {
            let (incidents, spans) = (journal.incidents(selection)?, journal.spans_by_home(selection)?);
            let ([raised, acknowledged, held_back, deaf], presences) =
                (journal.count_alerts(selection)?, journal.presences()?);
            let (precursors, doubted_precursors) = journal.precursors_and_doubted(selection)?;
            let mut summary = Self {
                alerts: AlertCounts { raised, acknowledged, held_back, deaf },
                precursors,
                doubted_precursors,
                messages: messages::compare(&journal.decisions(selection)?),
                day_notes: journal.day_notes(period)?,
                homes: homes(journal.homes()?, selection),
                ..Self::default()
            };
            let starts = incidents.iter().map(|it| it.start).chain(spans.iter().map(|(_, span)| span.start));
            let ends =
                [starts.clone().min_by_key(|start| start.local_ms()), starts.max_by_key(|start| start.local_ms())];
            for (_, span) in &spans {
                match span.hearing {
                    Hearing::Stalled => summary.gaps.stalled += span.duration,
                    Hearing::DigitalSilence => summary.gaps.digital_silence += span.duration,
                    Hearing::Overrun => summary.gaps.overrun += span.duration,
                    Hearing::Listened => {}
                }
            }

            let (parts, mut calendar) = (Part::all(&spans, &presences), Calendar::default());
            let mut observed = Observed::of(&parts);
            summary.add_listening(&parts, &observed, &mut calendar);
            summary.add_incidents(incidents, &presences, &mut observed, &mut calendar);
            summary.add_days(calendar);
            let control = |from, to| {
                journal.control(Selection { period: Period { from: Some(from), to: Some(to) }, ..selection })
            };
            summary.phases = phases::compare(&summary.days, &observed.into_stints(), &journal.phases()?, &control)?;

            let recorded = ends.into_iter().flatten().map(|start| start.local().date());
            let recorded = recorded.chain(summary.days.last().map(|day| day.date));
            summary.first_day = period.from.or(recorded.clone().min()).or(period.to);
            summary.last_day = period.to.or(recorded.max()).or(period.from);
            Ok(summary)
        })
    }

    fn add_listening(&mut self, parts: &[Part], observed: &Observed, calendar: &mut Calendar<Tally>) {
        let (mut listened, mut away) = (Timeline::default(), Timeline::default());
        for part in parts.iter().filter(|part| !part.is_away()) {
            let new_from = listened.add(part.time.clone());
            calendar.spread(part.local(part.time.start..new_from), |tally, time| tally.listened_again += time);
            calendar.spread(part.local(new_from..part.time.end), |tally, time| tally.listened += time);
            self.presence_unknown += millis(part.time.end - new_from) * u32::from(part.whereabouts.is_none());
        }
        // While one home is empty, another may have the child.
        for part in parts.iter().filter(|part| part.is_away()) {
            for time in listened.outside(&(away.add(part.time.clone())..part.time.end)) {
                calendar.spread(part.local(time), |tally, time| tally.away += time);
            }
        }
        self.homes.iter_mut().for_each(|it| it.tally.listened = millis(observed.listened_ms(it.home.id)));
    }

    fn add_incidents(
        &mut self,
        mut incidents: Vec<Incident>,
        presences: &Presences,
        observed: &mut Observed,
        calendar: &mut Calendar<Tally>,
    ) {
        let (mut lengths, mut levels) = (Vec::new(), Vec::new());
        for incident in &incidents {
            let (start_ms, local_ms) = (incident.start.time.as_millisecond(), incident.start.local_ms());
            let time = start_ms..start_ms + incident.duration.unwrap_or_default().as_millis() as i64;
            let (heard, shift_ms) = (observed.within(incident.home, &time), local_ms - start_ms);
            let standing = standing(incident, heard, || presences.of(incident.home).is_away(local_ms));
            self.add_verdict(incident, standing);
            if let Some(cell) = heard.and_then(|(at_ms, _)| observed.cell(incident.home, at_ms, shift_ms)) {
                cell.incidents += u32::from(matches!(standing, Standing::Counted(..)));
                *if incident.is_the_childs() && incident.episodes > 0 {
                    &mut cell.detected
                } else {
                    &mut cell.dismissed
                } += incident.detections;
                cell.unreviewed += incident.detections * u32::from(incident.verdict.is_none());
            }
            let (at_ms, tally) = match standing {
                Standing::Counted(at_ms, protest) => {
                    // A level from a journal of format 1 has no sounds beside it, and may hold the child's own screams.
                    levels.extend(incident.sounds_before.and(incident.level_before));
                    self.interrupted += u32::from(incident.state == Ending::Interrupted);
                    (at_ms, Tally { incidents: 1, episodes: incident.episodes.max(1), protest, ..Tally::default() })
                }
                Standing::OnlySeen => (start_ms, Tally { only_seen: 1, ..Tally::default() }),
                Standing::Away | Standing::LeftOut => continue,
            };
            *calendar.at(at_ms + shift_ms) += tally;
            self.homes.iter_mut().filter(|it| it.home.id == incident.home).for_each(|it| it.tally += tally);
            lengths.extend(incident.duration);
        }
        let seconds = sorted(lengths.iter().map(Duration::as_secs_f64));
        self.durations = histogram(&seconds, &DURATION_EDGES_S);
        self.median_duration = median(&seconds).map(Duration::from_secs_f64);
        self.longest_duration = lengths.into_iter().max();

        let rises = sorted(levels.iter().filter_map(|before| before.rise_db).map(f64::from));
        self.rises = histogram(&rises, &RISE_EDGES_DB);
        self.median_rise_db = median(&rises).map(|db| db as f32);
        self.median_level_before_dbfs =
            median(&sorted(levels.iter().map(|it| it.level_dbfs.into()))).map(|db| db as f32);

        incidents.retain(|it| it.is_the_childs() && (it.episodes == 0 || it.record != Record::default()));
        self.recorded = incidents;
        self.sum_tags();
    }

    fn add_verdict(&mut self, incident: &Incident, standing: Standing) {
        let verdicts = &mut self.verdicts;
        *match (incident.verdict, standing) {
            (Some(Verdict::FalseAlarm), _) => &mut verdicts.false_alarm,
            (Some(Verdict::SomeoneElse), _) => &mut verdicts.someone_else,
            (Some(Verdict::Television), _) => &mut verdicts.television,
            (_, Standing::LeftOut) => return,
            (_, Standing::Away) => &mut self.heard_while_away,
            (_, Standing::OnlySeen) if incident.silent => &mut verdicts.silent,
            (_, Standing::OnlySeen) => &mut verdicts.missed_while_not_listening,
            (None, _) => &mut verdicts.unreviewed,
            (Some(Verdict::Right), _) => &mut verdicts.right,
            (Some(Verdict::Missed), _) => &mut verdicts.missed,
        } += 1;
    }

    fn add_days(&mut self, calendar: Calendar<Tally>) {
        let week = Weekday::Monday.cycle_forward().take(7);
        self.hours =
            week.flat_map(|weekday| (0..24).map(move |hour| Hour { weekday, hour, tally: Tally::default() })).collect();
        for day in calendar.into_days() {
            let hours = &mut self.hours[day.date.weekday().to_monday_zero_offset() as usize * 24..];
            hours.iter_mut().zip(day.hours).for_each(|(hour, tally)| hour.tally += tally);
            self.days.push(Day { date: day.date, tally: day.hours.into_iter().sum() });
        }
        self.total = self.days.iter().map(|day| day.tally).sum();
    }
}

/// `observed` is the first instant of the incident that was observed, and how much of it was.
fn standing(incident: &Incident, observed: Option<(i64, i64)>, is_away: impl FnOnce() -> bool) -> Standing {
    let (start_ms, is_seen) = (incident.start.time.as_millisecond(), incident.verdict == Some(Verdict::Missed));
    match observed {
        _ if !incident.is_the_childs() || incident.episodes == 0 && !is_seen => Standing::LeftOut,
        _ if incident.silent => Standing::OnlySeen,
        Some((at_ms, _)) if is_seen && at_ms > start_ms => Standing::OnlySeen,
        // What a caregiver saw can go on after the listening has ended.
        Some((at_ms, length_ms)) if incident.verdict.is_some() => {
            Standing::Counted(at_ms, incident.protest.min(millis(length_ms)))
        }
        Some((at_ms, _)) => Standing::Counted(at_ms, incident.protest),
        None if is_seen => Standing::OnlySeen,
        None if is_away() => Standing::Away,
        None if incident.corrected => Standing::OnlySeen,
        None => Standing::Counted(start_ms, incident.protest),
    }
}

/// None if the journal has only its own.
fn homes(all: Vec<Home>, selection: Selection) -> Vec<HomeTally> {
    let has_several = all.len() > 1;
    let chosen = all.into_iter().filter(|home| has_several && selection.home.is_none_or(|id| id == home.id));
    chosen.map(|home| HomeTally { home, tally: Tally::default() }).collect()
}

fn millis(length_ms: i64) -> Duration {
    Duration::from_millis(length_ms.max(0).cast_unsigned())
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
