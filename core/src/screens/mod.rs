//! What a caregiver's app shows, as plain data in the [catalogue](crate::text)'s words. An app only draws it.

mod days;
mod history;
mod home;
mod insights;
mod pairing;

pub use days::{CopyState, DayPage, PhaseLine, PresencePage, ScheduleDay, mark_days, save_week};
pub use history::{
    History, HistoryDay, IncidentCard, IncidentPage, TagChip, TagGroup, VerdictChoice, correct, toggle_tag,
};
pub use home::{AlertCard, Answer, Home, HomeAction, Look, WarningCard};
pub use insights::{InsightDay, Insights};
pub use pairing::Pairing;

pub use crate::session::CheckResult;
