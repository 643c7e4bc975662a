//! The stages that a caregiver can write their own words for, and the words used otherwise.

use std::fmt;

use fluent_bundle::{FluentArgs, FluentValue};
use serde::{Deserialize, Serialize};

use crate::text::look_up;

const PLACEHOLDERS: [&str; 6] = ["sound", "minutes", "cause", "started", "length", "percent"];

/// An occasion with its own title and message. In those about protest, `{sound}` stands for the kind of protest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "AlertStage"))]
pub enum Stage {
    /// One episode has lasted long enough.
    Sustained,
    /// Several short episodes came close together.
    Repeated,
    /// One scream or shout.
    Scream,
    /// An escalation, because the protest goes on.
    Ongoing,
    /// An escalation, because nobody has acknowledged.
    Unacknowledged,
    /// No protest has been heard for `{minutes}`.
    Calm,
    /// The monitor cannot hear, because of `{cause}`.
    Deaf,
    /// The monitor hears again.
    HearingAgain,
    /// A test.
    Test,
    /// For the second phone: the listener that started at `{started}` has fallen silent.
    StoppedListening,
    /// For the second phone: that listener has reached the server again.
    BackInTouch,
    /// For the second phone: a person has stopped the listener.
    SwitchedOff,
    /// For the second phone: the listener has ended by itself, because of `{cause}`.
    Interrupted,
    /// An escalation within the cooldown, because the protest is far more probable than what raised the last alert.
    Stronger,
    /// The device slept or was frozen, and heard nothing for `{length}`.
    Paused,
    /// The battery is down to `{percent}`.
    BatteryLow,
    /// An escalation, because an incident still goes on some minutes after its last alert.
    Again,
    /// `{sound}` has begun, which often comes before this child's incidents.
    HeadsUp,
}

impl Stage {
    /// The title, unless the settings give another, with its `{placeholders}`.
    pub fn default_title(self) -> String {
        self.text_of("title", &[])
    }

    /// The message, likewise.
    pub fn default_message(self) -> String {
        self.text_of("message", &[])
    }

    /// The catalogue's `part`, with `values` filled in.
    pub(super) fn text_of(self, part: &str, values: &[(&str, &str)]) -> String {
        let placeholders = PLACEHOLDERS.map(|name| (name, FluentValue::from(format!("{{{name}}}"))));
        let mut all = FluentArgs::from_iter(placeholders);
        // As numbers where they are, so that a translation can choose its plural.
        values.iter().for_each(|&(name, value)| all.set(name, FluentValue::try_number(value)));
        look_up(&format!("alert-{self}-{part}"), &all)
    }
}

impl fmt::Display for Stage {
    /// The stage's key in a settings file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
