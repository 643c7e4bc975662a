//! A screen is told of every change, and of nothing else.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use heedful::alerts::Action;
use heedful::journal::{Journal, Period, Verdict};
use heedful::profile::Sound;
use heedful::session::{Options, Setup, Storage, Topic, Watch};
use heedful::{Clock, Model, Profile, Session};
use heedful_tests::{Phone, heedful};
use jiff::Timestamp;
use jiff::tz::Offset;

use super::{cry, journal, listening, room};

/// It is reached only by a watch that is never woken.
const NEVER: Duration = Duration::from_secs(120);

/// Makes `change` while another thread waits in `next`, and returns what that does.
fn next_after(watch: &Watch, session: &Session, change: impl FnOnce()) -> bool {
    watch.has_changed(session);
    std::thread::scope(|threads| {
        let (done, result) = mpsc::channel();
        threads.spawn(move || done.send(watch.next(session)));
        // Time to fall asleep. A thread that is slower finds the change at its first look, and passes too.
        assert_eq!(result.recv_timeout(Duration::from_millis(50)).ok(), None, "nothing has changed yet");
        let changed = catch_unwind(AssertUnwindSafe(change));
        let woken = result.recv_timeout(if changed.is_ok() { NEVER } else { Duration::ZERO });
        woken.inspect_err(|_| watch.end()).ok().filter(|_| changed.is_ok()).expect("a change that wakes the watch")
    })
}

#[test]
fn state_is_quiet_in_a_quiet_room_but_for_a_meter_and_the_minutes_of_a_snooze() {
    let (mut phone, watch) = (listening(Setup::default()), Watch::state());
    let changes = |phone: &mut Phone, seconds| {
        watch.has_changed(&phone.session);
        room(seconds).chunks(16_000).filter(|second| watch.has_changed(&phone.play(second).session)).count()
    };
    assert_eq!(changes(&mut phone, 60), 0);
    phone.session.snooze(Duration::from_secs(150)).unwrap();
    assert_eq!(changes(phone.settle(), 160), 3);
    phone.session.set_metering(true);
    assert!(changes(phone.settle(), 10) >= 8);
}

// With a manual clock a watch has no timer, so only a push ends its wait.
#[test]
fn answer_stop_end_and_close_each_wake_a_watch_of_the_state() {
    let (mut phone, watch) = (listening(Setup::default()), Watch::state());
    let alert = cry(&mut phone).alert.unwrap();
    let session = &phone.session;
    let answer = || session.respond(Action::Acknowledge, Topic::Protest, alert.id, alert.episode).unwrap();
    assert!(next_after(&watch, session, answer));
    assert!(next_after(&watch, session, || session.stop()));
    assert!(!next_after(&watch, session, || watch.end()));
    assert!(!next_after(&Watch::state(), session, || session.close()));
}

#[test]
fn every_writer_in_the_process_wakes_a_watch_of_the_records() {
    let (mut phone, watch) = (listening(Setup::default()), Watch::records());
    let alert = cry(&mut phone).alert.unwrap();
    for _ in 0..2 {
        phone.session.learn(Sound::Protest, Duration::from_secs(60)).unwrap();
    }
    phone.session.stop();
    let (session, mut own, moved) = (&phone.session, journal(&phone), phone.file("moved"));
    session.export_transfer(&moved).unwrap();
    let mut profile = Profile::open(phone.file("profile.json"), &Model::embedded()).unwrap();
    let wakes = |change: &mut dyn FnMut()| next_after(&watch, session, change);
    assert!(wakes(&mut || drop(profile.undo().unwrap())));
    assert!(wakes(&mut || session.respond(Action::Television, Topic::Protest, alert.id, alert.episode).unwrap()));
    assert_eq!(own.incidents(Period::ALL).unwrap()[0].verdict, Some(Verdict::Television));
    assert!(wakes(&mut || own.set_day_note(jiff::civil::date(2026, 6, 1), "A cold").unwrap()));
    assert!(wakes(&mut || Profile::reset(phone.file("profile.json")).unwrap()));
    assert!(wakes(&mut || session.configure(&Setup { keeps_journal: false, ..Setup::default() }).unwrap()));
    assert!(wakes(&mut || session.erase_everything().unwrap()));
    assert!(wakes(&mut || session.import_transfer(&moved).unwrap()));
}

#[test]
fn button_while_listening_changes_the_records() {
    let (mut phone, watch) = (listening(Setup::default()), Watch::records());
    let alert = cry(&mut phone).alert.unwrap();
    phone.session.respond(Action::NotAProtest, Topic::Protest, alert.id, alert.episode).unwrap();
    let own = journal(phone.settle());
    std::thread::scope(|threads| {
        let ((_running, over), watch) = (mpsc::channel::<()>(), &watch);
        threads.spawn(move || over.recv_timeout(NEVER).inspect_err(|_| watch.end()));
        while own.incidents(Period::ALL).unwrap()[0].verdict.is_none() {
            assert!(watch.next(&phone.session));
        }
    });
}

#[test]
fn records_change_with_the_day_and_with_a_journal_that_is_made_removed_or_replaced() {
    let (phone, watch) = (Phone::new(false), Watch::records());
    let changes = || [0; 2].map(|_| watch.has_changed(&phone.session));
    let make = || drop(Journal::open(phone.file("journal.db")).unwrap());
    let remove = || ["", "-wal", "-shm"].map(|end| std::fs::remove_file(phone.file(&format!("journal.db{end}"))));
    let steps: [&dyn Fn(); 5] =
        [&|| (), &make, &|| phone.clock.advance(Duration::from_hours(12)), &|| drop((remove(), make())), &|| {
            drop(remove())
        }];
    for (number, step) in steps.into_iter().enumerate() {
        step();
        assert_eq!(changes(), [true, false], "step {number}");
    }
}

/// It is not manual, so a watch has its timer. The date never changes.
struct Noon;

impl Clock for Noon {
    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH + Duration::from_hours(12)
    }

    fn offset(&self, _: Timestamp) -> Offset {
        Offset::UTC
    }
}

#[test]
fn what_another_process_writes_is_found() {
    let (folder, options) = (tempfile::tempdir().unwrap(), Options { clock: Arc::new(Noon), ..Options::default() });
    let (session, mut command) = (Session::new(Storage::in_folder(folder.path()), options), heedful());
    let own = Journal::open(session.storage().journal().unwrap()).unwrap();
    command.args(["journal", "phase", "School", "--from", "2026-03-16", "--journal"]).arg(own.path());
    assert!(next_after(&Watch::records(), &session, || assert!(command.output().unwrap().status.success())));
}
