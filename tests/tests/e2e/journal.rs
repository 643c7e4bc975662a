//! `heedful journal` and `heedful report`, on journals written through the library.

mod format_1;
mod format_3;
mod output;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use heedful::journal::{Change, Ending, HeardEpisode, Hearing, Journal, Period, Span};
use heedful::{Moment, Uid};
use heedful_tests::heedful;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with `journal.db`, in which the command runs.
struct Home(TempDir);

impl Home {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Two listened hours on each of 2 and 3 March, and that many episodes on each.
    fn with_episodes(each_day: u64) -> (Self, Vec<String>) {
        let home = Self::empty();
        let mut journal = Journal::open(home.path("journal.db")).unwrap();
        let mut changes = Vec::new();
        for day in ["2026-03-02", "2026-03-03"] {
            let (id, start, duration) = (Uid::random(), moment(day, 0), Duration::from_secs(7200));
            changes.push(Change::Span(Span {
                id,
                start,
                duration,
                open: false,
                hearing: Hearing::Listened,
                detector: None,
            }));
            changes.extend((0..each_day).map(|index| Change::Episode(episode(moment(day, index * 300)))));
        }
        journal.write(&changes).unwrap();
        let ids = journal.episodes(Period::ALL).unwrap().iter().map(|entry| entry.id.to_string()).collect();
        (home, ids)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = heedful();
        command.arg(args[0]).args(["--journal", "journal.db"]).args(&args[1..]);
        command.current_dir(&self.0).env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3").stdin(Stdio::null());
        command
    }

    fn run(&self, args: &[&str]) -> String {
        succeeded(self.command(args).output().unwrap())
    }

    fn fail(&self, args: &[&str], reason: &str) {
        let output = self.command(args).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(reason), "{args:?}: {message}");
    }

    fn exported(&self) -> Value {
        serde_json::from_str(&self.run(&["journal", "export", "--format", "json"])).unwrap()
    }
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Some seconds after 10:00 in central Europe.
fn moment(day: &str, seconds: u64) -> Moment {
    let ten: jiff::Timestamp = format!("{day}T10:00+01").parse().unwrap();
    Moment { time: ten + Duration::from_secs(seconds), utc_offset_seconds: 3600 }
}

fn episode(start: Moment) -> HeardEpisode {
    HeardEpisode {
        id: Uid::random(),
        start,
        duration: Duration::from_millis(800),
        open: false,
        confidence: 0.9,
        probability: 0.8,
        believed: true,
        peak_level_dbfs: -10.0,
        kind: Some(heedful::ProtestKind::Scream),
        level_before: None,
        sounds_before: None,
        levels: Vec::new(),
        embedding: vec![1.0],
        inputs: Vec::new(),
        model_hash: "model".into(),
    }
}

#[test]
fn television_is_an_answer_of_its_own() {
    let (home, ids) = Home::with_episodes(2);
    assert!(home.run(&["journal", "mark", &ids[0], "television"]).contains("television"));
    home.run(&["journal", "mark", &ids[1], "tv"]);
    let episodes = home.exported()["episodes"].take();
    assert_eq!([&episodes[0]["verdict"], &episodes[1]["verdict"]], ["television"; 2]);
}

#[test]
fn a_caregivers_review_reaches_the_list_the_export_and_the_report() {
    let (home, ids) = Home::with_episodes(2);
    home.run(&["journal", "mark", &ids[0][..10], "false-alarm"]);
    home.run(&["journal", "mark", &ids[1], "someone-else"]);
    home.run(&["journal", "mark", "last", "right"]);
    home.run(&["journal", "note", "last", "after school", "--before", "bus", "--helped", "headphones"]);
    home.run(&["journal", "mark", "2026-03-03 11:00", "missed", "--duration", "2m"]);

    let list = home.run(&["journal", "list", "--from", "2026-03-03"]);
    assert!(!list.contains("someone-else") && list.contains("helped: headphones"), "{list}");
    assert!(home.run(&["journal", "list", "--episodes"]).contains(&ids[2]));
    let episodes = home.exported()["episodes"].take();
    let verdicts: Value = episodes.as_array().unwrap().iter().map(|episode| episode["verdict"].clone()).collect();
    assert_eq!(verdicts, json!(["false_alarm", "someone_else", null, "right", "missed"]));
    assert_eq!((&episodes[3]["note"], &episodes[3]["before"]), (&json!("after school"), &json!(["bus"])));
    assert_eq!(episodes[4]["start"], "2026-03-03T11:00:00.000+01:00");
    assert_eq!(episodes[4]["duration_s"], 120.0);

    home.run(&["report", "-o", "report.html"]);
    let page = fs::read_to_string(home.path("report.html")).unwrap();
    assert!(page.contains("Mon 2 Mar 2026: 0 incidents in 2\u{a0}h listened"));
    assert!(page.contains("Tue 3 Mar 2026: 3 incidents in 2\u{a0}h listened"));
}

#[test]
fn incidents_are_edited_reviewed_and_recorded_in_a_few_commands() {
    let (home, ids) = Home::with_episodes(3);
    let column = |name: &str| {
        home.exported()["incidents"].as_array().unwrap().iter().map(|it| it[name].clone()).collect::<Value>()
    };
    home.run(&["journal", "merge", &ids[0], &ids[2]]);
    home.run(&["journal", "split", &ids[0], "--at", "10:10"]);
    home.run(&["journal", "correct", &ids[0], "--start", "9:59", "--duration", "7m"]);
    home.run(&["journal", "add", "2026-03-03 09:58", "--duration", "8m", "--seen-by", "teacher", "--intensity", "4"]);
    home.run(&["journal", "add", "2026-03-03 21:00", "--silent", "--behaviour", "hid", "--setting", "bedroom"]);
    assert_eq!(column("duration_s"), json!([420.0, 0.8, 480.0, 0.8, null]));
    assert_eq!(column("episodes"), json!([2, 1, 2, 1, 0]));

    let incidents = column("id");
    home.run(&["journal", "mark", incidents[1].as_str().unwrap(), incidents[3].as_str().unwrap(), "false-alarm"]);
    assert_eq!(home.run(&["journal", "mark", "rest", "right", "--to", "2026-03-02"]), "Marked 1 incident.\n");
    assert_eq!(column("verdict"), json!(["right", "false_alarm", "right", "false_alarm", "missed"]));
    assert!(home.run(&["journal", "show", &ids[0]]).contains(&ids[1]));
    assert!(home.run(&["journal", "tags"]).contains("seen-by: teacher"));

    home.run(&["journal", "day", "2026-03-03", "Slept <b>four</b> hours"]);
    assert!(home.run(&["journal", "phase", "<i>School", "--from", "2026-03-03"]).contains("2026-03-03 onwards"));
    let page = home.run(&["report", "-o", "-"]);
    for shown in ["Slept &lt;b&gt;four", "&lt;i&gt;School", "intensity 4 of 5", "bedroom", "silent"] {
        assert!(page.contains(shown), "{shown}");
    }
}

#[test]
fn presence_is_typed_as_people_write_it_and_takes_time_out_of_the_rates() {
    let (home, _) = Home::with_episodes(2);
    home.run(&["journal", "presence", "schedule", "sat-mon 11:00-15:00", "wed,Friday"]);
    let shown = home.run(&["journal", "presence", "away", "--from", "2026-3-3"]);
    assert!(shown.contains("mon 11:00-15:00, wed 00:00-00:00") && shown.contains("to 2026-03-04 00:00"), "{shown}");
    let page = home.run(&["report", "-o", "-"]);
    assert!(
        page.contains("Mon 2 Mar 2026: 2 incidents in 1\u{a0}h listened")
            && page.contains("3 Mar 2026: the child was away")
    );
    home.run(&["journal", "presence", "home", "--from", "2026-3-3", "--hours", "9:00-10:30"]);
    assert!(home.run(&["report", "-o", "-"]).contains("3 Mar 2026: 2 incidents in 30\u{a0}min listened"));
    assert!(home.run(&["journal", "presence", "away"]).contains("onwards"));
    assert!(!home.run(&["journal", "presence", "home"]).contains("onwards"));
    assert!(home.run(&["journal", "add", "2026-3-8 9:30"]).contains("2026-03-08 09:30:00"));
    home.fail(&["journal", "presence", "schedule", "someday"], "not a day such as mon");
    home.fail(&["journal", "presence", "away", "--from", "2026-3-3", "--to", "2026-3-2"], "after their end");
}

#[test]
fn two_homes_are_reported_together_or_apart_and_records_can_be_filtered() {
    let ((home, own), (other, theirs)) = (Home::with_episodes(1), Home::with_episodes(2));
    home.run(&["journal", "note", &own[0], "at the table", "--setting", "Kitchen"]);
    other.run(&["journal", "note", &theirs[0], "in the tub", "--setting", "bath", "--before", "kitchen"]);
    other.run(&["journal", "backup", "copy.db"]);
    home.run(&["journal", "import", other.path("copy.db").to_str().unwrap(), "--home", "<Dad>"]);
    let report = |args: &[&str]| {
        let page = home.run(&[&["report", "-o", "-"], args].concat());
        let incidents = page.split("2 Mar 2026: ").nth(1).unwrap()[..1].to_owned();
        (incidents, ["at the table", "in the tub", "By home", "&lt;Dad&gt;"].map(|text| page.contains(text)))
    };
    assert_eq!(report(&[]), ("3".into(), [true; 4]));
    assert_eq!(report(&["--home", "<dad>"]), ("2".into(), [false, true, false, true]));
    assert_eq!(report(&["--home", "here"]), ("1".into(), [true, false, false, false]));
    assert_eq!(report(&["--setting", "kitchen"]), ("3".into(), [true, false, true, true]));
    assert_eq!(report(&["--tag", "kitchen", "--tag", "bath"]).1[..2], [false, true]);
    assert!(!home.run(&["journal", "list", "--setting", "bath"]).contains("at the table"));
    home.fail(&["report", "--home", "Mum"], "there is no home");
    home.fail(&["journal", "homes", "here", "<DAD>"], "another home is called");
    home.fail(&["journal", "import", "none.db"], "there is no journal at none.db");
}

#[test]
fn hostile_notes_stay_plain_text_in_the_page_the_csv_and_the_terminal() {
    // Each text, as the page must write it, and whether a spreadsheet would run it.
    let cases = [
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;", false),
        ("\"><img src=x onerror=alert(1)>&amp;", "&quot;&gt;&lt;img src=x onerror=alert(1)&gt;&amp;amp;", false),
        ("=1+1", "=1+1", true),
        ("+1+1", "+1+1", true),
        ("-1+1", "-1+1", true),
        ("@SUM(1)", "@SUM(1)", true),
        ("she said \"no\", it's;=1+1", "she said &quot;no&quot;, it's;=1+1", false),
        ("one\r\n=two\nthree", "one\r\n=two\nthree", false),
        ("😭 👩‍👧 naïve בכי", "😭 👩‍👧 naïve בכי", false),
        ("\u{1b}[2Jgone", "[2Jgone", false),
    ];
    let (home, ids) = Home::with_episodes(5);
    for (id, (text, ..)) in ids.iter().zip(cases) {
        home.run(&["journal", "note", id, &format!("--before={text}"), "--", text]);
    }

    let page = home.run(&["report", "--title", "</title><script>", "-o", "-"]);
    assert!(!page.contains("<script") && !page.contains("<img"));
    let (json, csv) = (home.exported(), home.run(&["journal", "export"]));
    let rows = csv::Reader::from_reader(csv.as_bytes()).into_deserialize::<HashMap<String, String>>();
    let rows: Vec<_> = rows.map(Result::unwrap).collect();
    for (index, (text, in_page, is_formula)) in cases.into_iter().enumerate() {
        assert!(page.contains(&format!("{in_page}</td>")), "{text:?} is not in the page");
        assert_eq!(json["episodes"][index]["note"], text);
        assert_eq!(rows[index]["note"], if is_formula { format!("'{text}") } else { text.into() });
        assert_eq!(rows[index]["before"].starts_with('\''), is_formula);
    }
    assert!(!home.run(&["journal", "list"]).contains('\u{1b}'));
}

#[test]
fn every_command_refuses_foreign_and_newer_files_and_leaves_them_untouched() {
    let alter = |home: Home, sql| {
        rusqlite::Connection::open(home.path("journal.db")).unwrap().execute_batch(sql).unwrap();
        home
    };
    let text = Home::empty();
    fs::write(text.path("journal.db"), "dear diary").unwrap();
    for (home, reason) in [
        (text, "journal.db is not a Heedful journal"),
        (alter(Home::empty(), "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"), "journal.db is not a Heedful journal"),
        (alter(Home::with_episodes(1).0, "PRAGMA user_version = 99"), "journal.db is from a newer Heedful"),
    ] {
        let before = fs::read(home.path("journal.db")).unwrap();
        for command in [
            "report",
            "journal list",
            "journal mark last right",
            "journal mark now missed",
            "journal note last hello",
            "journal export",
            "journal erase --all --yes",
        ] {
            home.fail(&command.split(' ').collect::<Vec<_>>(), reason);
        }
        assert!(fs::read(home.path("journal.db")).unwrap() == before);
        assert_eq!(fs::read_dir(&home.0).unwrap().count(), 1);
    }
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    Home::empty().fail(&["report"], "there is no journal at journal.db");
    let (home, ids) = Home::with_episodes(1);
    let before = home.exported();
    home.fail(&["report", "-o", "./journal.db"], "choose a different output");
    home.fail(&["journal", "export", "-o", "journal.db"], "choose a different output");
    home.fail(&["journal", "mark", "0123456789abcdef", "right"], "no episode \"0123456789abcdef\"");
    home.fail(&["journal", "mark", &ids[0], "missed"], "named by the time at which it began");
    home.fail(&["journal", "mark", "2999-01-01 10:00", "missed"], "in the future");
    home.fail(&["journal", "erase", "--yes"], "required");
    home.fail(&["journal", "erase", "--all"], "would erase 2 incidents");
    home.fail(&["journal", "erase", "--yes", "--from", "2026-03-03", "--to", "2026-03-02"], "after its end");
    home.fail(&["journal", "erase", "--yes", "--from", "2026-03-03 12:00"], "expected a whole day");
    assert_eq!(home.exported(), before);
}

#[test]
fn an_episode_then_a_day_then_everything_is_erased() {
    let (home, ids) = Home::with_episodes(2);
    let left = || ["episodes", "spans"].map(|table| home.exported()[table].as_array().unwrap().len());
    home.run(&["journal", "note", &ids[3], "SECRET"]);
    assert_eq!(home.run(&["journal", "erase", &ids[3]]), "Erased 1 episode and 0 alerts.\n");
    assert!(!String::from_utf8_lossy(&fs::read(home.path("journal.db")).unwrap()).contains("SECRET"));
    assert_eq!(left(), [3, 2]);
    home.run(&["journal", "erase", "--to", "2026-03-02", "--yes"]);
    assert_eq!(left(), [1, 1]);
    home.run(&["journal", "erase", "--all", "--yes"]);
    assert_eq!(left(), [0, 0]);
    assert!(home.run(&["report", "-o", "-"]).contains("Nothing was listened to"));
}

#[test]
fn another_process_leaves_a_living_listeners_episode_open() {
    let home = Home::empty();
    let mut listener = Journal::open(home.path("journal.db")).unwrap();
    let heard = HeardEpisode { open: true, ..episode(moment("2026-03-02", 0)) };
    listener.write(&[Change::Episode(heard.clone())]).unwrap();
    // An app's screens open and close the journal in the listener's own process, which must not free its locks.
    drop(Journal::open(listener.path()).unwrap());
    assert_eq!(home.exported()["episodes"][0]["state"], "open");
    assert_eq!(listener.episode(heard.id).unwrap().state, Ending::Open);

    listener.write(&[Change::Episode(HeardEpisode { duration: Duration::from_secs(9), ..heard })]).unwrap();
    assert_eq!(home.exported()["episodes"][0]["duration_s"], 9.0);
    drop(listener);
    assert_eq!(home.exported()["episodes"][0]["state"], "interrupted");
}

#[test]
fn openers_that_race_to_create_a_journal_all_get_it() {
    let home = Home::empty();
    let write = |index| loop {
        let opened = Journal::open(home.path("journal.db"));
        match opened.and_then(|mut journal| journal.write(&[Change::Episode(episode(moment("2026-03-02", index)))])) {
            // On a loaded machine a second's wait may not be enough.
            Err(heedful::journal::JournalError::Locked) => {}
            result => break result.unwrap(),
        }
    };
    std::thread::scope(|scope| {
        for index in 0..8 {
            scope.spawn(move || write(index));
        }
    });
    assert_eq!(home.exported()["episodes"].as_array().unwrap().len(), 8);
}

#[test]
fn a_closed_pipe_ends_a_long_list_quietly() {
    let (home, _) = Home::with_episodes(2000);
    for action in ["list", "export"] {
        let mut child =
            home.command(&["journal", action]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_journal_is_in_the_data_folder_and_what_is_made_from_it_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::empty();
    Journal::open(home.path("heedful/journal.db")).unwrap();
    for args in [&["report", "-o", "page.html"][..], &["journal", "export", "-o", "all.json"]] {
        succeeded(heedful().args(args).current_dir(&home.0).env("XDG_DATA_HOME", home.0.path()).output().unwrap());
        assert_eq!(fs::metadata(home.path(args[args.len() - 1])).unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(fs::read_to_string(home.path("all.json")).unwrap().starts_with('{'));
}
