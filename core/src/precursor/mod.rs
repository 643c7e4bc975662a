//! What the surroundings were like before an incident, and whether they are like that more often than at other times.
//!
//! The child's own sounds are not the surroundings, so seconds that may hold protest are left out of everything here.

mod compare;
mod surroundings;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::compare::{Case, ControlHour};
#[doc(hidden)]
pub use self::compare::{Precursor, Precursors};
#[doc(hidden)]
pub use self::surroundings::{ControlMinute, Surroundings};
pub(crate) use self::surroundings::{NEAR_AFTER_MS, NEAR_BEFORE_MS};

/// How loud it was before an episode began.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct LevelBefore {
    /// The level that a third of the seconds in the minute before the start reached.
    pub level_dbfs: f32,
    /// How far that lay above the recent usual; negative if below. `None` until a usual is known.
    pub rise_db: Option<f32>,
}

/// Something that the surroundings can hold for a while. Its number and its serde name are stored, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum Ambient {
    /// A steady noise well above the room's quiet, as from a motor or running water.
    Appliance = 0,
    /// Adults who talk, also on a television.
    Speech,
    /// Children who talk or play.
    Children,
    /// Laughter and coughs.
    Laughter,
    /// Instruments and singing.
    Music,
    /// A dog.
    Dog,
    /// A cat.
    Cat,
    /// An alarm, a ringtone or a siren. The default model does not name this or the next two.
    Alarm,
    /// Knocks, doors and dishes.
    Clatter,
    /// The street.
    Traffic,
    /// Any sound that is much louder than the last half hour.
    Louder,
}

impl Ambient {
    /// All of them, in the order of their numbers.
    pub const ALL: [Self; 11] = [
        Self::Appliance,
        Self::Speech,
        Self::Children,
        Self::Laughter,
        Self::Music,
        Self::Dog,
        Self::Cat,
        Self::Alarm,
        Self::Clatter,
        Self::Traffic,
        Self::Louder,
    ];

    /// Words for it, which begin a sentence.
    pub fn words(self) -> String {
        crate::text::say!(format!("ambient-{self}"))
    }
}

impl fmt::Display for Ambient {
    /// Its name in the exports.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A set of [`Ambient`] sounds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sounds(pub(crate) u16);

impl Sounds {
    /// Whether it holds `sound`.
    pub fn contains(self, sound: Ambient) -> bool {
        self.0 & 1 << sound as u16 != 0
    }

    /// What it holds, in the order of [`Ambient::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Ambient> {
        Ambient::ALL.into_iter().filter(move |&sound| self.contains(sound))
    }
}

impl FromIterator<Ambient> for Sounds {
    fn from_iter<I: IntoIterator<Item = Ambient>>(sounds: I) -> Self {
        Self(sounds.into_iter().fold(0, |bits, sound| bits | 1 << sound as u16))
    }
}

/// The control: listened minutes that the child's protest was not near, and how many of them came after each sound.
///
/// It has no order, so it does not say when anything was heard.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ControlCounts {
    pub minutes: u16,
    pub with_sound: [u16; Ambient::ALL.len()],
}

impl ControlCounts {
    /// Counts one more minute, before which `sounds` were heard.
    pub fn add(&mut self, sounds: Sounds) {
        self.minutes = self.minutes.saturating_add(1);
        sounds
            .iter()
            .for_each(|sound| self.with_sound[sound as usize] = self.with_sound[sound as usize].saturating_add(1));
    }
}
