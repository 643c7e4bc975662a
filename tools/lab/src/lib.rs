//! Audio files, corpora, training and evaluation for Heedful: what runs on a computer, never on a phone.

pub mod annotations;
pub mod archive;
pub mod audio;
pub mod augment;
pub mod clock;
pub mod corpus;
pub mod delivery;
pub mod detect;
pub mod evaluate;
pub mod explain;
mod matrix;
mod ordered;
pub mod output;
pub mod paper;
mod picture;
pub mod profile;
pub mod provenance;
pub mod sheet;
pub mod study;
pub mod table;
pub mod train;
pub mod voice;

use rand::SeedableRng;

/// The generator behind every random choice. Its output is the same on every platform.
pub type Rng = rand_chacha::ChaCha8Rng;

/// A generator of its own for item `index` of one `purpose`, so that results do not depend on the order of work.
pub fn seeded(seed: u64, purpose: &str, index: u64) -> Rng {
    use sha2::Digest;
    let key = sha2::Sha256::new_with_prefix(seed.to_le_bytes()).chain_update(index.to_le_bytes()).chain_update(purpose);
    Rng::from_seed(key.finalize().into())
}

/// Sets how many recordings or clips this process works on at once. It must be called before any such work.
pub fn set_jobs(jobs: std::num::NonZeroUsize) -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Hears how far a long job has come. It may be called from any thread.
pub trait Progress: Sync {
    /// A stage of `total` units begins.
    fn begin(&self, _stage: &str, _total: u64) {}
    /// Some more units are done.
    fn advance(&self, _units: u64) {}
    /// Something worth showing beside the progress, such as the loss.
    fn note(&self, _text: &str) {}
    /// Whether a search or an analysis of recordings should end early. What it then gives is incomplete.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Progress that nobody watches.
impl Progress for () {}

/// One recording's part of a stage. It is full when it is dropped.
struct Meter<'a> {
    progress: &'a dyn Progress,
    units: u64,
}

impl<'a> Meter<'a> {
    const UNITS: u64 = 1000;

    fn new(progress: &'a dyn Progress) -> Self {
        Self { progress, units: 0 }
    }

    fn reach(&mut self, share: f64) {
        let units = ((share * Self::UNITS as f64) as u64).min(Self::UNITS);
        if units > self.units {
            self.progress.advance(units - std::mem::replace(&mut self.units, units));
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.reach(1.0);
    }
}
