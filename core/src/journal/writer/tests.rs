use std::path::Path;

use super::*;
use crate::SystemClock;
use crate::journal::tests::{alert, episode, span};
use crate::journal::{Journal, Period, Span};

fn writer(path: &Path) -> JournalWriter {
    JournalWriter::start(Some(path.into()), Arc::new(SystemClock::default()), Signal::new().0).unwrap()
}

fn problems(writer: &JournalWriter) -> Vec<Option<String>> {
    let problem = |news| if let News::Health(problem) = news { Some(problem) } else { None };
    writer.take_news().into_iter().filter_map(problem).collect()
}

/// A clock whose reading waits for the test, which hangs the writer's thread as a dead disk would.
struct Hanging(crossbeam_channel::Receiver<()>);

impl Clock for Hanging {
    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn now(&self) -> jiff::Timestamp {
        let _ = self.0.recv();
        jiff::Timestamp::UNIX_EPOCH
    }

    fn offset(&self, _: jiff::Timestamp) -> jiff::tz::Offset {
        jiff::tz::Offset::UTC
    }
}

#[test]
fn hung_disk_is_a_problem_and_holds_up_neither_an_announcement_nor_the_stop() {
    let (folder, (_release, hang)) = (tempfile::tempdir().unwrap(), crossbeam_channel::bounded(0));
    let writer = JournalWriter::start(Some(folder.path().join("j.db")), Arc::new(Hanging(hang)), Signal::new().0);
    let (writer, heard) = (writer.unwrap(), episode("2026-03-02T10:00+01", 5));
    writer.submit([Change::Episode(heard.clone())]);
    writer.sync();
    assert!(!writer.is_saved(heard.id) && lock(&writer.shared().unwrap().state).slow);
    writer.flush();
    assert!(matches!(&problems(&writer)[..], [Some(problem)] if problem.contains("does not answer")));
    drop(writer);
}

#[test]
fn removed_journal_is_begun_anew_without_the_time_that_went_with_it() {
    for removed in ["", "j.db", "j.db-wal"] {
        let folder = tempfile::tempdir().unwrap();
        let (data, listening) = (folder.path().join("data"), Span { open: true, ..span("2026-03-02T10:00+01", 30) });
        let writer = writer(&data.join("j.db"));
        writer.submit([Change::Span(listening)]);
        writer.flush();
        if removed.is_empty() { std::fs::remove_dir_all(&data) } else { std::fs::remove_file(data.join(removed)) }
            .unwrap();

        let heard = episode("2026-03-02T10:35+01", 5);
        writer.submit([
            Change::Span(Span { duration: Duration::from_secs(2400), ..listening }),
            Change::Episode(heard.clone()),
        ]);
        writer.flush();
        assert_eq!(problems(&writer)[0].as_deref(), Some("the journal was removed while in use"), "{removed}");
        writer.flush();
        assert!(writer.is_saved(heard.id) && writer.is_working(), "{removed}");
        let journal = Journal::open_existing(data.join("j.db")).unwrap();
        assert_eq!(journal.episodes(Period::ALL).unwrap()[0].id, heard.id);
        let minutes = journal.spans(Period::ALL).unwrap()[0].duration.as_secs() / 60;
        assert_eq!(minutes, if removed == "j.db-wal" { 40 } else { 10 }, "{removed}");
    }
}

#[test]
fn erasure_reaches_the_listener_that_adopted_the_alert_and_is_not_undone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, heard) = (folder.path().join("j.db"), episode("2026-03-02T10:00+01", 5));
    let first = alert(&heard);
    writer(&path).submit([Change::Episode(heard.clone()), Change::Alert(first.clone())]);

    let second = writer(&path);
    second.submit([Change::Adopt { alert: first.id, episode: first.episode }]);
    second.flush();
    assert!(!second.is_erased(first.id));
    let mut journal = Journal::open(&path).unwrap();
    journal.erase_episode(heard.id).unwrap();
    second.submit([Change::Alert(alert(&heard))]);
    second.flush();
    assert!(second.is_erased(first.id) && second.is_erased(heard.id));
    assert_eq!(journal.alerts(Period::ALL).unwrap()[0].alert.episode, None);
}
