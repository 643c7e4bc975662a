//! Voice measures and journals, as JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use heedful::journal::{Journal, Period, Table};
use heedful_lab::audio::Found;
use heedful_lab::voice::{Analysis, Cell, Finding, Recording, Rows, VoiceError};
use pyo3::prelude::*;

use crate::errors::{invalid, of_audio, require};
use crate::interrupt::interruptible;
use crate::search::counted_from_one;

/// The header and the rows, and what their user should know. `analysis` is an [`Analysis`] as JSON.
#[pyfunction]
pub fn voice(
    py: Python<'_>,
    source: PathBuf,
    annotations: Option<PathBuf>,
    analysis: &str,
    channel: Option<u16>,
    frames: bool,
) -> PyResult<(String, Vec<String>)> {
    let analysis = Analysis { channel: counted_from_one(channel)?, ..serde_json::from_str(analysis).map_err(invalid)? };
    let annotations = annotations.as_deref().map(require).transpose()?;
    analysis.check_needs(annotations).map_err(invalid)?;
    interruptible(py, |cancel| {
        let found = Found::of(&[source]);
        let mut notes = Vec::from_iter(found.note());
        let paths = found.recordings.into_iter().collect::<Result<_, _>>().map_err(of_audio)?;
        let recordings: Vec<Recording> =
            Recording::all(paths, annotations).and_then(Result::from_iter).map_err(invalid)?;
        let mut rows = Rows::new(Vec::<Vec<Cell>>::new(), frames)?;
        analysis.run(&recordings, cancel, |index, finding| {
            let path = &recordings[index].path;
            match finding {
                Finding::Vocalization { kind, measured } => Ok(rows.add(path, &kind, &measured)?),
                Finding::Done(summary) => {
                    notes.extend(summary.remarks().map(|note| format!("{}: {note}", path.display())));
                    Ok(rows.end(path, summary.frames)?)
                }
                Finding::Failed(VoiceError::Audio(error)) => Err(of_audio(error)),
                Finding::Failed(error) => Err(invalid(error)),
            }
        })?;
        Ok((serde_json::to_string(&rows.into_sink()).map_err(invalid)?, notes))
    })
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
