//! What a caregiver's app shows, as plain data in the [catalogue](crate::text)'s words. An app only draws it.

mod hearing_check;
mod history;
mod home;
mod insights;
mod pairing;

pub use hearing_check::{CheckResult, HearingCheck};
pub use history::{History, HistoryDay, IncidentCard, IncidentPage, TagChip, TagGroup, add_seen, toggle_tag};
pub use home::{AlertCard, Answer, Home, HomeAction, Look, WarningCard};
pub use insights::{InsightDay, Insights};
pub use pairing::Pairing;
