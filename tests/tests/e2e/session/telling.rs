//! Whatever happens, the first caregiver who can be reached is told soon, and nobody else's route is.

use std::time::{Duration, Instant};

use heedful::alerts::AlertKind;
use heedful::notify::{Route, RouteKind};
use heedful::session::{Effect, MicrophoneFact, Options, Setup, Source, Storage, Topic};
use heedful::{Model, Session, synth};
use heedful_tests::Phone;

use super::{cry, kinds, room, route, titles, with_routes};
use crate::listen::harness::{Folder, scene};

/// The seconds from an alert until each route has it. Each has a server of its own, whose `status` may be a refusal, or
/// 0 for no answer.
fn waits(routes: &[(RouteKind, u32, u16)]) -> Vec<Option<i64>> {
    let topic = |kind| if kind == RouteKind::Ntfy { "topic" } else { "hook" };
    let route = |(host, &(kind, order, _)): (usize, &(RouteKind, u32, u16))| {
        Route::new(kind, &format!("https://{host}.example/{}", topic(kind)), None).unwrap().with_order(order)
    };
    let mut phone = with_routes(routes.iter().enumerate().map(route).collect::<Vec<_>>());
    for (host, &(.., status)) in routes.iter().enumerate() {
        let server = phone.server(&format!("{host}.example"));
        (server.down, server.refusal) = (status == 0, (status >= 300).then_some((status, None)));
    }
    let alert = cry(&mut phone).alert.unwrap();
    phone.play(&room(250));
    let wait = |(host, &(kind, ..)): (usize, &(RouteKind, u32, u16))| {
        let mut messages = phone.servers[&format!("{host}.example")].messages(topic(kind));
        let message = messages.find(|message| message.id == alert.id.to_string())?;
        Some(message.due.duration_since(alert.time).as_secs() / 5 * 5)
    };
    routes.iter().enumerate().map(wait).collect()
}

#[test]
fn nobody_waits_for_a_turn_that_cannot_be_answered() {
    use RouteKind::{Ntfy, Webhook};
    for (routes, expected) in [
        ([(Ntfy, 1, 200), (Ntfy, 2, 200), (Ntfy, 3, 200)], [Some(0), Some(120), Some(240)]),
        ([(Ntfy, 1, 403), (Ntfy, 2, 200), (Ntfy, 3, 200)], [None, Some(0), Some(120)]),
        ([(Ntfy, 1, 404), (Ntfy, 2, 301), (Ntfy, 3, 200)], [None, None, Some(0)]),
        ([(Ntfy, 1, 0), (Ntfy, 2, 200), (Ntfy, 3, 200)], [None, Some(20), Some(120)]),
        ([(Ntfy, 1, 429), (Ntfy, 2, 500), (Ntfy, 3, 200)], [None, None, Some(40)]),
        ([(Ntfy, 1, 200), (Ntfy, 2, 403), (Ntfy, 3, 200)], [Some(0), None, Some(120)]),
        ([(Ntfy, 1, 403), (Ntfy, 1, 200), (Ntfy, 3, 200)], [None, Some(0), Some(120)]),
        ([(Webhook, 1, 200), (Ntfy, 10, 200), (Ntfy, 20, 200)], [Some(0), Some(0), Some(120)]),
        ([(Webhook, 1, 200), (Ntfy, 0, 200), (Webhook, 2, 200)], [Some(0), Some(0), Some(120)]),
        ([(Webhook, 1, 200), (Webhook, 2, 403), (Webhook, 3, 200)], [Some(0), None, Some(120)]),
    ] {
        assert_eq!(waits(&routes), expected, "{routes:?}");
    }
}

#[test]
fn what_follows_from_an_earlier_runs_alert_goes_only_to_the_addresses_that_it_was_for() {
    let restarted = |routes: &[&str]| {
        let mut phone = with_routes([route("first"), route("second")]);
        cry(&mut phone);
        let routes = routes.iter().map(|name| route(name)).collect();
        phone.kill().session.configure(&Setup { routes, ..Setup::default() }).unwrap();
        phone.start();
        assert!(kinds(phone.play(&room(130))).contains(&AlertKind::Escalation));
        phone.session.acknowledge().unwrap();
        phone.play(&room(5));
        phone
    };
    let knows =
        |phone: &mut Phone, name| titles(phone, name).iter().any(|title| title.to_lowercase().contains("answered"));
    assert!(!knows(&mut restarted(&["other"]), "other"));
    let mut phone = restarted(&["other", "second", "hook"]);
    assert_eq!(["other", "second", "hook"].map(|name| knows(&mut phone, name)), [false, true, false]);
    let title = cry(&mut phone).title;
    assert!(titles(&mut phone, "other").contains(&title));
}

#[test]
fn app_goes_on_trying_a_server_that_refused_when_listening_ended() {
    let mut phone = with_routes([route("first")]);
    phone.server("server.example").refusal = Some((403, None));
    let title = cry(&mut phone).title;
    phone.session.interrupt("of a test");
    phone.pause(300).server("server.example").refusal = None;
    let told = titles(phone.pause(61), "first");
    assert!(
        [&*title, "Heedful has stopped listening"].iter().all(|it| told.contains(&format!("Late: {it}"))),
        "{told:?}"
    );
}

#[test]
fn journal_that_hangs_delays_no_notification_request_or_screen() {
    let folder = Folder::new();
    let session = Session::new(Storage::in_folder(folder.path("")), Options::default());
    session.configure(&Setup { routes: vec![route("hook")], ..Setup::default() }).unwrap();
    session.start(&Model::embedded(), Source::Pipe).unwrap();
    let next = |wanted: fn(&Effect) -> bool| loop {
        match session.poll() {
            Some(effect) if wanted(&effect) => return effect,
            Some(_) => {}
            None => assert!(session.wait()),
        }
    };
    let Effect::OpenMicrophone { sink, .. } = next(|it| matches!(it, Effect::OpenMicrophone { .. })) else { panic!() };
    sink.report(MicrophoneFact::Opened);
    sink.write(&synth::background(1.0, 2));
    session.catch_up();
    let other = rusqlite::Connection::open(folder.path("journal.db")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    sink.write(&scene(4.0));
    // The episode's event is what waits for the journal.
    let (mut shown, mut sent) = (false, false);
    loop {
        match next(|_| true) {
            Effect::Show(notice) => shown |= notice.topic == Topic::Protest,
            Effect::Send(_) => sent = true,
            Effect::Event(event) if crate::monitor::rig::started(&event.kind).is_some() => break,
            _ => {}
        }
    }
    assert!(shown && sent);

    let slowest = std::thread::scope(|scope| {
        let closing = scope.spawn(|| {
            session.erase_everything().unwrap_err();
            while session.poll().is_some() {}
        });
        let mut slowest = Duration::ZERO;
        while !closing.is_finished() {
            let asked = Instant::now();
            drop((session.state(), session.storage().saved_setup()));
            slowest = slowest.max(asked.elapsed());
            std::thread::sleep(Duration::from_millis(10));
        }
        slowest
    });
    assert!(slowest < Duration::from_millis(400), "{slowest:?}");
}

#[test]
fn no_microphone_stays_open_on_a_session_that_was_closed_while_it_started() {
    let model = Model::embedded();
    for round in 0..200 {
        let mut phone = Phone::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| phone.session.start(&model, Source::Microphone));
            std::thread::sleep(Duration::from_micros(10 * round));
            phone.session.close();
        });
        assert!(phone.settle().sink.is_none() && !phone.session.state().is_listening(), "round {round}");
    }
}
