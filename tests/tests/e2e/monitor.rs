//! `Monitor`, on synthesized audio and an injected clock.

pub mod rig;
mod soak;
mod time;

use std::sync::Arc;
use std::time::Duration;

use heedful::alerts::{AlertKind, HeldBack, Settings, Stage};
use heedful::health::{Health, Microphone};
use heedful::journal::{Journal, Period, Verdict};
use heedful::monitor::{EventKind, Monitor, MonitorError, Options};
use heedful::notify::{Next, Route, RouteKind};
use heedful::ring::{Closed, Format, Pace};
use heedful::{Clock, Model, SystemClock, synth};
use jiff::Timestamp;
use jiff::tz::Offset;

use self::rig::{Rig, alert, ended, health, started};
use crate::listen::harness::{DEADLINE, Folder, cry, scene, talk};

fn journal_health(kind: &EventKind) -> Option<Option<String>> {
    if let EventKind::JournalHealth(problem) = kind { Some(problem.clone()) } else { None }
}

#[test]
fn locked_journal_holds_nothing_up_and_loses_nothing() {
    let folder = Folder::new();
    let path = folder.path("j.db");
    let journal = Journal::open(&path).unwrap();
    let other = rusqlite::Connection::open(&path).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut rig = Rig::journaling(&path);
    let live = rig.play(&scene(4.0)).expect(started);
    assert!(!live.saved);
    assert_eq!(rig.expect(alert).episode, Some(live.id));
    rig.monitor.set_verdict(live.id, Verdict::SomeoneElse).unwrap();
    let problem = rig.all(journal_health).pop().unwrap_or_else(|| rig.expect(journal_health));
    assert!(problem.unwrap().contains("locked"));

    drop(other);
    assert_eq!(rig.expect(journal_health), None);
    rig.expect(|kind| (*kind == EventKind::EpisodeSaved(live.id)).then_some(()));
    rig.stop();
    let entry = journal.episodes(Period::ALL).unwrap().remove(0);
    assert_eq!(
        (entry.id, entry.duration, entry.verdict),
        (live.id, rig.all(ended)[0].episode.duration(), Some(Verdict::SomeoneElse))
    );
    assert_eq!(journal.alerts(Period::ALL).unwrap().len(), 1);
}

#[test]
fn episode_is_believed_in_the_journal_by_the_time_of_its_alert() {
    let folder = Folder::new();
    let mut rig = Rig::journaling(&folder.path("j.db"));
    let journal = Journal::open(folder.path("j.db")).unwrap();
    let has_alerted = |rig: &mut Rig, audio: &[f32]| {
        rig.play(audio).monitor.events().try_iter().any(|event| alert(&event.kind).is_some())
    };
    assert!(scene(4.0).chunks(1600).any(|audio| has_alerted(&mut rig, audio)));
    let entry = journal.episodes(Period::ALL).unwrap().remove(0);
    assert!(!entry.unsure && entry.incident.is_some() && entry.probability.is_some(), "{entry:?}");
}

#[test]
fn crying_after_everything_was_erased_is_in_the_journal_and_being_away_silences_no_alert() {
    let folder = Folder::new();
    let mut journal = Journal::open(folder.path("j.db")).unwrap();
    journal.set_away(jiff::civil::date(2026, 1, 1).into(), true).unwrap();
    let mut rig = Rig::journaling(&folder.path("j.db"));
    rig.play(&[synth::background(6.0, 1), cry(12.0)].concat()).expect(alert);
    journal.erase(Period::ALL).unwrap();
    rig.play(&cry(60.0)).stop();
    let total = heedful::report::Summary::of(&journal, Period::ALL).unwrap().total;
    assert!(total.incidents == 1 && total.protest + Duration::from_secs(3) > total.listened, "{total:?}");
    assert!((60..70).contains(&total.listened.as_secs()), "{total:?}");
}

#[test]
fn new_sensitivity_or_lesson_begins_a_span_with_another_detector() {
    let folder = Folder::new();
    let (journal, profile) = (Some(folder.path("j.db").into()), Some(folder.path("profile.json").into()));
    let mut rig = Rig::new(Options { journal, profile, ..Options::default() });
    let high = Settings { sensitivity: heedful::Sensitivity::High, ..Settings::default() };
    for settings in [Settings { heads_up: true, ..Settings::default() }, high, Settings::default()] {
        rig.play(&talk(3.0)).monitor.set_settings(settings).unwrap();
    }
    rig.play(&talk(3.0)).monitor.learn(heedful::profile::Sound::Home, Duration::from_secs(9)).unwrap();
    rig.play(&talk(3.0)).stop();
    let spans = Journal::open(folder.path("j.db")).unwrap().spans(Period::ALL).unwrap();
    let [first, high, again, taught] = spans.iter().map(|span| span.detector.unwrap()).collect::<Vec<_>>()[..] else {
        panic!("{spans:#?}")
    };
    assert!(first == again && ![first, taught].contains(&high) && taught != first);
}

#[test]
fn journal_that_cannot_be_opened_is_a_health_event_and_is_tried_again() {
    let folder = Folder::new();
    let obstacle = folder.file("data", "");
    let mut rig = Rig::journaling(&folder.path("data/j.db"));
    assert!(rig.expect(journal_health).is_some());
    rig.play(&scene(4.0)).expect(alert);
    std::fs::remove_file(obstacle).unwrap();
    assert_eq!(rig.stop().monitor.status().journal_problem, None);
    assert_eq!(Journal::open(folder.path("data/j.db")).unwrap().episodes(Period::ALL).unwrap().len(), 1);
}

#[test]
fn snoozed_alert_is_recorded_with_its_reason_and_not_sent() {
    let folder = Folder::new();
    let routes = vec![Route::new(RouteKind::Webhook, "https://hook.example/", None).unwrap()];
    let mut rig = Rig::new(Options { journal: Some(folder.path("j.db").into()), routes, ..Options::default() });
    assert!(matches!(rig.monitor.snooze(Duration::from_secs(86_400)), Err(MonitorError::Snooze(_))));
    rig.monitor.snooze(Duration::from_secs(600)).unwrap();
    assert_eq!(rig.play(&scene(4.0)).stop().all(alert), []);
    assert_eq!(rig.monitor.outbox().poll(), Next::Done);
    let alerts = Journal::open(folder.path("j.db")).unwrap().alerts(Period::ALL).unwrap();
    assert_eq!(alerts.iter().map(|entry| entry.alert.held_back).collect::<Vec<_>>(), [Some(HeldBack::Snoozed)]);
}

#[test]
fn settings_change_while_running_and_bad_ones_change_nothing() {
    let mut rig = Rig::new(Options::default());
    let titles = [Stage::Sustained, Stage::Scream].map(|stage| (stage, "Maya".to_owned())).into();
    let settings = Settings { titles, ..Settings::default() };
    rig.play(&synth::background(1.0, 1)).monitor.set_settings(settings).unwrap();
    assert!(rig.monitor.set_settings(Settings { sustained_seconds: -1.0, ..Settings::default() }).is_err());
    assert_eq!(rig.play(&scene(4.0)).expect(alert).title, "Maya");
}

#[test]
fn demo_alerts_are_marked_and_kept_out_of_the_journal() {
    let folder = Folder::new();
    let mut rig = Rig::new(Options { demo: true, journal: Some(folder.path("j.db").into()), ..Options::default() });
    let alerts = rig.play(&synth::demo_scene()).stop().all(alert);
    assert!(alerts.len() == 1 && alerts[0].demo && alerts[0].title.starts_with("Demo: "), "{alerts:?}");
    assert!(!std::fs::exists(folder.path("j.db")).unwrap());
}

#[test]
fn call_that_silences_the_microphone_is_told_at_once_and_then_alerts() {
    let mut rig = Rig::new(Options::default());
    rig.play(&synth::background(1.0, 1)).monitor.set_microphone(Microphone::Silenced).unwrap();
    let deaf = rig.play(&vec![0.0; 31 * 16_000]).expect(alert);
    assert!(deaf.kind == AlertKind::Deaf && deaf.message.contains("a call"), "{deaf:?}");
    rig.monitor.acknowledge(Some(deaf.id)).unwrap();
    rig.pause(400.0).play(&synth::background(1.0, 1)).monitor.set_microphone(Microphone::Available).unwrap();
    rig.play(&synth::background(11.0, 1)).stop();
    assert_eq!(rig.all(health), [Health::Listening, Health::MicrophoneSilenced, Health::Listening]);
    assert_eq!(
        rig.all(alert).iter().map(|alert| alert.kind).collect::<Vec<_>>(),
        [AlertKind::Deaf, AlertKind::HearingAgain]
    );
}

#[test]
fn status_never_lags_an_event() {
    let mut rig = Rig::new(Options { pace: Pace::Any, ..Options::default() });
    // One long tick, in which the health changes at the very start.
    rig.writer.write(&synth::background(30.0, 1)).unwrap();
    std::thread::scope(|scope| {
        let monitor = &rig.monitor;
        scope.spawn(|| monitor.catch_up().unwrap());
        let told =
            std::iter::from_fn(|| monitor.events().recv_timeout(DEADLINE).ok()).find_map(|event| health(&event.kind));
        assert_eq!(told, Some(monitor.status().health));
    });
}

#[test]
fn with_a_manual_clock_commands_act_at_once_and_audio_waits_for_a_catch_up() {
    let mut rig = Rig::new(Options::default());
    rig.writer.write(&synth::background(1.0, 1)).unwrap();
    rig.clock.advance(Duration::from_secs(1));
    for _ in 0..2 {
        rig.monitor.test_alert().unwrap();
        rig.expect(alert);
        // Longer than the worker sleeps on a real clock.
        std::thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(rig.monitor.status().health, Health::Starting);
    rig.monitor.catch_up().unwrap();
    assert_eq!(rig.monitor.status().health, Health::Listening);
}

#[test]
fn monitor_that_never_gets_audio_raises_the_alarm_again_and_again() {
    let alerts = Rig::new(Options::default()).pause(340.0).stop().all(alert);
    let seconds = |alert: &heedful::alerts::Alert| (alert.kind, alert.time.duration_since(rig::start()).as_secs());
    assert_eq!(alerts.iter().map(seconds).collect::<Vec<_>>(), [(AlertKind::Deaf, 30), (AlertKind::Deaf, 330)]);
}

#[test]
fn blocked_listener_stalls_nothing_and_finds_the_newest_events() {
    let (mut rig, scene) = (Rig::new(Options::default()), scene(4.0));
    (0..5000).for_each(|_| rig.monitor.test_alert().unwrap());
    assert!(rig.play(&scene).monitor.events().len() <= 1000);
    let missed = rig.stop().all(|kind| if let EventKind::Missed(count) = kind { Some(*count as usize) } else { None });
    assert_eq!(missed[0] + rig.all(alert).len(), 5001);
    assert_eq!(rig.all(ended).len(), 1);
}

#[test]
fn stop_from_a_listener_twice_over_and_use_after_it_are_safe() {
    let options = Options { pace: Pace::Any, ..Options::default() };
    let (monitor, mut writer) = Monitor::start(&Model::embedded(), Format::mono(16_000), options).unwrap();
    let cry = cry(10.0);
    let events = std::thread::scope(|scope| {
        scope.spawn(|| while writer.write(&cry).is_ok() {});
        let stop_at_once = |kind: &EventKind| {
            if started(kind).is_some() {
                scope.spawn(|| monitor.stop());
                monitor.stop();
            }
        };
        monitor.events().iter().map(|event| event.kind).inspect(stop_at_once).collect::<Vec<_>>()
    });
    assert_eq!(events.iter().filter_map(started).count(), events.iter().filter_map(ended).count());
    assert_eq!(events.last(), Some(&EventKind::Stopped));
    assert!(monitor.status().stopped);
    assert_eq!(writer.write(&cry), Err(Closed));
    for result in [monitor.acknowledge(None), monitor.test_alert(), monitor.catch_up(), monitor.snooze(Duration::ZERO)]
    {
        assert!(matches!(result, Err(MonitorError::Stopped)));
    }
}

#[test]
fn thousand_starts_and_stops_leave_nothing_behind() {
    let (folder, model) = (Folder::new(), Model::embedded());
    // Each worker holds the clock until its thread ends.
    let clock: Arc<dyn Clock> = Arc::new(SystemClock::default());
    for round in 0..1000 {
        let journal = (round % 20 == 0).then(|| folder.path("j.db").into());
        let options = Options { clock: Arc::clone(&clock), journal, ..Options::default() };
        let (monitor, mut writer) = Monitor::start(&model, Format::mono(16_000), options).unwrap();
        writer.write(&[0.1_f32, -0.1].repeat(800)).unwrap();
        drop(monitor);
        assert_eq!(Arc::strong_count(&clock), 1);
    }
    // SQLite removes its log when the last connection closes.
    assert!(!std::fs::exists(folder.path("j.db-wal")).unwrap());
    assert!(Journal::open(folder.path("j.db")).unwrap().spans(Period::ALL).unwrap().iter().all(|span| !span.open));
}

#[test]
fn fault_in_the_worker_ends_in_an_alert() {
    struct FailsOnce(SystemClock, std::sync::atomic::AtomicBool);
    impl Clock for FailsOnce {
        fn elapsed(&self) -> Duration {
            assert!(!self.1.swap(false, std::sync::atomic::Ordering::SeqCst), "a planted fault");
            self.0.elapsed()
        }
        fn now(&self) -> Timestamp {
            self.0.now()
        }
        fn offset(&self, _: Timestamp) -> Offset {
            Offset::UTC
        }
    }
    let clock = Arc::new(FailsOnce(SystemClock::default(), false.into()));
    let options = Options { clock: clock.clone(), ..Options::default() };
    let (monitor, _writer) = Monitor::start(&Model::embedded(), Format::mono(16_000), options).unwrap();
    clock.1.store(true, std::sync::atomic::Ordering::SeqCst);
    let events: Vec<EventKind> = monitor.events().iter().map(|event| event.kind).collect();
    let [.., EventKind::Failed(reason), EventKind::Alert(alert), EventKind::Stopped] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((reason.as_str(), alert.kind), ("a planted fault", AlertKind::Deaf));
}

#[test]
fn fault_while_shutting_down_still_stops_and_tells_every_route() {
    /// From the stop on, it fails at one of the worker's readings.
    struct FailsAt(SystemClock, std::sync::atomic::AtomicI32);
    impl Clock for FailsAt {
        fn elapsed(&self) -> Duration {
            self.0.elapsed()
        }
        fn now(&self) -> Timestamp {
            self.0.now()
        }
        fn offset(&self, _: Timestamp) -> Offset {
            let is_worker = std::thread::current().name() == Some("heedful-worker");
            assert!(!is_worker || self.1.fetch_sub(1, std::sync::atomic::Ordering::SeqCst) != 0, "a planted fault");
            Offset::UTC
        }
        fn is_manual(&self) -> bool {
            true
        }
    }
    let mut faults = 0;
    for reading in 0..30 {
        let clock = Arc::new(FailsAt(SystemClock::default(), (-1).into()));
        let routes = vec![Route::new(RouteKind::Webhook, "https://hook.example/", None).unwrap()];
        let options = Options { clock: clock.clone(), routes, ..Options::default() };
        let (monitor, _writer) = Monitor::start(&Model::embedded(), Format::mono(16_000), options).unwrap();
        monitor.catch_up().unwrap();
        clock.1.store(reading, std::sync::atomic::Ordering::SeqCst);
        monitor.interrupt("of a test");
        let events: Vec<EventKind> = monitor.events().iter().map(|event| event.kind).collect();
        faults += events.iter().filter(|kind| matches!(kind, EventKind::Failed(_))).count();
        assert!(monitor.status().stopped && events.last() == Some(&EventKind::Stopped), "{reading}: {events:?}");
        let told = monitor.outbox().poll();
        assert!(matches!(&told, Next::Send(request) if request.body.contains("urgent")), "{reading}: {told:?}");
    }
    assert!((5..30).contains(&faults), "{faults} of the readings failed");
}
