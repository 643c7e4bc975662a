//! The microphone is opened again whenever it fails, in one way for every shell.

use heedful::alerts::AlertKind;
use heedful::health::Health;
use heedful::session::{Activity, MicrophoneFact, Setup, State, Topic, Warning};
use heedful_tests::Phone;

use super::{cry, kinds, listening, room, route};
use crate::monitor::rig::health;

fn zeros(seconds: usize) -> Vec<f32> {
    vec![0.0; seconds * 16_000]
}

fn hearing(phone: &Phone) -> Health {
    phone.session.state().status.unwrap().health
}

#[test]
fn start_that_fails_leaves_no_trace_and_a_later_one_works() {
    let mut phone = Phone::new(true);
    phone.session.configure(&Setup { routes: vec![route("first")], ..Setup::default() }).unwrap();
    phone.refusal = Some(MicrophoneFact::Denied);
    assert!(!phone.start());
    assert!(phone.pause(5).events.is_empty() && phone.notices.is_empty() && phone.servers.is_empty());
    assert!(phone.session.state() == State::default() && !phone.session.wait());
    phone.refusal = None;
    assert!(phone.start());
    cry(&mut phone);
}

#[test]
fn call_raises_the_deafness_alert_and_its_end_rebuilds_the_recorder() {
    let mut phone = listening(Setup::default());
    phone.report(MicrophoneFact::Silenced).play(&zeros(31));
    assert!(phone.notices[&Topic::Hearing].text.contains("a call"));
    assert!(matches!(&phone.activity, Some(Activity::NotHearing { cause }) if cause.starts_with("A call")));
    let during = phone.report(MicrophoneFact::Silenced).sink.clone().unwrap();
    phone.report(MicrophoneFact::Unsilenced).play(&room(1));
    // The old one has no say any more.
    during.report(MicrophoneFact::Silenced);
    assert!(!during.is_open() && hearing(phone.play(&room(4))) == Health::Listening);
    assert_eq!(phone.activity, Some(Activity::Listening { remark: None }));
    cry(&mut phone);
}

#[test]
fn call_whose_end_is_never_reported_is_recovered_from_and_is_named_throughout() {
    let mut phone = listening(Setup::default());
    phone.refusal = Some(MicrophoneFact::Unavailable);
    phone.report(MicrophoneFact::Silenced).pause(60);
    assert_eq!(phone.all(health), [Health::Listening, Health::MicrophoneSilenced]);
    phone.refusal = None;
    assert_eq!(hearing(phone.play(&room(11))), Health::Listening);
}

#[test]
fn lost_microphone_is_tried_at_most_ten_seconds_apart_and_a_revoked_permission_is_named() {
    let mut phone = listening(Setup::default());
    phone.refusal = Some(MicrophoneFact::Denied);
    phone.report(MicrophoneFact::Lost).pause(40);
    assert_eq!(phone.openings.iter().map(|(second, _)| *second).collect::<Vec<_>>(), [0, 1, 2, 4, 8, 16, 26, 36]);
    assert_eq!(
        (phone.session.state().warnings, kinds(&phone)),
        (vec![Warning::MicrophoneDenied], vec![AlertKind::Deaf])
    );
    phone.refusal = None;
    phone.session.retry_microphone();
    assert_eq!(hearing(phone.settle().play(&room(1))), Health::Listening);
    assert!(phone.session.state().warnings.is_empty() && !phone.notices.contains_key(&Topic::MicrophoneDenied));
}

#[test]
fn source_that_only_ever_gave_silence_is_swapped_and_one_that_has_worked_is_kept() {
    let variants = |phone: &Phone| phone.openings.iter().map(|(_, variant)| *variant).collect::<Vec<_>>();
    let mut phone = Phone::new(false);
    phone.start();
    assert_eq!(variants(phone.play(&zeros(11))), [0, 1, 2]);
    assert_eq!(variants(listening(Setup::default()).play(&zeros(11))), [0, 0, 0]);
}

#[test]
fn recorder_that_stalls_or_runs_slow_is_rebuilt() {
    assert_eq!(listening(Setup::default()).pause(5).openings.len(), 2);
    let mut phone = listening(Setup::default());
    room(30).chunks(1600).for_each(|chunk| _ = phone.tick(std::time::Duration::from_millis(200), chunk));
    assert!(phone.openings.len() > 2 && phone.notices[&Topic::Hearing].text.contains("too slowly"));
}

#[test]
fn audio_route_that_keeps_changing_causes_no_storm() {
    let mut phone = listening(Setup::default());
    (0..100).for_each(|_| _ = phone.report(MicrophoneFact::Changed));
    assert_eq!(phone.openings.len(), 2);
    assert!(hearing(phone.play(&room(2))).hears() && phone.openings.len() == 3);
}
