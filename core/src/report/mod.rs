//! Summaries of a journal, and the page that shows them to a clinician.
//!
//! Every rate is per hour actually listened to, so that time without a listener never passes for calm. Incidents marked
//! as a false alarm or as someone else's are in no count. Days and hours are those that the family's clocks showed.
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
mod page;
mod phases;
mod summarize;
mod summary;
#[cfg(test)]
mod tests;

pub use messages::{Effect, MessageResult};
pub use page::PageOptions;
pub use phases::{PhaseResult, RateRatio};
pub use summary::{AlertCounts, Bin, Day, Gaps, Hour, Summary, Tag, Tally, Verdicts};
