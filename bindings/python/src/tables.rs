//! Voice measures and journals, as JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use heedful::journal::{Journal, Period, Table};
use heedful_lab::audio::Found;
use heedful_lab::provenance::{Provenance, Stamp, methods};
use heedful_lab::study::{Features, Source, StudyError};
use heedful_lab::voice::{Analysis, Collected, Finding, Recording, Rows, VoiceError};
use pyo3::prelude::*;

use crate::errors::{invalid, of_audio, require};
use crate::interrupt::interruptible;
use crate::search::counted_from_one;

/// The columns and the rows as JSON, their provenance, and what their user should know.
type Measured = (String, String, Vec<String>);

fn parse(analysis: &str, channel: Option<u16>) -> PyResult<Analysis> {
    Ok(Analysis { channel: counted_from_one(channel)?, ..serde_json::from_str(analysis).map_err(invalid)? })
}

fn of_voice(error: VoiceError) -> PyErr {
    if let VoiceError::Audio(error) = error { of_audio(error) } else { invalid(error) }
}

/// `analysis` is an [`Analysis`] as JSON.
#[pyfunction]
pub fn voice(
    py: Python<'_>,
    source: PathBuf,
    annotations: Option<PathBuf>,
    analysis: &str,
    channel: Option<u16>,
    frames: bool,
) -> PyResult<Measured> {
    let (analysis, annotations) = (parse(analysis, channel)?, annotations.as_deref().map(require).transpose()?);
    interruptible(py, |cancel| {
        let mut found = Found::of(&[source]);
        let mut notes = Vec::from_iter(found.note());
        let recordings = Recording::found(&mut found, annotations).map_err(invalid)?;
        let recordings: Vec<Recording> = recordings.into_iter().collect::<Result<_, _>>().map_err(of_voice)?;
        analysis.check_needs(&recordings).map_err(invalid)?;
        let provenance = analysis.provenance("voice", &recordings);
        let mut rows = Rows::new(Collected::default(), frames, Stamp::new(&provenance, &found))?;
        analysis.run(&recordings, cancel, |index, finding| {
            let path = &recordings[index].path;
            match finding {
                Finding::Vocalization { kind, measured } => Ok(rows.add(path, &kind, &measured)?),
                Finding::Done(summary) => {
                    notes.extend(summary.remarks().map(|note| format!("{}: {note}", path.display())));
                    Ok(rows.end(path, summary.frames)?)
                }
                Finding::Failed(error) => Err(of_voice(error)),
            }
        })?;
        Ok((serde_json::to_string(&rows.into_sink()).map_err(invalid)?, provenance.to_string(), notes))
    })
}

/// `columns` name the participant and the label.
#[pyfunction]
pub fn features(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    annotations: Option<PathBuf>,
    analysis: &str,
    channel: Option<u16>,
    child_only: bool,
    columns: (String, String),
) -> PyResult<Measured> {
    let (analysis, (participant_column, label_column)) = (parse(analysis, channel)?, columns);
    let source = Source { analysis, child_only, participant_column, label_column, ..Source::default() };
    paths.iter().chain(&annotations).try_for_each(|path| require(path).map(drop))?;
    interruptible(py, |cancel| match source.features(&paths, annotations.as_deref(), cancel) {
        Ok(Features { table, notes, provenance }) => {
            Ok((serde_json::to_string(&table).map_err(invalid)?, provenance.to_string(), notes))
        }
        Err(StudyError::Voice(error)) => Err(of_voice(error)),
        Err(error) => Err(invalid(error)),
    })
}

#[pyfunction]
pub fn methods_of_file(path: PathBuf) -> PyResult<String> {
    Ok(methods(&Provenance::read(require(&path)?).map_err(invalid)?))
}

#[pyfunction]
pub fn methods_of_text(text: &str) -> String {
    methods(&Provenance::all_in(text))
}

/// The JSON export, and each table's columns.
#[pyfunction]
pub fn journal(
    py: Python<'_>,
    path: PathBuf,
    first_day: Option<&str>,
    last_day: Option<&str>,
) -> PyResult<(String, BTreeMap<&'static str, Vec<&'static str>>)> {
    let [from, to] = [first_day, last_day].map(|day| day.map(str::parse).transpose().map_err(invalid));
    let (period, path) = (Period { from: from?, to: to? }, require(&path)?);
    let export = py.detach(|| Journal::open_existing(path)?.export_json(period)).map_err(invalid)?;
    Ok((export, Table::ALL.map(|table| (table.name(), table.columns().collect())).into()))
}
