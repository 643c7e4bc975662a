//! `heedful classify`: applies a study's classifier to new recordings.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use heedful::journal::inert;
use heedful::voice::Participant;
use heedful_lab::provenance;
use heedful_lab::sheet::path_text;
use heedful_lab::study::{NOTICE, Placement, Saved};
use heedful_lab::voice::{Analysis, Finding, Recording, Selection};

use crate::options::{Channel, find};
use crate::progress::Bar;
use crate::voice::options::{TierOptions, Voices};

const UNLIKE: &str = "unlike the study's participants";

#[derive(clap::Args)]
pub struct Args {
    /// A file from `heedful study --save`
    classifier: PathBuf,
    /// For each participant, a recording or a folder of recordings
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    participants: Vec<PathBuf>,
    /// A Praat, ELAN, Audacity, LENA or RTTM file, or a table; or a folder of them, named like the recordings
    #[arg(long, value_name = "FILE_OR_FOLDER", help_heading = "Annotations")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    voices: Voices,
    #[command(flatten)]
    channel: Channel,
    #[command(flatten)]
    tiers: TierOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (saved, annotations) = (Saved::read(&args.classifier)?, args.annotations.as_deref());
    let (Analysis { settings, selection: own, .. }, given) = (saved.analysis.clone(), args.tiers.selection());
    ensure!(
        annotations.is_some() || own.types.is_empty(),
        "the classifier takes only {}, so it needs --annotations",
        own.types.join(", ")
    );
    let selection = if given == Selection::default() { own } else { Selection { types: own.types, ..given } };
    let analysis = Analysis { settings, selection, all_voices: args.voices.all_voices, channel: args.channel.channel };
    let found = args.participants.iter().map(|path| Ok(find(std::slice::from_ref(path))?.recordings));
    let found = found.collect::<io::Result<Vec<_>>>()?;
    let annotated = Recording::all(found.iter().flatten().flatten().cloned().collect(), annotations)?;
    let usable: Vec<Recording> = annotated.iter().flatten().cloned().collect();
    let (provenance, mut annotated) = (Saved::provenance(&args.classifier, &analysis, &usable)?, annotated.into_iter());

    let (accuracy, [low, high]) = (saved.validated.accuracy, saved.validated.accuracy_interval);
    writeln!(
        io::stderr(),
        "{NOTICE}\nIn its own study this classifier's accuracy was {accuracy:.2} ({low:.2} to {high:.2})."
    )?;
    let (mut table, mut status) = (csv::Writer::from_writer(io::stdout()), ExitCode::SUCCESS);
    table.write_record([
        "participant",
        "vocalizations",
        "score",
        "nearer_group",
        "notice",
        "distance",
        provenance::COLUMN,
    ])?;
    for (path, found) in args.participants.iter().zip(found) {
        let own = found.into_iter().map(|path| Ok(path.map(|_| annotated.next().expect("one for each path"))??));
        let recordings = own.collect::<Vec<anyhow::Result<_>>>().into_iter().collect::<anyhow::Result<Vec<_>>>();
        let placed = recordings.and_then(|recordings| place(&saved, &analysis, &recordings));
        let too_little = || format!("{}: there is too little voice to score", path.display());
        match placed.and_then(|placed| placed.with_context(too_little)) {
            Ok((count, Placement { score, distance })) => {
                let group = score.map_or(UNLIKE.into(), |score| inert(saved.labels[usize::from(score > 0.0)].clone()));
                let (name, score) = (inert(path_text(path)), score.map(|score| format!("{score:.4}")));
                let distance = format!("{distance:.2}");
                table.write_record([
                    name,
                    count.to_string(),
                    score.unwrap_or_default(),
                    group,
                    NOTICE.into(),
                    distance,
                    provenance.to_string(),
                ])?;
            }
            Err(error) => {
                status = ExitCode::FAILURE;
                writeln!(io::stderr(), "heedful: {error:#}")?;
            }
        }
        table.flush()?;
    }
    Ok(status)
}

/// One participant's number of vocalizations and place, if there is voice enough.
fn place(saved: &Saved, analysis: &Analysis, recordings: &[Recording]) -> anyhow::Result<Option<(usize, Placement)>> {
    let (mut participant, mut count, bar) = (Participant::default(), 0, Bar::new());
    analysis.run(recordings, &bar, |index, finding| match finding {
        Finding::Vocalization { measured, .. } => {
            participant.add(&measured);
            count += 1;
            anyhow::Ok(())
        }
        Finding::Done(summary) => {
            let tell =
                |note| bar.suspend(|| writeln!(io::stderr(), "heedful: {}: {note}", recordings[index].path.display()));
            Ok(summary.notes.iter().try_for_each(tell)?)
        }
        Finding::Failed(error) => Err(error.into()),
    })?;
    Ok(saved.place(&participant).map(|placement| (count, placement)))
}
