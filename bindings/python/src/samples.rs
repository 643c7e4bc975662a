//! Reads a NumPy array where it lies, a short stretch at a time.

use heedful_lab::audio::Mixer;
use numpy::ndarray::{ArrayView2, ArrayViewD, Axis};
use numpy::{Element, PyReadonlyArrayDyn};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::errors::invalid;

const FRAMES_AT_ONCE: usize = 4096;
const MOST_CHANNELS: usize = 64;
/// Floats may pass full scale a little. Beyond this they are integers' values, and would be heard as clipping.
const LOUDEST: f32 = 64.0;

/// A borrowed array.
pub enum Array<'py> {
    F32(PyReadonlyArrayDyn<'py, f32>),
    F64(PyReadonlyArrayDyn<'py, f64>),
    I16(PyReadonlyArrayDyn<'py, i16>),
    I32(PyReadonlyArrayDyn<'py, i32>),
}

/// Its frames by its channels.
pub enum Samples<'a> {
    F32(ArrayView2<'a, f32>),
    F64(ArrayView2<'a, f64>),
    I16(ArrayView2<'a, i16>),
    I32(ArrayView2<'a, i32>),
}

impl<'py> Array<'py> {
    pub fn borrow(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        let floats = || array.extract().map(Self::F32).or_else(|_| array.extract().map(Self::F64));
        let any = floats().or_else(|_| array.extract().map(Self::I16)).or_else(|_| array.extract().map(Self::I32));
        any.map_err(|_| PyTypeError::new_err("samples must be an array of float32, float64, int16 or int32"))
    }

    pub fn samples(&self) -> PyResult<Samples<'_>> {
        Ok(match self {
            Self::F32(array) => Samples::F32(by_frame(array)?),
            Self::F64(array) => Samples::F64(by_frame(array)?),
            Self::I16(array) => Samples::I16(by_frame(array)?),
            Self::I32(array) => Samples::I32(by_frame(array)?),
        })
    }
}

/// soundfile puts the channels last, and librosa and PyTorch first, so they are the axis that is short enough.
fn by_frame<'a, T: Element>(array: &'a PyReadonlyArrayDyn<'_, T>) -> PyResult<ArrayView2<'a, T>> {
    let view: ArrayViewD<'a, T> = array.as_array();
    let view = match *view.shape() {
        [_] => view.insert_axis(Axis(1)),
        [_, 1..=MOST_CHANNELS] => view,
        [1..=MOST_CHANNELS, _] => view.reversed_axes(),
        ref shape => {
            return Err(invalid(format!(
                "samples of shape {shape:?} are neither mono nor up to {MOST_CHANNELS} channels"
            )));
        }
    };
    view.into_dimensionality().map_err(invalid)
}

impl Samples<'_> {
    /// Hands `sink` each stretch as mono, with full scale at 1.
    pub fn stream(&self, mixer: &mut Mixer, rate: u32, mut sink: impl FnMut(&[f32]) -> PyResult<()>) -> PyResult<()> {
        let mut mix = |planes: &[Vec<f32>]| {
            let mono = mixer.mix(planes, rate).map_err(invalid)?;
            // One wild sample is damage, so the level of the stretch decides.
            match mono.iter().step_by(16).filter(|sample| sample.abs() > LOUDEST).count() > mono.len() / 64 + 1 {
                true => Err(invalid("float samples must have full scale at 1; divide them, or pass them as integers")),
                false => sink(mono),
            }
        };
        match self {
            Self::F32(view) => stretches(view, |sample| sample, &mut mix),
            Self::F64(view) => stretches(view, |sample| sample as f32, &mut mix),
            Self::I16(view) => stretches(view, |sample| f32::from(sample) / 32_768.0, &mut mix),
            Self::I32(view) => stretches(view, |sample| sample as f32 / 2_147_483_648.0, &mut mix),
        }
    }
}

fn stretches<T: Copy>(
    view: &ArrayView2<T>,
    scale: impl Fn(T) -> f32,
    sink: &mut dyn FnMut(&[Vec<f32>]) -> PyResult<()>,
) -> PyResult<()> {
    let mut planes = vec![Vec::new(); view.ncols()];
    view.axis_chunks_iter(Axis(0), FRAMES_AT_ONCE).try_for_each(|stretch| {
        for (plane, channel) in planes.iter_mut().zip(stretch.columns()) {
            plane.clear();
            match channel.as_slice() {
                Some(samples) => plane.extend(samples.iter().copied().map(&scale)),
                None => plane.extend(channel.iter().copied().map(&scale)),
            }
        }
        sink(&planes)
    })
}
