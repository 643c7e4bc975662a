//! A monitor whose microphone and clock the test plays.

use std::sync::Arc;
use std::time::Duration;

use heedful::alerts::Alert;
use heedful::health::Health;
use heedful::monitor::{Event, EventKind, LiveEpisode, Monitor, Options};
use heedful::ring::{Format, Writer};
use heedful::{ManualClock, Model};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::listen::harness::DEADLINE;

const TICK: Duration = Duration::from_millis(100);

/// A minute before New York's clocks go back an hour.
pub fn start() -> Timestamp {
    "2026-11-01T01:59-04".parse().unwrap()
}

pub struct Rig {
    pub monitor: Monitor,
    pub writer: Writer,
    pub clock: Arc<ManualClock>,
    pub events: Vec<Event>,
}

impl Rig {
    pub fn new(options: Options) -> Self {
        let clock = Arc::new(ManualClock::new(start(), TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap()));
        let options = Options { clock: clock.clone(), ..options };
        let (monitor, writer) = Monitor::start(&Model::embedded(), Format::mono(16_000), options).unwrap();
        Self { monitor, writer, clock, events: Vec::new() }
    }

    pub fn journaling(path: &str) -> Self {
        Self::new(Options { journal: Some(path.into()), ..Options::default() })
    }

    /// Plays 16 kHz audio in step with the clock.
    pub fn play(&mut self, audio: &[f32]) -> &mut Self {
        self.play_in(audio, 1600, TICK)
    }

    /// Writes `samples` at a time, letting `each` pass first.
    pub fn play_in(&mut self, audio: &[f32], samples: usize, each: Duration) -> &mut Self {
        for chunk in audio.chunks(samples) {
            self.clock.advance(each.mul_f64(chunk.len() as f64 / samples as f64));
            self.writer.write(chunk).unwrap();
            self.monitor.catch_up().unwrap();
        }
        self
    }

    /// Lets the worker sleep for a second, in which only `audio` comes.
    pub fn sleep_through(&mut self, audio: &[f32]) -> &mut Self {
        self.writer.write(audio).unwrap();
        self.clock.advance(Duration::from_secs(1));
        self.monitor.catch_up().unwrap();
        self
    }

    /// Lets time pass without audio.
    pub fn pause(&mut self, seconds: f64) -> &mut Self {
        for _ in 0..(seconds * 10.0).round() as u32 {
            self.clock.advance(TICK);
            self.monitor.catch_up().unwrap();
        }
        self
    }

    /// The next event that `wanted` takes.
    pub fn expect<T>(&mut self, wanted: impl Fn(&EventKind) -> Option<T>) -> T {
        loop {
            let event =
                self.monitor.events().recv_timeout(DEADLINE).unwrap_or_else(|_| panic!("not in {:#?}", self.events));
            self.events.push(event.clone());
            if let Some(found) = wanted(&event.kind) {
                return found;
            }
        }
    }

    pub fn stop(&mut self) -> &mut Self {
        self.monitor.stop();
        self.events.extend(self.monitor.events());
        assert!(self.events.is_sorted_by_key(|event| event.at), "{:#?}", self.events);
        assert_eq!(self.events.last().unwrap().kind, EventKind::Stopped);
        self
    }

    pub fn all<T>(&self, wanted: impl Fn(&EventKind) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(|event| wanted(&event.kind)).collect()
    }
}

pub fn started(kind: &EventKind) -> Option<LiveEpisode> {
    if let EventKind::EpisodeStarted(live) = kind { Some(live.clone()) } else { None }
}

pub fn ended(kind: &EventKind) -> Option<LiveEpisode> {
    if let EventKind::EpisodeEnded(live) = kind { Some(live.clone()) } else { None }
}

pub fn alert(kind: &EventKind) -> Option<Alert> {
    if let EventKind::Alert(alert) = kind { Some(alert.clone()) } else { None }
}

pub fn health(kind: &EventKind) -> Option<Health> {
    if let EventKind::Health(health) = kind { Some(*health) } else { None }
}
