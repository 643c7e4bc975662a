//! The one function that makes incidents of what was heard and what was said.

use std::collections::HashMap;
use std::ops::Range;

use rusqlite::{Connection, Params, Result};

use super::is_the_childs;
use crate::Uid;
use crate::episode::INCIDENT_GAP;
use crate::journal::columns::{Stored, rows};
use crate::journal::said::{Belonging, Kind, Place, SILENT, Said};
use crate::journal::time::{DAY_MS, Timeline, WRITTEN_WITHIN_MS, touches};
use crate::journal::{Ending, Verdict};
use crate::sound::ProtestKind;

pub const GAP_MS: i64 = INCIDENT_GAP.as_millis() as i64;

/// An episode, as far as incidents need it.
#[derive(Debug, Clone)]
pub struct Heard {
    pub id: Uid,
    pub place: Place,
    pub state: Ending,
    pub unsure: bool,
    /// It is from a release that left every minute near an episode out of the control, whatever its verdict.
    pub has_old_control: bool,
    pub kind: Option<ProtestKind>,
    pub peak_dbfs: Option<f32>,
    pub before: Before,
    pub standing: Standing,
}

/// The level before, its rise, and the sounds before.
pub type Before = (Option<f32>, Option<f32>, Option<u16>);

/// What is computed for each episode.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Standing {
    pub incident: Option<Uid>,
    pub verdict: Option<Verdict>,
    /// It went on after it was dismissed. The verdict is then that of the rest.
    pub dismissed_until_ms: Option<i64>,
}

impl Heard {
    /// In order of time.
    pub fn all(db: &Connection, filter: &str, values: impl Params) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT id, home, run, start_ms, end_ms, offset_s, state, unsure, probability IS NULL, kind, peak_dbfs,
                 before_dbfs, rise_db, sounds_before, incident, verdict, dismissed_until_ms
             FROM episodes WHERE {filter} ORDER BY start_ms, id"
        );
        rows(db, &sql, values, |row| {
            Ok(Self {
                id: row.get(0)?,
                place: Place::read(row, 1)?,
                state: row.get(6)?,
                unsure: row.get(7)?,
                has_old_control: row.get(8)?,
                kind: row.get::<_, Option<Stored<_>>>(9)?.map(|kind| kind.0),
                peak_dbfs: row.get(10)?,
                before: (row.get(11)?, row.get(12)?, row.get(13)?),
                standing: Standing { incident: row.get(14)?, verdict: row.get(15)?, dismissed_until_ms: row.get(16)? },
            })
        })
    }

    pub fn is_the_childs(&self) -> bool {
        is_the_childs(self.standing.verdict)
    }

    /// The part that its verdict is about.
    pub fn judged_span(&self) -> Range<i64> {
        self.standing.dismissed_until_ms.unwrap_or(self.place.span.start)..self.place.span.end
    }

    /// A dismissal covers what had been heard when it was given. A confirmation covers the rest of the episode too.
    fn judge(&mut self, latest: Option<&Said>) {
        let span = &self.place.span;
        (self.standing.verdict, self.standing.dismissed_until_ms) =
            match latest.map(|it| (it.verdict(), &it.place.span)) {
                None => (None, None),
                Some((right @ Some(Verdict::Right), of)) => {
                    (right, Some(of.start.min(span.end)).filter(|&ms| ms > span.start))
                }
                Some((_, of)) if of.end + WRITTEN_WITHIN_MS < span.end => (None, Some(of.end.max(span.start))),
                Some((verdict, _)) => (verdict, None),
            };
    }
}

/// A row of the table `incidents`.
#[derive(Debug, Clone, PartialEq)]
pub struct Computed {
    pub id: Uid,
    pub stretch: Range<i64>,
    /// Before any correction.
    pub place: Place,
    pub span: Range<i64>,
    pub corrected: bool,
    pub state: Ending,
    pub verdict: Option<Verdict>,
    pub silent: bool,
    pub episodes: u32,
    pub detections: u32,
    pub protest_ms: i64,
    pub kinds: u8,
    pub peak_dbfs: Option<f32>,
    pub before: Before,
    pub is_case: bool,
    pub has_record: bool,
}

/// The places in the two lists of all that makes one incident.
#[derive(Default)]
struct Group {
    heard: Vec<usize>,
    said: Vec<usize>,
    stretch: Range<i64>,
    detections: u32,
}

/// Takes rows of one track, the episodes in order of time and the rest in order of writing, and fills in where each
/// belongs. An incident keeps the first id that its rows had, unless that `is_taken`.
pub fn incidents_of(heard: &mut [Heard], said: &mut [Said], is_taken: &dyn Fn(Uid) -> bool) -> Vec<Computed> {
    let verdicts = said.iter().filter(|it| it.kind == Kind::Verdict);
    let latest: HashMap<Uid, &Said> = verdicts.filter_map(|it| Some((it.episode?, it))).collect();
    heard.iter_mut().for_each(|episode| episode.judge(latest.get(&episode.id).copied()));

    let (mut incidents, mut belongings) = (Vec::<Computed>::new(), HashMap::new());
    for group in group(heard, said) {
        let own_heard: Vec<&Heard> = group.heard.iter().map(|&place| &heard[place]).collect();
        let own_said: Vec<&Said> = group.said.iter().map(|&place| &said[place]).collect();
        let had =
            own_heard.iter().map(|it| it.standing.incident).chain(own_said.iter().map(|it| it.belonging.incident));
        let is_free = |&id: &Uid| !is_taken(id) && incidents.iter().all(|other| other.id != id);
        let id = had.flatten().find(is_free).unwrap_or_else(Uid::random);
        incidents.extend(figures(id, &group, &own_heard, &own_said, &mut belongings));
    }
    for episode in heard.iter_mut() {
        episode.standing.incident = belongings.get(&episode.id).and_then(|it| it.incident);
    }
    for one in said.iter_mut() {
        let of_its_episode = || Belonging {
            shown_on: one.episode.filter(|_| one.kind.is_written()),
            ..one.episode.and_then(|id| belongings.get(&id).copied()).unwrap_or_default()
        };
        one.belonging = belongings.get(&one.id).copied().unwrap_or_else(of_its_episode);
    }
    let recorded = said.iter().filter(|it| it.kind.is_written() && !it.belonging.aside);
    for id in recorded.filter_map(|it| it.belonging.incident) {
        incidents.iter_mut().filter(|it| it.id == id).for_each(|it| it.has_record = true);
    }
    incidents
}

/// Rows less than [`GAP_MS`] apart are a stretch, and each split cuts it. Since what was said about a whole incident
/// has that incident's span, it holds the incident together when episodes are erased from it.
fn group(heard: &[Heard], said: &[Said]) -> Vec<Group> {
    enum Row {
        Split(usize),
        Heard(usize),
        Said(usize),
    }
    let counts = |it: &Heard| !it.unsure || it.standing.verdict == Some(Verdict::Right);
    let episodes = heard.iter().enumerate().filter(|(_, it)| counts(it));
    let mut rows: Vec<_> = episodes.map(|(place, it)| (&it.place.span, Row::Heard(place))).collect();
    rows.extend(said.iter().enumerate().filter_map(|(place, it)| match it.kind {
        Kind::Split => Some((&it.place.span, Row::Split(place))),
        _ => it.episode.is_none().then_some((&it.place.span, Row::Said(place))),
    }));
    rows.sort_by_key(|(span, row)| (span.start, !matches!(row, Row::Split(_))));

    let (mut groups, mut stretch_from, mut stretch) = (Vec::<Group>::new(), 0, i64::MIN..i64::MIN);
    let mut believed_until = i64::MIN;
    for (span, row) in rows {
        let is_apart = span.start >= stretch.end + GAP_MS;
        if is_apart {
            (stretch_from, stretch) = (groups.len(), span.clone());
        }
        if is_apart || matches!(row, Row::Split(_)) {
            groups.push(Group::default());
        }
        stretch.end = stretch.end.max(span.end);
        groups[stretch_from..].iter_mut().for_each(|group| group.stretch = stretch.clone());
        let Some(group) = groups.last_mut() else { continue };
        match row {
            Row::Split(place) | Row::Said(place) => group.said.push(place),
            Row::Heard(place) => {
                group.heard.push(place);
                if !heard[place].unsure {
                    group.detections += u32::from(span.start >= believed_until + GAP_MS);
                    believed_until = believed_until.max(span.end);
                }
            }
        }
    }
    groups.iter_mut().for_each(|group| group.said.sort_unstable());
    groups
}

/// The figures leave out the episodes that are not the child's, unless nothing else was heard or seen. An incident whose
/// episodes have all been erased remains for as long as something is written about it.
fn figures(
    id: Uid,
    group: &Group,
    heard: &[&Heard],
    said: &[&Said],
    belongings: &mut HashMap<Uid, Belonging>,
) -> Option<Computed> {
    let seen: Vec<&Said> = said.iter().copied().filter(|it| it.kind == Kind::Seen).collect();
    let any_is_the_childs = !seen.is_empty() || heard.iter().any(|it| it.is_the_childs());
    let (own, others): (Vec<&Heard>, Vec<&Heard>) =
        heard.iter().partition(|it| it.is_the_childs() == any_is_the_childs);
    let mut members: Vec<(Uid, Place)> = own.iter().map(|it| (it.id, it.place.with_span(it.judged_span()))).collect();
    members.extend(seen.iter().map(|it| (it.id, it.place.clone())));
    members.sort_by_key(|(id, place)| (place.span.start, *id));
    let words = said.iter().filter(|it| members.is_empty() && (it.kind.is_written() || it.kind.is_correction()));
    let places: Vec<&Place> = members.iter().map(|(_, place)| place).chain(words.map(|it| &it.place)).collect();
    let first = places.iter().min_by_key(|place| place.span.start)?;
    let place = first.with_span(first.span.start..places.iter().map(|place| place.span.end).max()?);

    let incident = Some(id);
    belongings.extend(own.iter().map(|it| (it.id, Belonging { incident, shown_on: None, aside: false })));
    belongings.extend(others.iter().map(|it| (it.id, Belonging { incident, shown_on: None, aside: true })));
    for one in said {
        let on_own = members.iter().rfind(|(_, place)| touches(&place.span, &one.place.span)).map(|(id, _)| *id);
        let on_other = others.iter().rfind(|it| touches(&it.place.span, &one.place.span)).map(|it| it.id);
        let shown_on = on_own.or(on_other).or(members.last().map(|(id, _)| *id)).filter(|_| one.kind.is_written());
        belongings.insert(one.id, Belonging { incident, shown_on, aside: on_own.is_none() && on_other.is_some() });
    }

    let corrections = said.iter().copied().filter(|it| it.kind.is_correction() && !belongings[&it.id].aside);
    let corrections: Vec<&Said> = corrections.collect();
    let verdict = match (seen.is_empty(), own.is_empty()) {
        (false, false) => Some(Verdict::Right),
        (false, true) => Some(Verdict::Missed),
        (true, false) => own.iter().find_map(|it| it.standing.verdict),
        (true, true) => said.iter().rev().find_map(|it| it.verdict()),
    };
    let audible = seen.iter().filter(|it| it.value != SILENT).map(|it| it.place.span.clone());
    let last_heard = own.iter().max_by_key(|it| it.place.span.end).filter(|it| it.place.span.end == place.span.end);
    let before = own.first().map(|it| it.before).unwrap_or_default();
    Some(Computed {
        id,
        stretch: group.stretch.clone(),
        span: corrected(&place.span, &corrections),
        corrected: !corrections.is_empty(),
        state: last_heard.map_or(Ending::Closed, |it| it.state),
        verdict,
        silent: own.is_empty() && !seen.is_empty() && audible.clone().next().is_none(),
        episodes: own.len() as u32,
        detections: group.detections,
        protest_ms: covered_ms(own.iter().map(|it| it.judged_span())).max(covered_ms(audible)),
        kinds: own.iter().filter_map(|it| it.kind).fold(0, |bits, kind| bits | 1 << kind as u8),
        peak_dbfs: own.iter().filter_map(|it| it.peak_dbfs).reduce(f32::max),
        before,
        is_case: any_is_the_childs && before.2.is_some() && !others.iter().any(|it| it.has_old_control),
        has_record: false,
        place,
    })
}

/// A correction holds at its end of the incident, unless more has been heard or merged in beyond that end since.
fn corrected(extent: &Range<i64>, corrections: &[&Said]) -> Range<i64> {
    let of = |kind| {
        corrections.iter().filter(move |it| it.kind == kind).filter_map(|it| Some((&it.place.span, it.time_ms?)))
    };
    let outer_start = of(Kind::Start).rfind(|(then, _)| then.start <= extent.start + WRITTEN_WITHIN_MS);
    let outer_end = of(Kind::End).rfind(|(then, _)| then.end + WRITTEN_WITHIN_MS >= extent.end);
    let start = outer_start.map_or_else(|| of(Kind::Start).map(|it| it.1).fold(extent.start, i64::min), |it| it.1);
    let end = outer_end.map_or_else(|| of(Kind::End).map(|it| it.1).fold(extent.end, i64::max), |it| it.1);
    // Only an incident that was moved to another day, and has grown since, can be this long.
    match (of(Kind::Start).next_back(), of(Kind::End).next_back()) {
        (Some((_, from)), Some((_, until))) if end - start > DAY_MS => from..until.max(from),
        _ => start..end.max(start),
    }
}

/// What two listeners both heard counts once.
fn covered_ms(spans: impl Iterator<Item = Range<i64>>) -> i64 {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by_key(|span| span.start);
    Timeline::of(spans).overlap_ms(&(i64::MIN..i64::MAX))
}
