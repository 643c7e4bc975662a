//! Writes reports of simulated data into a folder, to look at: no data, a day, a week, two months and a year.
//!
//!     cargo run --example report_samples -- FOLDER

mod report_simulation;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use heedful::Moment;
use heedful::journal::{Journal, JournalError, Period, Record, Verdict, Whereabouts};
use heedful::report::{PageOptions, Summary};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::report_simulation::Household;

const BEFORE: [&str; 6] = ["vacuum cleaner", "vacuum cleaner", "change of plan", "change of plan", "tired", "visitors"];
const BEHAVIOUR: [&str; 4] = ["covered ears", "screamed", "hid under the table", "cried"];
const FOLLOWED: [&str; 3] = ["left the room", "noise switched off", "task put off"];
const HELPED: [&str; 6] = ["quiet room", "quiet room", "quiet room", "headphones", "headphones", "going outside"];
const TEXTS: [&str; 8] = ["Settled within a few minutes once the lights were down.", "", "", "", "", "", "", ""];
const DAY_NOTES: [&str; 3] = ["Slept five hours.", "A cold, and no appetite.", "Supply teacher at school."];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder to write the pages into")?);
    fs::create_dir_all(&folder)?;
    let journals = tempfile::tempdir()?;
    let planted = Household { appliance_factor: 10.0, phase_factor: 0.45, message_factor: 0.5, ..Household::PLAIN };
    for (name, days) in [("empty", 0), ("day", 1), ("week", 7), ("months", 56), ("year", 365)] {
        let mut journal = Journal::open(journals.path().join(name))?;
        Household { days, ..planted }.simulate(&mut journal)?;
        annotate(&mut journal)?;
        let weekend = jiff::civil::date(2016, 1, 30).into()..jiff::civil::date(2016, 2, 1).into();
        journal.mark_presence(weekend, Some(Whereabouts::Away))?;
        let page = Summary::of(&journal, Period::ALL)?.to_html(&PageOptions { title: None, simulated: true });
        fs::write(folder.join(name).with_extension("html"), page)?;
    }
    Ok(())
}

fn annotate(journal: &mut Journal) -> Result<(), JournalError> {
    let (mut rng, mut shutdowns) = (ChaCha8Rng::seed_from_u64(1), Vec::new());
    for incident in journal.incidents(Period::ALL)? {
        let chance = rng.random_range(0..100);
        let mut one_of = |texts: &[&str]| Vec::from_iter(texts.choose(&mut rng).map(|text| text.to_string()));
        match chance {
            0..30 => {
                let record = Record {
                    text: one_of(&TEXTS).concat(),
                    before: one_of(&BEFORE),
                    behaviour: one_of(&BEHAVIOUR),
                    followed: one_of(&FOLLOWED),
                    helped: one_of(&HELPED),
                    setting: one_of(&["kitchen", "living room", "bath time"]),
                    seen_by: one_of(&["parent", "grandparent"]),
                    intensity: Some(chance % 5 + 1),
                };
                journal.review(&[incident.id], Some(Verdict::Right))?;
                journal.set_record(incident.id, &record)?;
            }
            30..38 => journal.review(&[incident.id], Some(Verdict::FalseAlarm))?,
            38..44 => journal.set_day_note(incident.start.local().date(), &one_of(&DAY_NOTES).concat())?,
            44..47 => {
                shutdowns.push(Moment { time: incident.start.time + Duration::from_secs(3600), ..incident.start })
            }
            _ => {}
        }
    }
    shutdowns
        .into_iter()
        .try_for_each(|start| journal.add_incident(start, Some(Duration::from_secs(1200)), true).map(drop))
}
