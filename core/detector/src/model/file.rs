//! The model file: safetensors, with a JSON description under the metadata key `heedful`, and a checksum over both.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};
use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    Anchors, ClassMixtures, CloseCall, Gaussian, Gmm, Layer, ModelError, Network, Parts, Reference, Translation,
};
use crate::episode::{Input as DecisionInput, Rule};
use crate::features::{FrontEndSettings, Input, Resolution};
use crate::sound::SoundClass;

/// The newest version of the model file that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u64 = 3;
/// The largest model file that is read.
pub const MAX_MODEL_BYTES: usize = 16 << 20;

const DESCRIPTION: &str = "heedful";
const CHECKSUM: &str = "checksum";
const CLASSES: &str = "gmm.classes";
const STACK: &str = "gmm.stack";
const PROTEST_ANCHORS: &str = "anchors.protest";
const OTHER_ANCHORS: &str = "anchors.other";
const INPUTS: usize = DecisionInput::Constant as usize + 1;
/// Values stored as bytes are divided by this.
const BYTE_UNIT: f32 = 24.0;

#[derive(Deserialize)]
struct Version {
    format_version: u64,
}

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u64,
    front_end: FrontEndSettings,
    input: Input,
    layers: Vec<Layer>,
    #[serde(default)]
    reported: Vec<(SoundClass, f32)>,
    /// The hash and the medium threshold of each model that there is a translation from.
    #[serde(default)]
    translations: Vec<(String, f32)>,
    rule: Rule,
    recipe: serde_json::Value,
}

fn damaged(cause: impl ToString) -> ModelError {
    ModelError::Damaged(cause.to_string())
}

fn weights_name(index: usize) -> String {
    format!("cnn.{index}")
}

fn translation_name(index: usize) -> String {
    format!("translation.{index}")
}

/// List 0 is of other sound, and the rest are of the kinds of protest.
fn reference_names(list: usize) -> [String; 2] {
    ["embeddings", "inputs"].map(|part| format!("reference.{list}.{part}"))
}

fn checksum(description: &str, tensors: &BTreeMap<&str, TensorView>) -> [u8; 32] {
    let mut hash = Sha256::new_with_prefix(description);
    for (name, tensor) in tensors {
        hash.update(name);
        hash.update(tensor.data());
    }
    hash.finalize().into()
}

pub(super) fn write(parts: &Parts) -> Result<Vec<u8>, ModelError> {
    let description = Description {
        format_version: FORMAT_VERSION,
        front_end: parts.network.resolution().settings(),
        input: parts.input,
        layers: parts.network.layers(),
        reported: parts.reported.clone(),
        translations: parts.translations.iter().map(|earlier| (earlier.from.clone(), earlier.medium)).collect(),
        rule: parts.rule,
        recipe: parts.recipe.clone(),
    };
    let description = serde_json::to_string(&description).map_err(damaged)?;

    let mut stored = vec![gaussian_rows(CLASSES, &parts.gmm.classes.gaussians), gaussian_rows(STACK, &parts.gmm.stack)];
    for (index, (values, columns)) in parts.network.weights().enumerate() {
        stored.push(half_rows(&weights_name(index), &values, columns));
    }
    stored.push(embedding_rows(PROTEST_ANCHORS, &parts.anchors.protest, parts.network.width()));
    stored.push(embedding_rows(OTHER_ANCHORS, &parts.anchors.other, parts.network.width()));
    let Reference { protest, other } = &parts.anchors.reference;
    for (list, calls) in [other].into_iter().chain(protest).take_while(|calls| !calls.is_empty()).enumerate() {
        let [embeddings, inputs] = reference_names(list);
        let values: Vec<f32> = calls.iter().flat_map(|call| call.embedding.iter().copied()).collect();
        stored.push(embedding_rows(&embeddings, &values, parts.network.width()));
        stored.push(half_rows(&inputs, &calls.iter().flat_map(|call| call.inputs).collect::<Vec<_>>(), INPUTS));
    }
    for (index, translation) in parts.translations.iter().enumerate() {
        stored.push(half_rows(&translation_name(index), &translation.matrix, parts.network.width() + 1));
    }
    let mut tensors = BTreeMap::new();
    for (name, dtype, shape, bytes) in &stored {
        tensors.insert(name.as_str(), TensorView::new(*dtype, shape.clone(), bytes).map_err(damaged)?);
    }
    seal(description, tensors)
}

/// A model file with another description, and the checksum to match, for tests of damage.
pub fn redescribed(bytes: &[u8], edit: impl FnOnce(&str) -> String) -> Vec<u8> {
    let (header, file) = (SafeTensors::read_metadata(bytes).unwrap().1, SafeTensors::deserialize(bytes).unwrap());
    let description = edit(&header.metadata().as_ref().unwrap()[DESCRIPTION]);
    seal(description, file.iter().filter(|(name, _)| *name != CHECKSUM).collect()).unwrap()
}

fn seal(description: String, tensors: BTreeMap<&str, TensorView>) -> Result<Vec<u8>, ModelError> {
    let (checksum, mut tensors) = (checksum(&description, &tensors), tensors);
    tensors.insert(CHECKSUM, TensorView::new(Dtype::U8, vec![checksum.len()], &checksum).map_err(damaged)?);
    safetensors::serialize(tensors, Some([(DESCRIPTION.into(), description)].into())).map_err(damaged)
}

/// The parts, and the checksum in hexadecimal.
pub(super) fn read(bytes: &[u8]) -> Result<(Parts, String), ModelError> {
    if bytes.len() > MAX_MODEL_BYTES {
        return Err(ModelError::TooLarge);
    }
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let text = header.metadata().as_ref().and_then(|metadata| metadata.get(DESCRIPTION));
    let text = text.ok_or_else(|| damaged("it has no Heedful description"))?;
    // The version comes first, because a later format may change everything else.
    let Version { format_version } = serde_json::from_str(text).map_err(damaged)?;
    if format_version > FORMAT_VERSION {
        return Err(ModelError::Newer { found: format_version });
    }

    let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let checksum = checksum(text, &file.iter().filter(|(name, _)| *name != CHECKSUM).collect());
    // A fuzzer would never get past it.
    if file.tensor(CHECKSUM).map_err(damaged)?.data() != checksum && !cfg!(fuzzing) {
        return Err(damaged("its contents do not match its checksum"));
    }
    let Description { front_end, input, layers, reported, translations, rule, recipe, .. } =
        serde_json::from_str(text).map_err(damaged)?;
    let resolution = Resolution::of(&front_end)
        .ok_or_else(|| ModelError::Invalid(format!("it needs {front_end:?}, which this Heedful does not have")))?;
    rule.validate().map_err(ModelError::Invalid)?;

    let matrix = |index| {
        let (values, shape) = numbers(&file, &weights_name(index))?;
        Ok(Tensor::from_vec(values, shape, &Device::Cpu)?)
    };
    let network =
        Network::new(&layers, resolution, (0..=layers.len()).map(matrix).collect::<Result<_, ModelError>>()?)?;
    let stack = gaussians(&file, STACK)?.try_into().map_err(|_| damaged("the stacked mixture needs two Gaussians"))?;
    let gmm = Gmm::new(ClassMixtures::new(gaussians(&file, CLASSES)?)?, stack)?;
    let embeddings = |name| rows(&file, name, network.width());
    let reference = reference(&file, network.width())?;
    let anchors = Anchors { protest: embeddings(PROTEST_ANCHORS)?, other: embeddings(OTHER_ANCHORS)?, reference };
    let translation = |(index, (from, medium))| {
        Ok(Translation { from, medium, matrix: rows(&file, &translation_name(index), network.width() + 1)? })
    };
    let translations = translations.into_iter().enumerate().map(translation).collect::<Result<_, ModelError>>()?;
    Ok((
        Parts { input, network, anchors, reported, translations, gmm, rule, recipe },
        checksum.iter().map(|byte| format!("{byte:02x}")).collect(),
    ))
}

fn reference(file: &SafeTensors, width: usize) -> Result<Reference, ModelError> {
    let stored = (0..).map(reference_names).take_while(|[embeddings, _]| file.tensor(embeddings).is_ok());
    let mut lists = stored.map(|[embeddings, inputs]| {
        let (embeddings, inputs) = (rows(file, &embeddings, width)?, rows(file, &inputs, INPUTS)?);
        let calls = embeddings.chunks_exact(width).zip(inputs.as_chunks().0);
        Ok(calls.map(|(embedding, inputs)| CloseCall { embedding: embedding.into(), inputs: *inputs }).collect())
    });
    let other = lists.next().transpose()?.unwrap_or_default();
    Ok(Reference { other, protest: lists.collect::<Result<_, ModelError>>()? })
}

fn numbers(file: &SafeTensors, name: &str) -> Result<(Vec<f32>, Vec<usize>), ModelError> {
    let tensor = file.tensor(name).map_err(damaged)?;
    let values: Vec<f32> = match tensor.dtype() {
        Dtype::U8 => tensor.data().iter().map(|byte| f32::from(*byte) / BYTE_UNIT).collect(),
        Dtype::F16 => {
            tensor.data().as_chunks().0.iter().map(|bytes| f16::from_le_bytes(*bytes)).collect::<Vec<_>>().to_f32_vec()
        }
        Dtype::F32 => tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
        other => return Err(damaged(format!("{name} holds {other:?} values"))),
    };
    if !heedful_dsp::slices::all_finite(&values) {
        return Err(ModelError::Invalid(format!("{name} holds a value that is not finite")));
    }
    Ok((values, tensor.shape().to_vec()))
}

fn rows(file: &SafeTensors, name: &str, columns: usize) -> Result<Vec<f32>, ModelError> {
    let (values, shape) = numbers(file, name)?;
    match shape[..] {
        [_, found] if found == columns => Ok(values),
        _ => Err(damaged(format!("{name} has the shape {shape:?}"))),
    }
}

/// A tensor on its way to the file: its name, type, shape and bytes.
type Stored = (String, Dtype, Vec<usize>, Vec<u8>);

fn half_rows(name: &str, values: &[f32], columns: usize) -> Stored {
    let bytes = values.iter().flat_map(|value| f16::from_f32(*value).to_le_bytes()).collect();
    (name.into(), Dtype::F16, vec![values.len() / columns, columns], bytes)
}

/// In bytes if the values fit, as those of a normalized layer do.
fn embedding_rows(name: &str, values: &[f32], columns: usize) -> Stored {
    match values.iter().map(|value| u8::try_from((value * BYTE_UNIT).round() as i32)).collect() {
        Ok(bytes) => (name.into(), Dtype::U8, vec![values.len() / columns, columns], bytes),
        Err(_) => half_rows(name, values, columns),
    }
}

/// A row for each Gaussian: its weight, its means, its variances.
fn gaussian_rows<const N: usize>(name: &str, gaussians: &[Gaussian<N>]) -> Stored {
    let values = gaussians.iter().flat_map(|g| [g.weight].into_iter().chain(g.mean).chain(g.variance));
    (name.into(), Dtype::F32, vec![gaussians.len(), 2 * N + 1], values.flat_map(f32::to_le_bytes).collect())
}

fn gaussians<const N: usize>(file: &SafeTensors, name: &str) -> Result<Vec<Gaussian<N>>, ModelError> {
    let values = rows(file, name, 2 * N + 1)?;
    let gaussian = |row: &[f32]| Gaussian {
        weight: row[0],
        mean: std::array::from_fn(|i| row[1 + i]),
        variance: std::array::from_fn(|i| row[1 + N + i]),
    };
    Ok(values.chunks_exact(2 * N + 1).map(gaussian).collect())
}
