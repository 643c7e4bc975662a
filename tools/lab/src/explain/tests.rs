use candle_core::{Device, Tensor};
use heedful::episode::Pooling;
use heedful::features::{Input, Resolution, VIEWS};
use heedful::model::{Anchors, ClassMixtures, Gaussian, Gmm, Layer, Network, Parts};
use tempfile::TempDir;

use super::*;
use crate::augment::{add, white_noise};
use crate::corpus::import::tests::write_wav;
use crate::seeded;

/// A model whose network hears only the level near 1.9 kHz, for protest, and that near 780 Hz, half as much against it.
/// Its mixtures are all alike, and so hear nothing.
fn planted() -> Model {
    let layer = Layer { channels: 1, frames: 4, stride: 4, ..Layer::default() };
    let bands = Resolution::Coarse.bands();
    let mut weights = vec![0.0f32; 4 * bands * VIEWS];
    for frame in 0..4 {
        for (band, weight) in [(21, 0.25), (22, 0.25), (9, -0.25)] {
            weights[(frame * bands + band) * VIEWS] = weight;
        }
    }
    weights.push(5.0);
    let matrices = [weights, vec![2.0, -12.0]].map(|values| Tensor::from_vec(values, ((), 1), &Device::Cpu).unwrap());
    let classes = ClassMixtures::new(vec![Gaussian { weight: 1.0, mean: [0.0; _], variance: [1e4; _] }; 5]).unwrap();
    let parts = Parts {
        input: Input::Plain,
        network: Network::new(&[layer], Resolution::Coarse, matrices.into()).unwrap(),
        anchors: Anchors::default(),
        reported: Vec::new(),
        translations: Vec::new(),
        gmm: Gmm::new(classes, [-1.0, 1.0].map(|mean| Gaussian { weight: 0.5, mean: [mean], variance: [1.0] }))
            .unwrap(),
        rule: Rule { window_steps: 4, pooling: Pooling::Mean, gmm_floor: -LOGIT_LIMIT, ..Rule::PAPER },
        recipe: serde_json::json!({}),
    };
    Model::from_parts(&parts).unwrap()
}

/// Ten seconds of faint noise, with a burst at every frequency from 6.5 to 6.75 s, and before it a louder whistle.
fn scene() -> TempDir {
    let mut rng = seeded(1, "test", 0);
    let mut audio = vec![0.0; 160_000];
    add(&mut audio, &white_noise(160_000, &mut rng), 0.001);
    add(&mut audio[104_000..], &white_noise(4_000, &mut rng), 0.1);
    let whistle = |n: usize| (n as f32 * 1.65).sin() * (std::f32::consts::PI * n as f32 / 8_000.0).sin();
    add(&mut audio[88_000..], &(0..8_000).map(whistle).collect::<Vec<_>>(), 0.3);
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("scene.wav"), &audio);
    folder
}

fn explain(change: impl FnOnce(&mut Explainer)) -> Result<Explanation, ExplainError> {
    let mut explainer = Explainer { samples: 250, ..Explainer::new(planted()) };
    change(&mut explainer);
    explainer.run(&scene().path().join("scene.wav"), &())
}

#[test]
fn planted_regions_are_found_and_drawn() {
    let explanation = explain(|explainer| explainer.at_seconds = Some(7.0)).unwrap();
    assert_eq!((explanation.seconds.clone(), explanation.regions.len()), (5.0..8.0, 96));
    let [first, second, third, ..] = &explanation.regions[..] else { unreachable!() };
    assert_eq!((&first.seconds, &first.hz), (&(6.5..6.75), &(1600.0..2400.0)));
    assert_eq!((&second.seconds, &second.hz), (&(6.5..6.75), &(600.0..1000.0)));
    assert!(first.weight > 1.0 && second.weight < -0.5 && first.counts() && second.counts(), "{first:?} {second:?}");
    assert!(third.weight.abs() < first.weight / 5.0 && explanation.fit > 0.7, "{third:?} {}", explanation.fit);

    let mut reader = png::Decoder::new(std::io::Cursor::new(explanation.to_png())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    let redness = |seconds, hz| {
        let [red, _, blue] = bytes.as_chunks::<3>().0[explanation.pixel(seconds, hz)];
        (i32::from(red) - i32::from(blue)).signum()
    };
    assert_eq!([redness(6.7, 1700.0), redness(6.7, 660.0), redness(5.7, 4200.0)], [1, -1, 0]);
}

#[test]
fn default_stretch_holds_the_highest_score_and_the_seed_decides_the_weights() {
    let seeded = |seed| explain(|explainer| (explainer.seconds, explainer.seed) = (1.0, seed)).unwrap();
    let (explanation, other) = (seeded(1), seeded(2));
    assert!((6.6..6.85).contains(&explanation.peak().seconds), "{:?}", explanation.peak());
    assert_eq!(explanation, seeded(1));
    assert_ne!(explanation.regions, other.regions);
    assert_eq!([&explanation.regions[0].hz, &other.regions[0].hz], [&(1600.0..2400.0); 2]);
}

#[test]
fn model_that_hears_nothing_has_no_regions() {
    let explanation = explain(|e| (e.subject, e.at_seconds, e.seconds) = (Subject::Gmm, Some(6.7), 1.0)).unwrap();
    assert!(!explanation.regions.iter().any(Region::counts));
    assert!(explanation.caveat().starts_with("No single region"));
}

#[test]
fn stretch_stays_inside_the_recording() {
    let stretch = |at| explain(|e| (e.at_seconds, e.seconds) = (Some(at), 0.6)).map(|explanation| explanation.seconds);
    assert_eq!([stretch(0.0).unwrap(), stretch(10.0).unwrap()], [0.0..0.6, 9.4..10.0]);
    assert!(stretch(11.0).unwrap_err().to_string().ends_with("--at is 11 s, but the recording lasts 10.0 s"));
    assert!(explain(|explainer| explainer.seconds = f64::NAN).unwrap_err().to_string().starts_with("--seconds is NaN"));
}
