//! `format-3.db` was written by the command of commit a06dc19 from synthesized sound, with every kind of edit, and
//! `format-3.json` is its export.

use std::fs;

use heedful::Session;
use heedful::journal::{Journal, Period};
use heedful::session::{Options, Storage};
use serde_json::{Value, json};

use super::Home;

const OLD: &[u8] = include_bytes!("format-3.db");

/// Every field of every old row is there, unchanged, but that one incident's record is rid of a note about a sister.
fn assert_whole(new: &Value) {
    let mut old: Value = serde_json::from_str(include_str!("format-3.json")).unwrap();
    let first = &mut old["incidents"][0];
    first["note"] = first["note"].as_str().unwrap().replace("That was her sister\n", "").into();
    first["before"] = json!(["vacuum cleaner"]);
    for table in ["episodes", "alerts", "spans", "incidents", "day_notes", "phases"] {
        let (old, new) = (old[table].as_array().unwrap(), new[table].as_array().unwrap());
        assert!(!old.is_empty() && old.len() == new.len(), "{table}");
        for (old, new) in old.iter().zip(new) {
            old.as_object()
                .unwrap()
                .iter()
                .for_each(|(field, value)| assert_eq!(&new[field], value, "{field} of {old}"));
        }
    }
}

#[test]
fn it_opens_whole_and_its_records_outlast_their_last_episode() {
    let home = Home::empty();
    fs::write(home.path("journal.db"), OLD).unwrap();
    let new = home.exported();
    assert_whole(&new);
    home.run(&["journal", "erase", new["episodes"][2]["id"].as_str().unwrap()]);
    for field in ["id", "note", "behaviour", "intensity"] {
        assert_eq!(home.exported()["incidents"][0][field], new["incidents"][0][field]);
    }
    let page = home.run(&["report", "-o", "-"]);
    assert!(page.contains("Marmalade") && !page.contains("sister"));
}

#[test]
fn it_is_merged_whole_again_and_again_without_being_touched_and_also_after_its_own_upgrade() {
    let (home, there) = (Home::empty(), Home::empty());
    let file = there.path("journal.db");
    fs::write(&file, OLD).unwrap();
    let import = || home.run(&["journal", "import", file.to_str().unwrap(), "--home", "Dad's"]);
    assert!(!import().contains("Added 0") && import().contains("Added 0 episodes, and 0 items"));
    assert!(fs::read(&file).unwrap() == OLD && fs::read_dir(&there.0).unwrap().count() == 1);
    there.exported();
    assert!(import().contains("Added 0 episodes, and 0 items"));
    assert_whole(&home.exported());
    assert_eq!(home.run(&["journal", "homes"]).lines().count(), 2);
}

#[test]
fn transfer_file_1_that_carries_it_opens_whole_and_can_be_merged() {
    let (home, phone) = (Home::empty(), Home::empty());
    let file = home.path("move.heedful");
    fs::write(&file, OLD).unwrap();
    let pack = "PRAGMA journal_mode = DELETE; PRAGMA application_id = 0x486d6f76;
                CREATE TABLE transfer (version INTEGER, settings TEXT, keeps_journal INTEGER, profile BLOB);
                INSERT INTO transfer VALUES (1, '', 1, NULL)";
    rusqlite::Connection::open(&file).unwrap().execute_batch(pack).unwrap();
    let packed = fs::read(&file).unwrap();
    fs::write(&file, [&packed[..], &heedful::checksum::sha256(&packed[..]).unwrap()].concat()).unwrap();

    Session::new(Storage::in_folder(phone.0.path()), Options::default()).import_transfer(&file).unwrap();
    let moved = Journal::open_existing(phone.path("journal.db")).unwrap().export_json(Period::ALL).unwrap();
    assert_whole(&serde_json::from_str(&moved).unwrap());
    home.run(&["journal", "import", "move.heedful"]);
    assert_whole(&home.exported());
    fs::write(&file, &packed).unwrap();
    home.fail(&["journal", "import", "move.heedful"], "or it is damaged");
}
