//! One record from several homes: merges another device's journal into this one.
//!
//! Every row has an id that no other device makes, so a merge adds the rows that are new. It leaves out what was erased
//! here, and follows the other's edits, but never its erasures.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, params, params_from_iter};

use super::columns::{rows, run};
use super::import::{SAID_OF_RECORDING, set_start};
use super::incidents::{self, tidy};
use super::time::Timeline;
use super::{Journal, JournalError, file, piped};
use crate::Uid;
use crate::text::say;

const LONGEST_NAME: usize = 60;
const TABLES_WITH_HOME: [&str; 6] = ["recordings", "episodes", "said", "spans", "alerts", "control"];

/// A place with a journal of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home {
    /// Names it in this journal.
    pub id: Uid,
    /// What the family calls it.
    pub name: Option<String>,
}

impl Home {
    /// The home of this device.
    pub const HERE: Uid = Uid(0);

    /// Its name, or words for one that has none.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => name.clone(),
            None if self.id == Self::HERE => say!("homes-here"),
            None => say!("homes-other", id = &self.id.to_string()[..4]),
        }
    }
}

/// What [`Journal::merge`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Merged {
    /// The other device's home. It is [`Home::HERE`] for a copy of this journal.
    pub home: Uid,
    /// How many episodes were new.
    pub episodes: u32,
    /// How many things that caregivers said were.
    pub entries: u32,
}

impl Journal {
    /// This home, and then those that have been merged in.
    pub fn homes(&self) -> Result<Vec<Home>, JournalError> {
        self.rows("SELECT home, name FROM homes ORDER BY home != 0, home", [], |row| {
            Ok(Home { id: row.get(0)?, name: row.get(1)? })
        })
    }

    /// Gives a home a name that no other has.
    pub fn name_home(&mut self, home: Uid, name: &str) -> Result<(), JournalError> {
        let (tx, name) = (self.begin()?, tidy(name));
        let is_its_name =
            |other: &Home| other.name.as_ref().is_some_and(|its| its.to_lowercase() == name.to_lowercase());
        let why = if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            format!("a home's name must have 1 to {LONGEST_NAME} characters")
        } else if self.homes()?.iter().any(|other| other.id != home && is_its_name(other)) {
            format!("another home is called {name:?}")
        } else if tx.execute("UPDATE homes SET name = ? WHERE home = ?", params![name, home])? == 0 {
            format!("the journal has no home {home}")
        } else {
            return self.commit(tx);
        };
        Err(JournalError::Invalid(why))
    }

    /// Merges in the journal at `path`, of any version, wholly or not at all. That file is only read, and may be in use.
    /// Merging again, in either direction, adds only what is new.
    pub fn merge(&mut self, path: impl AsRef<Path>) -> Result<Merged, JournalError> {
        let theirs = file::copy_into_memory(path.as_ref())?;
        for (listener, began_ms) in rows(&theirs, "SELECT listener, began_ms FROM piped", [], |row| row.try_into())? {
            // Its times are not final yet.
            piped::discard(&theirs, listener, began_ms)?;
        }
        let tx = self.begin()?;
        let home = take_homes(&tx, &theirs)?;
        take_recordings(&tx, &theirs, home)?;
        follow_edits(&tx, &theirs)?;
        let episodes = take_heard(&tx, &theirs)?;
        let has_its_episode =
            "episode IS NULL OR kind = 'split' OR EXISTS (SELECT 1 FROM episodes WHERE id = new.episode)
                               OR NOT EXISTS (SELECT 1 FROM gone WHERE id = new.episode) AND NOT is_of_heard";
        let entries = Rows {
            table: "said",
            columns: "id, kind, value, home, run, start_ms, offset_s, end_ms, time_ms, episode, written_ms, moves, incident",
            more: ", episode IN (SELECT id FROM episodes) AS is_of_heard",
            wanted: has_its_episode,
            newer: "UPDATE SET run = excluded.run, start_ms = excluded.start_ms, end_ms = excluded.end_ms,
                        moves = excluded.moves WHERE excluded.moves > moves",
        }
        .copy(&tx, &theirs)?;
        take_spans(&tx, &theirs)?;
        self.commit(tx).map(|()| Merged { home, episodes, entries })
    }
}

/// Gives their rows the numbers that their homes have here, and returns that of their own.
fn take_homes(ours: &Connection, theirs: &Connection) -> Result<Uid, JournalError> {
    let mut numbers = Vec::new();
    let sql = "SELECT home, id, name FROM homes ORDER BY home != 0";
    for (home, id, name) in rows(theirs, sql, [], |row| <(Uid, Uid, Option<String>)>::try_from(row))? {
        let by_id = ours.query_row("SELECT home FROM homes WHERE id = ?", [id], |row| row.get(0)).optional()?;
        let known = if by_id.is_some() { by_id } else { home_with_same_rows(ours, theirs, home)? };
        let sql =
            "INSERT INTO homes SELECT ?1, ?2, iif(EXISTS (SELECT 1 FROM homes WHERE name = ?3), NULL, ?3) WHERE true
                   ON CONFLICT DO UPDATE SET name = coalesce(name, excluded.name)";
        run(ours, sql, params![known.unwrap_or(id), id, name])?;
        numbers.push((home, known.unwrap_or(id)));
    }
    let cases: String = numbers
        .iter()
        .map(|(from, to)| format!(" WHEN {} THEN {}", from.0.cast_signed(), to.0.cast_signed()))
        .collect();
    let own = numbers.first().ok_or_else(|| JournalError::Damaged("the other journal has no home".into()))?.1;
    for table in TABLES_WITH_HOME {
        theirs.execute(&format!("UPDATE {table} SET home = CASE home{cases} ELSE home END"), [])?;
    }
    Ok(own)
}

/// A journal of an earlier version gets a new id each time that it is read, so it is known by its rows.
fn home_with_same_rows(ours: &Connection, theirs: &Connection, home: Uid) -> rusqlite::Result<Option<Uid>> {
    for table in ["spans", "episodes", "seen"] {
        let mut lookup = ours.prepare(&format!("SELECT home FROM {table} WHERE id = ?"))?;
        for id in rows(theirs, &format!("SELECT id FROM {table} WHERE home = ?"), [home], |row| row.get::<_, Uid>(0))? {
            if let Some(home) = lookup.query_row([id], |row| row.get(0)).optional()? {
                return Ok(Some(home));
            }
        }
    }
    Ok(None)
}

/// Gives their rows the keys that their recordings have here. A recording that both have has the start that its own home
/// gave it, and one that both added is ours.
fn take_recordings(ours: &Connection, theirs: &Connection, their_home: Uid) -> rusqlite::Result<()> {
    let mut keys = HashMap::new();
    let sql = "SELECT id, content_hash, start_ms, home FROM recordings";
    for (key, hash, start_ms, home) in rows(theirs, sql, [], |row| <(i64, String, i64, Uid)>::try_from(row))? {
        let sql = "INSERT INTO recordings (content_hash, start_ms, home) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET home = home RETURNING id, start_ms, home";
        let (our_key, our_start_ms, our_home) =
            ours.query_row(sql, params![hash, start_ms, home], |row| <(i64, i64, Uid)>::try_from(row))?;
        keys.insert(key, our_key);
        if our_home == their_home && our_home != Home::HERE {
            set_start(ours, our_key, start_ms)?;
        } else {
            set_start(theirs, key, our_start_ms)?;
        }
        if our_home == home {
            continue;
        }
        run(theirs, &format!("UPDATE said SET home = ?2 WHERE {SAID_OF_RECORDING}"), (key, our_home))?;
        for table in ["episodes", "spans"] {
            run(theirs, &format!("UPDATE {table} SET home = ?2 WHERE recording = ?1"), (key, our_home))?;
        }
        run(theirs, "DELETE FROM control WHERE recording = ?", [key])?;
        let sql = "SELECT id, start_ms, end_ms FROM episodes WHERE recording = ?";
        for (id, start_ms, end_ms) in rows(ours, sql, [our_key], |row| <(Uid, i64, i64)>::try_from(row))? {
            let same = "FROM episodes WHERE recording = ?1 AND start_ms < ?3 AND end_ms > ?2";
            let sql = format!("UPDATE said SET episode = ?4 WHERE episode IN (SELECT id {same})");
            run(theirs, &sql, (key, start_ms, end_ms, id))?;
            run(theirs, &format!("DELETE {same}"), (key, start_ms, end_ms))?;
        }
    }
    // By way of negative keys, so that no row is changed twice.
    for table in ["episodes", "spans", "control"] {
        for (key, our_key) in &keys {
            run(theirs, &format!("UPDATE {table} SET recording = ? WHERE recording = ?"), [-our_key, *key])?;
        }
        run(theirs, &format!("UPDATE {table} SET recording = -recording WHERE recording < 0"), [])?;
    }
    Ok(())
}

fn follow_edits(ours: &Connection, theirs: &Connection) -> rusqlite::Result<()> {
    for id in rows(theirs, "SELECT id FROM gone WHERE withdrawn", [], |row| row.get::<_, Uid>(0))? {
        if ours.prepare_cached("INSERT INTO gone VALUES (?, 1) ON CONFLICT DO NOTHING")?.execute([id])? > 0 {
            run(ours, "DELETE FROM said WHERE id = ?", [id])?;
            run(ours, "DELETE FROM control WHERE id = ?", [id])?;
            run(
                ours,
                "DELETE FROM episodes WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM said WHERE episode = ?1)",
                [id],
            )?;
        }
    }
    Ok(())
}

/// Returns how many episodes were new.
fn take_heard(ours: &Connection, theirs: &Connection) -> rusqlite::Result<u32> {
    let not_in_a_hole = "NOT EXISTS (SELECT 1 FROM holes WHERE home = new.home AND new.start_ms < end_ms
                             AND new.start_ms >= start_ms AND (unheard OR recording = new.recording))";
    // Only its own listener can go on with it. Another home's embeddings would teach this microphone nothing true.
    theirs.execute_batch(
        "UPDATE episodes SET state = 'interrupted' WHERE state = 'open';
         DELETE FROM embeddings WHERE episode NOT IN (SELECT id FROM episodes WHERE home = 0)",
    )?;
    let episodes = Rows {
        table: "episodes",
        columns: "id, home, run, recording, start_ms, offset_s, end_ms, state, confidence, probability, unsure, kind,
                  peak_dbfs, before_dbfs, rise_db, sounds_before, levels, incident",
        more: "",
        wanted: not_in_a_hole,
        newer: "UPDATE SET end_ms = excluded.end_ms, state = excluded.state, confidence = excluded.confidence,
                    probability = excluded.probability, unsure = excluded.unsure, kind = excluded.kind,
                    peak_dbfs = excluded.peak_dbfs, levels = excluded.levels
                WHERE state = 'interrupted' AND excluded.start_ms = start_ms
                    AND (excluded.end_ms, excluded.state = 'closed') > (end_ms, false)",
    };
    let added = episodes.copy(ours, theirs)?;
    for table in [
        Rows {
            table: "embeddings",
            columns: "episode, model_hash, vector, inputs",
            more: ", episode AS id",
            wanted: "EXISTS (SELECT 1 FROM episodes WHERE id = new.episode)",
            newer: "NOTHING",
        },
        Rows {
            table: "alerts",
            columns: "id, home, start_ms, offset_s, episode, body, acknowledged_ms, counted_as",
            more: ", NULL AS recording",
            wanted: &format!("{not_in_a_hole} AND NOT EXISTS (SELECT 1 FROM gone WHERE id = new.episode)"),
            newer: "UPDATE SET acknowledged_ms = excluded.acknowledged_ms WHERE acknowledged_ms IS NULL",
        },
        Rows {
            table: "decisions",
            columns: "alert, participant, number, message, message_probability, treated, probability, outcome_minutes",
            more: ", alert AS id",
            wanted: "EXISTS (SELECT 1 FROM alerts WHERE id = new.alert)",
            newer: "NOTHING",
        },
        Rows {
            table: "control",
            columns: "id, home, run, recording, hour, at_ms, minutes, with_sound, near_protest",
            more: "",
            wanted: "true",
            newer: "UPDATE SET minutes = excluded.minutes, with_sound = excluded.with_sound WHERE excluded.minutes > minutes",
        },
    ] {
        table.copy(ours, theirs)?;
    }
    incidents::update(ours).map(|()| added)
}

/// Spans grow, and erasing cuts them, so they are merged by their time and not by their ids.
fn take_spans(ours: &Connection, theirs: &Connection) -> rusqlite::Result<()> {
    for (home, hearing) in
        rows(theirs, "SELECT DISTINCT home, hearing FROM spans", [], |row| <(Uid, String)>::try_from(row))?
    {
        let sql = "SELECT start_ms, end_ms FROM spans WHERE home = ?1 AND hearing = ?2
                   UNION ALL SELECT start_ms, end_ms FROM holes WHERE home = ?1 AND unheard ORDER BY 1";
        let known = Timeline::of(rows(ours, sql, (home, &hearing), |row| Ok(row.get(0)?..row.get(1)?))?);
        let sql =
            "SELECT id, start_ms, end_ms, offset_s, recording, detector FROM spans WHERE home = ? AND hearing = ?";
        for (id, start, end, offset_s, recording, detector) in
            rows(theirs, sql, (home, &hearing), |row| <(Uid, i64, i64, i32, Option<i64>, Option<Uid>)>::try_from(row))?
        {
            for part in known.outside(&(start..end)) {
                let sql = "INSERT INTO spans (id, home, hearing, start_ms, end_ms, offset_s, recording, detector, state)
                           VALUES (iif(EXISTS (SELECT 1 FROM spans WHERE id = ?1), random(), ?1), ?, ?, ?, ?, ?, ?, ?, 'closed')";
                run(ours, sql, params![id, home, hearing, part.start, part.end, offset_s, recording, detector])?;
            }
        }
    }
    // One whose days were erased here.
    let sql = "DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM spans WHERE recording = recordings.id)
                   AND NOT EXISTS (SELECT 1 FROM episodes WHERE recording = recordings.id)";
    run(ours, sql, [])
}

/// The rows of one table that are not gone from here.
struct Rows<'a> {
    table: &'a str,
    columns: &'a str,
    /// Further values that `wanted` needs.
    more: &'a str,
    /// A condition on the row, which it calls `new`.
    wanted: &'a str,
    /// What to do with a row that is here already.
    newer: &'a str,
}

impl Rows<'_> {
    /// Returns how many rows were new.
    fn copy(&self, ours: &Connection, theirs: &Connection) -> rusqlite::Result<u32> {
        let Self { table, columns, more, wanted, newer } = self;
        let count = || ours.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, u32>(0));
        let (before, mut read) = (count()?, theirs.prepare(&format!("SELECT {columns}{more} FROM {table}"))?);
        let row: Vec<String> = (0..read.column_count())
            .map(|place| Ok(format!("? AS {}", read.column_name(place)?)))
            .collect::<rusqlite::Result<_>>()?;
        let mut write = ours.prepare(&format!(
            "INSERT INTO {table} ({columns}) SELECT {columns} FROM (SELECT {}) AS new
             WHERE NOT EXISTS (SELECT 1 FROM gone WHERE id = new.id) AND ({wanted}) ON CONFLICT DO {newer}",
            row.join(", ")
        ))?;
        let mut all = read.query([])?;
        while let Some(values) = all.next()? {
            let values =
                (0..row.len()).map(|place| values.get::<_, Value>(place)).collect::<rusqlite::Result<Vec<_>>>()?;
            write.execute(params_from_iter(values))?;
        }
        Ok(count()? - before)
    }
}
