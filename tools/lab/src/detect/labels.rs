//! Episodes as annotations, for the programs in which researchers check them.

use std::path::Path;

use super::EpisodeRow;
use crate::annotations::{Interval, to_elan, to_rttm, to_textgrid};
use crate::output::Content;

const TIER: &str = "protest";

/// A format of annotations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Labels {
    Audacity,
    TextGrid,
    Elan,
    Rttm,
}

impl Labels {
    /// The annotations of a recording that lasts so many `seconds`. An episode's label is its kind, if it has one.
    pub fn of(self, recording: &Path, seconds: f64, episodes: &[EpisodeRow]) -> String {
        let interval = |episode: &EpisodeRow| Interval {
            seconds: episode.start..episode.end,
            label: episode.kind.map_or(TIER.into(), |kind| kind.to_string()),
            line: 0,
        };
        let intervals: Vec<Interval> = episodes.iter().map(interval).collect();
        let line = |e: &EpisodeRow| format!("{:.3}\t{:.3}\tprotest {:.2}\n", e.start, e.end, e.confidence);
        match self {
            Self::Audacity => episodes.iter().map(line).collect(),
            Self::TextGrid => {
                to_textgrid(TIER, &intervals, episodes.last().map_or(seconds, |last| seconds.max(last.end)))
            }
            Self::Elan => to_elan(TIER, &intervals, recording),
            Self::Rttm => to_rttm(recording, &intervals),
        }
    }

    /// The ending of its files, and what they hold.
    pub(crate) fn file_type(self) -> (&'static str, Content) {
        (["txt", "TextGrid", "eaf", "rttm"][self as usize], Content::Annotations)
    }
}
