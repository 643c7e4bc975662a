//! What an app's screens are given.

use std::time::Duration;

use heedful::alerts::{Action, AlertKind};
use heedful::journal::{Journal, TagKind};
use heedful::screens::{
    self, CopyState, DayPage, History, Home, HomeAction, IncidentPage, Insights, Look, Pairing, PresencePage, TagChip,
};
use heedful::session::CheckResult::{Heard, NotHeard, Waiting};
use heedful::session::{MicrophoneFact, Setup};
use heedful_tests::Phone;

use super::{listening, room, route, titles, with_routes};
use crate::listen::harness::scene;

fn home(phone: &Phone) -> Home {
    Home::from(&phone.session.state())
}

fn shows(phone: &Phone) -> (Look, HomeAction) {
    (home(phone).look, home(phone).action)
}

#[test]
fn home_follows_a_cry_its_answer_a_call_and_an_interruption() {
    assert_eq!(shows(&Phone::new(false)), (Look::Off, HomeAction::Start));
    let mut phone = listening(Setup::default());
    assert_eq!(shows(&phone), (Look::Listening, HomeAction::Snooze));
    let [card] = &home(phone.play(&scene(4.0))).alerts[..] else { panic!() };
    assert_eq!((shows(&phone).0, card.answers.len()), (Look::Heard, 4));
    phone.session.respond(Action::Snooze, card.topic, card.id, card.episode).unwrap();
    assert_eq!((shows(phone.play(&room(1))), home(&phone).alerts), ((Look::Snoozed, HomeAction::EndSnooze), vec![]));
    assert_eq!(shows(phone.report(MicrophoneFact::Silenced).pause(1)), (Look::CannotHear, HomeAction::RetryMicrophone));
    phone.session.interrupt("of a test");
    assert_eq!(shows(phone.settle()), (Look::Interrupted, HomeAction::Start));
}

#[test]
fn muted_phone_warns_unless_it_is_meant_to_be_silent() {
    for stays_with_child in [false, true] {
        let mut phone = listening(Setup { stays_with_child, routes: vec![route("first")], ..Setup::default() });
        phone.device.is_muted = true;
        assert_eq!(home(phone.play(&room(6))).warnings.len(), usize::from(!stays_with_child));
    }
}

#[test]
fn phone_that_is_about_to_be_suspended_says_so_after_ten_deaf_seconds_and_a_hearing_one_says_nothing() {
    let mut phone = with_routes([route("first")]);
    phone.session.expect_suspension();
    phone.session.await_delivery();
    assert_eq!(titles(phone.play(&room(2)).report(MicrophoneFact::Silenced).pause(12), "first"), [""; 0]);
    phone.session.expect_suspension();
    assert_eq!(titles(phone.pause(8), "first"), [""; 0]);
    // A second change of health does not put it off.
    phone.session.expect_suspension();
    assert_eq!(titles(phone.pause(4), "first"), ["Heedful cannot hear"]);
    assert_eq!(home(&phone).alerts.len(), 1);
    assert_eq!(phone.session.state().alerts[0].alert.as_ref().unwrap().kind, AlertKind::Deaf);
}

#[test]
fn deafness_that_ends_within_ten_seconds_is_no_reason_to_tell_of_the_next() {
    let mut phone = with_routes([route("first")]);
    phone.report(MicrophoneFact::Silenced).pause(1).session.expect_suspension();
    phone.report(MicrophoneFact::Unsilenced).play(&room(6));
    assert_eq!(titles(phone.report(MicrophoneFact::Silenced).pause(8), "first"), [""; 0]);
}

#[test]
fn distance_check_runs_by_itself_until_a_voice_its_time_or_the_end_of_listening() {
    let mut phone = listening(Setup::default());
    let after = |phone: &mut Phone, audio: &[f32]| phone.play(audio).session.state().distance;
    phone.session.check_distance().unwrap();
    assert_eq!([29, 2].map(|seconds| after(&mut phone, &room(seconds))), [Waiting, NotHeard].map(Some));
    phone.session.check_distance().unwrap();
    let louder: Vec<f32> = room(3).iter().map(|sample| sample * 10.0).collect();
    assert_eq!([room(8), louder, room(30)].map(|audio| after(&mut phone, &audio)), [Waiting, Heard, Heard].map(Some));
    phone.session.check_distance().unwrap();
    phone.session.stop();
    assert_eq!(phone.session.state().distance, Some(NotHeard));
    assert!(phone.session.check_distance().is_err());
}

#[test]
fn second_phone_is_saved_only_once_both_tests_have_rung_in_a_row() {
    let phone = Phone::new(false);
    let session = &phone.session;
    let new = |topic| Pairing::new("https://server.example", topic, "", false).unwrap();
    let answer = |pairing: Pairing, rang| pairing.answer(rang, session, true).unwrap();
    let test = |pairing: Option<Pairing>, rang| answer(pairing.unwrap().sent(), rang);
    assert_eq!(answer(new("first"), true), Some(new("first")), "nothing was sent");
    let urgent = test(Some(new("first")), true);
    assert!(urgent.as_ref().is_some_and(|it| it.is_urgent && !it.is_asking));
    let again = test(urgent, false);
    assert!(again.as_ref().is_some_and(|it| !it.is_urgent && it.problem.is_some()));
    assert!(!session.place(true).unwrap() && session.storage().saved_setup().unwrap().is_none());

    for pairing in [again, Some(new("second")), Some(new("first"))] {
        assert_eq!(test(test(pairing, true), true), None);
    }
    let Setup { routes, stays_with_child, .. } = session.setup().unwrap();
    assert_eq!(routes, [new("second").route.with_order(2), new("first").route.with_order(3)]);
    assert!(stays_with_child && session.place(false).unwrap() && !session.setup().unwrap().stays_with_child);
}

#[test]
fn history_tags_and_the_week_follow_the_journal() {
    let mut phone = listening(Setup::default());
    phone.play(&scene(4.0)).session.stop();
    let now = heedful::Moment { time: phone.now() + Duration::from_secs(3600), utc_offset_seconds: 0 };
    let (mut journal, today) = (Journal::open(phone.file("journal.db")).unwrap(), now.local().date());
    journal
        .add_incident(heedful::Moment { time: now.time - Duration::from_mins(24 * 60 - 1), ..now }, None, true)
        .unwrap();
    let history = History::of(&journal, today, 5).unwrap();
    let days: Vec<_> = history.days.iter().map(|day| (&*day.title, day.incidents[0].can_review)).collect();
    assert_eq!(
        (days, History::of(&journal, today, 1).unwrap().has_more),
        (vec![("Today", true), ("Yesterday", false)], true)
    );

    let id = history.days[0].incidents[0].id;
    let helped = |journal: &Journal| IncidentPage::of(journal, today, id).unwrap().groups.remove(3).chips;
    let offered = helped(&journal);
    screens::toggle_tag(&mut journal, id, TagKind::Helped, &offered[1]).unwrap();
    assert_eq!(helped(&journal)[1], TagChip { is_chosen: true, ..offered[1].clone() });
    let insights = Insights::of(&journal, today).unwrap();
    assert_eq!((&*insights.headline, &*insights.helped[0]), ("One incident", "headphones: once"));
    assert_eq!(insights.days.iter().map(|day| day.incidents).collect::<Vec<_>>()[5..], [None, Some(1)]);
    let chosen = helped(&journal).remove(1);
    screens::toggle_tag(&mut journal, id, TagKind::Helped, &chosen).unwrap();
    assert_eq!(helped(&journal), offered);
}

#[test]
fn page_of_an_incident_that_nobody_saw_has_its_loudness_and_its_time_can_be_changed() {
    let mut phone = listening(Setup::default());
    let softer: Vec<f32> = scene(6.0).iter().map(|sample| sample * 0.4).collect();
    phone.play(&[scene(6.0), softer].concat()).session.stop();
    let mut journal = Journal::open(phone.file("journal.db")).unwrap();
    let incident = journal.last_incident().unwrap().unwrap();
    let page = |journal: &Journal| IncidentPage::of(journal, incident.start.local().date(), incident.id).unwrap();
    let IncidentPage { loudness, start, minutes, .. } = page(&journal);
    assert!(loudness[3] > 0.9 && loudness[12] == 0.0 && (0.65..0.85).contains(&loudness[21]), "{loudness:?}");

    screens::correct(&mut journal, incident.id, start.time, minutes).unwrap();
    assert!(!page(&journal).is_corrected);
    screens::correct(&mut journal, incident.id, start.time - Duration::from_mins(3), Some(5)).unwrap();
    assert_eq!(
        (page(&journal).minutes, page(&journal).is_corrected, page(&journal).loudness),
        (Some(5), true, loudness)
    );
}

#[test]
fn pages_of_days_and_presence_show_what_was_saved_and_a_copy_is_due_daily() {
    let (phone, day) = (listening(Setup::default()), |day| jiff::civil::date(2026, 3, day));
    let mut journal = Journal::open(phone.file("journal.db")).unwrap();
    journal.begin_phase(day(2), "School").unwrap();
    let can_end = [1, 2].map(|number| DayPage::of(&journal, day(number)).unwrap().phases[0].can_end);
    assert_eq!(can_end, [false, true]);

    let mut week = PresencePage::of(&journal).unwrap().week;
    (week[1].is_away, week[1].until_minute) = (true, 16 * 60 + 30);
    screens::save_week(&mut journal, None, &week).unwrap();
    screens::mark_days(&mut journal, [day(9), day(7)], Some(heedful::journal::Whereabouts::Away)).unwrap();
    journal.set_away(day(20).into(), true).unwrap();
    let marks = vec!["Away: 7 Mar to 9 Mar 2026".into()];
    assert_eq!(PresencePage::of(&journal).unwrap(), PresencePage { is_away: true, week, marks });

    let at = |hours: u64| heedful::Moment { time: phone.now() + Duration::from_hours(hours), utc_offset_seconds: 0 };
    let states = [(None, 0), (Some(0), 22), (Some(0), 24), (Some(0), 80), (Some(9), 0)].map(|(saved, now)| {
        let state = CopyState::of(saved.map(at), at(now));
        (state.is_due, state.text.starts_with("Last saved"))
    });
    assert_eq!(states, [(true, false), (false, true), (true, true), (true, false), (true, false)]);
}
