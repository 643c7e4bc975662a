//! Merging another device's journal.

use jiff::civil::date;

use super::importing::recording;
use super::incidents::{heard, ids, one, shape};
use super::words::full_record;
use super::*;

fn added(into: &mut Journal, from: &Journal) -> (u32, u32) {
    into.merge(from.path()).map(|merged| (merged.episodes, merged.entries)).unwrap()
}

fn texts(journal: &Journal) -> Vec<String> {
    journal.incidents(Period::ALL).unwrap().into_iter().map(|it| it.record.text).collect()
}

#[test]
fn merging_again_and_both_ways_doubles_nothing_and_follows_edits_on_either_side() {
    let ((_a, mut a), (_b, mut b)) = (journal(), journal());
    heard(&mut a, &["10:00:00"]);
    let open = HeardEpisode { open: true, ..episode("2026-03-02T10:00:01+01", 5) };
    let listening = Span { open: true, ..span("2026-03-02T10:00+01", 1) };
    b.write(&[Change::Span(listening), Change::Episode(open.clone()), Change::Alert(alert(&open))]).unwrap();
    let theirs = ids(&b)[0];
    b.set_record(theirs, &full_record("draft")).unwrap();
    b.add_day_note(date(2026, 3, 2), "at b").unwrap();
    a.add_day_note(date(2026, 3, 2), "at a").unwrap();
    assert_eq!([added(&mut a, &b), added(&mut a, &b), added(&mut b, &a)], [(1, 5), (0, 0), (1, 1)]);
    assert!(a.handover(open.start.time).unwrap().unanswered.is_empty());

    let longer = HeardEpisode { open: false, duration: Duration::from_secs(50), ..open };
    b.write(&[Change::Span(Span { duration: Duration::from_secs(1800), ..listening }), Change::Episode(longer)])
        .unwrap();
    b.set_record(theirs, &full_record("final")).unwrap();
    a.review(&[theirs], Some(Verdict::Right)).unwrap();
    for _ in 0..2 {
        added(&mut a, &b);
        added(&mut b, &a);
    }
    for journal in [&a, &b] {
        assert_eq!(shape(journal), [one("10:00:00", 5, 1), one("10:00:01", 50, 1)]);
        let incident = journal.incident(theirs).unwrap();
        assert_eq!((incident.verdict, incident.record), (Some(Verdict::Right), full_record("final")));
        assert_eq!(listened(journal).iter().map(|span| span.1).sum::<u64>(), 30);
        assert_eq!((journal.homes().unwrap().len(), journal.alerts(Period::ALL).unwrap().len()), (2, 1));
        assert_eq!(journal.day_notes(Period::ALL).unwrap()[0].text.lines().count(), 2);
    }
    let there = Selection { home: Some(a.homes().unwrap()[1].id), ..Period::ALL.into() };
    assert_eq!(a.incidents(there).unwrap().iter().map(|it| it.id).collect::<Vec<_>>(), [theirs]);
}

#[test]
fn erasure_stays_on_its_device_and_is_not_undone_by_a_merge() {
    let ((_a, mut a), (_b, mut b)) = (journal(), journal());
    b.write(&[Change::Span(span("2026-03-02T09:00+01", 48 * 60))]).unwrap();
    for start in ["02T10", "02T12", "03T10"] {
        add(&mut b, episode(&format!("2026-03-{start}:00+01"), 5));
        b.set_record(*ids(&b).last().unwrap(), &full_record(start)).unwrap();
    }
    added(&mut a, &b);
    a.erase_incident(ids(&a)[0]).unwrap();
    a.erase(days("2026-03-03", "2026-03-03")).unwrap();
    let left = listened(&a);
    assert_eq!([added(&mut a, &b), added(&mut b, &a)], [(0, 0); 2]);
    assert_eq!((texts(&a), listened(&a), texts(&b).len()), (vec!["02T12".into()], left, 3));
    b.erase(Period::ALL).unwrap();
    added(&mut a, &b);
    assert_eq!(texts(&a), ["02T12"]);
}

#[test]
fn recording_is_there_once_whichever_devices_added_or_moved_it() {
    for is_added_on_both in [false, true] {
        let ((_a, mut a), (_b, mut b)) = (journal(), journal());
        let at = |start| recording(start, &[(10, 20), (600, 610)]);
        is_added_on_both.then(|| a.import(&at("2026-03-02T10:01+01")).unwrap());
        b.import(&at("2026-03-02T10:00+01")).unwrap();
        b.set_record(ids(&b)[0], &full_record("b")).unwrap();
        added(&mut a, &b);
        a.set_record(ids(&a)[1], &full_record("a")).unwrap();
        b.import(&at("2026-03-02T10:01+01")).unwrap();
        assert_eq!(added(&mut a, &b), (0, 0));
        assert_eq!(shape(&a), [one("10:01:10", 10, 1), one("10:11:00", 10, 1)]);
        assert_eq!((texts(&a), listened(&a).len()), (vec!["b".into(), "a".into()], 1));
    }
}

#[test]
fn backup_replaces_only_its_own_unused_copy_and_merges_back_as_this_home() {
    let ((folder, mut own), (_other, other)) = (journal(), journal());
    let copy = folder.path().join("copy.db");
    for start in ["10:00:00", "11:00:00"] {
        heard(&mut own, &[start]);
        own.back_up(&copy).unwrap();
    }
    assert!(own.back_up(own.path()).is_err() && own.back_up(other.path()).is_err());
    let mut used = Journal::open_existing(&copy).unwrap();
    assert_eq!(shape(&used), shape(&own));
    used.set_record(ids(&used)[0], &full_record("in the copy")).unwrap();
    drop(used);
    assert!(own.back_up(&copy).is_err());
    assert_eq!(own.merge(&copy).unwrap(), Merged { home: Home::HERE, episodes: 0, entries: 4 });
    own.back_up(&copy).unwrap();
}
