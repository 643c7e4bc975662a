//! What caregivers said. Each verdict, note, tag, correction and seen incident is a fact with its own id and span of time.
//!
//! An edit withdraws facts and adds others; it changes none but to move it. So two journals can be merged by their ids.

use std::ops::Range;

use jiff::Timestamp;
use rusqlite::{Connection, Params, Result, params};
use serde::{Deserialize, Serialize};

use super::columns::{rows, run};
use super::{Home, TagKind, Verdict};
use crate::Uid;

/// The serde names are stored and exported, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    /// On as much of one episode as its span covers.
    Verdict,
    /// An incident that was seen. Its value is [`SILENT`] or empty.
    Seen,
    /// A seen incident's time was corrected. It began at `time_ms` before, and the value is its length then.
    Moved,
    Note,
    Before,
    Behaviour,
    Followed,
    Helped,
    Setting,
    SeenBy,
    Intensity,
    /// The incident really began at `time_ms`.
    Start,
    /// It really ended at `time_ms`.
    End,
    /// What begins here or later is another incident.
    Split,
    /// All in its span is one incident.
    Merge,
    /// This and the rest lie on [`Track::days`].
    DayNote,
    /// A phase with this name begins. Without a name, the last one has ended.
    Phase,
    /// The child was `home` or `away`.
    Presence,
    /// From here on, the times of each week at which the child is away.
    Schedule,
}

pub(super) const SILENT: &str = "silent";

impl Kind {
    pub fn of_tag(kind: TagKind) -> Self {
        [Self::Before, Self::Behaviour, Self::Followed, Self::Helped, Self::Setting, Self::SeenBy][kind as usize]
    }

    pub fn tag(self) -> Option<TagKind> {
        TagKind::ALL.into_iter().find(|&tag| Self::of_tag(tag) == self)
    }

    /// It is part of a [`Record`](super::Record).
    pub fn is_written(self) -> bool {
        matches!(self, Self::Note | Self::Intensity) || self.tag().is_some()
    }

    pub fn is_correction(self) -> bool {
        matches!(self, Self::Start | Self::End | Self::Moved)
    }
}

/// A line of time. Only what lies on the same one can share an incident.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Track {
    pub home: Uid,
    /// Zero for true time, or when a piped recording began to be played: its episodes have no true time.
    pub run: i64,
}

impl Track {
    pub const HERE: Self = Self { home: Home::HERE, run: 0 };
    /// Seen incidents that no microphone can have heard, so that whatever was detected meanwhile is something else.
    pub const APART: i64 = -1;

    /// What is said of days and of presence. Its times are local.
    pub fn days(home: Uid) -> Self {
        Self { home, run: -2 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub track: Track,
    pub span: Range<i64>,
    pub offset_s: i32,
}

impl Place {
    /// Reads the columns `home, run, start_ms, end_ms, offset_s`, from the index `first` on.
    pub fn read(row: &rusqlite::Row<'_>, first: usize) -> Result<Self> {
        let track = Track { home: row.get(first)?, run: row.get(first + 1)? };
        Ok(Self { track, span: row.get(first + 2)?..row.get(first + 3)?, offset_s: row.get(first + 4)? })
    }

    pub fn with_span(&self, span: Range<i64>) -> Self {
        Self { span, ..self.clone() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Said {
    pub id: Uid,
    pub kind: Kind,
    pub value: String,
    pub place: Place,
    pub time_ms: Option<i64>,
    /// The episode or seen incident that it is about, unless it is about all in its span.
    pub episode: Option<Uid>,
    pub belonging: Belonging,
}

/// What is computed for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Belonging {
    pub incident: Option<Uid>,
    /// The episode that a list of episodes shows it on.
    pub shown_on: Option<Uid>,
    /// It is only about sound that was not the child's, so the incident's record leaves it out.
    pub aside: bool,
}

impl Said {
    pub fn new(kind: Kind, value: impl Into<String>, place: Place, episode: Option<Uid>) -> Self {
        let (id, value) = (Uid::random(), value.into());
        Self { id, kind, value, place, time_ms: None, episode, belonging: Belonging::default() }
    }

    pub fn of_verdict(verdict: Verdict, place: Place, episode: Option<Uid>) -> Self {
        Self::new(Kind::Verdict, crate::text::serde_name(&verdict), place, episode)
    }

    pub fn verdict(&self) -> Option<Verdict> {
        serde_json::from_value(self.value.as_str().into()).ok().filter(|_| self.kind == Kind::Verdict)
    }

    /// In the order of their writing.
    pub fn all(db: &Connection, filter: &str, values: impl Params) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT id, kind, value, home, run, start_ms, end_ms, offset_s, time_ms, episode, incident, shown_on, aside
             FROM said WHERE {filter} ORDER BY +written_ms, id"
        );
        rows(db, &sql, values, |row| {
            Ok(Self {
                id: row.get(0)?,
                kind: row.get(1)?,
                value: row.get(2)?,
                place: Place::read(row, 3)?,
                time_ms: row.get(8)?,
                episode: row.get(9)?,
                belonging: Belonging { incident: row.get(10)?, shown_on: row.get(11)?, aside: row.get(12)? },
            })
        })
    }

    /// Adds it as later than all that was said before, even if the clock has been set back.
    pub fn add(&self, db: &Connection) -> Result<()> {
        let latest: Option<i64> =
            db.prepare_cached("SELECT max(written_ms) FROM said")?.query_row([], |row| row.get(0))?;
        self.add_as_of(db, Timestamp::now().as_millisecond().max(latest.unwrap_or(0).saturating_add(1)))
    }

    pub fn add_as_of(&self, db: &Connection, written_ms: i64) -> Result<()> {
        let Self { id, kind, value, place: Place { track, span, offset_s }, time_ms, episode, belonging } = self;
        run(
            db,
            "INSERT INTO said (id, kind, value, home, run, start_ms, end_ms, offset_s, time_ms, episode, written_ms, incident)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![
                id,
                kind,
                value,
                track.home,
                track.run,
                span.start,
                span.end,
                offset_s,
                time_ms,
                episode,
                written_ms,
                belonging.incident
            ],
        )
    }

    pub fn move_to(&self, db: &Connection, Place { track, span, .. }: &Place) -> Result<()> {
        // A correction's time stays where it is.
        let sql = "UPDATE said SET run = ?, start_ms = ?, end_ms = ?, moves = moves + 1 WHERE id = ?";
        run(db, sql, params![track.run, span.start, span.end, self.id])
    }

    pub fn withdraw(&self, db: &Connection) -> Result<()> {
        withdraw(db, "said", "id = ?1", [self.id])
    }
}

/// Deletes rows that an edit has replaced, here and in any journal that this one is merged into.
pub(super) fn withdraw(db: &Connection, table: &str, filter: &str, values: impl Params + Copy) -> Result<()> {
    run(db, &format!("INSERT OR REPLACE INTO gone SELECT id, 1 FROM {table} WHERE {filter}"), values)?;
    run(db, &format!("DELETE FROM {table} WHERE {filter}"), values)
}
