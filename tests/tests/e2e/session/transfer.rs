//! Moving to a new phone.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use heedful::alerts::Settings;
use heedful::journal::{Journal, Period};
use heedful::profile::Sound;
use heedful::session::Setup;
use heedful::{Model, Profile};
use heedful_tests::Phone;

use super::{listening, route};
use crate::listen::harness::scene;

/// A phone that still listens, with an incident, a lesson, settings and a route; and the file that it has made.
fn old_phone() -> (Phone, PathBuf) {
    let settings = Settings { name: Some("Bedroom".into()), heads_up: true, ..Settings::default() };
    let mut phone = listening(Setup { settings, routes: vec![route("secret-topic")], ..Setup::default() });
    phone.offline = true;
    phone.play(&scene(4.0)).session.learn(Sound::Protest, Duration::from_secs(60)).unwrap();
    let file = phone.file("move.heedful");
    phone.session.export_transfer(&file).unwrap();
    (phone, file)
}

fn lessons(phone: &Phone) -> usize {
    Profile::open(phone.file("profile.json"), &Model::embedded()).unwrap().lessons().len()
}

#[test]
fn file_carries_the_journal_the_profile_and_the_settings_but_no_secret() {
    let ((old, file), new) = (old_phone(), Phone::new(false));
    let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
    assert!(!text.contains("tk_s3cret") && !text.contains("secret-topic"));
    assert!(old.session.export_transfer(&file).is_err());

    // An app has its journal open all along.
    let mut journal = Journal::open(new.file("journal.db")).unwrap();
    new.session.import_transfer(&file).unwrap();
    let incidents = Journal::open(old.file("journal.db")).unwrap().incidents(Period::ALL).unwrap();
    assert_eq!((journal.incidents(Period::ALL).unwrap(), incidents.len()), (incidents.clone(), 1));
    assert_eq!(new.session.setup().unwrap(), Setup { routes: vec![], ..old.session.setup().unwrap() });
    assert_eq!((lessons(&new), journal.outbox().unwrap().len()), (1, 0));
    journal.erase(Period::ALL).unwrap();
    assert_eq!((lessons(&new), lessons(&old)), (0, 1));
}

#[test]
fn foreign_cut_or_changed_file_and_a_phone_with_its_own_records_are_refused_and_nothing_changes() {
    let ((old, file), new) = (old_phone(), Phone::new(false));
    let (whole, bad) = (fs::read(&file).unwrap(), old.file("bad"));
    // A changed value, in a database that SQLite still finds sound.
    let mut changed = whole.clone();
    changed[whole.windows(7).position(|word| word == b"Bedroom").unwrap()] ^= 1;
    let journal = fs::read(old.file("journal.db")).unwrap();
    for bytes in [&b""[..], b"Dear diary", &whole[..whole.len() / 2], &changed, &journal] {
        fs::write(&bad, bytes).unwrap();
        assert!(new.session.import_transfer(&bad).unwrap_err().to_string().contains("not a file that Heedful made"));
    }
    let left: Vec<_> = fs::read_dir(new.file("")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(left, ["journal.db"]);
    assert!(old.session.import_transfer(&file).unwrap_err().to_string().contains("stop listening"));
    old.session.stop();
    assert!(old.session.import_transfer(&file).unwrap_err().to_string().contains("history or lessons of its own"));
}
