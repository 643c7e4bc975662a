//! What a caregiver can do to incidents: review, add, merge, split and correct them.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::params;

use super::compute::Heard;
use super::update::NEAR;
use crate::journal::said::{Kind, Place, SILENT, Said, Track, withdraw};
use crate::journal::time::{DAY_MS, HOUR_MS, check_past, millis};
use crate::journal::{Home, Journal, JournalError, Selection, Verdict};
use crate::{Moment, Uid};

/// A start that alone would make an incident longer than this is taken for a slip, such as the wrong day.
const LONGEST_IMPLIED_MS: i64 = 6 * HOUR_MS;

/// All that an incident is computed from.
pub(in crate::journal) struct Members {
    /// Its extent before any correction.
    pub place: Place,
    pub heard: Vec<Heard>,
    pub said: Vec<Said>,
}

impl Members {
    fn seen(&self) -> impl Iterator<Item = &Said> {
        self.said.iter().filter(|it| it.kind == Kind::Seen)
    }
}

impl Journal {
    /// Says what these incidents were, or with `None` takes that back. The verdict covers all that has been heard of
    /// them so far, except that confirming an incident leaves alone what was marked as not the child's.
    pub fn review(&mut self, incidents: &[Uid], verdict: Option<Verdict>) -> Result<(), JournalError> {
        let (tx, mut changed) = (self.begin()?, Vec::new());
        for &incident in incidents {
            let members = self.members(incident)?;
            let is_seen = members.seen().next().is_some();
            let Members { place, mut heard, .. } = members;
            match (heard.is_empty(), is_seen) {
                (true, true) if verdict != Some(Verdict::Right) => {
                    let why = "was added as seen, and takes no other verdict; erase what was added if it is wrong";
                    return Err(JournalError::Invalid(format!("incident {incident} {why}")));
                }
                (true, false) if verdict != Some(Verdict::Missed) => {
                    withdraw(&tx, "said", "incident = ?1 AND kind = 'verdict'", [incident])?;
                    verdict.map(|verdict| Said::of_verdict(verdict, place, None).add(&tx)).transpose()?;
                }
                _ => {}
            }
            if verdict == Some(Verdict::Right) && heard.iter().any(Heard::is_the_childs) {
                heard.retain(Heard::is_the_childs);
                heard.iter_mut().for_each(|episode| episode.place.span = episode.judged_span());
            }
            changed.extend(heard);
        }
        self.put_verdicts(&changed, verdict)?;
        self.commit(tx)
    }

    /// Gives `verdict` to every incident of these days that has none, and returns them.
    pub fn review_rest(&mut self, days: impl Into<Selection>, verdict: Verdict) -> Result<Vec<Uid>, JournalError> {
        let unreviewed = self.incidents(days)?.into_iter().filter(|incident| incident.verdict.is_none());
        let ids: Vec<Uid> = unreviewed.map(|incident| incident.id).collect();
        self.review(&ids, Some(verdict)).map(|()| ids)
    }

    /// Adds an incident that was only seen, at any time that is past. It joins the episodes that it covers or lies near,
    /// and the id of the whole is returned. One that was `silent`, such as a shutdown, or while the child was
    /// [away](Self::mark_presence), cannot be what was heard meanwhile, and stays apart.
    pub fn add_incident(
        &mut self,
        start: Moment,
        duration: Option<Duration>,
        silent: bool,
    ) -> Result<Uid, JournalError> {
        let seen = self.add_seen(start, duration, silent)?;
        self.incident_of(seen)
    }

    /// Makes one incident of these, and of any that lie between them. It keeps the id of the first.
    pub fn merge_incidents(&mut self, incidents: &[Uid]) -> Result<Uid, JournalError> {
        let refuse = |why: &str| Err(JournalError::Invalid(why.into()));
        let tx = self.begin()?;
        let mut all =
            incidents.iter().map(|&id| Ok((id, self.members(id)?))).collect::<Result<Vec<_>, JournalError>>()?;
        all.sort_by_key(|(id, members)| (members.place.span.start, *id));
        all.dedup_by_key(|(id, _)| *id);
        let [(first, Members { place: from, .. }), .., (_, Members { place: last, .. })] = &all[..] else {
            return refuse("merging takes at least two different incidents");
        };
        if last.span.start - from.span.start > DAY_MS {
            return refuse("incidents that are more than a day apart cannot be merged");
        }
        // What was only seen can go to any track of its home.
        let heard = all.iter().find(|(_, members)| !members.heard.is_empty());
        let track = heard.map_or(from.track, |(_, members)| members.place.track);
        for (_, members) in all.iter().filter(|(_, members)| members.place.track != track) {
            if !members.heard.is_empty() || members.place.track.home != track.home {
                return refuse("incidents from different homes, or from different piped recordings, cannot be merged");
            }
            members.said.iter().try_for_each(|it| it.move_to(&tx, &Place { track, ..it.place.clone() }))?;
        }
        let end = all.iter().map(|(_, members)| members.place.span.end).fold(last.span.end, i64::max);
        let place = Place { track, ..from.with_span(from.span.start..end) };
        self.withdraw_splits(&place.with_span(from.span.start..last.span.start))?;
        let merge = Said::new(Kind::Merge, "", place, None);
        merge.add(&tx)?;
        for table in ["episodes", "said"] {
            let sql = format!("UPDATE {table} SET incident = ? WHERE incident = ?");
            all.iter().try_for_each(|(id, _)| tx.execute(&sql, [first, id]).map(drop))?;
        }
        self.commit_and_find(tx, merge.id)
    }

    /// Makes a new incident of the episodes that began at `at` or later, and returns it. What was written about an episode
    /// stays with it, and what was written about the whole stays with the earlier part.
    pub fn split_incident(&mut self, incident: Uid, at: Timestamp) -> Result<Uid, JournalError> {
        let (tx, members) = (self.begin()?, self.members(incident)?);
        let heard = members.heard.iter().map(|it| (it.id, &it.place.span));
        let mut spans: Vec<_> = heard.chain(members.seen().map(|it| (it.id, &it.place.span))).collect();
        spans.sort_by_key(|(_, span)| span.start);
        let (earlier, later) = spans.split_at(spans.partition_point(|(_, span)| span.start < at.as_millisecond()));
        let end = |part: &[(Uid, &std::ops::Range<i64>)]| part.iter().map(|(_, span)| span.end).max();
        let (Some(earlier_end), Some(later_end)) = (end(earlier), end(later)) else {
            let why = "needs an episode before that time, and one that begins at it or later";
            return Err(JournalError::Invalid(format!("to be split, incident {incident} {why}")));
        };
        let (episode, cut) = (later[0].0, later[0].1.start);
        let later_place = members.place.with_span(cut..later_end);
        for one in members.said.iter().filter(|it| it.episode.is_none() && it.kind != Kind::Seen) {
            let span = &one.place.span;
            match one.kind {
                _ if span.start >= cut || span.end < cut => {}
                Kind::End if one.time_ms > Some(cut) => one.move_to(&tx, &later_place)?,
                Kind::End => one.withdraw(&tx)?,
                _ => one.move_to(&tx, &one.place.with_span(span.start..earlier_end.clamp(span.start, cut - 1)))?,
            }
        }
        // It may have been merged over a long pause.
        Said::new(Kind::Merge, "", later_place, None).add(&tx)?;
        let split = Said::new(Kind::Split, "", members.place.with_span(cut..cut), Some(episode));
        split.add(&tx)?;
        self.commit_and_find(tx, split.id)
    }

    /// Sets when an incident really began, how long it really lasted, or both. With neither, it goes by its episodes
    /// again. Without a `duration`, its end stays where it is. Its seconds of protest stay as they were heard, and it takes
    /// in no other incident. One that was only seen is moved, as if it had been added at that time.
    pub fn correct_incident(
        &mut self,
        id: Uid,
        start: Option<Timestamp>,
        duration: Option<Duration>,
    ) -> Result<(), JournalError> {
        let (tx, old, members) = (self.begin()?, self.incident(id)?, self.members(id)?);
        let old_start_ms = old.start.time.as_millisecond();
        let start_ms = start.map_or(old_start_ms, |start| start.as_millisecond());
        start.into_iter().try_for_each(|time| check_past(Moment { time, ..old.start }))?;
        // One of unknown length keeps that.
        let old_end_ms = old.duration.map_or(start_ms, |duration| old_start_ms + millis(duration));
        let end_ms = duration.map(checked_ms).transpose()?.map_or(old_end_ms, |length| start_ms + length);
        let longest_ms = LONGEST_IMPLIED_MS.max(old_end_ms - old_start_ms);
        if duration.is_none() && !(0..=longest_ms).contains(&(end_ms - start_ms)) {
            let why = "would end before it begins, or last more than six hours; give its length too";
            return Err(JournalError::Invalid(format!("incident {id} {why}")));
        }
        let is_undone = start.is_none() && duration.is_none();
        let is_only_seen = members.heard.is_empty() && members.seen().count() == 1;
        let is_replaced = |it: &&Said| match it.kind {
            Kind::Start => is_undone || is_only_seen || start.is_some(),
            Kind::End => is_undone || is_only_seen || duration.is_some(),
            Kind::Moved => is_undone,
            _ => false,
        };
        members.said.iter().filter(is_replaced).try_for_each(|it| it.withdraw(&tx))?;

        let (place, moved) = (&members.place, members.said.iter().find(|it| it.kind == Kind::Moved));
        let correction = |kind, value: String, place, time_ms| Said {
            time_ms: Some(time_ms),
            ..Said::new(kind, value, place, None)
        };
        if is_undone {
            if let Some((moved, (start_ms, length))) =
                moved.and_then(|it| Some((it, it.time_ms.zip(it.value.parse::<i64>().ok())?)))
            {
                self.move_seen(&members, &moved.place, start_ms..start_ms + length)?;
            }
        } else if is_only_seen {
            self.move_seen(&members, place, start_ms..end_ms)?;
            let length = (place.span.end - place.span.start).to_string();
            let first_move = correction(Kind::Moved, length, place.with_span(start_ms..end_ms), place.span.start);
            moved.is_none().then(|| first_move.add(&tx)).transpose()?;
        } else {
            start.map(|_| correction(Kind::Start, String::new(), place.clone(), start_ms).add(&tx)).transpose()?;
            let is_given = duration.is_some() || old.duration.is_none();
            is_given.then(|| correction(Kind::End, String::new(), place.clone(), end_ms).add(&tx)).transpose()?;
        }
        self.commit(tx)
    }

    pub(in crate::journal) fn add_seen(
        &self,
        start: Moment,
        duration: Option<Duration>,
        silent: bool,
    ) -> Result<Uid, JournalError> {
        check_past(start)?;
        let (tx, start_ms) = (self.begin()?, start.time.as_millisecond());
        let span = start_ms..start_ms + duration.map(checked_ms).transpose()?.unwrap_or(0);
        let run = match silent || self.presence(Home::HERE)?.is_away(start.local_ms()) {
            true => Track::APART,
            false => self.run_heard_in(&span)?,
        };
        let place = Place { track: Track { run, ..Track::HERE }, span, offset_s: start.utc_offset_seconds };
        self.withdraw_splits(&place)?;
        let seen = Said::new(Kind::Seen, if silent { SILENT } else { "" }, place, None);
        seen.add(&tx)?;
        self.commit(tx).map(|()| seen.id)
    }

    pub(in crate::journal) fn members(&self, incident: Uid) -> Result<Members, JournalError> {
        let sql = "SELECT home, run, first_ms, last_ms, offset_s FROM incidents WHERE id = ?";
        let place = self.rows(sql, [incident], |row| Place::read(row, 0))?.pop();
        Ok(Members {
            place: place.ok_or_else(|| JournalError::NoSuchIncident(incident.to_string()))?,
            heard: Heard::all(&self.db, "incident = ?", [incident])?,
            said: Said::all(&self.db, "incident = ?", [incident])?,
        })
    }

    /// True time, unless only a piped recording has an incident in `span`.
    fn run_heard_in(&self, span: &std::ops::Range<i64>) -> Result<i64, JournalError> {
        let runs = self.rows("SELECT DISTINCT run FROM incidents WHERE home = 0 AND run >= 0", [], |row| row.get(0))?;
        let mut near = self.db.prepare_cached(&format!("SELECT 1 FROM incidents WHERE {NEAR}"))?;
        for run in runs {
            if near.exists(params![Home::HERE, run, span.start - 1, span.end + 1])? {
                return Ok(run);
            }
        }
        Ok(0)
    }

    /// Moves the seen incident at `from`, with all that was said of it.
    fn move_seen(&self, members: &Members, from: &Place, to: std::ops::Range<i64>) -> Result<(), JournalError> {
        self.unteach_left_behind(&from.span, &to)?;
        let seen = members.seen().find(|it| it.place == *from).map(|it| it.id);
        let is_of_it = |it: &&Said| match it.episode {
            _ if it.kind == Kind::Seen => Some(it.id) == seen,
            _ if it.kind == Kind::Split => false,
            None => members.heard.is_empty() && members.seen().count() == 1 || it.place == *from,
            episode => episode == seen,
        };
        members.said.iter().filter(is_of_it).try_for_each(|it| it.move_to(&self.db, &from.with_span(to.clone())))?;
        Ok(withdraw(&self.db, "said", "kind = 'split' AND episode = ?1", [seen])?)
    }

    /// Those after the start of `place`, up to its end.
    fn withdraw_splits(&self, Place { track, span, .. }: &Place) -> rusqlite::Result<()> {
        let within = "kind = 'split' AND home = ?1 AND run = ?2 AND start_ms > ?3 AND start_ms <= ?4";
        withdraw(&self.db, "said", within, (track.home, track.run, span.start, span.end))
    }

    /// Returns the incident that something said has become part of.
    fn commit_and_find(&self, tx: rusqlite::Transaction<'_>, said: Uid) -> Result<Uid, JournalError> {
        super::update(&tx)?;
        let incident = tx.query_row("SELECT incident FROM said WHERE id = ?", [said], |row| row.get(0))?;
        self.commit(tx).map(|()| incident)
    }
}

fn checked_ms(duration: Duration) -> Result<i64, JournalError> {
    let too_long = || JournalError::Invalid("an incident cannot last more than a day".into());
    Some(millis(duration)).filter(|&length| length <= DAY_MS).ok_or_else(too_long)
}
