//! Decides when a microphone is opened again. It is told the time and the facts, and touches nothing.

use std::time::Duration;

use super::sink::MicrophoneFact;
use crate::health::{Health, Microphone};

/// A fresh stream gets this long to prove itself, which is longer than the monitor takes to call it stalled or silent.
const PROOF: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    /// The shell has been asked to open it.
    Opening,
    /// It is open, and is opened again no sooner than this if it does not hear.
    Open {
        proven_by: Duration,
    },
    /// It is open, but the system feeds it silence. That may never be reported as over, so it is tried again too.
    Silenced {
        retry_at: Duration,
    },
    Closed {
        retry_at: Duration,
    },
}

/// What follows from a fact.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Reaction {
    pub close: bool,
    /// What the monitor is to be told is wrong.
    pub fault: Option<Microphone>,
}

#[derive(Debug)]
pub(super) struct Recovery {
    state: State,
    last_opened: Duration,
    /// Openings since it last heard.
    failures: u32,
    has_heard: bool,
    /// The system has taken it, and no sound has come since.
    taken: bool,
    variant: u32,
    pub denied: bool,
}

impl Recovery {
    pub fn new() -> Self {
        let (state, last_opened) = (State::Opening, Duration::ZERO);
        Self { state, last_opened, failures: 0, has_heard: false, taken: false, variant: 0, denied: false }
    }

    pub fn handle(&mut self, fact: MicrophoneFact, now: Duration) -> Reaction {
        let retry_at = now + self.back_off();
        let (state, fault) = match (fact, self.state) {
            (MicrophoneFact::Opened, state) => {
                (self.last_opened, self.denied) = (now, false);
                // The stream may have reported trouble before its opening returned.
                (
                    if state == State::Opening { State::Open { proven_by: retry_at.max(now + PROOF) } } else { state },
                    None,
                )
            }
            (MicrophoneFact::Silenced, _) => {
                self.taken = true;
                (State::Silenced { retry_at: now + LONGEST_RETRY }, Some(Microphone::Silenced))
            }
            (MicrophoneFact::Changed, _) | (MicrophoneFact::Unsilenced, State::Silenced { .. }) => {
                self.taken = false;
                (State::Closed { retry_at: now.max(self.last_opened + FIRST_RETRY) }, None)
            }
            (MicrophoneFact::Unsilenced, state) => (state, None),
            (MicrophoneFact::Unavailable, _) if self.taken => (State::Closed { retry_at }, None),
            (
                MicrophoneFact::Unavailable | MicrophoneFact::Denied | MicrophoneFact::Lost | MicrophoneFact::Ended,
                _,
            ) => {
                self.denied = fact == MicrophoneFact::Denied;
                (State::Closed { retry_at }, Some(Microphone::Lost))
            }
        };
        self.state = state;
        Reaction { close: matches!(state, State::Closed { .. }), fault }
    }

    /// When it is to be opened again, as things stand.
    pub fn due(&mut self, health: Health) -> Option<Duration> {
        match self.state {
            State::Open { .. } if health.hears() => {
                (self.failures, self.has_heard, self.taken) = (0, true, false);
                None
            }
            State::Opening => None,
            State::Open { proven_by: at } | State::Silenced { retry_at: at } | State::Closed { retry_at: at } => {
                Some(at)
            }
        }
    }

    /// Makes a retry that is to come due at once.
    pub fn hurry(&mut self) {
        if let State::Silenced { retry_at } | State::Closed { retry_at } = &mut self.state {
            *retry_at = Duration::ZERO;
        }
    }

    /// Begins another opening, and returns the variant to ask for.
    pub fn reopen(&mut self, health: Health) -> u32 {
        // Silence from a source that has worked means a call or a switch, and the next source would only hear worse.
        self.variant += u32::from(health == Health::DigitalSilence && !self.has_heard);
        (self.state, self.failures) = (State::Opening, self.failures.saturating_add(1));
        self.variant
    }

    fn back_off(&self) -> Duration {
        (FIRST_RETRY * (1 << self.failures.min(8))).min(LONGEST_RETRY)
    }
}
