//! The stages that a caregiver can write their own words for, and the words used otherwise.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::sound::ProtestKind;

/// An occasion with its own title and message. In those about protest, `{sound}` stands for the kind of protest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// One episode has lasted long enough.
    Sustained,
    /// Several short episodes came close together.
    Repeated,
    /// One scream or shout, with enough evidence.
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
    /// An escalation within the cooldown, because the protest is far stronger than what raised the last alert.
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
    /// The title, unless the settings give another.
    pub fn default_title(self) -> &'static str {
        match self {
            Self::Sustained => "{sound} heard",
            Self::Repeated => "{sound} heard several times",
            Self::Scream => "{sound} heard",
            Self::Ongoing => "{sound} goes on",
            Self::Unacknowledged => "Nobody has answered the last alert",
            Self::Calm => "No protest heard for {minutes} min",
            Self::Deaf => "Heedful cannot hear",
            Self::HearingAgain => "Heedful can hear again",
            Self::Test => "Heedful test",
            Self::StoppedListening => "Heedful may have stopped listening",
            Self::BackInTouch => "Heedful is back in touch",
            Self::SwitchedOff => "Heedful was switched off",
            Self::Interrupted => "Heedful has stopped listening",
            Self::Stronger => "{sound} heard, stronger than before",
            Self::Paused => "Heedful heard nothing for {length}",
            Self::BatteryLow => "The listening device's battery is at {percent}%",
            Self::Again => "{sound} heard again",
            Self::HeadsUp => "Heads-up: a sound that can be hard",
        }
    }

    /// The message, unless the settings give another.
    pub fn default_message(self) -> &'static str {
        match self {
            Self::Sustained => "Your child may need support. It may help to check for noise, light or crowding.",
            Self::Repeated => "Something may be building up. It may help to check for noise, light or crowding.",
            Self::Scream => "Your child may need you. Please check in.",
            Self::Ongoing => "Your child may still need support. A quieter, dimmer place may help.",
            Self::Unacknowledged => "{sound} was heard a little while ago. Please check in.",
            Self::Calm => "Heedful has been listening throughout. It cannot notice silent distress.",
            Self::Deaf => "No alerts can be raised, because {cause}. Please check the device, and your child.",
            Self::HearingAgain => "The microphone works again. Whatever happened in between was not heard.",
            Self::Test => "This is a test. Alerts will arrive like this one.",
            Self::StoppedListening => {
                "The listener that started at {started} is no longer in touch. It may be off, or without a network. \
                 Please check the device, and your child."
            }
            Self::BackInTouch => "The listener that started at {started} is running, and alerts can reach you again.",
            Self::SwitchedOff => "Heedful has stopped listening. No alerts will come until it is started again.",
            Self::Interrupted => {
                "It ended because {cause}. No alerts will come until it is started again. Please check the device, and \
                 your child."
            }
            Self::Stronger => "This is more than at the last alert. Your child may need you. Please check in.",
            Self::Paused => {
                "The device slept or was paused, or its clock was set forward. It is running again. Please check on \
                 your child."
            }
            Self::BatteryLow => "Plug it in, or listening will stop.",
            Self::Again => "It has come and gone since the last alert. Your child may still need support.",
            Self::HeadsUp => "{sound} has begun. It has often come before an incident. No protest has been heard.",
        }
    }
}

/// What `{sound}` is replaced with. It begins a sentence.
pub(super) fn sound_words(kind: Option<ProtestKind>) -> &'static str {
    match kind {
        Some(ProtestKind::Cry) => "Crying",
        Some(ProtestKind::Scream) => "Screaming or shouting",
        Some(ProtestKind::Sob) => "Sobbing",
        None => "Crying or shouting",
    }
}

impl fmt::Display for Stage {
    /// The stage's key in a settings file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
