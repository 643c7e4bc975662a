//! `heedful profile`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use heedful::Profile;
use heedful::Uid;
use heedful::profile::{Lesson, Sound};
use jiff::tz::TimeZone;

use crate::journal::{Location, confirm};
use crate::options::{Channel, data_file, find, model_or_default, open_profile, warn_of_profile};

#[derive(clap::Args)]
pub struct Args {
    /// The profile [default: the one that `heedful listen` uses, in your data folder]
    #[arg(long, value_name = "FILE", global = true)]
    profile: Option<PathBuf>,
    /// A model file to use instead of the built-in one
    #[arg(long, value_name = "FILE", global = true)]
    model: Option<PathBuf>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a lesson. To teach from the microphone, use `heedful listen --interactive`
    #[command(subcommand)]
    Learn(Subject),
    /// List the lessons, oldest first
    Show,
    /// Take back the latest lesson
    Undo,
    /// Take back any one lesson
    Forget {
        /// The lesson's id from `show`
        id: Uid,
    },
    /// Delete the profile, even if it is damaged
    Reset {
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(clap::Subcommand)]
enum Subject {
    /// A few minutes of this home's ordinary sound, with no protest in it
    Home(Recordings),
    /// A few examples of this child's protest
    Protest(Recordings),
    /// This child's happy or self-soothing sounds, which must not alert
    Happy(Recordings),
    /// All of the journal's verdicts. A listener's profile learns each new one by itself
    Verdicts(Location),
}

#[derive(clap::Args)]
struct Recordings {
    /// Audio or video files, or folders to search for them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    channel: Channel,
}

/// Where the profile is unless `--profile` says otherwise.
pub fn default_path() -> Result<PathBuf> {
    data_file("profile.json", "--profile")
}

pub fn run(Args { profile, model, action }: Args) -> Result<ExitCode> {
    let (path, model) = (profile.map_or_else(default_path, Ok)?, model_or_default(model.as_ref())?);
    match action {
        Action::Learn(subject) => learn(&mut Profile::open(&path, &model)?, subject)?,
        Action::Show => show(&Profile::open(&path, &model)?, &path)?,
        Action::Undo => writeln!(io::stdout(), "Forgot {}.", open_profile(&path, &model)?.undo()?)?,
        Action::Forget { id } => writeln!(io::stdout(), "Forgot {}.", open_profile(&path, &model)?.forget(id)?)?,
        Action::Reset { yes } => {
            ensure!(path.exists(), "there is no profile at {}", path.display());
            if !yes {
                confirm(&format!("every lesson in {}", path.display()))?;
            }
            Profile::reset(&path)?;
            writeln!(io::stdout(), "Deleted {}.", path.display())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn learn(profile: &mut Profile, subject: Subject) -> Result<()> {
    let lesson = match subject {
        Subject::Home(recordings) => Some(from_recordings(profile, Sound::Home, &recordings)?),
        Subject::Protest(recordings) => Some(from_recordings(profile, Sound::Protest, &recordings)?),
        Subject::Happy(recordings) => Some(from_recordings(profile, Sound::Happy, &recordings)?),
        Subject::Verdicts(journal) => journal.open()?.teach(profile)?,
    };
    match lesson {
        Some(lesson) => writeln!(io::stdout(), "Learned {lesson}.")?,
        None => writeln!(io::stdout(), "The journal has no new verdicts for this profile.")?,
    }
    warn_of_profile(profile)
}

fn from_recordings(profile: &mut Profile, sound: Sound, recordings: &Recordings) -> Result<Lesson> {
    let mut all = Vec::new();
    for path in find(&recordings.paths)?.recordings {
        let path = path.context("nothing was learned")?;
        let (heard, damage) = heedful_lab::profile::hear(profile.model(), &path, recordings.channel.channel)
            .context("nothing was learned")?;
        if let Some(damage) = damage {
            writeln!(io::stderr(), "heedful: {}: {damage}", path.display())?;
        }
        all.push(heard);
    }
    Ok(profile.learn(sound, &all)?)
}

fn show(profile: &Profile, path: &Path) -> Result<()> {
    let lessons = profile.lessons();
    if lessons.is_empty() {
        writeln!(io::stdout(), "No lessons in {}.", path.display())?;
    }
    for lesson in lessons {
        let taught = TimeZone::system().to_datetime(lesson.taught);
        writeln!(io::stdout(), "{}  {}  {lesson}", lesson.id, taught.strftime("%F %T"))?;
    }
    warn_of_profile(profile)
}
