use std::f32::consts::TAU;

use super::*;

/// A second of harmonics of 250 Hz, under one resonance at 2 kHz.
fn vowel() -> Vec<f32> {
    let harmonic = |k: f32, time: f32| (TAU * 250.0 * k * time + k * k).sin() / (1.0 + ((k - 8.0) / 2.5).powi(2));
    (0..16_000).map(|n| (1..28).map(|k| harmonic(k as f32, n as f32 / RATE)).sum()).collect()
}

fn amplitude(sound: &[f32], hz: f32) -> f32 {
    // Under a Hann window, or the strong harmonics would leak into the faint ones.
    let windowed = |(sample, n): (&f32, u16)| {
        (sample * (1.0 - (TAU * f32::from(n) / 2_000.0).cos()), TAU * hz * f32::from(n) / RATE)
    };
    let phases = sound[2_000..4_000].iter().zip(0..).map(windowed);
    let (re, im) = phases.fold((0.0f32, 0.0), |(re, im), (x, phase)| (re + x * phase.cos(), im + x * phase.sin()));
    re.hypot(im) / 1_000.0
}

#[test]
fn pitch_formants_and_tempo_move_apart() {
    for (pitch, formants, tempo) in
        [(1.0, 1.0, 0.7), (1.2, 1.0, 1.0), (1.0, 0.75, 1.0), (0.8, 0.8, 0.8), (0.8, 1.2, 1.3)]
    {
        let warp = Warp { pitch, formants, tempo };
        let sound = warp.apply(&vowel());
        assert!((sound.len() as f32 * tempo / 16_000.0 - 1.0).abs() < 0.01, "{warp:?}");
        let harmonic = |k: f32| amplitude(&sound, 250.0 * pitch * k);
        let strongest = (1..20).map(|k| k as f32).max_by(|a, b| harmonic(*a).total_cmp(&harmonic(*b))).unwrap();
        assert!((strongest * 250.0 * pitch - 2_000.0 * formants).abs() < 200.0, "{warp:?} peaks at {strongest}");
        assert!(harmonic(strongest) > 10.0 * harmonic(strongest + 0.5), "{warp:?}");
    }
}

#[test]
fn very_short_sounds_can_be_warped() {
    for length in [0, 1, 300] {
        let sound = Warp { pitch: 0.5, formants: 1.0, tempo: 2.0 }.apply(&vec![0.1; length]);
        assert!(sound.len().abs_diff(length / 2) <= 1, "{length} became {}", sound.len());
    }
}

#[test]
fn compression_divides_the_decibels_above_the_threshold() {
    let mut sound = [vec![0.01; 4_000], vec![1.0; 4_000]].concat();
    compress(&mut sound, 0.1, 4.0, 0.1);
    assert_eq!(sound[2_000], 0.01);
    assert!((sound[7_000] - gain(-15.0)).abs() < 1e-4);
}

#[test]
fn a_room_adds_its_echo() {
    let mut room = vec![0.0; 900];
    (room[100], room[800]) = (0.8, 0.6);
    let mut sound = vec![0.0; 2_000];
    sound[10] = 1.0;
    Channel::new(sound.len(), &[room]).apply(&mut sound, &Filter { room: Some((0, 0.5)), ..Filter::default() });
    assert!((sound[10] - 0.9).abs() < 1e-4 && (sound[710] - 0.3).abs() < 1e-4);
}

#[test]
fn bandwidth_removes_only_what_lies_above_it() {
    let (before, mut after) = (vowel(), vowel());
    Channel::new(16_000, &[]).apply(&mut after, &Filter { bandwidth_hz: Some(4_000.0), ..Filter::default() });
    let change = |hz| amplitude(&after, hz) / amplitude(&before, hz);
    assert!((change(3_000.0) - 1.0).abs() < 0.01 && change(4_500.0) < 0.01);
}

#[test]
fn a_high_voice_is_told_from_noise_and_rumble() {
    let mut rng = crate::seeded(1, "test", 0);
    assert!(has_high_voice(&Warp::speed(1.6).apply(&vowel())));
    assert!(!has_high_voice(&white_noise(32_000, &mut rng)) && !has_high_voice(&rumble(32_000, 0.995, &mut rng)));
    assert!(!has_high_voice(&breathy(&vowel(), 1.0, &mut rng)));
}

#[test]
fn pauses_hold_a_recordings_noise_and_none_of_its_voice() {
    let mut recording = white_noise(48_000, &mut crate::seeded(1, "test", 0));
    scale(&mut recording, 0.01);
    assert!(pauses(&recording).is_empty());
    add(&mut recording[16_000..], &vowel(), 1.0);
    let found = pauses(&recording);
    assert!(found.len() == 32_000 && found.iter().all(|sample| sample.abs() < 0.02));
}

#[test]
fn sobs_break_a_steady_voice_up_and_sighs_do_not() {
    let breaks = |made: fn(&[f32], usize, &mut crate::Rng) -> Vec<f32>| {
        let count = |seed| {
            let sound = made(&vowel().repeat(3), 64_000, &mut crate::seeded(seed, "test", 0));
            assert!(sound.len() >= 64_000 && sound.iter().all(|sample| sample.is_finite()));
            loud_steps(&sound[..64_000], 2.0).windows(2).filter(|pair| pair[0] && !pair[1]).count()
        };
        (0..10).map(count).sum::<usize>()
    };
    assert!(breaks(sobs) > breaks(sighs) * 3 / 2, "{} and {}", breaks(sobs), breaks(sighs));
}
