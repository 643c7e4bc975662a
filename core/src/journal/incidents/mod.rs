//! Incidents: the unit that people count, review and annotate. Their episodes are their detail.

mod compute;
mod edit;
mod grow;
mod read;
mod record;
mod trace;
mod update;

use std::time::Duration;

pub(super) use self::compute::{GAP_MS, Heard};
pub(super) use self::grow::grow;
pub use self::read::Found;
pub(super) use self::record::tidy;
pub use self::record::{Record, TagKind};
pub(super) use self::update::update;
use super::records::{Ending, Verdict};
use crate::precursor::{LevelBefore, Sounds};
use crate::sound::ProtestKind;
use crate::{Moment, Uid};

/// Episodes less than two minutes apart, or what a caregiver saw.
///
/// Its figures leave out the episodes that are marked as not the child's, unless all are. One whose
/// episodes have all been erased remains, with none, for as long as something is written about it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct Incident {
    /// Names the incident in every call. It is not the id of any episode.
    pub id: Uid,
    /// The home whose device recorded it.
    pub home: Uid,
    /// When it began.
    pub start: Moment,
    /// From then to its last protest. `None` if it was only seen, and no length was given.
    pub duration: Option<Duration>,
    /// A caregiver has corrected its start or its length.
    pub corrected: bool,
    /// Whether the end of its last episode was heard.
    #[cfg_attr(ffi, uniffi(name = "ending"))]
    pub state: Ending,
    /// `Missed` if it was only seen, and `Right` if any of it was confirmed or seen.
    pub verdict: Option<Verdict>,
    /// It was only seen, and the child made no sound, as in a shutdown.
    pub silent: bool,
    /// How many episodes the detector found.
    pub episodes: u32,
    /// How many incidents the detector alone would have made of it, had nobody added, merged, split or confirmed anything.
    pub detections: u32,
    /// The sum of their lengths, or the length that a caregiver gave if that is more.
    pub protest: Duration,
    /// The kinds of protest that they had.
    pub kinds: Vec<ProtestKind>,
    /// The level of its loudest moment.
    pub peak_level_dbfs: Option<f32>,
    /// How loud the minute before its first detected episode was.
    pub level_before: Option<LevelBefore>,
    /// The sounds of the two minutes before that episode.
    pub sounds_before: Option<Sounds>,
    /// What caregivers have written about it and about those of its episodes that count.
    pub record: Record,
}

impl Incident {
    /// Whether it is taken to be this child's, which it is until someone says otherwise.
    pub fn is_the_childs(&self) -> bool {
        is_the_childs(self.verdict)
    }
}

pub(super) fn is_the_childs(verdict: Option<Verdict>) -> bool {
    verdict.is_none_or(Verdict::is_the_childs)
}

/// The same in SQL, for an episode or an incident.
pub(super) const IS_THE_CHILDS: &str = "coalesce(verdict, '') IN ('', 'right', 'missed')";
