//! The way from a mouth to a file: a room, a microphone's colour, and a limit on bandwidth.

use std::sync::Arc;

use rand::RngExt;
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::{RATE, add, gain, log_uniform, rumble, scale};
use crate::Rng;

/// One way. The default changes nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filter {
    /// Which room, and its share of the amplitude; the rest arrives directly.
    pub room: Option<(usize, f32)>,
    /// The gain in decibels at 62 Hz and at each octave above, up to 8 kHz.
    pub colour_db: [f32; 8],
    /// Where the sound stops, as in a recording at a lower sample rate.
    pub bandwidth_hz: Option<f32>,
}

/// Applies [`Filter`]s to sounds up to a fixed length.
pub struct Channel {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    rooms: Vec<Vec<Complex32>>,
}

impl Channel {
    /// For sounds of at most `length` samples, in rooms with these impulse responses.
    pub fn new(length: usize, rooms: &[Vec<f32>]) -> Self {
        let size = (length + rooms.iter().map(Vec::len).max().unwrap_or(0) + 1024).next_power_of_two();
        let mut planner = RealFftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
        let mut channel = Self { forward, inverse, rooms: Vec::new() };
        for room in rooms {
            // From the direct sound on, so that it lines up with the dry share; and with unit energy.
            let loudest = room.iter().fold(0.0, |loudest: f32, sample| loudest.max(sample.abs()));
            let room = &room[room.iter().position(|sample| sample.abs() >= loudest / 2.0).unwrap_or(0)..];
            let norm = heedful::features::dot(room, room).sqrt().max(1e-9);
            channel.rooms.push(channel.spectrum(room).into_iter().map(|value| value / norm).collect());
        }
        channel
    }

    /// How many rooms there are.
    pub fn rooms(&self) -> usize {
        self.rooms.len()
    }

    fn spectrum(&self, sound: &[f32]) -> Vec<Complex32> {
        let (mut input, mut spectrum) = (self.forward.make_input_vec(), self.forward.make_output_vec());
        input[..sound.len()].copy_from_slice(sound);
        self.forward.process(&mut input, &mut spectrum).expect("the sizes are the plan's");
        spectrum
    }

    /// Filters in place; the reverberation past the end is lost.
    pub fn apply(&self, sound: &mut [f32], filter: &Filter) {
        let mut spectrum = self.spectrum(sound);
        if let Some((room, wet)) = filter.room {
            spectrum.iter_mut().zip(&self.rooms[room]).for_each(|(value, room)| *value *= room * wet + (1.0 - wet));
        }
        let size = self.forward.len();
        let response = |bin: usize| filter.response(bin as f32 * RATE / size as f32) / size as f32;
        let piece = (size / 1024).max(1);
        for (index, values) in spectrum.chunks_mut(piece).enumerate() {
            let (from, to) = (response(index * piece), response((index + 1) * piece));
            let slope = (to - from) / piece as f32;
            values.iter_mut().enumerate().for_each(|(n, value)| *value *= from + slope * n as f32);
        }
        (spectrum[0].im, spectrum[size / 2].im) = (0.0, 0.0);
        let mut output = self.inverse.make_output_vec();
        self.inverse.process(&mut spectrum, &mut output).expect("the end bins are real");
        sound.copy_from_slice(&output[..sound.len()]);
    }
}

/// The impulse response of a made-up room: the direct sound, a few early reflections, and a tail that grows duller.
pub fn room(rng: &mut Rng) -> Vec<f32> {
    let (length, decay_seconds) = ((0.75 * RATE) as usize, log_uniform(rng, [0.15, 1.2]));
    let mut response = vec![0.0; length];
    for (pole, faster) in [(0.0, rng.random_range(1.0..2.0)), (0.8, 1.0)] {
        let mut tail = rumble(length, pole, rng);
        let decay_db = -60.0 * faster / (decay_seconds * RATE);
        tail.iter_mut().enumerate().for_each(|(n, sample)| *sample *= gain(decay_db * n as f32));
        add(&mut response[rng.random_range(16..160)..], &tail, 1.0);
    }
    let (energy, direct_db) = (heedful::features::dot(&response, &response), rng.random_range(-14.0..4.0));
    scale(&mut response, gain(-direct_db) / energy.sqrt());
    response[0] = 1.0;
    for _ in 0..6 {
        response[rng.random_range(16..400)] += rng.random_range(-0.6..0.6);
    }
    response
}

impl Filter {
    /// The same way through a door or a wall, which takes 3 to 12 dB from each octave above a corner.
    pub fn behind_a_wall(self, rng: &mut Rng) -> Self {
        let (corner_hz, slope_db) = (log_uniform(rng, [250.0, 1_200.0]), rng.random_range(3.0..12.0));
        self.turned_down(|hz| slope_db * (1.0 + (hz / corner_hz).powi(2)).log2() / 2.0)
    }

    /// The same way from a small loudspeaker, which has no bass.
    pub fn from_a_loudspeaker(self, rng: &mut Rng) -> Self {
        let corner_hz = log_uniform(rng, [80.0, 600.0]);
        self.turned_down(|hz| 10.0 * (1.0 + (corner_hz / hz).powi(4)).log10())
    }

    fn turned_down(self, loss_db: impl Fn(f32) -> f32) -> Self {
        let colour_db = std::array::from_fn(|octave| self.colour_db[octave] - loss_db(62.5 * (1 << octave) as f32));
        Self { colour_db, ..self }
    }

    fn response(&self, hz: f32) -> f32 {
        let octave = (hz / 62.5).log2().clamp(0.0, 6.999);
        let (below, above) = (self.colour_db[octave as usize], self.colour_db[octave as usize + 1]);
        let beyond = self.bandwidth_hz.map_or(0.0, |limit| ((hz / limit - 0.9) / 0.15).clamp(0.0, 1.0));
        gain(below + (above - below) * octave.fract() - 70.0 * beyond * beyond)
    }
}
