//! Pitch shift, time stretch and formant shift, each apart from the others; and breath.

use std::cell::RefCell;
use std::f32::consts::PI;
use std::sync::LazyLock;

use heedful::features::dot;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType, WindowFunction};

use super::{STEP_SAMPLES, add, white_noise};
use crate::Rng;

const FRAME: usize = 512;
const HOP: usize = FRAME / 2;

/// Its squares at half overlap sum to 1.
static SINE_WINDOW: LazyLock<[f32; FRAME]> =
    LazyLock::new(|| std::array::from_fn(|n| (PI * (n as f32 + 0.5) / FRAME as f32).sin()));

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default();
}

/// Factors by which a voice changes; 1 leaves a thing as it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Warp {
    /// The fundamental frequency.
    pub pitch: f32,
    /// The resonances. Below 1 is a longer vocal tract.
    pub formants: f32,
    /// The pace. Below 1 makes the sound longer.
    pub tempo: f32,
}

impl Warp {
    /// Playing faster or slower, which moves all three together and leaves no artefacts.
    pub fn speed(factor: f32) -> Self {
        Self { pitch: factor, formants: factor, tempo: factor }
    }

    /// The changed sound.
    pub fn apply(&self, sound: &[f32]) -> Vec<f32> {
        let mut sound =
            if self.pitch == 1.0 || sound.is_empty() { sound.to_vec() } else { resample(sound, self.pitch) };
        if self.tempo != self.pitch {
            sound = stretch(&sound, self.tempo / self.pitch);
        }
        if self.formants != self.pitch {
            sound = shift_formants(&sound, self.formants / self.pitch);
        }
        sound
    }
}

fn resample(sound: &[f32], speed: f32) -> Vec<f32> {
    let sinc = SincInterpolationParameters::new(16, WindowFunction::Hann)
        .oversampling_factor(128)
        .interpolation(SincInterpolationType::Nearest);
    let mut resampler = Async::new_sinc(1.0 / f64::from(speed), 1.0, &sinc, 2048, 1, FixedAsync::Input)
        .expect("the speed is above zero");
    let input = InterleavedSlice::new(sound, 1, sound.len()).expect("the length is the slice's own");
    resampler.process_all(&input, sound.len(), None).expect("there is one channel").take_data()
}

/// Overlap-add in which each piece is moved a little, to where it best continues the last (WSOLA).
fn stretch(sound: &[f32], tempo: f32) -> Vec<f32> {
    /// Half the period of a low voice.
    const SEARCH: usize = 64;
    let length = (sound.len() as f32 / tempo) as usize;
    let padded = [&[0.0; HOP + SEARCH], sound, &vec![0.0; (FRAME as f32 * (2.0 + tempo)) as usize + SEARCH]].concat();
    let mut output = vec![0.0; length + 2 * FRAME];
    let mut previous = None;
    for place in (0..length + HOP).step_by(HOP) {
        let nominal = (place as f32 * tempo) as usize + SEARCH;
        let start = previous.map_or(nominal, |previous: usize| {
            let natural = &padded[previous + HOP..][..HOP];
            let fit = |start: usize| (dot(natural, &padded[start..][..HOP]), start);
            let best = |a: &(f32, usize), b: &(f32, usize)| a.0.total_cmp(&b.0);
            (nominal - SEARCH..nominal + SEARCH).map(fit).max_by(best).map_or(nominal, |(_, start)| start)
        });
        for ((sum, sample), weight) in output[place..].iter_mut().zip(&padded[start..]).zip(&*SINE_WINDOW) {
            *sum += sample * weight * weight;
        }
        previous = Some(start);
    }
    output[HOP..HOP + length].to_vec()
}

/// Moves each frame's spectral envelope by `factor`, and leaves its harmonics where they are.
fn shift_formants(sound: &[f32], factor: f32) -> Vec<f32> {
    /// No frequency gains more than 18 dB, or the noise above a recording's bandwidth would become loud.
    const MOST_GAIN: f32 = 8.0;
    change_spectra(sound, |spectrum, envelope| {
        for (bin, value) in spectrum.iter_mut().enumerate() {
            let source = ((bin as f32 / factor + 0.5) as usize).min(HOP);
            *value *= (envelope[source] / envelope[bin]).min(MOST_GAIN);
        }
    })
}

/// The voice with this `share` of its amplitude turned to breath: noise under the same envelope. At 1 it is a whisper.
pub fn breathy(sound: &[f32], share: f32, rng: &mut Rng) -> Vec<f32> {
    change_spectra(sound, |spectrum, envelope| {
        let noise = white_noise(2 * HOP, rng);
        for ((value, level), noise) in spectrum[..HOP].iter_mut().zip(envelope).zip(noise.as_chunks::<2>().0).skip(1) {
            *value = *value * (1.0 - share) + Complex32::new(noise[0], noise[1]) * share * level;
        }
    })
}

/// Whether a sound holds a voice as high as a cry's, 250 to 1,000 Hz, for 0.2 s on end.
pub fn has_high_voice(sound: &[f32]) -> bool {
    // The difference of neighbours, so that rumble does not look periodic.
    let edges: Vec<f32> = sound.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_voiced = |piece: &[f32]| {
        let (head, mut dipped) = (&piece[..STEP_SAMPLES / 2], false);
        (1..=64).any(|lag| {
            let later = &piece[lag..][..head.len()];
            let correlation = dot(head, later) / (dot(head, head) * dot(later, later)).sqrt().max(1e-9);
            dipped |= correlation < 0.0;
            dipped && lag >= 16 && correlation > 0.6
        })
    };
    let voiced: Vec<bool> = edges.chunks_exact(STEP_SAMPLES).map(is_voiced).collect();
    voiced.windows(5).any(|run| run.iter().all(|voiced| *voiced))
}

/// Lets `change` alter each frame's spectrum, given its smoothed magnitudes.
fn change_spectra(sound: &[f32], mut change: impl FnMut(&mut [Complex32], &[f32; HOP + 1])) -> Vec<f32> {
    /// In bins; applied twice it smooths over a kilohertz, which is wider than the harmonics of a cry lie apart.
    const SMOOTHING: usize = 8;
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|planner| (planner.plan_fft_forward(FRAME), planner.plan_fft_inverse(FRAME)));
    let (mut spectrum, mut scratch) = (forward.make_output_vec(), inverse.make_scratch_vec());
    let (padded, window) = ([&[0.0; HOP], sound, &[0.0; FRAME]].concat(), &*SINE_WINDOW);
    let mut output = vec![0.0; padded.len()];
    for place in (0..sound.len() + HOP).step_by(HOP) {
        let mut frame = *window;
        frame.iter_mut().zip(&padded[place..]).for_each(|(weight, sample)| *weight *= sample);
        forward.process_with_scratch(&mut frame, &mut spectrum, &mut scratch).expect("the sizes are the plan's");
        let mut envelope = [0.0; HOP + 1];
        envelope.iter_mut().zip(&spectrum).for_each(|(level, value)| *level = value.norm_sqr().sqrt());
        for _ in 0..2 {
            let mut wide = [0.0; HOP + 1 + 2 * SMOOTHING];
            wide[SMOOTHING..][..=HOP].copy_from_slice(&envelope);
            envelope.fill(1e-9);
            (0..=2 * SMOOTHING).for_each(|shift| add(&mut envelope, &wide[shift..], 1.0 / (2 * SMOOTHING + 1) as f32));
        }
        change(&mut spectrum, &envelope);
        inverse.process_with_scratch(&mut spectrum, &mut frame, &mut scratch).expect("the end bins are real");
        for ((sum, sample), weight) in output[place..].iter_mut().zip(frame).zip(window) {
            *sum += sample * weight / FRAME as f32;
        }
    }
    output[HOP..HOP + sound.len()].to_vec()
}
