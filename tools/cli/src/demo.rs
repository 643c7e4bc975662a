//! `heedful demo`.

use std::io::{self, Write};
use std::process::ExitCode;

use heedful::alerts::Settings;
use heedful::monitor::{EventKind, Options};
use heedful::resample::SAMPLE_RATE;
use heedful::ring::{Format, Pace};
use heedful::{Monitor, synth};

use crate::listen::print;
use crate::options::DetectorOptions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    detector: DetectorOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = Settings { sensitivity: args.detector.sensitivity.unwrap_or_default(), ..Settings::default() };
    let options = Options { settings, pace: Pace::Any, demo: true, ..Options::default() };
    let (monitor, mut writer) = Monitor::start(&args.detector.model()?, Format::mono(SAMPLE_RATE), options)?;
    let (mut out, speech, cry) = (io::stdout(), synth::DEMO_SPEECH, synth::DEMO_CRY);
    writeln!(
        out,
        "This scene is synthetic, not a child: room noise, with speech-like sound from {} to {} s",
        speech.start.as_secs(),
        speech.end.as_secs()
    )?;
    writeln!(
        out,
        "and wailing from {} to {} s. The monitor is not told that. Here is what it makes of it:\n",
        cry.start.as_secs(),
        cry.end.as_secs()
    )?;
    writer.write(&synth::demo_scene())?;
    monitor.stop();
    let mut alerted = false;
    for event in monitor.events() {
        alerted |= matches!(event.kind, EventKind::Alert(_));
        if let Some(text) = print::text(&event.kind) {
            writeln!(out, "{:5.1} s  {text}", event.at.as_secs_f64())?;
        }
    }
    anyhow::ensure!(alerted, "the crying raised no alert");
    writeln!(out, "\nNothing was recorded. For real sound, try `heedful listen` or `heedful detect FILE`.")?;
    Ok(ExitCode::SUCCESS)
}
