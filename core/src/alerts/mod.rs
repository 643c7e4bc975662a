//! When episodes and deafness become alerts.
//!
//! The policy has no clock and no I/O: it is told the time and what is heard, and returns alerts. The same input
//! gives the same alerts, live or from a recording.

mod alert;
mod policy;
mod replay;
mod settings;
mod stage;
mod trial;

pub(crate) use alert::Consequence;
pub use alert::{Action, Alert, AlertKind, HeldBack, Priority};
pub(crate) use policy::{Policy, Protest};
pub(crate) use replay::follow;
pub use replay::replay;
pub(crate) use settings::parse_table;
pub use settings::{QuietHours, Settings, SettingsError};
pub use stage::Stage;
#[doc(hidden)]
pub use trial::Draw;
pub use trial::{Trial, TrialMessage};

#[doc(hidden)]
pub use crate::Uid;
