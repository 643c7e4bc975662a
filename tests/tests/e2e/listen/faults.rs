//! `heedful listen` goes on, or says that it cannot, whatever becomes of its input, its output and its process.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use heedful::journal::{Hearing, Journal, Period};
use heedful::synth;
use heedful_tests::{upsample, write_wav};
use serde_json::json;

use super::harness::{Folder, Listener, Process, command, on_stdin, pcm, scene};
use crate::notify::servers::Webhook;

/// Feeds room noise at `speed` times real time, as a recorder does: what the pipe does not take in time is dropped.
fn record_into(listener: &mut Listener, speed: f64) {
    let (mut stdin, room) = (listener.process.0.stdin.take().unwrap(), pcm(&synth::background(10.0, 1)));
    thread::spawn(move || {
        let mut due = Instant::now();
        for tenth in room.chunks(3200).cycle() {
            due = due.max(Instant::now() - Duration::from_millis(500)) + Duration::from_secs_f64(0.1 / speed);
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if stdin.write_all(tenth).is_err() {
                return;
            }
        }
    });
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_fails_or_blocks_stops_neither_alerts_nor_the_journal() {
    let (blocked, mut filled) = std::io::pipe().unwrap();
    filled.write_all(&[0; 65_536]).unwrap();
    let outputs: [(Stdio, _); 3] = [
        (std::io::pipe().unwrap().1.into(), Some(true)),
        (File::create("/dev/full").unwrap().into(), Some(false)),
        (filled.into(), None),
    ];
    for (stdout, exits_well) in outputs {
        let (folder, hook) = (Folder::new(), Webhook::new());
        let audio = File::open(folder.file("scene.raw", pcm(&scene(4.0).repeat(3)))).unwrap();
        let mut listen = on_stdin(&["--journal", &folder.path("j.db"), "--webhook", &hook.url()]);
        let mut process = Process(listen.stdin(audio).stdout(stdout).stderr(Stdio::piped()).spawn().unwrap());
        assert!(hook.answer(204, None).body["episode"].is_string());
        let Some(exits_well) = exits_well else { continue };
        let stderr = std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap();
        assert!(
            process.0.wait().unwrap().success() == exits_well && stderr.contains("cannot print events"),
            "{stderr}"
        );
        assert_eq!(Journal::open(folder.path("j.db")).unwrap().episodes(Period::ALL).unwrap().len(), 3);
    }
    drop(blocked);
}

#[test]
fn pipe_slower_than_real_time_is_deaf() {
    let folder = Folder::new();
    let config = folder.file("c.toml", "deaf_after_seconds = 3");
    let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--config", &config]));
    record_into(&mut listener, 0.5);
    listener.expect(json!({ "event": "health", "state": "too_slow" }));
    listener.expect(json!({ "event": "alert", "kind": "deaf" }));
}

#[test]
fn header_of_a_piped_wav_is_honoured_whatever_its_sizes_say() {
    let audio = upsample(&scene(4.0), 48_000);
    let wav = |tag: u16, bits: u16, channels: u16| {
        let encode = |sample: &f32| match (tag, bits) {
            (3, _) => sample.to_le_bytes().to_vec(),
            (_, 8) => vec![(sample * 127.0 + 128.5) as u8],
            _ => ((sample * i32::MAX as f32) as i32).to_le_bytes()[4 - usize::from(bits / 8)..].to_vec(),
        };
        let described = [tag, channels, 48_000, 0, 0, 0, channels * bits / 8, bits].map(u16::to_le_bytes).concat();
        let header = [&b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0"[..], &described, b"LIST\x03\0\0\0abc\0data\0\0\0\0"];
        [header.concat(), audio.iter().flat_map(|sample| encode(sample).repeat(channels.into())).collect()].concat()
    };
    for (tag, bits, channels) in [(1, 16, 2), (1, 8, 1), (1, 24, 1), (1, 32, 1), (3, 32, 2)] {
        let run = Listener::start(&mut on_stdin(&["--no-journal"])).write(&wav(tag, bits, channels)).finish();
        assert_eq!(run.named("stopped")[0]["at"], 16.0, "{bits} bits");
        let start = run.named("episode_started")[0]["start"].as_f64().unwrap();
        assert!((5.5..7.0).contains(&start) && run.stderr.contains("48000 Hz"), "{bits} bits: {start} s");
    }
    for (bytes, cause) in
        [(&wav(6, 8, 1)[..100], "neither integer"), (b"OggS and so on", "encoded"), (&wav(1, 16, 1)[..30], "cut short")]
    {
        let run = Listener::start(&mut on_stdin(&["--no-journal"])).write(bytes).finish();
        assert!(!run.status.success() && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[cfg(unix)]
#[test]
fn live_pipe_that_closes_and_signals_other_than_ctrl_c_are_urgent() {
    for signal in [None, Some("TERM"), Some("HUP"), Some("INT")] {
        let hook = Webhook::new();
        let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--webhook", &hook.url()]));
        for tenth in synth::background(1.5, 1).chunks(1600) {
            listener.play(tenth);
            thread::sleep(Duration::from_millis(100));
        }
        listener.expect(json!({ "state": "listening" }));
        signal.map_or_else(|| drop(listener.process.0.stdin.take()), drop);
        signal.inspect(|signal| listener.signal(signal));
        if signal != Some("INT") {
            let body = hook.answer(204, None).body;
            assert_eq!(
                [&body["kind"], &body["priority"], &body["stopped"]],
                [&json!("deaf"), &json!("urgent"), &json!(true)]
            );
        }
        let run = listener.wait();
        assert_eq!((run.named("interrupted").is_empty(), run.status.success()), (signal == Some("INT"), true));
    }
    let recording = Listener::start(&mut on_stdin(&["--no-journal"])).play(&scene(4.0)).finish();
    assert!(recording.named("interrupted").is_empty());
}

#[test]
fn muted_input_is_not_time_listened_to_live_or_in_a_recording() {
    let dither = |seconds: usize| [-1.5 / 32_767.0, 0.0, 1.5 / 32_767.0, 0.0].repeat(4000 * seconds);
    let (folder, room) = (Folder::new(), synth::background(5.0, 1));
    let audio = [&room[..], &dither(40), &room, &[0.0; 160_000]].concat();
    let run = Listener::start(&mut on_stdin(&["--journal", &folder.path("live.db")])).play(&audio).finish();
    assert_eq!(run.named("alert")[0]["kind"], "deaf");
    write_wav(folder.path("a.wav"), &audio, 16_000);
    let args =
        ["detect", &folder.path("a.wav"), "--journal", &folder.path("file.db"), "--started-at", "2026-03-14 13:05"];
    assert!(command(&args).output().unwrap().status.success());
    for journal in ["live.db", "file.db"] {
        let spans = Journal::open(folder.path(journal)).unwrap().spans(Period::ALL).unwrap();
        let lengths: Vec<_> = spans.iter().map(|span| (span.hearing, span.duration.as_secs_f32().round())).collect();
        let (heard, silent) = (Hearing::Listened, Hearing::DigitalSilence);
        assert_eq!(lengths, [(heard, 5.0), (silent, 40.0), (heard, 5.0), (silent, 10.0)], "{journal}");
    }
}

#[cfg(unix)]
#[test]
fn frozen_process_leaves_a_gap_and_later_times_are_right() {
    let folder = Folder::new();
    let config = folder.file("c.toml", "deaf_after_seconds = 3");
    let mut listener = Listener::start(&mut on_stdin(&["--journal", &folder.path("j.db"), "--config", &config]));
    record_into(&mut listener, 1.0);
    listener.expect(json!({ "state": "listening" }));
    listener.signal("STOP");
    thread::sleep(Duration::from_secs(9));
    listener.signal("CONT");
    listener.expect(json!({ "event": "alert", "kind": "deaf" }));
    thread::sleep(Duration::from_secs(1));
    let before_the_stop = jiff::Timestamp::now();
    listener.signal("INT");
    let stopped: jiff::Timestamp = listener.wait().named("stopped")[0]["time"].as_str().unwrap().parse().unwrap();
    assert!(before_the_stop.duration_since(stopped).as_secs_f64() < 2.5, "{stopped} is early");
    let spans = Journal::open(folder.path("j.db")).unwrap().spans(Period::ALL).unwrap();
    assert!(spans.iter().any(|span| span.hearing == Hearing::Stalled && span.duration.as_secs() >= 5), "{spans:?}");
}

#[cfg(unix)]
#[test]
fn episode_is_not_called_saved_in_a_folder_that_was_removed() {
    let folder = Folder::new();
    let mut listener = Listener::start(&mut on_stdin(&["--journal", &folder.path("data/j.db")]));
    listener.play(&scene(4.0)).expect(json!({ "event": "episode_ended" }));
    fs::remove_dir_all(folder.path("data")).unwrap();
    listener.play(&scene(4.0)).expect(json!({ "state": "journal_failing" }));
    let second = listener.finish().named("episode_ended")[1]["id"].clone();
    let kept = Journal::open_existing(folder.path("data/j.db")).unwrap().episodes(Period::ALL).unwrap();
    assert_eq!(kept.iter().map(|entry| json!(entry.id)).collect::<Vec<_>>(), [second]);
}
