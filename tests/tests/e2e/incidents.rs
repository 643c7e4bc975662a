//! Real sound through `heedful listen`, to incidents, precursors, a heads-up and a trial.

use std::collections::HashMap;
use std::process::Command;

use heedful::synth;
use heedful_lab::audio::read_mono_16k;
use heedful_tests::{corpus, write_wav};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::listen::harness::{Finished, Folder, Listener, command, cry, on_stdin, scene};

const SECOND: usize = 16_000;

/// The `dev` clips with this label, as they come: none is chosen for being heard.
fn clips(label: &str) -> Vec<Vec<f32>> {
    let folder = corpus();
    let mut manifest = csv::Reader::from_path(folder.join("manifest.csv")).unwrap();
    let rows = manifest.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    let wanted = [("label", label), ("split", "dev"), ("condition", "clean")];
    let rows = rows.filter(|row| wanted.iter().all(|(column, value)| row[*column] == *value));
    rows.map(|row| read_mono_16k(folder.join(&row["path"])).unwrap()).collect()
}

fn mix(into: &mut [f32], clip: &[f32], level_dbfs: f32) {
    let rms = (clip.iter().map(|sample| sample * sample).sum::<f32>() / clip.len() as f32).sqrt();
    into.iter_mut().zip(clip).for_each(|(sum, sample)| *sum += sample * 10_f32.powf(level_dbfs / 20.0) / rms);
}

/// Fills `audio` with clips at random, with pauses of up to that many seconds.
fn fill(audio: &mut [f32], clips: &[Vec<f32>], level_dbfs: f32, pause: f32, rng: &mut ChaCha8Rng) {
    let mut at = 0;
    while at < audio.len() {
        let clip = clips.choose(rng).unwrap();
        mix(&mut audio[at..], clip, level_dbfs);
        at += clip.len() + (rng.random_range(0.0..=pause) * SECOND as f32) as usize;
    }
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn incidents(journal: &str) -> Vec<Value> {
    let export = run(&mut command(&["journal", "export", "--format", "json", "--journal", journal]));
    serde_json::from_value(serde_json::from_str::<Value>(&export).unwrap()["incidents"].take()).unwrap()
}

fn first_alerts(finished: &Finished) -> Vec<&Value> {
    let is_first = |alert: &&Value| ["sustained", "repeated", "scream"].iter().any(|kind| alert["kind"] == *kind);
    finished.named("alert").into_iter().filter(is_first).collect()
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn three_outbursts_over_speech_are_three_incidents_without_a_rise_and_with_one_first_alert_each() {
    let (speech, screams) = (clips("adult_speech"), clips("scream"));
    let mut rng = ChaCha8Rng::seed_from_u64(std::env::var("HEEDFUL_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut audio = synth::background(1320.0, 1);
    fill(&mut audio, &speech, -42.0, 0.3, &mut rng);
    for start in [300, 660, 1020] {
        fill(&mut audio[start * SECOND..][..90 * SECOND], &screams, -22.0, 10.0, &mut rng);
    }
    let folder = Folder::new();
    let journal = folder.path("journal.db");
    let finished = Listener::start(&mut on_stdin(&["--journal", &journal])).play(&audio).finish();

    let incidents = incidents(&journal);
    let figures = |name: &str| incidents.iter().map(|incident| incident[name].as_f64().unwrap()).collect::<Vec<_>>();
    let (seconds, mut rises, alerts) = (figures("duration_s"), figures("rise_db"), first_alerts(&finished));
    println!("Incidents of {seconds:?} s, after rises of {rises:?} dB, with {} first alerts.", alerts.len());
    rises.sort_by(f64::total_cmp);
    assert!(seconds.len() == 3 && seconds.iter().all(|seconds| (60.0..=110.0).contains(seconds)));
    assert!(rises[1].abs() <= 3.0 && alerts.len() == 3);
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn vacuum_cleaner_before_screams_is_reported_and_then_gives_a_heads_up() {
    let (folder, screams) = (corpus(), clips("scream"));
    let vacuum = [read_mono_16k(folder.join("dev/household/0037.ogg")).unwrap()];
    let (mut rng, folder) = (ChaCha8Rng::seed_from_u64(1), Folder::new());
    let (journal, recording) = (folder.path("journal.db"), folder.path("afternoon.wav"));
    for day in 2..10 {
        let mut audio = synth::background(720.0, day);
        fill(&mut audio[610 * SECOND..][..60 * SECOND], &vacuum, -35.0, 0.0, &mut rng);
        fill(&mut audio[670 * SECOND..][..40 * SECOND], &screams, -22.0, 3.0, &mut rng);
        write_wav(&recording, &audio, 16_000);
        let start = format!("{} 17:00", jiff::ZonedDateTime::now().date() - jiff::Span::new().days(day as i64));
        run(&mut command(&["detect", &recording, "--journal", &journal, "--started-at", &start]));
    }
    let page = run(&mut command(&["report", "--journal", &journal, "-o", "-"]));
    let claim = "steady noise was heard before 8 of 8 incidents, and before 0% of other minutes";
    assert!(page.contains(claim), "{:#?}", incidents(&journal));

    let mut audio = synth::background(300.0, 1);
    fill(&mut audio[240 * SECOND..], &vacuum, -35.0, 0.0, &mut rng);
    let alerts = |settings: &str| {
        let settings = folder.file("settings.toml", settings);
        let finished =
            Listener::start(&mut on_stdin(&["--journal", &journal, "--config", &settings])).play(&audio).finish();
        finished.named("alert").into_iter().map(|alert| json!([alert["kind"], alert["priority"]])).collect::<Vec<_>>()
    };
    assert_eq!((alerts(""), alerts("heads_up = true")), (vec![], vec![json!(["heads_up", "normal"])]));
}

#[test]
fn trial_draws_once_for_each_incident_and_goes_on_counting_in_the_next_run() {
    let folder = Folder::new();
    let messages = ["A", "B"]
        .map(|name| format!("[[trial.messages]]\nname = '{name}'\ntext = 'Try {name}.'\nprobability = 0.5\n"));
    let settings = format!("[trial]\nparticipant = 'P07'\nseed = 3\noutcome_minutes = 2\n{}", messages.concat());
    let (journal, settings) = (folder.path("journal.db"), folder.file("settings.toml", settings));
    let calm = synth::background(130.0, 5);
    let mut shown = Vec::new();
    for audio in [[scene(8.0), cry(8.0), calm.clone(), scene(8.0), calm].concat(), scene(8.0)] {
        let finished =
            Listener::start(&mut on_stdin(&["--journal", &journal, "--config", &settings])).play(&audio).finish();
        let drawn = |alert: &&Value| alert["message"].as_str().unwrap().starts_with("Try ");
        assert_eq!(finished.named("alert").into_iter().filter(drawn).collect::<Vec<_>>(), first_alerts(&finished));
        shown.extend(first_alerts(&finished).into_iter().map(|alert| alert["message"].clone()));
    }
    let table = run(&mut command(&["journal", "export", "--table", "decisions", "--journal", &journal]));
    let mut rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(table.as_bytes()).deserialize().flatten().collect();
    rows.sort_by_key(|row| row["draw"].clone());
    assert_eq!(rows.len(), 3, "{table}");
    for (place, (row, shown)) in rows.iter().zip(shown).enumerate() {
        assert_eq!([&row["id"], &row["availability"], &row["probability"]], ["P07", "1", "0.5"]);
        assert_eq!((row["draw"].parse(), row["treatment"] == "1"), (Ok(place + 1), shown == "Try B."));
    }
    assert!((12.0..17.0).contains(&rows[0]["protest_s"].parse::<f64>().unwrap()), "{table}");
}

#[test]
fn cry_at_the_very_start_of_a_piped_recording_is_part_of_its_incident() {
    let folder = Folder::new();
    let (journal, audio) = (folder.path("journal.db"), [cry(6.0), synth::background(40.0, 1), scene(6.0)].concat());
    let mut listener = Listener::start(&mut on_stdin(&["--journal", &journal]));
    listener.play(&audio[..2 * SECOND]).expect(json!({"event": "episode_started"}));
    listener.play(&audio[2 * SECOND..]).finish();
    let [incident] = &incidents(&journal)[..] else { panic!("{:#?}", incidents(&journal)) };
    assert!((56.0..60.0).contains(&incident["duration_s"].as_f64().unwrap()), "{incident}");
}

#[test]
fn piped_recording_is_not_journaled_in_the_future_and_last_is_what_was_heard_last() {
    let folder = Folder::new();
    let journal = folder.path("journal.db");
    let listen = |audio: &[f32]| Listener::start(&mut on_stdin(&["--journal", &journal])).play(audio).finish();
    listen(&[synth::background(900.0, 1), scene(4.0)].concat());
    listen(&[scene(9.0), synth::background(60.0, 1)].concat());
    for incident in incidents(&journal) {
        assert!(incident["start"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap() < jiff::Timestamp::now());
    }
    run(&mut command(&["journal", "erase", "last", "--journal", &journal]));
    let [left] = &incidents(&journal)[..] else { panic!() };
    assert!(left["duration_s"].as_f64().unwrap() < 6.0);

    let recording = folder.path("nap.wav");
    write_wav(&recording, &scene(4.0), 16_000);
    let new = folder.path("new.db");
    let refused =
        command(&["detect", &recording, "--journal", &new, "--started-at", "2999-01-01 10:00"]).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("in the future") && !std::fs::exists(new).unwrap());
}
