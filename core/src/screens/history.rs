//! The list of incidents, and the page of one.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::journal::{Ending, Entry, Home, Incident, Journal, JournalError, Period, TagKind, Verdict};
use crate::precursor::Ambient;
use crate::text::format::{brief_length, date, list};
use crate::text::protest_words;
use crate::text::{clock_time, say};
use crate::{Moment, Uid};

const RECENT_TAGS: u32 = 6;
/// As many bars of loudness as a phone can show.
const MOST_BARS: usize = 60;
/// A bar is empty this far below the loudest.
const LOUDNESS_RANGE_DB: f32 = 40.0;

/// The latest incidents, newest first.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "HistoryState"))]
pub struct History {
    /// Their days.
    pub days: Vec<HistoryDay>,
    /// There are older ones.
    pub has_more: bool,
}

/// One day of the history.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct HistoryDay {
    /// "Today", or its date.
    pub title: String,
    /// The note on it.
    pub note: Option<String>,
    /// Its incidents.
    pub incidents: Vec<IncidentCard>,
}

/// An incident in the list.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct IncidentCard {
    /// The incident.
    pub id: Uid,
    /// The time of day at which it began.
    pub time: String,
    /// What was heard, and for how long.
    pub summary: String,
    /// What the caregiver has said that it was.
    pub verdict: Option<Verdict>,
    /// It takes a verdict, which one that a caregiver added does not.
    pub can_review: bool,
    /// Its tags, of all kinds.
    pub tags: Vec<String>,
}

/// What a caregiver can say that an incident was.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct VerdictChoice {
    /// For the journal's `review`.
    pub verdict: Verdict,
    /// Its words.
    pub label: String,
}

impl VerdictChoice {
    /// In the order in which they are offered.
    pub fn all() -> Vec<Self> {
        let choices = [
            (Verdict::Right, "incident-right"),
            (Verdict::FalseAlarm, "incident-false-alarm"),
            (Verdict::Television, "incident-television"),
            (Verdict::SomeoneElse, "incident-someone-else"),
        ];
        choices.map(|(verdict, key)| Self { verdict, label: say!(key) }).into()
    }
}

/// The page on which a caregiver writes about an incident.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct IncidentPage {
    /// Its day.
    pub day: String,
    /// As in the list.
    pub card: IncidentCard,
    /// A line about the sounds before it, if there were any.
    pub heard_before: Option<String>,
    /// A line about the other sounds during it and just after, if there were any.
    pub heard_around: Option<String>,
    /// How loud it was from its start to its end, from 0 for a pause to 1 for its loudest. Empty if it was only seen.
    pub loudness: Vec<f32>,
    /// What those bars show.
    pub loudness_caption: String,
    /// When it began, for correcting that.
    pub start: Moment,
    /// Its length in whole minutes, if that is known.
    pub minutes: Option<u32>,
    /// It has a correction, which can be undone.
    pub is_corrected: bool,
    /// A question for each kind of tag.
    pub groups: Vec<TagGroup>,
    /// From 1 to 5.
    pub intensity: Option<u8>,
    /// Free text.
    pub note: String,
}

/// The tags of one kind: the incident's own, those used lately, and a few to begin with.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct TagGroup {
    /// The kind.
    pub kind: TagKind,
    /// The question that they answer.
    pub title: String,
    /// In the order of the alphabet, so that none moves when it is chosen.
    pub chips: Vec<TagChip>,
}

/// A tag to choose.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct TagChip {
    /// The tag.
    pub text: String,
    /// The incident has it.
    pub is_chosen: bool,
}

impl History {
    /// Up to `limit` incidents.
    pub fn of(journal: &Journal, today: Date, limit: u32) -> Result<Self, JournalError> {
        let (incidents, homes) = (journal.latest_incidents(Period::ALL, limit.saturating_add(1))?, journal.homes()?);
        Self::by_day(journal, today, limit, incidents.iter().map(|it| (it.start, card(it, &homes))).collect())
    }

    /// The same for the episodes that the detector was unsure of. A card's id is then the episode's, and
    /// [`Journal::set_verdict`] confirms it.
    pub fn unsure(journal: &Journal, today: Date, limit: u32) -> Result<Self, JournalError> {
        let card = |it: &Entry| IncidentCard {
            id: it.id,
            time: clock_time(it.start.local().time()),
            summary: say!("incident-unsure", length = brief_length(it.duration.max(Duration::from_secs(1)))),
            verdict: it.verdict,
            can_review: true,
            tags: Vec::new(),
        };
        let episodes = journal.latest_unsure(limit.saturating_add(1))?;
        Self::by_day(journal, today, limit, episodes.iter().map(|it| (it.start, card(it))).collect())
    }

    fn by_day(
        journal: &Journal,
        today: Date,
        limit: u32,
        mut cards: Vec<(Moment, IncidentCard)>,
    ) -> Result<Self, JournalError> {
        let has_more = cards.len() > limit as usize;
        cards.reverse();
        cards.truncate(limit as usize);
        let day = |cards: &[(Moment, IncidentCard)]| {
            let day = cards[0].0.local().date();
            let note = journal.day_notes(Period { from: Some(day), to: Some(day) })?.pop().map(|note| note.text);
            Ok(HistoryDay {
                title: day_title(day, today),
                note,
                incidents: cards.iter().map(|(_, card)| card.clone()).collect(),
            })
        };
        let days = cards.chunk_by(|a, b| a.0.local().date() == b.0.local().date()).map(day);
        Ok(Self { days: days.collect::<Result<_, JournalError>>()?, has_more })
    }
}

impl IncidentPage {
    /// The page of incident `id`.
    pub fn of(journal: &Journal, today: Date, id: Uid) -> Result<Self, JournalError> {
        let incident = journal.incident(id)?;
        let group = |kind: TagKind| {
            let offered = say!(format!("offered-{}", kind.name()));
            let others = offered.split('|').map(str::to_owned).chain(journal.recent_tags(kind, RECENT_TAGS)?);
            let own = incident.record.tags(kind).iter().map(|tag| (tag.clone(), true));
            let chips = others.map(|tag| (tag, false)).chain(own);
            let chips =
                BTreeMap::from_iter(chips.map(|(text, is_chosen)| (text.to_lowercase(), TagChip { text, is_chosen })));
            Ok(TagGroup { kind, title: say!(format!("tags-{}", kind.name())), chips: chips.into_values().collect() })
        };
        let (before, trace) = (incident.sounds_before.unwrap_or_default(), journal.trace(id)?);
        let line = |key: &str, sounds: Vec<Ambient>| {
            (!sounds.is_empty()).then(|| say!(key, sounds = list(sounds.into_iter().map(Ambient::words))))
        };
        let length = brief_length(Duration::from_secs(trace.levels.len() as u64));
        Ok(Self {
            day: day_title(incident.start.local().date(), today),
            card: card(&incident, &journal.homes()?),
            heard_before: line("incident-heard-before", before.iter().collect()),
            heard_around: line(
                "incident-heard-around",
                trace.sounds.iter().filter(|&sound| !before.contains(sound)).collect(),
            ),
            loudness: bars(&trace.levels),
            loudness_caption: say!("incident-loudness", length = length),
            start: incident.start,
            minutes: minutes(&incident),
            is_corrected: incident.corrected,
            groups: TagKind::ALL.into_iter().map(group).collect::<Result<_, JournalError>>()?,
            intensity: incident.record.intensity,
            note: incident.record.text,
        })
    }
}

/// Gives an incident a tag, or takes it away.
pub fn toggle_tag(journal: &mut Journal, id: Uid, kind: TagKind, chip: &TagChip) -> Result<(), JournalError> {
    let mut record = journal.incident(id)?.record;
    record.tags_mut(kind).retain(|tag| tag.to_lowercase() != chip.text.to_lowercase());
    record.tags_mut(kind).extend((!chip.is_chosen).then(|| chip.text.clone()));
    journal.set_record(id, &record)
}

/// Saves the start and the length of an incident's page. What was left as it was shown keeps its seconds.
pub fn correct(journal: &mut Journal, id: Uid, start: Timestamp, minutes: Option<u32>) -> Result<(), JournalError> {
    let old = journal.incident(id)?;
    let start = Some(start).filter(|start| start.duration_since(old.start.time).as_millis() != 0);
    let given = minutes.filter(|_| minutes != self::minutes(&old)).map(|minutes| Duration::from_mins(minutes.into()));
    if start.is_none() && given.is_none() {
        Ok(())
    } else {
        journal.correct_incident(id, start, given.or(old.duration))
    }
}

fn minutes(incident: &Incident) -> Option<u32> {
    incident.duration.map(|length| length.as_secs().div_ceil(60).max(1) as u32)
}

/// The loudest second of each part. Protest is never drawn as flat as a pause.
fn bars(levels: &[Option<f32>]) -> Vec<f32> {
    let loudest = |levels: &[Option<f32>]| levels.iter().copied().flatten().reduce(f32::max);
    let top = loudest(levels).unwrap_or_default();
    let height = |level: f32| (1.0 + (level - top) / LOUDNESS_RANGE_DB).max(0.1);
    levels.chunks(levels.len().div_ceil(MOST_BARS).max(1)).map(|part| loudest(part).map_or(0.0, height)).collect()
}

fn card(incident: &Incident, homes: &[Home]) -> IncidentCard {
    let home = homes.iter().find(|home| home.id == incident.home && home.id != Home::HERE).map(Home::label);
    let what = match incident.kinds[..] {
        _ if incident.silent => say!("incident-silent"),
        _ if incident.verdict == Some(Verdict::Missed) => say!("incident-seen"),
        _ if incident.episodes == 0 => say!("incident-notes-only"),
        [kind] => protest_words(Some(kind)),
        _ => protest_words(None),
    };
    let ending = match incident.state {
        Ending::Open => Some(say!("incident-going-on")),
        Ending::Interrupted => Some(say!("incident-cut-off")),
        Ending::Closed => None,
    };
    let length = incident.duration.map(|length| brief_length(length.max(Duration::from_secs(1))));
    IncidentCard {
        id: incident.id,
        time: clock_time(incident.start.local().time()),
        summary: list([Some(what), length, ending, home].into_iter().flatten()),
        verdict: incident.verdict,
        can_review: incident.episodes > 0,
        tags: TagKind::ALL.iter().flat_map(|&kind| incident.record.tags(kind)).cloned().collect(),
    }
}

fn day_title(day: Date, today: Date) -> String {
    match today.duration_since(day).as_hours() {
        0 => say!("today"),
        24 => say!("yesterday"),
        _ => date(if day.year() == today.year() { "date-heading" } else { "date-full" }, day),
    }
}
