//! The Rust column of `scripts/bench/wide.py`. With `DAYS`, it makes that script's journal instead.
//!
//!     cargo run --release --example wide_bench -- FOLDER [DAYS]
//!
//! It is not among core's examples, because those are compiled for size, and then no loop is vectorized.

#[path = "../../../core/examples/report_simulation/mod.rs"]
mod report_simulation;

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use heedful::journal::{Journal, Period};
use heedful::report::{PageOptions, Summary};
use heedful::{Detector, Model, Sensitivity, voice};

use self::report_simulation::Household;

type Outcome = Result<(), Box<dyn Error>>;

fn time(name: &str, work: impl FnOnce() -> Outcome) -> Outcome {
    let start = Instant::now();
    work().map(|()| println!("{name} {}", start.elapsed().as_secs_f64()))
}

fn main() -> Outcome {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder")?);
    let mut journal = Journal::open(folder.join("journal.db"))?;
    if let Some(days) = std::env::args().nth(2) {
        let household = Household { days: days.parse()?, incidents_a_day: 10.0, ..Household::PLAIN };
        return Ok(household.simulate(&mut journal).map(drop)?);
    }
    let sample = |bytes: &[u8; 2]| f32::from(i16::from_le_bytes(*bytes)) / 32_768.0;
    let read = |name| std::fs::read(folder.join(name)).map(|pcm| pcm.as_chunks().0.iter().map(sample).collect());
    let (sound, session): (Vec<f32>, Vec<f32>) = (read("sound.pcm")?, read("voice.pcm")?);

    time("detect", || {
        let model = Model::from_bytes(include_bytes!("../../../core/models/default.safetensors"))?;
        Ok(Detector::new(&model, Sensitivity::Medium, 16_000)?.push(&sound, &mut Vec::new())?)
    })?;
    time("voice", || Ok(voice::analyze(&session, &voice::Settings::default()).map(drop)?))?;
    time("list", || Ok(journal.latest_incidents(Period::ALL, 100).map(drop)?))?;
    time("report", || Ok(Summary::of(&journal, Period::ALL).map(|it| drop(it.to_html(&PageOptions::default())))?))?;
    time("export", || Ok(journal.export_json(Period::ALL).map(drop)?))
}
