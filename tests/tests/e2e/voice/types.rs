//! Whose voice it is, on real voices from the corpus's `test` split.

use heedful::synth;
use heedful_lab::augment::{Loudness, add};
use heedful_lab::corpus::{Corpus, Split};
use heedful_tests::{corpus, write_wav};

use super::{column, errors, rows, run};
use crate::listen::harness::Folder;

const TURN_SECONDS: usize = 5;

/// Twelve turns of four seconds and a pause, going round these labels.
fn talk(labels: &[&str]) -> Vec<f32> {
    let corpus = Corpus::open(&corpus()).unwrap();
    let mut sound = synth::background(12.0 * TURN_SECONDS as f32, 1);
    for (turn, place) in sound.chunks_mut(TURN_SECONDS * 16_000).enumerate() {
        let mut clips = corpus.split(Split::Test).unwrap();
        clips.retain(|clip| clip.kind() == format!("{}/clean", labels[turn % labels.len()]));
        let audio = corpus.audio(clips[turn * clips.len() / 12]).unwrap();
        add(&mut place[16_000..], &audio, 0.05 / Loudness::of(&audio).rms);
    }
    sound
}

fn saved(folder: &Folder, name: &str, sound: &[f32]) -> String {
    write_wav(folder.path(name), sound, 16_000);
    folder.path(name)
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn only_a_child_is_measured_unless_all_voices_are_asked_for() {
    let folder = Folder::new();
    for (label, kept_share) in
        [("infant_cry", 0.85..1.01), ("child_speech", 0.85..1.01), ("adult_speech", 0.0..0.1), ("music", 0.0..0.1)]
    {
        let sound = talk(&[label]);
        let file = saved(&folder, "a.wav", &sound);
        let (kept, all) = (run(&["voice", &file]), rows(&run(&["voice", &file, "--all-voices"])));
        let (children, others): (Vec<_>, Vec<_>) = all.iter().partition(|row| row["voice_type"] == "child");
        assert!(all.len() >= 12 && kept_share.contains(&(children.len() as f32 / all.len() as f32)), "{label}");
        assert!(rows(&kept).iter().map(|row| &row["f0_mean"]).eq(children.iter().map(|row| &row["f0_mean"])));
        assert!(column(&kept, "voice_probability").iter().all(|probability| (0.25..=1.0).contains(probability)));
        assert_eq!(errors(&kept).contains("left out"), !others.is_empty(), "{}", errors(&kept));

        let count = |more: &[&str]| column(&run(&[&["features", &file], more].concat()), "vocalizations")[0] as usize;
        assert_eq!(
            [&[][..], &["--child-only"], &["--voice", "adult"]].map(count),
            [children.len(), all.len(), all.len()]
        );
        let frames = rows(&run(&["voice", &file, "--frames"]));
        assert!(
            frames.iter().any(|row| row["vocalization"] == all.len().to_string() && !row.contains_key("voice_type"))
        );
    }
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn a_summary_counts_each_hour_and_its_hours_add_up_to_the_recording() {
    let folder = Folder::new();
    let (chat, crying) = (talk(&["child_speech", "adult_speech"]), talk(&["infant_cry"]));
    let quiet = synth::background(60.0, 2).repeat(58);
    saved(&folder, "day.wav", &[&chat[..], &quiet, &quiet[..30 * 16_000], &crying].concat());
    folder.file("broken.wav", "");
    let list = folder.file("list.csv", "path,started_at\nday.wav,2026-03-14 09:30\n");
    let (hours, whole) = (run(&["summary", &list]), run(&["summary", &list, "--by", "recording"]));
    assert_eq!(
        (column(&hours, "duration_s"), &*rows(&hours)[1]["clock_time"]),
        (vec![3600.0, 30.0], "2026-03-14 10:30:00.000")
    );
    for name in ["duration_s", "child_vocalizations", "child_s", "crying_s", "adult_s", "media_s", "turns"] {
        assert!((column(&hours, name).iter().sum::<f32>() - column(&whole, name)[0]).abs() < 0.02, "{name}");
    }
    let [turns, adult, cried] = ["turns", "adult_s", "crying_s"].map(|name| column(&hours, name));
    assert!(
        (6.0..=11.0).contains(&turns[0]) && turns[1] == 0.0 && (10.0..25.0).contains(&adult[0]),
        "{turns:?} {adult:?}"
    );
    assert!(cried.iter().all(|seconds| (15.0..=30.0).contains(seconds)), "{cried:?}");

    let mixed = run(&["summary", &folder.path("broken.wav"), &saved(&folder, "chat.wav", &chat)]);
    let table = String::from_utf8_lossy(&mixed.stdout);
    assert!(!mixed.status.success() && table.contains("broken.wav,,,,,,,,,") && table.contains("chat.wav,0.00,60.00,"));
    assert!(errors(&mixed).contains("broken.wav"));
}
