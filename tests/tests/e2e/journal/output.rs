//! What commands do with the files that they are asked to write.

use std::fs;

use super::Home;

#[test]
fn only_a_report_replaces_a_report_without_force_and_nothing_replaces_a_journal() {
    let (home, _) = Home::with_episodes(1);
    for (command, name) in [(&["report"][..], "page.html"), (&["journal", "export"], "table.csv"), (&["report"], "nap")]
    {
        let args = [command, &["-o", name]].concat();
        fs::write(home.path(name), "<!DOCTYPE html>Someone's own").unwrap();
        home.fail(&args, "exists");
        assert!(fs::read_to_string(home.path(name)).unwrap().ends_with("own"));
        home.run(&[&args[..], &["--force"]].concat());
        home.fail(&[command, &["-o", "journal.db", "--force"]].concat(), "is a journal");
    }
    home.run(&["report", "-o", "page.html", "--title", "Second"]);
    assert!(fs::read_to_string(home.path("page.html")).unwrap().contains("Second"));
    home.fail(&["journal", "export", "-o", "table.csv"], "exists");
    home.fail(&["journal", "export", "-o", "nap"], "exists");
}

#[test]
fn name_that_promises_another_format_is_refused() {
    let (home, _) = Home::with_episodes(1);
    home.fail(&["report", "-o", "x.PDF", "--force"], "print the page from a browser");
    home.fail(&["journal", "export", "-o", "x.xlsx"], "should end in .csv");
    home.fail(&["report", "-o", "nowhere/x.html"], "folder does not exist");
    home.run(&["report", "-o", "report.2026-03"]);
}

#[cfg(unix)]
#[test]
fn failed_write_leaves_the_earlier_file_whole_and_nothing_beside_it() {
    let (home, _) = Home::with_episodes(1);
    home.run(&["report", "-o", "page.html"]);
    let earlier = fs::read(home.path("page.html")).unwrap();
    // Files may grow to 48 kB or more, which the journal's companions need and the page exceeds.
    let report = home.command(&["report", "-o", "page.html", "--title", &"long ".repeat(20_000)]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 96; exec \"$@\"", "sh"])
        .arg(report.get_program())
        .args(report.get_args());
    let output = limited.current_dir(&home.0).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write page.html"), "{output:?}");
    assert_eq!((fs::read(home.path("page.html")).unwrap(), fs::read_dir(&home.0).unwrap().count()), (earlier, 2));
}
