//! What caregivers write about an incident: the antecedent, behaviour and consequence that clinicians ask for.

use std::collections::HashSet;

use crate::Uid;
use crate::journal::said::{Kind, Place, Said};
use crate::journal::{Journal, JournalError};

/// What caregivers have written about an incident. Tags that differ only in case are one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "IncidentRecord"))]
pub struct Record {
    /// Free text, kept exactly.
    #[cfg_attr(ffi, uniffi(default = ""))]
    pub text: String,
    /// What came before, such as "vacuum cleaner".
    #[cfg_attr(ffi, uniffi(default = []))]
    pub before: Vec<String>,
    /// What the child did, such as "covered ears".
    #[cfg_attr(ffi, uniffi(default = []))]
    pub behaviour: Vec<String>,
    /// What happened next, such as "left the shop".
    #[cfg_attr(ffi, uniffi(default = []))]
    pub followed: Vec<String>,
    /// What helped, such as "headphones".
    #[cfg_attr(ffi, uniffi(default = []))]
    pub helped: Vec<String>,
    /// Where it was, or during what.
    #[cfg_attr(ffi, uniffi(default = []))]
    pub setting: Vec<String>,
    /// Who saw it.
    #[cfg_attr(ffi, uniffi(default = []))]
    pub seen_by: Vec<String>,
    /// How intense it was, from 1 (mild) to 5 (the most).
    #[cfg_attr(ffi, uniffi(default = None))]
    pub intensity: Option<u8>,
}

/// One of a record's lists of tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum TagKind {
    /// What came before.
    Before,
    /// What the child did.
    Behaviour,
    /// What happened next.
    Followed,
    /// What helped.
    Helped,
    /// Where it was, or during what.
    Setting,
    /// Who saw it.
    SeenBy,
}

impl TagKind {
    /// All of them, in the order in which people tell of an incident.
    pub const ALL: [Self; 6] =
        [Self::Before, Self::Behaviour, Self::Followed, Self::Helped, Self::Setting, Self::SeenBy];

    /// Its name in the journal and the exports.
    pub fn name(self) -> &'static str {
        ["before", "behaviour", "followed", "helped", "setting", "seen_by"][self as usize]
    }
}

impl Record {
    /// The tags of one kind.
    pub fn tags(&self, kind: TagKind) -> &[String] {
        [&self.before, &self.behaviour, &self.followed, &self.helped, &self.setting, &self.seen_by][kind as usize]
    }

    pub(crate) fn tags_mut(&mut self, kind: TagKind) -> &mut Vec<String> {
        match kind {
            TagKind::Before => &mut self.before,
            TagKind::Behaviour => &mut self.behaviour,
            TagKind::Followed => &mut self.followed,
            TagKind::Helped => &mut self.helped,
            TagKind::Setting => &mut self.setting,
            TagKind::SeenBy => &mut self.seen_by,
        }
    }

    /// Whether it has `tag`, of this kind or of any. Case and white space do not matter.
    pub fn has_tag(&self, kind: Option<TagKind>, tag: &str) -> bool {
        let (kinds, tag) = (TagKind::ALL.into_iter().filter(|&own| kind.is_none_or(|kind| kind == own)), tidy(tag));
        kinds.flat_map(|kind| self.tags(kind)).any(|own| own.to_lowercase() == tag.to_lowercase())
    }

    /// Text goes on a new line. Of several intensities, as after a merge, the highest counts.
    pub(in crate::journal) fn add(&mut self, kind: Kind, value: &str) {
        match (kind, kind.tag()) {
            (Kind::Note, _) if self.text.is_empty() => self.text = value.into(),
            (Kind::Note, _) => self.text.extend(["\n", value]),
            (Kind::Intensity, _) => self.intensity = self.intensity.max(value.parse().ok()),
            (_, Some(tag)) if !self.has_tag(Some(tag), value) => self.tags_mut(tag).push(value.into()),
            _ => {}
        }
    }

    pub(in crate::journal) fn of<'a>(said: impl IntoIterator<Item = &'a Said>) -> Self {
        let (mut record, mut said) = (Self::default(), Vec::from_iter(said));
        said.sort_by_key(|it| it.place.span.end);
        said.iter().for_each(|it| record.add(it.kind, &it.value));
        record
    }
}

impl Journal {
    /// Replaces an incident's record. What was written about episodes that are not the child's is no part of it, and stays.
    pub fn set_record(&mut self, incident: Uid, record: &Record) -> Result<(), JournalError> {
        self.write_record(incident, record, true)
    }

    /// Adds to an incident's record: the text on a new line, the tags that it lacks, and the intensity if there is one.
    pub fn add_to_record(&mut self, incident: Uid, more: &Record) -> Result<(), JournalError> {
        self.write_record(incident, more, false)
    }

    /// Up to `count` tags of this kind, to offer again: the one used last comes first.
    pub fn recent_tags(&self, kind: TagKind, count: u32) -> Result<Vec<String>, JournalError> {
        let sql = "SELECT value FROM said WHERE kind = ? ORDER BY written_ms DESC LIMIT 1000";
        let mut seen = HashSet::new();
        let tags = self.rows(sql, [kind.name()], |row| row.get::<_, String>(0))?;
        Ok(tags.into_iter().filter(|tag| seen.insert(tag.to_lowercase())).take(count as usize).collect())
    }

    fn write_record(&self, incident: Uid, record: &Record, replace: bool) -> Result<(), JournalError> {
        let (tx, mut members) = (self.begin()?, self.members(incident)?);
        members.said.retain(|it| it.kind.is_written() && !it.belonging.aside);
        self.write_words(&members.place, None, &members.said, record, replace)?;
        self.commit(tx)
    }

    /// Writes `record` about all in `place`, or about one `episode`, beside or in place of what is `shown` there. What
    /// does not change is left as it is, and so stays with the episode that it was written about.
    pub(in crate::journal) fn write_words(
        &self,
        place: &Place,
        episode: Option<Uid>,
        shown: &[Said],
        record: &Record,
        replace: bool,
    ) -> Result<(), JournalError> {
        if let Some(intensity) = record.intensity.filter(|intensity| !(1..=5).contains(intensity)) {
            return Err(JournalError::Invalid(format!("the intensity is {intensity}; it must be from 1 to 5")));
        }
        let old = Record::of(shown);
        let stays = |it: &&Said| match (it.kind, it.kind.tag()) {
            (Kind::Intensity, _) => record.intensity == old.intensity || !replace && record.intensity.is_none(),
            (_, Some(kind)) => !replace || record.tags(kind).iter().any(|tag| tidy(tag) == it.value),
            _ => !replace || record.text == old.text,
        };
        let (kept, replaced): (Vec<&Said>, Vec<&Said>) = shown.iter().partition(stays);
        replaced.iter().try_for_each(|it| it.withdraw(&self.db))?;

        // A tag that one episode has can be added to the whole, so that it outlasts that episode.
        let mut known = Record::of(kept.into_iter().filter(|it| replace || it.episode == episode));
        let add = |kind, value: String| Said::new(kind, value, place.clone(), episode).add(&self.db);
        if !record.text.is_empty() && (!replace || known.text.is_empty()) {
            add(Kind::Note, record.text.clone())?;
        }
        for (kind, tag) in
            TagKind::ALL.into_iter().flat_map(|kind| record.tags(kind).iter().map(move |tag| (kind, tidy(tag))))
        {
            if !tag.is_empty() && !known.has_tag(Some(kind), &tag) {
                known.add(Kind::of_tag(kind), &tag);
                add(Kind::of_tag(kind), tag)?;
            }
        }
        let intensity = record.intensity.filter(|_| record.intensity != known.intensity);
        Ok(intensity.map_or(Ok(()), |intensity| add(Kind::Intensity, intensity.to_string()))?)
    }
}

/// With single spaces between its words.
pub(in crate::journal) fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
