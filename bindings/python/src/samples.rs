//! Reads a NumPy array where it lies, a short stretch at a time.

use std::sync::OnceLock;

use heedful_lab::audio::Mixer;
use numpy::ndarray::{ArrayView2, ArrayViewD, Axis};
use numpy::{Element, PyReadonlyArrayDyn};
use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;

use crate::errors::invalid;

const FRAMES_AT_ONCE: usize = 4096;
const MOST_CHANNELS: usize = 64;
/// Floats may pass full scale a little. Beyond this they are integers' values, and would be heard as clipping.
const LOUDEST: f32 = 64.0;

/// A rate may be a float, as it comes from MATLAB files and from division.
pub fn whole(rate: f64) -> PyResult<u32> {
    let cause = || invalid(format!("the rate must be a whole number of hertz, not {rate}"));
    Some(rate as u32).filter(|whole| f64::from(*whole) == rate).ok_or_else(cause)
}

/// How many bits the samples in an `int32` or `int64` array have. A stream keeps what its first sound showed.
#[derive(Default)]
pub struct Width(OnceLock<u32>);

impl Width {
    /// Readers shift narrower samples up to 32 bits, which leaves the lowest byte empty. `astype` does not.
    fn full_scale<T: Copy + Into<i64>>(&self, py: Python<'_>, view: &ArrayView2<T>) -> PyResult<f32> {
        let (peak, any) = view.fold((0, 0), |(peak, any), sample| {
            let sample: i64 = (*sample).into();
            (sample.unsigned_abs().max(peak), any | sample)
        });
        let fits = |bits: u32| peak <= 1 << (bits - 1);
        let bits = match self.0.get() {
            Some(bits) => *bits,
            // Silence, or too little sound to tell.
            None if any & 0xff == 0 && fits(16) => 32,
            None if any & 0xff == 0 || !fits(24) => *self.0.get_or_init(|| 32),
            None if fits(16) => {
                let note = c"these integers fit in 16 bits, so they are taken for 16-bit samples; pass int16 or floats";
                PyErr::warn(py, &py.get_type::<PyUserWarning>(), note, 2)?;
                *self.0.get_or_init(|| 16)
            }
            None => 16,
        };
        match fits(bits) {
            true => Ok(2f32.powi(bits as i32 - 1)),
            false => Err(invalid(format!(
                "integers up to {peak} do not show their full scale; divide them by it, and pass floats"
            ))),
        }
    }
}

/// A borrowed array.
pub enum Array<'py> {
    F32(PyReadonlyArrayDyn<'py, f32>),
    F64(PyReadonlyArrayDyn<'py, f64>),
    U8(PyReadonlyArrayDyn<'py, u8>),
    I8(PyReadonlyArrayDyn<'py, i8>),
    I16(PyReadonlyArrayDyn<'py, i16>),
    I32(PyReadonlyArrayDyn<'py, i32>),
    I64(PyReadonlyArrayDyn<'py, i64>),
}

/// Its frames by its channels, and the full scale of wide integers.
pub enum Samples<'a> {
    F32(ArrayView2<'a, f32>),
    F64(ArrayView2<'a, f64>),
    U8(ArrayView2<'a, u8>),
    I8(ArrayView2<'a, i8>),
    I16(ArrayView2<'a, i16>),
    I32(ArrayView2<'a, i32>, f32),
    I64(ArrayView2<'a, i64>, f32),
}

impl<'py> Array<'py> {
    pub fn borrow(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        (array.extract().map(Self::F32))
            .or_else(|_| array.extract().map(Self::F64))
            .or_else(|_| array.extract().map(Self::I16))
            .or_else(|_| array.extract().map(Self::I32))
            .or_else(|_| array.extract().map(Self::I64))
            .or_else(|_| array.extract().map(Self::U8))
            .or_else(|_| array.extract().map(Self::I8))
            .map_err(|_| PyTypeError::new_err("samples must be an array of float32, float64, uint8 or signed integers"))
    }

    pub fn samples(&self, width: &Width) -> PyResult<Samples<'_>> {
        Ok(match self {
            Self::F32(array) => Samples::F32(by_frame(array)?),
            Self::F64(array) => Samples::F64(by_frame(array)?),
            Self::U8(array) => Samples::U8(by_frame(array)?),
            Self::I8(array) => Samples::I8(by_frame(array)?),
            Self::I16(array) => Samples::I16(by_frame(array)?),
            Self::I32(array) => Samples::I32(by_frame(array)?, width.full_scale(array.py(), &by_frame(array)?)?),
            Self::I64(array) => Samples::I64(by_frame(array)?, width.full_scale(array.py(), &by_frame(array)?)?),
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
            Self::U8(view) => stretches(view, |sample| f32::from(sample) / 128.0 - 1.0, &mut mix),
            Self::I8(view) => stretches(view, |sample| f32::from(sample) / 128.0, &mut mix),
            Self::I16(view) => stretches(view, |sample| f32::from(sample) / 32_768.0, &mut mix),
            Self::I32(view, full_scale) => stretches(view, |sample| sample as f32 / full_scale, &mut mix),
            Self::I64(view, full_scale) => stretches(view, |sample| sample as f32 / full_scale, &mut mix),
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
