//! Stalls, bursts, overruns and clocks: later times stay right, and every gap is in the journal.

use std::time::Duration;

use heedful::alerts::AlertKind;
use heedful::health::Health;
use heedful::journal::Hearing::{self, Listened, Overrun, Stalled};
use heedful::journal::{Journal, Period};
use heedful::monitor::{EventKind, Options};
use heedful::ring::{Format, Pace};
use heedful::synth;
use jiff::SignedDuration;

use super::rig::{Rig, alert, ended, health, start, started};
use crate::listen::harness::{Folder, cry, scene};

/// What became of a run in which `trouble` is followed by a scene with a cry.
struct After {
    /// How much later than without trouble the scene began, by the stream and by the wall clock.
    stream_shift: f64,
    wall_shift: f64,
    spans: Vec<(Hearing, f64)>,
    rig: Rig,
}

fn after(trouble: impl FnOnce(&mut Rig)) -> After {
    let folder = Folder::new();
    let mut rig = Rig::journaling(&folder.path("j.db"));
    trouble(&mut rig);
    let live = rig.play(&scene(3.0)).stop().all(ended).pop().unwrap();
    assert_eq!(rig.all(started).len(), rig.all(ended).len());
    let stream_shift = rig.events.last().unwrap().at.as_secs_f64() - 15.0;
    let [cry_start, cry_end] = [live.episode.start, live.episode.end].map(|time| time.as_secs_f64() - stream_shift);
    assert!(cry_start > 5.5 && cry_end < 9.5, "the cry of 6 to 9 s was placed at {cry_start} to {cry_end} s");
    let spans = Journal::open(folder.path("j.db")).unwrap().spans(Period::ALL).unwrap();
    let tenths = |span: &heedful::journal::Span| (span.hearing, (span.duration.as_secs_f64() * 10.0).round() / 10.0);
    After {
        stream_shift,
        wall_shift: live.started.time.duration_since(start()).as_secs_f64() - cry_start,
        spans: spans.iter().map(tenths).filter(|span| span.1 > 0.0).collect(),
        rig,
    }
}

impl After {
    #[track_caller]
    fn assert_shifts(&self, stream: f64, wall: f64) {
        let shifts = (self.stream_shift, self.wall_shift);
        assert!((shifts.0 - stream).abs() < 0.05 && (shifts.1 - wall).abs() < 0.05, "{shifts:?}");
    }
}

fn background(seconds: f32) -> Vec<f32> {
    synth::background(seconds, 9)
}

#[test]
fn stall_closes_the_episode_and_is_measured() {
    let run = after(|rig| {
        rig.play(&cry(4.0));
        assert!(rig.monitor.status().episode.is_some());
        assert_eq!(rig.pause(8.0).monitor.status().episode, None);
    });
    run.assert_shifts(12.0, 12.0);
    assert_eq!(run.spans, [(Listened, 4.0), (Stalled, 8.0), (Listened, 15.0)]);
    assert_eq!(run.rig.all(health), [Health::Listening, Health::Stalled, Health::Listening]);
}

#[test]
fn hiccup_too_short_to_be_a_stall_is_measured_too() {
    let run = after(|rig| _ = rig.play(&background(4.0)).pause(0.8));
    run.assert_shifts(4.8, 4.8);
    assert_eq!(run.spans, [(Listened, 4.0), (Overrun, 0.8), (Listened, 15.0)]);
}

#[test]
fn audio_that_comes_late_in_a_burst_is_not_a_gap() {
    let run = after(|rig| {
        _ = rig.play(&background(4.0)).pause(4.0).play_in(&background(4.4), 17_600, Duration::from_millis(100))
    });
    run.assert_shifts(8.4, 8.4);
    assert!(run.spans.iter().all(|span| span.0 == Listened), "{:?}", run.spans);
}

#[test]
fn pause_that_begins_in_a_long_sleep_and_is_made_up_for_is_not_a_gap() {
    let run = after(|rig| {
        rig.play(&background(4.0)).sleep_through(&background(0.3)).pause(1.0);
        rig.play_in(&background(1.8), 28_800, Duration::from_millis(100));
    });
    run.assert_shifts(6.1, 6.1);
    assert_eq!(run.spans, [(Listened, 21.1)]);
}

#[test]
fn stall_that_begins_in_a_long_sleep_is_measured_from_the_last_sample() {
    let run = after(|rig| {
        rig.play(&background(4.0)).sleep_through(&background(0.3)).pause(1.4);
        assert_eq!(rig.monitor.status().health, Health::Stalled);
        rig.pause(2.0);
    });
    run.assert_shifts(8.4, 8.4);
    assert_eq!(run.spans, [(Listened, 4.3), (Stalled, 4.1), (Listened, 15.0)]);
}

#[test]
fn hiccup_within_a_long_sleep_is_measured_though_an_episode_is_open() {
    let run = after(|rig| {
        rig.play(&cry(4.0)).sleep_through(&cry(0.4)).play(&cry(0.6));
        assert!(rig.monitor.events().try_iter().any(|event| health(&event.kind) == Some(Health::Overrun)));
        rig.play(&background(4.0)).monitor.events().try_iter().for_each(drop);
    });
    run.assert_shifts(9.6, 9.6);
    assert_eq!(run.spans, [(Listened, 4.4), (Overrun, 0.6), (Listened, 19.6)]);
}

#[test]
fn slow_source_does_not_cut_an_episode_after_a_long_sleep() {
    let run = after(|rig| {
        rig.play(&cry(3.0));
        for _ in 0..4 {
            rig.sleep_through(&cry(0.9)).play(&cry(0.3));
        }
    });
    run.assert_shifts(8.2, 8.2);
    assert_eq!(run.rig.all(started).len(), 2);
}

#[test]
fn stop_some_time_after_the_last_audio_does_not_move_that_audio() {
    let (mut rig, audio) = (Rig::new(Options::default()), cry(4.4));
    rig.play(&audio[..64_000]).writer.write(&audio[64_000..]).unwrap();
    rig.clock.advance(Duration::from_secs(1));
    assert_eq!(rig.stop().all(ended).len(), 1);
    assert_eq!(rig.all(health), [Health::Listening]);
    assert_eq!(rig.events.last().unwrap().at, Duration::from_millis(4400));
}

#[test]
fn gap_that_the_host_declares_is_not_counted_twice() {
    let run = after(|rig| rig.play(&background(4.0)).pause(4.0).writer.gap(Duration::from_secs(4)));
    run.assert_shifts(8.0, 8.0);
    assert_eq!(run.spans, [(Listened, 4.0), (Stalled, 4.0), (Listened, 15.0)]);
}

#[test]
fn overrun_is_reported_and_keeps_time() {
    let run = after(|rig| {
        rig.play(&background(4.0)).writer.write(&background(40.0)).unwrap();
        rig.clock.advance(Duration::from_secs(40));
        rig.monitor.catch_up().unwrap();
    });
    run.assert_shifts(44.0, 44.0);
    assert_eq!(run.spans, [(Listened, 36.8), (Overrun, 7.2), (Listened, 15.0)]);
    assert_eq!(run.rig.all(health), [Health::Listening, Health::Overrun, Health::Listening]);
}

#[test]
fn change_of_format_keeps_time() {
    let run = after(|rig| {
        rig.play(&background(4.0)).writer.set_format(Format { sample_rate: 48_000, channels: 2 }).unwrap();
        rig.play_in(&background(24.0), 9600, Duration::from_millis(100))
            .writer
            .set_format(Format::mono(16_000))
            .unwrap();
    });
    run.assert_shifts(8.0, 8.0);
    assert_eq!(run.spans, [(Listened, 23.0)]);
}

#[test]
fn late_first_audio_starts_stream_time() {
    let run = after(|rig| _ = rig.pause(10.0));
    run.assert_shifts(0.0, 10.0);
    assert_eq!(run.spans, [(Stalled, 10.0), (Listened, 15.0)]);
}

#[test]
fn sleep_of_the_device_is_not_time_listened_to() {
    let run = after(|rig| rig.play(&background(4.0)).clock.shift(SignedDuration::from_secs(40)));
    run.assert_shifts(44.0, 44.0);
    assert_eq!(run.spans, [(Listened, 4.0), (Stalled, 40.0), (Listened, 15.0)]);
}

#[test]
fn clock_set_back_starts_a_new_span() {
    let run = after(|rig| rig.play(&background(4.0)).clock.shift(SignedDuration::from_hours(-1)));
    run.assert_shifts(4.0, 4.0 - 3600.0);
    assert_eq!(run.spans, [(Listened, 15.0), (Listened, 4.0)]);
}

#[test]
fn daylight_saving_starts_a_new_span() {
    let run = after(|rig| _ = rig.play(&background(56.0)));
    run.assert_shifts(56.0, 56.0);
    assert!(matches!(run.spans[..], [(Listened, 59.9..=60.1), (Listened, 10.9..=11.1)]), "{:?}", run.spans);
    assert_eq!(run.rig.all(ended)[0].started.utc_offset_seconds, -5 * 3600);
}

#[test]
fn wall_clock_times_follow_a_sound_card_that_runs_slow() {
    // 400 parts in a million: 96 ms in these four minutes.
    let run = after(|rig| _ = rig.play_in(&background(240.0), 3200, Duration::from_micros(200_080)));
    run.assert_shifts(240.0, 240.096);
    assert_eq!(run.rig.all(health), [Health::Listening]);
}

#[test]
fn freeze_is_a_gap_at_either_pace_and_alerts_if_it_is_long() {
    for (pace, seconds) in [(Pace::Any, 3), (Pace::Any, 600), (Pace::RealTime, 600)] {
        let mut rig = Rig::new(Options { pace, ..Options::default() });
        rig.play(&background(4.0)).clock.advance(Duration::from_secs(seconds));
        let live = rig.play(&scene(3.0)).stop().all(started).pop().unwrap();
        let cry = live.started.time.duration_since(start()).as_secs_f64() - seconds as f64;
        assert!((9.5..10.8).contains(&cry), "{pace:?}: {cry}");
        let gaps =
            rig.all(|kind| if let EventKind::Gap(length) = kind { Some(length.as_secs_f64().round()) } else { None });
        assert_eq!(gaps, [seconds as f64]);
        assert_eq!(rig.all(alert)[0].kind == AlertKind::Deaf, seconds == 600);
    }
}

#[test]
fn source_is_too_slow_only_while_it_keeps_losing_much() {
    for (pace, each_ms, too_slow) in [(Pace::Any, 200, true), (Pace::RealTime, 125, true), (Pace::Any, 109, false)] {
        let mut rig = Rig::new(Options { pace, ..Options::default() });
        rig.play_in(&background(40.0), 1600, Duration::from_millis(each_ms));
        assert_eq!(rig.monitor.status().health == Health::TooSlow, too_slow, "{each_ms}");
        assert_eq!(rig.play(&background(20.0)).monitor.status().health, Health::Listening);
        let kinds: Vec<_> = rig.stop().all(alert).iter().map(|alert| alert.kind).collect();
        assert_eq!(kinds, [AlertKind::Deaf, AlertKind::HearingAgain][..if too_slow { 2 } else { 0 }]);
    }
}
