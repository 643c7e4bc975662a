//! Summaries of a journal, and the page that shows them to a clinician.
//!
//! Every rate is per hour actually listened to with the child not away, so that no other time passes for calm.
//! Incidents marked as not the child's are in no count. Days and hours are those that the family's clocks showed.
//!
//! ```
//! use heedful::journal::{Journal, Period};
//! use heedful::report::{PageOptions, Summary};
//!
//! # let folder = tempfile::tempdir()?;
//! let journal = Journal::open(folder.path().join("journal.db"))?;
//! let summary = Summary::of(&journal, Period::ALL)?;
//! assert_eq!(summary.total.incidents_per_hour(), None);
//! let page = summary.to_html(&PageOptions::default());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calendar;
mod findings;
mod messages;
mod observed;
mod page;
mod phases;
mod ratio;
mod summarize;
mod summary;
mod tags;
#[cfg(test)]
mod tests;

pub use page::PageOptions;
pub use summary::{Day, Summary, Tally};
#[doc(hidden)]
pub use {
    messages::{Effect, MessageResult},
    phases::{PhaseResult, Withheld},
    ratio::RateRatio,
    summary::{AlertCounts, Bin, Gaps, HomeTally, Hour, Verdicts},
    tags::{Sequence, Tag, TagFilter},
};
