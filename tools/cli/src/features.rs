//! `heedful features`: one row of voice features for each child.

use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::study::Source;

use crate::voice::options::AnalysisOptions;

#[derive(clap::Args)]
pub struct Args {
    /// Rows of path, participant and perhaps label and annotations; or for each child, a recording or a folder
    #[arg(required = true, value_name = "TABLE_OR_CHILD")]
    paths: Vec<PathBuf>,
    /// The column that names the participant
    #[arg(long, value_name = "NAME", default_value = "participant")]
    participant_column: String,
    /// The column that names the group, if there is one
    #[arg(long, value_name = "NAME", default_value = "label")]
    label_column: String,
    /// A Praat, ELAN, Audacity, LENA or RTTM file, or a table; or a folder of them, named like the recordings
    #[arg(long, value_name = "FILE_OR_FOLDER", help_heading = "Annotations")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    analysis: AnalysisOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { paths, participant_column, label_column, annotations, analysis } = args;
    let source = Source { participant_column, label_column, analysis: analysis.analysis()?, ..Source::default() };
    crate::summary::print(source.features(&paths, annotations.as_deref())?)
}
