//! `heedful detect` on many recordings, and `heedful evaluate` on annotated ones.

use std::fs;
use std::process::Output;

use heedful::synth;
use heedful_tests::{heedful, write_wav};
use serde_json::Value;

use crate::listen::harness::{Folder, scene};

fn run(folder: &Folder, words: &str) -> Output {
    heedful().current_dir(folder.path("")).args(words.split(' ')).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

/// `in/` holds two cries from 6 to 9 s, a calm recording that ends in 10 s of digital silence, and a broken one.
fn archive() -> Folder {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("in/day 2")).unwrap();
    write_wav(folder.path("in/a.wav"), &scene(3.0), 16_000);
    write_wav(folder.path("in/day 2/a.wav"), &scene(3.0), 16_000);
    write_wav(folder.path("in/calm.wav"), &[synth::background(5.0, 1), vec![0.0; 160_000]].concat(), 16_000);
    folder.file("in/broken.wav", "");
    folder
}

#[test]
fn every_recording_has_a_summary_row_with_any_number_of_jobs() {
    let folder = archive();
    let output = run(&folder, "detect in --format summary --jobs 1");
    let rows: Vec<Vec<&str>> = text(&output.stdout).lines().skip(1).map(|line| line.split(',').collect()).collect();
    let hash = heedful::Model::embedded().hash().to_owned();
    assert_eq!((rows.len(), &rows[0][..5]), (4, &["in/a.wav", "15.0", "15.0", "1", "1"][..]));
    let made = format!("heedful={} command=detect model={hash} sensitivity=medium", env!("CARGO_PKG_VERSION"));
    assert_eq!(rows[1], ["in/broken.wav", "", "", "", "", "", &hash, "the file is empty", "", &made]);
    assert_eq!(rows[2], ["in/calm.wav", "15.0", "5.0", "0", "0", "0.0", &hash, "", "", &made]);
    assert!(!output.status.success() && run(&folder, "detect in --format summary -j 3").stdout == output.stdout);

    let manifests = [
        "path\nin/a.wav\nin/broken.wav\nin/calm.wav\nin/day 2/a.wav\n",
        "\u{feff}Child;Path\r\n1;in\\a.wav\r\n;\r\n2; in/broken.wav\r\n3;in/calm.wav\r\n4;\"in/day 2/a.wav\"",
    ];
    for manifest in manifests {
        folder.file("list.csv", manifest);
        assert_eq!(run(&folder, "detect list.csv --format summary").stdout, output.stdout);
    }
}

#[test]
fn an_interrupted_run_resumes_and_gives_the_same_tables() {
    let folder = archive();
    let tables = || ["episodes", "files"].map(|name| fs::read(folder.path(&format!("out/{name}.csv"))).unwrap());
    run(&folder, "detect in -o out --jobs 1");
    let whole = tables();
    assert_eq!(whole, ["csv", "summary"].map(|format| run(&folder, &format!("detect in --format {format}")).stdout));

    // As if it was killed while writing the last line. That recording and the broken one are left.
    let log = fs::read(folder.path("out/progress.jsonl")).unwrap();
    folder.file("out/progress.jsonl", &log[..log.len() - 40]);
    assert!(text(&run(&folder, "detect in -o out").stderr).starts_with("2 of 4 recordings left") && tables() == whole);

    write_wav(folder.path("in/calm.wav"), &scene(4.0), 16_000);
    fs::remove_file(folder.path("in/broken.wav")).unwrap();
    let changed = run(&folder, "detect in -o out");
    assert!(changed.status.success() && text(&changed.stderr).starts_with("1 of 3 recordings left"));
    assert_eq!(text(&changed.stdout), "Wrote 3 episodes of 3 recordings to out.\n");
    assert!(text(&run(&folder, "detect in -o out --sensitivity high").stderr).contains("another model, profile, sens"));
    assert!(text(&run(&folder, "detect in -o in").stderr).contains("holds other files"));
}

/// macOS and Windows have no such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_keep_their_own_results() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let path = |below: &[u8]| std::path::Path::new(&folder.path("")).join(std::ffi::OsStr::from_bytes(below));
    fs::create_dir(path(b"in")).unwrap();
    write_wav(path(b"in/z\xe8.wav"), &scene(3.0), 16_000);
    write_wav(path(b"in/z\xe9.wav"), &synth::background(5.0, 1), 16_000);
    for left in ["", "0 of 2 recordings left"] {
        assert!(text(&run(&folder, "detect in -o out --format audacity").stderr).starts_with(left));
        let files = fs::read_to_string(folder.path("out/files.csv")).unwrap();
        assert!(
            files.contains("\nin/z\\xE8.wav,15.0,15.0,1,") && files.contains("\nin/z\\xE9.wav,5.0,5.0,0,"),
            "{files}"
        );
    }
    let labels = [b"out/annotations/z\xe8.wav.txt", b"out/annotations/z\xe9.wav.txt"];
    assert_eq!(labels.map(|name| fs::read_to_string(path(name)).unwrap().lines().count()), [1, 0]);
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_hangs_at_any_point_costs_only_its_own_recording() {
    use std::os::unix::fs::PermissionsExt;
    let probed = r#"echo '{"streams": [{"codec_type": "audio"}]}'"#;
    // Sun's header for floats at 16 kHz, and a second of them.
    let begun = r"printf '.snd\0\0\0\30\377\377\377\377\0\0\0\6\0\0\76\200\0\0\0\1'; head -c 64000 /dev/zero;";
    let hang = "exec sleep 600";
    let cases = [
        (hang, String::new()),
        (probed, hang.into()),
        (probed, format!("{begun} {hang}")),
        (probed, format!("{hang} >&-")),
    ];
    for (ffprobe, ffmpeg) in cases {
        let folder = archive();
        folder.file("in/broken.wav", "some other format");
        for (name, script) in [("ffprobe", ffprobe), ("ffmpeg", &ffmpeg)] {
            let program = folder.file(name, format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(program, fs::Permissions::from_mode(0o700)).unwrap();
        }
        let output = heedful()
            .current_dir(folder.path(""))
            .env("PATH", format!("{}:/usr/bin:/bin", folder.path("")))
            .env("HEEDFUL_FFMPEG_TIMEOUT", "1")
            .args(["detect", "in", "-o", "out", "--jobs", "1"])
            .output()
            .unwrap();
        assert!(text(&output.stderr).contains("broken.wav: FFmpeg gave nothing for 1 s"), "{output:?}");
        assert!(!output.status.success() && text(&output.stdout).starts_with("Wrote 2 episodes of 4 recordings"));
    }
}

fn evaluate(folder: &Folder, words: &str) -> Value {
    let output = run(folder, &format!("evaluate --format json {words}"));
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", text(&output.stderr)))
}

#[test]
fn what_detect_writes_for_other_programs_is_read_by_evaluate_and_import() {
    let folder = archive();
    fs::remove_file(folder.path("in/broken.wav")).unwrap();
    fs::rename(folder.path("in/day 2/a.wav"), folder.path("in/day 2/b.wav")).unwrap();
    for format in ["textgrid", "elan", "rttm"] {
        assert!(run(&folder, &format!("detect in --format {format} -o {format}")).status.success());
        let figures = evaluate(&folder, &format!("in --annotations {format}/annotations"));
        assert_eq!([&figures["events"]["found"], &figures["events"]["f1"], &figures["seconds"]["f1"]], [2.0, 1.0, 1.0]);
    }
    let corrected = folder.file("elan/annotations/calm.wav.eaf", "corrected");
    assert!(text(&run(&folder, "detect in --format elan -o elan").stderr).contains("Kept 3"));
    assert_eq!(fs::read(corrected).unwrap(), b"corrected");

    folder.file("in/a.eaf", run(&folder, "detect in/a.wav --format elan").stdout);
    let import = run(&folder, "corpus import in -o corpus --dev 0 --test 0");
    let manifest = fs::read_to_string(folder.path("corpus/manifest.csv")).unwrap_or_else(|_| panic!("{import:?}"));
    assert_eq!(manifest.matches(",protest,").count(), 1);
}

#[test]
fn evaluate_scores_recordings_in_place() {
    let folder = archive();
    folder.file("in/a.txt", "6\t9\tfuss\n12\t14\tcry\n0\t3\tspeech\n");
    assert!(text(&run(&folder, "evaluate in/a.wav").stderr).contains("fuss (1)"));
    let events = |more: &str| evaluate(&folder, &format!("in/a.wav --map fuss=protest{more}"))["events"].clone();
    assert_eq!([&events("")["precision"], &events("")["recall"]], [1.0, 0.5]);
    assert!(text(&run(&folder, "evaluate in/calm.wav").stderr).contains("holds no .TextGrid"));
}
