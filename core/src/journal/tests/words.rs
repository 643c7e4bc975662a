//! What a caregiver said outlasts edits, and is about no more than she said it of.

use super::importing::recording;
use super::incidents::{heard, ids, one, shape, time};
use super::*;

fn minutes(count: u64) -> Option<Duration> {
    Some(Duration::from_secs(count * 60))
}

pub fn full_record(text: &str) -> Record {
    let tags = vec![format!("{text} tag")];
    Record { text: text.into(), before: tags.clone(), setting: tags, intensity: Some(4), ..Record::default() }
}

fn all(journal: &Journal) -> Vec<Incident> {
    journal.incidents(Period::ALL).unwrap()
}

#[test]
fn record_outlasts_any_of_its_episodes_and_even_all() {
    for order in [[2, 1, 0], [0, 1, 2], [1, 2, 0]] {
        let (folder, mut journal) = journal();
        let episodes = heard(&mut journal, &["10:00:00", "10:01:30", "10:03:00"]);
        let id = ids(&journal)[0];
        journal.set_record(id, &full_record("marmalade")).unwrap();
        for place in order {
            journal.erase_episode(episodes[place]).unwrap();
            assert_eq!((ids(&journal), journal.incident(id).unwrap().record), (vec![id], full_record("marmalade")));
        }
        journal.erase_incident(id).unwrap();
        assert!(contents(&folder).values().all(|bytes| !String::from_utf8_lossy(bytes).contains("marmalade")));
    }
}

#[test]
fn words_that_outlast_someone_elses_episode_are_still_not_about_the_child() {
    let (_folder, mut journal) = journal();
    let (episode, id) = (heard(&mut journal, &["10:00:00"])[0], ids(&journal)[0]);
    journal.set_record(id, &full_record("her sister")).unwrap();
    journal.review(&[id], Some(Verdict::SomeoneElse)).unwrap();
    journal.erase_episode(episode).unwrap();
    assert_eq!(journal.incident(id).unwrap().verdict, Some(Verdict::SomeoneElse));
}

#[test]
fn incident_past_midnight_belongs_to_the_day_on_which_it_began() {
    for erased in ["2026-03-02", "2026-03-03"] {
        let (_folder, mut journal) = journal();
        journal.write(&[Change::Span(span("2026-03-02T23:00+01", 120))]).unwrap();
        for start in ["02T23:59:00", "03T00:00:30", "03T00:01:55"] {
            add(&mut journal, episode(&format!("2026-03-{start}+01"), 5));
        }
        journal.set_record(ids(&journal)[0], &full_record("night")).unwrap();
        journal.erase(days(erased, erased)).unwrap();
        let records: Vec<_> = all(&journal).into_iter().map(|it| it.record).collect();
        let expected = match erased {
            "2026-03-03" => (vec![full_record("night")], vec![(at("2026-03-02T23:00+01"), 60)]),
            _ => (vec![], vec![(at("2026-03-03T00:02+01"), 58)]),
        };
        assert_eq!((records, listened(&journal)), expected);
    }
}

#[test]
fn recording_added_again_at_another_time_stays_as_it_was_left() {
    for later_s in [0, 60, 3 * 86_400] {
        let (_folder, mut journal) = journal();
        let episodes =
            [(10, 20), (60, 65), (600, 610), (1200, 1210), (1800, 1810), (2400, 2410), (3000, 3010), (3030, 3040)];
        let first = recording("2026-03-02T10:00+01", &episodes);
        journal.import(&first).unwrap();
        let [split, corrected, erased, merged, with, shortened] = ids(&journal)[..] else { panic!() };
        let second = journal.split_incident(split, time("10:01:00").time).unwrap();
        journal.set_record(second, &full_record("second")).unwrap();
        journal.correct_incident(corrected, Some(time("10:08:00").time), minutes(5)).unwrap();
        journal.erase_incident(erased).unwrap();
        journal.merge_incidents(&[merged, with]).unwrap();
        journal.review(&[merged], Some(Verdict::FalseAlarm)).unwrap();
        journal.erase_episode(journal.episodes_of(shortened).unwrap()[1].id).unwrap();

        let (mut expected, later) = (all(&journal), Duration::from_secs(later_s));
        expected.iter_mut().for_each(|incident| incident.start.time += later);
        journal.import(&Recording { start: first.start.checked_add(later).unwrap(), ..first }).unwrap();
        assert_eq!((expected.len(), all(&journal)), (5, expected));
    }
}

#[test]
fn recording_added_again_does_not_fill_a_day_that_was_erased() {
    let (_folder, mut journal) = journal();
    let night = recording("2026-03-02T23:00+01", &[(10, 20), (4000, 4010)]);
    journal.import(&night).unwrap();
    journal.erase(days("2026-03-03", "2026-03-03")).unwrap();
    assert_eq!(journal.import(&night).unwrap().episodes, 1);
    assert_eq!(listened(&journal), [(at("2026-03-02T23:00+01"), 60)]);
}

#[test]
fn start_corrected_by_ten_days_swallows_nothing_and_an_implausible_length_is_refused() {
    for is_heard in [false, true] {
        let (_folder, mut journal) = journal();
        if is_heard {
            add(&mut journal, episode("2026-03-20T10:00+01", 5));
            let mut correct = |start| journal.correct_incident(ids(&journal)[0], Some(at(start).time), None);
            assert!(correct("2026-03-10T10:00+01").is_err() && correct("2026-03-19T10:05+01").is_err());
        } else {
            journal.add_incident(at("2026-03-20T10:00+01"), None, false).unwrap();
        }
        let id = ids(&journal)[0];
        journal.set_record(id, &full_record("moved")).unwrap();
        assert!(journal.correct_incident(id, None, minutes(25 * 60)).is_err());
        journal.correct_incident(id, Some(at("2026-03-10T10:00+01").time), minutes(5).filter(|_| is_heard)).unwrap();
        for day in [12, 14, 16, 18] {
            journal.add_incident(at(&format!("2026-03-{day}T10:00+01")), minutes(5), false).unwrap();
        }
        let moved = &all(&journal)[0];
        assert_eq!((moved.id, moved.start, &moved.record), (id, at("2026-03-10T10:00+01"), &full_record("moved")));
        assert!(all(&journal).len() == 5 && all(&journal).iter().all(|it| it.duration <= minutes(5)));

        journal.correct_incident(id, None, None).unwrap();
        let back = &all(&journal)[4];
        assert_eq!(
            (back.start, back.corrected, &back.record),
            (at("2026-03-20T10:00+01"), false, &full_record("moved"))
        );
        assert!(journal.add_incident(at("2026-03-01T10:00+01"), minutes(25 * 60), false).is_err());
    }
}

#[test]
fn what_no_microphone_can_have_heard_stays_apart_from_what_was_detected() {
    for silent in [true, false] {
        let (_folder, mut journal) = journal();
        if !silent {
            let school = time("09:00:00").local()..time("15:00:00").local();
            journal.mark_presence(school, Some(Whereabouts::Away)).unwrap();
        }
        heard(&mut journal, &["10:05:00", "10:15:00"]);
        let seen = journal.add_incident(time("10:00:00"), minutes(40), silent).unwrap();
        journal.set_record(seen, &full_record("school")).unwrap();
        heard(&mut journal, &["10:25:00"]);
        let facts = |it: Incident| (it.verdict, it.silent, it.record.text);
        let mut expected = vec![(None, false, String::new()); 4];
        expected[0] = (Some(Verdict::Missed), silent, "school".into());
        assert_eq!(all(&journal).into_iter().map(facts).collect::<Vec<_>>(), expected);
        journal.review(&ids(&journal)[1..], Some(Verdict::FalseAlarm)).unwrap();
    }
}

#[test]
fn verdict_covers_what_had_been_heard_by_then() {
    type Mark = fn(&mut Journal, &HeardEpisode);
    let ways: [Mark; 5] = [
        |journal, _| journal.review(&ids(journal), Some(Verdict::FalseAlarm)).unwrap(),
        |journal, it| journal.set_verdict(it.id, Some(Verdict::Television)).unwrap(),
        |journal, it| {
            let (verdict, time) = (Verdict::Television, time("10:00:05").time);
            journal.write(&[Change::NotAProtest { episode: it.id, verdict, time }]).unwrap();
        },
        // As when the journal was locked until the episode was over.
        |journal, it| {
            let whole = Change::Episode(HeardEpisode { duration: Duration::from_secs(544), open: false, ..it.clone() });
            let (verdict, time) = (Verdict::FalseAlarm, time("10:00:05").time);
            journal.write(&[whole, Change::NotAProtest { episode: it.id, verdict, time }]).unwrap();
        },
        |journal, it| {
            let (verdict, time) = (Verdict::FalseAlarm, time("10:00:05").time);
            journal.write(&[Change::Verdict { episode: it.id, verdict, time }]).unwrap();
        },
    ];
    for mark in ways {
        let (_folder, mut journal) = journal();
        let open = HeardEpisode { open: true, ..episode("2026-03-02T10:00+01", 5) };
        add(&mut journal, open.clone());
        mark(&mut journal, &open);
        let mut goes_on = |seconds| {
            add(&mut journal, HeardEpisode { duration: Duration::from_secs(seconds), ..open.clone() });
            (shape(&journal), all(&journal)[0].is_the_childs(), super::examples(&journal, "model-a").len())
        };
        assert_eq!(goes_on(7), (vec![one("10:00:00", 7, 1)], false, 1));
        assert_eq!(goes_on(544), (vec![one("10:00:05", 539, 1)], true, 0));
        assert!(journal.is_dismissed(open.id).unwrap() && all(&journal)[0].verdict.is_none());
        journal.review(&ids(&journal), Some(Verdict::Right)).unwrap();
        assert_eq!((all(&journal)[0].verdict, all(&journal)[0].protest.as_secs()), (Some(Verdict::Right), 539));
    }
}

#[test]
fn crying_that_goes_on_after_it_was_erased_is_recorded() {
    type Erase = fn(&mut Journal) -> Result<Erased, JournalError>;
    let ways: [Erase; 3] = [
        |journal| journal.erase(Period::ALL),
        |journal| journal.erase_incident(ids(journal)[0]),
        |journal| journal.erase_episode(journal.episodes(Period::ALL)?[0].id),
    ];
    for erase in ways {
        let (_folder, mut listener) = journal();
        let (open, mut other) = (episode("2026-03-02T10:00+01", 0), Journal::open(listener.path()).unwrap());
        let mut so_far = |seconds| {
            add(&mut listener, HeardEpisode { open: true, duration: Duration::from_secs(seconds), ..open.clone() });
            shape(&listener)
        };
        so_far(60);
        erase(&mut other).unwrap();
        assert_eq!((so_far(62), so_far(120)), (vec![], vec![one("10:01:00", 60, 1)]));
        erase(&mut other).unwrap();
        assert_eq!(so_far(1200), [one("10:02:00", 1080, 1)]);
    }
}

#[test]
fn words_about_a_sound_that_was_not_the_childs_are_kept_but_are_not_in_the_record() {
    for is_about_the_whole in [false, true] {
        let (_folder, mut journal) = journal();
        let (sister, id) = (heard(&mut journal, &["10:00:00"])[0], ids(&journal)[0]);
        match is_about_the_whole {
            true => journal.add_to_record(id, &full_record("That was her sister")).unwrap(),
            false => journal.add_to_episode(sister, &full_record("That was her sister")).unwrap(),
        }
        heard(&mut journal, &["10:01:00"]);
        journal.set_verdict(sister, Some(Verdict::SomeoneElse)).unwrap();
        assert_eq!(journal.incident(id).unwrap().record, Record::default());
        journal.set_record(id, &Record { text: "hers".into(), ..Record::default() }).unwrap();
        assert_eq!(journal.episode(sister).unwrap().notes.text, "That was her sister");
        journal.set_verdict(sister, None).unwrap();
        assert_eq!(journal.incident(id).unwrap().record.text, "That was her sister\nhers");
    }
}

#[test]
fn piped_recording_is_one_incident_from_its_first_cry_and_joins_no_other() {
    let (_folder, mut journal) = journal();
    heard(&mut journal, &["09:59:30"]);
    let real = ids(&journal)[0];
    journal.set_record(real, &full_record("real")).unwrap();
    let mut listener = Journal::open(journal.path()).unwrap();
    let (began, lead) = (time("10:00:00").time, Duration::from_secs(50));
    heard(&mut listener, &["10:00:00"]);
    listener.write(&[Change::PipeAhead { began, lead }]).unwrap();
    heard(&mut listener, &["10:00:40"]);
    listener.write(&[Change::PipeEnded]).unwrap();
    assert_eq!(shape(&journal), [one("09:59:10", 45, 2), one("09:59:30", 5, 1)]);
    assert_eq!(journal.incident(real).unwrap().record, full_record("real"));
}
