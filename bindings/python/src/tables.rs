//! Voice measures and journals, as JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use heedful::journal::{Journal, Period, Table};
use heedful_lab::audio::Found;
use heedful_lab::provenance::{Provenance, Stamp, methods};
use heedful_lab::study::Source;
use heedful_lab::voice::{Analysis, Collected, Finding, Job, Plan, Recording, Rows, VoiceError, VoiceType};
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
    let (mut analysis, annotations) = (parse(analysis, channel)?, annotations.as_deref().map(require).transpose()?);
    analysis.all_voices |= frames;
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
                Finding::Vocalization { kind, typed, measured } => Ok(rows.add(path, &kind, typed, &measured)?),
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

/// A table that is still to be made.
#[pyclass(name = "Plan", module = "heedful._native")]
pub struct Planned(Option<Plan>);

/// Lets `?` raise the right exception within a plan's run.
struct Raised(PyErr);

impl From<VoiceError> for Raised {
    fn from(error: VoiceError) -> Self {
        Self(of_voice(error))
    }
}

impl From<std::io::Error> for Raised {
    fn from(error: std::io::Error) -> Self {
        Self(error.into())
    }
}

#[pymethods]
impl Planned {
    /// `columns` name the participant and the label.
    #[staticmethod]
    fn features(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        annotations: Option<PathBuf>,
        analysis: &str,
        channel: Option<u16>,
        columns: (String, String),
    ) -> PyResult<Self> {
        let (analysis, (participant_column, label_column)) = (parse(analysis, channel)?, columns);
        let source = Source { analysis, participant_column, label_column, ..Source::default() };
        paths.iter().chain(&annotations).try_for_each(|path| require(path).map(drop))?;
        Ok(Self(Some(py.detach(|| source.features(&paths, annotations.as_deref())).map_err(of_voice)?)))
    }

    #[staticmethod]
    fn summaries(py: Python<'_>, paths: Vec<PathBuf>, channel: Option<u16>, by_hour: bool) -> PyResult<Self> {
        let analysis = Analysis { channel: counted_from_one(channel)?, ..Analysis::default() };
        paths.iter().try_for_each(|path| require(path).map(drop))?;
        Ok(Self(Some(py.detach(|| Plan::summaries(&analysis, Found::of(&paths), by_hour)).map_err(of_voice)?)))
    }

    /// Takes the jobs out, for [`run_job`]. What is left gives the table without rows.
    fn take_jobs(&mut self) -> PyResult<Vec<String>> {
        let jobs = self.0.iter_mut().flat_map(|plan| std::mem::take(&mut plan.jobs));
        jobs.map(|job| serde_json::to_string(&job).map_err(invalid)).collect()
    }

    fn run(&mut self, py: Python<'_>) -> PyResult<Measured> {
        let plan = self.0.take().ok_or_else(|| invalid("the plan has run"))?;
        interruptible(py, |cancel| {
            let (mut table, mut notes, provenance) = (Collected::default(), Vec::new(), plan.provenance.to_string());
            plan.run(&mut table, cancel, |note| notes.push(note)).map_err(|Raised(error)| error)?;
            Ok((serde_json::to_string(&table).map_err(invalid)?, provenance, notes))
        })
    }
}

/// Its rows and notes, as JSON.
#[pyfunction]
pub fn run_job(py: Python<'_>, job: &str) -> PyResult<String> {
    let job: Job = serde_json::from_str(job).map_err(invalid)?;
    interruptible(py, |cancel| serde_json::to_string(&job.run(cancel).map_err(of_voice)?).map_err(invalid))
}

#[pyfunction]
pub fn models() -> String {
    format!("{} {}", VoiceType::model_hash(), heedful::Model::embedded().hash())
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
