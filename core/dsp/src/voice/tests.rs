use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use realfft::num_complex::Complex64;

use super::Measure::*;
use super::*;

/// Harmonics that fall by 6 dB an octave, through resonances. Each period may have its own length and amplitude.
#[derive(Clone)]
struct Vowel {
    f0: f64,
    formants: Vec<f64>,
    seconds: f64,
    /// The local jitter and shimmer, as shares.
    jitter: f64,
    shimmer: f64,
    /// The subharmonics' amplitude against the harmonics'.
    subharmonics: f64,
    top_hz: f64,
}

const TODDLER_VOWELS: [&[f64]; 5] = [
    &[1250.0, 3750.0, 6250.0],
    &[1100.0, 2100.0, 5000.0],
    &[650.0, 3600.0, 5200.0],
    &[900.0, 2900.0, 4700.0, 6600.0],
    &[1500.0, 2800.0, 5600.0],
];

fn vowel(f0: f64) -> Vowel {
    let formants = TODDLER_VOWELS[0].to_vec();
    Vowel { f0, formants, seconds: 0.6, jitter: 0.0, shimmer: 0.0, subharmonics: 0.0, top_hz: 7_900.0 }
}

impl Vowel {
    fn response(&self, hz: f64) -> Complex64 {
        let delay = Complex64::cis(-TAU * hz / 16_000.0);
        let resonance = |formant: &f64| {
            let pole =
                Complex64::from_polar((-PI * (80.0 + 0.04 * formant) / 16_000.0).exp(), TAU * formant / 16_000.0);
            ((1.0 - pole * delay) * (1.0 - pole.conj() * delay)).inv()
        };
        self.formants.iter().map(resonance).product::<Complex64>() / (1.0 - 0.95 * delay)
    }

    /// At -20 dBFS. It is made as a spectrum, so pulses can lie between samples.
    fn render(&self) -> Vec<f32> {
        let (mut rng, length) = (ChaCha8Rng::seed_from_u64(1), (self.seconds * 16_000.0) as usize);
        let (size, mut time, mut odd) = (length + 800, 0.0, 1.0);
        let mut bins = vec![Complex64::ZERO; (self.top_hz / 16_000.0 * size as f64) as usize];
        while time < size as f64 {
            // Two uniform draws from -1.5 to 1.5 differ by 1 on average.
            let mut amplitude =
                Complex64::from(1.0 + odd * self.subharmonics + self.shimmer * rng.random_range(-1.5..1.5));
            let turn = Complex64::cis(-TAU * time / size as f64);
            for bin in &mut bins {
                *bin += amplitude;
                amplitude *= turn;
            }
            (time, odd) = (time + 16_000.0 / self.f0 * (1.0 + self.jitter * rng.random_range(-1.5..1.5)), -odd);
        }
        let shaped = |(index, bin): (usize, &Complex64)| {
            let hz = index as f64 * 16_000.0 / size as f64;
            let value = if hz < 0.3 * self.f0 { Complex64::ZERO } else { bin * self.response(hz) };
            realfft::num_complex::Complex32::new(value.re as f32, value.im as f32)
        };
        let sound = spectrum::Transforms::default().inverse(bins.iter().enumerate().map(shaped).collect(), size);
        let sound = &sound[400..400 + length];
        let rms = (crate::features::dot(sound, sound) / length as f32).sqrt();
        sound.iter().map(|sample| 0.1 * sample / rms).collect()
    }
}

fn pause(seconds: f64) -> Vec<f32> {
    vec![0.0; (seconds * 16_000.0).round() as usize]
}

fn with_noise(sound: &[f32], dbfs: f32) -> Vec<f32> {
    let (mut rng, reach) = (ChaCha8Rng::seed_from_u64(2), 3f32.sqrt() * 10f32.powf(dbfs / 20.0));
    sound.iter().map(|sample| sample + reach * rng.random_range(-1.0..1.0)).collect()
}

fn padded(sound: Vec<f32>) -> Vec<f32> {
    [pause(0.4), sound, pause(0.4)].concat()
}

fn only(sound: &[f32], settings: Settings) -> Vocalization {
    let mut found = analyze(sound, &settings).unwrap();
    assert_eq!(found.len(), 1);
    found.remove(0)
}

fn values(vocalization: &Vocalization, measure: Measure) -> Vec<f32> {
    vocalization.frames.iter().filter_map(|frame| frame.get(measure)).collect()
}

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f32::NAN)
}

fn typical(sound: &[f32], measure: Measure) -> f32 {
    median(values(&only(sound, Settings::default()), measure))
}

fn times(sound: &[f32], settings: Settings) -> Vec<(usize, usize)> {
    let found = analyze(sound, &settings).unwrap();
    found.iter().map(|v| (v.first_frame, v.first_frame + v.frames.len())).collect()
}

#[test]
fn pitch_is_right_from_80_to_1500_hz_clean_and_in_noise() {
    let (mut gross, mut frames, mut worst_median) = (0, 0, 0.0f32);
    for f0 in [80.0, 110.0, 160.0, 235.0, 330.0, 415.0, 520.0, 625.0, 790.0, 1000.0, 1230.0, 1390.0, 1500.0] {
        for formants in &TODDLER_VOWELS[..3] {
            let sound = Vowel { formants: formants.to_vec(), ..vowel(f0) }.render();
            let noisy = [with_noise(&sound, -40.0), with_noise(&padded(sound.clone()), -40.0)];
            for (case, sound) in [padded(sound.clone()), sound].into_iter().chain(noisy).enumerate() {
                let found = values(&only(&sound, Settings::default()), F0);
                let errors: Vec<f32> = found.iter().map(|hz| (hz / f0 as f32 - 1.0).abs()).collect();
                let wrong = errors.iter().filter(|error| **error > 0.2).count();
                assert!(
                    50 * wrong < errors.len() && errors.len() >= 56,
                    "{f0} Hz, {formants:?}, case {case}: {found:?}"
                );
                (gross, frames, worst_median) =
                    (gross + wrong, frames + errors.len(), worst_median.max(median(errors)));
            }
        }
    }
    println!("{gross} of {frames} frames are over 20% off; the worst median error is {:.3}%", 100.0 * worst_median);
    assert!(worst_median < 0.01);
}

#[test]
fn a_toddlers_first_two_formants_are_within_a_tenth_up_to_400_hz() {
    let mut worst = 0.0f32;
    for formants in TODDLER_VOWELS {
        for f0 in [150.0, 210.0, 250.0, 300.0, 350.0, 400.0] {
            let sound = padded(Vowel { formants: formants.to_vec(), ..vowel(f0) }.render());
            for (case, sound) in [with_noise(&sound, -40.0), sound].iter().enumerate() {
                let found = only(sound, Settings::default());
                for (measure, expected) in [F1, F2].into_iter().zip(formants) {
                    let hz = median(values(&found, measure));
                    let error = (hz / *expected as f32 - 1.0).abs();
                    assert!(error < 0.1, "{measure:?} of {formants:?} at {f0} Hz, case {case}: {hz}");
                    worst = worst.max(error);
                }
            }
        }
    }
    println!("the worst median error of F1 or F2 is {:.1}%", 100.0 * worst);
}

#[test]
fn the_presets_find_longer_tracts() {
    let child = (Voice::Child, 270.0, vec![850.0, 1900.0, 3500.0, 4900.0, 6700.0]);
    let adult = (Voice::Adult, 120.0, vec![600.0, 1200.0, 2500.0, 3600.0, 4700.0, 5900.0, 7200.0]);
    for (voice, f0, formants) in [child, adult] {
        let sound = Vowel { formants: formants.clone(), ..vowel(f0) }.render();
        let found = only(&sound, Settings { voice, ..Settings::default() });
        for (measure, expected) in Measure::FORMANTS.into_iter().zip(formants) {
            let hz = median(values(&found, measure));
            assert!((hz / expected as f32 - 1.0).abs() < 0.1, "{voice:?} {measure:?}: {hz}");
        }
    }
}

#[test]
fn jitter_and_shimmer_follow_the_amounts_put_in() {
    // At a high pitch each period still rings in the next, which evens them out. The shares that are left of the jitter
    // and the shimmer are those that Praat 6 reads from such vowels.
    for (f0, shares) in [(130.0, [0.97, 1.02]), (300.0, [0.82, 0.86]), (410.0, [0.54, 0.72])] {
        for amount in [0.0, 0.005, 0.01, 0.02] {
            let mean = |vowel: Vowel, measure| {
                only(&Vowel { seconds: 1.5, ..vowel }.render(), Settings::default()).statistics(measure).unwrap().mean
                    / 100.0
            };
            let jitter = mean(Vowel { jitter: amount, ..vowel(f0) }, Jitter);
            let shimmer = mean(Vowel { shimmer: 5.0 * amount, ..vowel(f0) }, Shimmer);
            println!("{f0} Hz: jitter {amount} gives {jitter:.4}; shimmer {} gives {shimmer:.4}", 5.0 * amount);
            assert!((jitter / shares[0] - amount).abs() < 0.0005 + 0.2 * amount, "{f0} Hz, jitter {amount}: {jitter}");
            assert!(
                (shimmer / shares[1] - 5.0 * amount).abs() < 0.005 + amount,
                "{f0} Hz, shimmer of 5 times {amount}: {shimmer}"
            );
        }
    }
}

#[test]
fn hnr_and_cpp_fall_as_noise_rises() {
    for f0 in [200.0, 430.0, 1200.0] {
        let sounds = [-50.0, -40.0, -30.0].map(|dbfs| with_noise(&vowel(f0).render(), dbfs));
        let [hnr, cpp] = [Hnr25, Cpp].map(|measure| sounds.each_ref().map(|sound| typical(sound, measure)));
        println!("{f0} Hz at 30, 20 and 10 dB SNR: HNR25 {hnr:?}, CPP {cpp:?}");
        assert!(hnr.windows(2).all(|pair| (6.0..12.0).contains(&(pair[0] - pair[1]))), "{f0} Hz: {hnr:?}");
        assert!(cpp[0] > cpp[2] + 1.0 && cpp[2] > 3.0, "{f0} Hz: {cpp:?}");
    }
}

#[test]
fn shr_follows_the_subharmonics_put_in() {
    for f0 in [220.0, 450.0, 900.0] {
        let amounts = [0.0, 0.05, 0.15, 0.3, 0.5];
        let found = amounts.map(|subharmonics| typical(&Vowel { subharmonics, ..vowel(f0) }.render(), Shr));
        println!("{f0} Hz: SHR {amounts:?} gives {found:?}");
        // The vocal tract favours the one or the other.
        let passed =
            |offset: f64| (1..=5).map(|k| vowel(f0).response((f64::from(k) - offset) * f0).norm()).sum::<f64>();
        for (expected, shr) in amounts.map(|amount| amount * passed(0.5) / passed(0.0)).into_iter().zip(found) {
            assert!((f64::from(shr) - expected).abs() < 0.01 + 0.1 * expected, "{f0} Hz: {shr} against {expected}");
        }
    }
}

#[test]
fn correction_takes_the_vocal_tract_out_of_the_harmonics() {
    let of =
        |formants: &[f64], measure| typical(&Vowel { formants: formants.to_vec(), ..vowel(250.0) }.render(), measure);
    let [open, close] = [TODDLER_VOWELS[4], TODDLER_VOWELS[2]];
    assert!((of(open, H1H2) - of(close, H1H2)).abs() > 4.0);
    for formants in [open, close] {
        assert!((of(formants, H1H2c) - 6.0).abs() < 1.5, "{}", of(formants, H1H2c));
    }
}

#[test]
fn no_ratio_changes_with_gain() {
    let sound = with_noise(&padded(Vowel { jitter: 0.004, shimmer: 0.03, ..vowel(380.0) }.render()), -50.0);
    let quiet: Vec<f32> = sound.iter().map(|sample| sample * 0.1).collect();
    let (loud, quiet) = (only(&sound, Settings::default()), only(&quiet, Settings::default()));
    assert_eq!(loud.seconds(), quiet.seconds());
    for measure in Measure::ALL.into_iter().filter(|measure| ![F4, B4].contains(measure)) {
        let [loud, quiet] = [&loud, &quiet].map(|found| found.statistics(measure).unwrap().mean);
        let expected = match measure {
            Energy => loud / 10.0,
            _ if measure.depends_on_level() => loud - 20.0,
            _ => loud,
        };
        assert!((quiet - expected).abs() <= 1e-3 * expected.abs() + 1e-4, "{measure:?}: {loud} and {quiet}");
    }
}

#[test]
fn what_cannot_be_measured_is_missing() {
    let missing = |sound: Vec<f32>| {
        let found = only(&sound, Settings::default());
        move |measure| found.statistics(measure).is_none()
    };
    let high = missing(vowel(1100.0).render());
    assert_eq!([Hnr05, F1, H1H2c, Hnr15, Cpp, Shr, H1H2].map(high), [true, true, true, false, false, false, false]);
    assert_eq!([F4, B4, F3, Hnr05].map(missing(vowel(300.0).render())), [true, true, false, false]);
    let telephone = Vowel { top_hz: 3_900.0, formants: TODDLER_VOWELS[1].to_vec(), ..vowel(300.0) }.render();
    assert!((typical(&telephone, F2) / 2100.0 - 1.0).abs() < 0.1);
    assert_eq!([F3, A3, H1A3c, H1A2c].map(missing(telephone)), [true, true, true, false]);

    let hiss = only(&with_noise(&padded(with_noise(&pause(0.5), -20.0)), -60.0), Settings::default());
    assert_eq!(hiss.voiced_ratio(), 0.0);
    assert!(Measure::ALL.into_iter().all(|measure| hiss.statistics(measure).is_some() == (measure == Energy)));
}

#[test]
fn it_takes_50_ms_to_start_and_50_ms_to_end() {
    let call = |seconds| Vowel { seconds, ..vowel(400.0) }.render();
    let sound =
        [pause(0.5), call(0.04), pause(0.5), call(0.3), pause(0.04), call(0.2), pause(0.06), call(0.06), pause(0.5)];
    let settings = Settings { subtract_noise: false, threshold_dbfs: Some(-30.0), ..Settings::default() };
    assert_eq!(times(&sound.concat(), settings), [(104, 158), (164, 170)]);
    // The voice is at -20 dBFS, and a start needs 2.8 dB more than the threshold.
    assert_eq!(times(&sound.concat(), Settings { threshold_dbfs: Some(-22.0), ..settings }), []);
    let error = analyze(&[], &Settings { threshold_dbfs: Some(3.0), ..settings }).unwrap_err();
    assert_eq!(error.to_string(), "the threshold is 3 dBFS, but it must be from -100 to 0");
}

#[test]
fn the_threshold_follows_the_noise_and_the_noise_is_subtracted() {
    let sound = [padded(vowel(400.0).render()), padded(vowel(300.0).render())].concat();
    let hum: Vec<f32> =
        sound.iter().zip(0..).map(|(x, n)| x + 0.004 * (TAU * f64::from(n) / 160.0).sin() as f32 + 0.2).collect();
    for noisy in [with_noise(&sound, -80.0), with_noise(&sound, -55.0), with_noise(&sound, -35.0), hum] {
        let found = times(&noisy, Settings::default());
        let near = |(found, expected): (&(usize, usize), (usize, usize))| {
            found.0.abs_diff(expected.0) <= 2 && found.1.abs_diff(expected.1) <= 3
        };
        assert!(found.len() == 2 && found.iter().zip([(40, 100), (180, 240)]).all(near), "{found:?}");
    }
    let hnr = |subtract_noise| {
        median(values(
            &only(&with_noise(&sound[..22_400], -38.0), Settings { subtract_noise, ..Settings::default() }),
            Hnr25,
        ))
    };
    assert!(hnr(true) > hnr(false) + 3.0, "{} and {}", hnr(true), hnr(false));
}

#[test]
fn steady_tones_are_noise_whether_or_not_they_last_throughout() {
    let calls = with_noise(
        &[pause(1.5), padded(vowel(400.0).render()), padded(vowel(380.0).render()), pause(1.5)].concat(),
        -70.0,
    );
    let tones = [(50.0, 1, -42.0), (60.0, 9, -42.0), (100.0, 5, -35.0), (120.0, 3, -50.0), (1000.0, 1, -42.0)];
    for (hz, harmonics, dbfs) in tones {
        let tone =
            |n: u32| (1..=harmonics).map(|k| (TAU * hz * f64::from(k * n) / 16e3).sin() as f32 / k as f32).sum::<f32>();
        let with_tone = |sound: &[f32]| -> Vec<f32> {
            sound.iter().zip(0..).map(|(x, n)| x + 1.2 * 10f32.powf(dbfs / 20.0) * tone(n)).collect()
        };
        let room = with_noise(&pause(8.0), -70.0);
        for sound in [with_tone(&calls), [with_tone(&calls), room.clone()].concat()] {
            let found = analyze(&sound, &Settings::default()).unwrap();
            let found: Vec<_> = found.iter().map(|call| (call.first_frame, median(values(call, F0)))).collect();
            let near =
                |(a, b): (&(usize, _), (usize, _))| a.0.abs_diff(b.0) <= 3 && (0.97..1.03).contains(&(a.1 / b.1));
            assert!(found.len() == 2 && found.iter().zip([(190, 400.0), (330, 380.0)]).all(near), "{hz} Hz: {found:?}");
        }
        assert_eq!(times(&with_tone(&room), Settings::default()), [], "{hz} Hz");
    }
}

/// A room that has each level for so many seconds, with a call of 0.6 s at each start and gain.
fn day(levels: &[(f64, f32)], calls: &[(f64, f32)]) -> Vec<f32> {
    let mut sound: Vec<f32> = levels.iter().flat_map(|(seconds, dbfs)| with_noise(&pause(*seconds), *dbfs)).collect();
    for (start, gain) in calls {
        let room = &mut sound[(start * 16_000.0) as usize..];
        room.iter_mut().zip(vowel(400.0).render()).for_each(|(sum, sample)| *sum += gain * sample);
    }
    sound
}

#[test]
fn a_vocalization_is_measured_against_the_noise_around_it_whatever_the_rest_of_the_day_holds() {
    let (quiet, noisy) = (-70.0, -42.0);
    let ramp: Vec<_> = (0..56).map(|step| (2.0, quiet + 0.5 * step as f32)).chain([(9.0, noisy)]).collect();
    // Each has the call's start and gain, and the noise around it.
    let days = [
        (vec![(30.0, quiet), (30.0, noisy)], 45.0, 1.0, noisy),
        (vec![(30.0, quiet), (12.0, noisy), (30.0, quiet)], 30.5, 1.0, noisy),
        (vec![(30.0, quiet), (12.0, noisy), (30.0, quiet)], 41.0, 1.0, noisy),
        (vec![(15.0, noisy), (40.0, quiet)], 1.0, 1.0, noisy),
        (vec![(40.0, quiet), (5.0, noisy)], 42.0, 1.0, noisy),
        (vec![(30.0, quiet), (30.0, quiet + 5.0)], 45.0, 0.1, quiet + 5.0),
        (vec![(150.0, noisy), (12.0, quiet)], 150.5, 0.05, quiet),
        (vec![(150.0, noisy), (5.0, quiet), (20.0, noisy)], 152.0, 0.05, quiet),
        (ramp, 114.0, 1.0, noisy),
    ];
    for (levels, start, gain, around) in days {
        let alone = only(&day(&[(4.0, around)], &[(2.0, gain)]), Settings::default());
        let (sound, mut survey) = (day(&levels, &[(start, gain)]), Survey::default());
        survey.push(&sound);
        let conditions = survey.finish();
        for spans in [None, Some(Vec::from([start - 0.3..start + 0.9; 1]))] {
            let (mut segmenter, mut found) =
                (Segmenter::new(&conditions, &Settings::default(), spans).unwrap(), Vec::new());
            segmenter.push(&sound, &mut found);
            segmenter.finish(&mut found);
            let times: Vec<_> = found.iter().map(Excerpt::seconds).collect();
            assert!(
                times.len() == 1 && (times[0].start - start).abs() < 0.03 && (times[0].end - start - 0.6).abs() < 0.04,
                "{levels:?}: {times:?}"
            );
            let measured = Analyzer::new(Voice::Toddler, conditions.bandwidth_hz).measure(&found[0]);
            let [hnr, expected] = [&measured, &alone].map(|call| median(values(call, Hnr25)));
            assert!(measured.voiced_ratio() > 0.93 && (hnr - expected).abs() < 2.0, "{levels:?}: {hnr}, {expected}");
        }
    }
}

#[test]
fn unbroken_voice_is_no_noise_floor() {
    let wail = |n: u32| {
        let sound = Vowel { seconds: 1.0, ..vowel(380.0 + 7.0 * f64::from(n)) }.render();
        sound.into_iter().zip(0..).map(|(x, at)| x * 10f32.powf((PI * f64::from(at) / 16e3).sin() as f32 - 1.0))
    };
    let sound = with_noise(&[pause(20.0), (0..15).flat_map(wail).collect(), pause(5.0)].concat(), -70.0);
    let found = times(&sound, Settings::default());
    assert!(found.len() == 1 && found[0].0.abs_diff(2000) <= 3 && found[0].1.abs_diff(3500) <= 3, "{found:?}");
}

#[test]
fn a_recorders_gate_is_not_taken_for_the_room() {
    let room = with_noise(&[padded(vowel(400.0).render()), padded(vowel(300.0).render())].concat(), -55.0);
    assert_eq!(times(&[with_noise(&pause(1.0), -92.0), room].concat(), Settings::default()).len(), 2);
}

#[test]
fn noise_silence_and_broken_samples_hold_no_vocalization() {
    for sound in [Vec::new(), pause(1.0), with_noise(&pause(2.0), -30.0), vec![f32::NAN; 9_000], vec![0.5; 9_000]] {
        assert_eq!(times(&sound, Settings::default()), []);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let bits: Vec<f32> = (0..16_000).map(|_| f32::from_bits(rng.random())).collect();
    assert_eq!(times(&bits, Settings { threshold_dbfs: Some(-50.0), ..Settings::default() }), [(0, 100)]);
}

#[test]
fn vocalizations_stay_inside_the_given_spans_whatever_the_chunks() {
    let (sound, mut survey) =
        (with_noise(&padded(Vowel { seconds: 1.0, ..vowel(400.0) }.render()), -60.0), Survey::default());
    survey.push(&sound);
    let conditions = survey.finish();
    let cut = |chunk: usize| {
        let spans = Some(vec![0.0..0.2, 0.6..0.9, 0.9..1.0, 1.2..9.0]);
        let (mut segmenter, mut excerpts) =
            (Segmenter::new(&conditions, &Settings::default(), spans).unwrap(), Vec::new());
        sound.chunks(chunk).for_each(|samples| segmenter.push(samples, &mut excerpts));
        assert_eq!(segmenter.finish(&mut excerpts), 180);
        excerpts.into_iter().map(|excerpt| (excerpt.span, excerpt.frames, excerpt.audio)).collect::<Vec<_>>()
    };
    let whole = cut(usize::MAX);
    assert_eq!(
        whole.iter().map(|(span, frames, _)| (*span, frames.start)).collect::<Vec<_>>(),
        [(1, 60), (2, 90), (3, 120)]
    );
    assert_eq!((whole[0].1.end, whole[1].1.end), (90, 100));
    assert!(cut(1) == whole && cut(777) == whole);
}

#[test]
fn a_participant_is_the_weighted_average_of_the_vocalizations() {
    let of = |pitches: &[f32]| {
        let frame = |hz: &f32| {
            let mut frame = Frame::default();
            frame.set(F0, *hz);
            frame
        };
        Vocalization { first_frame: 0, frames: pitches.iter().map(frame).collect() }
    };
    let mut participant = Participant::default();
    participant.add(&of(&[300.0, 400.0, 500.0]));
    participant.add(&of(&[800.0, f32::NAN]));
    let features = participant.features();
    let value = |name: &str| features.iter().find(|feature| feature.name == name).unwrap().value;
    assert_eq!(["f0_mean", "f0_sd", "f0_range"].map(value), [Some(500.0), Some(100.0), Some(200.0)]);
    assert_eq!(["voiced_ratio_mean", "voiced_ratio_range", "h1a3c_sd"].map(value), [Some(0.75), Some(0.5), None]);
    assert!(Measure::ALL.into_iter().enumerate().all(|(index, measure)| measure as usize == index));
}
