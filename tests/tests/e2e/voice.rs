//! `heedful voice`, `heedful features`, `heedful summary`, `heedful study` and `heedful classify`.

#[cfg(target_os = "linux")]
mod day_long;
mod types;

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::process::Output;

use heedful::synth;
use heedful_tests::{corpus, heedful, upsample, write_wav};
use serde_json::Value;

use crate::listen::harness::Folder;

pub fn run(args: &[&str]) -> Output {
    heedful().args(args).output().unwrap()
}

pub fn errors(output: &Output) -> &str {
    std::str::from_utf8(&output.stderr).unwrap()
}

pub fn rows(output: &Output) -> Vec<HashMap<String, String>> {
    assert!(output.status.success(), "{}", errors(output));
    csv::Reader::from_reader(&output.stdout[..]).deserialize().map(Result::unwrap).collect()
}

fn column(output: &Output, name: &str) -> Vec<f32> {
    rows(output).iter().map(|row| row[name].parse().unwrap()).collect()
}

fn near(found: &[f32], expected: &[f32], within: f32) -> bool {
    found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within)
}

/// A call in the second half of each second, and then a second of the room alone.
fn calls(pitches: &[f32]) -> Vec<f32> {
    let mut sound = synth::background(pitches.len() as f32 + 1.0, 1);
    for (second, hz) in sound.chunks_mut(16_000).zip(pitches) {
        for (sample, n) in second[8_000..].iter_mut().zip(0..) {
            *sample += (1..=12).map(|k| 0.1 * (TAU * hz * (k * n) as f32 / 16_000.0).sin() / k as f32).sum::<f32>();
        }
    }
    sound
}

pub fn wav(folder: &Folder, name: &str, pitches: &[f32]) -> String {
    write_wav(folder.path(name), &calls(pitches), 16_000);
    folder.path(name)
}

#[test]
fn a_row_for_each_vocalization_or_each_frame_at_any_rate() {
    let (folder, pitches) = (Folder::new(), [300.0, 400.0, 500.0]);
    let file = wav(&folder, "a.wav", &pitches);
    write_wav(folder.path("b.wav"), &upsample(&calls(&pitches), 44_100), 44_100);
    let both = run(&["voice", &folder.path(""), "--all-voices"]);
    assert!(
        near(&column(&both, "f0_mean"), &pitches.repeat(2), 2.0)
            && near(&column(&both, "start"), &[0.5, 1.5, 2.5].repeat(2), 0.03)
    );

    let frames = rows(&run(&["voice", "--frames", &file]));
    assert_eq!((frames.len(), &*frames[175]["time"], &*frames[175]["vocalization"]), (400, "1.7550", "2"));
    assert!(["f0", "cpp", "h1h2"].iter().all(|name| frames[120][*name].is_empty() && !frames[175][*name].is_empty()));
}

#[test]
fn annotations_choose_the_child_and_the_type_and_drop_overlaps() {
    let folder = Folder::new();
    let file = wav(&folder, "visit.wav", &[300.0, 350.0, 400.0, 450.0]);
    let grid = "File type = \"ooTextFile\"\n\"TextGrid\" 0 5 <exists> 2\n\
                \"IntervalTier\" \"Child\" 0 5 3 0.4 1.1 \"babble\" 1.4 2.1 \"cry\" 2.4 3.1 \"Babble\"\n\
                \"IntervalTier\" \"Mother\" 0 5 2 2.9 3.2 \"there\" 3.4 4.1 \"now\"\n";
    let utf16: Vec<u8> = std::iter::once(0xfeff).chain(grid.encode_utf16()).flat_map(u16::to_be_bytes).collect();
    let labels = "0.4\t1.1\tbabble\n1.4\t2.1\tcry\n2.4\t3.1\tbabble\n2.9\t3.2\tmother\n3.4\t4.1\tmother: now\n";
    let voice = |more: &[&str]| run(&[&["voice", &file, "--annotations"], more].concat());
    let plain = folder.file("visit.TextGrid", grid);
    let expected = voice(&[&plain]);
    assert!(
        near(&column(&expected, "f0_mean"), &[300.0, 350.0], 2.0)
            && errors(&expected).contains("dropped 1 vocalization")
    );
    for other in [folder.file("wide.TextGrid", utf16), folder.file("labels.txt", labels), folder.path("")] {
        assert_eq!(voice(&[&other]).stdout, expected.stdout);
    }
    assert!(near(&column(&voice(&[&plain, "--type", "cry"]), "f0_mean"), &[350.0], 2.0));
    assert!(errors(&voice(&[&plain, "--type", "cyr"])).contains("none of the chosen types, only babble, cry"));
    let unknown = voice(&[&plain, "--tier", "kid"]);
    assert!(!unknown.status.success() && errors(&unknown).contains("its tiers are \"Child\", \"Mother\""));
    assert!(errors(&voice(&[&folder.file("other.txt", "50\t60\tcry")])).contains("lasts 5.0 s"));
}

#[test]
fn the_textgrid_and_the_picture_are_written_but_never_over_anything() {
    let folder = Folder::new();
    let (file, grid) = (wav(&folder, "a.wav", &[300.0, 400.0]), folder.path("a.TextGrid"));
    let args = ["voice", &file, "--all-voices", "--textgrid", &grid, "--picture", &folder.path("pictures")];
    let starts = column(&run(&args), "start");
    assert_eq!(column(&run(&["voice", &file, "--annotations", &grid]), "start"), starts);
    assert!(std::fs::read(folder.path("pictures/a-voice.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(errors(&run(&args)).contains("a.TextGrid exists"));
}

#[test]
fn a_study_goes_from_recordings_to_a_classifier() {
    let folder = Folder::new();
    let row = |n: u8| {
        let (label, hz) =
            (["control", "high"][usize::from(n % 2)], f32::from(n) * 3.0 + 300.0 + 150.0 * f32::from(n % 2));
        wav(&folder, &format!("{n}.wav"), &[hz, hz + 10.0]);
        format!("{n}.wav;child {n};{label}\n")
    };
    let table = folder.file("study.csv", format!("Path;Participant;Label\n{}", (0..12).map(row).collect::<String>()));
    let [saved, features, page] = ["saved.json", "features.csv", "page.html"].map(|name| folder.path(name));
    let study = |more: &[&str]| -> Value {
        let output = run(&[&["study", "--permutations", "3", "--format", "json"], more].concat());
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", errors(&output)))
    };
    let report = study(&[
        &table,
        "--child-only",
        "--save",
        &saved,
        "--save-set",
        "FC1",
        "--write-features",
        &features,
        "--html",
        &page,
    ]);
    assert_eq!(
        (&report["positive"], &report["groups"][1]["types"]["unlabelled"]["count"]),
        (&"high".into(), &12.into())
    );
    for report in [report, study(&[&features])] {
        let results = ["results", "results_without_level"].map(|key| report[key].as_array().unwrap().clone()).concat();
        assert!(results.len() == 12 && results.iter().all(|result| result["auc"].as_f64().unwrap() > 0.9), "{report}");
    }
    assert_eq!(std::fs::read_to_string(page).unwrap().matches("<polyline").count(), 6);

    let new = [wav(&folder, "low.wav", &[310.0, 320.0]), wav(&folder, "new.wav", &[470.0, 480.0])];
    let found = rows(&run(&["classify", &saved, &new[0], &new[1], "--child-only"]));
    assert_eq!([&found[0]["nearer_group"], &found[1]["nearer_group"]], ["control", "high"]);
    let far = rows(&run(&["classify", &saved, &wav(&folder, "far.wav", &[950.0, 980.0]), "--child-only"]));
    assert_eq!([&far[0]["nearer_group"], &far[0]["score"]], ["unlike the study's participants", ""]);
    assert!(found[0]["notice"].starts_with("Research output"));
    assert!(
        errors(&run(&["classify", &saved, &wav(&folder, "room.wav", &[]), "--child-only"]))
            .contains("too little voice")
    );
}

/// Twelve children, each with a call at 0.5 s and an adult's at 1.5 s, and a second recording of the last without her.
/// One file annotates them all.
pub fn visits(folder: &Folder) -> String {
    let (mut list, mut turns) = ("path,participant,label,annotations\n".to_owned(), String::new());
    for n in 0..13u8 {
        let child = n.min(11);
        wav(folder, &format!("{n}.wav"), &[300.0 + f32::from(child) + 150.0 * f32::from(child % 2), 200.0]);
        let name = if n == 12 { "p\u{a0}11".into() } else { format!("P{n}") };
        list += &format!("{n}.wav,{name},{},all.rttm\n", ["td", "asd"][usize::from(child % 2)]);
        for (start, speaker) in [(0.4, "KCHI"), (1.4, "FEM")].into_iter().skip(usize::from(n == 12)) {
            turns += &format!("SPEAKER {n} 1 {start} 0.7 <NA> <NA> {speaker} <NA> <NA>\n");
        }
    }
    folder.file("all.rttm", turns);
    folder.file("list.csv", list)
}

#[test]
fn each_child_has_the_features_that_a_study_would_give_also_if_a_recording_lacks_the_child() {
    let folder = Folder::new();
    let (list, written) = (visits(&folder), folder.path("written.csv"));
    let output = run(&["features", &list]);
    let children = rows(&output);
    assert!(near(&column(&output, "f0_mean")[..3], &[300.0, 451.0, 302.0], 2.0) && children.len() == 12);
    assert_eq!(
        ["participant", "label", "recordings", "vocalizations"].map(|it| &children[11][it]),
        ["P11", "asd", "2", "1"]
    );
    assert!(errors(&output).contains("12.wav: its annotations mark nothing as the child's"));
    assert_eq!(rows(&run(&["voice", &list])).len(), 12);

    let study = run(&["study", &list, "--permutations", "0", "--write-features", &written]);
    assert!(study.status.success(), "{}", errors(&study));
    for row in csv::Reader::from_path(written).unwrap().deserialize::<HashMap<String, String>>().map(Result::unwrap) {
        let own = children.iter().find(|child| child["participant"].to_lowercase() == row["participant"]).unwrap();
        assert!(row.len() > 120 && row.iter().all(|(name, cell)| own[name].eq_ignore_ascii_case(cell)));
    }
    let again =
        run(&["study", &folder.file("features.csv", &output.stdout), "--permutations", "0", "--format", "json"]);
    let report: Value = serde_json::from_slice(&again.stdout).unwrap();
    let features = report["features"].as_array().unwrap();
    assert!(report["participants"] == 12 && features.contains(&"f0_sd".into()));
    assert!(!features.contains(&"vocalization_s".into()) && !features.contains(&"recordings".into()));

    let (first, absent) = (folder.path("0.wav"), folder.path("12.wav"));
    let apart = rows(&run(&["features", &first, &absent, "--annotations", &folder.path("all.rttm")]));
    assert_eq!(
        [&apart[0]["f0_mean"], &apart[1]["f0_mean"], &apart[1]["vocalizations"]],
        [&children[0]["f0_mean"], "", "0"]
    );
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn real_cries_with_both_labels_for_each_baby_give_a_report() {
    let table = corpus().join("../reference/study/pain.csv");
    let output = run(&[
        "study",
        table.to_str().unwrap(),
        "--child-only",
        "--positive",
        "vaccination",
        "--permutations",
        "1",
        "--format",
        "json",
    ]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", errors(&output)));
    let count = |key: &str| [0, 1].map(|group| report["groups"][group][key].as_u64().unwrap()).iter().sum::<u64>();
    assert_eq!((report["participants"].as_u64(), count("participants"), count("rows")), (Some(21), 42, 274));
}
