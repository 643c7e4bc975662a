//! Options that several commands share.

use std::io::{self, Write};
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use heedful::text::{Catalogue, set_catalogue};
use heedful::{Model, ModelError, Profile, Sensitivity};
use heedful_lab::audio::Found;
use heedful_lab::detect::Search;

#[derive(clap::Args)]
pub struct DetectorOptions {
    /// A model file to use instead of the built-in one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Higher finds more protest, and raises more false alarms [default: medium]
    #[arg(long, value_parser = one_of::<Sensitivity>(&["low", "medium", "high"]))]
    pub sensitivity: Option<Sensitivity>,
}

#[derive(clap::Args)]
pub struct Channel {
    /// Take only this channel of each recording, counted from 1 [default: all together]
    #[arg(long, value_name = "N")]
    pub channel: Option<NonZeroU16>,
}

#[derive(clap::Args)]
pub struct SearchOptions {
    /// Apply what this profile has learned
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    channel: Channel,
    #[command(flatten)]
    detector: DetectorOptions,
}

impl SearchOptions {
    pub fn search(&self) -> anyhow::Result<Search> {
        let model = self.detector.model()?;
        let profile = self.profile.as_ref().map(|path| open_profile(path, &model)).transpose()?;
        let sensitivity = self.detector.sensitivity.unwrap_or_default();
        Ok(Search { profile, sensitivity, channel: self.channel.channel, ..Search::new(model) })
    }
}

#[derive(clap::Args)]
pub struct Jobs {
    /// How many recordings to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Jobs {
    pub fn apply(&self) -> anyhow::Result<()> {
        Ok(self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())).map_or(Ok(()), heedful_lab::set_jobs)?)
    }
}

/// The recordings that these arguments stand for. It says what it passes over.
pub fn find(paths: &[PathBuf]) -> io::Result<Found> {
    let found = Found::of(paths);
    found.note().map_or(Ok(()), |note| writeln!(io::stderr(), "heedful: {note}")).map(|()| found)
}

#[derive(clap::Args)]
pub struct LanguageOptions {
    /// A translation of the texts that a family sees, named for its language, such as de.ftl
    #[arg(long, value_name = "FILE")]
    catalogue: Option<PathBuf>,
}

impl LanguageOptions {
    pub fn apply(&self) -> anyhow::Result<()> {
        let Some(path) = &self.catalogue else { return Ok(()) };
        let language = path.file_stem().unwrap_or_default().to_string_lossy();
        let read = || anyhow::Ok(Catalogue::parse(&language, &std::fs::read_to_string(path)?)?);
        read().map(set_catalogue).with_context(|| path.display().to_string())
    }
}

/// Parses one of a library enum's `names`, as serde knows them.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

impl DetectorOptions {
    pub fn model(&self) -> anyhow::Result<Model> {
        model_or_default(self.model.as_ref())
    }
}

/// The model that `--model` names, or else the built-in one.
pub fn model_or_default(path: Option<&PathBuf>) -> anyhow::Result<Model> {
    path.map_or_else(|| Ok(Model::embedded()), load_model)
}

/// A file in the user's data folder, for which `option` can name another. On Windows the folder does not roam.
pub fn data_file(name: &str, option: &str) -> anyhow::Result<PathBuf> {
    let folders = directories::ProjectDirs::from("", "", "heedful");
    let folders = folders.with_context(|| format!("cannot find your home folder; name the file with {option}"))?;
    Ok(folders.data_local_dir().join(name))
}

/// Loads a model, naming the file in any error.
pub fn load_model(path: &PathBuf) -> anyhow::Result<Model> {
    Model::load(path).map_err(|error| match error {
        ModelError::Read { .. } => error.into(),
        other => anyhow::Error::new(other).context(path.display().to_string()),
    })
}

/// Opens a profile that must exist, so that a mistyped path cannot pass for one, and says if part of it is not applied.
pub fn open_profile(path: &Path, model: &Model) -> anyhow::Result<Profile> {
    let profile = Profile::open(path, model)?;
    ensure!(path.exists(), "there is no profile at {}", path.display());
    warn_of_profile(&profile)?;
    Ok(profile)
}

/// Says if part of a profile is not applied.
pub fn warn_of_profile(profile: &Profile) -> anyhow::Result<()> {
    Ok(profile.problem().map_or(Ok(()), |problem| writeln!(io::stderr(), "heedful: {problem}"))?)
}
