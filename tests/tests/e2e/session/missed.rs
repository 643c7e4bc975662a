//! "You missed one just now."

use std::time::Duration;

use heedful::journal::{Period, Verdict};
use heedful::session::{SessionError, Setup};
use heedful::{Model, Profile};
use heedful_tests::Phone;

use super::{journal, listening, room};
use crate::listen::harness::scene;

fn lessons(phone: &Phone) -> usize {
    Profile::open(phone.file("profile.json"), &Model::embedded()).unwrap().lessons().len()
}

fn added(phone: &Phone) -> usize {
    journal(phone).episodes(Period::ALL).unwrap().iter().filter(|it| it.verdict == Some(Verdict::Missed)).count()
}

#[test]
fn missed_one_is_recorded_and_learned_once_and_erasing_it_erases_the_lesson() {
    let mut phone = listening(Setup::default());
    let session = &phone.play(&scene(4.0)).play(&room(40)).session;
    let taps = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| session.missed_one().unwrap())).map(|tap| tap.join().unwrap())
    });
    let [first] = &taps.iter().filter(|tap| tap.incident.is_some()).collect::<Vec<_>>()[..] else { panic!("{taps:?}") };
    assert!(first.lesson.is_some() && first.text.contains("learned from the last minute"), "{first:?}");
    assert!(taps.iter().any(|tap| tap.text.contains("once is enough")), "{taps:?}");
    assert_eq!(added(&phone), 1);
    assert!(lessons(&phone) > 0);

    journal(&phone).erase_incident(first.incident.unwrap()).unwrap();
    assert_eq!((added(&phone), lessons(&phone)), (0, 0));
    assert!(phone.session.missed_one().unwrap().incident.is_some(), "an erased one is no double tap");
}

#[test]
fn erasing_a_missed_one_that_made_no_episode_erases_the_lesson() {
    let mut phone = listening(Setup::default());
    let faint: Vec<f32> = scene(0.3).iter().zip(room(60)).map(|(cry, room)| cry * 0.05 + room).collect();
    let missed = phone.play(&faint).play(&room(45)).session.missed_one().unwrap();
    let incident = journal(&phone).incident(missed.incident.unwrap()).unwrap();
    assert_eq!((incident.episodes, lessons(&phone)), (0, 1), "{missed:?}");
    journal(&phone).erase_incident(incident.id).unwrap();
    assert_eq!(lessons(&phone), 0);
}

#[test]
fn missed_one_is_recorded_even_when_nothing_can_be_learned() {
    let mut phone = Phone::new(false);
    let missed = phone.session.missed_one().unwrap();
    assert!(missed.lesson.is_none() && missed.text.contains("was not listening"), "{missed:?}");
    let incident = journal(&phone).incident(missed.incident.unwrap()).unwrap();
    let minute = Duration::from_secs(60);
    assert_eq!((incident.start.time + minute, incident.duration), (phone.now(), Some(minute)));

    assert!(phone.start());
    let missed = phone.pause(61).session.missed_one().unwrap();
    assert!(missed.text.contains("nothing that Heedful could learn from"), "{missed:?}");
    std::fs::write(phone.file("profile.json"), "damaged").unwrap();
    let missed = phone.play(&room(60)).play(&scene(4.0)).session.missed_one().unwrap();
    assert!(missed.text.contains("could not learn from it"), "{missed:?}");
    assert_eq!(added(&phone), 3);
}

#[test]
fn missed_one_without_a_journal_is_only_learned() {
    let mut phone = listening(Setup { keeps_journal: false, ..Setup::default() });
    let missed = phone.play(&scene(4.0)).session.missed_one().unwrap();
    assert!(missed.incident.is_none() && missed.text.contains("keeps no history"), "{missed:?}");
    assert_eq!((lessons(&phone), phone.file("journal.db").exists()), (1, false));
    phone.session.stop();
    assert!(matches!(phone.pause(61).session.missed_one(), Err(SessionError::NotListening)));
}
