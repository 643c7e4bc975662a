//! Puts new episodes into incidents, and works out each incident's figures from its episodes.

use std::ops::Range;

use rusqlite::{Connection, Result, params};

use super::is_the_childs;
use crate::Uid;
use crate::episode::INCIDENT_GAP;
use crate::journal::columns::{rows, run};
use crate::journal::records::{Ending, Verdict};
use crate::journal::time::Timeline;
use crate::sound::ProtestKind;

const GAP_MS: i64 = INCIDENT_GAP.as_millis() as i64;

/// Brings the incidents up to date with the episodes. Call it before each commit that may have changed one.
pub fn update(db: &Connection) -> Result<()> {
    // First, so that new episodes meet the incidents as they are now.
    refresh_stale(db)?;
    let sql = "SELECT id, start_ms, end_ms, verdict IS 'missed', piped.began_ms
               FROM episodes INDEXED BY episodes_to_group LEFT JOIN piped USING (listener)
               WHERE incident IS NULL AND (NOT unsure OR verdict IS 'right') ORDER BY piped.began_ms, start_ms";
    let mut groups: Vec<Group> = Vec::new();
    for new in rows(db, sql, [], |row| {
        Ok(Group {
            episodes: vec![row.get(0)?],
            extent: row.get(1)?..row.get(2)?,
            seen: row.get(3)?,
            piped_ms: row.get(4)?,
        })
    })? {
        match groups
            .last_mut()
            .filter(|last| last.piped_ms == new.piped_ms && new.extent.start < last.extent.end + GAP_MS)
        {
            Some(last) => {
                last.episodes.extend(new.episodes);
                (last.extent.end, last.seen) = (last.extent.end.max(new.extent.end), last.seen || new.seen);
            }
            None => groups.push(new),
        }
    }
    groups.iter().try_for_each(|group| group.join(db))?;
    refresh_stale(db)
}

fn refresh_stale(db: &Connection) -> Result<()> {
    for id in rows(db, "SELECT DISTINCT id FROM stale_incidents WHERE id IS NOT NULL", [], |row| row.get(0))? {
        refresh(db, id)?;
    }
    run(db, "DELETE FROM stale_incidents", [])
}

/// Moves the episodes of `other` into `target`.
pub(super) fn absorb(db: &Connection, target: Uid, other: Uid) -> Result<()> {
    // A correction of either still holds at the end that it made the outer one.
    let sql = "UPDATE incidents SET
                   corrected_start_ms = iif(o.start_ms < incidents.start_ms, o.corrected_start_ms, incidents.corrected_start_ms),
                   corrected_end_ms = iif(o.end_ms > incidents.end_ms, o.corrected_end_ms, incidents.corrected_end_ms),
                   start_ms = min(incidents.start_ms, o.start_ms), end_ms = max(incidents.end_ms, o.end_ms),
                   is_split = incidents.is_split OR o.is_split
               FROM incidents AS o WHERE incidents.id = ?1 AND o.id = ?2";
    run(db, sql, [target, other])?;
    run(db, "UPDATE episodes SET incident = ?1 WHERE incident = ?2", [target, other])?;
    run(db, "DELETE FROM incidents WHERE id = ?", [other])
}

/// New episodes that lie close together.
struct Group {
    episodes: Vec<Uid>,
    extent: Range<i64>,
    /// A caregiver has added one of them.
    seen: bool,
    piped_ms: Option<i64>,
}

impl Group {
    /// Joins the nearest incident, and bridges to others, but not over a caregiver's split unless it was seen across it.
    ///
    /// A piped recording has no true time, so what was heard in it joins nothing else.
    fn join(&self, db: &Connection) -> Result<()> {
        let (start, end) = (self.extent.start, self.extent.end);
        let near = rows(
            db,
            "SELECT id, is_split AND NOT (?4 AND first_ms <= ?2 AND last_ms >= ?1) FROM incidents
             WHERE last_ms > ?1 - ?3 AND first_ms < ?2 + ?3 AND (?4 OR piped_ms IS ?5)
             ORDER BY max(first_ms - ?2, ?1 - last_ms, 0), first_ms",
            params![start, end, GAP_MS, self.seen, self.piped_ms],
            |row| Ok((row.get::<_, Uid>(0)?, row.get::<_, bool>(1)?)),
        )?;
        let target = near.first().map_or_else(Uid::random, |(id, _)| *id);
        for (other, _) in near.iter().skip(1).filter(|(_, stays_apart)| !(*stays_apart && near[0].1)) {
            absorb(db, target, *other)?;
        }
        run(
            db,
            "INSERT INTO incidents (id, first_ms, last_ms, piped_ms) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET first_ms = min(first_ms, ?2), last_ms = max(last_ms, ?3),
                 corrected_start_ms = iif(?2 < corrected_start_ms, NULL, corrected_start_ms),
                 corrected_end_ms = iif(?3 > corrected_end_ms, NULL, corrected_end_ms)",
            params![target, start, end, self.piped_ms],
        )?;
        for &episode in &self.episodes {
            run(db, "UPDATE episodes SET incident = ? WHERE id = ?", [target, episode])?;
        }
        run(db, "INSERT INTO stale_incidents VALUES (?)", [target])
    }
}

struct Member {
    extent: Range<i64>,
    offset_s: i32,
    state: Ending,
    verdict: Option<Verdict>,
    silent: bool,
    kind: Option<ProtestKind>,
    peak_dbfs: Option<f32>,
    /// The level before, its rise, and the sounds before.
    before: (Option<f32>, Option<f32>, Option<u16>),
    has_record: bool,
}

fn refresh(db: &Connection, id: Uid) -> Result<()> {
    let sql = "SELECT start_ms, end_ms, offset_s, state, verdict, silent, kind, peak_dbfs, before_dbfs, rise_db,
                   sounds_before, note != '' OR EXISTS (SELECT 1 FROM tags WHERE episode = episodes.id)
               FROM episodes WHERE incident = ? ORDER BY start_ms";
    let all = rows(db, sql, [id], |row| {
        Ok(Member {
            extent: row.get(0)?..row.get(1)?,
            offset_s: row.get(2)?,
            state: row.get(3)?,
            verdict: row.get(4)?,
            silent: row.get(5)?,
            kind: row.get(6)?,
            peak_dbfs: row.get(7)?,
            before: (row.get(8)?, row.get(9)?, row.get(10)?),
            has_record: row.get(11)?,
        })
    })?;
    let any_is_the_childs = all.iter().any(|member| is_the_childs(member.verdict));
    let own: Vec<&Member> = all.iter().filter(|member| is_the_childs(member.verdict) == any_is_the_childs).collect();
    let (Some(first), Some(last)) = (own.first(), own.iter().max_by_key(|member| member.extent.end)) else {
        return run(db, "DELETE FROM incidents WHERE id = ?", [id]);
    };
    let (seen, detected): (Vec<&Member>, Vec<_>) =
        own.iter().partition(|member| member.verdict == Some(Verdict::Missed));
    let verdict = match own.iter().find_map(|member| member.verdict) {
        Some(Verdict::Missed) if !detected.is_empty() => Some(Verdict::Right),
        verdict => verdict,
    };
    let kinds = detected.iter().filter_map(|member| member.kind).fold(0, |bits, kind| bits | 1 << kind as u8);
    let (before_dbfs, rise_db, sounds_before) = detected.first().map(|member| member.before).unwrap_or_default();
    run(
        db,
        "UPDATE incidents SET first_ms = min(?2, coalesce(corrected_start_ms, ?2)),
             last_ms = max(?3, coalesce(corrected_end_ms, ?3)), start_ms = coalesce(corrected_start_ms, ?4),
             end_ms = max(coalesce(corrected_start_ms, ?4), coalesce(corrected_end_ms, ?5)), offset_s = ?6, state = ?7,
             verdict = ?8, silent = ?9, episodes = ?10, protest_ms = ?11, kinds = ?12, peak_dbfs = ?13,
             before_dbfs = ?14, rise_db = ?15, sounds_before = ?16, has_record = ?17
         WHERE id = ?1",
        params![
            id,
            all[0].extent.start,
            all.iter().map(|member| member.extent.end).max(),
            first.extent.start,
            last.extent.end,
            first.offset_s,
            last.state,
            verdict,
            own.iter().all(|member| member.silent),
            detected.len() as u32,
            covered_ms(&detected).max(covered_ms(&seen)),
            kinds,
            detected.iter().filter_map(|member| member.peak_dbfs).reduce(f32::max),
            before_dbfs,
            rise_db,
            sounds_before,
            all.iter().any(|member| member.has_record),
        ],
    )
}

/// The time that these cover with sound. What two listeners both heard counts once.
fn covered_ms(members: &[&Member]) -> i64 {
    let audible = members.iter().filter(|member| !member.silent);
    Timeline::of(audible.map(|member| member.extent.clone())).overlap_ms(&(i64::MIN..i64::MAX))
}
