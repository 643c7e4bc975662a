//! Several caregivers, their answers, and what becomes of alerts over restarts and erasures.

use heedful::alerts::{Action, AlertKind, Stage};
use heedful::journal::{Period, Verdict};
use heedful::monitor::EventKind;
use heedful::session::{Setup, Topic};
use heedful_tests::{Phone, Subscriber};

use super::{cry, journal, kinds, listening, press, room, route, titles, told, with_routes};
use crate::monitor::rig::alert;

fn family() -> Phone {
    with_routes(
        [("first", 1), ("second", 2), ("third", 5)]
            .map(|(name, order)| route(name).named(name).unwrap().with_order(order)),
    )
}

fn counts(phone: &mut Phone) -> [usize; 3] {
    ["first", "second", "third"].map(|name| told(phone, name).len())
}

/// Presses a button of the newest message on that phone.
fn press_on(phone: &mut Phone, name: &str, button: usize) {
    let now = phone.now();
    let server = phone.server("server.example");
    let body = server.delivered(name, now).last().unwrap().buttons[button].clone();
    server.press(name, &body, now);
}

fn scheduled(phone: &mut Phone, name: &str) -> usize {
    let now = phone.now();
    phone.server("server.example").scheduled(name, now).len()
}

#[test]
fn next_caregiver_is_told_if_nobody_answers_and_one_answer_settles_it_for_all() {
    let mut phone = family();
    let title = cry(&mut phone).title;
    assert_eq!(counts(phone.play(&room(105))), [1, 0, 0]);
    assert_eq!(told(phone.play(&room(15)), "second"), [(format!("Not answered: {title}"), 5)]);
    press_on(&mut phone, "second", 0);
    assert!(!phone.play(&room(20)).notices.contains_key(&Topic::Protest));
    assert_eq!(told(&mut phone, "first").last(), Some(&("Answered: Nobody has answered the last alert".into(), 2)));
    // Those who knew of the protest get the notice of calm.
    assert_eq!(counts(phone.play(&room(600))), [4, 2, 0]);
    assert_eq!(journal(&phone).outbox().unwrap(), []);
}

#[test]
fn answer_on_the_listening_phone_spares_the_later_caregivers() {
    let mut phone = family();
    let notice = cry(&mut phone);
    press(&mut phone, Action::Acknowledge, &notice);
    assert_eq!(counts(phone.play(&room(300)))[1..], [0, 0]);
}

#[test]
fn buttons_on_another_phone_snooze_and_mark_a_false_alarm() {
    let mut phone = with_routes([route("first")]);
    cry(&mut phone);
    press_on(&mut phone, "first", 2);
    cry(phone.play(&room(4)));
    press_on(&mut phone, "first", 1);
    assert!(phone.play(&room(4)).session.state().status.unwrap().snoozed_for.as_secs() > 890);
    phone.session.stop();
    let verdicts: Vec<_> = journal(&phone).episodes(Period::ALL).unwrap().iter().map(|entry| entry.verdict).collect();
    assert_eq!((verdicts, phone.all(alert).len()), (vec![Some(Verdict::FalseAlarm), None], 2));
}

#[test]
fn restart_keeps_the_pending_escalation_and_the_order_of_caregivers() {
    let mut phone = family();
    let episode = cry(&mut phone).alert.unwrap().episode;
    phone.play(&room(40)).kill().pause(20).start();
    assert_eq!(counts(phone.play(&room(8)))[1], 0);
    let escalation = phone.play(&room(60)).all(alert).pop().unwrap();
    assert_eq!((escalation.kind, escalation.episode), (AlertKind::Escalation, episode));
    assert!(titles(&mut phone, "second").iter().any(|title| title.starts_with("Not answered")));
}

#[test]
fn answer_given_while_nothing_listened_counts_after_the_restart() {
    for on_the_other_phone in [true, false] {
        let mut phone = family();
        let notice = cry(&mut phone);
        phone.kill();
        if on_the_other_phone {
            press_on(&mut phone, "first", 0)
        } else {
            press(&mut phone, Action::Acknowledge, &notice)
        }
        phone.start();
        assert!(!kinds(phone.play(&room(300))).contains(&AlertKind::Escalation));
        assert!(titles(&mut phone, "second").iter().all(|title| !title.starts_with("Not answered")));
    }
}

#[test]
fn alert_goes_only_to_the_address_that_it_was_queued_for() {
    let restart = |phone: &mut Phone, name: &str| {
        phone.kill().session.configure(&Setup { routes: vec![route(name)], ..Setup::default() }).unwrap();
        phone.offline = false;
        phone.start();
        phone.session.acknowledge().unwrap();
        phone.play(&room(5));
    };
    let queued = || {
        let mut phone = with_routes([route("first")]);
        phone.offline = true;
        let title = cry(&mut phone).title;
        restart(&mut phone, "other");
        assert_eq!(told(&mut phone, "other"), []);
        (phone, title)
    };
    let (mut phone, title) = queued();
    restart(&mut phone, "first");
    assert!(titles(&mut phone, "first")[0].ends_with(&title));

    let (mut phone, _) = queued();
    phone.clock.shift(jiff::SignedDuration::from_hours(24));
    let abandoned = |kind: &EventKind| matches!(kind, EventKind::Abandoned { .. }).then_some(());
    assert_eq!(phone.play(&room(5)).all(abandoned).len(), 1);
}

#[test]
fn erased_alert_is_not_sent_does_not_escalate_and_its_id_is_not_written_back() {
    for after_a_restart in [false, true] {
        let mut phone = with_routes([route("hook")]);
        phone.offline = true;
        let episode = cry(&mut phone).alert.unwrap().episode.unwrap();
        if after_a_restart {
            phone.kill().start();
            phone.play(&room(1));
        }
        journal(&phone).erase_episode(episode).unwrap();
        phone.offline = false;
        phone.play(&room(200)).session.stop();
        assert!(titles(&mut phone, "hook").iter().all(|title| *title == Stage::HearingAgain.default_title()));
        assert!(!kinds(&phone).contains(&AlertKind::Escalation));
        assert!(journal(&phone).alerts(Period::ALL).unwrap().iter().all(|entry| entry.alert.episode.is_none()));
    }
}

#[test]
fn alerts_that_wait_pass_to_the_next_run_even_without_a_journal() {
    let mut phone = listening(Setup { routes: vec![route("hook")], keeps_journal: false, ..Setup::default() });
    phone.offline = true;
    let title = cry(&mut phone).title;
    phone.session.stop();
    phone.pause(1).start();
    phone.offline = false;
    assert_eq!(titles(phone.play(&room(3)), "hook"), [title]);
}

#[test]
fn new_process_sends_the_alerts_that_wait_even_after_a_persons_stop() {
    let mut phone = with_routes([route("hook")]);
    phone.offline = true;
    let title = cry(&mut phone).title;
    phone.session.stop();
    phone.settle().kill().offline = false;
    for _ in 0..2 {
        phone.session.show_warnings();
        assert_eq!(titles(phone.pause(1), "hook"), [&*title]);
    }
}

#[test]
fn typing_a_message_posts_nothing_and_takes_effect_at_the_next_postponement() {
    let (mut phone, text) = (with_routes([route("first")]), "Please go upstairs and look at the tablet.");
    let mut setup = phone.session.setup().unwrap();
    for typed in 1..=text.len() {
        setup.settings.messages.insert(Stage::StoppedListening, text[..typed].into());
        phone.session.configure(&setup).unwrap();
        phone.play(&room(3));
    }
    assert_eq!(phone.server("server.example").used.values().sum::<u32>(), 1);
    phone.play(&room(500));
    assert_eq!(phone.server("server.example").messages("first").last().unwrap().body, text);
}

#[test]
fn phone_that_reconnects_gets_the_watchdog_and_a_second_death_rings_too() {
    let (mut phone, mut app) = (with_routes([route("first")]), Subscriber::default());
    let mut rings = |phone: &mut Phone| {
        let (now, server) = (phone.now(), &phone.servers["server.example"]);
        let rang = app.look(server, "first", now).into_iter().filter(|(_, rang)| *rang);
        let titles: Vec<String> = rang.map(|(message, _)| message.title).collect();
        app.disconnect();
        titles
    };
    phone.session.test_alert().unwrap();
    assert_eq!(rings(phone.play(&room(5))), [Stage::Test.default_title()]);
    for _ in 0..2 {
        phone.offline = true;
        assert_eq!(rings(phone.play(&room(901))), [Stage::StoppedListening.default_title()]);
        phone.offline = false;
        assert!(rings(phone.play(&room(40))).is_empty() && scheduled(&mut phone, "first") == 1);
    }
}

#[test]
fn watchdog_is_scheduled_again_after_an_outage() {
    let mut phone = with_routes([route("first")]);
    phone.session.test_alert().unwrap();
    phone.play(&room(5)).server("server.example").down = true;
    let now = phone.play(&room(10)).now();
    phone.server("server.example").restart(now);
    phone.server("server.example").down = false;
    assert_eq!(scheduled(phone.play(&room(20)), "first"), 1);
}

#[test]
fn stop_right_after_the_start_leaves_no_phantom() {
    let mut phone = with_routes([route("first")]);
    phone.session.stop();
    phone.settle().start();
    phone.session.stop();
    assert_eq!(titles(phone.pause(1000), "first"), [Stage::SwitchedOff.default_title()]);
}

#[test]
fn webhook_with_a_heartbeat_hears_from_the_listener_and_of_its_stop() {
    let mut phone = with_routes([route("hook").with_heartbeat(true)]);
    phone.play(&room(601)).session.stop();
    assert_eq!(titles(phone.settle(), "hook"), ["heartbeat", "heartbeat", &Stage::SwitchedOff.default_title()]);
    let body = &phone.server("server.example").messages("hook").nth(1).unwrap().body;
    assert!(body.contains(r#""health":"listening""#) && body.contains(r#""next_within_seconds":900"#), "{body}");
}

#[test]
fn dismissed_episode_that_goes_on_escalates_once_and_reaches_the_next_caregiver() {
    let mut phone = family();
    let notice = phone.play(&crate::listen::harness::cry(6.0)).notices[&Topic::Protest].clone();
    press(&mut phone, Action::NotAProtest, &notice);
    phone.play(&crate::listen::harness::cry(195.0));
    assert_eq!(kinds(&phone)[1..], [AlertKind::Escalation]);
    assert_eq!(counts(&mut phone)[1], 1);
}
