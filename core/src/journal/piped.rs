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

pub(super) fn note_lead(db: &Connection, listener: Uid, began: Timestamp, lead: Duration) -> Result<()> {
    run(db, "INSERT OR REPLACE INTO piped VALUES (?, ?, ?)", params![listener, began.as_millisecond(), millis(lead)])
}

/// Does nothing unless this listener's stream was ahead.
pub(super) fn move_back(db: &Connection, listener: Uid) -> Result<()> {
    let sql = "DELETE FROM piped WHERE listener = ? RETURNING began_ms, lead_ms";
    // Its last episodes must have their incidents while they are still known as piped.
    super::incidents::update(db)?;
    let Some(&(began_ms, lead_ms)) =
        rows(db, sql, [listener], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, i64>(1)?)))?.first()
    else {
        return Ok(());
    };
    // What it took over from earlier listeners is older than the run.
    let (own, values) = ("listener = ?1 AND start_ms >= ?2", params![listener, began_ms, lead_ms]);
    run(db, &format!("UPDATE episodes SET moved_ms = ?3 WHERE {own}"), values)?;
    for table in ["episodes", "spans"] {
        run(db, &format!("UPDATE {table} SET start_ms = start_ms - ?3, end_ms = end_ms - ?3 WHERE {own}"), values)?;
    }
    let sql = format!(
        "UPDATE alerts SET start_ms = start_ms - ?3, acknowledged_ms = acknowledged_ms - ?3 WHERE {own} RETURNING body"
    );
    for Stored(alert) in rows(db, &sql, values, |row| row.get::<_, Stored<Alert>>(0))? {
        let time = alert.time.checked_sub(SignedDuration::from_millis(lead_ms)).unwrap_or(alert.time);
        run(
            db,
            "UPDATE alerts SET body = ? WHERE id = ?",
            params![Stored(&Alert { time, ..alert.clone() }), alert.id],
        )?;
    }
    run(
        db,
        "UPDATE control SET hour = hour - ? WHERE listener = ?",
        params![(lead_ms + HOUR_MS / 2) / HOUR_MS, listener],
    )
}
