//! The measures, and their values in one frame.

/// One of the paper's measures. A name that ends in `c` is corrected for the formants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Measure {
    F0,
    F1, F2, F3, F4,
    B1, B2, B3, B4,
    H1, H2, H4, A1, A2, A3,
    H1c, H2c, H4c, A1c, A2c, A3c,
    H1H2, H2H4, H1A1, H1A2, H1A3,
    H1H2c, H2H4c, H1A1c, H1A2c, H1A3c,
    Shr, Energy, Cpp, Hnr05, Hnr15, Hnr25, Jitter, Shimmer,
}

use Measure::*;

impl Measure {
    /// All of them, in the order of a table's columns.
    #[rustfmt::skip]
    pub const ALL: [Self; 39] = [
        F0, F1, F2, F3, F4, B1, B2, B3, B4, H1, H2, H4, A1, A2, A3, H1c, H2c, H4c, A1c, A2c, A3c,
        H1H2, H2H4, H1A1, H1A2, H1A3, H1H2c, H2H4c, H1A1c, H1A2c, H1A3c,
        Shr, Energy, Cpp, Hnr05, Hnr15, Hnr25, Jitter, Shimmer,
    ];
    /// The formants' frequencies, from the first.
    pub const FORMANTS: [Self; 4] = [F1, F2, F3, F4];
    pub(super) const BANDWIDTHS: [Self; 4] = [B1, B2, B3, B4];

    /// Its column's name, such as `h1h2c`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether it changes with the recording's gain, and so with the distance to the microphone.
    pub fn depends_on_level(self) -> bool {
        (H1..=A3c).contains(&self) || self == Energy
    }
}

/// The measures of one frame.
#[derive(Debug, Clone, Copy)]
pub struct Frame([f32; Measure::ALL.len()]);

impl Default for Frame {
    /// With every value missing.
    fn default() -> Self {
        Self([f32::NAN; Measure::ALL.len()])
    }
}

impl Frame {
    /// A measure, unless it cannot be taken here. An unvoiced frame has only its energy.
    pub fn get(&self, measure: Measure) -> Option<f32> {
        Some(self.0[measure as usize]).filter(|value| value.is_finite())
    }

    /// Gives a measure a value, or takes it away.
    pub fn set(&mut self, measure: Measure, value: impl Into<Option<f32>>) {
        self.0[measure as usize] = value.into().unwrap_or(f32::NAN);
    }
}
