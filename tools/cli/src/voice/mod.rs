//! `heedful voice`: measures the vocalizations in recordings.

mod extras;
pub mod options;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::provenance::Stamp;
use heedful_lab::voice::{Finding, Recording, Rows};

use self::extras::{ExtraOptions, Extras};
use self::options::AnalysisOptions;
use crate::options::find;
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    /// Audio or video files, folders to search for them, or CSV files that list them in a path column
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// Print a row for every 10 ms of all voices, instead of one for each vocalization
    #[arg(long)]
    frames: bool,
    /// A Praat, ELAN, Audacity, LENA or RTTM file, or a table; or a folder of them, named like the recordings. A list
    /// of recordings may give them in an annotations column
    #[arg(long, value_name = "FILE_OR_FOLDER", help_heading = "Annotations")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    analysis: AnalysisOptions,
    #[command(flatten)]
    extras: ExtraOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut analysis, annotations) = (args.analysis.analysis()?, args.annotations.as_deref());
    analysis.all_voices |= args.frames;
    let mut status = ExitCode::SUCCESS;
    let mut fail = |error: anyhow::Error| {
        status = ExitCode::FAILURE;
        writeln!(io::stderr(), "heedful: {error:#}")
    };
    let (mut found, mut recordings) = (find(&args.paths)?, Vec::new());
    for recording in Recording::found(&mut found, annotations)? {
        recording.map(|recording| recordings.push(recording)).or_else(|error| fail(error.into()))?;
    }
    analysis.check_needs(&recordings).map_err(anyhow::Error::msg)?;

    let stamp = Stamp::new(&analysis.provenance("voice", &recordings), &found);
    let mut extras = Extras::new(&args.extras, &recordings, analysis.channel)?;
    let (mut rows, bar) = (Rows::new(csv::Writer::from_writer(io::stdout()), args.frames, stamp)?, Bar::new());
    analysis.run(&recordings, &bar, |index, finding| {
        let path = &recordings[index].path;
        bar.suspend(|| {
            match finding {
                Finding::Vocalization { kind, typed, measured } => {
                    rows.add(path, &kind, typed, &measured)?;
                    extras.add(kind, measured);
                    return Ok(());
                }
                Finding::Done(summary) => {
                    rows.end(path, summary.frames)?;
                    for note in summary.remarks() {
                        writeln!(io::stderr(), "heedful: {}: {note}", path.display())?;
                    }
                    extras.write(index, path, summary.frames).or_else(&mut fail)?;
                }
                Finding::Failed(error) => rows.end(path, 0).and_then(|()| fail(error.into()))?,
            }
            extras.next_recording();
            io::Result::Ok(())
        })
    })?;
    Ok(status)
}
