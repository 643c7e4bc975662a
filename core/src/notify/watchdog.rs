//! The "stopped listening" message, which waits on the ntfy server and is postponed for as long as the listener lives.

use std::time::Duration;

use super::courier::age;
use super::{Request, Route, ntfy};
use crate::Uid;
use crate::alerts::{Alert, Settings, Stage};
use crate::clock::Now;

/// A worker that has shown no life for this long gets no more postponements.
const WORKER_PATIENCE: Duration = Duration::from_secs(30);

/// What the second phone is told about the listener itself.
#[derive(Debug, Clone)]
pub(crate) struct Watch {
    delay: Duration,
    stopped: Alert,
    back_in_touch: Alert,
    switched_off: Alert,
}

impl Watch {
    /// `settings` must be valid.
    pub fn new(settings: &Settings, started: Now) -> Self {
        let time = started.offset.to_datetime(started.time).strftime("%a %H:%M").to_string();
        let message = |stage| Alert::new(settings, stage, started, &[("started", &time)]);
        Self {
            delay: Duration::from_secs_f64(settings.stopped_after_seconds),
            stopped: message(Stage::StoppedListening),
            back_in_touch: message(Stage::BackInTouch),
            switched_off: message(Stage::SwitchedOff),
        }
    }
}

/// What one request does.
#[derive(Debug, Clone, Copy)]
pub(super) enum Move {
    Postpone(Now, Duration),
    BackInTouch,
    SwitchOff,
}

#[derive(Debug)]
pub(super) struct Watchdog {
    /// New for each run: under a shared id, one living listener would hide the death of another.
    id: Uid,
    pub watch: Option<Watch>,
    pub worker_seen: Duration,
    /// When the message that waits on the server was sent, and its delay.
    armed: Option<(Now, Duration)>,
}

impl Watchdog {
    pub fn new() -> Self {
        Self { id: Uid::random(), watch: None, worker_seen: Duration::ZERO, armed: None }
    }

    pub fn is_armed(&self) -> bool {
        self.armed.is_some()
    }

    pub fn request(&self, route: &Route, now: Now, closing: bool) -> Option<(Move, Request)> {
        let watch = self.watch.as_ref()?;
        let gone_off = self.armed.is_some_and(|(sent, delay)| age(now, sent.elapsed, sent.time) > delay);
        let (step, message, delay) = if closing {
            (Move::SwitchOff, &watch.switched_off, None)
        } else if now.elapsed.saturating_sub(self.worker_seen) > WORKER_PATIENCE {
            return None;
        } else if gone_off {
            (Move::BackInTouch, &watch.back_in_touch, None)
        } else {
            (Move::Postpone(now, watch.delay), &watch.stopped, Some(watch.delay))
        };
        Some((step, ntfy::replace(route, self.id, message, delay)))
    }

    /// Returns how long the next request can wait. A third of the delay is left for retries.
    pub fn succeeded(&mut self, step: Move) -> Duration {
        self.armed = None;
        match step {
            Move::Postpone(sent, delay) => {
                self.armed = Some((sent, delay));
                return delay * 2 / 3;
            }
            Move::BackInTouch => {}
            Move::SwitchOff => self.watch = None,
        }
        Duration::ZERO
    }
}
