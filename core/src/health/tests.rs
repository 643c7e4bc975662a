use super::*;

/// Feeds `tenths` of a second of two alternating samples.
fn feed(tracker: &mut Tracker, pair: [f32; 2], tenths: u32) -> Health {
    for _ in 0..tenths {
        assert!(tracker.push(&pair.repeat(tracker.wanted() / 2)).is_some());
    }
    tracker.health()
}

const LSB: f32 = 1.0 / 32_768.0;
const ROOM: [f32; 2] = [-LSB, 2.0 * LSB];
const CLIPPED: [f32; 2] = [-1.0, 1.0];

#[test]
fn faintest_sound_is_listening() {
    let mut tracker = Tracker::new(16_000);
    assert_eq!(feed(&mut tracker, [0.0; 2], 5), Health::Starting);
    assert_eq!(feed(&mut tracker, ROOM, 100), Health::Listening);
}

#[test]
fn zeros_dither_a_stuck_value_and_non_numbers_are_digital_silence() {
    for pair in [
        [0.0; 2],
        [-LSB, LSB],
        [40.0 * LSB, 42.0 * LSB],
        [0.3; 2],
        [1.0; 2],
        [f32::NAN; 2],
        [f32::INFINITY, f32::NEG_INFINITY],
    ] {
        let mut tracker = Tracker::new(48_000);
        feed(&mut tracker, ROOM, 1);
        assert_eq!(feed(&mut tracker, pair, 29), Health::Listening, "{pair:?}");
        assert_eq!(feed(&mut tracker, pair, 1), Health::DigitalSilence, "{pair:?}");
        assert_eq!(feed(&mut tracker, ROOM, 1), Health::Listening, "{pair:?}");
    }
}

#[test]
fn clipping_ignores_a_bang_and_does_not_flicker() {
    let mut tracker = Tracker::new(16_000);
    assert_eq!(feed(&mut tracker, CLIPPED, 2), Health::Listening);
    assert_eq!(feed(&mut tracker, CLIPPED, 3), Health::Clipping);
    assert_eq!(feed(&mut tracker, ROOM, 31), Health::Clipping);
    assert_eq!(feed(&mut tracker, ROOM, 1), Health::Listening);
}

#[test]
fn overrun_passes_and_a_stall_is_not_also_one() {
    let mut tracker = Tracker::new(16_000);
    tracker.gap();
    assert_eq!(feed(&mut tracker, ROOM, 19), Health::Overrun);
    assert_eq!(feed(&mut tracker, ROOM, 1), Health::Listening);
    tracker.stall();
    tracker.gap();
    assert_eq!(tracker.health(), Health::Stalled);
    assert_eq!(feed(&mut tracker, ROOM, 1), Health::Listening);
}

#[test]
fn host_can_report_a_fault_but_not_vouch_for_silence() {
    let mut tracker = Tracker::new(16_000);
    tracker.set_microphone(Microphone::Silenced);
    assert_eq!(feed(&mut tracker, [0.0; 2], 40), Health::MicrophoneSilenced);
    tracker.set_microphone(Microphone::Available);
    assert_eq!(tracker.health(), Health::DigitalSilence);
}

#[test]
fn room_at_the_noise_floor_of_16_bits_is_heard() {
    let room = crate::synth::background(20.0, 1);
    let rms = (room.iter().map(|sample| sample * sample).sum::<f32>() / room.len() as f32).sqrt();
    let faint: Vec<f32> = room.iter().map(|sample| (sample / rms * 0.7).round() * LSB).collect();
    let mut silences = Silences::default();
    silences.push(&faint, 16_000);
    assert_eq!(silences.finish(Duration::from_secs(20)), []);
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
        assert_eq!(feed(&mut tracker, [0.0; 2], 40), on_zeros);
        assert_eq!(feed(&mut tracker, ROOM, 1), Health::Listening);
    }
}

#[test]
fn silences_of_a_recording_are_its_long_muted_stretches() {
    let silences = |parts: &[([f32; 2], usize)]| {
        let mut silences = Silences::default();
        parts.iter().for_each(|(pair, seconds)| silences.push(&pair.repeat(4000 * seconds), 8000));
        let length = Duration::from_secs(parts.iter().map(|part| part.1 as u64).sum());
        silences.finish(length).iter().map(|range| (range.start.as_secs(), range.end.as_secs())).collect::<Vec<_>>()
    };
    let (zeros, dither) = ([0.0; 2], [-LSB, LSB]);
    assert_eq!(silences(&[(ROOM, 5), (zeros, 2), (ROOM, 1), (dither, 9), (ROOM, 1), (zeros, 4)]), [(8, 17), (18, 22)]);
    assert_eq!(silences(&[(zeros, 1)]), [(0, 1)]);
}
