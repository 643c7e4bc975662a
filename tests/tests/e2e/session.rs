//! `Session`, which the Kotlin, Swift and command shells all rest on, in simulated time.

mod caregivers;
mod hearing;
mod listener;
mod microphone;
mod missed;
mod screens;
mod setup;
mod telling;
mod transfer;
mod watch;

use std::time::Duration;

use heedful::alerts::{Action, AlertKind, Settings, Stage};
use heedful::journal::{Journal, Period, Verdict};
use heedful::monitor::EventKind;
use heedful::notify::{Route, RouteKind};
use heedful::session::{
    Activity, Loudness, MicrophoneFact, Notice, SessionError, Setup, Source, State, Topic, Warning,
};
use heedful::{Model, synth};
use heedful_tests::Phone;

use crate::listen::harness::scene;
use crate::monitor::rig::alert;

fn room(seconds: u32) -> Vec<f32> {
    synth::background(10.0, 7).into_iter().cycle().take(seconds as usize * 16_000).collect()
}

/// A route to the topic `name` on the simulated server, or with "hook" to its webhook.
fn route(name: &str) -> Route {
    let kind = if name == "hook" { RouteKind::Webhook } else { RouteKind::Ntfy };
    Route::new(kind, &format!("https://server.example/{name}"), Some("tk_s3cret")).unwrap()
}

fn listening(setup: Setup) -> Phone {
    let mut phone = Phone::new(false);
    phone.session.configure(&setup).unwrap();
    assert!(phone.start());
    phone.play(&room(1));
    phone
}

fn with_routes(routes: impl Into<Vec<Route>>) -> Phone {
    listening(Setup { routes: routes.into(), ..Setup::default() })
}

/// The title and priority of each message that has been delivered on a route.
fn told(phone: &mut Phone, name: &str) -> Vec<(String, u8)> {
    let now = phone.now();
    phone.server("server.example").delivered(name, now).iter().map(|m| (m.title.clone(), m.priority)).collect()
}

fn titles(phone: &mut Phone, name: &str) -> Vec<String> {
    told(phone, name).into_iter().map(|(title, _)| title).collect()
}

fn cry(phone: &mut Phone) -> Notice {
    phone.play(&scene(4.0)).notices[&Topic::Protest].clone()
}

fn press(phone: &mut Phone, action: Action, notice: &Notice) {
    let alert = notice.alert.as_ref().unwrap();
    phone.session.respond(action, notice.topic, alert.id, alert.episode).unwrap();
    phone.settle();
}

fn journal(phone: &Phone) -> Journal {
    Journal::open_existing(phone.file("journal.db")).unwrap()
}

fn kinds(phone: &Phone) -> Vec<AlertKind> {
    phone.all(alert).iter().map(|alert| alert.kind).collect()
}

#[test]
fn each_alert_has_its_topic_loudness_and_buttons() {
    let shape = |phone: &Phone, topic| (phone.notices[&topic].loudness, phone.notices[&topic].actions.len());
    let mut phone = listening(Setup::default());
    cry(&mut phone);
    assert_eq!(shape(&phone, Topic::Protest), (Loudness::Alert, 4));
    assert_eq!(shape(phone.play(&room(120)), Topic::Protest), (Loudness::Urgent, 4));
    assert_eq!(shape(phone.play(&room(500)), Topic::Calm), (Loudness::Quiet, 0));
    assert_eq!(shape(phone.pause(31), Topic::Hearing), (Loudness::Urgent, 1));
    assert_eq!(shape(phone.play(&room(15)), Topic::Hearing), (Loudness::Quiet, 0));
    cry(&mut phone);
    assert!(!phone.notices.contains_key(&Topic::Calm));
    phone.session.acknowledge().unwrap();
    assert_eq!(phone.settle().notices, [].into());
}

#[test]
fn beside_the_child_everything_is_silent() {
    let mut phone = listening(Setup { routes: vec![route("first")], stays_with_child: true, ..Setup::default() });
    (phone.device.battery_percent, phone.offline) = (Some(3), true);
    cry(&mut phone);
    phone.pause(31).session.interrupt("of a test");
    assert!(phone.notices.len() >= 4, "{:#?}", phone.notices);
    phone.settle().kill().session.show_warnings();
    assert!(phone.settle().notices.values().all(|notice| notice.loudness == Loudness::Silent), "{:#?}", phone.notices);
}

#[test]
fn buttons_acknowledge_snooze_and_mark_a_false_alarm() {
    let mut phone = listening(Setup::default());
    let first = cry(&mut phone);
    press(&mut phone, Action::NotAProtest, &first);
    assert!(phone.notices.is_empty());
    // Its cooldown is over.
    let second = cry(&mut phone);
    press(&mut phone, Action::Snooze, &second);
    assert_eq!(phone.session.state().status.unwrap().snoozed_for, Action::SNOOZE);
    assert_eq!(phone.activity, Some(Activity::Snoozed { remark: "Alerts come back in 15 minutes.".into() }));
    phone.session.stop();
    let verdicts =
        |phone: &Phone| -> Vec<_> { journal(phone).episodes(Period::ALL).unwrap().iter().map(|e| e.verdict).collect() };
    assert_eq!(verdicts(&phone), [Some(Verdict::FalseAlarm), None]);
    press(&mut phone, Action::NotAProtest, &second);
    assert_eq!(verdicts(&phone), [Some(Verdict::FalseAlarm); 2]);
}

#[test]
fn television_is_offered_where_three_buttons_fit_and_ends_the_cooldown() {
    let mut phone = listening(Setup::default());
    let first = cry(&mut phone);
    assert_eq!(Action::fitting(&first.actions, 3), [Action::Acknowledge, Action::NotAProtest, Action::Television]);
    assert_eq!(Action::fitting(&first.actions[..2], 3), [Action::Acknowledge, Action::Snooze]);
    press(&mut phone, Action::Television, &first);
    assert!(phone.notices.is_empty());
    let second = cry(&mut phone);
    phone.session.stop();
    press(&mut phone, Action::Television, &second);
    let verdicts: Vec<_> = journal(&phone).episodes(Period::ALL).unwrap().iter().map(|it| it.verdict).collect();
    assert_eq!(verdicts, [Some(Verdict::Television); 2]);
    assert!(journal(&phone).incidents(Period::ALL).unwrap().iter().all(|it| !it.is_the_childs()));
}

#[test]
fn verdict_given_in_the_journal_ends_the_cooldown_too() {
    let mut phone = listening(Setup::default());
    let episode = cry(&mut phone).alert.unwrap().episode.unwrap();
    journal(&phone).set_verdict(episode, Some(Verdict::FalseAlarm)).unwrap();
    cry(&mut phone);
    assert_eq!(phone.all(alert).len(), 2);
}

#[test]
fn demo_is_marked_is_not_journaled_and_cannot_snooze_real_listening() {
    let mut phone = Phone::new(false);
    let settings = Settings { sustained_seconds: 600.0, ..Settings::default() };
    phone.session.configure(&Setup { settings, routes: vec![route("first")], ..Setup::default() }).unwrap();
    assert!(phone.session.play_demo(&Model::embedded(), Source::Recording).unwrap());
    let notice = phone.settle().play(&synth::demo_scene()).notices[&Topic::Demo].clone();
    assert!(notice.title.starts_with("Demo: ") && phone.session.state().demo && phone.servers.is_empty());
    assert!(phone.start() && !phone.session.play_demo(&Model::embedded(), Source::Recording).unwrap());
    notice.actions.iter().for_each(|&action| press(&mut phone, action, &notice));
    assert_eq!(phone.play(&room(1)).session.state().status.unwrap().snoozed_for, Duration::ZERO);
    assert_eq!(journal(&phone).episodes(Period::ALL).unwrap(), []);
}

#[test]
fn warnings_follow_the_device_and_go_with_the_stop() {
    let mut phone = Phone::new(false);
    (phone.device.can_notify, phone.device.battery_percent) = (false, Some(20));
    assert_eq!(phone.session.state().warnings, []);
    phone.start();
    assert_eq!(phone.session.state().warnings, [Warning::CannotNotify, Warning::BatteryLow]);
    assert_eq!(
        phone.notices.values().map(|n| (n.topic, n.loudness)).collect::<Vec<_>>(),
        [(Topic::BatteryLow, Loudness::Alert)]
    );
    phone.session.stop();
    assert_eq!((phone.settle().notices.len(), phone.session.state()), (0, State::default()));
}

#[test]
fn low_battery_reaches_every_route_twice_in_a_discharge_however_the_cable_slips() {
    let mut phone = with_routes([route("first"), route("second").with_order(2), route("hook")]);
    for percent in [Some(21), Some(20), None, Some(19), Some(6), Some(5), None, Some(4)] {
        phone.device.battery_percent = percent;
        phone.play(&room(6));
    }
    let expected =
        [("The listening device's battery is at 20%".into(), 4), ("The listening device's battery is at 5%".into(), 5)];
    ["first", "second", "hook"].into_iter().for_each(|name| assert_eq!(told(&mut phone, name), expected));
}

#[test]
fn only_a_persons_stop_is_mild_and_anything_else_is_urgent_on_every_route() {
    let routes = [route("first"), route("second").with_order(2), route("hook")];
    let mut phone = with_routes(routes.clone());
    phone.session.stop();
    assert_eq!(told(phone.pause(3), "first"), [(Stage::SwitchedOff.default_title(), 3)]);
    assert!(told(&mut phone, "hook").is_empty() && phone.notices.is_empty() && !phone.session.wait());

    let endings: [fn(&mut Phone); 3] = [
        |phone| phone.session.interrupt("Android stopped its service"),
        |phone| _ = phone.report(MicrophoneFact::Ended),
        |phone| phone.kill().session.show_warnings(),
    ];
    for end in endings {
        let mut phone = with_routes(routes.clone());
        end(&mut phone);
        // The next process has nothing to add.
        phone.pause(3).kill().session.show_warnings();
        for name in ["first", "second", "hook"] {
            assert_eq!(told(phone.pause(3), name), [(Stage::Interrupted.default_title(), 5)]);
        }
        assert_eq!(phone.session.state().warnings, [Warning::Interrupted]);
        assert_eq!(phone.notices[&Topic::Interrupted].title, "Tap to resume listening");
        assert!(phone.start() && phone.notices.is_empty());
        assert_eq!(titles(phone.play(&room(11)), "hook")[1], Stage::HearingAgain.default_title());
    }
}

#[test]
fn interruption_without_a_network_is_told_when_that_returns() {
    let mut phone = with_routes([route("hook")]);
    phone.offline = true;
    phone.session.interrupt("Android stopped its service");
    phone.pause(600).offline = false;
    assert_eq!(told(phone.pause(31), "hook"), [("Late: Heedful has stopped listening".into(), 5)]);
}

#[test]
fn where_it_can_be_a_notification_is_kept_waiting_in_case_the_app_dies() {
    let mut phone = Phone::new(true);
    phone.start();
    assert_eq!(phone.notices.remove(&Topic::Interrupted).unwrap().delay, Duration::from_secs(60));
    assert!(phone.play(&room(14)).notices.is_empty() && phone.play(&room(2)).notices.contains_key(&Topic::Interrupted));
    phone.session.interrupt("of a test");
    assert_eq!(phone.settle().notices[&Topic::Interrupted].delay, Duration::ZERO);
    phone.session.stop();
    assert!(phone.settle().notices.is_empty() && phone.kill().session.state().warnings.is_empty());
}

#[test]
fn hours_of_sleep_give_an_event_and_an_alert_on_waking() {
    let mut phone = with_routes([route("first"), route("hook")]);
    phone.clock.shift(jiff::SignedDuration::from_hours(3));
    phone.play(&room(5));
    let gap = |kind: &EventKind| if let EventKind::Gap(length) = kind { Some(length.as_secs()) } else { None };
    assert_eq!((phone.all(gap), kinds(&phone)), (vec![3 * 3600], vec![AlertKind::Deaf]));
    assert_eq!(told(&mut phone, "hook"), [("Heedful heard nothing for 3 h".into(), 5)]);
    let now = phone.now();
    assert_eq!(phone.server("server.example").scheduled("first", now).len(), 1);
}

#[test]
fn misuse_of_the_life_cycle_is_harmless() {
    let mut phone = Phone::new(false);
    let (session, model) = (&phone.session, Model::embedded());
    (0..2).for_each(|_| session.stop());
    assert!(session.snooze(Action::SNOOZE).is_ok() && session.acknowledge().is_ok());
    assert!(matches!(session.test_alert(), Err(SessionError::NotListening)));
    let started = std::thread::scope(|scope| {
        let threads = [(); 8].map(|()| scope.spawn(|| session.start(&model, Source::Microphone).unwrap()));
        threads.map(|thread| u32::from(thread.join().unwrap()))
    });
    assert_eq!((started.iter().sum(), phone.settle().openings.len()), (1u32, 1));
    let sink = phone.sink.clone().unwrap();
    (0..2).for_each(|_| phone.session.close());
    sink.write(&room(1));
    sink.report(MicrophoneFact::Lost);
    assert!(phone.settle().sink.is_none() && !sink.is_open() && phone.session.state() == State::default());
    assert!(matches!(phone.session.start(&model, Source::Microphone), Err(SessionError::Closed)));
    assert!(matches!(phone.session.acknowledge(), Err(SessionError::Closed)));
}

#[test]
fn erasing_leaves_nothing_and_sends_no_alert_that_waited() {
    let mut phone = with_routes([route("first")]);
    phone.offline = true;
    cry(&mut phone);
    std::fs::write(phone.file("setup.json.new"), "tk_s3cret").unwrap();
    phone.session.erase_everything().unwrap();
    phone.offline = false;
    assert_eq!(titles(phone.pause(40), "first"), [Stage::SwitchedOff.default_title()]);
    assert!(phone.notices.is_empty() && phone.session.storage().saved_setup().unwrap().is_none());
    assert!(journal(&phone).alerts(Period::ALL).unwrap().is_empty());
    let left: Vec<_> = std::fs::read_dir(phone.file("")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(left, ["journal.db"]);

    std::fs::write(phone.file("journal.db"), "Not what it was. ".repeat(50)).unwrap();
    phone.session.erase_everything().unwrap();
    assert_eq!(std::fs::read_dir(phone.file("")).unwrap().count(), 0);
}
