use jiff::civil::time;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::alerts::AlertKind::*;
use crate::alerts::QuietHours;
use crate::sound::ProtestKind;

const STEP: Duration = Duration::from_millis(100);

/// A policy with a clock that the test moves, in New York's time zone.
struct Home {
    policy: Policy,
    zone: TimeZone,
    elapsed: Duration,
    time: Timestamp,
    alerts: Vec<(u64, Alert)>,
}

impl Home {
    fn new() -> Self {
        Self::at("2026-06-01T12:00-04", Settings::default())
    }

    fn at(time: &str, settings: Settings) -> Self {
        let (policy, zone) = (Policy::new(settings).unwrap(), TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap());
        Self { policy, zone, elapsed: Duration::ZERO, time: time.parse().unwrap(), alerts: Vec::new() }
    }

    fn run(&mut self, seconds: f64, health: Health, protest: impl Fn(Duration) -> Option<Protest>) -> &mut Self {
        for step in 1..=(seconds * 10.0).round() as u32 {
            self.elapsed += STEP;
            self.time = self.time.checked_add(STEP).unwrap();
            let now = Now { elapsed: self.elapsed, time: self.time, offset: self.zone.to_offset(self.time) };
            let alerts = self.policy.step(now, health, protest(STEP * step));
            self.alerts.extend(alerts.into_iter().map(|alert| (self.elapsed.as_secs(), alert)));
        }
        self
    }

    fn protest(&mut self, seconds: f64, probability: f32, kind: Option<ProtestKind>) -> &mut Self {
        let (episode, length) = (Uid::random(), Duration::from_secs_f64(seconds));
        let protest = |open: Duration| Some(Protest { episode, duration: open.min(length), probability, kind });
        // The detector keeps an episode open for two seconds after the last cry.
        self.run(seconds + 2.0, Health::Listening, protest)
    }

    fn cry(&mut self, seconds: f64) -> &mut Self {
        self.protest(seconds, 0.8, Some(ProtestKind::Cry))
    }

    fn quiet(&mut self, seconds: f64) -> &mut Self {
        self.run(seconds, Health::Listening, |_| None)
    }

    fn deaf(&mut self, seconds: f64) -> &mut Self {
        self.run(seconds, Health::Stalled, |_| None)
    }

    fn acknowledge(&mut self) -> &mut Self {
        self.policy.acknowledge(None);
        self
    }

    fn shown(&self) -> Vec<(u64, AlertKind)> {
        self.alerts.iter().filter(|(_, alert)| alert.held_back.is_none()).map(|(at, alert)| (*at, alert.kind)).collect()
    }

    fn held(&self) -> Vec<(AlertKind, HeldBack)> {
        self.alerts.iter().filter_map(|(_, alert)| Some((alert.kind, alert.held_back?))).collect()
    }
}

fn quiet_hours(from: i8, until: i8) -> Settings {
    let hours = QuietHours { from: time(from, 0, 0, 0), until: time(until, 0, 0, 0) };
    Settings { quiet_hours: Some(hours), calm_minutes: 0.0, ..Settings::default() }
}

#[test]
fn long_episode_alerts_once_and_a_short_one_not_at_all() {
    assert_eq!(Home::new().cry(1.9).quiet(3600.0).alerts, []);
    assert_eq!(Home::new().cry(30.0).shown(), [(2, Sustained)]);
}

#[test]
fn short_episodes_alert_only_when_close_together() {
    assert_eq!(Home::new().cry(1.0).quiet(7.0).cry(1.0).quiet(7.0).cry(1.0).shown(), [(20, Repeated)]);
    assert_eq!(Home::new().cry(1.0).quiet(37.0).cry(1.0).quiet(37.0).cry(1.0).alerts, []);
}

#[test]
fn a_brief_scream_alerts_at_once() {
    assert_eq!(Home::new().protest(0.5, 0.6, Some(ProtestKind::Scream)).shown(), [(0, Scream)]);
}

#[test]
fn alerts_say_what_kind_of_sound_was_heard() {
    let kinds = ProtestKind::ALL.map(Some).into_iter().chain([None]);
    for (kind, words) in kinds.zip(["Crying", "Screaming or shouting", "Sobbing", "Crying or shouting"]) {
        let mut home = Home::new();
        let titles: Vec<&str> = home.protest(70.0, 0.8, kind).alerts.iter().map(|(_, alert)| &*alert.title).collect();
        assert_eq!(titles, [format!("{words} heard"), format!("{words} goes on")]);
    }
}

#[test]
fn incident_has_one_first_alert_however_long_it_lasts_and_the_next_has_its_own() {
    let mut home = Home::new();
    home.cry(8.0).acknowledge().quiet(95.0).cry(5.0).quiet(95.0).cry(5.0).quiet(80.0).cry(20.0);
    assert_eq!(home.held(), [(Sustained, HeldBack::Cooldown); 3]);
    home.acknowledge().quiet(121.0).cry(5.0);
    assert_eq!(home.shown(), [(2, Sustained), (302, Escalation), (439, Sustained)]);
}

#[test]
fn far_more_probable_protest_breaks_the_cooldown_of_a_doubtful_alert() {
    let after = |first, second| {
        let (mut home, cry) = (Home::new(), Some(ProtestKind::Cry));
        home.protest(2.0, first, cry).acknowledge().quiet(60.0).protest(6.0, second, cry);
        let shown = home.alerts[1..].iter().filter(|(_, alert)| alert.held_back.is_none());
        shown.map(|(at, alert)| (*at, alert.title.clone())).collect::<Vec<_>>()
    };
    assert_eq!(after(0.55, 0.97), [(66, "Crying heard, stronger than before".to_owned())]);
    assert_eq!([after(0.55, 0.8), after(0.96, 0.999)], [[], []]);
}

#[test]
fn not_a_protest_quiets_the_sound_that_is_going_on_until_a_minute_more_of_it() {
    let (mut home, episode) = (Home::new(), Uid::random());
    let first = home.cry(3.0).alerts[0].1.episode.unwrap();
    let going_on = |earlier: u64| {
        move |open| {
            Some(Protest { episode, duration: open + Duration::from_secs(earlier), probability: 0.8, kind: None })
        }
    };
    home.run(5.0, Health::Listening, going_on(0));
    assert!(home.policy.dismiss(first) && !home.policy.dismiss(Uid::random()));
    assert_eq!(home.run(70.0, Health::Listening, going_on(5)).shown(), [(2, Sustained), (70, Escalation)]);
}

#[test]
fn protest_that_grows_right_after_its_alert_gives_no_second_one() {
    let scream = Some(ProtestKind::Scream);
    let mut home = Home::new();
    home.protest(0.5, 0.55, scream).protest(1.0, 0.99, scream).quiet(30.0).protest(1.0, 0.99, scream);
    assert_eq!(home.shown(), [(0, Scream)]);
}

#[test]
fn false_alarm_has_no_cooldown_escalation_or_notice_of_calm() {
    for (pause, expected) in
        [(55.0, vec![(2, Sustained), (62, Sustained)]), (3000.0, vec![(2, Sustained), (3007, Sustained)])]
    {
        let mut home = Home::new();
        let episode = home.cry(3.0).alerts[0].1.episode.unwrap();
        home.policy.dismiss(episode);
        assert_eq!(home.quiet(pause).cry(3.0).shown(), expected);
    }
    let mut home = Home::new();
    let held_back = home.cry(3.0).quiet(30.0).cry(3.0).alerts[1].1.episode.unwrap();
    home.policy.dismiss(held_back);
    assert_eq!(home.quiet(100.0).shown(), [(2, Sustained), (122, Escalation)]);
    assert_eq!(home.alerts[2].1.episode, home.alerts[0].1.episode);
}

#[test]
fn escalation_that_was_pending_comes_after_a_restart_and_only_once() {
    let restarted = |first: &Home| {
        let mut home = Home::new();
        home.time = first.time;
        let unanswered: Vec<Alert> = first.alerts.iter().map(|(_, alert)| alert.clone()).collect();
        home.policy
            .resume(Now { elapsed: Duration::ZERO, time: home.time, offset: jiff::tz::Offset::UTC }, &unanswered);
        home.quiet(300.0).shown()
    };
    assert_eq!(restarted(Home::new().cry(3.0).quiet(47.0)), [(70, Escalation)]);
    assert_eq!(restarted(Home::new().cry(3.0).quiet(200.0)), []);
}

#[test]
fn title_begins_with_the_childs_name_as_written() {
    let mut home =
        Home::at("2026-06-01T12:00-04", Settings { name: Some("Zoë {sound}".into()), ..Settings::default() });
    assert_eq!(home.cry(3.0).alerts[0].1.title, "Zoë {sound}: Crying heard");
}

#[test]
fn ten_minutes_of_on_and_off_crying_gives_a_handful_of_alerts() {
    for (cry, pause) in [(0.5, 2.5), (1.0, 12.0), (3.0, 1.0), (5.0, 8.0), (20.0, 18.0), (4.0, 54.0), (598.0, 0.0)] {
        let mut home = Home::new();
        while home.elapsed < Duration::from_secs(600) {
            home.cry(cry).quiet(pause);
        }
        let shown = home.shown();
        assert!((2..=5).contains(&shown.len()), "{cry} s on, {pause} s off: {shown:?}");
        assert!(shown.iter().any(|&(_, kind)| kind == Escalation), "{cry} s on, {pause} s off: {shown:?}");
    }
}

#[test]
fn protest_that_goes_on_escalates_even_when_acknowledged() {
    assert_eq!(Home::new().cry(400.0).shown(), [(2, Sustained), (62, Escalation), (362, Escalation)]);
    assert_eq!(Home::new().cry(38.0).acknowledge().cry(70.0).shown(), [(2, Sustained), (100, Escalation)]);
}

#[test]
fn unacknowledged_alert_escalates_once() {
    assert_eq!(Home::new().cry(3.0).quiet(3600.0).shown(), [(2, Sustained), (122, Escalation), (605, Calm)]);
    assert_eq!(Home::new().cry(3.0).acknowledge().quiet(3600.0).shown(), [(2, Sustained), (605, Calm)]);
}

#[test]
fn acknowledging_an_old_alert_does_not_settle_a_new_one() {
    let mut home = Home::new();
    home.cry(3.0).quiet(995.0).cry(3.0);
    assert_eq!(home.policy.acknowledge(Some(home.alerts[0].1.id)), []);
    assert_eq!(home.quiet(200.0).shown()[3..], [(1002, Sustained), (1122, Escalation)]);
    let (first, escalation) = (home.alerts[3].1.id, home.alerts[4].1.id);
    assert_eq!(home.policy.acknowledge(Some(first)), [first, escalation]);
}

#[test]
fn calm_is_announced_only_after_healthy_listening() {
    for fault in [Health::Stalled, Health::DigitalSilence, Health::Overrun, Health::Clipping] {
        let mut home = Home::new();
        home.cry(3.0).acknowledge().quiet(490.0).run(5.0, fault, |_| None).quiet(700.0);
        assert_eq!(home.shown(), [(2, Sustained), (1100, Calm)], "{fault:?}");
        assert_eq!(home.alerts[1].1.title, "No protest heard for 10 min");
    }
}

#[test]
fn sleep_of_the_device_is_not_calm_and_is_told_once_if_long() {
    let mut home = Home::new();
    home.cry(3.0).acknowledge().elapsed += Duration::from_secs(3600);
    let now = Now { elapsed: home.elapsed, time: home.time, offset: jiff::tz::Offset::UTC };
    assert_eq!(home.policy.skip(now, Duration::from_secs(29)), None);
    let alert = home.policy.skip(now, Duration::from_secs(3600)).unwrap();
    assert_eq!((&*alert.title, alert.kind), ("Heedful heard nothing for 60 min", Deaf));
    assert_eq!(home.deaf(1.0).quiet(60.0).shown(), [(2, Sustained)]);
}

#[test]
fn snooze_holds_back_protest_until_it_ends_but_never_deafness() {
    let mut home = Home::new();
    home.policy.snooze(Duration::from_secs(200));
    home.deaf(30.0).quiet(70.0).cry(110.0);
    assert_eq!(home.held(), [(Sustained, HeldBack::Snoozed), (Escalation, HeldBack::Snoozed)]);
    assert_eq!(home.shown(), [(30, Deaf), (40, HearingAgain), (200, Sustained)]);
}

#[test]
fn quiet_hours_hold_back_neither_escalation_nor_deafness() {
    let mut home = Home::at("2026-06-01T23:00-04", quiet_hours(22, 7));
    home.cry(68.0).deaf(30.0);
    assert_eq!(home.held(), [(Sustained, HeldBack::QuietHours)]);
    assert_eq!(home.shown(), [(62, Escalation), (100, Deaf)]);
}

#[test]
fn quiet_hours_follow_the_local_clock_over_midnight_and_daylight_saving() {
    for (time, hours, quiet) in [
        ("2026-06-01T21:59:50-04", (22, 7), false),
        ("2026-06-01T22:00:00-04", (22, 7), true),
        ("2026-06-01T23:59:59-04", (22, 7), true),
        ("2026-06-02T06:59:50-04", (22, 7), true),
        ("2026-06-02T06:59:59-04", (22, 7), false),
        ("2026-06-02T13:30:00-04", (13, 15), true),
        ("2026-06-02T23:59:59-04", (13, 15), false),
        // 02:00 becomes 03:00 during the cry; the evening before, the same UTC time was 02:00.
        ("2026-03-08T01:59:59-05", (22, 3), false),
        ("2026-03-07T01:59:59-05", (22, 3), true),
        // 02:00 becomes 01:00 during the cry, so the quiet lasts another hour.
        ("2026-11-01T01:59:59-04", (22, 2), true),
        ("2026-11-01T01:59:59-05", (22, 2), false),
    ] {
        let mut home = Home::at(time, quiet_hours(hours.0, hours.1));
        home.cry(3.0);
        assert_eq!((home.held().len(), home.shown().len()), (usize::from(quiet), usize::from(!quiet)), "{time}");
    }
}

#[test]
fn timers_ignore_daylight_saving_and_a_clock_that_is_set() {
    for (start, set_hours) in [
        ("2026-03-08T01:59-05", 0),
        ("2026-11-01T01:59-04", 0),
        ("2026-06-01T00:10-04", -5),
        ("2026-06-01T12:00-04", 30),
    ] {
        let mut home = Home::at(start, Settings { cooldown_seconds: 300.0, ..Settings::default() });
        home.cry(3.0).time = home.time.checked_add(SignedDuration::from_hours(set_hours)).unwrap();
        home.quiet(195.0).cry(3.0).quiet(295.0).cry(3.0);
        assert_eq!(home.shown(), [(2, Sustained), (122, Escalation), (502, Sustained)], "{start}");
        assert_eq!(home.held(), [(Sustained, HeldBack::Cooldown)], "{start}");
    }
}

#[test]
fn deafness_is_repeated_until_acknowledged() {
    assert_eq!(Home::new().deaf(29.0).quiet(60.0).alerts, []);
    let mut home = Home::new();
    home.deaf(700.0).acknowledge().deaf(3300.0).quiet(100.0).deaf(30.0);
    assert_eq!(home.shown(), [(30, Deaf), (330, Deaf), (630, Deaf), (4010, HearingAgain), (4130, Deaf)]);
    assert!(home.alerts[0].1.message.contains("because no audio is arriving"));
}

#[test]
fn day_of_deafness_never_stops_alerting_and_stays_within_a_free_allowance() {
    let shown = Home::new().deaf(86_400.0).shown();
    assert!(shown.len() < 60 && shown.last().unwrap().0 > 86_400 - 1800, "{shown:?}");
}

#[test]
fn microphone_that_works_now_and_then_is_deaf() {
    for (deaf, hearing, first_alert) in [(5.0, 1.0, Some(37)), (7.0, 13.0, Some(143)), (1.0, 9.0, None)] {
        let mut home = Home::new();
        (0..20).for_each(|_| _ = home.deaf(deaf).quiet(hearing));
        assert_eq!(home.shown().first().copied(), first_alert.map(|at| (at, Deaf)), "{deaf} s in {hearing} s");
    }
}

#[test]
fn caregivers_words_replace_the_defaults_while_running() {
    let mut home = Home::new();
    let messages = [(Stage::Sustained, "Try {the} headphones".into())].into();
    home.policy.set_settings(Settings { messages, sustained_seconds: 5.0, ..Settings::default() }).unwrap();
    assert_eq!(home.cry(6.0).shown(), [(5, Sustained)]);
    let alert = &home.alerts[0].1;
    assert_eq!((&*alert.title, &*alert.message), ("Crying heard", "Try {the} headphones"));
}
