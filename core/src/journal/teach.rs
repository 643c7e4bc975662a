//! Teaches a profile the verdicts, and takes out of it what the journal no longer holds.
//!
//! The journal notes each profile that may hold something of its episodes. Whoever changes both takes the journal's
//! write lock first, so no lesson can slip in between an erasure's two halves.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::{Entry, Journal, JournalError, Verdict};
use crate::Uid;
use crate::profile::{self, Example, Judged, Lesson, Profile, Source};

/// An embedding owes something to the sound before it, so what was heard this near an episode goes with it.
const NEAR_MS: i64 = 3_000;
/// The same for a missed episode, whose time is a caregiver's estimate.
const NEAR_MISSED_MS: i64 = 60_000;

impl Journal {
    /// Teaches `profile`, as one lesson, the verdicts that it has not learned yet. `None` if there are none.
    ///
    /// Only [`Verdict::Right`] and [`Verdict::FalseAlarm`] teach. Someone else's crying is still crying: learning to
    /// ignore it would be learning to ignore this child, and learning it as this child's would be wrong too.
    pub fn teach(&mut self, profile: &mut Profile) -> Result<Option<Lesson>, JournalError> {
        if let Some(path) = profile.path() {
            self.note_profile(path)?;
        }
        let _no_erasing = self.begin()?;
        let (model, mut judged) = (profile.model(), Vec::new());
        for hash in model.parts().translations.iter().map(|earlier| earlier.from.as_str()).chain([model.hash()]) {
            judged.extend(self.examples(hash)?.into_iter().map(|example| {
                let protest = match example.verdict {
                    Verdict::Right => Some(true),
                    Verdict::FalseAlarm | Verdict::Television => Some(false),
                    Verdict::SomeoneElse | Verdict::Missed => None,
                };
                let super::Example { episode, confidence, embedding, .. } = example;
                Judged { episode, protest, confidence, embedding, model: hash.into() }
            }));
        }
        Ok(profile.learn_verdicts(judged)?)
    }

    /// Notes that erasures must reach the profile at `path`.
    pub(crate) fn note_profile(&self, path: &Path) -> Result<(), JournalError> {
        let in_real_folder = |path: &Path| Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        let path = std::path::absolute(path).map_err(super::file::failed(path))?;
        let path = in_real_folder(&path).unwrap_or(path);
        // Relative if it can be, because an app's folder moves with each update on iOS, and people move folders too.
        let stored = path.strip_prefix(self.folder()).unwrap_or(&path).to_str();
        let stored = stored.ok_or_else(|| JournalError::Invalid(format!("{} is not a UTF-8 path", path.display())))?;
        self.db.execute("INSERT INTO profiles (path) VALUES (?) ON CONFLICT DO NOTHING", [stored])?;
        Ok(())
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
        self.drop_examples(|example| match example.source {
            Source::Recording => false,
            Source::Episode(id) => episodes.iter().any(|episode| episode.id == id),
            Source::Live { time, utc_offset_seconds } => {
                let time_ms = time.as_millisecond();
                local_ms
                    .is_some_and(|(from, to)| (from..to).contains(&(time_ms + i64::from(utc_offset_seconds) * 1000)))
                    || episodes.iter().any(|episode| during(episode, time_ms))
            }
        })
    }

    pub(super) fn drop_examples(&self, unwanted: impl Fn(&Example) -> bool) -> Result<(), JournalError> {
        for path in self.rows("SELECT path FROM profiles", [], |row| row.get::<_, String>(0))? {
            profile::drop_examples(&self.folder().join(path), &unwanted)?;
        }
        Ok(())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}
