//! Heedful's errors as Python's own: the system's as `OSError`, and bad input as `ValueError`.

use std::fmt::Display;
use std::io;
use std::path::Path;

use heedful_lab::audio::{AudioError, Cause};
use heedful_lab::detect::DetectError;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Raises `FileNotFoundError` or the like, unless there is such a file.
pub fn require(path: &Path) -> PyResult<&Path> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
    Ok(path.metadata().map(|_| path).map_err(named)?)
}

pub fn of_audio(error: AudioError) -> PyErr {
    match &error.cause {
        Cause::Io(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
        Cause::NoFfmpeg | Cause::Interrupted => PyRuntimeError::new_err(error.to_string()),
        _ => invalid(error),
    }
}

pub fn of_search(error: DetectError) -> PyErr {
    if let DetectError::Audio(error) = error { of_audio(error) } else { invalid(error) }
}

/// The variant of an enum that has this name.
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(invalid)
}
