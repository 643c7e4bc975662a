//! When the child is at home: by a weekly schedule, by a switch, and by marking days afterwards.
//!
//! Only rates go by it. No listener reads it, so it cannot silence an alert.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::civil::{Date, DateTime, Time, Weekday};

use super::said::{Kind, Place, Said, Track};
use super::time::{DAY_MS, Timeline, day_at, midnight};
use super::{Home, Journal, JournalError};
use crate::Uid;

const MINUTE_MS: i64 = 60_000;
/// The end of a switch that is still on, and of a schedule.
const NEVER: i64 = i64::MAX / 2;

/// Where the child is, for a home.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum Whereabouts {
    /// There, so that a quiet hour was a calm one.
    Home,
    /// Elsewhere, so that the time is in no rate.
    Away,
}

/// A time of each week at which the child is away, such as school.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Absence {
    /// The day on which it begins.
    pub weekday: Weekday,
    /// When it begins. Seconds are dropped.
    pub from: Time,
    /// When it ends. Unless that is later than `from`, it is on the next day.
    pub until: Time,
}

/// Time that a caregiver has marked. A later mark overrides an earlier one, and any overrides the schedule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    /// Its start, by the family's clocks.
    pub from: DateTime,
    /// Its end, unless it is the switch and that is still on.
    pub until: Option<DateTime>,
    /// What was said, or `None` if the time was given back to the schedule.
    pub whereabouts: Option<Whereabouts>,
}

/// All that was said of one home. Its times are local.
#[derive(Debug, Default)]
pub(crate) struct Presence {
    /// Each from its start until the next.
    schedules: BTreeMap<i64, Vec<Absence>>,
    /// The same for what the marks come to.
    marked: BTreeMap<i64, Option<Whereabouts>>,
}

/// The same for every home.
pub(crate) struct Presences(BTreeMap<Uid, Presence>, Presence);

impl Presences {
    pub fn of(&self, home: Uid) -> &Presence {
        self.0.get(&home).unwrap_or(&self.1)
    }
}

impl Presence {
    /// Cuts `time` where the child's whereabouts may change. They are `None` where nothing was said.
    pub fn parts(&self, time: &Range<i64>) -> impl Iterator<Item = (Range<i64>, Option<Whereabouts>)> {
        let (mut from, end) = (time.start, time.end);
        std::iter::from_fn(move || {
            let (whereabouts, until) = (from < end).then(|| self.at(from))?;
            let until = until.min(end);
            Some((std::mem::replace(&mut from, until)..until, whereabouts))
        })
    }

    pub fn whereabouts(&self, local_ms: i64) -> Option<Whereabouts> {
        self.at(local_ms).0
    }

    pub fn is_away(&self, local_ms: i64) -> bool {
        self.whereabouts(local_ms) == Some(Whereabouts::Away)
    }

    pub fn away_ms(&self, time: &Range<i64>) -> i64 {
        self.parts(time).filter(|(_, it)| *it == Some(Whereabouts::Away)).map(|(part, _)| part.end - part.start).sum()
    }

    /// The whereabouts, and until when they surely hold.
    fn at(&self, time: i64) -> (Option<Whereabouts>, i64) {
        let next_mark = self.marked.range(time + 1..).next().map_or(i64::MAX, |(from, _)| *from);
        if let Some((_, marked @ Some(_))) = self.marked.range(..=time).next_back() {
            return (*marked, next_mark);
        }
        let until = self.schedules.range(time + 1..).next().map_or(next_mark, |(from, _)| next_mark.min(*from));
        let Some((_, schedule)) = self.schedules.range(..=time).next_back() else { return (None, until) };
        let today = time - time.rem_euclid(DAY_MS);
        let of_day = |day: i64| {
            let weekday = day_at(day).weekday();
            schedule.iter().filter(move |it| it.weekday == weekday).map(move |it| {
                let [from, until] = [it.from, it.until].map(|time| day + minutes(time) * MINUTE_MS);
                from..if until > from { until } else { until + DAY_MS }
            })
        };
        let mut away: Vec<_> = of_day(today - DAY_MS).chain(of_day(today)).collect();
        away.sort_by_key(|it| it.start);
        match Timeline::of(away).within(&(time..today + DAY_MS)).next() {
            Some(away) if away.start == time => (Some(Whereabouts::Away), until.min(away.end)),
            next => (Some(Whereabouts::Home), until.min(next.map_or(today + DAY_MS, |away| away.start))),
        }
    }

    fn add(&mut self, said: &Said) {
        let span = &said.place.span;
        if said.kind == Kind::Schedule {
            // It replaces what was planned for later too.
            self.schedules.split_off(&span.start);
            self.schedules.insert(span.start, said.value.split(',').filter_map(read_absence).collect());
        } else if !span.is_empty() {
            let after = self.marked.range(..=span.end).next_back().and_then(|(_, whereabouts)| *whereabouts);
            self.marked.retain(|from, _| !span.contains(from));
            self.marked.extend([(span.start, read_whereabouts(&said.value)), (span.end, after)]);
        }
    }
}

/// The day from which a week of absences holds, unless it always has.
type Schedule = (Option<Date>, Vec<Absence>);

impl Journal {
    /// From `first_day` on, the child is away at these times of each week, and at home at all others. Without a first day
    /// it has always been so.
    pub fn set_schedule(&mut self, first_day: Option<Date>, absences: &[Absence]) -> Result<(), JournalError> {
        let write = |it: &Absence| {
            format!("{} {}-{}", it.weekday.to_monday_one_offset(), it.from.strftime("%R"), it.until.strftime("%R"))
        };
        let (tx, from) = (self.begin()?, first_day.map_or(-NEVER, midnight));
        super::said::withdraw(&tx, "said", "kind = 'schedule' AND home = 0 AND start_ms >= ?1", [from])?;
        let value = absences.iter().map(write).collect::<Vec<_>>().join(",");
        Said::new(Kind::Schedule, value, here(from..NEVER), None).add(&tx)?;
        self.commit(tx)
    }

    /// The schedules, each after its first day, oldest first.
    pub fn schedules(&self) -> Result<Vec<Schedule>, JournalError> {
        let schedules = self.presence(Home::HERE)?.schedules.into_iter();
        Ok(schedules.map(|(from, absences)| ((from > -NEVER).then(|| day_at(from)), absences)).collect())
    }

    /// Says where the child was, or will be, between two times of the family's clocks. With `None` the schedule holds again.
    pub fn mark_presence(
        &mut self,
        time: Range<DateTime>,
        whereabouts: Option<Whereabouts>,
    ) -> Result<(), JournalError> {
        let span = local_ms(time.start)..local_ms(time.end);
        if span.is_empty() {
            return Err(JournalError::Invalid(format!("the time ends at {}, which is not after its start", time.end)));
        }
        let tx = self.begin()?;
        let covered = "kind = 'presence' AND home = 0 AND start_ms >= ?1 AND end_ms <= ?2";
        super::said::withdraw(&tx, "said", covered, (span.start, span.end))?;
        let value = whereabouts.map_or("", |it| if it == Whereabouts::Away { "away" } else { "home" });
        Said::new(Kind::Presence, value, here(span), None).add(&tx)?;
        self.commit(tx)
    }

    /// The switch. While it is on the child is away, whatever else was said.
    pub fn set_away(&mut self, now: DateTime, is_away: bool) -> Result<(), JournalError> {
        let (tx, now_ms) = (self.begin()?, local_ms(now));
        for on in Said::all(&tx, "kind = 'presence' AND home = 0 AND end_ms = ?", [NEVER])? {
            on.move_to(&tx, &here(on.place.span.start..now_ms.max(on.place.span.start)))?;
        }
        is_away.then(|| Said::new(Kind::Presence, "away", here(now_ms..NEVER), None).add(&tx)).transpose()?;
        self.commit(tx)
    }

    /// The marks, in the order in which they were made.
    pub fn presence_marks(&self) -> Result<Vec<Mark>, JournalError> {
        let mark = |Said { place: Place { span, .. }, value, .. }| Mark {
            from: date_time(span.start),
            until: (span.end < NEVER).then(|| date_time(span.end)),
            whereabouts: read_whereabouts(&value),
        };
        Ok(Said::all(&self.db, "kind = 'presence' AND home = 0 AND start_ms < end_ms", [])?
            .into_iter()
            .map(mark)
            .collect())
    }

    /// Where the child is at a time of the family's clocks, if anything was said of that.
    pub fn whereabouts(&self, time: DateTime) -> Result<Option<Whereabouts>, JournalError> {
        Ok(self.presence(Home::HERE)?.whereabouts(local_ms(time)))
    }

    pub(crate) fn presence(&self, home: Uid) -> Result<Presence, JournalError> {
        Ok(self.presences()?.0.remove(&home).unwrap_or_default())
    }

    pub(crate) fn presences(&self) -> Result<Presences, JournalError> {
        let mut homes = BTreeMap::<Uid, Presence>::new();
        for said in Said::all(&self.db, "kind IN ('presence', 'schedule')", [])? {
            homes.entry(said.place.track.home).or_default().add(&said);
        }
        Ok(Presences(homes, Presence::default()))
    }
}

fn here(span: Range<i64>) -> Place {
    Place { track: Track::days(Home::HERE), span, offset_s: 0 }
}

fn minutes(time: Time) -> i64 {
    i64::from(time.hour()) * 60 + i64::from(time.minute())
}

fn local_ms(time: DateTime) -> i64 {
    midnight(time.date()) + minutes(time.time()) * MINUTE_MS + i64::from(time.second()) * 1000
}

fn date_time(local_ms: i64) -> DateTime {
    day_at(local_ms).to_datetime(Time::MIN.wrapping_add(jiff::SignedDuration::from_millis(local_ms.rem_euclid(DAY_MS))))
}

fn read_whereabouts(value: &str) -> Option<Whereabouts> {
    [("home", Whereabouts::Home), ("away", Whereabouts::Away)].into_iter().find(|it| it.0 == value).map(|it| it.1)
}

/// As in `1 08:30-15:00`, for Mondays.
fn read_absence(text: &str) -> Option<Absence> {
    let (day, times) = text.split_once(' ')?;
    let (from, until) = times.split_once('-')?;
    let weekday = Weekday::from_monday_one_offset(day.parse().ok()?).ok()?;
    Some(Absence { weekday, from: from.parse().ok()?, until: until.parse().ok()? })
}
