use std::time::Duration;

use jiff::civil::{Weekday, date};

use super::*;
use crate::alerts::{Alert, AlertKind, HeldBack};
use crate::journal::tests::{add, alert, at, days, episode, journal, span, text};
use crate::journal::{Change, HeardEpisode, Hearing, Journal, Notes, Period, Span, Verdict};
use crate::precursor::LevelBefore;
use crate::text::format as words;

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
fn false_alarms_and_other_people_are_in_no_count() {
    let (_folder, mut journal) = journal();
    listen(&mut journal, "2026-03-02T10:00+01", 60);
    add(&mut journal, episode("2026-03-02T10:05+01", 5));
    let without = summary(&journal);
    for (start, verdict) in
        [("2026-03-02T10:10+01", Verdict::FalseAlarm), ("2026-03-02T10:30+01", Verdict::SomeoneElse)]
    {
        let id = add(&mut journal, episode(start, 500));
        journal.set_notes(id, &Notes { before: vec!["cat".into()], ..text("the cat") }).unwrap();
        journal.set_verdict(id, Some(verdict)).unwrap();
    }
    let verdicts = Verdicts { unreviewed: 1, false_alarm: 1, someone_else: 1, ..Verdicts::default() };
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
    assert_eq!((summary.total.incidents_per_hour(), summary.median_duration), (Some(1.0), None));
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
