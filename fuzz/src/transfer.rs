//! A file for a new phone with a right checksum and any values. SQLite reads its structure, which is left whole.

use std::fs;
use std::sync::LazyLock;

use heedful::Session;
use heedful::checksum::sha256;
use heedful::journal::{Journal, Period};
use heedful::report::{PageOptions, Summary};
use heedful::screens::{History, Insights};
use heedful::session::{Options, Storage};
use jiff::civil::date;
use rusqlite::Connection;
use tempfile::TempDir;

/// A file with a row in every table that is carried over, less its checksum.
static WHOLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let (journal, file) = (folder.path().join("journal.db"), folder.path().join("file"));
    fs::write(&journal, include_bytes!("../../tests/tests/e2e/journal/format-1.db")).unwrap();
    Session::new(Storage::in_folder(folder.path()), Options::default()).export_transfer(&file).unwrap();
    let exported = fs::read(&file).unwrap();
    fs::write(&file, &exported[..exported.len() - 32]).unwrap();
    let more = "INSERT INTO said (kind, value, home, run, start_ms, offset_s, end_ms, written_ms)
            SELECT column1, column2, 0, -2, 1773446400000, 0, 1773532800000, 0 FROM (VALUES
                ('day_note', 'Slept badly'), ('phase', 'Ear defenders'), ('presence', 'away'), ('schedule', '1 08:30-15:00'));
        INSERT INTO control (hour, minutes, with_sound) SELECT start_ms / 3600000, 30, x'0100' FROM spans;
        INSERT INTO decisions SELECT id, 'P1', 1, 'Dim the lights', 0.5, 1, 0.5, 10 FROM alerts";
    Connection::open(&file).unwrap().execute_batch(more).unwrap();
    fs::read(file).unwrap()
});

/// Each line is a byte that picks a column, one that picks a row, and the new value.
pub fn import(bytes: &[u8]) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("file");
    fs::write(&file, &*WHOLE).unwrap();
    let db = Connection::open(&file).unwrap();
    let all = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
    let columns: Vec<(String, String, String)> =
        db.prepare(all).unwrap().query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    for line in bytes.split(|byte| *byte == b'\n').take(8) {
        let [column, row, value @ ..] = line else { continue };
        let (table, column, kind) = &columns[usize::from(*column) % columns.len()];
        let change = format!(
            "UPDATE {table} SET {column} = CAST(?1 AS {kind})
             WHERE rowid = (SELECT rowid FROM {table} LIMIT 1 OFFSET ?2 % max(1, (SELECT count(*) FROM {table})))"
        );
        let _ = db.execute(&change, (value, row));
    }
    drop(db);
    let changed = fs::read(&file).unwrap();
    fs::write(&file, [&changed[..], &sha256(&changed[..]).unwrap()].concat()).unwrap();

    let imported = Session::new(Storage::in_folder(folder.path()), Options::default()).import_transfer(&file);
    assert!(imported.is_ok() || changed != *WHOLE, "{imported:?}");
    let (journal, today) = (Journal::open(folder.path().join("journal.db")).unwrap(), date(2026, 3, 20));
    let _ = (journal.export_json(Period::ALL), History::of(&journal, today, 50), Insights::of(&journal, today));
    let _ = Summary::of(&journal, Period::ALL).map(|summary| summary.to_html(&PageOptions::default()));
}
