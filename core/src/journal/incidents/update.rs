//! Computes again the incidents of the times at which something has changed.

use std::collections::HashSet;
use std::ops::Range;

use rusqlite::{Connection, Result, params};

use super::IS_THE_CHILDS;
use super::compute::{Computed, GAP_MS, Heard, incidents_of};
use crate::Uid;
use crate::journal::columns::{rows, run};
use crate::journal::said::{Kind, Said, Track};
use crate::precursor::{NEAR_AFTER_MS, NEAR_BEFORE_MS};

/// Chooses the incidents of the track `?1, ?2` whose stretch reaches into `?3..?4`. Stretches do not overlap, so only
/// one that begins earlier can.
pub const NEAR: &str = "home = ?1 AND run = ?2 AND stretch_end_ms > ?3 AND stretch_start_ms < ?4 AND stretch_start_ms >=
    coalesce((SELECT max(stretch_start_ms) FROM incidents WHERE home = ?1 AND run = ?2 AND stretch_start_ms <= ?3), ?3)";

/// Call it before each commit that may have changed an episode or something said.
pub fn update(db: &Connection) -> Result<()> {
    let mut stale = joined(rows(db, "SELECT home, run, start_ms, end_ms FROM stale", [], |row| {
        Ok((Track { home: row.get(0)?, run: row.get(1)? }, row.get(2)?..row.get(3)?))
    })?);
    if stale.is_empty() {
        return Ok(());
    }
    // All first, so that rows which have moved can keep their incident's id.
    let sql = format!("DELETE FROM incidents WHERE {NEAR} RETURNING stretch_start_ms, stretch_end_ms");
    for (track, time) in &mut stale {
        let near = params![track.home, track.run, time.start - GAP_MS, time.end + GAP_MS];
        for (start, end) in rows(db, &sql, near, |row| <(i64, i64)>::try_from(row))? {
            *time = time.start.min(start)..time.end.max(end);
        }
    }
    let stale = joined(stale);
    stale.iter().try_for_each(|(track, time)| compute(db, *track, time))?;
    stale.iter().try_for_each(|(track, time)| sort_minutes(db, *track, time))?;
    run(db, "DELETE FROM stale", [])
}

fn joined(mut times: Vec<(Track, Range<i64>)>) -> Vec<(Track, Range<i64>)> {
    times.sort_by_key(|(track, time)| (*track, time.start));
    times.dedup_by(|(track, time), (last_track, last)| {
        let is_near = track == last_track && time.start < last.end + GAP_MS;
        last.end = if is_near { last.end.max(time.end) } else { last.end };
        is_near
    });
    times
}

fn compute(db: &Connection, track: Track, time: &Range<i64>) -> Result<()> {
    let on_track = "home = ?1 AND run = ?2 AND start_ms BETWEEN ?3 AND ?4";
    let mut heard = Heard::all(db, on_track, params![track.home, track.run, time.start, time.end])?;
    // An unsure episode is in no stretch, and so may reach beyond this one.
    let until = heard.iter().map(|it| it.place.span.end).fold(time.end, i64::max);
    let mut said = Said::all(db, on_track, params![track.home, track.run, time.start, until])?;
    said.retain(|it| it.episode.is_some() && it.kind != Kind::Split || it.place.span.start <= time.end);
    let here: HashSet<Uid> = heard.iter().map(|it| it.id).chain(said.iter().map(|it| it.id)).collect();
    said.retain(|it| it.episode.is_none_or(|id| here.contains(&id)));

    let standings: Vec<_> = heard.iter().map(|it| it.standing).collect();
    let belongings: Vec<_> = said.iter().map(|it| it.belonging).collect();
    let is_taken = |id| db.prepare_cached("SELECT 1 FROM incidents WHERE id = ?").and_then(|mut it| it.exists([id]));
    for incident in incidents_of(&mut heard, &mut said, &|id| is_taken(id).unwrap_or(true)) {
        put(db, &incident)?;
    }
    for (Heard { id, standing: now, .. }, _) in heard.iter().zip(standings).filter(|(it, old)| it.standing != *old) {
        let sql = "UPDATE episodes SET incident = ?, verdict = ?, dismissed_until_ms = ? WHERE id = ?";
        run(db, sql, params![now.incident, now.verdict, now.dismissed_until_ms, id])?;
    }
    for (Said { id, belonging: now, .. }, _) in said.iter().zip(belongings).filter(|(it, old)| it.belonging != *old) {
        let sql = "UPDATE said SET incident = ?, shown_on = ?, aside = ? WHERE id = ?";
        run(db, sql, params![now.incident, now.shown_on, now.aside, id])?;
    }
    Ok(())
}

/// A minute near an episode is part of the control unless it is near the child's protest. So the minutes around a false
/// alarm count, as an incident beside one does.
pub(super) fn sort_minutes(db: &Connection, track: Track, time: &Range<i64>) -> Result<()> {
    let sql = format!(
        "UPDATE control SET near_protest = NOT near_protest
         WHERE home = ?1 AND run = ?2 AND at_ms BETWEEN ?5 AND ?6 AND near_protest != EXISTS (
             SELECT 1 FROM incidents WHERE {NEAR} AND {IS_THE_CHILDS}
                 AND at_ms > first_ms - {NEAR_BEFORE_MS} AND at_ms < last_ms + {NEAR_AFTER_MS})"
    );
    let (from, until) = (time.start - NEAR_BEFORE_MS, time.end + NEAR_AFTER_MS);
    run(db, &sql, params![track.home, track.run, from - NEAR_AFTER_MS, until + NEAR_BEFORE_MS, from, until])
}

fn put(db: &Connection, it: &Computed) -> Result<()> {
    run(
        db,
        "INSERT INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            it.id,
            it.place.track.home,
            it.place.track.run,
            it.stretch.start,
            it.stretch.end,
            it.place.span.start,
            it.place.span.end,
            it.span.start,
            it.place.offset_s,
            it.span.end,
            it.corrected,
            it.state,
            it.verdict,
            it.silent,
            it.episodes,
            it.detections,
            it.protest_ms,
            it.kinds,
            it.peak_dbfs,
            it.before.0,
            it.before.1,
            it.before.2,
            it.is_case,
            it.has_record,
        ],
    )
}
