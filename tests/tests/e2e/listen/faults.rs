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

use super::harness::{Folder, Listener, Process, command, on_stdin, pcm, scene, talk};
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
fn live_pipe_at_the_wrong_speed_is_deaf() {
    let folder = Folder::new();
    let config = folder.file("c.toml", "deaf_after_seconds = 10");
    for (speed, state) in [(0.5, "too_slow"), (2.0, "too_fast")] {
        let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--config", &config]));
        record_into(&mut listener, speed);
        listener.expect(json!({ "event": "health", "state": state }));
        listener.expect(json!({ "event": "alert", "kind": "deaf" }));
    }
}

#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn whatever_ffmpeg_pipes_in_alerts_or_is_refused() {
    let folder = Folder::new();
    write_wav(folder.path("a.wav"), &scene(5.0), 16_000);
    let playback = "anoisesrc=c=pink:a=0.5:r=16000:d=17[p];[0][p]amerge,pan=4c|c0=c0|c2=c1|c3=c1";
    for (form, channel, refusal) in [
        ("-c:a pcm_alaw -f wav", "1", None),
        ("-c:a pcm_mulaw -f wav", "1", None),
        ("-af pan=stereo|c0=c0|c1=-1*c0 -f wav", "", None),
        (&format!("-filter_complex {playback} -f wav"), "1", None),
        ("-ac 2 -f wav", "3", Some("no channel 3")),
        ("-f s16be", "", Some("big-endian")),
        ("-f adts", "", Some("compressed")),
        ("-id3v2_version 0 -write_xing 0 -f mp3", "", Some("compressed")),
        ("-f mp2", "", Some("compressed")),
    ] {
        let mut convert = std::process::Command::new("ffmpeg");
        let bytes = convert.args(["-i", &folder.path("a.wav")]).args(form.split(' ')).arg("-").output().unwrap().stdout;
        let mut listen = on_stdin(&["--no-journal"]);
        listen.args(["--channel", channel].iter().filter(|_| !channel.is_empty()));
        let output = listen.stdin(File::open(folder.file("piped", bytes)).unwrap()).output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let is_right = refusal
            .map_or(stdout.contains("ALERT  Crying") || stdout.contains("ALERT  Scream"), |it| stderr.contains(it));
        assert!(is_right && output.status.success() == refusal.is_none(), "{form}: {stdout} {stderr}");
    }
}

#[test]
fn check_passes_on_a_cry_alone_and_plays_nothing_without_consent() {
    let folder = Folder::new();
    let check = |audio: &[f32], args: &[&str]| {
        let mut check = command(&[&["check", "--stdin", "--rate", "16000"], args].concat());
        check.env("XDG_DATA_HOME", folder.path("data")).stdin(File::open(folder.file("raw", pcm(audio))).unwrap());
        let output = check.output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(check(&scene(4.0), &["--listen-only"]).0);
    for (audio, args, cause) in [
        (talk(12.0), &["--listen-only"][..], "no cry was detected. Turn"),
        (vec![0.0; 160_000], &["--listen-only"], "muted"),
        (scene(4.0), &[], "Give --yes"),
    ] {
        let (passed, stderr) = check(&audio, args);
        assert!(!passed && stderr.contains(cause), "{stderr}");
    }
    assert!(!fs::exists(folder.path("data/heedful/journal.db")).unwrap());
}

#[test]
fn header_of_a_piped_wav_is_honoured_whatever_its_sizes_say() {
    let audio = upsample(&scene(4.0), 48_000);
    let wav = |tag: u16, bits: u16, channels: u16| {
        let encode = |sample: &f32| match (tag, bits) {
            (2, _) => Vec::new(),
            (3, 64) => f64::from(*sample).to_le_bytes().to_vec(),
            (3, _) => sample.to_le_bytes().to_vec(),
            (_, 8) => vec![(sample * 127.0 + 128.5) as u8],
            _ => ((sample * i32::MAX as f32) as i32).to_le_bytes()[4 - usize::from(bits / 8)..].to_vec(),
        };
        let described = [tag, channels, 48_000, 0, 0, 0, channels * bits / 8, bits].map(u16::to_le_bytes).concat();
        let header = [&b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0"[..], &described, b"LIST\x03\0\0\0abc\0data\0\0\0\0"];
        [header.concat(), audio.iter().flat_map(|sample| encode(sample).repeat(channels.into())).collect()].concat()
    };
    for (tag, bits, channels) in [(1, 16, 2), (1, 8, 1), (1, 24, 1), (1, 32, 1), (3, 32, 2), (3, 64, 1)] {
        let run = Listener::start(&mut on_stdin(&["--no-journal"])).write(&wav(tag, bits, channels)).finish();
        assert_eq!(run.named("stopped")[0]["at"], 16.0, "{bits} bits");
        let start = run.named("episode_started")[0]["start"].as_f64().unwrap();
        assert!((5.5..7.0).contains(&start) && run.stderr.contains("48000 Hz"), "{bits} bits: {start} s");
    }
    for (bytes, cause) in
        [(&wav(2, 4, 1)[..44 + 12], "neither PCM"), (b"OggS and so on", "encoded"), (&wav(1, 16, 1)[..30], "cut short")]
    {
        let run = Listener::start(&mut on_stdin(&["--no-journal"])).write(bytes).finish();
        assert!(!run.status.success() && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[cfg(unix)]
#[test]
fn live_pipe_that_closes_and_signals_other_than_ctrl_c_are_urgent() {
    // A closed terminal sends two, and a shutdown one of each.
    for signals in [&[][..], &["TERM"], &["HUP", "HUP"], &["TERM", "HUP", "TERM"], &["HUP", "INT"], &["INT"]] {
        let hook = Webhook::new();
        let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--webhook", &hook.url()]));
        for tenth in synth::background(1.5, 1).chunks(1600) {
            listener.play(tenth);
            thread::sleep(Duration::from_millis(100));
        }
        listener.expect(json!({ "state": "listening" }));
        listener.process.0.stdin.take_if(|_| signals.is_empty());
        for signal in signals {
            listener.signal(signal);
            thread::sleep(Duration::from_millis(100));
        }
        if signals != ["INT"] {
            let body = hook.answer(204, None).body;
            assert_eq!(
                [&body["kind"], &body["priority"], &body["stopped"]],
                [&json!("deaf"), &json!("urgent"), &json!(true)]
            );
        }
        let run = listener.wait();
        assert_eq!((run.named("interrupted").is_empty(), run.status.success()), (signals == ["INT"], true));
    }
    let recording = Listener::start(&mut on_stdin(&["--no-journal"])).play(&scene(4.0)).finish();
    assert!(recording.named("interrupted").is_empty());
}

#[test]
fn live_pipe_that_comes_in_long_blocks_and_dies_is_urgent_and_not_telling_that_is_a_failure() {
    for (tenths, status) in [(19, 204), (40, 403)] {
        let hook = Webhook::new();
        let mut listener = Listener::start(&mut on_stdin(&["--no-journal", "--webhook", &hook.url()]));
        for seed in 0..2 {
            thread::sleep(Duration::from_millis(100 * tenths * seed));
            listener.play(&synth::background(tenths as f32 / 10.0, seed));
            if seed == 0 {
                listener.expect(json!({ "state": "listening" }));
            }
        }
        drop(listener.process.0.stdin.take());
        assert_eq!(hook.answer(status, None).body["priority"], "urgent");
        let run = listener.wait();
        assert_eq!(run.status.success(), status == 204, "{}", run.stderr);
    }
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
