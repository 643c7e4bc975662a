//! Sums up what caregivers wrote about incidents.

use std::collections::HashMap;

use super::Summary;
use crate::journal::{Record, TagKind};

/// One tag. Spellings that differ only in case are the same tag.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tag {
    /// As it was first written.
    pub text: String,
    /// How many incidents have it.
    pub incidents: u32,
}

/// An antecedent and a consequence that incidents had together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sequence {
    /// One of [`Summary::before`].
    pub before: String,
    /// One of [`Summary::followed`].
    pub followed: String,
    /// How many incidents have both.
    pub incidents: u32,
}

/// Chooses the records that have all of these tags, in any case.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TagFilter {
    /// Tags of any kind.
    pub tags: Vec<String>,
    /// Tags of [`Record::setting`].
    pub settings: Vec<String>,
}

impl TagFilter {
    /// Whether it chooses `record`.
    pub fn matches(&self, record: &Record) -> bool {
        self.tags.iter().all(|tag| record.has_tag(None, tag))
            && self.settings.iter().all(|tag| record.has_tag(Some(TagKind::Setting), tag))
    }
}

impl Summary {
    /// Narrows the records, and the sums of their tags, to those that `filter` chooses. The rates stay those of all
    /// incidents: nobody knows how long the child spent in a setting.
    #[doc(hidden)]
    pub fn filtered(mut self, filter: TagFilter) -> Self {
        self.recorded.retain(|incident| filter.matches(&incident.record));
        self.filter = filter;
        self.sum_tags();
        self
    }

    pub(super) fn sum_tags(&mut self) {
        let records = || self.recorded.iter().map(|incident| &incident.record);
        let kinds = [TagKind::Before, TagKind::Behaviour, TagKind::Followed, TagKind::Helped, TagKind::Setting];
        let tags = kinds.map(|kind| count(records().flat_map(|record| record.tags(kind))));
        let intensities =
            [1, 2, 3, 4, 5].map(|level| records().filter(|it| it.intensity == Some(level)).count() as u32);
        let places = |tags: &[Tag]| -> HashMap<String, usize> {
            tags.iter().map(|tag| tag.text.to_lowercase()).zip(0..).collect()
        };
        let (rows, columns, mut pairs) = (places(&tags[0]), places(&tags[2]), std::collections::BTreeMap::new());
        for record in records() {
            for (before, followed) in record.before.iter().flat_map(|a| record.followed.iter().map(move |b| (a, b))) {
                *pairs.entry((rows[&before.to_lowercase()], columns[&followed.to_lowercase()])).or_default() += 1;
            }
        }
        let sequence = |((row, column), incidents): ((usize, usize), u32)| Sequence {
            before: tags[0][row].text.clone(),
            followed: tags[2][column].text.clone(),
            incidents,
        };
        (self.sequences, self.intensities) = (pairs.into_iter().map(sequence).collect(), intensities);
        [self.before, self.behaviour, self.followed, self.helped, self.settings] = tags;
    }
}

fn count<'a>(uses: impl Iterator<Item = &'a String>) -> Vec<Tag> {
    let mut tags = HashMap::new();
    for text in uses {
        tags.entry(text.to_lowercase()).or_insert_with(|| Tag { text: text.clone(), incidents: 0 }).incidents += 1;
    }
    let mut tags: Vec<Tag> = tags.into_values().collect();
    tags.sort_unstable_by(|a, b| b.incidents.cmp(&a.incidents).then_with(|| a.text.cmp(&b.text)));
    tags
}
