//! Tells a still room by its level alone, so that most of a night needs no FFT.

use std::ops::Range;

use heedful_dsp::slices::highest_window;

use super::recent::Recent;

/// How far before a batch the room's floor is sought: 1.28 s, which holds a pause of any crying.
const FLOOR_STEPS: usize = 32;
/// A louder floor, -50 dBFS, is that of an appliance, and a scream may be heard well below it.
const LOUDEST_FLOOR: f32 = 1e-5;
/// Sound that lifts no 80 ms by this factor, 1.8 dB, is at least 3 dB below the room's floor.
const LEAST_RISE: f32 = 1.5;
const RISE_STEPS: usize = 2;
/// -85 dBFS, below which the network's input is at its floor in any case.
const INAUDIBLE: f32 = 3e-9;

/// Whether the room is quiet, and nothing in this batch of steps rises above its floor.
pub(super) fn is_still(recent: &Recent, batch: &Range<usize>) -> bool {
    let powers = recent.voice_powers(&(batch.start - FLOOR_STEPS..batch.end));
    let means = powers.chunks_exact(batch.len()).map(|batch| batch.iter().sum::<f32>() / batch.len() as f32);
    let (floor, (_, peak)) = (means.fold(f32::MAX, f32::min), highest_window(&powers[FLOOR_STEPS..], RISE_STEPS));
    floor < LOUDEST_FLOOR && peak <= LEAST_RISE * floor + INAUDIBLE
}
