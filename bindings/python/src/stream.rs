//! A detector for audio that comes piece by piece.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use heedful::{Detector, DetectorEvent, Episode};
use heedful_lab::audio::Mixer;
use heedful_lab::detect::EpisodeRow;
use pyo3::prelude::*;

use crate::errors::{invalid, of_search};
use crate::samples::{Array, Width, whole};
use crate::search::Search;

/// How many stretches pass between two looks for Ctrl-C.
const CHECK_EVERY: usize = 1024;

#[pyclass(frozen, module = "heedful._native")]
pub struct Stream {
    rate: u32,
    width: Width,
    state: Mutex<State>,
}

struct State {
    detector: Detector,
    mixer: Mixer,
    /// Those that have not been handed over. A call that fails leaves them for the next.
    ended: Vec<Episode>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(search: &Search, rate: f64) -> PyResult<Self> {
        let rate = whole(rate)?;
        let (detector, mixer) = (search.0.detector(rate).map_err(of_search)?, Mixer::new(search.0.channel));
        Ok(Self { rate, width: Width::default(), state: Mutex::new(State { detector, mixer, ended: Vec::new() }) })
    }

    fn push(&self, array: &Bound<'_, PyAny>) -> PyResult<String> {
        let borrowed = Array::borrow(array)?;
        let samples = borrowed.samples(&self.width)?;
        self.with(array.py(), |State { detector, mixer, ended }| {
            let (mut events, mut stretches) = (Vec::new(), 0);
            samples.stream(mixer, self.rate, |mono| {
                detector.push(mono, &mut events).map_err(invalid)?;
                ended.extend(events.drain(..).filter_map(DetectorEvent::into_ended));
                stretches += 1;
                if stretches % CHECK_EVERY == 0 { Python::attach(|py| py.check_signals()) } else { Ok(()) }
            })?;
            rows(ended.drain(..))
        })
    }

    fn gap(&self, py: Python<'_>, seconds: f64) -> PyResult<String> {
        let (lost, mut events) = (Duration::try_from_secs_f64(seconds).map_err(invalid)?, Vec::new());
        self.with(py, |State { detector, ended, .. }| {
            detector.gap(lost, &mut events);
            rows(ended.drain(..).chain(events.into_iter().filter_map(DetectorEvent::into_ended)))
        })
    }

    /// No row, or one.
    fn open_episode(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |state| rows(state.detector.open_episode().into_iter()))
    }

    fn position(&self, py: Python<'_>) -> f64 {
        self.with(py, |state| state.detector.position().as_secs_f64())
    }
}

impl Stream {
    /// Waits for the lock without the interpreter's, which another holder may need.
    fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut State) -> T + Send) -> T {
        py.detach(|| work(&mut self.state.lock().expect("nothing panics under this lock")))
    }
}

fn rows(episodes: impl Iterator<Item = Episode>) -> PyResult<String> {
    serde_json::to_string(&episodes.map(|episode| EpisodeRow::new(Path::new(""), &episode)).collect::<Vec<_>>())
        .map_err(invalid)
}
