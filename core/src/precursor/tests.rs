use std::time::Duration;

use super::*;
use crate::episode::{DetectorEvent, Score};
use crate::sound::{SoundClass, SoundReport};

/// What a run of seconds is like.
#[derive(Clone, Copy)]
enum Is {
    Steady,
    Uneven,
    Named(SoundClass),
    /// It scores high, but makes no episode.
    Doubtful,
    Protest,
}

use Is::*;

/// Surroundings after runs of (seconds, level, what it is), the time at their end, and the control minutes.
fn after(runs: &[(usize, f32, Is)]) -> (Surroundings, Duration, Vec<ControlMinute>) {
    let (mut surroundings, mut at, mut control) = (Surroundings::default(), Duration::ZERO, Vec::new());
    for &(_, level, is) in runs.iter().flat_map(|run| std::iter::repeat_n(run, run.0)) {
        let start = at;
        for step in 0..25 {
            at += Duration::from_millis(40);
            let level_dbfs = level + if matches!(is, Uneven) && step % 2 == 0 { 6.0 } else { 0.0 };
            let (score, protest) = (if matches!(is, Doubtful) { 0.3 } else { 0.0 }, matches!(is, Protest));
            let score = Score {
                at,
                level_dbfs,
                cnn: 0.0,
                gmm: 0.0,
                score,
                protest,
                probability: 0.0,
                believed: false,
                kind: None,
            };
            surroundings.push(&DetectorEvent::Score(score));
        }
        let class = if let Named(class) = is { Some(class) } else { None };
        surroundings.push(&DetectorEvent::Sound(SoundReport {
            start,
            end: at,
            level_dbfs: level,
            class,
            probability: 1.0,
        }));
        control.extend(surroundings.next_control_minute());
    }
    (surroundings, at + Duration::from_millis(500), control)
}

fn level(runs: &[(usize, f32, Is)]) -> Option<(f32, Option<f32>)> {
    let (surroundings, end, _) = after(runs);
    surroundings.level_before(end).map(|before| (before.level_dbfs.round(), before.rise_db.map(f32::round)))
}

fn sounds(last: &[(usize, f32, Is)]) -> Vec<Ambient> {
    let (surroundings, end, _) = after(&[&[(600, -50.0, Steady)], last].concat());
    surroundings.sounds_before(end).unwrap().iter().collect()
}

#[test]
fn rise_is_measured_against_the_recent_usual() {
    let day =
        [(7200, -20.0, Steady), (1500, -50.0, Steady), (300, -10.0, Steady), (30, -50.0, Steady), (30, -35.0, Steady)];
    assert_eq!(level(&day), Some((-35.0, Some(15.0))));
}

#[test]
fn screams_are_not_the_surroundings_whether_they_were_noticed_or_not() {
    for is in [Protest, Doubtful, Named(SoundClass::Scream)] {
        let runs = [(600, -50.0, Steady), (45, -10.0, is), (5, -50.0, Steady)];
        assert_eq!((level(&runs), sounds(&runs)), (Some((-50.0, Some(0.0))), vec![]));
    }
    let unnoticed = [&[(600, -50.0, Steady)][..], &[(2, -10.0, Uneven), (5, -50.0, Steady)].repeat(9)].concat();
    assert_eq!((level(&unnoticed), sounds(&unnoticed)), (Some((-50.0, Some(0.0))), vec![]));
}

#[test]
fn muted_seconds_were_not_heard() {
    assert_eq!(level(&[(600, -40.0, Steady), (58, -92.0, Steady), (2, -40.0, Steady)]), None);
    let (surroundings, end, _) = after(&[(600, -40.0, Steady), (70, -100.0, Steady)]);
    assert_eq!(surroundings.sounds_before(end), None);
}

#[test]
fn sound_counts_once_it_has_lasted() {
    assert_eq!(sounds(&[(9, -30.0, Steady)]), []);
    assert_eq!(sounds(&[(15, -30.0, Steady), (90, -50.0, Steady)]), [Ambient::Appliance]);
    assert_eq!(sounds(&[(15, -30.0, Steady), (120, -50.0, Steady)]), []);
    assert_eq!(sounds(&[(40, -30.0, Uneven)]), [Ambient::Louder]);
    assert_eq!(
        sounds(&[(20, -30.0, Named(SoundClass::Music)), (4, -30.0, Named(SoundClass::Dog))]),
        [Ambient::Music, Ambient::Dog]
    );
}

#[test]
fn control_is_the_minutes_that_were_heard_and_says_which_an_episode_was_near() {
    let (quiet, muted) = (|minutes: usize| (60 * minutes, -50.0, Steady), (180, -100.0, Steady));
    let (.., control) =
        after(&[quiet(3), (60, -30.0, Steady), quiet(6), (5, -10.0, Protest), quiet(7), muted, quiet(4)]);
    let minutes = |wanted: fn(&&ControlMinute) -> bool| -> Vec<u64> {
        control.iter().filter(wanted).map(|minute| minute.at.as_secs() / 60).collect()
    };
    assert_eq!(minutes(|it| !it.is_near_episode), [1, 2, 3, 4, 5, 6, 7, 13, 14, 15, 22]);
    assert_eq!(minutes(|it| it.is_near_episode), [8, 9, 10, 11, 12]);
    assert_eq!(minutes(|it| it.sounds.contains(Ambient::Appliance)), [4, 5]);
}

/// Thirty days, in whose 17:00 hour `evening` of 50 control minutes have music, and in whose other hours none.
fn compared(evening: u16, cases: impl Iterator<Item = (i64, bool)>) -> Precursors {
    let hour = |hour: i64| {
        let mut counts = ControlCounts::default();
        (0..50).for_each(|minute| {
            counts.add((hour % 24 == 17 && minute < evening).then_some(Ambient::Music).into_iter().collect())
        });
        ControlHour { home: crate::Uid(0), hour, counts }
    };
    let control: Vec<_> = (0..30 * 24).filter(|hour| (8..20).contains(&(hour % 24))).map(hour).collect();
    let case = |(hour, music): (i64, bool)| Case {
        is_confirmed: false,
        home: crate::Uid(0),
        hour,
        sounds: music.then_some(Ambient::Music).into_iter().collect(),
    };
    Precursors::of(&cases.map(case).collect::<Vec<_>>(), &control)
}

#[test]
fn sound_is_held_against_its_own_time_of_day() {
    let evenings = || (0..20).map(|day| (day * 24 + 17, day < 9));
    let [found] = compared(3, evenings()).found[..] else { panic!() };
    assert_eq!((found.sound, found.incidents, (found.control_share * 100.0).round()), (Ambient::Music, 9, 6.0));
    assert!((0.24..0.27).contains(&found.share_low) && (0.65..0.68).contains(&found.share_high), "{found:?}");
    // Over the whole day it is still rare, but not at the time of the incidents.
    assert_eq!(compared(22, evenings()).found, []);
}

#[test]
fn few_incidents_one_bad_day_or_a_time_without_control_show_nothing() {
    assert!(!compared(1, (0..4).map(|day| (day * 24 + 17, true))).is_enough);
    assert_eq!(compared(1, (0..20).map(|day| (day * 24 + 3, true))).incidents, 0);
    let one_bad_day = (0..30).map(|day| (day * 24 + 17, false)).chain([(17, true); 6]);
    assert_eq!(compared(1, one_bad_day).found, []);
}
