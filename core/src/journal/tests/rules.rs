//! The record's rules, under seeded random sequences of every edit, import and erasure. `HEEDFUL_SEED` gives others.

use std::collections::BTreeSet;
use std::ops::Range;

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::importing::recording;
use super::*;

/// The hour before and the hour after midnight, so that there are two days to erase.
const FIRST: &str = "2026-03-02T23:00+01";
const SECONDS: u64 = 7200;
const VERDICTS: [Option<Verdict>; 5] =
    [None, Some(Verdict::Right), Some(Verdict::FalseAlarm), Some(Verdict::SomeoneElse), Some(Verdict::Television)];

fn seeds(count: u64) -> Range<u64> {
    let first = std::env::var("HEEDFUL_SEED").map_or(0, |seed| seed.parse().unwrap());
    first..first + count
}

fn moment(second: u64) -> Moment {
    Moment { time: at(FIRST).time + Duration::from_secs(second), ..at(FIRST) }
}

fn quick_journal() -> (TempDir, Journal) {
    let (folder, mut journal) = journal();
    journal.set_durable(false).unwrap();
    (folder, journal)
}

/// A refusal is an answer too. Any other error is a fault.
fn accepted<T>(result: Result<T, JournalError>) -> Option<T> {
    result.inspect_err(|error| assert!(matches!(error, JournalError::Invalid(_)), "{error}")).ok()
}

/// The words that a caregiver can read in a list of these.
fn words(incidents: &[Incident], episodes: &[Entry]) -> BTreeSet<String> {
    let records = incidents.iter().map(|it| it.record.clone()).chain(episodes.iter().map(|it| it.notes.clone().into()));
    records.flat_map(|it| it.text.lines().map(String::from).chain(it.before.clone()).collect::<Vec<_>>()).collect()
}

fn all_words(journal: &Journal) -> BTreeSet<String> {
    words(&journal.incidents(Period::ALL).unwrap(), &journal.episodes(Period::ALL.with_unsure()).unwrap())
}

/// One journal, and the simple model of it.
struct Trial {
    journal: Journal,
    rng: ChaCha8Rng,
    /// Each word that has been written and not erased, with the episode that it is about alone.
    words: BTreeMap<String, Option<Uid>>,
    /// When the listener heard protest, unless a caregiver erased just that and so said that it was none.
    cries: BTreeMap<Uid, Range<i64>>,
    /// The recording's start, from which it may be moved.
    recorded_at: u64,
    cries_recorded: Vec<(u64, u64)>,
}

impl Trial {
    /// The first day's last hour and a half were listened to live, and a recording holds half an hour before that.
    fn new(journal: Journal, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let cries_recorded = (0..8).map(|place| place * 110 + rng.random_range(0..90)).map(|at| (at, at + 9)).collect();
        let (words, cries) = Default::default();
        let mut trial = Self { journal, rng, words, cries, recorded_at: 0, cries_recorded };
        let listening = Span { start: moment(1800), ..span(FIRST, 90) };
        trial.journal.write(&[Change::Span(listening)]).unwrap();
        (0..25).for_each(|_| trial.hear());
        trial.import();
        trial
    }

    fn hear(&mut self) {
        let near_midnight = self.rng.random_bool(0.3);
        let start = moment(self.rng.random_range(if near_midnight { 3400..3800 } else { 1800..SECONDS - 60 }));
        let heard = HeardEpisode {
            start,
            believed: self.rng.random_bool(0.85),
            ..episode(FIRST, self.rng.random_range(1..40))
        };
        let start_ms = start.time.as_millisecond();
        self.cries.insert(heard.id, start_ms..start_ms + heard.duration.as_millis() as i64);
        add(&mut self.journal, heard);
    }

    /// Each time with other ends and without some episodes, as another model would find them.
    fn import(&mut self) {
        self.recorded_at = self.rng.random_range(0..600);
        let mut found = self.cries_recorded.clone();
        found.retain_mut(|cry| {
            *cry = (cry.0 + self.rng.random_range(0..2), cry.1 + self.rng.random_range(0..7));
            self.rng.random_bool(0.8)
        });
        let first = recording(FIRST, &found);
        let start = first.start.checked_add(Duration::from_secs(self.recorded_at)).unwrap();
        self.journal.import(&Recording { start, length: Duration::from_secs(1000), ..first }).unwrap();
    }

    fn step(&mut self, word: String) -> u32 {
        let incidents = self.journal.incidents(Period::ALL).unwrap();
        let episodes = self.journal.episodes(Period::ALL.with_unsure()).unwrap();
        let (Some(incident), Some(episode)) = (incidents.choose(&mut self.rng), episodes.choose(&mut self.rng)) else {
            self.hear();
            return 0;
        };
        let (id, verdict) = (incident.id, *VERDICTS.choose(&mut self.rng).unwrap());
        let (time, length) =
            (moment(self.rng.random_range(0..SECONDS)), Duration::from_secs(self.rng.random_range(1..900)));
        let record = match self.rng.random() {
            true => Record { text: word.clone(), ..Record::default() },
            false => Record { before: vec![word.clone()], ..Record::default() },
        };
        let of_incident = |journal: &Journal, incident: &Incident| {
            words(std::slice::from_ref(incident), &journal.episodes_of(incident.id).unwrap())
        };
        let (journal, action) = (&mut self.journal, self.rng.random_range(0..32));
        match action {
            0..2 => self.hear(),
            2..4 => self.import(),
            4..9 => (journal.add_to_record(id, &record).unwrap(), self.words.insert(word, None)).0,
            9..12 => {
                (journal.add_to_episode(episode.id, &record).unwrap(), self.words.insert(word, Some(episode.id))).0
            }
            12 => {
                journal.set_record(id, &record).unwrap();
                self.forget(words(std::slice::from_ref(incident), &[]));
                self.words.insert(word, None);
            }
            13..15 => drop(accepted(journal.review(&[id], verdict))),
            15..17 => drop(accepted(journal.set_verdict(episode.id, verdict))),
            17..19 => drop(accepted(journal.add_incident(
                time,
                self.rng.random_bool(0.7).then_some(length),
                self.rng.random(),
            ))),
            19..21 => {
                let next = incidents.iter().find(|other| other.start.time > incident.start.time).unwrap_or(incident);
                accepted(journal.merge_incidents(&[id, next.id]));
            }
            21..24 => drop(episode.incident.map(|id| accepted(journal.split_incident(id, episode.start.time)))),
            24..27 => {
                let (start, length) =
                    (self.rng.random_bool(0.6).then_some(time.time), self.rng.random_bool(0.6).then_some(length));
                accepted(journal.correct_incident(id, start, length));
            }
            27..30 => {
                // What was written about it alone, and about its incident while that was only this sound of another's.
                let in_a_record = words(&incidents, &[]);
                let shown = words(&[], std::slice::from_ref(episode));
                journal.erase_episode(episode.id).unwrap();
                let left = all_words(journal);
                self.words.retain(|word, about| {
                    *about != Some(episode.id)
                        && (!shown.contains(word) || in_a_record.contains(word) || left.contains(word))
                });
                self.cries.remove(&episode.id);
            }
            30 => {
                let erased = of_incident(journal, incident);
                journal.erase_incident(id).unwrap().episodes.iter().for_each(|id| _ = self.cries.remove(id));
                self.forget(erased);
            }
            _ => {
                let day = Period { from: Some(time.local().date()), to: Some(time.local().date()) };
                let erased: Vec<_> =
                    journal.incidents(day).unwrap().iter().map(|it| of_incident(journal, it)).collect();
                let episodes = journal.erase(day).unwrap().episodes;
                self.words.retain(|_, about| about.is_none_or(|id| !episodes.contains(&id)));
                erased.into_iter().for_each(|words| self.forget(words));
            }
        }
        action
    }

    fn forget(&mut self, erased: BTreeSet<String>) {
        self.words.retain(|word, _| !erased.contains(word));
    }
}

/// Everything about each incident but its id.
fn anonymous(journal: &Journal) -> Vec<String> {
    let all = journal.incidents(Period::ALL).unwrap().into_iter();
    let mut all: Vec<_> = all.map(|it| format!("{:?}", Incident { id: Uid(0), home: Uid(0), ..it })).collect();
    all.sort();
    all
}

#[test]
fn no_word_is_lost_unless_it_was_erased_and_no_time_is_both_calm_and_unheard() {
    for seed in seeds(60) {
        let (_folder, journal) = quick_journal();
        let mut trial = Trial::new(journal, seed);
        for step in 0..60 {
            let action = trial.step(format!("w{step}"));
            let (journal, place) = (&trial.journal, format!("seed {seed}, step {step}, action {action}"));
            assert_eq!(all_words(journal), trial.words.keys().cloned().collect(), "{place}");

            let kept: BTreeSet<Uid> =
                journal.episodes(Period::ALL.with_unsure()).unwrap().iter().map(|it| it.id).collect();
            let spans = journal.spans(Period::ALL).unwrap().into_iter().filter(|it| it.start.time >= moment(1800).time);
            let listened = Timeline::of(
                spans.map(|it| it.start.time.as_millisecond()..(it.start.time + it.duration).as_millisecond()),
            );
            for (_, cry) in trial.cries.iter().filter(|(id, _)| !kept.contains(id)) {
                assert_eq!(listened.overlap_ms(cry), 0, "{place}");
            }
            assert!(
                journal.incidents(Period::ALL).unwrap().iter().all(|it| it.duration < Some(Duration::from_hours(3))),
                "{place}"
            );

            // What was computed piece by piece is what the facts give at once.
            let piecewise = anonymous(journal);
            let tx = journal.begin().unwrap();
            tx.execute_batch("INSERT INTO stale SELECT 0, column1, 0, 1 << 50 FROM (VALUES (0), (-1))").unwrap();
            journal.commit(tx).unwrap();
            assert_eq!(piecewise, anonymous(journal), "{place}");
        }
    }
}

#[test]
fn merged_journal_has_the_same_incidents_however_often_it_was_merged_on_the_way() {
    for seed in seeds(20) {
        let ((_there, there), (_here, mut here)) = (quick_journal(), quick_journal());
        let mut trial = Trial::new(there, seed);
        for step in 0..40 {
            trial.step(format!("w{step}"));
            if step % 8 == 7 {
                here.merge(trial.journal.path()).unwrap();
                assert!(all_words(&here).is_superset(&all_words(&trial.journal)), "seed {seed}, step {step}");
            }
        }
        let (once, (_fresh, mut fresh)) = (anonymous(&here), quick_journal());
        assert_eq!(here.merge(trial.journal.path()).map(|it| (it.episodes, it.entries)).unwrap(), (0, 0));
        fresh.merge(trial.journal.path()).unwrap();
        assert_eq!((anonymous(&here), anonymous(&fresh)), (once, anonymous(&trial.journal)), "seed {seed}");
    }
}

#[test]
fn order_of_edits_to_different_incidents_changes_nothing() {
    for seed in seeds(40) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // Each incident has three episodes and three edits, and lies just over two minutes after the last.
        let edits: Vec<(u64, u32, u64)> =
            (0..24).map(|n| (n / 3, rng.random_range(0..9), rng.random_range(1..400))).collect();
        let mut results = (0..2).map(|_| {
            let (_folder, mut journal) = quick_journal();
            let id = |incident: u64, place: u64| Uid(1 + incident * 3 + place);
            for (incident, place) in (0..24).map(|n| (n / 3, n % 3)) {
                let start = moment(500 + incident * 310 + place * 90);
                add(&mut journal, HeardEpisode { id: id(incident, place), start, ..episode(FIRST, 5) });
            }
            let (mut order, mut done) = (edits.iter().map(|edit| edit.0).collect::<Vec<_>>(), [0; 8]);
            order.shuffle(&mut rng);
            for incident in order {
                let (_, action, number) = edits[incident as usize * 3 + done[incident as usize]];
                done[incident as usize] += 1;
                let Ok(first) = journal.episode(id(incident, 0)) else { continue };
                let (whole, length) = (first.incident.unwrap(), Duration::from_secs(number));
                let record =
                    Record { text: number.to_string(), intensity: Some(number as u8 % 5 + 1), ..Record::default() };
                let _may_be_refused = match action {
                    0 => journal.add_to_record(whole, &record),
                    1 => journal.add_to_episode(id(incident, 2), &record),
                    2 => journal.review(&[whole], VERDICTS[number as usize % VERDICTS.len()]),
                    3 => journal.correct_incident(whole, Some(first.start.time - length), None),
                    4 => journal.correct_incident(whole, None, Some(length * 3)),
                    5 => journal.split_incident(whole, first.start.time + length / 2).map(drop),
                    6 => journal.erase_episode(id(incident, 1 + number % 2)).map(drop),
                    7 => journal.add_incident(first.start, Some(length / 3), number % 2 == 0).map(drop),
                    _ => journal.erase_incident(whole).map(drop),
                };
            }
            anonymous(&journal)
        });
        assert_eq!(results.next(), results.next(), "seed {seed}");
    }
}

#[test]
fn incident_that_grows_write_by_write_is_the_one_that_would_be_computed_afresh() {
    let stored = |journal: &Journal| {
        ["incidents ORDER BY start_ms", "episodes ORDER BY id", "control ORDER BY id"].map(|table| {
            let all = |row: &rusqlite::Row| Ok(format!("{row:?}"));
            journal.rows(&format!("SELECT * FROM {table}"), [], all).unwrap()
        })
    };
    for seed in seeds(20) {
        let ((_folder, mut journal), mut rng) = (quick_journal(), ChaCha8Rng::seed_from_u64(seed));
        let (mut heard, mut second) = (episode(FIRST, 1), 0);
        for write in 0..120 {
            match rng.random_range(0..40) {
                0..14 => {
                    second = (second + heard.duration.as_secs() + [0, 5, 5, 5, 118, 200].choose(&mut rng).unwrap())
                        .saturating_sub(rng.random_range(0..3));
                    heard = HeardEpisode { start: moment(second), believed: rng.random(), ..episode(FIRST, 1) };
                }
                14..20 => {
                    heard.kind = [None].into_iter().chain(crate::ProtestKind::ALL.map(Some)).choose(&mut rng).unwrap()
                }
                20..24 => heard.peak_level_dbfs += rng.random_range(-1.0..3.0),
                24 => heard.duration /= 2,
                25 if write > 0 => drop(journal.set_verdict(heard.id, *VERDICTS.choose(&mut rng).unwrap())),
                26 | 27 => {
                    let minute = Control::near_episode(moment(second + rng.random_range(0..400)), Default::default());
                    journal.write(&[Change::Control(minute)]).unwrap();
                }
                _ => heard.duration += Duration::from_secs(rng.random_range(0..9)),
            }
            (heard.open, heard.believed) = (rng.random(), heard.believed || rng.random());
            add(&mut journal, heard.clone());

            let grown = stored(&journal);
            journal.db.execute("UPDATE episodes SET state = state", []).unwrap();
            journal.write(&[]).unwrap();
            assert_eq!(grown, stored(&journal), "seed {seed}, write {write}");
        }
    }
}
