//! The rows of each exported table.

use jiff::civil::Date;
use serde::Serialize;

use crate::alerts::{AlertKind, HeldBack};
use crate::journal::said::{Kind, Said, Track};
use crate::journal::{AlertEntry, DayNote, Decision, Ending, Entry, Hearing, Incident, Phase, Record, Span, Verdict};
use crate::sound::ProtestKind;
use crate::{Moment, Uid};

/// A record of the export.
pub(super) trait Row: Serialize {
    /// The fields' names, which a table without rows needs too.
    const HEADER: &str;
}

#[derive(Serialize)]
pub(super) struct EpisodeRow<Tags> {
    id: Uid,
    start: String,
    local_time: String,
    duration_s: Option<f64>,
    state: Ending,
    verdict: Option<Verdict>,
    confidence: Option<f64>,
    peak_level_dbfs: Option<f64>,
    level_before_dbfs: Option<f64>,
    rise_db: Option<f64>,
    before: Tags,
    helped: Tags,
    note: String,
    kind: Option<ProtestKind>,
    incident: Option<Uid>,
    probability: Option<f64>,
    unsure: bool,
    home: String,
}

impl Row for EpisodeRow<String> {
    const HEADER: &str = "id,start,local_time,duration_s,state,verdict,confidence,peak_level_dbfs,level_before_dbfs,\
                          rise_db,before,helped,note,kind,incident,probability,unsure,home";
}

impl<Tags> EpisodeRow<Tags> {
    pub fn new(home: String, entry: Entry, text: fn(String) -> String, tags: fn(Vec<String>) -> Tags) -> Self {
        Self {
            id: entry.id,
            start: entry.start.to_string(),
            local_time: local_time(entry.start),
            duration_s: entry.known_duration().map(seconds),
            state: entry.state,
            verdict: entry.verdict,
            confidence: rounded(entry.confidence, 1000.0),
            peak_level_dbfs: rounded(entry.peak_level_dbfs, 10.0),
            level_before_dbfs: rounded(entry.level_before.map(|before| before.level_dbfs), 10.0),
            rise_db: rounded(entry.level_before.and_then(|before| before.rise_db), 10.0),
            before: tags(entry.notes.before),
            helped: tags(entry.notes.helped),
            note: text(entry.notes.text),
            kind: entry.kind,
            incident: entry.incident,
            probability: rounded(entry.probability, 1000.0),
            unsure: entry.unsure,
            home,
        }
    }
}

#[derive(Serialize)]
pub(super) struct AlertRow {
    id: Uid,
    time: String,
    local_time: String,
    kind: AlertKind,
    episode: Option<Uid>,
    held_back: Option<HeldBack>,
    acknowledged: Option<String>,
    title: String,
    message: String,
}

impl Row for AlertRow {
    const HEADER: &str = "id,time,local_time,kind,episode,held_back,acknowledged,title,message";
}

impl AlertRow {
    pub fn new(AlertEntry { alert, acknowledged }: AlertEntry, text: fn(String) -> String) -> Self {
        let at = |time| Moment { time, utc_offset_seconds: alert.utc_offset_seconds };
        Self {
            id: alert.id,
            time: at(alert.time).to_string(),
            local_time: local_time(at(alert.time)),
            kind: alert.kind,
            episode: alert.episode,
            held_back: alert.held_back,
            acknowledged: acknowledged.map(|time| at(time).to_string()),
            title: text(alert.title),
            message: text(alert.message),
        }
    }
}

#[derive(Serialize)]
pub(super) struct SpanRow {
    start: String,
    local_time: String,
    duration_s: f64,
    hearing: Hearing,
    detector: Option<Uid>,
    home: String,
}

impl Row for SpanRow {
    const HEADER: &str = "start,local_time,duration_s,hearing,detector,home";
}

impl SpanRow {
    pub fn new(home: String, Span { start, duration, hearing, detector, .. }: Span) -> Self {
        Self {
            start: start.to_string(),
            local_time: local_time(start),
            duration_s: seconds(duration),
            hearing,
            detector,
            home,
        }
    }
}

#[derive(Serialize)]
pub(super) struct IncidentRow<Tags> {
    id: Uid,
    start: String,
    local_time: String,
    duration_s: Option<f64>,
    protest_s: f64,
    episodes: u32,
    kinds: Tags,
    peak_level_dbfs: Option<f64>,
    level_before_dbfs: Option<f64>,
    rise_db: Option<f64>,
    sounds_before: Option<Tags>,
    state: Ending,
    verdict: Option<Verdict>,
    silent: bool,
    corrected: bool,
    intensity: Option<u8>,
    before: Tags,
    behaviour: Tags,
    followed: Tags,
    helped: Tags,
    setting: Tags,
    seen_by: Tags,
    note: String,
    home: String,
}

impl Row for IncidentRow<String> {
    const HEADER: &str = "id,start,local_time,duration_s,protest_s,episodes,kinds,peak_level_dbfs,level_before_dbfs,\
                          rise_db,sounds_before,state,verdict,silent,corrected,intensity,before,behaviour,followed,\
                          helped,setting,seen_by,note,home";
}

impl<Tags> IncidentRow<Tags> {
    pub fn new(home: String, incident: Incident, text: fn(String) -> String, tags: fn(Vec<String>) -> Tags) -> Self {
        let Record { text: note, before, behaviour, followed, helped, setting, seen_by, intensity } = incident.record;
        Self {
            id: incident.id,
            start: incident.start.to_string(),
            local_time: local_time(incident.start),
            duration_s: incident.duration.map(seconds),
            protest_s: seconds(incident.protest),
            episodes: incident.episodes,
            kinds: tags(incident.kinds.iter().map(ToString::to_string).collect()),
            peak_level_dbfs: rounded(incident.peak_level_dbfs, 10.0),
            level_before_dbfs: rounded(incident.level_before.map(|before| before.level_dbfs), 10.0),
            rise_db: rounded(incident.level_before.and_then(|before| before.rise_db), 10.0),
            sounds_before: incident.sounds_before.map(|sounds| tags(sounds.iter().map(|s| s.to_string()).collect())),
            state: incident.state,
            verdict: incident.verdict,
            silent: incident.silent,
            corrected: incident.corrected,
            intensity,
            before: tags(before),
            behaviour: tags(behaviour),
            followed: tags(followed),
            helped: tags(helped),
            setting: tags(setting),
            seen_by: tags(seen_by),
            note: text(note),
            home,
        }
    }
}

#[derive(Serialize)]
pub(super) struct DayNoteRow {
    day: Date,
    note: String,
}

impl Row for DayNoteRow {
    const HEADER: &str = "day,note";
}

impl DayNoteRow {
    pub fn new(note: DayNote, text: fn(String) -> String) -> Self {
        Self { day: note.day, note: text(note.text) }
    }
}

#[derive(Serialize)]
pub(super) struct PhaseRow {
    name: String,
    first_day: Date,
    last_day: Option<Date>,
}

impl Row for PhaseRow {
    const HEADER: &str = "name,first_day,last_day";
}

impl PhaseRow {
    pub fn new(Phase { name, first_day, last_day }: Phase, text: fn(String) -> String) -> Self {
        Self { name: text(name), first_day, last_day }
    }
}

#[derive(Serialize)]
pub(super) struct DecisionRow {
    id: String,
    decision_point: u32,
    availability: u8,
    probability: f64,
    treatment: u8,
    protest_s: Option<f64>,
    outcome_minutes: u32,
    message: Option<String>,
    message_probability: Option<f64>,
    draw: Option<u32>,
    time: String,
    alert: Uid,
    incident: Option<Uid>,
}

impl Row for DecisionRow {
    const HEADER: &str = "id,decision_point,availability,probability,treatment,protest_s,outcome_minutes,message,\
                          message_probability,draw,time,alert,incident";
}

impl DecisionRow {
    pub fn new(
        Decision { point, time, alert, incident, draw, protest, .. }: Decision,
        text: fn(String) -> String,
    ) -> Self {
        // Sums of probabilities would otherwise print as 0.30000000000000004.
        let (available, tidy) = (draw.number.is_some(), |probability: f64| (probability * 1e9).round() / 1e9);
        Self {
            id: text(draw.participant),
            decision_point: point,
            availability: available.into(),
            probability: tidy(draw.probability),
            treatment: draw.treated.into(),
            // MRTAnalysis gives an unavailable row no weight, but its fit takes no missing value.
            protest_s: protest.map(seconds).or((!available).then_some(0.0)),
            outcome_minutes: draw.outcome_minutes,
            message: available.then(|| text(draw.message)),
            message_probability: available.then(|| tidy(draw.message_probability)),
            draw: draw.number,
            time: time.to_string(),
            alert,
            incident,
        }
    }
}

#[derive(Serialize)]
pub(super) struct EntryRow {
    id: Uid,
    kind: Kind,
    value: String,
    start: Option<String>,
    end: Option<String>,
    time: Option<String>,
    episode: Option<Uid>,
    incident: Option<Uid>,
    home: String,
}

impl Row for EntryRow {
    const HEADER: &str = "id,kind,value,start,end,time,episode,incident,home";
}

impl EntryRow {
    pub fn new(home: String, said: Said, text: fn(String) -> String) -> Self {
        let Said { id, kind, value, place, time_ms, episode, belonging } = said;
        let at = |ms| {
            let moment =
                Moment { time: jiff::Timestamp::from_millisecond(ms).ok()?, utc_offset_seconds: place.offset_s };
            Some(if place.track == Track::days(place.track.home) {
                moment.local().to_string()
            } else {
                moment.to_string()
            })
        };
        let (start, end, time) = (at(place.span.start), at(place.span.end), time_ms.and_then(at));
        Self { id, kind, value: text(value), start, end, time, episode, incident: belonging.incident, home }
    }
}

fn rounded(value: Option<f32>, scale: f64) -> Option<f64> {
    value.filter(|value| value.is_finite()).map(|value| (f64::from(value) * scale).round() / scale)
}

/// One division, because `as_secs_f64` adds two parts and so prints 1.118 as 1.1179999999999999.
fn seconds(duration: std::time::Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}

/// The form that spreadsheets read as a date, which they do not do with an offset.
fn local_time(moment: Moment) -> String {
    moment.local().strftime("%F %T").to_string()
}
