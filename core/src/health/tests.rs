use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::synth;

const STEP: f32 = 1.0 / 32_768.0;

/// The health after each block.
fn follow(tracker: &mut Tracker, audio: &[f32]) -> Vec<Health> {
    let block = |block: &[f32]| tracker.push(block).map(|_| tracker.health());
    audio.chunks(1600).filter_map(block).collect()
}

fn feed(tracker: &mut Tracker, audio: &[f32]) -> Health {
    follow(tracker, audio).pop().unwrap()
}

fn noise(seconds: f32, mut sample: impl FnMut(&mut ChaCha8Rng) -> f32) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(next_seed());
    (0..(seconds * 16_000.0).round() as usize).map(|_| sample(&mut random)).collect()
}

/// Another at each call on a thread, since audio that comes twice is a fault.
fn next_seed() -> u64 {
    thread_local!(static CALLS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) });
    CALLS.replace(CALLS.get() + 1)
}

fn room(seconds: f32) -> Vec<f32> {
    synth::background(seconds + 0.001, next_seed())[..(seconds * 16_000.0).round() as usize].to_vec()
}

fn zeros(seconds: f32) -> Vec<f32> {
    noise(seconds, |_| 0.0)
}

fn gaussian(random: &mut ChaCha8Rng) -> f32 {
    (0..12).map(|_| random.random::<f32>()).sum::<f32>() - 6.0
}

fn hearing() -> Tracker {
    let mut tracker = Tracker::new(16_000);
    assert_eq!(feed(&mut tracker, &zeros(0.5)), Health::Starting);
    assert_eq!(feed(&mut tracker, &room(11.0)), Health::Listening);
    tracker
}

/// Inputs in which no cry could be heard, each 12 s long.
fn dead_inputs() -> Vec<(String, Vec<f32>, Health)> {
    let mut inputs = Vec::new();
    let mut add = |name: &str, audio, health| inputs.push((name.to_owned(), audio, health));
    for value in [0.0, 0.3, 1.0, 8.0 * STEP, f32::NAN, f32::INFINITY] {
        add(&format!("stuck at {value}"), noise(12.0, |_| value), Health::DigitalSilence);
    }
    for (steps, offset) in [(1, 0), (2, 0), (2, 4000), (3, 0), (8, -40)] {
        let dither = noise(12.0, |random| (offset + random.random_range(-steps..=steps)) as f32 * STEP);
        add(&format!("dither of {steps} at {offset}"), dither, Health::DigitalSilence);
    }
    let triangular =
        |random: &mut ChaCha8Rng| (random.random_range(-1..=1) + random.random_range(-1..=1)) as f32 * STEP;
    add("triangular dither", noise(12.0, triangular), Health::DigitalSilence);
    add("A-law silence", noise(12.0, |random| if random.random() { 8.0 } else { -8.0 } * STEP), Health::DigitalSilence);
    for length in [160, 1024, 1600, 4097, 16_000, 32_000] {
        add(&format!("loop of {length}"), room(2.0)[..length].repeat(1200)[..192_000].to_vec(), Health::Repeating);
    }
    add("bytes", noise(12.0, |random| random.random_range(-1.0..1.0)), Health::Garbled);
    inputs
}

#[test]
fn input_in_which_no_cry_could_be_heard_is_deaf_by_its_cause_and_recovers() {
    for (name, audio, cause) in dead_inputs() {
        let mut tracker = hearing();
        let health = follow(&mut tracker, &audio);
        assert!(health[..29].iter().all(|health| health.hears()) && health[119] == cause, "{name}: {health:?}");
        let limit = if cause == Health::Repeating { 2.3 } else { 0.1 };
        assert_eq!(feed(&mut tracker, &room(limit)), Health::Listening, "{name}");
    }
}

#[test]
fn any_dead_input_is_deaf_if_it_takes_a_third_of_the_time_however_that_is_cut() {
    for (name, dead, _) in dead_inputs().into_iter().filter(|(.., cause)| *cause != Health::Repeating) {
        for (off, on) in [(2.8, 0.2), (1.0, 1.0), (0.3, 0.2), (1.5, 2.0), (2.9, 2.9)] {
            let mut dead = dead.iter().copied().cycle();
            let cycle =
                |_| dead.by_ref().take((off * 16_000.0_f32).round() as usize).chain(room(on)).collect::<Vec<_>>();
            let audio: Vec<f32> = (0..(30.0 / (off + on)) as usize).flat_map(cycle).collect();
            let health = follow(&mut hearing(), &audio);
            assert!(health[120..].iter().all(|health| *health == Health::Intermittent), "{name}, {off} s: {health:?}");
        }
    }
    let chopped =
        room(20.0).into_iter().enumerate().map(|(index, sample)| if index % 1000 < 600 { 0.0 } else { sample });
    assert!(!feed(&mut hearing(), &chopped.collect::<Vec<_>>()).hears());
}

#[test]
fn intermittent_input_hears_again_after_three_unbroken_seconds() {
    let mut tracker = hearing();
    (0..4).for_each(|_| _ = feed(&mut tracker, &[room(0.5), zeros(2.0)].concat()));
    assert_eq!(feed(&mut tracker, &room(2.9)), Health::Intermittent);
    assert_eq!(feed(&mut tracker, &room(0.1)), Health::Listening);
}

#[test]
fn quiet_night_is_never_deaf() {
    // From -92 dBFS up, cut off or rounded to 16 bits, and as rumble or as a microphone's own hiss.
    for (steps, pole, quantize) in [
        (0.82, 0.9, f32::trunc as fn(f32) -> f32),
        (0.7, 0.9, f32::round),
        (0.82, 0.99, f32::round),
        (1.3, 0.0, f32::round),
        (2.2, 0.0, f32::trunc),
        (3.0, 0.9, |sample| (sample / 16.0).floor() * 16.0 + 8.0),
    ] {
        let mut level = 0.0;
        let night = noise(600.0, |random| {
            level = pole * level + f32::sqrt(1.0 - pole * pole) * gaussian(random);
            quantize(level * steps) * STEP
        });
        let health = follow(&mut hearing(), &night);
        assert_eq!(health.iter().find(|health| **health != Health::Listening), None, "{steps} steps, pole {pole}");
    }
}

#[test]
fn loud_cry_is_not_garbled_and_clipping_ignores_a_bang_and_does_not_flicker() {
    let cry = |gain: f32| -> Vec<f32> {
        synth::cry(8.0, 1).iter().zip(room(8.0)).map(|(cry, room)| (cry * gain + room).clamp(-1.0, 1.0)).collect()
    };
    for gain in [3.0, 5.0, 10.0, 100.0] {
        assert!(follow(&mut hearing(), &cry(gain)).iter().all(|health| health.hears()), "{gain}");
    }
    let (mut tracker, clipped) = (hearing(), cry(100.0));
    assert_eq!(feed(&mut tracker, &clipped[..3200]), Health::Listening);
    assert_eq!(feed(&mut tracker, &clipped[3200..8000]), Health::Clipping);
    assert_eq!(feed(&mut tracker, &room(3.1)), Health::Clipping);
    assert_eq!(feed(&mut tracker, &room(0.1)), Health::Listening);
}

#[test]
fn loss_or_a_dropout_is_an_overrun_that_passes_and_a_stall_is_not_also_one() {
    let mut tracker = hearing();
    tracker.gap();
    assert_eq!(feed(&mut tracker, &room(1.9)), Health::Overrun);
    assert_eq!(feed(&mut tracker, &room(0.1)), Health::Listening);
    tracker.stall();
    tracker.gap();
    assert_eq!(tracker.health(), Health::Stalled);
    assert_eq!(feed(&mut tracker, &room(0.1)), Health::Listening);
    assert_eq!(feed(&mut tracker, &[zeros(0.9), room(0.1)].concat()), Health::Listening);
    assert_eq!(feed(&mut tracker, &[zeros(1.0), room(0.1)].concat()), Health::Overrun);
}

#[test]
fn host_can_report_a_fault_but_not_vouch_for_silence() {
    let mut tracker = Tracker::new(16_000);
    tracker.set_microphone(Microphone::Silenced);
    assert_eq!(feed(&mut tracker, &zeros(4.0)), Health::MicrophoneSilenced);
    tracker.set_microphone(Microphone::Available);
    assert_eq!(tracker.health(), Health::DigitalSilence);
}

#[test]
fn fault_of_a_reopened_microphone_stands_until_the_audio_disproves_it() {
    for (fault, on_zeros) in
        [(Microphone::Silenced, Health::MicrophoneSilenced), (Microphone::Lost, Health::DigitalSilence)]
    {
        let mut tracker = Tracker::new(16_000);
        tracker.set_microphone(fault);
        tracker.microphone_reopened();
        assert!(!tracker.health().hears());
        assert_eq!(feed(&mut tracker, &zeros(4.0)), on_zeros);
        assert_eq!(feed(&mut tracker, &room(0.1)), Health::Listening);
    }
}

#[test]
fn silences_of_a_recording_are_the_stretches_that_could_hide_a_scream() {
    let silences = |audio: &[f32]| {
        let mut silences = Silences::default();
        silences.push(audio, 16_000);
        let found = silences.finish(Duration::from_secs(audio.len() as u64) / 16_000);
        found.iter().map(|range| (range.start.as_secs(), range.end.as_secs())).collect::<Vec<_>>()
    };
    let dither = noise(9.0, |random| random.random_range(-2..=2) as f32 * STEP);
    let parts = [room(5.0), zeros(0.5), room(0.5), zeros(2.0), room(1.0), dither, room(1.0), zeros(4.0)];
    assert_eq!(silences(&parts.concat()), [(6, 8), (9, 18), (19, 23)]);
    assert_eq!(silences(&zeros(1.0)), [(0, 1)]);
}
