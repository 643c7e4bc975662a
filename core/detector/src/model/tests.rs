use candle_core::{Device, Tensor};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::features::{GMM_FEATURES, Resolution, VIEWS};

const MEL_BANDS: usize = 40;

/// One of every kind of layer.
fn layers() -> Vec<Layer> {
    let layer = Layer { channels: 6, ..Layer::default() };
    vec![
        Layer { frames: 4, stride: 2, bands: 5, band_stride: 2, ..layer },
        Layer { frames: 3, stride: 2, bands: 3, band_stride: 2, band_pool: 2, ..layer },
        Layer { normalize: true, ..layer },
        Layer { frames: 3, dilation: 2, residual: true, normalize: true, ..layer },
    ]
}

fn random(shape: &[usize], scale: f32, seed: u64) -> Tensor {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let values: Vec<f32> = (0..shape.iter().product()).map(|_| rng.random_range(-scale..scale)).collect();
    Tensor::from_vec(values, shape, &Device::Cpu).unwrap()
}

fn weights() -> Vec<Tensor> {
    let shapes = Network::weight_shapes(&layers(), Resolution::Coarse, true).unwrap().into_iter().zip(0..);
    shapes.map(|((rows, columns), seed)| random(&[rows, columns], (6.0 / rows as f32).sqrt(), seed)).collect()
}

fn network(weights: Vec<Tensor>) -> Network {
    Network::new(&layers(), Resolution::Coarse, weights).unwrap()
}

fn outputs(network: &Network, views: &Tensor, history: &mut History) -> Tensor {
    network.forward(views, history, |_, hidden| Ok(hidden)).unwrap().outputs
}

fn flat(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn gaussian<const N: usize>(weight: f32, mean: f32, variance: f32) -> Gaussian<N> {
    Gaussian { weight, mean: [mean; N], variance: [variance; N] }
}

/// Class `c` is a unit Gaussian at `c` in every dimension, as two equal halves.
fn gmm() -> Gmm {
    let classes = (0..10).map(|index| gaussian(0.5, (index / 2) as f32, 1.0)).collect();
    Gmm::new(ClassMixtures::new(classes).unwrap(), [gaussian(0.5, 2.0, 4.0), gaussian(0.5, -6.0, 36.0)]).unwrap()
}

fn model_bytes() -> Vec<u8> {
    let network = network(weights());
    let anchors = Anchors { protest: vec![0.5; 12], ..Anchors::default() };
    file::write(&Parts {
        input: Input::Relative,
        network,
        anchors,
        reported: vec![(SoundClass::Dog, 0.5)],
        translations: vec![Translation { from: "old".into(), medium: 1.0, matrix: vec![0.25; 21] }],
        gmm: gmm(),
        rule: Rule::PAPER,
        recipe: "test".into(),
    })
    .unwrap()
}

#[test]
fn streaming_gives_the_result_of_the_whole_clip() {
    let network = network(weights());
    let views = random(&[2, 48, MEL_BANDS, VIEWS], 1.0, 9);
    let whole = flat(&outputs(&network, &views, &mut History::default()).get(1).unwrap());
    let (mut history, clip) = (History::default(), views.narrow(0, 1, 1).unwrap());
    let blocks =
        [(0, 4), (4, 4), (8, 4), (12, 28), (40, 8)].map(|(first, frames)| clip.narrow(1, first, frames).unwrap());
    let streamed: Vec<f32> = blocks.iter().flat_map(|block| flat(&outputs(&network, block, &mut history))).collect();
    assert_eq!(streamed.len(), 12 * 17);
    assert!(whole.iter().zip(&streamed).all(|(a, b)| (a - b).abs() < 1e-4), "{whole:?} against {streamed:?}");
    assert!(whole.iter().step_by(17).any(|logit| (logit - whole[0]).abs() > 0.05));
}

#[test]
fn an_output_depends_on_its_context_and_on_nothing_earlier() {
    let (network, views) = (network(weights()), random(&[1, 48, MEL_BANDS, VIEWS], 1.0, 9));
    let last = |steps: usize| {
        let views = views.narrow(1, 48 - 4 * steps, 4 * steps).unwrap();
        flat(&outputs(&network, &views, &mut History::default()).narrow(1, steps - 1, 1).unwrap())
    };
    assert_eq!(last(network.context_steps() + 1), last(12));
    assert_ne!(last(network.context_steps()), last(12));
}

#[cfg(feature = "gradients")]
#[test]
fn gradients_agree_with_finite_differences() {
    let (views, mix) = (random(&[3, 24, MEL_BANDS, VIEWS], 1.0, 9), random(&[3, 6, 1, 17], 1.0, 10));
    let loss = |weights: Vec<Tensor>| {
        (outputs(&network(weights), &views, &mut History::default()) * &mix).unwrap().sum_all().unwrap()
    };
    let variables: Vec<Tensor> =
        weights().iter().map(|w| candle_core::Var::from_tensor(w).unwrap().into_inner()).collect();
    let gradients = loss(variables.clone()).backward().unwrap();
    for (index, variable) in variables.iter().enumerate() {
        let nudged = |position: usize, by: f32| {
            let (mut all, mut values) = (weights(), flat(variable));
            values[position] += by;
            all[index] = Tensor::from_vec(values, variable.shape(), &Device::Cpu).unwrap();
            loss(all).to_scalar::<f32>().unwrap()
        };
        let (mut error, mut size) = (0.0, 0.0);
        for (position, slope) in flat(gradients.get(variable).unwrap()).into_iter().enumerate() {
            let measured = (nudged(position, 2e-4) - nudged(position, -2e-4)) / 4e-4;
            error += (slope - measured).powi(2);
            size += measured.powi(2);
        }
        assert!((error / size).sqrt() < 0.02, "matrix {index} is off by {}", (error / size).sqrt());
    }
}

#[test]
fn relative_log_likelihoods_follow_the_formula() {
    let mut relative = [f32::NAN; 5];
    gmm().classes.relative_log_likelihoods(&[[0.0; GMM_FEATURES]], |classes| relative = classes);
    // At the origin class c has a log-likelihood of -34 c^2 / 2, plus a constant.
    for (ours, expected) in relative.iter().zip([17.0, -17.0, -68.0, -153.0, -272.0]) {
        assert!((ours - expected).abs() < 1e-3, "{relative:?}");
    }
}

#[test]
fn stacked_probability_never_falls_as_likelihood_rises() {
    let gmm = gmm();
    // ln(6 / 2) + (2 + 6)^2 / (2 * 36), at the upper mean.
    assert!((gmm.logit(2.0) - (3f32.ln() + 64.0 / 72.0)).abs() < 1e-5);
    assert!((-100..100).all(|x| gmm.logit(x as f32) <= gmm.logit(x as f32 + 1.0)));
}

#[test]
fn a_model_survives_saving_unchanged() {
    let bytes = model_bytes();
    let model = Model::from_bytes(&bytes).unwrap();
    assert_eq!(model.to_bytes().unwrap(), bytes);
    assert_eq!((model.parts().rule, model.parts().network.layers()), (Rule::PAPER, layers()));
    assert_eq!(model.parts().reported, [(SoundClass::Dog, 0.5)]);
    let translation = model.translation_from("old").unwrap();
    assert_eq!(translation.apply(&[2.0], 5.0, 6), Some((vec![2.0; 6], 2.0)));
    assert_eq!(translation.apply(&[2.0, 2.0], 5.0, 6), None);
}

#[test]
fn a_change_to_any_byte_is_noticed() {
    let bytes = model_bytes();
    for position in (0..bytes.len()).step_by(3) {
        let mut changed = bytes.clone();
        changed[position] ^= 1;
        assert!(Model::from_bytes(&changed).is_err(), "byte {position}");
    }
}

#[test]
fn other_files_are_called_damaged() {
    let bytes = model_bytes();
    for other in [&bytes[..bytes.len() - 1], &bytes[..40], b"", b"path,class,label\n"] {
        let message = Model::from_bytes(other).unwrap_err().to_string();
        assert!(message.starts_with("the file is not a Heedful model, or is damaged"), "{message}");
    }
    assert!(matches!(Model::from_bytes(&vec![0; MAX_MODEL_BYTES + 1]), Err(ModelError::TooLarge)));
}

#[test]
fn a_newer_model_asks_for_an_update() {
    let mut bytes = model_bytes();
    let key = br#"format_version\":"#;
    let digit = bytes.windows(key.len()).position(|window| window == key).unwrap() + key.len();
    bytes[digit] = b'7';
    let message = Model::from_bytes(&bytes).unwrap_err().to_string();
    assert_eq!(message, "the model has format version 7, but this Heedful reads up to 3; update Heedful");
}

#[test]
fn layers_that_do_not_fit_are_named() {
    let mut layers = layers();
    layers[1].residual = true;
    assert!(
        Network::weight_shapes(&layers, Resolution::Coarse, false)
            .unwrap_err()
            .to_string()
            .contains("layer 2: a residual layer")
    );
    layers[0].channels = usize::MAX;
    assert!(
        Network::weight_shapes(&layers, Resolution::Coarse, false)
            .unwrap_err()
            .to_string()
            .contains("layer 1: every size")
    );
}

#[cfg(feature = "embedded-model")]
#[test]
fn the_embedded_model_is_under_a_megabyte() {
    assert!(Model::embedded().to_bytes().unwrap().len() < 1_000_000);
}
