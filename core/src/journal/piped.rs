//! Keeps a recording that is piped to a listener out of the future.
//!
//! Its stream runs ahead of the clock, and so do its records. When the run ends or its listener dies, they are all moved
//! back, so that the recording ends at that moment.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Result, params};

use super::columns::{Stored, rows, run};
use super::time::{HOUR_MS, millis};
use crate::Uid;
use crate::alerts::Alert;

/// The first sample can be placed this long before its run began, since the stream's time follows the sound card's.
const EARLY_MS: i64 = 1_000;
/// Chooses what the listener `?1` heard in the run that began at `?2`. What it took over from earlier ones is older.
const OWN: &str = "listener = ?1 AND start_ms >= ?2 - 1000";

pub(super) fn note_lead(db: &Connection, listener: Uid, began: Timestamp, lead: Duration) -> Result<()> {
    let run_values = (listener, began.as_millisecond());
    if !db.prepare_cached("SELECT 1 FROM piped WHERE listener = ?")?.exists([listener])? {
        // What was written before the lead showed belongs to the recording too.
        let heard = format!("FROM episodes WHERE {OWN} AND run = 0");
        let sql = format!(
            "UPDATE said SET run = ?2 WHERE episode IN (SELECT id {heard})
                 OR run = 0 AND start_ms >= ?2 - {EARLY_MS} AND incident IN (SELECT incident {heard})
                     AND (episode IS NULL OR episode IN (SELECT id FROM seen))"
        );
        run(db, &sql, run_values)?;
        run(db, &format!("UPDATE episodes SET run = ?2 WHERE id IN (SELECT id {heard})"), run_values)?;
        run(db, "UPDATE control SET run = ?2 WHERE listener = ?1", run_values)?;
    }
    run(db, "INSERT OR REPLACE INTO piped VALUES (?, ?, ?)", (listener, run_values.1, millis(lead)))
}

/// Removes all that a listener wrote in the run that began at `began_ms`.
pub(super) fn discard(db: &Connection, listener: Uid, began_ms: i64) -> Result<()> {
    let (heard, values) = (format!("FROM episodes WHERE {OWN} AND run IN (0, ?2)"), (listener, began_ms));
    run(db, &format!("DELETE FROM said WHERE episode IN (SELECT id {heard})"), values)?;
    run(db, &format!("DELETE {heard}"), values)?;
    run(db, &format!("DELETE FROM spans WHERE {OWN}"), values)?;
    run(db, "DELETE FROM alerts WHERE listener = ?1 AND start_ms >= ?2", values)?;
    ["control", "piped"]
        .iter()
        .try_for_each(|table| run(db, &format!("DELETE FROM {table} WHERE listener = ?"), [listener]))
}

/// Does nothing unless this listener's stream was ahead.
pub(super) fn move_back(db: &Connection, listener: Uid) -> Result<()> {
    let sql = "DELETE FROM piped WHERE listener = ? RETURNING began_ms, lead_ms";
    let Some(&(began_ms, lead_ms)) = rows(db, sql, [listener], |row| <(i64, i64)>::try_from(row))?.first() else {
        return Ok(());
    };
    let (values, earlier) = (params![listener, began_ms, lead_ms], "start_ms = start_ms - ?3, end_ms = end_ms - ?3");
    let of_run = format!("home = 0 AND run = ?2 AND start_ms >= ?2 - {EARLY_MS}");
    run(db, &format!("UPDATE episodes SET {earlier}, moved_ms = ?3 WHERE {of_run}"), values)?;
    run(db, &format!("UPDATE said SET {earlier}, time_ms = time_ms - ?3 WHERE {of_run}"), values)?;
    run(db, &format!("UPDATE spans SET {earlier} WHERE {OWN}"), values)?;
    let sql = "UPDATE alerts SET start_ms = start_ms - ?3, acknowledged_ms = acknowledged_ms - ?3
               WHERE listener = ?1 AND start_ms >= ?2 RETURNING body";
    for Stored(alert) in rows(db, sql, values, |row| row.get::<_, Stored<Alert>>(0))? {
        let time = alert.time.checked_sub(SignedDuration::from_millis(lead_ms)).unwrap_or(alert.time);
        run(
            db,
            "UPDATE alerts SET body = ? WHERE id = ?",
            params![Stored(&Alert { time, ..alert.clone() }), alert.id],
        )?;
    }
    run(
        db,
        "UPDATE control SET hour = hour - ?, at_ms = at_ms - ? WHERE listener = ?",
        params![(lead_ms + HOUR_MS / 2) / HOUR_MS, lead_ms, listener],
    )
}
