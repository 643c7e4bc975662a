//! Moves what caregivers said out of the tables of version 3, so that each incident is computed as it was stored.

use std::collections::HashMap;

use rusqlite::{Connection, Result, params};

use super::Verdict;
use super::columns::{Stored, rows, run};
use super::days::place_of_day;
use super::incidents::{GAP_MS, is_the_childs};
use super::said::{Belonging, Kind, Place, SILENT, Said, Track};
use crate::Uid;

/// An episode of version 3, which may be a seen incident.
struct Old {
    id: Uid,
    place: Place,
    /// Versions 1 and 2 had no incidents.
    incident: Option<Uid>,
    verdict: Option<Verdict>,
    silent: bool,
    note: String,
}

/// Call it right after `schema-4.sql`.
pub(super) fn from_version_3(db: &Connection) -> Result<()> {
    db.execute_batch(&format!(
        "UPDATE episodes SET run = piped_ms FROM old_incidents WHERE old_incidents.id = incident AND piped_ms NOT NULL;
         UPDATE episodes SET run = {} WHERE silent AND NOT EXISTS (
             SELECT 1 FROM episodes AS other WHERE other.incident = episodes.incident AND NOT other.silent)",
        Track::APART
    ))?;
    let sql = "SELECT id, home, run, start_ms, end_ms, offset_s, incident, verdict, silent, note FROM episodes
               ORDER BY incident, start_ms, id";
    let old = rows(db, sql, [], |row| {
        let (id, place, incident) = (row.get(0)?, Place::read(row, 1)?, row.get(6)?);
        Ok(Old { id, place, incident, verdict: row.get(7)?, silent: row.get(8)?, note: row.get(9)? })
    })?;
    let mut incidents: Vec<&[Old]> = old.chunk_by(|a, b| a.incident.is_some() && a.incident == b.incident).collect();
    incidents.sort_by_key(|episodes| (episodes[0].place.track, episodes[0].place.span.start));
    let mut reached = HashMap::<i64, i64>::new();
    for episodes in incidents {
        let (first, whole) = (&episodes[0], extent(episodes.iter()));
        let reached = reached.entry(whole.track.run).or_insert(i64::MIN);
        if first.incident.is_some() && whole.span.start < *reached + GAP_MS {
            let cut = whole.with_span(whole.span.start..whole.span.start);
            add(db, first, Said::new(Kind::Split, "", cut, Some(first.id)), 0)?;
        }
        *reached = whole.span.end.max(*reached);
        move_incident(db, episodes, whole)?;
    }
    for (table, kind) in [("day_notes", Kind::DayNote), ("phases", Kind::Phase)] {
        let read = |row: &rusqlite::Row<'_>| <(Stored<jiff::civil::Date>, Option<String>)>::try_from(row);
        for (Stored(day), text) in rows(db, &format!("SELECT * FROM {table}"), [], read)? {
            let said = Said::new(kind, text.unwrap_or_default(), place_of_day(day), None);
            Said { id: Uid::of(&format!("{table} {day} {}", said.value)), ..said }.add_as_of(db, 0)?;
        }
    }
    name_detectors(db)?;
    db.execute_batch(
        "DROP TABLE tags; DROP TABLE old_incidents; DROP TABLE day_notes; DROP TABLE phases;
         DELETE FROM episodes WHERE verdict = 'missed';
         ALTER TABLE episodes DROP COLUMN note; ALTER TABLE episodes DROP COLUMN silent;
         INSERT INTO stale SELECT home, run, start_ms, end_ms FROM episodes",
    )
}

fn move_incident(db: &Connection, episodes: &[Old], whole: Place) -> Result<()> {
    let any_is_the_childs = episodes.iter().any(|it| is_the_childs(it.verdict));
    let own = || episodes.iter().filter(|it| is_the_childs(it.verdict) == any_is_the_childs);
    let (place, first) = (extent(own()), &episodes[0]);
    let mut heard_until = first.place.span.end;
    for old in episodes {
        let of_it = |kind, value: &str| Said::new(kind, value, old.place.clone(), Some(old.id));
        match old.verdict {
            Some(Verdict::Missed) => {
                let seen =
                    Said { id: old.id, episode: None, ..of_it(Kind::Seen, if old.silent { SILENT } else { "" }) };
                Said { belonging: Belonging { incident: old.incident, ..seen.belonging }, ..seen }.add_as_of(db, 0)?;
            }
            Some(verdict) => add(db, old, Said::of_verdict(verdict, old.place.clone(), Some(old.id)), 0)?,
            None => {}
        }
        // What was written about the whole incident was kept on its last episode.
        let is_of_whole = old.incident.is_some() && own().next_back().is_some_and(|last| last.id == old.id);
        let mut words = rows(db, "SELECT kind, tag, id FROM tags WHERE episode = ?", [old.id], |row| row.try_into())?;
        words.extend((!old.note.is_empty()).then(|| (Kind::Note, old.note.clone(), i64::from(is_of_whole))));
        for (kind, value, order) in words {
            add(
                db,
                old,
                if is_of_whole { Said::new(kind, value, place.clone(), None) } else { of_it(kind, &value) },
                order,
            )?;
        }
        if old.place.span.start >= heard_until + GAP_MS {
            add(db, first, Said::new(Kind::Merge, "", whole.clone(), None), 0)?;
        }
        heard_until = heard_until.max(old.place.span.end);
    }
    let sql = "SELECT corrected_start_ms, corrected_end_ms FROM old_incidents WHERE id = ?";
    for (start, end) in rows(db, sql, [first.incident], |row| <(Option<i64>, Option<i64>)>::try_from(row))? {
        for (kind, time_ms) in [(Kind::Start, start), (Kind::End, end)].into_iter().filter(|(_, time)| time.is_some()) {
            add(db, first, Said { time_ms, ..Said::new(kind, "", place.clone(), None) }, 0)?;
        }
    }
    Ok(())
}

/// Its id follows from its content, so that an old journal can be merged into another more than once.
fn add(db: &Connection, from: &Old, said: Said, order: i64) -> Result<()> {
    let kind = crate::text::serde_name(&said.kind);
    let id = Uid::of(&format!("{} {kind} {} {}", from.id, said.time_ms.unwrap_or(0), said.value));
    Said { id, ..said }.add_as_of(db, order)
}

/// There must be at least one.
fn extent<'a>(episodes: impl Iterator<Item = &'a Old>) -> Place {
    let places: Vec<&Place> = episodes.map(|it| &it.place).collect();
    places[0].with_span(places[0].span.start..places.iter().map(|place| place.span.end).fold(i64::MIN, i64::max))
}

/// Earlier releases recorded only the model, and only with each episode. A span without one goes by the next episode.
fn name_detectors(db: &Connection) -> Result<()> {
    let sql = "SELECT start_ms, model_hash FROM episodes JOIN embeddings ON episode = id ORDER BY start_ms";
    let mut models = rows(db, sql, [], |row| Ok((row.get::<_, i64>(0)?, Uid::of(row.get_ref(1)?.as_str()?))))?;
    models.extend(models.last().map(|last| (i64::MAX, last.1)));
    for (span, start_ms) in rows(db, "SELECT id, start_ms FROM spans", [], |row| <(Uid, i64)>::try_from(row))? {
        let next = models.get(models.partition_point(|(heard_ms, _)| *heard_ms < start_ms));
        run(db, "UPDATE spans SET detector = ? WHERE id = ?", params![next.map(|(_, model)| model), span])?;
    }
    Ok(())
}
