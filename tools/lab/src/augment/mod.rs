//! Changes to 16 kHz sound that keep its label: another voice, another room, another microphone.

mod calls;
mod channel;
mod dynamics;
mod machine;
mod sobs;
#[cfg(test)]
mod tests;
mod tones;
mod voice;

pub use self::calls::{babble, meows, screams};
pub use self::channel::{Channel, Filter, room};
pub use self::dynamics::{Loudness, add, compress, gain, loud_steps, pauses, rumble, saturate, scale, white_noise};
pub use self::machine::machine;
pub use self::sobs::{sighs, sobs};
pub use self::tones::tones;
pub use self::voice::{Warp, breathy, has_high_voice};

/// The sample rate, for arithmetic.
pub const RATE: f32 = heedful::resample::SAMPLE_RATE as f32;
/// Samples in one of the detector's 40 ms steps.
pub const STEP_SAMPLES: usize = heedful::episode::STEP_FRAMES * heedful::features::HOP_SAMPLES;

/// A factor between `low` and `high`, as likely to be halved as doubled.
pub fn log_uniform(rng: &mut crate::Rng, [low, high]: [f32; 2]) -> f32 {
    low * (high / low).powf(rand::RngExt::random(rng))
}
