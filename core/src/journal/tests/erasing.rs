//! Erasing, down to the bytes.

use super::*;

fn on_disk(folder: &TempDir, needle: &[u8]) -> bool {
    contents(folder).values().any(|bytes| bytes.windows(needle.len()).any(|window| window == needle))
}

#[test]
fn erased_bytes_are_in_no_file_even_while_a_listener_runs() {
    type Erase = fn(&mut Journal, Uid) -> Result<Erased, JournalError>;
    let ways: [(Erase, usize); 3] = [
        (|journal, id| journal.erase_episode(id), 300),
        (|journal, _| journal.erase(days("2026-03-02", "2026-03-02")), 300),
        (|journal, _| journal.erase(Period::ALL), 0),
    ];
    for (erase, left) in ways {
        let (folder, mut listener) = journal();
        let embedding = vec![f32::from_le_bytes(*b"SECR"), f32::from_le_bytes(*b"ETem")];
        let heard = HeardEpisode { embedding, ..episode("2026-03-02T10:00+01", 5) };
        let alert = Alert { message: "SECRETalert".into(), ..alert(&heard) };
        let enqueue = Change::Enqueue { alert: alert.id, route: "ntfy".into() };
        listener.write(&[Change::Episode(heard.clone()), Change::Alert(alert), enqueue]).unwrap();
        listener.set_notes(heard.id, &text(&"SECRETdraft".repeat(1000))).unwrap();
        listener.set_notes(heard.id, &Notes { helped: vec!["SECRETtag".into()], ..text("SECRETnote") }).unwrap();
        let others: Vec<_> = (0..300).map(|_| Change::Episode(episode("2026-03-03T10:00+01", 5))).collect();
        listener.write(&others).unwrap();
        let time = &heard.start.time.as_millisecond().to_be_bytes()[2..];
        for needle in [&b"SECRETem"[..], b"SECRETalert", b"SECRETdraft", b"SECRETtag", b"SECRETnote", time] {
            assert!(on_disk(&folder, needle));
        }

        let erased = erase(&mut Journal::open(listener.path()).unwrap(), heard.id).unwrap();
        assert!(erased.episodes.contains(&heard.id) && erased.alerts == 1);
        assert!(!on_disk(&folder, b"SECRET") && !on_disk(&folder, time));
        assert_eq!(listener.episodes(Period::ALL).unwrap().len(), left);
        assert_eq!(listener.outbox().unwrap(), []);
    }
}

#[test]
fn an_erasure_that_a_reader_holds_up_says_so_and_is_finished_later() {
    let (folder, mut journal) = journal();
    let id = add(&mut journal, episode("2026-03-02T10:00+01", 5));
    journal.set_notes(id, &text("SECRET")).unwrap();
    let reader = Connection::open(journal.path()).unwrap();
    reader.execute_batch("BEGIN").unwrap();
    reader.query_row("SELECT value FROM said", [], |_| Ok(())).unwrap();
    assert!(matches!(journal.erase_episode(id), Err(JournalError::EraseUnfinished(_))));
    assert!(on_disk(&folder, b"SECRET"));
    drop(reader);
    let _next = Journal::open(journal.path()).unwrap();
    assert!(!on_disk(&folder, b"SECRET"));
}

#[test]
fn erased_days_are_cut_out_of_the_time_listened() {
    let (_folder, mut journal) = journal();
    let spans = [span("2026-02-01T10:00+01", 5), span("2026-03-01T22:00+01", 27 * 60), span("2026-03-02T10:00+01", 5)];
    journal.write(&spans.map(Change::Span)).unwrap();
    journal.erase(days("2026-03-02", "2026-03-02")).unwrap();
    assert_eq!(listened(&journal), [(spans[0].start, 5), (spans[1].start, 120), (at("2026-03-03T00:00+01"), 60)]);
}

#[test]
fn a_running_listener_cannot_bring_back_what_was_erased() {
    let (_folder, mut listener) = journal();
    let heard = HeardEpisode { open: true, ..episode("2026-03-02T10:59+01", 5) };
    let so_far = |minutes| {
        let open = Span { id: Uid(1), open: true, ..span("2026-03-02T10:00+01", minutes) };
        let closed = Span { id: Uid(2), ..span("2026-03-02T09:00+01", 30) };
        let alert = Alert { id: Uid(3), ..alert(&heard) };
        [Change::Span(closed), Change::Span(open), Change::Episode(heard.clone()), Change::Alert(alert)]
    };
    listener.write(&so_far(60)).unwrap();
    Journal::open(listener.path()).unwrap().erase(Period::ALL).unwrap();
    listener.write(&so_far(70)).unwrap();
    assert_eq!(listener.episodes(Period::ALL).unwrap(), []);
    assert_eq!(listener.alerts(Period::ALL).unwrap(), []);
    assert_eq!(listened(&listener), [(at("2026-03-02T11:00+01"), 10)]);

    let path = listener.path().to_owned();
    drop(listener);
    assert!(!Journal::open(path).unwrap().db.prepare("SELECT 1 FROM erased").unwrap().exists([]).unwrap());
}
