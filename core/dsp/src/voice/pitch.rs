//! Pitch by Boersma's method (1993): each frame's autocorrelation, divided by its window's, offers a few pitches, and
//! the smoothest strong path through them is taken.

use super::RATE;
use super::spectrum::{Transforms, around, hann, vertex};

pub(super) const LOWEST_HZ: f32 = 60.0;
const HIGHEST_HZ: f32 = 1600.0;
/// Three periods of the lowest pitch.
const WINDOW: usize = 800;
/// Room for the window and the longest period.
const SIZE: usize = 1152;
/// A period at 1500 Hz is under eleven samples, so lags are looked at this much more finely.
const FINE: usize = 4;
const CANDIDATES: usize = 10;
/// A pitch that lasts fewer frames is the ringing of a formant or of a knock.
const LEAST_FRAMES: usize = 3;

/// The strength of "no pitch", and the share of the vocalization's peak below which that strength grows.
const VOICING: f32 = 0.4;
const SILENCE: f32 = 0.03;
/// What each octave lower costs, what a jump of an octave costs, and what the start or end of voicing costs.
const OCTAVE_COST: f32 = 0.02;
const JUMP_COST: f32 = 0.35;
const VOICING_COST: f32 = 0.14;

#[derive(Clone, Copy)]
struct Candidate {
    /// Above the lowest pitch; absent for "no pitch".
    octaves: Option<f32>,
    /// Its own at first, and then that of the best path to it.
    strength: f32,
    previous: usize,
}

pub(super) struct PitchTracker {
    window: Vec<f32>,
    window_correlation: Vec<f32>,
}

impl PitchTracker {
    pub fn new(transforms: &mut Transforms) -> Self {
        let window = hann(WINDOW);
        Self { window_correlation: autocorrelation(window.clone(), transforms), window }
    }

    /// The pitch at each of `centres`, which are 10 ms apart.
    pub fn track(&self, audio: &[f32], centres: &[usize], transforms: &mut Transforms) -> Vec<Option<f32>> {
        let (loudest, mut frames) = (peak(audio), Vec::<Vec<Candidate>>::with_capacity(centres.len()));
        for centre in centres {
            let mut candidates = self.candidates(around(audio, *centre, WINDOW), loudest, transforms);
            for candidate in &mut candidates {
                let arrive = |before: &Candidate| before.strength - cost(before.octaves, candidate.octaves);
                let (previous, strength) = frames.last().map_or((0, 0.0), |last| best(last.iter().map(arrive)));
                (candidate.previous, candidate.strength) = (previous, candidate.strength + strength);
            }
            frames.push(candidates);
        }
        let mut index = frames.last().map_or(0, |last| best(last.iter().map(|candidate| candidate.strength)).0);
        let mut pitches = vec![None; frames.len()];
        for (pitch, candidates) in pitches.iter_mut().zip(&frames).rev() {
            *pitch = candidates[index].octaves.map(|octaves| LOWEST_HZ * octaves.exp2());
            index = candidates[index].previous;
        }
        for run in pitches.chunk_by_mut(|a, b| a.is_some() == b.is_some()).filter(|run| run.len() < LEAST_FRAMES) {
            run.fill(None);
        }
        pitches
    }

    fn candidates(&self, segment: &[f32], loudest: f32, transforms: &mut Transforms) -> Vec<Candidate> {
        let mean = segment.iter().sum::<f32>() / WINDOW as f32;
        let windowed: Vec<f32> = segment.iter().zip(&self.window).map(|(x, weight)| (x - mean) * weight).collect();
        let presence = peak(around(&windowed, WINDOW / 2, WINDOW / 3)) / loudest.max(f32::MIN_POSITIVE);
        let mut likeness = autocorrelation(windowed, transforms);
        likeness.iter_mut().zip(&self.window_correlation).for_each(|(value, window)| *value /= window);

        let mut candidates = Vec::new();
        for (lag, three) in (1..).zip(likeness.windows(3)) {
            if three[1] > 0.5 * VOICING && three[1] > three[0] && three[1] >= three[2] {
                let (offset, height) = vertex(three[0], three[1], three[2]);
                let hz = FINE as f32 * RATE / (lag as f32 + offset);
                if (LOWEST_HZ..=HIGHEST_HZ).contains(&hz) {
                    // Above 1 comes from a level that changes within the window, and is no better than as far below.
                    let strength = height.min(height.recip()) - OCTAVE_COST * (HIGHEST_HZ / hz).log2();
                    candidates.push(Candidate { octaves: Some((hz / LOWEST_HZ).log2()), strength, previous: 0 });
                }
            }
        }
        candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        candidates.truncate(CANDIDATES);
        let strength = VOICING + (2.0 - presence * (1.0 + VOICING) / SILENCE).max(0.0);
        candidates.push(Candidate { octaves: None, strength, previous: 0 });
        candidates
    }
}

/// At fine lags up to the longest period, with 1 at no lag.
fn autocorrelation(samples: Vec<f32>, transforms: &mut Transforms) -> Vec<f32> {
    let power = transforms.power(samples, SIZE);
    let values = transforms.cosines(&power.bins, FINE * SIZE);
    values[..FINE * (RATE / LOWEST_HZ) as usize + 2 * FINE].iter().map(|value| value / values[0]).collect()
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn cost(from: Option<f32>, to: Option<f32>) -> f32 {
    match (from, to) {
        (Some(from), Some(to)) => JUMP_COST * (from - to).abs(),
        (None, None) => 0.0,
        _ => VOICING_COST,
    }
}

fn best(values: impl Iterator<Item = f32>) -> (usize, f32) {
    values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
