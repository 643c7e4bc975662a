//! `heedful study`: tests whether two groups can be told apart by their voices.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use heedful_lab::output::{Content, Output};
use heedful_lab::study::{Classifier, FeatureSet, Saved, Source, Study};

use crate::options::one_of;
use crate::progress::Bar;
use crate::voice::options::AnalysisOptions;

#[derive(clap::Args)]
pub struct Args {
    /// Rows of path, participant, label and perhaps annotations; or a table of features
    table: PathBuf,
    /// The column that names the group
    #[arg(long, value_name = "NAME", default_value = "label")]
    label_column: String,
    /// The column that names the participant
    #[arg(long, value_name = "NAME", default_value = "participant")]
    participant_column: String,
    /// The label that sensitivity is about [default: the one that is no control, where the labels show it]
    #[arg(long, value_name = "LABEL")]
    positive: Option<String>,
    /// The table holds features, although it has a path column
    #[arg(long)]
    features: bool,
    /// A column of numbers that is no feature; may be repeated
    #[arg(long, value_name = "NAME")]
    ignore_column: Vec<String>,
    /// More columns that are features, such as pitch or 'mfcc*'; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    feature_column: Vec<String>,
    /// What stands for a missing value, such as -999; or none, if no number does
    #[arg(long, value_name = "CODE", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Columns such as age,sex,site: reports what they predict alone, and what the voice adds
    #[arg(long, alias = "covariates", value_name = "NAME", value_delimiter = ',')]
    covariate: Vec<String>,
    /// Leave out each value of this column in turn, such as each site [default: ten folds of participants]
    #[arg(long, value_name = "NAME")]
    folds_by: Option<String>,
    /// Chooses the folds and the permutations
    #[arg(long, default_value_t = Study::default().seed)]
    seed: u64,
    /// How often to run the study again on permuted labels; 0 leaves that test out
    #[arg(long, value_name = "N", default_value_t = Study::default().permutations as u16)]
    permutations: u16,
    /// How to print the report
    #[arg(long, value_enum, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Also write the report as a page, with the ROC curves
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
    /// Also write each participant's features, as a table that a study can read
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    write_features: Option<PathBuf>,
    /// Also fit a classifier on all participants, for `heedful classify`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save: Option<PathBuf>,
    /// Which classifier to save
    #[arg(long, default_value = "pnn", value_parser = one_of::<Classifier>(&["pnn", "svm"]), help_heading = "Output")]
    save_classifier: Classifier,
    /// With which features
    #[arg(long, default_value = "FC3", value_parser = one_of::<FeatureSet>(&["FC1", "FC2", "FC3"]), help_heading = "Output")]
    save_set: FeatureSet,
    /// Also with those that depend on the recording's level, for new recordings made in just the same way
    #[arg(long, requires = "save", help_heading = "Output")]
    save_with_level: bool,
    /// Replace output files that exist
    #[arg(long, help_heading = "Output")]
    force: bool,
    #[command(flatten)]
    analysis: AnalysisOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let output = |path: Option<PathBuf>, content| path.map(|path| Output::new(path, content, args.force)).transpose();
    let (page, features) = (output(args.html, Content::Html)?, output(args.write_features, Content::Csv)?);
    let classifier = output(args.save, Content::Json)?;
    let source = Source {
        label_column: args.label_column,
        participant_column: args.participant_column,
        positive: args.positive,
        is_feature_table: args.features,
        ignored_columns: args.ignore_column,
        feature_columns: args.feature_column,
        missing: args.missing,
        covariates: args.covariate,
        folds_by: args.folds_by,
        analysis: args.analysis.analysis()?,
    };
    let cohort = source.read(&args.table, &Bar::new())?;
    if classifier.is_some() {
        cohort.check_measured_by(&source.analysis).map_err(anyhow::Error::msg)?;
    }
    features.map(|output| output.write(cohort.to_csv())).transpose()?;
    let study = Study { seed: args.seed, permutations: args.permutations.into() };
    let report = study.run(&cohort, &Bar::new());
    page.map(|output| output.write(report.to_html())).transpose()?;
    if let Some(output) = classifier {
        let saved =
            Saved::fit(&report, &cohort, &source.analysis, (args.save_classifier, args.save_set), args.save_with_level);
        output.write(serde_json::to_vec(&saved.context("the table has no features for the classifier to save")?)?)?;
    }
    match args.format {
        Format::Text => write!(io::stdout(), "{}", report.to_text())?,
        Format::Json => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&report)?)?,
        Format::Html => writeln!(io::stdout(), "{}", report.to_html())?,
    }
    Ok(ExitCode::SUCCESS)
}
