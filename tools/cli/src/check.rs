//! `heedful check`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{SampleFormat, SizedSample, Stream};
use heedful::health::Health;
use heedful::monitor::{Event, EventKind};
use heedful::resample::SAMPLE_RATE;
use heedful::session::{CheckResult, Options, Session, Setup, Storage};
use heedful::synth;

use crate::listen::input::Input;
use crate::listen::output::STDERR;
use crate::listen::shell;
use crate::options::DetectorOptions;

/// The time to start a cry on another device.
const LISTEN_ONLY_LENGTH: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Play the test cry without asking
    #[arg(long, short)]
    yes: bool,
    /// Play nothing, and listen for 30 s for a cry that you play from another device
    #[arg(long, conflicts_with = "yes")]
    listen_only: bool,
    #[command(flatten)]
    detector: DetectorOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (source, model, mut setup) = (args.input.source()?, args.detector.model()?, Setup::default());
    setup.settings.sensitivity = args.detector.sensitivity.unwrap_or_default();
    if !args.yes && !args.listen_only {
        ask_for_consent()?;
    }
    let profile = crate::profile::default_path().ok();
    let session = Arc::new(Session::new(Storage::files(None, profile), Options::default()));
    session.configure(&setup)?;
    session.start(&model, source)?;
    session.check_hearing(if args.listen_only { LISTEN_ONLY_LENGTH } else { synth::CHECK_LENGTH })?;

    let (mut health, mut speaker) = (Health::Starting, None);
    let on_event = |event: Event| match event.kind {
        EventKind::Health(now) => health = now,
        EventKind::Checked(_) => session.stop(),
        _ => {}
    };
    let listened = shell::run(&session, &args.input, on_event, |name| {
        STDERR.print(format!("Listening to {name} for a cry. Nothing is recorded or sent."));
        speaker = (!args.listen_only).then(play);
        if matches!(speaker, Some(Err(_))) {
            session.stop();
        }
    });
    STDERR.flush(Duration::from_secs(1));
    listened?;
    speaker.transpose().context("cannot play the test cry (see --listen-only)")?;
    match session.state().check {
        Some(CheckResult::Heard) => writeln!(io::stdout(), "Heedful detected the cry.")?,
        _ if !health.hears() => bail!("no cry was detected, and {health}"),
        _ => bail!("no cry was detected. Turn the volume up and noise suppression off, or try --device or --channel"),
    }
    Ok(ExitCode::SUCCESS)
}

fn ask_for_consent() -> Result<()> {
    let what = "This plays 7 s of synthetic crying aloud, which may upset a child who hears it";
    ensure!(io::stdin().is_terminal(), "{what}. Give --yes to agree");
    write!(io::stderr(), "{what}. Play it now? [y/N] ")?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was played");
    Ok(())
}

/// Plays the test cry on the system's loudspeaker, until it is over or the stream is dropped.
fn play() -> Result<Stream> {
    fn build<S: SizedSample + cpal::FromSample<f32>>(
        device: &cpal::Device,
        config: cpal::StreamConfig,
    ) -> Result<Stream> {
        let (cry, step, mut at) = (synth::test_cry(), f64::from(SAMPLE_RATE) / f64::from(config.sample_rate), 0.0_f64);
        let channels = usize::from(config.channels);
        let fill = move |samples: &mut [S], _: &_| {
            for frame in samples.chunks_mut(channels) {
                let [before, after] = [0, 1].map(|ahead| cry.get(at as usize + ahead).copied().unwrap_or_default());
                frame.fill(S::from_sample(before + (after - before) * at.fract() as f32));
                at += step;
            }
        };
        Ok(device.build_output_stream(config, fill, drop, None)?)
    }
    let device = cpal::default_host().default_output_device().context("there is no loudspeaker")?;
    let config = device.default_output_config()?;
    let stream = match config.sample_format() {
        SampleFormat::I16 => build::<i16>(&device, config.config()),
        SampleFormat::I32 => build::<i32>(&device, config.config()),
        _ => build::<f32>(&device, config.config()),
    }?;
    stream.play()?;
    Ok(stream)
}
