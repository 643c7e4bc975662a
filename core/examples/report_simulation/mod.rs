//! A made-up household, for the report's examples. Nothing in it comes from a real child.

use std::time::Duration;

use heedful::Uid;
use heedful::alerts::{Alert, AlertKind, HeldBack, Priority};
use heedful::journal::{Change, HeardEpisode, Hearing, Journal, JournalError, Moment, Notes, Span, Verdict};
use heedful::precursor::LevelBefore;
use jiff::{SignedDuration, Timestamp};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Midnight before Monday 5 January 2026.
const FIRST_DAY: Timestamp = Timestamp::constant(1_767_571_200, 0);
/// How likely an episode is in each hour of the day.
const WEIGHT: [u32; 24] = [0, 0, 0, 0, 0, 0, 1, 6, 5, 2, 1, 2, 3, 2, 1, 3, 6, 9, 7, 5, 1, 0, 0, 0];
const BEFORE: [&str; 8] = [
    "change of plan",
    "change of plan",
    "change of plan",
    "vacuum cleaner",
    "vacuum cleaner",
    "tired",
    "tired",
    "visitors",
];
const HELPED: [&str; 7] =
    ["quiet room", "quiet room", "quiet room", "headphones", "headphones", "a snack", "going outside"];
const TEXTS: [&str; 3] = [
    "Settled within a few minutes once the lights were down.",
    "Covered both ears first, then went under the table.",
    "Short night. Everything was harder today.",
];

/// Fills `journal` with `days` of listening that hold exactly `episodes`, with alerts, verdicts and notes.
pub fn simulate(journal: &mut Journal, days: u32, episodes: u32) -> Result<(), JournalError> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut changes = Vec::new();
    let mut hours = Vec::new();
    for day in 0..days {
        let away = matches!(day % 190, 17..=19 | 130..=143);
        let school = day % 7 < 5;
        let (up, bed) = (rng.random_range(6..=7), rng.random_range(20..=22));
        for hour in (up..bed).filter(|hour| !(away || school && (9..15).contains(hour))) {
            let hearing = if rng.random_bool(0.01) { Hearing::DigitalSilence } else { Hearing::Listened };
            let start = FIRST_DAY + SignedDuration::from_hours((day * 24 + hour).into());
            let (id, duration) = (Uid::random(), Duration::from_secs(3600));
            changes.push(Change::Span(Span { id, start: at(start), duration, open: false, hearing }));
            // Episodes grow rarer as the year goes on.
            let weight =
                if hearing == Hearing::Listened { WEIGHT[hour as usize] * (3 - day * 2 / days.max(200)) } else { 0 };
            hours.extend((0..weight).map(|_| start));
        }
    }

    let mut notes = Vec::new();
    for _ in 0..episodes {
        let hour = *hours.choose(&mut rng).expect("some hour was listened to");
        let time = hour + SignedDuration::from_secs(rng.random_range(0..3500));
        let rise_db = (0..4).map(|_| rng.random_range(-3.5..6.0)).sum();
        let id = Uid::random();
        changes.push(Change::Episode(HeardEpisode {
            id,
            start: at(time),
            duration: Duration::from_secs_f64((0..3).map(|_| rng.random_range(-0.4..2.2)).sum::<f64>().exp()),
            open: false,
            confidence: rng.random_range(0.6..1.0),
            kind: None,
            peak_level_dbfs: rng.random_range(-30.0..-5.0),
            level_before: Some(LevelBefore { level_dbfs: rise_db - 48.0, rise_db: Some(rise_db) }),
            embedding: (0..128).map(|_| rng.random()).collect(),
            model_hash: "0".repeat(64),
        }));
        changes.extend(alert(id, time, &mut rng));
        let verdict = match rng.random_range(0..100) {
            0..35 => Verdict::Right,
            35..43 => Verdict::FalseAlarm,
            43..47 => Verdict::SomeoneElse,
            _ => continue,
        };
        changes.push(Change::Verdict { episode: id, verdict });
        if verdict == Verdict::Right && rng.random_bool((600.0 / f64::from(episodes)).clamp(0.1, 0.8)) {
            let with_text = rng.random_bool(0.15);
            let mut one_of = |texts: &[&str]| texts[rng.random_range(0..texts.len())].to_string();
            let text = if with_text { one_of(&TEXTS) } else { String::new() };
            notes.push((id, Notes { text, before: vec![one_of(&BEFORE)], helped: vec![one_of(&HELPED)] }));
        }
    }
    journal.write(&changes)?;
    notes.iter().try_for_each(|(id, notes)| journal.set_notes(*id, notes))
}

fn alert(episode: Uid, time: Timestamp, rng: &mut ChaCha8Rng) -> Vec<Change> {
    let (id, held_back) = (Uid::random(), rng.random_bool(0.4).then_some(HeldBack::Cooldown));
    let mut changes = vec![Change::Alert(Alert {
        id,
        kind: AlertKind::Sustained,
        time,
        utc_offset_seconds: 0,
        title: "Your child may need support".into(),
        message: "Check for noise, bright light or crowding.".into(),
        priority: Priority::High,
        episode: Some(episode),
        held_back,
        demo: false,
    })];
    changes.extend((held_back.is_none() && rng.random_bool(0.8)).then_some(Change::Acknowledged { alert: id, time }));
    changes
}

fn at(time: Timestamp) -> Moment {
    Moment { time, utc_offset_seconds: 0 }
}
