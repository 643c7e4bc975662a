use super::*;
use crate::alerts::{Draw, HeldBack};

/// Episodes of five seconds at these times of 2 March, each written by itself as a listener would.
pub fn heard(journal: &mut Journal, times: &[&str]) -> Vec<Uid> {
    times.iter().map(|time| add(journal, episode(&format!("2026-03-02T{time}+01"), 5))).collect()
}

pub fn time(time: &str) -> Moment {
    at(&format!("2026-03-02T{time}+01"))
}

/// Each incident's start, seconds and episodes.
pub fn shape(journal: &Journal) -> Vec<(String, Option<u64>, u32)> {
    let shape = |it: Incident| (it.start.local().time().to_string(), it.duration.map(|d| d.as_secs()), it.episodes);
    journal.incidents(Period::ALL).unwrap().into_iter().map(shape).collect()
}

pub fn ids(journal: &Journal) -> Vec<Uid> {
    journal.incidents(Period::ALL).unwrap().iter().map(|incident| incident.id).collect()
}

pub fn one(start: &str, seconds: u64, episodes: u32) -> (String, Option<u64>, u32) {
    (start.into(), Some(seconds), episodes)
}

#[test]
fn episodes_under_two_minutes_apart_are_one_incident_in_whatever_order_they_come() {
    for times in [["10:00:00", "10:02:04", "10:04:00", "10:06:05"], ["10:06:05", "10:04:00", "10:00:00", "10:02:04"]] {
        let (_folder, mut journal) = journal();
        heard(&mut journal, &times);
        assert_eq!(shape(&journal), [one("10:00:00", 245, 3), one("10:06:05", 5, 1)]);
        let first = &journal.incidents(Period::ALL).unwrap()[0];
        assert_eq!((first.protest.as_secs(), &*first.kinds), (15, &[crate::ProtestKind::Sob][..]));
    }
}

#[test]
fn rise_is_that_before_the_first_episode_that_is_the_childs() {
    let (_folder, mut journal) = journal();
    let [cat, ..] = [("10:00:00", 1.0), ("10:00:30", 2.0), ("10:01:00", 20.0)].map(|(start, rise)| {
        let level_before = Some(LevelBefore { level_dbfs: -40.0, rise_db: Some(rise) });
        add(&mut journal, HeardEpisode { level_before, ..episode(&format!("2026-03-02T{start}+01"), 5) })
    });
    let rise = |journal: &Journal| journal.incidents(Period::ALL).unwrap()[0].level_before.unwrap().rise_db;
    assert_eq!(rise(&journal), Some(1.0));
    journal.set_verdict(cat, Some(Verdict::FalseAlarm)).unwrap();
    assert_eq!((rise(&journal), shape(&journal)), (Some(2.0), vec![one("10:00:30", 35, 2)]));
    journal.review(&ids(&journal), Some(Verdict::Right)).unwrap();
    assert_eq!(journal.episode(cat).unwrap().verdict, Some(Verdict::FalseAlarm));
}

#[test]
fn split_and_merge_hold_when_more_is_heard_and_keep_the_records() {
    let (_folder, mut journal) = journal();
    heard(&mut journal, &["10:00:00", "10:01:00", "10:30:00"]);
    let [first, last] = ids(&journal)[..] else { panic!() };
    assert!(journal.split_incident(first, time("10:05:00").time).is_err());
    let second = journal.split_incident(first, time("10:01:00").time).unwrap();
    heard(&mut journal, &["10:01:20"]);
    assert_eq!(shape(&journal), [one("10:00:00", 5, 1), one("10:01:00", 25, 2), one("10:30:00", 5, 1)]);

    for (id, text, intensity) in [(second, "one", 4), (last, "two", 2)] {
        let record =
            Record { text: text.into(), before: vec!["Bath".into()], intensity: Some(intensity), ..Record::default() };
        journal.set_record(id, &record).unwrap();
    }
    assert_eq!(journal.merge_incidents(&[last, first]).unwrap(), first);
    heard(&mut journal, &["10:15:00"]);
    assert_eq!(shape(&journal), [one("10:00:00", 1805, 5)]);
    let whole =
        Record { text: "one\ntwo".into(), before: vec!["Bath".into()], intensity: Some(4), ..Record::default() };
    assert_eq!(journal.incident(first).unwrap().record, whole);
}

#[test]
fn correction_moves_the_ends_and_can_be_undone() {
    let (_folder, mut journal) = journal();
    heard(&mut journal, &["10:00:00"]);
    let id = ids(&journal)[0];
    journal.correct_incident(id, Some(time("09:58:00").time), None).unwrap();
    assert_eq!(shape(&journal), [one("09:58:00", 125, 1)]);
    journal.correct_incident(id, None, Some(Duration::from_secs(600))).unwrap();
    assert_eq!((shape(&journal), journal.incident(id).unwrap().protest.as_secs()), (vec![one("09:58:00", 600, 1)], 5));
    assert!(journal.correct_incident(id, Some(time("11:00:00").time), None).is_err());
    journal.correct_incident(id, None, None).unwrap();
    assert_eq!(shape(&journal), [one("10:00:00", 5, 1)]);
}

#[test]
fn seen_incident_joins_the_episodes_that_it_covers_and_a_silent_one_holds_no_protest() {
    let (_folder, mut journal) = journal();
    heard(&mut journal, &["10:01:00", "10:08:00", "11:00:00"]);
    let seen = journal.add_incident(time("10:00:00"), Some(Duration::from_secs(600)), false).unwrap();
    let silent = journal.add_incident(time("22:00:00"), Some(Duration::from_secs(900)), true).unwrap();
    assert_eq!(shape(&journal), [one("10:00:00", 600, 2), one("11:00:00", 5, 1), one("22:00:00", 900, 0)]);
    assert_eq!(journal.incident(seen).unwrap().verdict, Some(Verdict::Right));
    let silent = journal.incident(silent).unwrap();
    assert_eq!((silent.silent, silent.protest, silent.verdict), (true, Duration::ZERO, Some(Verdict::Missed)));
    assert!(journal.add_incident(at("2999-01-01T10:00+01"), None, false).is_err());
}

#[test]
fn the_rest_are_reviewed_at_once_and_tags_are_offered_again() {
    let (_folder, mut journal) = journal();
    heard(&mut journal, &["10:00:00", "10:00:10", "11:00:00", "12:00:00"]);
    let all = ids(&journal);
    journal.review(&all[1..2], Some(Verdict::SomeoneElse)).unwrap();
    assert_eq!(journal.review_rest(Period::ALL, Verdict::Right).unwrap(), [all[0], all[2]]);
    assert_eq!(super::examples(&journal, "model-a").len(), 3);
    for (&id, tag) in all.iter().zip(["Kitchen", "car", "kitchen"]) {
        journal.add_to_record(id, &Record { setting: vec![tag.into()], ..Record::default() }).unwrap();
    }
    assert_eq!(journal.recent_tags(TagKind::Setting, 5).unwrap(), ["kitchen", "car"]);
}

#[test]
fn phases_last_until_the_next_or_their_end() {
    let (_folder, mut journal) = journal();
    let day = |day| jiff::civil::date(2026, 3, day);
    journal.begin_phase(day(10), "B").unwrap();
    journal.begin_phase(day(1), " A  one ").unwrap();
    journal.end_phase(day(20)).unwrap();
    let phase = |name: &str, first, last| Phase { name: name.into(), first_day: day(first), last_day: Some(day(last)) };
    assert_eq!(journal.phases().unwrap(), [phase("A one", 1, 9), phase("B", 10, 20)]);
    assert!(journal.end_phase(day(25)).is_err());
    journal.erase(days("2026-03-08", "2026-03-12")).unwrap();
    assert_eq!(journal.phases().unwrap()[1], phase("B", 13, 20));
}

#[test]
fn erasing_days_takes_their_records_notes_phases_control_and_decisions() {
    let (folder, mut journal) = journal();
    let (secret, heard, mut control) = ("marmalade", episode("2026-03-02T10:00+01", 5), Vec::new());
    (0..20).for_each(|_| Control::count(&mut control, time("10:30:00"), Default::default()));
    let alert = alert(&heard);
    let decision = Change::Decision { alert: alert.id, draw: Draw { participant: secret.into(), ..draw(Some(1)) } };
    journal.write(&[Change::Episode(heard), Change::Alert(alert), decision, Change::Control(control[0])]).unwrap();
    let record = Record { text: secret.into(), seen_by: vec![secret.into()], ..Record::default() };
    journal.set_record(ids(&journal)[0], &record).unwrap();
    journal.set_day_note(jiff::civil::date(2026, 3, 2), secret).unwrap();
    journal.begin_phase(jiff::civil::date(2026, 3, 2), secret).unwrap();
    journal.end_phase(jiff::civil::date(2026, 3, 2)).unwrap();
    assert_eq!(journal.precursors(Period::ALL).unwrap().control_minutes, 20);

    journal.erase(days("2026-03-02", "2026-03-02")).unwrap();
    assert!(contents(&folder).values().all(|bytes| !bytes.windows(secret.len()).any(|w| w == secret.as_bytes())));
    let rows = |table| journal.db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, u32>(0));
    assert_eq!(["control", "incidents", "decisions"].map(|table| rows(table).unwrap()), [0; 3]);
}

fn draw(number: Option<u32>) -> Draw {
    let (participant, message) = ("P1".into(), "m".into());
    let treated = number.is_some();
    Draw { participant, number, message, message_probability: 0.5, treated, probability: 0.5, outcome_minutes: 10 }
}

#[test]
fn decision_has_the_protest_that_followed_unless_nobody_listened() {
    let (_folder, mut journal) = journal();
    journal.write(&[Change::Span(span("2026-03-02T10:00+01", 125))]).unwrap();
    for (start, number) in [("10:00", Some(1)), ("11:00", None), ("11:01", None), ("12:00", Some(2)), ("13:00", None)] {
        let heard = episode(&format!("2026-03-02T{start}+01"), 5);
        let time = heard.start.time + Duration::from_secs(2);
        let alert = Alert { time, held_back: number.is_none().then_some(HeldBack::Snoozed), ..alert(&heard) };
        let decision = Change::Decision { alert: alert.id, draw: draw(number) };
        journal.write(&[Change::Episode(heard), Change::Alert(alert), decision]).unwrap();
    }
    let later = heard(&mut journal, &["10:05:00", "10:06:00", "10:10:01"]);
    journal.set_verdict(later[0], Some(Verdict::SomeoneElse)).unwrap();
    let table = journal.export_csv(Table::Decisions, Period::ALL).unwrap();
    let rows: Vec<_> =
        table.lines().map(|line| line.replace('"', "").split(',').take(6).collect::<Vec<_>>().join(",")).collect();
    assert!(rows[0].ends_with("id,decision_point,availability,probability,treatment,protest_s"));
    assert_eq!(rows[1..], ["P1,1,1,0.5,1,9.0", "P1,2,0,0.5,0,8.0", "P1,3,1,0.5,1,", "P1,4,0,0.5,0,0.0"]);
}

#[test]
fn reading_the_latest_takes_no_more_steps_in_a_large_journal() {
    let steps_with = |count: u64| {
        let (_folder, mut journal) = journal();
        let first = episode("2016-03-02T10:00+01", 5);
        let hourly = (0..count).map(|hour| {
            let start = Moment { time: first.start.time + Duration::from_secs(hour * 3600), ..first.start };
            Change::Episode(HeardEpisode { id: Uid::random(), start, ..first.clone() })
        });
        journal.write(&hourly.collect::<Vec<_>>()).unwrap();
        let steps = count_steps(&mut journal);
        assert_eq!(journal.latest_incidents(Period::ALL, 10).unwrap().len(), 10);
        assert_eq!(journal.latest_episodes(Period::ALL, 10).unwrap().len(), 10);
        assert!(journal.last_incident().unwrap().is_some());
        steps.load(std::sync::atomic::Ordering::Relaxed)
    };
    let (small, large) = (steps_with(20), steps_with(5000));
    assert!(small > 0 && large < small + 100, "{small} steps, then {large}");
}

#[test]
fn an_episode_costs_the_same_to_write_however_long_its_incident_has_lasted() {
    let steps_after = |count: u64| {
        let ((_folder, mut journal), first) = (journal(), episode("2026-03-02T10:00+01", 5));
        let mut episodes = (0..=count).map(|index| {
            let start = Moment { time: first.start.time + Duration::from_secs(index * 10), ..first.start };
            HeardEpisode { id: Uid::random(), start, ..first.clone() }
        });
        let last = episodes.next_back().unwrap();
        journal.write(&episodes.map(Change::Episode).collect::<Vec<_>>()).unwrap();
        let steps = count_steps(&mut journal);
        add(&mut journal, HeardEpisode { open: true, believed: false, ..last.clone() });
        add(&mut journal, HeardEpisode { open: true, ..last.clone() });
        add(
            &mut journal,
            HeardEpisode { duration: Duration::from_secs(8), kind: Some(crate::ProtestKind::Cry), ..last },
        );
        let steps = steps.load(std::sync::atomic::Ordering::Relaxed);
        assert_eq!(journal.last_incident().unwrap().unwrap().episodes, count as u32 + 1);
        steps
    };
    let (short, long) = (steps_after(20), steps_after(2000));
    assert!(short > 0 && long < short + 100, "{short} steps, then {long}");
}

/// Counts the steps of SQLite's virtual machine from now on.
fn count_steps(journal: &mut Journal) -> std::sync::Arc<std::sync::atomic::AtomicU32> {
    let steps = std::sync::Arc::new(std::sync::atomic::AtomicU32::new(0));
    let counter = steps.clone();
    let count = move || counter.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == u32::MAX;
    journal.db.progress_handler(1, Some(count)).unwrap();
    steps
}

#[test]
fn unsure_episode_neither_makes_nor_extends_nor_bridges_an_incident_until_it_is_confirmed() {
    let (_folder, mut journal) = journal();
    heard(&mut journal, &["10:00:00", "10:03:00"]);
    let [between, ..] = ["10:01:30", "10:04:00", "12:00:00"].map(|start| {
        let unsure = episode(&format!("2026-03-02T{start}+01"), 5);
        add(&mut journal, HeardEpisode { believed: false, probability: 0.25, ..unsure })
    });
    let apart = [one("10:00:00", 5, 1), one("10:03:00", 5, 1)];
    assert_eq!(shape(&journal), apart);
    assert_eq!(journal.episodes(Period::ALL).unwrap().len(), 2);
    assert_eq!(journal.latest_episodes(Period::ALL, 1).unwrap()[0].start, time("10:03:00"));
    assert_eq!(journal.export_csv(Table::Episodes, Period::ALL).unwrap().lines().count(), 3);
    let all = journal.export_csv(Table::Episodes, Period::ALL.with_unsure()).unwrap();
    assert_eq!(all.lines().filter(|line| line.ends_with(r#""",0.25,"true","This home""#)).count(), 3, "{all}");

    let history = crate::screens::History::unsure(&journal, jiff::civil::date(2026, 3, 2), 5).unwrap();
    assert_eq!(
        history.days[0].incidents.iter().map(|card| &*card.time).collect::<Vec<_>>(),
        ["12:00", "10:04", "10:01"]
    );

    journal.set_verdict(between, Some(Verdict::FalseAlarm)).unwrap();
    assert_eq!(shape(&journal), apart);
    journal.set_verdict(between, Some(Verdict::Right)).unwrap();
    assert_eq!(shape(&journal), [one("10:00:00", 185, 3)]);
    journal.set_verdict(between, None).unwrap();
    assert_eq!((journal.episode(between).unwrap().incident, shape(&journal)), (None, apart.into()));
}

#[test]
fn open_episode_turns_from_unsure_to_believed_and_never_back() {
    let (_folder, mut journal) = journal();
    let open = HeardEpisode { open: true, ..episode("2026-03-02T10:00+01", 5) };
    let incidents = [false, true, false].map(|believed| {
        add(&mut journal, HeardEpisode { believed, ..open.clone() });
        ids(&journal).len()
    });
    assert_eq!(incidents, [0, 1, 1]);
}
