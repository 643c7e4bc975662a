//! The list of incidents, and the page of one.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::civil::{Date, Time};

use crate::journal::{Ending, Incident, Journal, JournalError, Period, TagKind, Verdict};
use crate::precursor::Ambient;
use crate::sound::protest_words;
use crate::text::format::{brief_length, date, list};
use crate::text::{clock_time, say};
use crate::{Moment, Uid};

const RECENT_TAGS: u32 = 6;

/// The latest incidents, newest first.
#[derive(Debug, Clone, PartialEq)]
pub struct History {
    /// Their days.
    pub days: Vec<HistoryDay>,
    /// There are older ones.
    pub has_more: bool,
}

/// One day of the history.
#[derive(Debug, Clone, PartialEq)]
pub struct HistoryDay {
    /// "Today", or its date.
    pub title: String,
    /// Its incidents.
    pub incidents: Vec<IncidentCard>,
}

/// An incident in the list.
#[derive(Debug, Clone, PartialEq)]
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

/// The page on which a caregiver writes about an incident.
#[derive(Debug, Clone, PartialEq)]
pub struct IncidentPage {
    /// Its day.
    pub day: String,
    /// As in the list.
    pub card: IncidentCard,
    /// A line about the sounds before it, if there were any.
    pub heard_before: Option<String>,
    /// A question for each kind of tag.
    pub groups: Vec<TagGroup>,
    /// From 1 to 5.
    pub intensity: Option<u8>,
    /// Free text.
    pub note: String,
}

/// The tags of one kind: the incident's own, those used lately, and a few to begin with.
#[derive(Debug, Clone, PartialEq)]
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
pub struct TagChip {
    /// The tag.
    pub text: String,
    /// The incident has it.
    pub is_chosen: bool,
}

impl History {
    /// Up to `limit` incidents.
    pub fn of(journal: &Journal, today: Date, limit: u32) -> Result<Self, JournalError> {
        let mut incidents = journal.latest_incidents(Period::ALL, limit.saturating_add(1))?;
        let has_more = incidents.len() > limit as usize;
        incidents.reverse();
        incidents.truncate(limit as usize);
        let day = |incidents: &[Incident]| HistoryDay {
            title: day_title(incidents[0].start.local().date(), today),
            incidents: incidents.iter().map(card).collect(),
        };
        let days = incidents.chunk_by(|a, b| a.start.local().date() == b.start.local().date()).map(day).collect();
        Ok(Self { days, has_more })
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
        let sounds: Vec<String> = incident.sounds_before.unwrap_or_default().iter().map(Ambient::words).collect();
        Ok(Self {
            day: day_title(incident.start.local().date(), today),
            card: card(&incident),
            heard_before: (!sounds.is_empty())
                .then(|| say!("incident-heard-before", sounds = list(sounds.into_iter()))),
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

/// Adds an incident that was seen the last time that the clock showed `time`.
pub fn add_seen(journal: &mut Journal, now: Moment, time: Time, silent: bool) -> Result<Uid, JournalError> {
    let ago = now.local().time().duration_since(time).as_secs().rem_euclid(86_400);
    journal.add_incident(Moment { time: now.time - Duration::from_secs(ago.cast_unsigned()), ..now }, None, silent)
}

fn card(incident: &Incident) -> IncidentCard {
    let what = match incident.kinds[..] {
        _ if incident.silent => say!("incident-silent"),
        _ if incident.episodes == 0 => say!("incident-seen"),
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
        summary: list([Some(what), length, ending].into_iter().flatten()),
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
