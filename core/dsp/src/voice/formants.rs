//! Formants and their bandwidths, from an all-pole model of the spectrum.
//!
//! Plain linear prediction is drawn to the harmonics, and a toddler's lie far apart. So from 200 Hz up the model is
//! fitted to the harmonics' peaks alone (discrete all-pole modelling; El-Jaroudi and Makhoul, 1991).

use std::f64::consts::PI;

use aberth::{AberthSolver, StopReason};
use realfft::num_complex::Complex64;

use super::spectrum::{Transforms, around, under_hamming};
use super::{Frame, Measure, RATE, Voice};
use crate::features::FRAME_SAMPLES;

/// From this pitch up, 25 ms show each harmonic by itself.
const RESOLVED_HZ: f32 = 200.0;
const ITERATIONS: usize = 12;
/// What a formant without a resonance costs, against the distance of a resonance from a formant's usual place.
const MISSING_COST: f32 = 1.0;
/// What it costs to pass over a narrow resonance, and take a higher one.
const SKIP_COST: f32 = 0.5;

#[derive(Clone, Copy)]
struct Resonance {
    hz: f32,
    bandwidth_hz: f32,
}

impl Resonance {
    /// Its bandwidth, against that of a formant too wide to be sure of.
    fn width(&self) -> f32 {
        self.bandwidth_hz / (400.0 + 0.15 * self.hz)
    }
}

pub(super) struct FormantFinder {
    /// The formants of a plain tube as long as the vocal tract, as far as the recording reaches.
    nominal_hz: Vec<f32>,
    ceiling_hz: f32,
    order: usize,
    solver: AberthSolver<f64>,
}

impl FormantFinder {
    pub fn new(voice: Voice, bandwidth_hz: f32) -> Self {
        let first_hz: f32 = match voice {
            Voice::Toddler => 1250.0,
            Voice::Child => 760.0,
            Voice::Adult => 550.0,
        };
        let ceiling_hz = bandwidth_hz.min(10.0 * first_hz);
        let nominal_hz =
            [1.0, 3.0, 5.0, 7.0].map(|odd| odd * first_hz).into_iter().filter(|hz| *hz < 1.15 * ceiling_hz);
        // Two poles for each formant, and the rest for the voice source.
        let order = (ceiling_hz / first_hz).round() as usize + 4;
        let mut solver = AberthSolver::new();
        (solver.epsilon, solver.max_iterations) = (1e-3, 40);
        Self { nominal_hz: nominal_hz.collect(), ceiling_hz, order, solver }
    }

    pub fn measure(&mut self, audio: &[f32], centre: usize, f0: f32, transforms: &mut Transforms, frame: &mut Frame) {
        let resonances = self.resonances(around(audio, centre, FRAME_SAMPLES), f0, transforms).unwrap_or_default();
        let chosen = assign(&self.nominal_hz, &resonances).1;
        for (slot, resonance) in chosen.into_iter().rev().enumerate() {
            frame.set(Measure::FORMANTS[slot], resonance.map(|resonance| resonance.hz));
            frame.set(Measure::BANDWIDTHS[slot], resonance.map(|resonance| resonance.bandwidth_hz));
        }
    }

    fn resonances(&mut self, segment: &[f32], f0: f32, transforms: &mut Transforms) -> Option<Vec<Resonance>> {
        let power = transforms.power(under_hamming(segment), 1024);
        let resolved = f0 >= RESOLVED_HZ;
        let spacing = if resolved { f0 } else { 2.0 * power.bin_hz };
        let point = |index: usize| {
            let hz = index as f32 * spacing;
            let height = if resolved { power.highest(hz - 0.35 * f0..hz + 0.35 * f0) } else { power.bins[2 * index] };
            // A rise of 6 dB an octave makes up for the fall of the voice source.
            let emphasis = 1.96 - 1.9596 * (std::f32::consts::TAU * hz / RATE).cos();
            (Complex64::cis(-PI * f64::from(hz / self.ceiling_hz)), f64::from(height * emphasis))
        };
        let points: Vec<(Complex64, f64)> = (1..=(self.ceiling_hz / spacing) as usize).map(point).collect();
        // Fewer harmonics than unknowns fit any resonances at all.
        if points.len() < self.order {
            return None;
        }
        let mut polynomial = all_pole(&points, self.order, if resolved { ITERATIONS } else { 0 })?;
        polynomial.reverse();
        let roots = self.solver.find_roots(&polynomial);
        if !matches!(roots.stop_reason, StopReason::Converged(_)) {
            return None;
        }
        let hz = |radians: f64| (radians / PI) as f32 * self.ceiling_hz;
        let resonance =
            |root: &Complex64| Resonance { hz: hz(root.arg()), bandwidth_hz: hz(2.0 * root.norm().ln().abs()) };
        let mut resonances: Vec<Resonance> = roots.iter().map(resonance).collect();
        resonances.retain(|resonance| (150.0..0.98 * self.ceiling_hz).contains(&resonance.hz));
        resonances.sort_by(|a, b| a.hz.total_cmp(&b.hz));
        Some(resonances)
    }
}

/// The cheapest way to give the formants, in order, to narrow resonances near their usual places; the last comes first.
fn assign(nominal_hz: &[f32], resonances: &[Resonance]) -> (f32, Vec<Option<Resonance>>) {
    let Some((nominal, later)) = nominal_hz.split_first() else { return (0.0, Vec::new()) };
    let with = |choice: Option<Resonance>, cost: f32, rest: &[Resonance]| {
        let (later_cost, mut chosen) = assign(later, rest);
        chosen.push(choice);
        (cost + later_cost, chosen)
    };
    let choices = resonances.iter().enumerate().filter_map(|(index, resonance)| {
        let cost = 0.6 * (resonance.hz / nominal).ln().abs() + 0.5 * resonance.width();
        let passed_over: f32 = resonances[..index].iter().map(|lower| SKIP_COST * (1.0 - lower.width()).max(0.0)).sum();
        (cost < MISSING_COST).then(|| with(Some(*resonance), cost + passed_over, &resonances[index + 1..]))
    });
    choices.fold(with(None, MISSING_COST, resonances), |best, choice| if choice.0 < best.0 { choice } else { best })
}

/// The denominator's coefficients for `points`, each a place on the unit circle and the power there.
fn all_pole(points: &[(Complex64, f64)], order: usize, iterations: usize) -> Option<Vec<f64>> {
    let moments = |weight: &dyn Fn(Complex64, f64) -> Complex64| {
        let mut terms: Vec<Complex64> = points.iter().map(|(place, power)| weight(*place, *power)).collect();
        let moment = |_| {
            let sum: f64 = terms.iter().map(|term| term.re).sum();
            terms.iter_mut().zip(points).for_each(|(term, (place, _))| *term *= place);
            sum / points.len() as f64
        };
        (0..=order).map(moment).collect::<Vec<f64>>()
    };
    let mut correlation = moments(&|_, power| power.into());
    // As if there were white noise 70 dB down, which keeps the equations solvable.
    correlation[0] *= 1.0 + 1e-7;
    let unit: Vec<f64> = (0..=order).map(|index| f64::from(index == 0)).collect();
    let mut model = solve_toeplitz(&correlation, &unit);
    let gain = model[0].sqrt();
    model.iter_mut().for_each(|coefficient| *coefficient /= gain);
    for _ in 0..iterations {
        let response = moments(&|place, _| model.iter().rev().fold(Complex64::ZERO, |sum, a| sum * place + a).inv());
        let next = solve_toeplitz(&correlation, &response);
        model.iter_mut().zip(next).for_each(|(old, new)| *old = 0.5 * (*old + new));
    }
    model.iter().all(|coefficient| coefficient.is_normal()).then_some(model)
}

/// Levinson's recursion, for the symmetric matrix whose first row is `row`.
fn solve_toeplitz(row: &[f64], right: &[f64]) -> Vec<f64> {
    let (mut predictor, mut solution) = (vec![0.0; row.len()], vec![0.0; row.len()]);
    let mut error = row[0];
    (predictor[0], solution[0]) = (1.0, right[0] / error);
    for size in 1..row.len() {
        let last_row = |vector: &[f64]| (0..size).map(|index| vector[index] * row[size - index]).sum::<f64>();
        let reflection = -last_row(&predictor) / error;
        for low in 0..=size / 2 {
            let (a, b) = (predictor[low], predictor[size - low]);
            (predictor[low], predictor[size - low]) = (a + reflection * b, b + reflection * a);
        }
        error *= 1.0 - reflection * reflection;
        let step = (right[size] - last_row(&solution)) / error;
        (0..=size).for_each(|index| solution[index] += step * predictor[size - index]);
    }
    solution
}
