//! A copy of a journal in one file, which is a journal itself.

use std::fs;
use std::path::Path;

use rusqlite::backup::{Backup, StepResult};

use super::{Journal, JournalError, file, schema};
use crate::Uid;
use crate::private::{Draft, companion};

impl Journal {
    /// Writes a copy, whole or not at all and for its owner alone, even while a listener writes. It replaces an earlier
    /// copy of this journal that nothing has been added to, and refuses any other file.
    pub fn back_up(&self, path: &Path) -> Result<(), JournalError> {
        if path.symlink_metadata().is_ok() && !self.is_its_copy(path) {
            let why = "is not an earlier copy of this journal, or has been used since; choose another name";
            return Err(JournalError::Invalid(format!("{} {why}", path.display())));
        }
        let draft = Draft::beside(path).map_err(file::failed(path))?;
        let mut copy = file::open(&draft.0)?;
        if Backup::new(&self.db, &mut copy)?.step(-1)? != StepResult::Done {
            return Err(JournalError::Locked);
        }
        // Erasing in the copy must not reach this device's profiles, nor may it send this device's alerts.
        copy.execute_batch(
            "PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON;
             DELETE FROM outbox; DELETE FROM addressees; DELETE FROM profiles",
        )?;
        drop(copy);
        fs::rename(&draft.0, path).map_err(file::failed(path))
    }

    /// Whether it holds an incident, or anything that a caregiver said of days.
    pub(crate) fn has_records(&self) -> Result<bool, JournalError> {
        Ok(self
            .db
            .prepare("SELECT 1 FROM incidents UNION ALL SELECT 1 FROM said WHERE kind != 'schedule'")?
            .exists([])?)
    }

    fn is_its_copy(&self, path: &Path) -> bool {
        let check = || {
            let (real, copy) = (fs::canonicalize(path).map_err(file::failed(path))?, file::peek(path)?);
            schema::version(&copy, path, schema::MIGRATIONS)?;
            let id = |db: &rusqlite::Connection| {
                db.query_row("SELECT id FROM homes WHERE home = 0", [], |row| row.get::<_, Uid>(0))
            };
            let mut known = self.db.prepare(
                "SELECT 1 FROM said WHERE id = ?1 UNION ALL SELECT 1 FROM gone WHERE id = ?1
                                             UNION ALL SELECT 1 FROM episodes WHERE id = ?1",
            )?;
            let ids =
                super::columns::rows(&copy, "SELECT id FROM said UNION ALL SELECT id FROM episodes", [], |row| {
                    row.get::<_, Uid>(0)
                })?;
            let is_unused = real != self.path && !companion(&real, "-wal").exists();
            Ok::<_, JournalError>(
                is_unused && id(&copy)? == id(&self.db)? && ids.iter().all(|id| known.exists([id]) == Ok(true)),
            )
        };
        check().unwrap_or(false)
    }
}
