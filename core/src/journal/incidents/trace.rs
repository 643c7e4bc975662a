//! What can be shown of an incident without its audio.

use crate::Uid;
use crate::journal::columns::Stored;
use crate::journal::{DAY_MS, Journal, JournalError};
use crate::precursor::{Ambient, NEAR_AFTER_MS, Sounds};

/// How loud an incident was over time, and what else was heard.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Trace {
    /// For each second from the start of its first episode to the end of its last, the level in dBFS if protest was heard.
    /// An episode of an earlier release has its highest level throughout.
    pub levels: Vec<Option<f32>>,
    /// The other sounds from shortly before it until shortly after.
    pub sounds: Sounds,
}

impl Journal {
    /// The trace of the episodes that count in an incident. It is empty for one that was only seen.
    pub(crate) fn trace(&self, incident: Uid) -> Result<Trace, JournalError> {
        self.snapshot(|| {
            let (mut members, is_the_childs) = (self.members(incident)?, self.incident(incident)?.is_the_childs());
            members.heard.retain(|it| it.is_the_childs() == is_the_childs);
            let Some(first_ms) = members.heard.iter().map(|it| it.judged_span().start).min() else {
                return Ok(Trace::default());
            };
            let mut levels: Vec<Option<f32>> = Vec::new();
            for episode in &members.heard {
                let sql = "SELECT coalesce(levels, x'') FROM episodes WHERE id = ?";
                let own: Vec<u8> = self.db.query_row(sql, [episode.id], |row| row.get(0))?;
                let span = episode.judged_span();
                for time_ms in (span.start..span.end.max(span.start + 1).min(first_ms + 2 * DAY_MS)).step_by(1000) {
                    let level = own
                        .get(((time_ms - episode.place.span.start) / 1000) as usize)
                        .map(|level| level.cast_signed());
                    let level = level.filter(|&level| level > i8::MIN).map(f32::from).or(episode.peak_dbfs);
                    let second = ((time_ms - first_ms) / 1000) as usize;
                    levels.resize(levels.len().max(second + 1), None);
                    levels[second] = levels[second].into_iter().chain(level).reduce(f32::max);
                }
            }
            let (track, until_ms) = (members.place.track, first_ms + levels.len() as i64 * 1000 + NEAR_AFTER_MS);
            let sql = "SELECT with_sound FROM control WHERE home = ? AND run = ? AND at_ms BETWEEN ? AND ?";
            let minutes = self.rows(sql, (track.home, track.run, first_ms, until_ms), |row| {
                Ok(row.get::<_, Stored<[u16; Ambient::ALL.len()]>>(0)?.0)
            })?;
            let before = members.heard.iter().filter_map(|it| it.before.2).flat_map(|bits| Sounds(bits).iter());
            let around =
                Ambient::ALL.into_iter().filter(|&sound| minutes.iter().any(|counts| counts[sound as usize] > 0));
            Ok(Trace { levels, sounds: before.chain(around).collect() })
        })
    }
}
