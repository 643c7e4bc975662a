//! Only time in which a cry could have been heard is listened to or calm, and too little of it is deafness.

use std::time::Duration;

use heedful::alerts::AlertKind;
use heedful::journal::{Hearing, Period};
use heedful::screens::Home;
use heedful::session::{CheckResult, Setup, Topic};
use heedful::synth;
use heedful_tests::Phone;

use super::{cry, journal, kinds, listening, room, route, told, with_routes};
use crate::listen::harness;
use crate::monitor::rig::started;

fn seconds_listened(phone: &mut Phone) -> u64 {
    phone.session.stop();
    let spans = journal(phone).spans(Period::ALL).unwrap();
    let listened = spans.iter().filter(|span| span.hearing == Hearing::Listened).map(|span| span.duration);
    listened.sum::<Duration>().as_secs_f64().round() as u64
}

/// The room, with zeros for the first `off` tenths of a second in each `period`.
fn cut_out(seconds: u32, off: usize, period: usize) -> Vec<f32> {
    let gate = |(index, sample)| if index / 1600 % period < off { 0.0 } else { sample };
    room(seconds).into_iter().enumerate().map(gate).collect()
}

#[test]
fn input_that_misses_much_alerts_with_its_cause_and_is_neither_calm_nor_listened_to() {
    let dither = |index: u64| ((index.pow(2) % 1_000_003 * 7919 % 1_000_003 % 5) as f32 - 2.0) / 32_768.0;
    for (audio, cause, most_seconds) in [
        (cut_out(700, 28, 30), "cutting out", 5),
        (cut_out(700, 5, 10), "cutting out", 10),
        (cut_out(700, 100, 200), "silence", 355),
        ((0..700 * 16_000).map(dither).collect(), "silence", 1),
        (room(1)[..1024].repeat(700 * 16), "repeats itself", 3),
    ] {
        let mut phone = listening(Setup::default());
        cry(&mut phone);
        phone.session.acknowledge().unwrap();
        let deaf = phone.play(&audio).all(crate::monitor::rig::alert).into_iter().find(|it| it.kind == AlertKind::Deaf);
        assert!(deaf.is_some_and(|alert| alert.message.contains(cause)), "{cause}: {:?}", kinds(&phone));
        assert!(!kinds(&phone).contains(&AlertKind::Calm), "{cause}");
        let listened = seconds_listened(&mut phone) - 17;
        assert!(listened <= most_seconds, "{cause}: {listened} s");
    }
}

#[test]
fn rare_dropouts_are_no_deafness_but_are_neither_calm_nor_listened_to() {
    let mut phone = listening(Setup::default());
    cry(&mut phone);
    phone.session.acknowledge().unwrap();
    assert_eq!(kinds(phone.play(&cut_out(700, 20, 1000))).len(), 1);
    assert_eq!(seconds_listened(&mut phone), 17 + 700 - 15);
}

#[test]
fn microphone_that_runs_too_fast_is_deaf_and_takes_no_time_into_the_future() {
    for times in [2, 3, 6] {
        let mut phone = listening(Setup::default());
        room(60 * times)
            .chunks(3200 * times as usize)
            .for_each(|chunk| _ = phone.tick(Duration::from_millis(200), chunk));
        assert!(phone.notices[&Topic::Hearing].text.contains("too fast"), "{times}");
        assert_eq!(kinds(phone.play(&room(20))).last(), Some(&AlertKind::HearingAgain));
        let raised = cry(&mut phone).alert.unwrap().time;
        assert!((0..12).contains(&phone.now().duration_since(raised).as_secs()), "{times}: {raised}");
    }
}

#[test]
fn only_a_detected_cry_passes_the_check_and_it_is_in_no_record_and_alerts_nobody() {
    let in_room = |sound: &[f32]| -> Vec<f32> {
        room(11).iter().enumerate().map(|(at, room)| room + 0.2 * sound.get(at).unwrap_or(&0.0)).collect()
    };
    let mut phone = with_routes([route("first")]);
    for (audio, result) in [
        (in_room(&synth::test_cry()), CheckResult::Heard),
        (in_room(&synth::speech(7.0, 1)), CheckResult::NotHeard),
        (vec![0.0; 11 * 16_000], CheckResult::NotHeard),
    ] {
        phone.session.check_hearing(synth::CHECK_LENGTH).unwrap();
        assert_eq!(phone.session.state().check, Some(CheckResult::Waiting));
        assert_eq!(phone.play(&audio).session.state().check, Some(result));
    }
    assert!(phone.all(started).is_empty() && told(&mut phone, "first").is_empty());
    assert_eq!(seconds_listened(&mut phone), 3);
    assert_eq!(journal(&phone).episodes(Period::ALL.with_unsure()).unwrap(), []);
}

#[test]
fn crying_that_outlasts_the_check_alerts_and_a_check_ends_with_its_run() {
    let mut phone = listening(Setup::default());
    phone.session.check_hearing(synth::CHECK_LENGTH).unwrap();
    assert!(phone.play(&harness::cry(20.0)).notices.contains_key(&Topic::Protest));
    phone.session.check_hearing(synth::CHECK_LENGTH).unwrap();
    phone.session.stop();
    assert_eq!(phone.settle().session.state().check, Some(CheckResult::NotHeard));
}

#[test]
fn home_names_the_microphone_that_is_open() {
    let phone = listening(Setup::default());
    phone.sink.as_ref().unwrap().set_name("USB headset");
    assert_eq!(Home::from(&phone.session.state()).input.unwrap(), "Microphone: USB headset");
    phone.session.stop();
    assert_eq!(Home::from(&phone.session.state()).input, None);
}
