//! `heedful listen`, on standard input and on a virtual microphone.

mod demo;
mod faults;
pub mod harness;
#[cfg(target_os = "linux")]
mod microphone;

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use heedful::alerts::{Settings, replay};
use heedful::journal::{Hearing, Journal, Period};
use heedful::synth;
use serde_json::{Value, json};

use self::harness::{Finished, Folder, Listener, command, cry, detect, episodes, on_stdin, pcm, real_clips, scene};

/// The lines, without what differs from run to run.
fn essence(run: &Finished) -> Vec<Value> {
    let mut events = run.events.clone();
    // A source that keeps real time is taken for a live one, whose end is news.
    events.retain(|event| event["event"] != "interrupted");
    for event in &mut events {
        event.as_object_mut().unwrap().retain(|key, _| !["time", "id", "episode"].contains(&key.as_str()));
    }
    events
}

fn millis(seconds: &Value) -> u128 {
    (seconds.as_f64().unwrap() * 1000.0).round() as u128
}

#[test]
fn standard_input_gives_the_same_at_any_pace() {
    let bytes = pcm(&[synth::background(1.0, 1), cry(4.0), synth::background(3.0, 3)].concat());
    let fast = Listener::start(&mut on_stdin(&["--no-journal"])).write(&bytes).finish();
    let mut listener = Listener::start(&mut on_stdin(&["--no-journal"]));
    // An odd size, so that chunks end inside samples.
    let start = std::time::Instant::now();
    for (count, chunk) in (1..).zip(bytes.chunks(3201)) {
        listener.write(chunk);
        std::thread::sleep((Duration::from_millis(100) * count).saturating_sub(start.elapsed()));
    }
    assert_eq!(fast.named("alert").len(), 1, "{:#?}", fast.events);
    assert_eq!(essence(&listener.finish()), essence(&fast));
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn ten_minutes_of_real_crying_lose_no_episode_and_give_a_handful_of_alerts() {
    let clips = real_clips();
    let bouts = clips.iter().cycle().flat_map(|cry| [cry.to_vec(), synth::background(8.0, 4)].concat());
    let bytes = pcm(&bouts.take(600 * 16_000).collect::<Vec<f32>>());
    let run = Listener::start(&mut on_stdin(&["--no-journal"])).write(&bytes).finish();

    let samples: Vec<f32> =
        bytes.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32_768.0).collect();
    let events = detect(&samples);
    let replayed = replay(&Settings::default(), &events).unwrap();
    let replayed: Vec<Value> =
        replayed.iter().map(|(at, alert)| json!([at.as_millis(), alert.kind, alert.held_back])).collect();
    let live = run.events.iter().filter(|line| line["event"] == "alert" || line["event"] == "alert_held_back");
    let live = live.map(|line| json!([millis(&line["at"]), line["kind"], line["held_back"]]));
    assert_eq!(live.collect::<Vec<_>>(), replayed);
    let expected: Vec<_> =
        episodes(events).iter().map(|episode| [episode.start.as_millis(), episode.end.as_millis()]).collect();
    let span = |line: &Value| [millis(&line["start"]), millis(&line["end"])];
    assert!(expected.len() >= 24, "only {} episodes", expected.len());
    assert_eq!(run.named("episode_ended").into_iter().map(span).collect::<Vec<_>>(), expected);
    assert!((2..=5).contains(&run.named("alert").len()), "{:#?}", run.named("alert"));
    assert!(run.named("alert_held_back").iter().any(|alert| alert["held_back"] == "cooldown"));
    assert_eq!(run.named("stopped")[0]["at"], 600.0);
}

#[cfg(unix)]
#[test]
fn ctrl_c_closes_the_open_episode() {
    let folder = Folder::new();
    let mut listener = Listener::start(&mut on_stdin(&["--journal", &folder.path("j.db")]));
    let started = listener.play(&cry(4.0)).expect(json!({ "event": "episode_started" }));
    listener.signal("INT");
    let run = listener.wait();
    assert!(run.status.success(), "{}", run.stderr);
    assert_eq!(run.named("episode_ended")[0]["id"], started["id"]);
    let episodes = Journal::open(folder.path("j.db")).unwrap().episodes(Period::ALL).unwrap();
    assert_eq!(episodes[0].state, heedful::journal::Ending::Closed);
}

#[cfg(unix)]
#[test]
fn under_nohup_a_logout_does_not_stop_it() {
    let mut nohup = std::process::Command::new("nohup");
    nohup.arg(heedful_tests::heedful().get_program()).args(["listen", "--stdin", "--rate", "16000"]);
    let mut listener = Listener::start(nohup.args(["--no-journal", "--no-profile"]).stdin(Stdio::piped()));
    listener.play(&cry(4.0)).expect(json!({ "event": "episode_started" }));
    listener.signal("HUP");
    listener.play(&synth::background(4.0, 1)).expect(json!({ "event": "episode_ended" }));
    listener.play(&cry(4.0)).expect(json!({ "event": "episode_started" }));
    assert!(listener.finish().status.success());
}

#[test]
fn input_that_falls_silent_or_stops_raises_the_deafness_alert() {
    let folder = Folder::new();
    let config = folder.file("c.toml", "deaf_after_seconds = 4\nquiet_hours = { from = '00:00', until = '23:59:59' }");
    let mut listener = Listener::start(&mut on_stdin(&["--config", &config, "--journal", &folder.path("j.db")]));
    listener.play(&[synth::background(5.0, 1), vec![0.0; 10 * 16_000], synth::background(15.0, 1)].concat());
    listener.expect(json!({ "event": "health", "state": "digital_silence" }));
    assert!(
        listener.expect(json!({ "event": "alert", "kind": "deaf" }))["message"].as_str().unwrap().contains("muted")
    );
    listener.expect(json!({ "event": "alert", "kind": "hearing_again" }));
    listener.expect(json!({ "event": "health", "state": "stalled" }));
    listener.expect(json!({ "event": "alert", "kind": "deaf" }));
    assert!(listener.finish().status.success());
    let spans = Journal::open(folder.path("j.db")).unwrap().spans(Period::ALL).unwrap();
    let heard = spans.iter().filter(|span| span.hearing != Hearing::Stalled);
    let lengths: Vec<_> = heard.map(|span| (span.hearing, span.duration.as_secs_f32().round())).collect();
    assert_eq!(lengths, [(Hearing::Listened, 5.0), (Hearing::DigitalSilence, 10.0), (Hearing::Listened, 15.0)]);
}

#[cfg(target_os = "linux")]
#[test]
fn journal_is_in_the_data_folder_unless_declined_or_the_audio_is_a_recording() {
    let (folder, audio) = (Folder::new(), scene(4.0));
    let start = |args| Listener::start(on_stdin(args).env("XDG_DATA_HOME", folder.path("data")));
    assert_eq!(start(&["--no-journal"]).play(&audio).finish().named("episode_ended")[0]["saved"], false);
    assert!(!fs::exists(folder.path("data")).unwrap());
    for recording in [audio.clone(), [audio.clone(), synth::background(300.0, 1), audio.clone()].concat()] {
        assert!(!start(&[]).play(&recording).finish().named("alert").is_empty());
    }
    let journal = Journal::open_existing(folder.path("data/heedful/journal.db")).unwrap();
    let export =
        serde_json::from_str::<serde_json::Value>(&journal.export_json(Period::ALL.with_unsure()).unwrap()).unwrap();
    assert!(export.as_object().unwrap().values().filter_map(|rows| rows.as_array()).all(Vec::is_empty), "{export}");

    // A live source, which begins with the seconds that it had buffered.
    let (mut live, (buffered, rest)) = (start(&[]), audio.split_at(12 * 16_000));
    live.play(buffered).expect(json!({"event": "alert"}));
    for piece in rest.chunks(1600) {
        live.play(piece);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    let kept = live.finish();
    let (episodes, alerts) = (journal.episodes(Period::ALL).unwrap(), journal.alerts(Period::ALL).unwrap());
    assert_eq!(kept.named("episode_ended")[0]["id"], episodes[0].id.to_string());
    assert!(episodes[0].level_before.unwrap().level_dbfs < episodes[0].peak_level_dbfs.unwrap() - 10.0);
    assert_eq!(alerts[0].alert.episode, Some(episodes[0].id));
}

#[test]
fn bad_input_is_refused_by_name_and_nothing_is_touched() {
    let folder = Folder::new();
    let (journal, diary) = (folder.path("j.db"), folder.file("diary.txt", "Dear diary"));
    let refusal = |args: &[&str]| {
        let run = Listener::start(&mut command(&[&["listen", "--stdin"], args].concat())).finish();
        assert!(!run.status.success() && run.events.is_empty(), "{args:?}");
        run.stderr
    };
    for (option, value, cause) in [
        (
            "--config",
            folder.file("a.toml", "cooldown_seconds = -5"),
            "a.toml: setting `cooldown_seconds`: it is -5; it must be a number from 0 to 3600",
        ),
        ("--config", folder.file("b.toml", "cooldwon = 5"), "`cooldwon`, expected one of `sensitivity`"),
        ("--config", folder.path("none.toml"), "cannot read"),
        ("--notify", "my-topic".into(), "--notify: the URL must begin with https://"),
    ] {
        let stderr = refusal(&["--rate", "16000", "--journal", &journal, option, &value]);
        assert!(stderr.contains(cause), "{stderr}");
    }
    assert!(refusal(&["--rate", "16", "--journal", &journal]).contains("16 Hz; it must be from 8000 to 192000"));
    assert!(refusal(&["--journal", &journal]).contains("--rate"));
    assert!(refusal(&["--rate", "16000", "--journal", &diary]).contains("is not a Heedful journal"));
    assert!(!fs::exists(journal).unwrap());
    assert_eq!(fs::read_to_string(diary).unwrap(), "Dear diary");
}

#[test]
fn text_tells_the_story() {
    let folder = Folder::new();
    let audio = folder.file("scene.raw", pcm(&scene(4.0)));
    let output = on_stdin(&["--no-journal"]).stdin(File::open(&audio).unwrap()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let story: Vec<&str> = text.lines().map(|line| line.split_whitespace().nth(1).unwrap()).collect();
    assert_eq!(story, ["Listening", "Protest", "ALERT", "Protest", "Stopped"], "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn disk_that_takes_no_more_is_a_health_event_and_alerts_go_on() {
    let folder = Folder::new();
    let path = folder.path("j.db");
    drop(Journal::open(&path).unwrap());
    // A limit on the size of files stands in for a full disk.
    let (listen, mut limited) = (on_stdin(&["--journal", &path]), std::process::Command::new("sh"));
    limited
        .args(["-c", r#"trap "" XFSZ; ulimit -f 64; exec "$@""#, "sh"])
        .arg(listen.get_program())
        .args(listen.get_args());
    let run = Listener::start(&mut limited).play(&scene(4.0).repeat(5)).finish();
    assert!(run.named("health").iter().any(|line| line["state"] == "journal_failing"), "{:#?}", run.events);
    assert_eq!((run.named("episode_ended").len(), run.named("alert").len()), (5, 1));
    assert_eq!(run.named("episode_ended")[4]["saved"], false);
    assert!(run.stderr.contains("not in the journal"), "{}", run.stderr);
}

#[test]
fn manual_gives_every_setting_with_its_default_and_an_example_that_works() {
    let manual = fs::read_to_string(heedful_tests::workspace().join("docs/alerts.md")).unwrap();
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    assert!(Settings::from_toml(example).unwrap().quiet_hours.is_some());
    let defaults = serde_json::to_value(Settings::default()).unwrap();
    for (key, value) in defaults.as_object().unwrap() {
        let row = value.as_f64().map_or(format!("| `{key}"), |number| format!("| `{key}` | {number} |"));
        assert!(manual.contains(&row), "{row}");
    }
}
