//! Searches files and arrays.

use std::num::NonZeroU16;
use std::path::PathBuf;

use heedful::{Model, Profile, SoundClass};
use heedful_lab::archive::Scanned;
use heedful_lab::audio::Mixer;
use heedful_lab::detect::{self, DetectError, FileRow, IncidentRow, Scanner, Summary, Tracks};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::errors::{invalid, named, of_search, require};
use crate::interrupt::interruptible;
use crate::samples::{Array, Width, whole};

/// The rows as JSON, the scores, and for each second its start and end, its classes and its embedding.
type Found<'py> = (String, Bound<'py, PyArray1<f32>>, Matrix<'py, f64>, Matrix<'py, f32>, Matrix<'py, f32>);
type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

/// A model with its settings.
#[pyclass(frozen, module = "heedful._native")]
pub struct Search(pub detect::Search);

#[pymethods]
impl Search {
    #[new]
    fn new(
        sensitivity: &str,
        model: Option<PathBuf>,
        profile: Option<PathBuf>,
        channel: Option<u16>,
    ) -> PyResult<Self> {
        let model =
            model.map_or_else(|| Ok(Model::embedded()), |path| Model::load(require(&path)?).map_err(invalid))?;
        let profile = profile.map(|path| Profile::open(require(&path)?, &model).map_err(invalid)).transpose()?;
        let (sensitivity, channel) = (named(sensitivity)?, counted_from_one(channel)?);
        Ok(Self(detect::Search { profile, sensitivity, channel, ..detect::Search::new(model) }))
    }

    /// What its user should know of the profile.
    fn note(&self) -> Option<String> {
        self.0.profile.as_ref()?.problem().map(|problem| problem.to_string())
    }

    fn provenance(&self) -> String {
        self.0.provenance().to_string()
    }

    fn file<'py>(&self, py: Python<'py>, path: PathBuf) -> PyResult<Found<'py>> {
        let search = self.with_tracks();
        self.found(py, interruptible(py, |cancel| search.recording(&path, cancel, &|_| ()).map_err(of_search))?)
    }

    fn array<'py>(&self, array: &Bound<'py, PyAny>, rate: f64) -> PyResult<Found<'py>> {
        let rate = whole(rate)?;
        self.0.detector(rate).map_err(of_search)?;
        let (borrowed, search) = (Array::borrow(array)?, self.with_tracks());
        let samples = borrowed.samples(&Width::default())?;
        let summary = interruptible(array.py(), |cancel| {
            let mut scanner = Scanner::new(&search, PathBuf::new()).map_err(of_search)?;
            samples.stream(&mut Mixer::new(search.channel), rate, |mono| match cancel.is_cancelled() {
                true => Err(invalid("the search was stopped")),
                false => scanner.push(mono, rate, &|_| ()).map_err(of_search),
            })?;
            Ok(scanner.finish(&|_| ()))
        })?;
        self.found(array.py(), summary)
    }

    /// One recording's result for an archive, whatever is wrong with it.
    fn scan(&self, py: Python<'_>, path: PathBuf) -> PyResult<String> {
        interruptible(py, |cancel| serde_json::to_string(&Scanned::of(&self.0, &path, cancel)).map_err(invalid))
    }

    /// The result of a recording whose worker was lost.
    fn lost(&self, path: PathBuf, cause: String) -> PyResult<String> {
        serde_json::to_string(&Scanned::failed(&self.0, &path, &DetectError::Unfinished(cause))).map_err(invalid)
    }
}

pub fn counted_from_one(channel: Option<u16>) -> PyResult<Option<NonZeroU16>> {
    channel.map(|channel| NonZeroU16::new(channel).ok_or_else(|| invalid("channels are counted from 1"))).transpose()
}

impl Search {
    fn with_tracks(&self) -> detect::Search {
        detect::Search { keeps_tracks: true, ..self.0.clone() }
    }

    fn found<'py>(&self, py: Python<'py>, summary: Summary) -> PyResult<Found<'py>> {
        let (file, episodes) = (FileRow::new(&summary, &self.0.model), summary.rows());
        // As text straight away, since a JSON value would widen each `f32` and show its noise.
        let rows =
            serde_json::to_string(&(file, &episodes, IncidentRow::all(&episodes), self.reported())).map_err(invalid)?;
        let Tracks { scores, sounds } = summary.tracks.unwrap_or_default();
        let times = sounds.iter().flat_map(|sound| [sound.start.as_secs_f64(), sound.end.as_secs_f64()]).collect();
        let classes = sounds.iter().flat_map(|sound| sound.classes).collect();
        let embeddings = sounds.iter().map(|sound| &sound.embedding[..]).collect::<Vec<_>>().concat();
        Ok((
            rows,
            PyArray1::from_vec(py, scores),
            PyArray1::from_vec(py, times).reshape([sounds.len(), 2])?,
            PyArray1::from_vec(py, classes).reshape([sounds.len(), SoundClass::ALL.len()])?,
            PyArray1::from_vec(py, embeddings).reshape([sounds.len(), self.0.model.parts().network.width()])?,
        ))
    }

    fn reported(&self) -> Vec<SoundClass> {
        self.0.model.parts().reported.iter().map(|(class, _)| *class).collect()
    }
}
