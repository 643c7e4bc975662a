//! Recordings and annotations as other programs save them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use heedful_tests::{corpus, heedful, write_wav};

use crate::listen::harness::{Folder, scene};

type Row = HashMap<String, String>;

fn shared(folder: &str) -> PathBuf {
    corpus().join("../formats").join(folder)
}

fn table(bytes: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(bytes).deserialize().map(Result::unwrap).collect()
}

fn errors(output: &Output) -> &str {
    std::str::from_utf8(&output.stderr).unwrap()
}

fn starts(output: &Output) -> Vec<f64> {
    assert!(output.status.success(), "{}", errors(output));
    table(&output.stdout).iter().map(|row| row["start"].parse().unwrap()).collect()
}

fn detect(path: impl AsRef<Path>, more: &[&str]) -> Output {
    heedful().args(["detect", "--format", "csv"]).arg(path.as_ref()).args(more).output().unwrap()
}

fn near(found: &[f64], expected: &[f64]) -> bool {
    found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 0.3)
}

/// A folder with `cry.wav`, which lasts 15 s, and the start of its one episode.
fn cry() -> (Folder, f64) {
    let folder = Folder::new();
    write_wav(folder.path("cry.wav"), &scene(3.0), 16_000);
    let start = starts(&detect(folder.path("cry.wav"), &[]))[0];
    (folder, start)
}

/// Runs FFmpeg in the folder, and gives the path of the last word.
fn ffmpeg(folder: &Folder, words: &str) -> String {
    let output =
        Command::new("ffmpeg").current_dir(folder.path("")).args(["-v", "error"]).args(words.split(' ')).output();
    assert!(output.as_ref().is_ok_and(|output| output.status.success()), "{words}: {output:?}");
    folder.path(words.rsplit(' ').next().unwrap())
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "ffmpeg"), ignore = "needs the corpus and FFmpeg")]
fn each_awkward_recording_gives_its_first_episode_and_warns_only_of_damage() {
    let folder = shared("awkward");
    let rows = table(&std::fs::read(folder.join("expected.csv")).unwrap());
    assert!(rows.len() >= 13);
    for row in &rows {
        let output = detect(folder.join(&row["file"]), &[]);
        let (found, warning) = (starts(&output), errors(&output));
        assert!(
            near(&found[..found.len().min(1)], &[row["first_episode_start"].parse().unwrap()]),
            "{row:?}: {found:?}"
        );
        assert!(row["warning"] == "may" || warning.is_empty() == (row["warning"] == "no"), "{row:?}: {warning}");
    }
    let all = heedful().args(["detect", "--format", "summary"]).arg(&folder).output().unwrap();
    assert!(table(&all.stdout).len() == rows.len() && errors(&all).contains("expected.csv"), "{}", errors(&all));
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn each_awkward_annotation_gives_its_result() {
    let folder = shared("annotations");
    let voice = |words: &str| heedful().current_dir(&folder).arg("voice").args(words.split(' ')).output().unwrap();
    for file in ["two-media.eaf", "unaligned-note.eaf --ignore-other-tiers", "speaker-codes.txt", "lena.its"] {
        assert!(near(&starts(&voice(&format!("v.wav --annotations {file}"))), &[0.3]), "{file}");
    }
    for (file, refusal) in [("two-adults.eaf --adult-tier Mutter", "is \"Vater\""), ("latin1.TextGrid", "in Praat")] {
        let output = voice(&format!("v.wav --annotations {file}"));
        assert!(!output.status.success() && errors(&output).contains(refusal), "{}", errors(&output));
    }
    let pitches: Vec<f64> = table(&voice("hum.ogg").stdout).iter().map(|row| row["f0_mean"].parse().unwrap()).collect();
    assert!(pitches.len() == 2 && pitches.iter().all(|hz| (hz - 383.0).abs() < 10.0), "{pitches:?}");
}

#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn other_codecs_and_containers_give_the_same_time_without_a_warning() {
    let (folder, start) = cry();
    let picture = "-f lavfi -i color=s=32x32:r=5:d=30";
    let cases = [
        ("-i cry.wav -ar 48000 a.ac3".to_owned(), 0.0),
        ("-i cry.wav -b:a 64k a.wma".into(), 0.0),
        ("-i cry.wav -ac 6 -ar 48000 a.m4a".into(), 0.0),
        ("-i cry.wav -af pan=5.1|FC=c0 a.opus".into(), 0.0),
        ("-i cry.wav -c:a libmp3lame mp3.wav".into(), 0.0),
        ("-i cry.wav -af pan=stereo|c0=c0|c1=-1*c0 inverse.m4a".into(), 0.0),
        (format!("{picture} -i cry.wav -c:v mpeg4 -c:a pcm_s16le a.avi"), 0.0),
        (format!("{picture} -i cry.wav -c:v libtheora -c:a libvorbis a.ogv"), 0.0),
        (format!("{picture} -itsoffset 3 -i cry.wav -c:v mpeg2video -ar 48000 -c:a ac3 late.mts"), 3.0),
        (format!("{picture} -itsoffset 12 -i cry.wav -c:v mpeg4 -c:a flac late.mkv"), 12.0),
    ];
    for (words, offset) in cases {
        let output = detect(ffmpeg(&folder, &words), &[]);
        assert!(near(&starts(&output), &[start + offset]) && output.stderr.is_empty(), "{words}: {output:?}");
    }
}

#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn joined_files_give_both_parts() {
    let (folder, start) = cry();
    for (ending, second) in [("wav", ""), ("ogg", "-ar 44100 "), ("mp3", "-ac 2 "), ("aac", "-ac 2 "), ("ts", "")] {
        let parts = [format!("-i cry.wav a.{ending}"), format!("-i cry.wav {second}b.{ending}")];
        let bytes = parts.map(|words| std::fs::read(ffmpeg(&folder, &words)).unwrap()).concat();
        let found = starts(&detect(folder.file(&format!("both.{ending}"), bytes), &[]));
        assert!(near(&found, &[start, start + 15.0]), "{ending}: {found:?}");
    }
}

/// FLAC has no way to be joined, and neither Symphonia nor FFmpeg reads on into the second part.
#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn joined_flac_gives_its_first_part_and_a_warning() {
    let (folder, start) = cry();
    let output =
        detect(folder.file("both.flac", std::fs::read(ffmpeg(&folder, "-i cry.wav a.flac")).unwrap().repeat(2)), &[]);
    assert!(near(&starts(&output), &[start]) && errors(&output).contains("missing at"), "{output:?}");
}

#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn a_hole_or_a_cut_is_told_of_and_moves_no_time() {
    let (folder, start) = cry();
    for words in ["a.flac", "a.opus", "a.ogg", "a.mka", "-movflags faststart a.m4a", "a.mp3", "a.aiff"] {
        let mut bytes = std::fs::read(ffmpeg(&folder, &format!("-i cry.wav {words}"))).unwrap();
        let (length, name) = (bytes.len(), words.rsplit(' ').next().unwrap());
        let cut = detect(folder.file(&format!("cut-{name}"), &bytes[..length * 4 / 5]), &[]);
        assert!(near(&starts(&cut), &[start]) && errors(&cut).contains("cut off"), "{name}: {cut:?}");
        if ["a.flac", "a.opus", "a.ogg"].contains(&name) {
            bytes[length / 5..][..300].fill(0);
            let holed = detect(folder.file(&format!("holed-{name}"), &bytes), &[]);
            assert!(near(&starts(&holed), &[start]) && errors(&holed).contains("damaged"), "{name}: {holed:?}");
        }
    }
}

#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn one_channel_can_be_picked() {
    let (folder, start) = cry();
    for name in ["right.wav", "right.flac", "right.aiff"] {
        let file = ffmpeg(&folder, &format!("-i cry.wav -af pan=stereo|c1=c0 {name}"));
        assert_eq!(starts(&detect(&file, &["--channel", "1"])), [0.0; 0]);
        assert!(near(&starts(&detect(&file, &["--channel", "2"])), &[start]));
        assert!(errors(&detect(&file, &["--channel", "3"])).contains("no channel 3; the recording has 2"));
    }
}

#[test]
#[cfg_attr(lacks = "ffmpeg", ignore = "needs FFmpeg")]
fn ffmpeg_is_needed_only_for_other_formats_and_opens_only_the_named_file() {
    let (folder, start) = cry();
    let run = |name: &str, path: &str| {
        let mut command = heedful();
        command
            .current_dir(folder.path(""))
            .env("PATH", path)
            .args(["detect", "--format", "csv", "--", name])
            .output()
            .unwrap()
    };
    for name in ["a.wav", "a.flac", "a.ogg", "a.opus"] {
        assert!(near(&starts(&run(&ffmpeg(&folder, &format!("-i cry.wav {name}")), "")), &[start]));
    }
    let (mp3, path) = (ffmpeg(&folder, "-i cry.wav a.mp3"), std::env::var("PATH").unwrap());
    assert!(errors(&run(&mp3, "")).contains("without FFmpeg; install it"));
    std::fs::copy(&mp3, folder.path("-concat:a $b.mp3")).unwrap();
    assert!(near(&starts(&run("-concat:a $b.mp3", &path)), &[start]));
    folder.file("list.mp4", "ffconcat version 1.0\nfile a.mp3\n");
    assert!(errors(&run("list.mp4", &path)).contains("not an audio or video file"));
}
