//! The `heedful` command: arguments and printing over `heedful` and `heedful-lab`.

mod check;
mod classify;
mod corpus;
mod demo;
mod detect;
mod devices;
mod evaluate;
mod explain;
mod features;
mod journal;
mod listen;
mod methods;
mod notify_test;
mod options;
mod profile;
mod progress;
mod report;
mod reproduce;
mod study;
mod summary;
mod train;
mod voice;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// Notices a child's crying, screaming or shouting in live or recorded audio.
///
/// Heedful is not a medical or emergency device, and has not been validated on autistic children.
#[derive(Parser)]
#[command(name = "heedful", version)]
enum Command {
    /// Run the detector on a synthesized scene; needs no microphone or file
    Demo(demo::Args),
    /// Find episodes in recordings
    Detect(detect::Args),
    /// Listen to a microphone, and alert a caregiver
    Listen(listen::Args),
    /// Play a test cry in the room, to check that it is detected
    Check(check::Args),
    /// List the microphones
    Devices(devices::Args),
    /// Send a test alert, to check that it reaches the other phone
    NotifyTest(notify_test::Args),
    /// List, review, annotate, export or erase what the journal holds
    Journal(journal::Args),
    /// Write the journal's report as one printable page
    Report(report::Args),
    /// Teach the detector this child and this home
    Profile(profile::Args),
    /// Draw which parts of a sound made its score
    Explain(explain::Args),
    /// Make a corpus of your own recordings
    Corpus(corpus::Args),
    /// Fit a model to a corpus
    Train(train::Args),
    /// Measure a model on a corpus or on annotated recordings
    Evaluate(evaluate::Args),
    /// Run the verbal-protest paper's experiments on a corpus
    Reproduce(reproduce::Args),
    /// Measure a child's vocalizations, for research
    Voice(voice::Args),
    /// Give one row of voice features for each child
    Features(features::Args),
    /// Count who is heard in day-long recordings, hour by hour
    Summary(summary::Args),
    /// Test whether two groups can be told apart by their voices
    Study(study::Args),
    /// Apply a study's classifier to new recordings, as research output
    Classify(classify::Args),
    /// Say how a result was made, as a paragraph for a paper
    Methods(methods::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo(args) => demo::run(args),
        Command::Detect(args) => detect::run(args),
        Command::Listen(args) => listen::run(args),
        Command::Check(args) => check::run(args),
        Command::Devices(args) => devices::run(args),
        Command::NotifyTest(args) => notify_test::run(args),
        Command::Journal(args) => journal::run(args),
        Command::Report(args) => report::run(args),
        Command::Profile(args) => profile::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Corpus(args) => corpus::run(args),
        Command::Train(args) => train::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Reproduce(args) => reproduce::run(args),
        Command::Voice(args) => voice::run(args),
        Command::Features(args) => features::run(args),
        Command::Summary(args) => summary::run(args),
        Command::Study(args) => study::run(args),
        Command::Classify(args) => classify::run(args),
        Command::Methods(args) => methods::run(args),
    };
    match result {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "heedful: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Whoever read our output has had enough (`| head`), which is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
