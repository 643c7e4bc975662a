//! The tables, and how an older journal gets the current ones.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use super::JournalError;

/// "Heed", in the field of SQLite's header that says whose file this is.
pub(crate) const APPLICATION_ID: i32 = 0x4865_6564;

/// Step `n` takes a journal from version `n` to `n + 1`. A released step never changes: add another.
pub(super) const MIGRATIONS: &[&str] = &[
    include_str!("schema-1.sql"),
    include_str!("schema-2.sql"),
    include_str!("schema-3.sql"),
    include_str!("schema-4.sql"),
    include_str!("schema-5.sql"),
    include_str!("schema-6.sql"),
];

/// The schema version of a journal that `migrations` can handle; anything else is refused. It only reads.
pub(super) fn version(db: &Connection, path: &Path, migrations: &[&str]) -> Result<u32, JournalError> {
    let header = |field| db.pragma_query_value(None, field, |row| row.get::<_, i32>(0));
    let supported = migrations.len() as u32;
    match header("application_id").and_then(|owner| Ok((owner, header("user_version")?.cast_unsigned()))) {
        Ok((APPLICATION_ID, found)) if found > supported => {
            Err(JournalError::Newer { path: path.into(), found, supported })
        }
        Ok((APPLICATION_ID, found)) => Ok(found),
        Err(error) if error.sqlite_error_code() != Some(rusqlite::ErrorCode::NotADatabase) => Err(error.into()),
        _ => Err(JournalError::NotAJournal(path.into())),
    }
}

/// Brings an empty file or an older journal up to date, wholly or not at all.
pub(super) fn migrate(db: &mut Connection, path: &Path, migrations: &[&str]) -> Result<(), JournalError> {
    let current = |db: &Connection| match db.pragma_query_value(None, "schema_version", |row| row.get(0))? {
        0 => Ok(0),
        _ => version(db, path, migrations).map(|version| version as usize),
    };
    if current(db)? == migrations.len() {
        return Ok(());
    }
    let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Asked again, because another process may have migrated it while this one waited for the lock.
    for (version, step) in migrations.iter().enumerate().skip(current(&tx)?) {
        tx.execute_batch(step)?;
        if version == 3 {
            super::upgrade::from_version_3(&tx)?;
        }
    }
    if migrations.len() >= MIGRATIONS.len() {
        super::incidents::update(&tx)?;
    }
    tx.pragma_update(None, "application_id", APPLICATION_ID)?;
    tx.pragma_update(None, "user_version", migrations.len() as u32)?;
    Ok(tx.commit()?)
}
