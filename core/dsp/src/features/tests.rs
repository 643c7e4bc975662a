use std::f32::consts::TAU;

use super::*;

#[derive(Deserialize)]
struct Reference {
    name: String,
    samples: Vec<i16>,
    log_mel: Vec<f32>,
    gmm: Vec<f32>,
}

fn frames_at(resolution: Resolution, stride: usize, audio: &[f32]) -> Vec<(Frame, [f32; GMM_FEATURES])> {
    let mut audio = audio.to_vec();
    OffsetFilter::default().apply(&mut audio);
    let (mut frames, mut features) = (Vec::new(), Vec::new());
    FrontEnd::new(resolution).analyse(&[vec![0.0; OVERLAP], audio].concat(), stride, |spectra| {
        spectra.frames(&mut |frame| frames.push(frame.clone()));
        spectra.gmm_features(&mut features);
    });
    frames.into_iter().zip(features).collect()
}

fn frames(audio: &[f32]) -> Vec<Frame> {
    frames_at(Resolution::Coarse, 1, audio).into_iter().map(|(frame, _)| frame).collect()
}

fn views(audio: &[f32]) -> Vec<f32> {
    let (mut views, mut seen) = (NetworkInput::new(Input::Relative, Resolution::Fine), Vec::new());
    frames_at(Resolution::Fine, 1, audio).iter().for_each(|(frame, _)| views.push(frame, &mut seen));
    seen
}

fn buzz(gain: f32, offset: f32) -> Vec<f32> {
    (0..8_000).map(|n| offset + gain * ((n % 37) as f32 / 37.0 - 0.5) * (n as f32 / 900.0).cos()).collect()
}

/// `make fixtures` writes the reference values.
#[test]
fn features_agree_with_librosa() {
    let references: Vec<Reference> = serde_json::from_str(include_str!("librosa.json")).unwrap();
    assert_eq!(references.len(), 10);
    for reference in references {
        let resolution = if reference.samples.len() == FRAME_SAMPLES { Resolution::Coarse } else { Resolution::Fine };
        let (bands, mut audio) = (resolution.bands(), vec![0.0; FFT_SIZE - reference.samples.len()]);
        audio.extend(reference.samples.iter().map(|sample| f32::from(*sample) / 32768.0));
        let (mut ours, mut features) = (Vec::new(), Vec::new());
        FrontEnd::new(resolution).analyse(&audio, 1, |spectra| {
            spectra.frames(&mut |frame| ours.extend_from_slice(&frame.log_mel[..bands]));
            spectra.gmm_features(&mut features);
        });
        let ours = ours.iter().chain(&features[0]);
        let theirs: Vec<f32> = reference.log_mel.into_iter().chain(reference.gmm).collect();
        assert_eq!(theirs.len(), bands + GMM_FEATURES);
        for (index, (ours, theirs)) in ours.zip(theirs).enumerate() {
            // The fixture has four decimals, and one zero crossing is 0.002.
            let tolerance = if index == bands + MFCCS { 1e-4 } else { 0.02 };
            assert!((ours - theirs).abs() < tolerance, "{}, feature {index}: {ours} against {theirs}", reference.name);
        }
    }
}

#[test]
fn a_frame_is_the_same_whichever_others_are_analysed() {
    let [all, sparse] = [1, 4].map(|stride| frames_at(Resolution::Fine, stride, &buzz(0.5, 0.1)));
    assert_eq!(sparse.len(), 12);
    assert_eq!(all.into_iter().skip(3).step_by(4).collect::<Vec<_>>(), sparse);
}

#[test]
fn silence_gives_finite_features() {
    let (frame, gmm) = &frames_at(Resolution::Fine, 1, &[0.0; HOP_SAMPLES])[0];
    assert!(frame.log_mel.iter().chain(gmm).all(|value| value.is_finite()));
}

#[test]
fn a_lone_harmonic_is_tonal_and_tips_its_band() {
    let frame_of =
        |hz: f32| frames(&(0..800).map(|n| (TAU * hz * n as f32 / 16_000.0).sin()).collect::<Vec<_>>()).remove(4);
    let (low, high) = (frame_of(4_000.0), frame_of(4_040.0));
    let band = (0..Resolution::Coarse.bands()).max_by(|a, b| low.log_mel[*a].total_cmp(&low.log_mel[*b])).unwrap();
    assert!(low.tonality[band] > 0.55, "{}", low.tonality[band]);
    assert!((0.1..0.2).contains(&(high.balance[band] - low.balance[band])));
    let mut click = [0.0; 480];
    click[280] = 1.0;
    assert!(frames(&click)[2].tonality[band] < 0.01);
}

#[test]
fn views_ignore_gain_and_offset() {
    for (loud, quiet) in views(&buzz(0.9, 0.0)).iter().zip(views(&buzz(0.05, 0.3))) {
        assert!((loud - quiet).abs() < 0.01, "{loud} against {quiet}");
    }
}

#[test]
fn the_loudest_sound_stops_hiding_a_faint_one_after_a_second() {
    let heights = |before: f32| {
        let seen = views(&[buzz(before, 0.0), buzz(0.01, 0.0).repeat(3)].concat());
        seen[160 * MAX_BANDS * VIEWS..].iter().step_by(VIEWS).copied().collect::<Vec<f32>>()
    };
    assert!(
        heights(1.9)
            .iter()
            .zip(heights(0.0))
            .all(|(after_noise, after_silence)| (after_noise - after_silence).abs() < 0.01)
    );
}

#[test]
fn the_offset_filter_follows_its_equation_across_calls() {
    let (mut filter, mut filtered) = (OffsetFilter::default(), buzz(0.5, 0.3));
    filtered.chunks_mut(1_600).for_each(|piece| filter.apply(piece));
    let (input, mut expected) = (buzz(0.5, 0.3), 0.0);
    for (pair, output) in input.windows(2).zip(&filtered[1..]) {
        expected = pair[1] - pair[0] + 0.995 * expected;
        assert!((output - expected).abs() < 1e-5, "{output} against {expected}");
    }
}
