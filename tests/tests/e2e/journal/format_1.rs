//! `format-1.db` was written by the command of commit 6c549f0 from synthesized sound, and `format-1.json` is its export.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Home;

fn old_home() -> Home {
    let home = Home::empty();
    fs::write(home.path("journal.db"), include_bytes!("format-1.db")).unwrap();
    home
}

/// Every field of every old row is there, unchanged. The added episodes lie before them.
fn assert_whole(new: &Value, added_episodes: usize) {
    let old: Value = serde_json::from_str(include_str!("format-1.json")).unwrap();
    for (table, added) in [("episodes", added_episodes), ("alerts", 0), ("spans", 0)] {
        let (old, new) = (old[table].as_array().unwrap(), &new[table].as_array().unwrap()[added..]);
        assert!(!old.is_empty() && old.len() == new.len(), "{table}");
        for (old, new) in old.iter().zip(new) {
            old.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&new[field], value, "{field}"));
        }
    }
}

#[test]
fn it_opens_whole_with_its_notes_and_verdicts_on_its_incidents_and_can_be_erased() {
    let home = old_home();
    let new = home.exported();
    assert_whole(&new, 0);
    let shown = |it: &Value| json!([it["episodes"], it["verdict"], it["note"], it["before"], it["helped"]]);
    let expected = [
        json!([2, "right", "Marmalade on the floor\nCalmer – 落ち着いた", ["vacuum cleaner"], ["headphones"]]),
        json!([1, "false_alarm", "", [], []]),
        json!([0, "missed", "", [], ["a walk"]]),
    ];
    assert_eq!(new["incidents"].as_array().unwrap()[..3].iter().map(shown).collect::<Vec<_>>(), expected);
    assert!(home.run(&["report", "-o", "-"]).contains("Marmalade"));

    home.run(&["journal", "erase", new["incidents"][0]["id"].as_str().unwrap()]);
    for file in fs::read_dir(&home.0).unwrap() {
        assert!(!String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).contains("Marmalade"));
    }
}

#[test]
fn it_opens_whole_after_its_migration_was_killed() {
    const ADDED: usize = 10_000;
    let (home, grown) = (old_home(), Home::empty());
    let version = || {
        let db = rusqlite::Connection::open(home.path("journal.db")).unwrap();
        db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap()
    };
    let grow = format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ADDED})
         INSERT INTO episodes (id, start_ms, offset_s, end_ms, state) SELECT i, i * 600000, 0, i * 600000 + 900, 'closed' FROM n"
    );
    rusqlite::Connection::open(home.path("journal.db")).unwrap().execute(&grow, []).unwrap();
    fs::copy(home.path("journal.db"), grown.path("journal.db")).unwrap();
    let (list, mut command) = (["journal", "list", "--last", "1"], grown.command(&["journal", "list", "--last", "1"]));
    let start = Instant::now();
    assert!(command.output().unwrap().status.success());
    let whole = start.elapsed();

    let mut killed_midway = 0;
    for tenth in 1..10 {
        let mut child = home.command(&list).stdout(Stdio::null()).spawn().unwrap();
        // The log appears when the journal is opened.
        while !home.path("journal.db-wal").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(whole * tenth / 10);
        child.kill().and_then(|()| child.wait()).unwrap();
        killed_midway += u32::from(version() == 1);
    }
    assert!(killed_midway > 0);
    let new = home.exported();
    assert_whole(&new, ADDED);
    assert_eq!(new["incidents"].as_array().unwrap().len(), grown.exported()["incidents"].as_array().unwrap().len());
}
