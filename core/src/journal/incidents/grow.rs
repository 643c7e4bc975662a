//! Extends an incident by its latest episode, without reading the earlier ones.
//!
//! A listener writes about once a second, and hours of crying are thousands of episodes. This is only a shortcut to what
//! [`update`](super::update) would compute, and leaves to it every incident about which something has been said.

use rusqlite::{Connection, Result, named_params};

use super::compute::{GAP_MS, Heard};
use super::update::sort_minutes;
use crate::Uid;
use crate::journal::columns::{Stored, rows, run};

/// Lets `write` add or change the episode `id`, and brings its incident up to date if that has only grown.
pub fn grow(db: &Connection, id: Uid, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let read = || Heard::all(db, "id = ?", [id]).map(|mut found| found.pop());
    let (was_stale, old) = (db.prepare_cached("SELECT 1 FROM stale")?.exists([])?, read()?);
    write()?;
    let Some(new) = read()?.filter(|_| !was_stale) else { return Ok(()) };
    let is_judged = db.prepare_cached("SELECT 1 FROM said WHERE episode = ?")?.exists([id])?;
    let counted = old.as_ref().filter(|old| !old.unsure);
    let is_current = !is_judged && if new.unsure { counted.is_none() } else { extend(db, counted, &new)? };
    if is_current { run(db, "DELETE FROM stale", []) } else { Ok(()) }
}

/// Whether `new` could be added to the end of an incident, in place of the `old` state that it was counted in.
fn extend(db: &Connection, old: Option<&Heard>, new: &Heard) -> Result<bool> {
    let (track, span) = (new.place.track, &new.place.span);
    let has_only_grown = |old: &Heard| {
        old.place.span.start == span.start && old.place.span.end <= span.end && old.peak_dbfs <= new.peak_dbfs
    };
    if !old.is_none_or(has_only_grown) {
        return Ok(false);
    }
    let sql = format!(
        "UPDATE incidents SET stretch_end_ms = :end, last_ms = :end, end_ms = :end, state = :state,
             episodes = episodes + (:old_end IS NULL), protest_ms = protest_ms + :end - max(:start, last_ms),
             kinds = kinds | :kinds, peak_dbfs = coalesce(max(peak_dbfs, :peak), peak_dbfs, :peak)
         WHERE id = (SELECT id FROM incidents WHERE home = :home AND run = :run ORDER BY stretch_start_ms DESC LIMIT 1)
             AND first_ms < :start AND :start < last_ms + {GAP_MS} AND coalesce(last_ms = :old_end, last_ms <= :start)
             AND NOT EXISTS (SELECT 1 FROM said WHERE home = :home AND run = :run AND start_ms >= stretch_start_ms)
             AND NOT EXISTS (SELECT 1 FROM episodes WHERE home = :home AND run = :run AND start_ms >= :start AND id != :id)
             AND (:lost_kind IS NULL
                 OR EXISTS (SELECT 1 FROM episodes WHERE incident = incidents.id AND kind = :lost_kind))
         RETURNING id"
    );
    let values = named_params! {
        ":id": new.id,
        ":home": track.home,
        ":run": track.run,
        ":start": span.start,
        ":end": span.end,
        ":old_end": old.map(|old| old.place.span.end),
        ":state": new.state,
        ":peak": new.peak_dbfs,
        ":kinds": new.kind.map_or(0, |kind| 1 << kind as u8),
        ":lost_kind": old.and_then(|old| old.kind).filter(|kind| new.kind != Some(*kind)).map(Stored),
    };
    let Some(incident) = rows(db, &sql, values, |row| row.get::<_, Uid>(0))?.pop() else { return Ok(false) };
    run(db, "UPDATE episodes SET incident = ? WHERE id = ?", [incident, new.id])?;
    sort_minutes(db, track, span).map(|()| true)
}
