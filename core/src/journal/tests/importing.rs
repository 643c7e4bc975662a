//! Adding recordings.

use jiff::tz::TimeZone;

use super::*;
use crate::Episode;

/// Two hours, with episodes from and to the given seconds.
pub fn recording(start: &str, episodes: &[(u64, u64)]) -> Recording {
    let episode = |&(start, end): &(u64, u64)| {
        let (start, end) = (Duration::from_secs(start), Duration::from_secs(end));
        (
            Episode {
                start,
                end,
                announced: start,
                confidence: 0.8,
                probability: 0.5,
                believed: true,
                kind: None,
                peak_level_dbfs: -9.0,
                embedding: vec![1.0],
                inputs: Vec::new(),
            },
            None,
            None,
        )
    };
    Recording {
        content_hash: "content-a".into(),
        start: at(start).time.to_zoned_datetime(TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()),
        length: Duration::from_secs(7200),
        silences: Vec::new(),
        control: Vec::new(),
        levels: Vec::new(),
        detector: None,
        model_hash: "model-a".into(),
        episodes: episodes.iter().map(episode).collect(),
    }
}

#[test]
fn adding_a_recording_again_changes_nothing() {
    let (_folder, mut journal) = journal();
    let recording = recording("2026-03-02T10:00:00.0007+01", &[(10, 20), (60, 65)]);
    assert_eq!(journal.import(&recording).unwrap(), Imported { already_known: false, episodes: 2, incidents: 1 });
    let id = journal.episodes(Period::ALL).unwrap()[0].id;
    journal.set_verdict(id, Some(Verdict::Right)).unwrap();
    journal.set_notes(id, &Notes { before: vec!["bath".into()], ..text("kept") }).unwrap();
    let before = journal.export_json(Period::ALL).unwrap();
    assert_eq!(journal.import(&recording).unwrap(), Imported { already_known: true, episodes: 2, incidents: 1 });
    assert_eq!(journal.export_json(Period::ALL).unwrap(), before);

    journal.import(&Recording { content_hash: "content-b".into(), ..recording }).unwrap();
    assert_eq!(journal.episodes(Period::ALL).unwrap().len(), 4);
}

#[test]
fn another_model_and_a_corrected_time_keep_the_caregivers_work() {
    let (_folder, mut journal) = journal();
    journal.import(&recording("2026-03-02T10:00+01", &[(10, 20), (30, 35), (40, 42), (50, 52)])).unwrap();
    let old = journal.episodes(Period::ALL).unwrap();
    journal.set_verdict(old[0].id, Some(Verdict::Right)).unwrap();
    journal.set_notes(old[2].id, &Notes { helped: vec!["hug".into()], ..Notes::default() }).unwrap();
    journal.set_verdict(old[3].id, Some(Verdict::FalseAlarm)).unwrap();

    // The first is found a little longer, the second and third not at all, the fourth inside a long one; one is new.
    let again = recording("2026-03-05T08:00+01", &[(9, 21), (45, 58), (59, 60)]);
    journal.import(&Recording { model_hash: "model-b".into(), ..again }).unwrap();
    let new = journal.episodes(Period::ALL).unwrap();
    let places: Vec<_> = new.iter().map(|entry| (entry.start.local().second(), entry.duration.as_secs())).collect();
    assert_eq!(places, [(9, 12), (40, 2), (50, 2), (59, 1)]);
    assert_eq!((new[0].id, new[0].verdict), (old[0].id, Some(Verdict::Right)));
    assert_eq!(new[1].notes.helped, ["hug"]);
    assert_eq!(new[2].verdict, Some(Verdict::FalseAlarm));
    assert_eq!(journal.episodes(days("2026-03-05", "2026-03-05")).unwrap(), new);
    assert_eq!(listened(&journal), [(at("2026-03-05T08:00+01"), 120)]);
    assert_eq!(super::examples(&journal, "model-b")[0].0, old[0].id);
}

#[test]
fn a_recording_follows_a_change_of_the_clocks() {
    let (_folder, mut journal) = journal();
    journal.import(&recording("2026-03-29T01:30+01", &[(3600, 3605)])).unwrap();
    assert_eq!(listened(&journal), [(at("2026-03-29T01:30+01"), 30), (at("2026-03-29T03:00+02"), 90)]);
    assert_eq!(journal.episodes(Period::ALL).unwrap()[0].start, at("2026-03-29T03:30+02"));
}

#[test]
fn an_erased_recording_is_forgotten() {
    let (_folder, mut journal) = journal();
    let recording = recording("2026-03-02T10:00+01", &[(10, 20)]);
    journal.import(&recording).unwrap();
    journal.erase(Period::ALL).unwrap();
    assert!(!journal.import(&recording).unwrap().already_known);
}
