//! Writing, reading back, and recovering.

use super::*;

#[test]
fn an_episode_is_there_from_its_start_and_keeps_its_verdict_as_it_grows() {
    let (_folder, mut journal) = journal();
    let mut heard = HeardEpisode { open: true, ..episode("2026-03-02T10:00:00.250+01", 1) };
    let id = add(&mut journal, heard.clone());
    assert_eq!(journal.episode(id).unwrap().state, Ending::Open);
    journal.write(&[Change::Verdict { episode: id, verdict: Verdict::Right, time: heard.start.time }]).unwrap();
    journal.set_notes(id, &text("kept")).unwrap();
    (heard.open, heard.duration) = (false, Duration::from_secs(9));
    add(&mut journal, heard.clone());

    let expected = Entry {
        id,
        start: heard.start,
        duration: heard.duration,
        state: Ending::Closed,
        confidence: Some(0.9),
        probability: Some(0.8),
        unsure: false,
        home: Home::HERE,
        peak_level_dbfs: Some(-12.0),
        kind: Some(crate::ProtestKind::Sob),
        level_before: heard.level_before,
        verdict: Some(Verdict::Right),
        notes: text("kept"),
        incident: Some(journal.incidents(Period::ALL).unwrap()[0].id),
    };
    assert_eq!(Journal::open(journal.path()).unwrap().episodes(Period::ALL).unwrap(), [expected]);
}

#[test]
fn a_batch_written_twice_is_there_once() {
    let (_folder, mut journal) = journal();
    let heard = episode("2026-03-02T10:00+01", 5);
    let (alert, listened) = (alert(&heard), span("2026-03-02T09:00+01", 90));
    let (first, later) = (at("2026-03-02T10:01+01").time, at("2026-03-02T10:02+01").time);
    let batch = [
        Change::Span(listened),
        Change::Episode(heard),
        Change::Alert(alert.clone()),
        Change::Enqueue { alert: alert.id, route: "ntfy".into() },
        Change::Acknowledged { alert: alert.id, time: first },
        Change::Acknowledged { alert: alert.id, time: later },
    ];
    journal.write(&batch).unwrap();
    journal.write(&batch).unwrap();
    assert_eq!(journal.episodes(Period::ALL).unwrap().len(), 1);
    assert_eq!(journal.spans(Period::ALL).unwrap(), [listened]);
    assert_eq!(journal.outbox().unwrap(), [("ntfy".into(), alert.clone())]);
    assert_eq!(journal.alerts(Period::ALL).unwrap(), [AlertEntry { alert, acknowledged: Some(first) }]);
}

#[test]
fn only_a_dead_listeners_records_are_closed() {
    let (folder, mut alive) = journal();
    let mut dead = Journal::open(alive.path()).unwrap();
    for (journal, start) in [(&mut dead, "2026-03-02T10:00+01"), (&mut alive, "2026-03-02T11:00+01")] {
        let (episode, span) = (HeardEpisode { open: true, ..episode(start, 7) }, Span { open: true, ..span(start, 3) });
        journal.write(&[Change::Episode(episode), Change::Span(span)]).unwrap();
    }
    drop(dead);
    let left_by_a_crash = folder.path().join(format!("journal.db-listener-{}", Uid::random()));
    std::fs::write(&left_by_a_crash, "").unwrap();

    // Twice, because the first look must not have cost the living listener its lock.
    for _ in 0..2 {
        let reader = Journal::open(alive.path()).unwrap();
        let (episodes, spans) = (reader.episodes(Period::ALL).unwrap(), reader.spans(Period::ALL).unwrap());
        let episodes: Vec<_> = episodes.iter().map(|entry| (entry.state, entry.duration.as_secs())).collect();
        assert_eq!(episodes, [(Ending::Interrupted, 7), (Ending::Open, 7)]);
        let spans: Vec<_> = spans.iter().map(|span| (span.open, span.duration.as_secs())).collect();
        assert_eq!(spans, [(false, 180), (true, 180)]);
    }
    assert!(!left_by_a_crash.exists());
}

#[test]
fn the_outbox_passes_to_the_next_listener_but_not_to_a_second_one() {
    let (_folder, mut first) = journal();
    let alert = alert(&episode("2026-03-02T10:00+01", 5));
    let enqueue = |route: &str| Change::Enqueue { alert: alert.id, route: route.into() };
    first.write(&[Change::Alert(alert.clone()), enqueue("ntfy"), enqueue("webhook")]).unwrap();
    let mut second = Journal::open(first.path()).unwrap();
    assert_eq!(second.outbox().unwrap(), []);
    drop(first);
    second.write(&[Change::Dequeue { alert: alert.id, route: "ntfy".into() }]).unwrap();
    assert_eq!(second.outbox().unwrap(), [("webhook".into(), alert)]);
}

#[test]
fn a_locked_journal_can_be_opened_and_read_and_the_write_retried() {
    let (_folder, mut journal) = journal();
    let other = Connection::open(journal.path()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let batch = [Change::Episode(episode("2026-03-02T10:00+01", 5))];
    assert!(matches!(journal.write(&batch), Err(JournalError::Locked)));
    assert_eq!(Journal::open(journal.path()).unwrap().episodes(Period::ALL).unwrap(), []);
    drop(other);
    journal.write(&batch).unwrap();
    assert_eq!(journal.episodes(Period::ALL).unwrap().len(), 1);
}

#[test]
fn a_full_disk_fails_the_whole_batch_and_the_write_can_be_retried() {
    let (_folder, mut journal) = journal();
    let batch: Vec<_> = (0..500).map(|_| Change::Episode(episode("2026-03-02T10:00+01", 5))).collect();
    journal.db.pragma_update(None, "max_page_count", 1).unwrap();
    assert!(matches!(journal.write(&batch), Err(JournalError::DiskFull)));
    assert_eq!(journal.episodes(Period::ALL).unwrap(), []);
    journal.db.pragma_update(None, "max_page_count", 100_000).unwrap();
    journal.write(&batch).unwrap();
    assert_eq!(journal.episodes(Period::ALL).unwrap().len(), 500);
}

#[test]
fn a_period_is_in_local_days() {
    let (_folder, mut journal) = journal();
    add(&mut journal, episode("2026-03-01T23:59:59-08", 5));
    let inside = ["2026-03-02T00:00+13", "2026-03-02T23:59:59-08"].map(|start| add(&mut journal, episode(start, 5)));
    add(&mut journal, episode("2026-03-03T00:00+13", 5));
    let day = days("2026-03-02", "2026-03-02");
    let ids = |entries: Vec<Entry>| entries.iter().map(|entry| entry.id).collect::<Vec<_>>();
    assert_eq!(ids(journal.episodes(day).unwrap()), inside);
    assert_eq!(ids(journal.latest_episodes(day, 1).unwrap()), inside[1..]);
    assert!(matches!(journal.episodes(days("2026-03-03", "2026-03-02")), Err(JournalError::Invalid(_))));
}

#[test]
fn an_id_is_found_by_a_prefix_that_only_it_has() {
    let (_folder, mut journal) = journal();
    for id in [0xfedc_1000_0000_0000, 0xfedc_2000_0000_0000, 0x0001_0000_0000_0000] {
        add(&mut journal, HeardEpisode { id: Uid(id), ..episode("2026-03-02T10:00+01", 5) });
    }
    assert_eq!(journal.find("FEDC2").unwrap(), Uid(0xfedc_2000_0000_0000));
    assert_eq!(journal.find("0001").unwrap(), Uid(0x0001_0000_0000_0000));
    assert!(matches!(journal.find("fedc"), Err(JournalError::AmbiguousId(_))));
    assert!(matches!(journal.find("abcd"), Err(JournalError::NoSuchEpisode(_))));
    assert!(matches!(journal.find("0"), Err(JournalError::Invalid(_))));
}

#[test]
fn missed_and_detected_episodes_never_turn_into_each_other() {
    let (_folder, mut journal) = journal();
    let detected = add(&mut journal, episode("2026-03-02T10:00+01", 5));
    let missed = journal.add_missed(at("2026-03-02T11:00+01"), None).unwrap();
    for (episode, verdict) in [(detected, Verdict::Missed), (missed, Verdict::Right)] {
        assert!(matches!(journal.set_verdict(episode, Some(verdict)), Err(JournalError::Invalid(_))));
        journal.write(&[Change::Verdict { episode, verdict, time: jiff::Timestamp::now() }]).unwrap();
    }
    let verdicts: Vec<_> = journal.episodes(Period::ALL).unwrap().iter().map(|entry| entry.verdict).collect();
    assert_eq!(verdicts, [None, Some(Verdict::Missed)]);
}

#[test]
fn added_notes_keep_what_was_there_and_tags_do_not_repeat() {
    let (_folder, mut journal) = journal();
    let id = add(&mut journal, episode("2026-03-02T10:00+01", 5));
    journal.add_notes(id, &Notes { before: vec![" Loud\n TV ".into(), " ".into()], ..text("one") }).unwrap();
    journal
        .add_notes(id, &Notes { before: vec!["loud tv".into()], helped: vec!["hug".into()], ..text("two") })
        .unwrap();
    let expected = Notes { text: "one\ntwo".into(), before: vec!["Loud TV".into()], helped: vec!["hug".into()] };
    assert_eq!(journal.episode(id).unwrap().notes, expected);
    journal.set_notes(id, &Notes::default()).unwrap();
    assert_eq!(journal.episode(id).unwrap().notes, Notes::default());
}

#[test]
fn embeddings_serve_their_own_model_and_are_never_exported() {
    let (_folder, mut journal) = journal();
    add(&mut journal, episode("2026-03-02T09:00+01", 5));
    let id = add(&mut journal, HeardEpisode { embedding: vec![4321.5], ..episode("2026-03-02T10:00+01", 5) });
    journal.set_verdict(id, Some(Verdict::FalseAlarm)).unwrap();
    let expected = (id, vec![4321.5]);
    assert_eq!(super::examples(&journal, "model-a"), [expected]);
    assert_eq!(super::examples(&journal, "model-b"), []);
    let exported =
        journal.export_json(Period::ALL).unwrap() + &journal.export_csv(Table::Episodes, Period::ALL).unwrap();
    assert!(exported.contains(&id.to_string()) && !exported.contains("4321.5") && !exported.contains("embedding"));
}

#[test]
fn each_csv_table_has_the_fields_of_the_json() {
    let (_folder, mut journal) = journal();
    let heard = episode("2026-03-02T10:00+01", 5);
    let listened = span("2026-03-02T09:00+01", 90);
    journal.write(&[Change::Alert(alert(&heard)), Change::Episode(heard), Change::Span(listened)]).unwrap();
    let json: serde_json::Value = serde_json::from_str(&journal.export_json(Period::ALL).unwrap()).unwrap();
    for (table, name) in [(Table::Episodes, "episodes"), (Table::Alerts, "alerts"), (Table::Spans, "spans")] {
        let csv = journal.export_csv(table, Period::ALL).unwrap();
        let row: BTreeMap<String, String> =
            csv::Reader::from_reader(csv.as_bytes()).deserialize().next().unwrap().unwrap();
        let fields = json[name][0].as_object().unwrap();
        assert_eq!(row.len(), fields.len());
        for (field, value) in fields {
            let expected = match value {
                serde_json::Value::Number(number) => number.to_string(),
                serde_json::Value::Bool(holds) => holds.to_string(),
                other => other.as_str().unwrap_or_default().into(),
            };
            assert_eq!(row[field], expected, "{name}.{field}");
        }
    }
}
