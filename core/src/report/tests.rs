use std::time::Duration;

use jiff::civil::{Weekday, date};

use super::*;
use crate::alerts::{Alert, AlertKind, HeldBack};
use crate::journal::tests::{add, alert, at, days, episode, journal, span, text};
use crate::journal::{
    Change, Control, HeardEpisode, Hearing, Journal, Notes, Period, Record, Span, Verdict, Whereabouts,
};
use crate::precursor::{Ambient, LevelBefore, Sounds};
use crate::text::format as words;
use crate::{Moment, Uid};

fn listen(journal: &mut Journal, start: &str, minutes: u64) {
    journal.write(&[Change::Span(span(start, minutes))]).unwrap();
}

fn summary(journal: &Journal) -> Summary {
    Summary::of(journal, Period::ALL).unwrap()
}

fn hour(summary: &Summary, weekday: Weekday, hour: u8) -> Tally {
    summary.hours.iter().find(|cell| (cell.weekday, cell.hour) == (weekday, hour)).unwrap().tally
}

fn page(journal: &Journal) -> String {
    summary(journal).to_html(&PageOptions::default())
}

fn withheld(journal: &Journal) -> Vec<Withheld> {
    summary(journal).phases.iter().filter_map(|phase| phase.withheld).collect()
}

/// Four weeks, with a phase from the 15th. On each day `spans` may change the two listened hours, which have so many
/// `incidents`.
fn month(spans: impl Fn(i8, Span) -> Span, incidents: impl Fn(i8) -> u32) -> (tempfile::TempDir, Journal) {
    let (folder, mut journal) = journal();
    let mut changes = Vec::new();
    for day in 1..=28 {
        changes.push(Change::Span(spans(day, span(&format!("2026-03-{day:02}T17:00+01"), 120))));
        let start = |place: u32| format!("2026-03-{day:02}T{}:{:02}+01", 17 + place % 2, place * 5);
        changes.extend((0..incidents(day)).map(|place| Change::Episode(episode(&start(place), 5))));
    }
    journal.write(&changes).unwrap();
    journal.begin_phase(date(2026, 3, 15), "New").unwrap();
    (folder, journal)
}

fn claims_a_change(journal: &Journal) -> bool {
    page(journal).contains(" frequent in ")
}

fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

#[test]
fn rates_are_per_listened_hour_and_listening_is_divided_at_local_midnight() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-03-01T23:30+05:30", 150);
    let muted = Span { hearing: Hearing::DigitalSilence, ..span("2026-03-02T02:00+05:30", 60) };
    journal.write(&[Change::Span(muted)]).unwrap();
    for start in
        ["2026-03-01T23:59:59+05:30", "2026-03-02T00:00:30+05:30", "2026-03-02T00:10+05:30", "2026-03-02T00:40+05:30"]
    {
        add(&mut journal, episode(start, 5));
    }
    let summary = summary(&journal);
    let by_day: Vec<_> =
        summary.days.iter().map(|day| (day.date, day.tally.listened, day.tally.incidents_per_hour())).collect();
    assert_eq!(by_day, [(date(2026, 3, 1), minutes(30), Some(2.0)), (date(2026, 3, 2), minutes(120), Some(1.0))]);
    assert_eq!(
        [0, 1, 2].map(|h| hour(&summary, Weekday::Monday, h).incidents_per_hour()),
        [Some(2.0), Some(0.0), None]
    );
    assert_eq!((summary.total.incidents_per_hour(), summary.gaps.digital_silence), (Some(1.2), minutes(60)));

    let monday = Summary::of(&journal, days("2026-03-02", "2026-03-08")).unwrap();
    assert_eq!((monday.total, monday.last_day), (summary.days[1].tally, Some(date(2026, 3, 8))));
}

#[test]
fn false_alarms_other_people_and_television_are_in_no_count() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-03-02T10:00+01", 60);
    add(&mut journal, episode("2026-03-02T10:05+01", 5));
    let without = summary(&journal);
    for (start, verdict) in [
        ("2026-03-02T10:10+01", Verdict::FalseAlarm),
        ("2026-03-02T10:30+01", Verdict::SomeoneElse),
        ("2026-03-02T10:45+01", Verdict::Television),
    ] {
        let id = add(&mut journal, episode(start, 500));
        journal.set_notes(id, &Notes { before: vec!["cat".into()], ..text("the cat") }).unwrap();
        journal.set_verdict(id, Some(verdict)).unwrap();
    }
    let verdicts = Verdicts { unreviewed: 1, false_alarm: 1, someone_else: 1, television: 1, ..Verdicts::default() };
    assert_eq!(summary(&journal), Summary { verdicts, ..without });
}

#[test]
fn a_missed_episode_enters_the_rate_only_if_that_time_was_listened_to() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-03-02T10:00+01", 60);
    for start in ["2026-03-02T10:30+01", "2026-03-02T14:00+01"] {
        let id = journal.add_missed(at(start), None).unwrap();
        journal.set_notes(id, &Notes { helped: vec!["hug".into()], ..Notes::default() }).unwrap();
    }
    journal.add_incident(at("2026-03-02T10:45+01"), Some(minutes(5)), true).unwrap();
    let summary = summary(&journal);
    assert_eq!((summary.verdicts.silent, summary.recorded.len()), (1, 3));
    assert_eq!((summary.total.incidents_per_hour(), summary.median_duration), (Some(1.0), Some(minutes(5))));
    assert_eq!((summary.verdicts.missed, summary.verdicts.missed_while_not_listening), (1, 1));
    assert_eq!(summary.helped, [Tag { text: "hug".into(), incidents: 2 }]);
}

#[test]
fn two_listeners_at_once_double_neither_the_coverage_nor_the_rate() {
    let (_folder, mut journal) = journal();
    for _ in 0..2 {
        listen(&mut journal, "2026-03-02T10:00+01", 60);
        add(&mut journal, episode("2026-03-02T10:05+01", 5));
    }
    let total = summary(&journal).total;
    assert_eq!((total.listened, total.incidents_per_hour()), (minutes(60), Some(1.0)));
    assert!(page(&journal).contains("overlapped for 1\u{a0}h"));
}

#[test]
fn the_hour_that_comes_twice_is_listened_to_twice() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-10-25T00:00+02", 180);
    listen(&mut journal, "2026-10-25T02:00+01", 22 * 60);
    let summary = summary(&journal);
    assert_eq!((summary.days.len(), summary.total.listened), (1, minutes(25 * 60)));
    assert_eq!(hour(&summary, Weekday::Sunday, 2).listened, minutes(120));
}

#[test]
fn histograms_medians_and_tags() {
    let (_folder, mut journal) = journal();
    for (seconds, rise_db, tag) in
        [(3, Some(-4.0), "TV"), (2, Some(3.0), "Bath"), (30, Some(25.0), "bath"), (300, None, "")]
    {
        let level_before = Some(LevelBefore { level_dbfs: -40.0, rise_db });
        let start = format!("2026-03-02T{:02}:00+01", seconds % 23);
        let id = add(&mut journal, HeardEpisode { level_before, ..episode(&start, seconds) });
        journal.set_notes(id, &Notes { before: vec![tag.into()], ..Notes::default() }).unwrap();
    }
    let summary = summary(&journal);
    let counts = |bins: &[Bin]| bins.iter().map(|bin| bin.incidents).collect::<Vec<_>>();
    assert_eq!(counts(&summary.durations), [2, 1, 0, 0, 1, 0]);
    assert_eq!(counts(&summary.rises), [1, 0, 1, 0, 0, 1]);
    assert_eq!((summary.median_duration, summary.median_rise_db), (Some(Duration::from_secs_f64(16.5)), Some(3.0)));
    let tags: Vec<_> = summary.before.iter().map(|tag| (tag.text.to_lowercase(), tag.incidents)).collect();
    assert_eq!(tags, [("bath".into(), 2), ("tv".into(), 1)]);
}

#[test]
fn listening_at_another_time_of_day_is_no_change() {
    let (_folder, mut journal) = journal();
    journal.begin_phase(date(2026, 3, 15), "Holiday").unwrap();
    // Every evening hour has two incidents and every morning none. The holiday adds mornings.
    for day in 1..=28 {
        let (from, hours) = if day < 15 { (16, 2) } else { (8, 10) };
        listen(&mut journal, &format!("2026-03-{day:02}T{from:02}:00+01"), hours * 60);
        for time in ["17:10", "17:40"] {
            add(&mut journal, episode(&format!("2026-03-{day:02}T{time}+01"), 5));
        }
    }
    let [before, holiday] = &summary(&journal).phases[..] else { panic!() };
    assert_eq!([before, holiday].map(|phase| phase.tally.incidents_per_hour()), [Some(1.0), Some(0.2)]);
    assert!(holiday.ratio.is_some_and(|ratio| ratio.ratio == 1.0 && !ratio.is_clear()));
    assert!(page(&journal).contains("No change in the rate"));
}

#[test]
fn phase_without_incidents_has_an_interval_and_so_has_the_one_after_it() {
    let (_folder, mut journal) = journal();
    for (day, name) in [(11, "Calm"), (21, "Again")] {
        journal.begin_phase(date(2026, 3, day), name).unwrap();
    }
    for day in 1..=30 {
        listen(&mut journal, &format!("2026-03-{day:02}T17:00+01"), 60);
        for minute in [10, 30, 50].into_iter().filter(|_| !(11..=20).contains(&day)) {
            add(&mut journal, episode(&format!("2026-03-{day:02}T17:{minute}+01"), 5));
        }
    }
    assert_eq!(withheld(&journal), [Withheld::Presence; 2]);
    journal.set_schedule(None, &[]).unwrap();
    let page = page(&journal);
    assert!(page.contains("less frequent") && page.contains("far more frequent") && page.contains("(at least"));
    assert!(!page.contains("NaN") && !page.contains(">inf"));
}

#[test]
fn alerts_are_counted_by_what_became_of_them() {
    let (_folder, mut journal) = journal();
    let new = || alert(&episode("2026-03-02T10:05+01", 5));
    let seen = new();
    let acknowledged = Change::Acknowledged { alert: seen.id, time: seen.time };
    let held = Alert { held_back: Some(HeldBack::Snoozed), ..new() };
    let [deaf, calm] = [AlertKind::Deaf, AlertKind::Calm].map(|kind| Alert { kind, ..new() });
    journal.write(&[seen, new(), held, deaf, calm].map(Change::Alert)).unwrap();
    journal.write(&[acknowledged]).unwrap();
    assert_eq!(summary(&journal).alerts, AlertCounts { raised: 2, acknowledged: 1, held_back: 1, deaf: 1 });
}

#[test]
fn unlistened_calm_and_briefly_heard_hours_each_look_different() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-03-02T10:00+01", 121);
    add(&mut journal, episode("2026-03-02T11:30+01", 5));
    add(&mut journal, episode("2026-03-02T12:00+01", 5));
    let page = page(&journal);
    // The sixty an hour of 12:00 does not set the scale, or 11:00 would have the palest shade.
    for (class, hour) in [("unheard", "09"), ("s0", "10"), ("s5", "11"), ("little", "12")] {
        assert!(page.contains(&format!(r#"class="{class}" title="Monday {hour}:00"#)), "{hour}:00 is not {class}");
    }
}

#[test]
fn a_rate_from_a_short_recording_is_called_unreliable() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-03-02T10:00+01", 1);
    add(&mut journal, episode("2026-03-02T10:00+01", 5));
    assert!(page(&journal).contains("<b>60</b>unreliable"));
    listen(&mut journal, "2026-03-02T10:01+01", 29);
    assert!(!page(&journal).to_lowercase().contains("unreliable"));
}

#[test]
fn every_page_says_what_it_cannot_know() {
    let (_folder, mut journal) = journal();
    let empty = page(&journal);
    listen(&mut journal, "2026-03-02T10:00+01", 60);
    let calm = page(&journal);
    assert!(empty.contains("Nothing was listened to") && !calm.contains("Nothing was listened to"));
    for page in [empty, calm] {
        assert!(page.contains("Who made a sound") && page.contains("Silent distress"));
        assert!(!page.contains("NaN") && !page.contains("Simulated"));
    }
}

#[test]
fn a_record_from_an_unset_clock_does_not_make_a_page_of_decades() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "1969-12-31T19:00-05", 60);
    listen(&mut journal, "2026-03-02T10:00+01", 60);
    assert_eq!(summary(&journal).days[0].date, date(1969, 12, 31));
    assert_eq!(page(&journal).matches("<figure>").count(), 2);
}

#[test]
fn rounding_never_turns_some_into_none_or_most_into_all() {
    assert_eq!([0.0, 0.001, 0.5, 1.26, 1234.0].map(words::rate), ["0", "<0.01", "0.50", "1.3", "1,234"]);
    assert_eq!([0.0, 0.001, 0.999, 1.0].map(words::percent), ["0%", "<1%", "99%", "100%"]);
    let lengths = [0.3, 59.7, 61.0, 3599.0, 5400.0, 4e6].map(|s| words::length(Duration::from_secs_f64(s)));
    assert_eq!(
        lengths.map(|s| s.replace('\u{a0}', " ")),
        ["0.3 s", "1 min", "1 min 1 s", "1 h", "1 h 30 min", "1,111 h"]
    );
}

#[test]
fn empty_house_is_no_change_whether_or_not_it_was_marked() {
    let (_folder, mut journal) = month(|_, span| span, |day| if day < 19 { 6 } else { 0 });
    assert_eq!(withheld(&journal), [Withheld::Presence]);
    assert!(!claims_a_change(&journal) && page(&journal).contains("because the child may have been away"));
    let away = date(2026, 3, 19).into()..date(2026, 3, 29).into();
    journal.mark_presence(away.clone(), Some(Whereabouts::Away)).unwrap();
    add(&mut journal, episode("2026-03-20T17:30+01", 5));
    let Summary { total, heard_while_away, .. } = summary(&journal);
    assert_eq!((total.incidents_per_hour(), total.away, heard_while_away), (Some(3.0), minutes(1200), 1));
    assert!(!claims_a_change(&journal));
    journal.mark_presence(away, Some(Whereabouts::Home)).unwrap();
    assert!(claims_a_change(&journal));
}

#[test]
fn change_that_shows_on_days_with_the_child_is_claimed_without_presence() {
    assert!(claims_a_change(&month(|_, span| span, |day| if day < 15 { 6 } else { 2 }).1));
}

#[test]
fn false_alarms_do_not_hide_that_a_hushed_house_was_empty() {
    let (_folder, mut journal) = month(|_, span| span, |day| if day < 19 { 8 } else { 2 });
    assert!(claims_a_change(&journal));
    let mut control = Vec::new();
    for (day, minute) in (1..=28).flat_map(|day| (0..60).map(move |minute| (day, minute))) {
        let sounds = Sounds::from_iter((day < 19 && minute < 20).then_some(Ambient::Children));
        Control::count(&mut control, at(&format!("2026-03-{day:02}T17:{minute:02}+01")), sounds);
    }
    journal.write(&control.into_iter().map(Change::Control).collect::<Vec<_>>()).unwrap();
    assert_eq!(withheld(&journal), [Withheld::Presence]);
}

#[test]
fn what_caregivers_began_to_do_with_the_phase_is_no_change() {
    type Habit = fn(&mut Journal, &[crate::journal::Incident]);
    let habits: [Habit; 3] = [
        |journal, day| {
            journal.review(&day[2..].iter().map(|it| it.id).collect::<Vec<_>>(), Some(Verdict::FalseAlarm)).unwrap()
        },
        |journal, day| day.chunks(3).for_each(|hour| _ = journal.merge_incidents(&[hour[0].id, hour[2].id]).unwrap()),
        |journal, day| {
            for (incident, later) in day.iter().flat_map(|it| [(it, 150), (it, 300)]) {
                let start = Moment { time: incident.start.time + Duration::from_secs(later), ..incident.start };
                journal.add_incident(start, None, false).unwrap();
            }
        },
    ];
    for habit in habits {
        let (_folder, mut journal) = month(|_, span| span, |_| 6);
        journal.incidents(days("2026-03-15", "")).unwrap().chunks(6).for_each(|day| habit(&mut journal, day));
        assert_eq!(withheld(&journal), [Withheld::Review]);
        assert!(!claims_a_change(&journal) && page(&journal).contains("caregivers reviewed"));
    }
}

#[test]
fn change_among_incidents_that_were_all_reviewed_is_claimed_however_many_false_alarms_there_were() {
    let (_folder, mut journal) = month(|_, span| span, |_| 8);
    for (place, day) in journal.incidents(Period::ALL).unwrap().chunks(8).enumerate() {
        let false_alarms: Vec<Uid> = day[if place < 14 { 6 } else { 2 }..].iter().map(|it| it.id).collect();
        journal.review(&false_alarms, Some(Verdict::FalseAlarm)).unwrap();
    }
    journal.review_rest(Period::ALL, Verdict::Right).unwrap();
    journal.set_schedule(None, &[]).unwrap();
    assert!(claims_a_change(&journal));
}

#[test]
fn rates_are_compared_only_under_the_same_detector() {
    for (changed_on, expected) in
        [(15, Some(Withheld::Detector)), (13, Some(Withheld::Detector)), (8, None), (22, None)]
    {
        let with_detector = |day, span| Span { detector: Some(Uid(u64::from(day < changed_on))), ..span };
        let (_folder, journal) = month(with_detector, |day| if day < changed_on { 10 } else { 2 });
        assert_eq!(summary(&journal).phases[1].withheld, expected, "{changed_on}");
        assert!(!claims_a_change(&journal) && page(&journal).contains("lessons changed") == expected.is_some());
    }
}

#[test]
fn more_days_in_the_home_that_hears_less_is_no_change() {
    for (is_there, expected) in [
        ((|day| day % 7 < if day < 15 { 2 } else { 5 }) as fn(i8) -> bool, None),
        (|day| day >= 15, Some(Withheld::Home)),
    ] {
        let home = |there: bool, incidents| {
            let is_on = move |day| is_there(day) == there;
            month(
                |day, span| Span { duration: span.duration * u32::from(is_on(day)), ..span },
                |day| incidents * u32::from(is_on(day)),
            )
        };
        let ((_here, mut journal), (_there, other)) = (home(false, 10), home(true, 2));
        journal.merge(other.path()).unwrap();
        assert_eq!((summary(&journal).phases[1].withheld, claims_a_change(&journal)), (expected, false));
    }
}

#[test]
fn minutes_beside_a_false_alarm_are_in_the_control_as_incidents_beside_one_are_cases() {
    let (_folder, mut journal) = journal();
    let (mut changes, mut control, mut play) = (Vec::new(), Vec::new(), Vec::new());
    for day in 2..26 {
        let time = |minute: u32| format!("2026-03-{day:02}T17:{minute:02}+01");
        let sounds = |minute| Sounds::from_iter((minute < 30).then_some(Ambient::Children));
        let cry = if day % 2 == 0 { 14 } else { 44 };
        changes.push(Change::Episode(HeardEpisode { sounds_before: Some(sounds(cry)), ..episode(&time(cry), 5) }));
        for squeal in (1..29).step_by(3).map(|minute| episode(&time(minute), 5)) {
            play.push(squeal.id);
            changes.push(Change::Episode(squeal));
        }
        for minute in 0..60_u32 {
            match minute < 31 || minute.abs_diff(cry) <= 2 {
                true => changes.push(Change::Control(Control::near_episode(at(&time(minute)), sounds(minute)))),
                false => Control::count(&mut control, at(&time(minute)), sounds(minute)),
            }
        }
    }
    changes.extend(control.into_iter().map(Change::Control));
    journal.write(&changes).unwrap();
    play.iter().for_each(|&id| journal.set_verdict(id, Some(Verdict::FalseAlarm)).unwrap());
    let found = summary(&journal).precursors;
    assert_eq!((found.incidents, found.control_minutes, &found.found[..]), (24, 24 * 55, &[][..]));
    journal.erase_episode(play[0]).unwrap();
    assert_eq!(summary(&journal).precursors, found);
}

#[test]
fn only_the_listened_part_of_a_seen_incident_is_protest_in_a_rate() {
    for was_also_heard in [false, true] {
        let (_folder, mut journal) = journal();
        listen(&mut journal, "2026-03-02T10:00+01", 20);
        was_also_heard.then(|| add(&mut journal, episode("2026-03-02T10:19:10+01", 5)));
        journal.add_incident(at("2026-03-02T10:19+01"), Some(minutes(45)), false).unwrap();
        let summary = summary(&journal);
        assert_eq!((summary.total.protest, summary.longest_duration), (minutes(1), Some(minutes(45))));
    }
}

#[test]
fn seen_incidents_are_in_the_lengths_and_the_charts_and_do_not_hide_what_is_unreviewed() {
    let (_folder, mut journal) = month(|_, span| span, |_| 1);
    for day in 1..=16 {
        journal
            .add_incident(at(&format!("2026-03-{day:02}T10:00+01")), Some(minutes(15 + day % 6)), day % 2 == 0)
            .unwrap();
    }
    let (summary, page) = (summary(&journal), page(&journal));
    assert_eq!((summary.longest_duration, summary.durations[5].incidents), (Some(minutes(20)), 16));
    assert_eq!((summary.total.incidents, hour(&summary, Weekday::Sunday, 10).only_seen), (28, 3));
    assert!(page.contains("28 not reviewed, and 16 more only seen"));
    assert_eq!(page.matches(r#"<span class="dots">"#).count(), 16);
}

#[test]
fn every_record_is_listed_and_summed_and_can_be_filtered() {
    let (_folder, mut journal) = month(|_, span| span, |_| 2);
    for (place, incident) in journal.incidents(Period::ALL).unwrap().iter().enumerate() {
        let tags = |tags: &[&str]| vec![tags[place % tags.len()].to_owned()];
        let record = Record {
            before: tags(&["demand", "noise", "Demand", "noise"]),
            followed: tags(&["task put off", "comforted", "task put off", "task put off"]),
            behaviour: tags(&["hid"]),
            setting: tags(&["school", "kitchen"]),
            intensity: Some(place as u8 % 2 * 4 + 1),
            ..Record::default()
        };
        journal.set_record(incident.id, &record).unwrap();
    }
    let all = summary(&journal);
    let pairs = |summary: &Summary| -> Vec<_> {
        summary.sequences.iter().map(|it| format!("{}, {}: {}", it.before, it.followed, it.incidents)).collect()
    };
    assert_eq!(pairs(&all), ["demand, task put off: 28", "noise, task put off: 14", "noise, comforted: 14"]);
    assert_eq!((all.intensities, all.behaviour[0].incidents, all.settings.len()), ([28, 0, 0, 0, 28], 56, 2));
    assert_eq!(
        page(&journal).matches("intensity 5 of 5").count() + page(&journal).matches("intensity 1 of 5").count(),
        56
    );
    let school = all.clone().filtered(TagFilter { settings: vec!["School".into()], ..TagFilter::default() });
    assert_eq!(
        (pairs(&school), school.recorded.len(), school.total),
        (vec!["demand, task put off: 28".into()], 28, all.total)
    );
}

#[test]
fn sound_that_can_be_mistaken_for_protest_is_named_only_before_confirmed_incidents() {
    let (_folder, mut journal) = journal();
    let (mut changes, mut control) = (Vec::new(), Vec::new());
    for day in 2..26 {
        let time = |minute: u32| format!("2026-03-{day:02}T17:{minute:02}+01");
        let sounds_before = Some(Sounds::from_iter([Ambient::Music]));
        changes.push(Change::Episode(HeardEpisode { sounds_before, ..episode(&time(55), 5) }));
        (0..50).for_each(|minute| Control::count(&mut control, at(&time(minute)), Sounds::default()));
    }
    changes.extend(control.into_iter().map(Change::Control));
    journal.write(&changes).unwrap();
    assert!(summary(&journal).precursors.found.is_empty() && page(&journal).contains("can be mistaken for protest"));
    journal.review_rest(Period::ALL, Verdict::Right).unwrap();
    assert!(page(&journal).contains("before 24 of 24 incidents") && !page(&journal).contains("can be mistaken"));
}
