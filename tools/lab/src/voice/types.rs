//! Whose voice a vocalization is: a child's, an adult's, a loudspeaker's, or none.
//!
//! A network judges each one by itself. A short one says little, and neighbours are mostly of one type, so a hidden Markov
//! model then weighs it with those before and after it.

use std::collections::VecDeque;
use std::sync::LazyLock;

use candle_core::{Device, Tensor};
use heedful::features::{FrontEnd, HOP_SAMPLES, NetworkInput, OVERLAP, OffsetFilter, VIEWS, dot};
use heedful::model::{History, read_outputs, with_values};
use heedful::resample::SAMPLE_RATE;
use heedful::voice::{Excerpt, MAX_SECONDS};
use heedful::{Model, SoundClass};

use crate::augment::STEP_SAMPLES;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    Model::from_bytes(include_bytes!("../../models/voice-types.safetensors")).expect("tests load this very file")
});

/// A vocalization is cut out some ten seconds after its end.
const KEPT_SAMPLES: usize = (MAX_SECONDS + 15) * SAMPLE_RATE as usize;
/// The network first hears this much of what came before.
const LEAD_STEPS: usize = 8;
/// So many later vocalizations have a say.
const AHEAD: usize = 6;
// These were chosen on `dev`, on recordings of one type and on conversations.
/// The weight of a second-long vocalization's evidence. It grows with the square root of the length.
const EVIDENCE_WEIGHT: f32 = 1.5;
/// The chance that the type is drawn anew between two vocalizations, and the pause after which it mostly is.
const LEAST_CHANGE: f32 = 0.1;
const CHANGE_SECONDS: f32 = 10.0;
/// Log-odds added for a child.
const CHILD_BIAS: f32 = -0.7;

/// Whose voice a sound is. It does not tell one child from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum VoiceType {
    /// An infant or a child.
    Child,
    /// An adult who talks or laughs.
    Adult,
    /// Music, singing, or a programme.
    Media,
    /// No voice.
    None,
}

/// A number for each [`VoiceType`].
pub type ByType<T> = [T; VoiceType::ALL.len()];

impl VoiceType {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::Child, Self::Adult, Self::Media, Self::None];

    /// Its name in tables.
    pub fn name(self) -> &'static str {
        ["child", "adult", "media", "none"][self as usize]
    }

    /// The SHA-256 of the model that tells them apart.
    pub fn model_hash() -> &'static str {
        MODEL.hash()
    }

    fn of(class: SoundClass) -> Self {
        match class {
            SoundClass::Cry | SoundClass::Scream | SoundClass::Sob | SoundClass::Children => Self::Child,
            SoundClass::Speech | SoundClass::Laughter => Self::Adult,
            SoundClass::Music => Self::Media,
            _ => Self::None,
        }
    }
}

/// The likeliest type of a vocalization.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct Typed {
    pub voice: VoiceType,
    pub probability: f32,
}

/// Gives the vocalizations of one recording their types, in memory that does not grow.
pub(super) struct Typist {
    /// The recording's latest samples, and the number before them.
    samples: VecDeque<f32>,
    dropped: usize,
    front_end: FrontEnd,
    /// Each with its likelihoods, and the chance of a new type before it.
    waiting: VecDeque<(Excerpt, ByType<f32>, f32)>,
    last_end_seconds: f64,
    /// The probabilities of the last that was given out, by what came up to it.
    before: ByType<f32>,
}

impl Typist {
    pub fn new() -> Self {
        Self {
            samples: VecDeque::new(),
            dropped: 0,
            front_end: FrontEnd::new(MODEL.parts().network.resolution()),
            waiting: VecDeque::new(),
            last_end_seconds: 0.0,
            before: [0.25; _],
        }
    }

    /// Takes the recording's next samples, before any excerpt of them.
    pub fn hear(&mut self, samples: &[f32]) {
        self.dropped += self.samples.drain(..self.samples.len().saturating_sub(KEPT_SAMPLES)).len();
        self.samples.extend(samples);
    }

    /// Takes the next vocalization, and gives the earliest once enough have followed it.
    pub fn push(&mut self, excerpt: Excerpt) -> Option<(Excerpt, Typed)> {
        let (seconds, likelihoods) = (excerpt.seconds(), self.judge(&excerpt).expect("the shapes are the model's"));
        let pause = (seconds.start - std::mem::replace(&mut self.last_end_seconds, seconds.end)).max(0.0) as f32;
        let change = 1.0 - (1.0 - LEAST_CHANGE) * (-pause / CHANGE_SECONDS).exp();
        self.waiting.push_back((excerpt, likelihoods, change));
        if self.waiting.len() > AHEAD { self.pop() } else { None }
    }

    /// The earliest that waits, by the forward-backward algorithm.
    pub fn pop(&mut self) -> Option<(Excerpt, Typed)> {
        let (excerpt, likelihoods, change) = self.waiting.pop_front()?;
        self.before = times(mixed(self.before, change), likelihoods);
        let later = self.waiting.iter().rev();
        let after = later.fold([0.25; _], |after, (_, likelihoods, change)| mixed(times(after, *likelihoods), *change));
        let typed = VoiceType::ALL.into_iter().zip(times(self.before, after));
        let (voice, probability) = typed.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((excerpt, Typed { voice, probability }))
    }

    /// The network hears the sound as it was recorded, since noise subtraction would take a programme's music away.
    fn judge(&mut self, excerpt: &Excerpt) -> candle_core::Result<ByType<f32>> {
        let (parts, steps) = (MODEL.parts(), (excerpt.frames.len() * HOP_SAMPLES).div_ceil(STEP_SAMPLES));
        let first =
            (excerpt.frames.start * HOP_SAMPLES).wrapping_sub(self.dropped + LEAD_STEPS * STEP_SAMPLES + OVERLAP);
        let sample = |index: usize| self.samples.get(first.wrapping_add(index)).copied().unwrap_or(0.0);
        let mut audio: Vec<f32> = (0..OVERLAP + (LEAD_STEPS + steps) * STEP_SAMPLES).map(sample).collect();
        OffsetFilter::default().apply(&mut audio);

        let (mut input, mut views) = (NetworkInput::new(parts.input, parts.network.resolution()), Vec::new());
        self.front_end.analyse(&audio, 1, |spectra| spectra.frames(&mut |frame| input.push(frame, &mut views)));
        let views = Tensor::from_vec(views, (1, (), parts.network.resolution().bands(), VIEWS), &Device::Cpu)?;
        let outputs = parts.network.forward(&views, &mut History::default(), |_, hidden| Ok(hidden))?.outputs;
        let mut sums = [1e-12; _];
        with_values(&outputs, |outputs| {
            let steps = outputs.chunks(parts.network.outputs()).zip(audio[OVERLAP..].chunks(STEP_SAMPLES));
            for (outputs, sound) in steps.skip(LEAD_STEPS) {
                let (classes, amplitude) = (read_outputs(outputs).1, dot(sound, sound).sqrt());
                SoundClass::ALL.iter().for_each(|it| sums[VoiceType::of(*it) as usize] += amplitude * classes[*it]);
            }
        })?;
        let (seconds, total) = (excerpt.seconds(), sums.iter().sum::<f32>());
        let weight = EVIDENCE_WEIGHT * ((seconds.end - seconds.start) as f32).min(4.0).sqrt();
        sums[VoiceType::Child as usize] *= CHILD_BIAS.exp();
        Ok(sums.map(|sum| (sum / total).max(1e-4).powf(weight)))
    }
}

/// After a step in which the type is drawn anew with this chance.
fn mixed(probabilities: ByType<f32>, change: f32) -> ByType<f32> {
    probabilities.map(|probability| (1.0 - change) * probability + change / probabilities.len() as f32)
}

/// The products, scaled to a sum of 1.
fn times(a: ByType<f32>, b: ByType<f32>) -> ByType<f32> {
    let total = dot(&a, &b);
    std::array::from_fn(|index| a[index] * b[index] / total)
}
