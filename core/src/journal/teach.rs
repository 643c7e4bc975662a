//! Teaches a profile the verdicts as they are given, and takes out of it what the journal no longer holds.
//!
//! The journal notes each profile that may hold something of its episodes, and teaches the one that was used last.
//! Whoever changes both takes the journal's write lock first, so no lesson can slip in between an erasure's two halves.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::columns::{Stored, rows, run};
use super::{Entry, Journal, JournalError, Verdict};
use crate::Uid;
use crate::episode::logit_of;
use crate::profile::{self, Example, Judged, Profile, Source};

/// An embedding owes something to the sound before it, so what was heard this near an episode goes with it.
const NEAR_MS: i64 = 3_000;
/// The same for a missed episode, whose time is a caregiver's estimate.
const NEAR_MISSED_MS: i64 = 60_000;

impl Journal {
    /// Teaches `profile`, as one lesson, the verdicts that it lacks, and from now on each new one. `None` if it lacks none.
    ///
    /// A listener's profile needs no such call, unless it has been reset or has forgotten its verdicts.
    pub fn teach(&mut self, profile: &mut Profile) -> Result<Option<profile::Lesson>, JournalError> {
        profile.path().map_or(Ok(()), |path| self.note_profile(path))?;
        let _no_erasing = self.begin()?;
        Ok(profile.learn_verdicts(judged(&self.db, "true")?)?)
    }

    /// Notes that erasures and verdicts must reach the profile at `path`. The one noted last has the highest rowid.
    pub(crate) fn note_profile(&self, path: &Path) -> Result<(), JournalError> {
        let in_real_folder = |path: &Path| Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        let path = std::path::absolute(path).map_err(super::file::failed(path))?;
        let path = in_real_folder(&path).unwrap_or(path);
        // Relative if it can be, because an app's folder moves with each update on iOS, and people move folders too.
        let stored = path.strip_prefix(self.folder()).unwrap_or(&path).to_str();
        let stored = stored.ok_or_else(|| JournalError::Invalid(format!("{} is not a UTF-8 path", path.display())))?;
        let sql = "INSERT OR REPLACE INTO profiles (path)
                   SELECT ?1 WHERE ?1 IS NOT (SELECT path FROM profiles ORDER BY rowid DESC LIMIT 1)";
        Ok(run(&self.db, sql, [stored])?)
    }

    /// Brings the profiles into line with the verdicts that have changed. If one cannot be changed, the verdicts are still
    /// recorded, and each later commit tries again.
    pub(super) fn pass_on_verdicts(&self) -> Result<(), JournalError> {
        if !self.db.prepare_cached("SELECT 1 FROM untaught, profiles")?.exists([])? {
            return Ok(());
        }
        let (changed, profiles) = (judged(&self.db, "id IN untaught")?, self.profiles()?);
        for (place, path) in profiles.iter().enumerate() {
            // A profile whose folder is gone has been moved or thrown away.
            let learns = place + 1 == profiles.len() && path.parent().is_some_and(Path::exists);
            if let Err(error) = profile::follow_verdicts(path, &changed, learns) {
                log::debug!("verdicts wait to be learned: {error}");
                return Ok(());
            }
        }
        Ok(run(&self.db, "DELETE FROM untaught", [])?)
    }

    /// A missed incident moves. What was learned from the microphone around it, and is then no longer near it, goes now,
    /// since erasing the incident would not find it.
    pub(super) fn unteach_left_behind(&self, from: &Range<i64>, to: &Range<i64>) -> Result<(), JournalError> {
        let unwanted = |example: &Example| {
            let Source::Live { time, .. } = example.source else { return false };
            let is_near = |span: &Range<i64>| {
                (span.start - NEAR_MISSED_MS..=span.end + NEAR_MISSED_MS).contains(&time.as_millisecond())
            };
            example.protest && is_near(from) && !is_near(to)
        };
        self.drop_examples(unwanted)
    }

    /// Takes out of every profile the verdicts on `episodes`, all that was heard during them, and all that was heard in
    /// the half-open range `local_ms`.
    pub(super) fn unteach(&self, episodes: &[Entry], local_ms: Option<(i64, i64)>) -> Result<(), JournalError> {
        let sql = "SELECT id, moved_ms FROM episodes WHERE moved_ms != 0";
        let moved_ms: HashMap<Uid, i64> = HashMap::from_iter(self.rows(sql, [], |row| row.try_into())?);
        let during = |episode: &Entry, time_ms: i64| {
            let near = if episode.verdict == Some(Verdict::Missed) { NEAR_MISSED_MS } else { NEAR_MS };
            let since_start = time_ms - episode.start.time.as_millisecond() - moved_ms.get(&episode.id).unwrap_or(&0);
            (-near..=super::time::millis(episode.duration) + near).contains(&since_start)
        };
        let unwanted = |example: &Example| match example.source {
            Source::Recording => false,
            Source::Episode(id) => episodes.iter().any(|episode| episode.id == id),
            Source::Live { time, utc_offset_seconds } => {
                let time_ms = time.as_millisecond();
                local_ms
                    .is_some_and(|(from, to)| (from..to).contains(&(time_ms + i64::from(utc_offset_seconds) * 1000)))
                    || episodes.iter().any(|episode| during(episode, time_ms))
            }
        };
        self.drop_examples(unwanted)
    }

    fn drop_examples(&self, unwanted: impl Fn(&Example) -> bool) -> Result<(), JournalError> {
        Ok(self.profiles()?.iter().try_for_each(|path| profile::drop_examples(path, &unwanted))?)
    }

    /// The one that learns comes last.
    fn profiles(&self) -> Result<Vec<PathBuf>, JournalError> {
        self.rows("SELECT path FROM profiles ORDER BY rowid", [], |row| {
            Ok(self.folder().join(row.get::<_, String>(0)?))
        })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

/// What each episode that `filter` chooses teaches, oldest first.
///
/// Someone else's crying is still crying: learning to ignore it would be learning to ignore this child, and learning it as
/// this child's would be wrong too. An episode with no verdict teaches if it began during an incident that was seen.
pub(super) fn judged(db: &Connection, filter: &str) -> rusqlite::Result<Vec<Judged>> {
    let sql = format!(
        "SELECT id, verdict, coalesce(incident, seen), confidence, model_hash, vector, inputs, dismissed_until_ms, seen
         FROM (SELECT *, (SELECT incident FROM heard_while_seen WHERE episode = episodes.id) AS seen
               FROM episodes WHERE {filter})
         JOIN embeddings ON episode = id WHERE verdict NOT NULL OR seen NOT NULL OR id IN untaught OR dismissed_until_ms
         ORDER BY start_ms, id"
    );
    rows(db, &sql, [], |row| {
        let (episode, was_seen) = (row.get(0)?, row.get::<_, Option<Uid>>(8)?.is_some());
        let protest = match row.get(1)? {
            // It went on after it was dismissed, so its embedding may be of either part.
            _ if row.get::<_, Option<i64>>(7)?.is_some() => None,
            Some(Verdict::Right) => Some(true),
            Some(Verdict::FalseAlarm | Verdict::Television) => Some(false),
            Some(Verdict::SomeoneElse | Verdict::Missed) => None,
            None => was_seen.then_some(true),
        };
        let [embedding, inputs] = [5, 6].map(|column| row.get::<_, Stored<Vec<f32>>>(column).map(|it| it.0));
        let (embedding, inputs, incident) = (embedding?, inputs?.try_into().ok(), row.get(2)?);
        // The inverse of `Rule::score`.
        let peak = logit_of(row.get::<_, Option<f32>>(3)?.unwrap_or(0.5).clamp(1e-6, 1.0 - 1e-6)) / 2.0;
        let example = protest.map(|protest| Example::new(protest, Source::Episode(episode), peak, &embedding));
        let example = example.map(|example| Example { from_medium: true, inputs, incident, ..example });
        Ok(Judged { episode, model: row.get(4)?, example: example.filter(Example::has_sound_numbers) })
    })
}
