//! Every result says how it was made, and when its rows happened.

use heedful_tests::{workspace, write_wav};

use crate::listen::harness::{Folder, scene};
use crate::voice::{errors, rows, run, visits};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn assert_methods(result: &str, phrases: &[&str]) {
    let output = run(&["methods", result]);
    let text = String::from_utf8_lossy(&output.stdout);
    let says = |phrase: &&str| text.contains(*phrase);
    assert!(says(&&*format!("Heedful {VERSION}")) && phrases.iter().all(says), "{result}: {text}{}", errors(&output));
}

/// What a command prints, as a file.
fn printed(folder: &Folder, args: &[&str]) -> String {
    folder.file("printed", run(args).stdout)
}

#[test]
fn every_table_and_folder_of_a_search_gives_its_methods() {
    let folder = Folder::new();
    let (file, out, model) = (folder.path("a.wav"), folder.path("out"), heedful::Model::embedded());
    write_wav(&file, &scene(3.0), 16_000);
    let search = ["detect", &file, "--sensitivity", "high", "--channel", "1"];
    let phrases = [model.hash(), "at high sensitivity", "Channel 1 of"];
    for format in ["csv", "jsonl", "summary"] {
        assert_methods(&printed(&folder, &[&search[..], &["--format", format]].concat()), &phrases);
    }
    run(&[&search[..], &["-o", &out]].concat());
    ["out", "out/episodes.csv", "out/files.csv"].iter().for_each(|name| assert_methods(&folder.path(name), &phrases));

    // Rows of two searches, joined and saved by a spreadsheet.
    let both =
        [run(&["detect", &file, "--format", "csv"]).stdout, std::fs::read(folder.path("out/episodes.csv")).unwrap()];
    let saved = String::from_utf8(both.concat()).unwrap().replace(',', ";").replace('\n', "\r\n");
    assert_methods(&folder.file("both.csv", saved), &["at medium sensitivity", "at high sensitivity"]);
    assert!(errors(&run(&["methods", &folder.file("other.csv", "a,b\n")])).contains("does not say how it was made"));

    std::fs::create_dir_all(folder.path("in/cry")).unwrap();
    std::fs::rename(&file, folder.path("in/cry/a.wav")).unwrap();
    let corpus = folder.path("corpus");
    run(&["corpus", "import", &folder.path("in"), "-o", &corpus, "--dev", "0", "--test", "0", "--seed", "7"]);
    assert_methods(&corpus, &["(seed 7)"]);
}

#[test]
fn the_settings_of_the_measures_reach_every_result_that_rests_on_them() {
    let folder = Folder::new();
    let (list, measured) = (visits(&folder), ["with the child preset", "threshold of -45 dBFS"]);
    let settings = ["--voice", "child", "--threshold", "-45"];
    for command in [&["voice", &list][..], &["voice", &list, "--frames"], &["features", &list]] {
        assert_methods(&printed(&folder, &[command, &settings].concat()), &measured);
    }
    let table = folder.file("features.csv", std::fs::read(folder.path("printed")).unwrap());
    let [page, saved, written] = ["page.html", "saved.json", "written.csv"].map(|name| folder.path(name));
    let study = ["study", &table, "--permutations", "2", "--seed", "5", "--save", &saved];
    assert!(errors(&run(&study)).contains("the options with which the table was measured"));
    let report = printed(&folder, &[&study[..], &settings, &["--html", &page, "--write-features", &written]].concat());
    for result in [&report, &page, &saved] {
        assert_methods(result, &[&measured[..], &["12 participants", "(seed 5)", "2 permutations"]].concat());
    }
    assert_methods(&written, &measured);
    let cry = folder.path("cry.wav");
    write_wav(&cry, &scene(3.0), 16_000);
    let scores = printed(&folder, &["classify", &saved, &folder.path("0.wav"), "--child-only"]);
    assert_methods(&scores, &[&measured[..], &["saved classifier", "all sound was taken"]].concat());
    for command in ["voice", "features", "summary"] {
        assert_methods(&printed(&folder, &[command, &cry]), &[heedful_lab::voice::VoiceType::model_hash()]);
    }

    let mixed = std::fs::read_to_string(&table).unwrap().replacen("voice=child", "voice=adult", 1);
    let report = run(&["study", &folder.file("mixed.csv", mixed), "--permutations", "0"]).stdout;
    assert!(String::from_utf8_lossy(&report).contains("different ways (\"voice=adult\" and \"voice=child\")"));
}

#[test]
fn a_list_with_start_times_gives_every_table_clock_times() {
    let folder = Folder::new();
    ["a.wav", "b.wav"].iter().for_each(|name| write_wav(folder.path(name), &scene(3.0), 16_000));
    let midnight: jiff::civil::DateTime = "2026-03-15 00:00".parse().unwrap();
    for list in [
        "path,started_at\na.wav,2026-03-14 23:59:58\nb.wav,\n",
        "\u{feff}Path;Date;Start time\r\na.wav;14.03.2026;23:59:58\r\nb.wav;;\r\n",
    ] {
        let (list, out) = (folder.file("list.csv", list), folder.path("out"));
        let commands = [&["detect", &list, "--format", "csv"][..], &["voice", &list], &["voice", &list, "--frames"]];
        for row in commands.iter().flat_map(|command| rows(&run(command))) {
            let seconds: f64 = row.get("start").or(row.get("time")).unwrap().parse().unwrap();
            let after = row["clock_time"].parse().ok().map(|time| midnight.duration_until(time).as_secs_f64());
            assert_eq!(
                after.map(|after| (after + 2.0 - seconds).abs() < 1e-6),
                row["file"].ends_with("a.wav").then_some(true)
            );
        }
        run(&["detect", &list, "-o", &out]);
        assert!(std::fs::read_to_string(folder.path("out/files.csv")).unwrap().contains(",2026-03-14 23:59:58.000,"));
    }
    let unclear = run(&["detect", &folder.file("list.csv", "path,started_at\na.wav,03/04/2026 09:00\n")]);
    assert!(errors(&unclear).contains("line 2: its start \"03/04/2026 09:00\" could have the day or the month first"));
}

#[test]
fn the_citation_has_this_version() {
    let citation = std::fs::read_to_string(workspace().join("CITATION.cff")).unwrap();
    assert!(citation.lines().any(|line| line == format!("version: {VERSION}")));
}
