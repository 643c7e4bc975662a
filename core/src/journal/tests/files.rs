//! Opening: refusal, migration and privacy.

use std::fs;

use super::*;

/// Why both ways of opening refuse `journal.db`, having checked that they leave the folder as it was.
fn refusal(folder: &TempDir) -> JournalError {
    let (path, before) = (folder.path().join("journal.db"), contents(folder));
    let permissions = fs::metadata(&path).unwrap().permissions();
    let error = Journal::open(&path).unwrap_err();
    assert_eq!(Journal::open_existing(&path).unwrap_err().to_string(), error.to_string());
    assert!(contents(folder) == before, "the files changed");
    assert_eq!(fs::metadata(&path).unwrap().permissions(), permissions);
    error
}

/// Runs `sql`, and leaves the write-ahead log as a crash would.
fn run_and_crash(path: &Path, sql: &str) {
    let db = Connection::open(path).unwrap();
    db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    db.execute_batch(sql).unwrap();
}

#[test]
fn other_files_are_refused_untouched() {
    for bytes in [&b"\n"[..], b"dear diary", &[0; 8192], &b"SQLite format 3\0".repeat(500)] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("journal.db"), bytes).unwrap();
        assert!(matches!(refusal(&folder), JournalError::NotAJournal(_)));
    }
}

#[test]
fn another_programs_database_is_refused_untouched_log_and_all() {
    for mode in ["DELETE", "WAL"] {
        let folder = tempfile::tempdir().unwrap();
        let sql = format!("PRAGMA journal_mode = {mode}; CREATE TABLE episodes (x); PRAGMA user_version = 1");
        run_and_crash(&folder.path().join("journal.db"), &sql);
        assert!(matches!(refusal(&folder), JournalError::NotAJournal(_)));
    }
}

#[test]
fn a_newer_journal_is_refused_untouched() {
    let (folder, journal) = journal();
    journal.db.pragma_update(None, "user_version", 99).unwrap();
    drop(journal);
    assert!(matches!(refusal(&folder), JournalError::Newer { found: 99, .. }));
}

#[test]
fn a_newer_version_that_is_only_in_the_log_is_refused_too() {
    let (folder, journal) = journal();
    let path = journal.path().to_owned();
    drop(journal);
    run_and_crash(&path, "PRAGMA user_version = 99");
    // The shared-memory index holds no data, and any reader rebuilds it.
    let data = || contents(&folder).into_iter().filter(|(name, _)| name != "journal.db-shm").collect::<Vec<_>>();
    let before = data();
    assert!(matches!(Journal::open(&path), Err(JournalError::Newer { found: 99, .. })));
    assert!(data() == before, "the files changed");
}

#[test]
fn a_journal_cut_short_is_called_damaged() {
    let (folder, journal) = journal();
    let path = journal.path().to_owned();
    drop(journal);
    fs::File::options().write(true).open(&path).unwrap().set_len(8192).unwrap();
    let before = fs::read(&path).unwrap();
    assert!(matches!(Journal::open(&path), Err(JournalError::Damaged(_))));
    assert!(contents(&folder)[&OsString::from("journal.db")] == before);
}

#[test]
fn listening_for_thousands_of_years_is_called_damaged() {
    let (_folder, mut journal) = journal();
    let endless =
        "INSERT INTO spans (start_ms, offset_s, end_ms, state, hearing) VALUES (0, 0, ?, 'closed', 'listened')";
    journal.connection().execute(endless, [250_000_000_000_000_i64]).unwrap();
    assert!(matches!(crate::report::Summary::of(&journal, crate::journal::Period::ALL), Err(JournalError::Damaged(_))));
}

#[test]
fn a_crash_halfway_through_a_checkpoint_loses_nothing() {
    let (folder, mut journal) = journal();
    let batch: Vec<_> = (0..500).map(|_| Change::Episode(episode("2026-03-02T10:00+01", 5))).collect();
    journal.write(&batch).unwrap();
    let mut crashed = contents(&folder);
    drop(journal);
    // The checkpoint had copied the first page, whose header counts pages that the file does not have yet.
    let name = OsString::from("journal.db");
    crashed.get_mut(&name).unwrap()[..4096].copy_from_slice(&contents(&folder)[&name][..4096]);
    crashed.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    assert_eq!(Journal::open(folder.path().join(name)).unwrap().episodes(Period::ALL).unwrap().len(), 500);
}

#[test]
fn open_existing_starts_no_journal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal.db");
    assert!(matches!(Journal::open_existing(&path), Err(JournalError::NotFound(_))));
    assert!(matches!(Journal::open(folder.path()), Err(JournalError::NotAJournal(_))));
    assert!(contents(&folder).is_empty());
    fs::write(&path, "").unwrap();
    assert!(matches!(Journal::open_existing(&path), Err(JournalError::NotAJournal(_))));
    Journal::open(&path).unwrap();
}

#[test]
fn a_migration_keeps_the_records_and_a_failed_one_changes_nothing() {
    let (_folder, mut journal) = journal();
    add(&mut journal, episode("2026-03-02T10:00+01", 5));
    let (path, before) = (journal.path().to_owned(), journal.episodes(Period::ALL).unwrap());
    let next = [schema::MIGRATIONS, &["ALTER TABLE episodes ADD COLUMN room TEXT"]].concat();
    let broken = [&next[..], &["NOT SQL"]].concat();

    schema::migrate(&mut journal.db, &path, &broken).unwrap_err();
    assert_eq!(schema::version(&journal.db, &path, &broken).unwrap() as usize, schema::MIGRATIONS.len());
    schema::migrate(&mut journal.db, &path, &next).unwrap();
    assert_eq!(schema::version(&journal.db, &path, &next).unwrap() as usize, next.len());
    journal.db.prepare("SELECT room FROM episodes").unwrap();
    assert_eq!(journal.episodes(Period::ALL).unwrap(), before);
}

#[test]
fn journal_whose_creation_was_cut_short_opens_empty() {
    let folder = tempfile::tempdir().unwrap();
    let db = Connection::open(folder.path().join("first.db")).unwrap();
    // A small cache spills later pages to the file before the header is there.
    db.execute_batch("PRAGMA cache_size = 1; BEGIN; CREATE TABLE t AS SELECT zeroblob(1000000)").unwrap();
    for suffix in ["db", "db-journal"] {
        fs::copy(folder.path().join("first").with_extension(suffix), folder.path().join("cut").with_extension(suffix))
            .unwrap();
    }
    assert!(fs::read(folder.path().join("cut.db")).unwrap().starts_with(&[0; 16]));
    assert_eq!(Journal::open(folder.path().join("cut.db")).unwrap().incidents(Period::ALL).unwrap(), []);
}

/// These rows are as the first release wrote them, so they never change: every later release must read them.
#[test]
fn a_version_1_journal_opens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal.db");
    let mut db = Connection::open(&path).unwrap();
    schema::migrate(&mut db, &path, &schema::MIGRATIONS[..1]).unwrap();
    db.execute_batch(
        r#"INSERT INTO episodes VALUES (1, 0, 3600, 2500, 'open', 0.5, -9, -40, 6, 'someone_else', 'note', 7, NULL);
           INSERT INTO embeddings VALUES (1, 'model', x'0000803f');
           INSERT INTO tags VALUES (1, 1, 'helped', 'hug');
           INSERT INTO spans VALUES (2, 0, 3600, 60000, 'closed', 'digital_silence', 7, NULL);
           INSERT INTO alerts VALUES (3, 0, 3600, 1, '{"id":"0000000000000003","kind":"sustained",
               "time":"1970-01-01T00:00:00Z","utc_offset_seconds":3600,"title":"T","message":"M","priority":"high",
               "episode":"0000000000000001","held_back":null,"demo":false}', NULL, 7);
           INSERT INTO outbox VALUES (1, 3, 'ntfy', 7);"#,
    )
    .unwrap();
    drop(db);

    // As from a backup that cannot be written.
    let (bytes, copy) = (fs::read(&path).unwrap(), file::migrated_in_memory(&path).unwrap());
    assert_eq!(
        copy.query_row("SELECT value FROM said WHERE kind = 'note'", [], |row| row.get(0)),
        Ok("note".to_owned())
    );
    assert!(matches!(copy.execute("DELETE FROM said", []).map_err(JournalError::from), Err(JournalError::ReadOnly)));
    assert!(fs::read(&path).unwrap() == bytes);

    let mut journal = Journal::open_existing(&path).unwrap();
    let entry = journal.episode(Uid(1)).unwrap();
    assert_eq!((entry.start, entry.duration.as_millis()), (at("1970-01-01T01:00+01"), 2500));
    assert_eq!((entry.state, entry.verdict), (Ending::Interrupted, Some(Verdict::SomeoneElse)));
    assert_eq!(entry.kind, None);
    assert_eq!(entry.notes, Notes { helped: vec!["hug".into()], ..text("note") });
    journal.set_verdict(Uid(1), Some(Verdict::Right)).unwrap();
    assert_eq!(super::examples(&journal, "model"), [(Uid(1), vec![1.0])]);
    assert_eq!(journal.spans(Period::ALL).unwrap()[0].hearing, Hearing::DigitalSilence);
    assert_eq!(journal.outbox().unwrap()[0].1.episode, Some(Uid(1)));
}

#[cfg(unix)]
#[test]
fn a_read_only_copy_can_be_read() {
    use std::os::unix::fs::PermissionsExt;
    for (file_mode, folder_mode) in [(0o400, 0o700), (0o600, 0o500)] {
        let (folder, mut journal) = journal();
        add(&mut journal, HeardEpisode { open: true, ..episode("2026-03-02T10:00+01", 5) });
        let path = journal.path().to_owned();
        drop(journal);
        fs::set_permissions(&path, fs::Permissions::from_mode(file_mode)).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(folder_mode)).unwrap();
        let read = Journal::open_existing(&path).and_then(|journal| journal.episodes(Period::ALL));
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();
        assert_eq!((read.unwrap().len(), contents(&folder).len()), (1, 1));
    }
}

#[cfg(unix)]
#[test]
fn every_file_and_new_folder_is_private_whatever_its_name() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("a b?c#é%41");
    let path = inner.join("journal.db");
    drop(Journal::open(&path).unwrap());
    // As after being copied back from a backup.
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    let mut journal = Journal::open(&path).unwrap();
    add(&mut journal, episode("2026-03-02T10:00+01", 5));

    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let files: Vec<_> = fs::read_dir(&inner).unwrap().map(|file| mode(&file.unwrap().path())).collect();
    assert_eq!((mode(&inner), files), (0o700, vec![0o600; 4]));
}
