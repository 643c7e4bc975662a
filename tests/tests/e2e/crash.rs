//! The journal survives a killed listener.

use std::collections::HashSet;
use std::io::Write;
use std::time::Duration;

use heedful::journal::{Ending, Hearing, Journal, Period};
use heedful::synth;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::listen::harness::{Folder, Listener, cry, eventually, on_stdin, pcm};
use crate::notify::servers::Webhook;

/// The journal keeps starts and lengths to the millisecond.
const ROUNDING_MS: i64 = 5;

#[test]
fn kills_lose_no_announced_episode_or_alert() {
    let kills = std::env::var("HEEDFUL_KILLS").map_or(50, |kills| kills.parse().unwrap());
    let (folder, mut random) = (Folder::new(), ChaCha8Rng::seed_from_u64(3));
    // Every episode alerts, to a webhook that never answers, so each alert must also wait in the journal's outbox.
    let (config, hook) = (folder.file("c.toml", "cooldown_seconds = 0\ncalm_minutes = 0"), Webhook::new());
    let bytes = pcm(&[synth::background(3.0, 1), cry(5.0)].concat());
    let (mut saved, mut alerted, mut interrupted) = (0, 0, 0);
    let mut old_spans = HashSet::new();
    let mut old_episodes = HashSet::new();
    for round in 0..kills {
        // A new journal now and then, so that kills also fall while one is created.
        let path = folder.path(&format!("{}.db", round / 10));
        if round % 10 == 0 {
            old_episodes.clear();
        }
        let args = ["--journal", &path, "--config", &config, "--webhook", &hook.url()];
        let mut listener = Listener::start(&mut on_stdin(&args));
        let (mut stdin, bytes) = (listener.process.0.stdin.take().unwrap(), &bytes);
        let run = std::thread::scope(|scope| {
            // Endless and as fast as it is read, so that the kill often falls inside a write.
            scope.spawn(move || while stdin.write_all(bytes).is_ok() {});
            // Every fifth kill falls during start-up, and as many the moment that an alert is printed.
            let at_start = round % 5 == 0;
            if round % 5 == 1 {
                listener.expect(json!({ "event": "alert" }));
                return listener.kill();
            } else if !at_start {
                listener.expect(json!({ "event": "episode_started" }));
            }
            std::thread::sleep(Duration::from_micros(random.random_range(0..if at_start { 30_000 } else { 200_000 })));
            listener.kill()
        });

        let journal = Journal::open(&path).unwrap_or_else(|error| panic!("round {round}: {error}"));
        let (episodes, mut spans) = (journal.episodes(Period::ALL).unwrap(), journal.spans(Period::ALL).unwrap());
        for line in run.events.iter().filter(|line| line["event"].as_str().unwrap().starts_with("episode_")) {
            let entry = episodes.iter().find(|entry| line["id"] == entry.id.to_string());
            let entry = entry.unwrap_or_else(|| panic!("round {round}: lost {line}"));
            if let (Some(start), Some(end)) = (line["start"].as_f64(), line["end"].as_f64()) {
                assert!(
                    entry.duration.as_secs_f64() > end - start - 0.005,
                    "round {round}: {entry:?} is short of {line}"
                );
            }
            assert!(line["event"] != "episode_ended" || entry.state == Ending::Closed, "round {round}: {entry:?}");
            saved += 1;
        }
        let (alerts, outbox) = (journal.alerts(Period::ALL).unwrap(), journal.outbox().unwrap());
        let given_up: Vec<_> = run.named("abandoned").iter().map(|line| &line["id"]).collect();
        for id in run.named("alert").into_iter().map(|line| &line["id"]) {
            assert!(alerts.iter().any(|entry| *id == entry.alert.id.to_string()), "round {round}: lost alert {id}");
            let waits = outbox.iter().any(|(_, alert)| *id == alert.id.to_string());
            assert!(waits || given_up.contains(&id), "round {round}: alert {id} would never be sent");
            alerted += 1;
        }
        assert!(spans.iter().all(|span| !span.open), "round {round}");
        spans.retain(|span| old_spans.insert(span.id) && span.hearing == Hearing::Listened);
        for entry in episodes.iter().filter(|entry| old_episodes.insert(entry.id)) {
            assert!(entry.state != Ending::Open && entry.duration < Duration::from_secs(7), "round {round}: {entry:?}");
            let end = entry.start.time.as_millisecond() + entry.duration.as_millis() as i64;
            let listened = spans
                .iter()
                .any(|span| end <= span.start.time.as_millisecond() + span.duration.as_millis() as i64 + ROUNDING_MS);
            assert!(listened, "round {round}: {entry:?} ends after {spans:?}");
            interrupted += usize::from(entry.state == Ending::Interrupted);
        }
        assert_eq!(episodes.len(), old_episodes.len(), "round {round}: an earlier episode has gone");
        let check =
            rusqlite::Connection::open(&path).unwrap().query_row("PRAGMA integrity_check", [], |row| row.get(0));
        assert_eq!(check, Ok("ok".to_owned()));
    }
    println!("{kills} kills: all {saved} announcements of episodes and {alerted} alerts were in the journal");
    assert!(saved >= 20 && alerted >= 10 && interrupted >= 5, "the kills proved little: {interrupted} interrupted");
}

#[test]
fn open_episode_and_span_end_at_their_last_known_time() {
    let folder = Folder::new();
    let path = folder.path("j.db");
    let reader = Journal::open(&path).unwrap();
    let mut listener = Listener::start(&mut on_stdin(&["--journal", &path]));
    listener.play(&[synth::background(20.0, 1), cry(10.0)].concat());
    // A little more at each look, so that the input never stalls and the episode stays open.
    let (more, mut played) = (cry(60.0), 30.0);
    let mut more = more.chunks(1600).cycle();
    eventually("a heartbeat", || {
        listener.play(more.next().unwrap());
        played += 0.1;
        reader.episodes(Period::ALL).unwrap().pop().filter(|entry| entry.duration > Duration::from_secs(9))
    });
    listener.kill();

    let journal = Journal::open(&path).unwrap();
    let episode = journal.episodes(Period::ALL).unwrap().pop().unwrap();
    let span = journal.spans(Period::ALL).unwrap().into_iter().find(|span| span.hearing == Hearing::Listened).unwrap();
    assert_eq!((episode.state, span.open), (Ending::Interrupted, false));
    assert!((9.0..played - 19.0).contains(&episode.duration.as_secs_f64()), "{episode:?} of {played} s");
    assert!((28.0..played + 0.1).contains(&span.duration.as_secs_f64()), "{span:?} of {played} s");
}
