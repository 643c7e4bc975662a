//! `heedful detect`.

use std::fs;
use std::path::Path;
use std::process::{Output, Stdio};

use heedful::journal::{Journal, Period};
use heedful::synth;
use heedful_tests::{corpus, heedful, write_wav};
use serde_json::Value;

use crate::listen::harness::{Folder, real_cries, scene};

fn detect(args: &[&str]) -> Output {
    heedful().arg("detect").args(args).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

fn lines(output: &Output) -> Vec<Value> {
    text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each episode's start and end.
fn spans(path: impl AsRef<Path>) -> Vec<f64> {
    let output = detect(&["--format", "jsonl", path.as_ref().to_str().unwrap()]);
    assert!(output.status.success() && output.stderr.is_empty(), "{}", text(&output.stderr));
    lines(&output).iter().flat_map(|line| ["start", "end"].map(|key| line[key].as_f64().unwrap())).collect()
}

fn assert_same(actual: &[f64], expected: &[f64], within: f64, what: &str) {
    let same = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within);
    assert!(same && !expected.is_empty(), "{what}: {actual:?} against {expected:?}");
}

fn wav(folder: &Folder, name: &str, audio: &[f32]) -> String {
    write_wav(folder.path(name), audio, 16_000);
    folder.path(name)
}

#[test]
fn every_format_gives_the_same_episode() {
    let folder = Folder::new();
    let file = wav(&folder, "=cry, \"é\".wav", &scene(4.0));
    let run = |format| {
        let output =
            heedful().current_dir(folder.path("")).args(["detect", "=cry, \"é\".wav", "--format", format]).output();
        output.unwrap()
    };
    let [json] = &lines(&run("jsonl"))[..] else { panic!() };
    let [start, end, announced, confidence] =
        ["start", "end", "announced", "confidence"].map(|key| json[key].as_f64().unwrap());
    assert_eq!(json["file"], "=cry, \"é\".wav");
    assert_same(&[start, end], &[6.0, 10.0], 0.7, &file);
    assert!(start < announced && (0.5..=1.0).contains(&confidence));

    let csv = run("csv");
    let mut table = csv::Reader::from_reader(&csv.stdout[..]);
    let header = table.headers().unwrap().iter().collect::<Vec<_>>().join(" ");
    assert_eq!(
        header,
        "file start end announced confidence peak_level_dbfs kind probability believed clock_time provenance"
    );
    let row = table.records().next().unwrap().unwrap();
    assert_eq!((&row[0], row[1].parse(), row[2].parse()), ("'=cry, \"é\".wav", Ok(start), Ok(end)));
    assert!(text(&run("audacity").stdout).starts_with(&format!("{start:.3}\t{end:.3}\tprotest")));
    assert!(text(&run("text").stdout).ends_with("1 episode in 0:16.0\n"));
}

#[test]
fn no_episodes_is_success() {
    assert_eq!(
        spans(wav(&Folder::new(), "calm.wav", &[synth::background(2.0, 1), synth::speech(5.0, 1)].concat())),
        [0.0; 0]
    );
}

#[test]
fn unreadable_files_are_named_and_the_others_go_on() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("day/deeper")).unwrap();
    fs::create_dir(folder.path("nothing")).unwrap();
    let good = ["day/a.WAV", "day/deeper/z.wav"].map(|name| wav(&folder, name, &scene(3.0)));
    let (empty, words) = (folder.file("day/b.wav", ""), folder.file("day/c.mp3", "Dear diary, ".repeat(99)));
    folder.file("day/notes.txt", "not a recording");
    folder.file("day/._a.wav", "a resource fork");
    let output = detect(&["--format", "jsonl", &folder.path("gone.wav"), &folder.path("day"), &folder.path("nothing")]);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(lines(&output).iter().map(|line| line["file"].as_str().unwrap()).collect::<Vec<_>>(), good);
    let expected = [
        format!("passed over, as hidden or not named like a recording: {}", folder.path("day/notes.txt")),
        format!("{}: No such file", folder.path("gone.wav")),
        format!("{empty}: the file is empty"),
        format!("{words}: this is not an audio or video file"),
        format!("{}: the folder holds no audio", folder.path("nothing")),
    ];
    let errors: Vec<&str> = text(&output.stderr).lines().collect();
    assert!(errors.len() == 5 && errors.iter().zip(&expected).all(|(line, part)| line.contains(part)), "{errors:#?}");
}

#[test]
fn a_cut_recording_gives_its_episodes_and_says_so() {
    let folder = Folder::new();
    let whole = fs::read(wav(&folder, "whole.wav", &scene(6.0))).unwrap();
    let output = detect(&["--format", "jsonl", &folder.file("cut.wav", &whole[..whole.len() / 2])]);
    assert_eq!(lines(&output).len(), 1);
    assert!(text(&output.stderr).contains("cut off at 9.0 s of 18.0 s"), "{}", text(&output.stderr));
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn real_cries_give_the_same_episodes_at_16_44_and_48_khz() {
    let audio = real_cries();
    let folder = Folder::new();
    let expected = spans(wav(&folder, "16000.wav", &audio));
    for rate in [44_100, 48_000] {
        let path = folder.path(&format!("{rate}.wav"));
        write_wav(&path, &heedful_tests::upsample(&audio, rate), rate);
        assert_same(&spans(&path), &expected, 0.1, &path);
    }
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn one_cry_gives_the_same_episodes_however_it_was_saved() {
    let folder = corpus().join("../formats/same-cry");
    let expected = spans(folder.join("reference.wav"));
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() > 20);
    for file in files {
        assert_same(&spans(&file), &expected, 0.3, &file.display().to_string());
    }
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "ffmpeg"), ignore = "needs the corpus and FFmpeg")]
fn other_programs_files_are_read_at_their_length() {
    let folder = corpus().join("../formats");
    let rows = csv::Reader::from_path(folder.join("expected.csv")).unwrap().into_deserialize();
    let rows: Vec<(String, String, u32, u16, f64)> = rows.map(Result::unwrap).collect();
    assert!(rows.len() > 30);
    for (path, _, _, _, seconds) in rows {
        let audio = heedful_lab::audio::read_mono_16k(folder.join(&path)).unwrap();
        assert!((audio.len() as f64 / 16_000.0 - seconds).abs() < 0.06, "{path}: {}", audio.len());
    }
    let [ogg, mp4] =
        ["voice-note.ogg", "phone-video.mp4"].map(|name| fs::read(folder.join("same-cry").join(name)).unwrap());
    let folder = Folder::new();
    for cut in [folder.file("cut.ogg", &ogg[..ogg.len() * 3 / 4]), folder.file("cut.mp4", &mp4[..mp4.len() * 3 / 4])] {
        assert!(text(&detect(&[&cut]).stderr).contains("cut off"), "{cut}");
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let folder = Folder::new();
    let whole = fs::read(wav(&folder, "whole.wav", &synth::background(1.0, 1))).unwrap();
    for (at, cause) in [(22, "not an audio or video file"), (26, "from 8000 to 192000 Hz")] {
        let mut bytes = whole.clone();
        bytes[at..at + 2].fill(0x7f);
        let output = detect(&[&folder.file("claims.wav", bytes)]);
        assert!(!output.status.success() && text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn a_damaged_model_is_refused_by_name_and_a_whole_one_is_used() {
    let folder = Folder::new();
    let (file, mut bytes) = (wav(&folder, "cry.wav", &scene(3.0)), heedful::Model::embedded().to_bytes().unwrap());
    assert_eq!(detect(&[&file, "--model", &folder.file("whole", &bytes)]).stdout, detect(&[&file]).stdout);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    let output = detect(&[&file, "--model", &folder.file("damaged", &bytes)]);
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(text(&output.stderr).contains("damaged: the file is not a Heedful model, or is damaged"));
}

#[test]
fn a_recording_added_twice_is_in_the_journal_once() {
    let folder = Folder::new();
    let (file, journal) = (wav(&folder, "cry.wav", &scene(3.0)), folder.path("journal.db"));
    let renamed = folder.file("renamed.wav", fs::read(&file).unwrap());
    let add =
        |paths: &[&str]| detect(&[paths, &["--journal", &journal, "--started-at", "2026-03-14T13:05+01:00"]].concat());
    assert!(add(&[&file]).status.success());
    assert!(text(&add(&[&renamed]).stderr).contains("already"));
    assert!(text(&add(&[&file, &renamed]).stderr).contains("one recording"));
    let entries = Journal::open(&journal).unwrap().episodes(Period::ALL).unwrap();
    let [entry] = &entries[..] else { panic!("{entries:?}") };
    let entry = format!("{entry:?}");
    assert!(entry.contains("2026-03-14T12:05:0") && entry.contains("level_dbfs: -5"), "{entry}");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    let file = wav(&folder, "cry.wav", &scene(3.0));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = heedful().arg("detect").args([&file; 50]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", text(&output.stderr));
}
