//! Alerts reach a second phone.

pub mod servers;

use std::time::Duration;

use heedful::alerts::{Settings, Stage};
use heedful::journal::{Journal, Period};
use serde_json::{Value, json};

use self::servers::{Ntfy, Webhook, http};
use crate::listen::harness::{Folder, Listener, command, eventually, on_stdin, real_cries, scene};

fn notify_test(args: &[&str], token: &str) -> (bool, String) {
    let output = command(&["notify-test"]).args(args).env("HEEDFUL_NTFY_TOKEN", token).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Does what the ntfy app does when the button is pressed.
fn press_acknowledge(message: &Value) {
    let button = &message["actions"][0];
    assert_eq!((&button["label"], &button["action"]), (&json!("Got it"), &json!("http")));
    assert_ne!(button["clear"], true, "that would leave the alarm ringing");
    http().post(button["url"].as_str().unwrap()).send(button["body"].as_str().unwrap()).unwrap();
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "ntfy"), ignore = "needs the corpus and ntfy")]
fn real_cry_reaches_ntfy_before_the_listener_exits() {
    let (ntfy, cries) = (Ntfy::running(), real_cries());
    let run = Listener::start(&mut on_stdin(&["--no-journal", "--notify", &ntfy.topic()])).play(&cries).finish();
    assert!(run.status.success(), "{}", run.stderr);
    let (alert, shown) = (run.named("alert")[0], ntfy.stored().shown());
    assert_eq!(
        [&shown[0]["title"], &shown[0]["message"], &shown[0]["priority"]],
        [&alert["title"], &alert["message"], &json!(5)]
    );
    assert_eq!(shown.len(), run.named("alert").len() + 1, "{shown:#?}");
    assert_eq!(shown.last().unwrap()["title"], Stage::SwitchedOff.default_title());
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "ntfy"), ignore = "needs the corpus and ntfy")]
fn alert_arrives_when_the_server_comes_up() {
    let (mut ntfy, cries) = (Ntfy::down(), real_cries());
    let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--notify", &ntfy.topic()]));
    let alert = listener.play(&cries).expect(json!({ "event": "alert" }));
    assert!(listener.expect(json!({ "event": "route", "purpose": "alert" }))["problem"].is_string());
    ntfy.start();
    listener.expect(json!({ "event": "delivered", "id": alert["id"] }));
    assert_eq!(ntfy.expect(alert["title"].as_str().unwrap())["sequence_id"], alert["id"]);
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn alert_outlives_a_crash_in_the_journal_and_is_sent_once() {
    let (mut ntfy, folder) = (Ntfy::down(), Folder::new());
    let (path, topic) = (folder.path("j.db"), ntfy.topic());
    let (journal, listen) =
        (Journal::open(&path).unwrap(), || Listener::start(&mut on_stdin(&["--journal", &path, "--notify", &topic])));
    let mut first = listen();
    let alert = first.play(&scene(4.0)).expect(json!({ "event": "alert" }));
    first.kill();
    ntfy.start();
    for _ in 0..2 {
        assert!(listen().finish().status.success());
        assert_eq!(ntfy.stored().shown().iter().filter(|message| message["sequence_id"] == alert["id"]).count(), 1);
    }
    assert_eq!(journal.outbox().unwrap(), []);
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn second_phone_is_told_when_the_listener_is_killed() {
    let (ntfy, folder) = (Ntfy::running(), Folder::new());
    let config = folder.file("c.toml", "stopped_after_seconds = 10");
    let mut listener =
        Listener::start(&mut on_stdin(&["--no-journal", "--config", &config, "--notify", &ntfy.topic()]));
    let first = eventually("the scheduled message", || ntfy.scheduled().pop());
    let postponed = eventually("its postponement", || {
        Some(ntfy.scheduled()).filter(|all| all.iter().any(|m| m["id"] != first["id"]))
    });
    assert!(postponed.len() == 1 && postponed[0]["time"].as_i64() > first["time"].as_i64(), "{postponed:#?}");
    listener.kill();
    assert_eq!(ntfy.expect(&Stage::StoppedListening.default_title())["priority"], 5);
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn phone_that_reconnects_after_an_alert_is_told_of_a_death() {
    let (ntfy, folder) = (Ntfy::running(), Folder::new());
    let config = folder.file("c.toml", format!("stopped_after_seconds = 15\n[[routes]]\nntfy = '{}'", ntfy.topic()));
    let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--config", &config]));
    let first = eventually("the scheduled message", || ntfy.scheduled().pop());
    let alert = listener.play(&scene(4.0)).expect(json!({ "event": "alert" }));
    let last_seen = ntfy.expect(alert["title"].as_str().unwrap());
    eventually("a new scheduled message", || ntfy.scheduled().pop().filter(|message| message["id"] != first["id"]));
    listener.kill();
    ntfy.expect(&Stage::StoppedListening.default_title());
    assert_eq!(ntfy.shown_since(&last_seen).pop().unwrap()["title"], Stage::StoppedListening.default_title());
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn watchdog_is_rationed_by_what_the_server_allows() {
    let (mut ntfy, folder) = (Ntfy::down(), Folder::new());
    ntfy.daily_limit = Some(2);
    ntfy.start();
    let config = folder.file("c.toml", "stopped_after_seconds = 10");
    let mut listener =
        Listener::start(&mut on_stdin(&["--no-journal", "--config", &config, "--notify", &ntfy.topic()]));
    let delay = listener.expect(json!({ "event": "rationed" }))["stopped_after_seconds"].as_i64().unwrap();
    let due = eventually("the scheduled message", || ntfy.scheduled().pop())["time"].as_i64().unwrap();
    assert!(delay > 10 && due > jiff::Timestamp::now().as_second() + delay - 60, "{delay}");
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn second_caregiver_is_told_in_turn_and_snoozes_it_for_both() {
    let (first, second, folder) = (Ntfy::running(), Ntfy::running(), Folder::new());
    let config = folder.file("c.toml", "name = 'Zoë'\nunacknowledged_seconds = 20");
    let routes = [format!("Mum={}", first.topic()), format!("Dad={}", second.topic())];
    let args = ["--no-journal", "--config", &config, "--notify", &routes[0], "--notify", &routes[1]];
    let mut listener = Listener::start(&mut on_stdin(&args));
    listener.play(&scene(4.0)).expect(json!({ "event": "delivered", "name": "Mum" }));
    listener.play(&heedful::synth::background(20.0, 5)).expect(json!({ "event": "delivered", "name": "Dad" }));
    let buttons = &second.expect("Not answered: Zoë: ")["actions"];
    let labels: Vec<_> = (0..3).map(|button| &buttons[button]["label"]).collect();
    assert_eq!(labels, ["Got it", "Snooze", "False alarm"]);
    http().post(buttons[1]["url"].as_str().unwrap()).send(buttons[1]["body"].as_str().unwrap()).unwrap();
    listener.expect(json!({ "event": "snoozed", "seconds": 900.0 }));
    let notice = first.expect("Answered: ");
    assert!(notice["message"].as_str().unwrap().contains("Dad"));
    let replaced = first.stored().shown().into_iter().filter(|other| other["sequence_id"] == notice["sequence_id"]);
    assert_eq!(replaced.count(), 1, "a replacement would leave the alarm ringing");
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn ordinary_stop_withdraws_the_scheduled_message() {
    let ntfy = Ntfy::running();
    let mut listener = Listener::start(on_stdin(&["--no-journal"]).env("HEEDFUL_NTFY_URL", ntfy.topic()));
    // The stop comes before the server has stored what it must replace.
    listener.play(&scene(4.0)).expect(json!({ "event": "delivered" }));
    listener.signal("INT");
    assert!(listener.wait().status.success());
    assert_eq!(ntfy.stored().scheduled(), [] as [Value; 0]);
    ntfy.expect(&Stage::SwitchedOff.default_title());
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn button_acknowledges_on_a_private_server_and_no_token_is_shown() {
    const TOKEN: &str = "tk_s3cret00000000000000000000000";
    let (ntfy, folder) = (Ntfy::private(TOKEN), Folder::new());
    let (accepted, refusal) = notify_test(&["--notify", &ntfy.topic()], "tk_s3cret11111111111111111111111");
    assert!(!accepted && refusal.contains("check the token") && !refusal.contains("s3cret"), "{refusal}");

    let args = ["--journal", &folder.path("j.db"), "--notify", &ntfy.topic(), "--verbose"];
    let mut listener = Listener::start(on_stdin(&args).env("HEEDFUL_NTFY_TOKEN", TOKEN));
    let alert = listener.play(&scene(4.0)).expect(json!({ "event": "alert" }));
    assert!(alert["episode"].is_string(), "{alert}");
    let message = ntfy.expect(alert["title"].as_str().unwrap());
    press_acknowledge(&message);
    listener.expect(json!({ "event": "acknowledged", "id": alert["id"] }));
    let run = listener.play(&heedful::synth::background(150.0, 5)).finish();
    assert!(run.named("alert").iter().all(|alert| alert["kind"] != "escalation"), "{:#?}", run.events);
    let printed = format!("{} {:?}", run.stderr, run.events);
    assert!(!printed.contains("s3cret") && !printed.contains("nursery") && !message.to_string().contains("s3cret"));
    assert!(run.stderr.contains("sending an alert: status 200") && !run.stderr.contains("127.0.0.1"), "{}", run.stderr);
    let recorded = Journal::open(folder.path("j.db")).unwrap().alerts(Period::ALL).unwrap();
    assert!(recorded.iter().any(|entry| alert["id"] == entry.alert.id.to_string() && entry.acknowledged.is_some()));
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn caregivers_words_arrive_as_plain_text() {
    let (ntfy, folder) = (Ntfy::running(), Folder::new());
    let longest = "😢".repeat(100);
    let texts = [
        "<script>alert(1)</script>",
        "=1+1",
        r#"say "hi", it's \n ok"#,
        "one\r\nX-Priority: 1\nthree",
        "Zoë 😢",
        "=?UTF-8?B?aGk=?=",
        "{{.x}} **b**",
        &longest,
    ];
    for text in texts {
        let (titles, messages) = ([(Stage::Test, text.into())].into(), [(Stage::Test, text.repeat(5))].into());
        let config = folder.file("c.toml", Settings { titles, messages, ..Settings::default() }.to_toml());
        let (accepted, output) = notify_test(&["--notify", &ntfy.topic(), "--config", &config], "");
        assert!(accepted && output.contains("Instant delivery"), "{output}");
    }
    let shown = ntfy.stored().shown();
    for (message, text) in shown.iter().zip(texts) {
        assert_eq!(
            [&message["title"], &message["message"], &message["priority"]],
            [&json!(text), &json!(text.repeat(5)), &json!(5)]
        );
    }
    assert_eq!((shown.len(), ntfy.scheduled().len()), (texts.len(), 0));
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn first_alert_rings_through_vibrate_unless_its_route_is_gentle_and_an_urgent_one_always() {
    let (ntfy, folder) = (Ntfy::running(), Folder::new());
    for (gentle, urgent) in [(false, &[][..]), (true, &[]), (true, &["--urgent"])] {
        let config = folder.file("c.toml", format!("[[routes]]\nntfy = '{}'\ngentle = {gentle}", ntfy.topic()));
        assert!(notify_test(&[&["--config", &config], urgent].concat(), "").0);
    }
    let priorities: Vec<Value> = ntfy.stored().shown().iter().map(|message| message["priority"].clone()).collect();
    assert_eq!(priorities, [5, 4, 5]);
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn translated_buttons_arrive() {
    let (ntfy, folder) = (Ntfy::running(), Folder::new());
    let catalogue = folder.file("de.ftl", "button-acknowledge = Bestätigen 👍\nshort-snooze = Später");
    let args = ["--no-journal", "--notify", &ntfy.topic(), "--catalogue", &catalogue];
    assert!(Listener::start(&mut on_stdin(&args)).play(&scene(4.0)).finish().status.success());
    assert_eq!(ntfy.stored().shown()[0]["actions"][0]["label"], "Bestätigen 👍");
}

#[test]
#[cfg_attr(lacks = "ntfy", ignore = "needs ntfy")]
fn notify_test_fails_when_the_server_is_down() {
    let ntfy = Ntfy::down();
    let (accepted, output) = notify_test(&["--notify", &ntfy.topic()], "");
    assert!(!accepted && output.contains("ntfy: sending an alert failed: the server cannot be reached"), "{output}");
}

#[test]
fn webhook_gets_json_after_a_fault_and_a_rate_limit() {
    let hook = Webhook::new();
    let mut listener =
        Listener::start(on_stdin(&["--no-journal", "--webhook", &hook.url()]).env("HEEDFUL_WEBHOOK_TOKEN", "s3cret"));
    let alert = listener.play(&scene(4.0)).expect(json!({ "event": "alert" }));
    let calls = [hook.answer(500, None), hook.answer(429, Some("Retry-After: 4")), hook.answer(204, None)];
    assert!(calls[2].when - calls[1].when >= Duration::from_secs(4), "it came back sooner than it was told to");
    for call in calls {
        assert_eq!(call.authorization.as_deref(), Some("Bearer s3cret"));
        assert!(
            ["id", "kind", "time", "priority", "episode"].iter().all(|key| call.body[key] == alert[key]),
            "{}",
            call.body
        );
    }
    let run = listener.finish();
    assert!(run.status.success() && !format!("{} {:?}", run.stderr, run.events).contains("s3cret"));
}

#[test]
fn redirect_is_no_delivery_and_a_lost_alert_is_a_failure() {
    let hook = Webhook::new();
    let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--webhook", &hook.url()]));
    drop(listener.play(&scene(4.0)).process.0.stdin.take());
    // Once while listening, perhaps, and once more on the way out.
    std::thread::spawn(move || (0..2).for_each(|_| drop(hook.answer(302, Some("Location: /elsewhere")))));
    let run = listener.wait();
    assert!(
        !run.status.success() && run.stderr.contains("1 alert(s) not delivered, and they are lost"),
        "{}",
        run.stderr
    );
    assert!(run.stderr.contains("302: a redirect"), "{}", run.stderr);
}
