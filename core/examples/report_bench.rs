//! Times the report, the latest incidents and an erasure, on ten simulated years of heavy use.
//!
//!     cargo run --release --example report_bench [-- JOURNAL]

mod report_simulation;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use heedful::journal::{Journal, Period};
use heedful::report::{PageOptions, Summary};

use self::report_simulation::Household;

/// The median of five runs, in seconds.
fn time(mut work: impl FnMut() -> Result<(), Box<dyn Error>>) -> Result<f64, Box<dyn Error>> {
    let run = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    let mut seconds = (0..5).map(run).collect::<Result<Vec<_>, _>>()?;
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, mut out) = (tempfile::tempdir()?, io::stdout());
    let file = std::env::args_os().nth(1).map_or(folder.path().join("journal.db"), PathBuf::from);
    Household { days: 3653, incidents_a_day: 40.0, ..Household::PLAIN }.simulate(&mut Journal::open(&file)?)?;
    let total = Summary::of(&Journal::open_existing(&file)?, Period::ALL)?.total;
    let megabytes = file.metadata()?.len() / 1_000_000;
    writeln!(
        out,
        "Ten simulated years: {} incidents of {} episodes, {megabytes} MB.",
        total.incidents, total.episodes
    )?;

    let report = time(|| {
        let summary = Summary::of(&Journal::open_existing(&file)?, Period::ALL)?;
        Ok(std::fs::write(folder.path().join("report.html"), summary.to_html(&PageOptions::default()))?)
    })?;
    writeln!(out, "The report: {report:.2} s (target under 2 s).")?;
    let latest = time(|| Ok(Journal::open_existing(&file)?.latest_incidents(Period::ALL, 10).map(drop)?))?;
    writeln!(out, "The last ten incidents: {:.1} ms.", latest * 1000.0)?;

    let mut journal = Journal::open_existing(&file)?;
    let (last, start) = (journal.latest_incidents(Period::ALL, 1)?[0].id, Instant::now());
    journal.erase_incident(last)?;
    Ok(writeln!(out, "Erasing one incident, which rebuilds the file: {:.1} s.", start.elapsed().as_secs_f64())?)
}
