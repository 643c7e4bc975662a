//! What caregivers write about an incident: the antecedent, behaviour and consequence that clinicians ask for.

use std::collections::HashSet;

use rusqlite::{Connection, params};

use super::is_the_childs;
use crate::Uid;
use crate::journal::columns::run;
use crate::journal::{Journal, JournalError};

/// The intensity is stored as a tag of this kind.
const INTENSITY: &str = "intensity";

/// What caregivers have written about an incident. Tags that differ only in case are one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Record {
    /// Free text, kept exactly.
    pub text: String,
    /// What came before, such as "vacuum cleaner".
    pub before: Vec<String>,
    /// What the child did, such as "covered ears".
    pub behaviour: Vec<String>,
    /// What happened next, such as "left the shop".
    pub followed: Vec<String>,
    /// What helped, such as "headphones".
    pub helped: Vec<String>,
    /// Where it was, or during what.
    pub setting: Vec<String>,
    /// Who saw it.
    pub seen_by: Vec<String>,
    /// How intense it was, from 1 (mild) to 5 (the most).
    pub intensity: Option<u8>,
}

/// One of a [`Record`]'s lists of tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    /// [`Record::before`].
    Before,
    /// [`Record::behaviour`].
    Behaviour,
    /// [`Record::followed`].
    Followed,
    /// [`Record::helped`].
    Helped,
    /// [`Record::setting`].
    Setting,
    /// [`Record::seen_by`].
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

    pub(super) fn add_text(&mut self, more: &str) {
        if !self.text.is_empty() && !more.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(more);
    }

    /// Of several intensities, as after a merge, the highest counts.
    pub(super) fn add_stored(&mut self, kind: &str, tag: String) {
        match TagKind::ALL.into_iter().find(|own| own.name() == kind).map(|kind| self.tags_mut(kind)) {
            Some(tags) if tags.iter().any(|known| known.to_lowercase() == tag.to_lowercase()) => {}
            Some(tags) => tags.push(tag),
            None => self.intensity = self.intensity.max(tag.parse().ok()),
        }
    }
}

impl Journal {
    /// Replaces all that is written about an incident and its episodes.
    pub fn set_record(&mut self, incident: Uid, record: &Record) -> Result<(), JournalError> {
        self.write_record(incident, record, true)
    }

    /// Adds to an incident's record: the text on a new line, the tags that it lacks, and the intensity if there is one.
    pub fn add_to_record(&mut self, incident: Uid, more: &Record) -> Result<(), JournalError> {
        self.write_record(incident, more, false)
    }

    /// Up to `count` tags of this kind, to offer again: the one used last comes first.
    pub fn recent_tags(&self, kind: TagKind, count: u32) -> Result<Vec<String>, JournalError> {
        let (sql, mut seen) = ("SELECT tag FROM tags WHERE kind = ? ORDER BY id DESC LIMIT 1000", HashSet::new());
        let tags = self.rows(sql, [kind.name()], |row| row.get::<_, String>(0))?;
        Ok(tags.into_iter().filter(|tag| seen.insert(tag.to_lowercase())).take(count as usize).collect())
    }

    /// The record is kept on the incident's last episode, so that it follows merges and erasures like any note.
    fn write_record(&self, incident: Uid, record: &Record, replace: bool) -> Result<(), JournalError> {
        if let Some(intensity) = record.intensity.filter(|intensity| !(1..=5).contains(intensity)) {
            return Err(JournalError::Invalid(format!("the intensity is {intensity}; it must be from 1 to 5")));
        }
        let tx = self.begin()?;
        let episodes = self.episodes_of(incident)?;
        let last =
            episodes.iter().rfind(|episode| is_the_childs(episode.verdict)).unwrap_or(&episodes[episodes.len() - 1]);
        let mut whole =
            Record { text: if replace { String::new() } else { last.notes.text.clone() }, ..Record::default() };
        whole.add_text(&record.text);
        run(&tx, "UPDATE episodes SET note = '' WHERE incident = ? AND ?", params![incident, replace])?;
        run(&tx, "UPDATE episodes SET note = ? WHERE id = ?", params![whole.text, last.id])?;
        run(
            &tx,
            "DELETE FROM tags WHERE episode IN (SELECT id FROM episodes WHERE incident = ?1) AND (?2 OR ?3 AND kind = ?4)",
            params![incident, replace, record.intensity.is_some(), INTENSITY],
        )?;
        for kind in TagKind::ALL {
            put_tags(&tx, last.id, kind.name(), record.tags(kind))?;
        }
        put_tags(&tx, last.id, INTENSITY, &Vec::from_iter(record.intensity.map(|intensity| intensity.to_string())))?;
        Self::commit(tx)
    }
}

/// Adds the tags that an episode lacks. White space is tidied, and empty tags are dropped.
pub fn put_tags(db: &Connection, episode: Uid, kind: &str, tags: &[String]) -> rusqlite::Result<()> {
    let sql = "SELECT tag FROM tags WHERE episode = ? AND kind = ?";
    let known = crate::journal::columns::rows(db, sql, params![episode, kind], |row| row.get::<_, String>(0))?;
    let mut known: HashSet<String> = known.iter().map(|tag| tag.to_lowercase()).collect();
    for tag in tags.iter().map(|tag| tag.split_whitespace().collect::<Vec<_>>().join(" ")) {
        if !tag.is_empty() && known.insert(tag.to_lowercase()) {
            run(db, "INSERT INTO tags (episode, kind, tag) VALUES (?, ?, ?)", params![episode, kind, tag])?;
        }
    }
    Ok(())
}
