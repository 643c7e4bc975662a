//! `heedful listen`.

pub mod alert_options;
pub mod input;
mod keyboard;
pub mod microphone;
pub mod output;
pub mod print;
pub mod shell;
mod signals;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use heedful::journal::{Journal, JournalError};
use heedful::session::{Options, Session, Storage};

use self::alert_options::AlertOptions;
use self::input::Input;
use self::output::{STDERR, STDOUT, STDOUT_FAILED};
use self::print::Printer;
use crate::options::{DetectorOptions, LanguageOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// How to print events
    #[arg(long, value_enum, default_value = "text")]
    format: print::Format,
    /// Take commands from the keyboard: Enter acknowledges an alert, and `false-alarm` or `television` answers it;
    /// `missed` records and learns the last minute; `snooze MINUTES`, `test`, `learn home|protest|happy [SECONDS]`, `undo`
    #[arg(long, short, conflicts_with = "stdin")]
    interactive: bool,
    /// The journal to write [default: journal.db in your data folder, unless a recording is piped in]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Keep no record
    #[arg(long, conflicts_with = "journal")]
    no_journal: bool,
    /// What was learned about this child and home [default: profile.json in your data folder]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Use the model as it is
    #[arg(long, conflicts_with = "profile")]
    no_profile: bool,
    /// Log what Heedful decides to standard error. The log holds no URL, token, name or note
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    detector: DetectorOptions,
    #[command(flatten)]
    alerts: AlertOptions,
    #[command(flatten)]
    language: LanguageOptions,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.verbose {
        output::be_verbose();
    }
    args.language.apply()?;
    let (mut setup, model) = (args.alerts.setup()?, args.detector.model()?);
    setup.settings.sensitivity = args.detector.sensitivity.unwrap_or(setup.settings.sensitivity);
    let source = args.input.source()?;
    // Without a home folder there is no default profile, which is no reason not to listen.
    let profile = args.profile.clone().or_else(|| crate::profile::default_path().ok()).filter(|_| !args.no_profile);
    // Other threads may outlive this function, so they hold weak references and the journal still closes here.
    let storage = Storage::files(journal_path(&args)?, profile);
    let storage = if args.journal.is_none() { storage.only_for_live_audio() } else { storage };
    let session = Arc::new(Session::new(storage, Options::default()));
    session.configure(&setup)?;
    session.start(&model, source)?;
    signals::end_on_signal(&Arc::downgrade(&session))?;
    if args.interactive {
        keyboard::read_commands(Arc::downgrade(&session), model);
    }

    let mut printer = Printer::new(args.format, &session);
    let greet = |name: String| _ = STDERR.print(greeting(&name, &args, &session));
    let listened = shell::run(&session, &args.input, |event| printer.print(event, &session), greet);
    let nothing_lost = printer.finish(&session);
    drop(session);
    STDOUT.flush(Duration::MAX);
    STDERR.flush(Duration::from_secs(1));
    listened?;
    Ok(if nothing_lost? && !STDOUT_FAILED.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn greeting(source: &str, args: &Args, session: &Session) -> String {
    let storage = session.storage();
    let unless = if args.input.stdin && args.journal.is_none() { ", unless this is a recording" } else { "" };
    let record =
        storage.journal().map_or("no journal".into(), |path| format!("the journal is {}{unless}", path.display()));
    let learned = match storage.profile() {
        Some(path) if path.exists() => format!("; the profile is {}", path.display()),
        Some(path) if args.profile.is_some() => format!("; there is no profile at {} yet", path.display()),
        _ => String::new(),
    };
    format!("Listening to {source}; {record}{learned}. Ctrl-C stops.")
}

/// Refuses a journal that can never be written. One that is locked or on a full disk must not prevent listening.
fn journal_path(args: &Args) -> Result<Option<PathBuf>> {
    if args.no_journal {
        return Ok(None);
    }
    let path = args.journal.clone().map_or_else(crate::journal::default_path, Ok)?;
    match Journal::open(&path) {
        Ok(_) | Err(JournalError::Locked | JournalError::DiskFull | JournalError::Storage(_)) => Ok(Some(path)),
        Err(JournalError::File { cause, .. }) if cause.kind() == io::ErrorKind::StorageFull => Ok(Some(path)),
        Err(error) => Err(error).context("cannot keep the journal (see --journal and --no-journal)"),
    }
}
