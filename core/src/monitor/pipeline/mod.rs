//! All that the worker does in a turn. This file follows the audio; its modules follow episodes, alerts and lessons.

mod alerting;
mod episodes;
mod learning;

use std::time::Duration;

use jiff::tz::Offset;

use self::episodes::Open;
use super::queue::EventQueue;
use super::scribe::Scribe;
use super::spans::Spans;
use super::timeline::{Flow, Jump, Timeline};
use super::{Event, EventKind, Status};
use crate::alerts::Policy;
use crate::clock::Now;
use crate::detector::{Detector, DetectorError};
use crate::episode::{DetectorEvent, Score};
use crate::health::{self, Health};
use crate::journal::{Hearing, Moment};
use crate::notify::{Outbox, RouteKind};
use crate::precursor::LevelHistory;
use crate::ring::{Chunk, Reader};

/// After a crash, the open span ends at most this much too early.
const SPAN_HEARTBEAT: Duration = Duration::from_secs(5);
/// The audio thread wakes nobody, as that is a system call. The worker looks instead, at most this often, which with
/// its rare other wake-ups stays under ten a second.
const SHORTEST_SLEEP: Duration = Duration::from_millis(105);
/// How late an escalation or a change of health may be, in an episode that has had its alert.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
/// A microphone hands over its audio in chunks of about this length.
const CHUNK: Duration = Duration::from_millis(10);

/// What a pipeline is made of.
pub(super) struct Parts {
    pub detector: Detector,
    pub model_hash: String,
    pub tracker: health::Tracker,
    pub policy: Policy,
    pub timeline: Timeline,
    pub scribe: Scribe,
    pub outbox: Outbox,
    pub routes: Vec<RouteKind>,
    pub queue: EventQueue,
    pub demo: bool,
}

pub(super) struct Pipeline {
    parts: Parts,
    started: Moment,
    /// The stream time of the latest decision.
    at: Duration,
    /// Timers run on `at`, plus the present stall, plus what earlier ones lasted beyond the gaps that they left.
    stall: Duration,
    idle: Duration,
    health: Health,
    score: Option<Score>,
    open: Option<Open>,
    levels: LevelHistory,
    spans: Spans,
    span_written: Duration,
    journal_problem: Option<String>,
    profile_problem: Option<String>,
    /// The stream time at which the wall clock was last set back.
    clock_set_back: Duration,
    found: Vec<DetectorEvent>,
}

impl Pipeline {
    pub fn new(parts: Parts) -> Self {
        let started = parts.timeline.moment(Duration::ZERO);
        Self {
            parts,
            started,
            at: Duration::ZERO,
            stall: Duration::ZERO,
            idle: Duration::ZERO,
            health: Health::Starting,
            score: None,
            open: None,
            levels: LevelHistory::default(),
            spans: Spans::new(started),
            span_written: Duration::ZERO,
            journal_problem: None,
            profile_problem: None,
            clock_set_back: Duration::ZERO,
            found: Vec::new(),
        }
    }

    pub fn turn(&mut self, reader: &mut Reader, last: bool) -> Result<(), DetectorError> {
        if let Some(jump) = self.parts.timeline.jump() {
            self.follow_clock(jump);
        }
        match self.parts.timeline.flow(reader.offered(), self.open.is_some(), last) {
            Flow::Wait => {}
            Flow::Stalled(length) => self.stalled(length),
            flow => {
                if flow == Flow::Begin {
                    self.begin();
                } else if let Flow::Resume(lost) = flow {
                    self.resume(lost);
                }
                let mut result = Ok(());
                reader.drain(|chunk| result = std::mem::replace(&mut result, Ok(())).and_then(|()| self.take(chunk)));
                result?;
            }
        }
        self.keep_episode_written();
        if self.elapsed() >= self.span_written + SPAN_HEARTBEAT {
            self.span_written = self.elapsed();
            self.parts.scribe.refresh(self.spans.heartbeat());
        }
        self.parts.outbox.worker_is_alive(self.parts.timeline.elapsed());
        Ok(())
    }

    /// How long to wait for the next turn. Each starts on cold caches, which costs more than a tenth of a second of audio
    /// does. So a turn takes two batches of scores, unless a meter is `watched`: from plain sound to an episode seldom
    /// takes less. Once an episode has had its alert, nothing is urgent until it can end.
    pub fn sleep(&self, watched: bool) -> Duration {
        let detector = &self.parts.detector;
        let [first, second] = detector.until_next_scores().map(|audio| audio + CHUNK);
        let spare = match &self.open {
            _ if !self.parts.timeline.is_steady() => Duration::ZERO,
            _ if watched => first,
            Some(open) if open.alerted => detector.until_episode_can_end().min(LONGEST_SLEEP).max(second),
            _ => second,
        };
        spare.max(SHORTEST_SLEEP)
    }

    /// Closes all that is open, and the journal's thread.
    pub fn wind_up(&mut self, fault: Option<String>) {
        match fault {
            None => self.interrupt(Duration::ZERO),
            Some(fault) => {
                self.abandon_episode();
                self.emit(EventKind::Failed(fault));
                self.raise(self.parts.policy.fault(self.now()));
                // The scheduled message tells the truth better than "switched off" would.
                self.parts.outbox.set_watch(None);
            }
        }
        self.parts.scribe.submit(self.spans.restart(self.moment()));
        self.parts.scribe.close();
    }

    pub fn say_stopped(mut self) {
        self.parts.outbox.close();
        self.emit(EventKind::Stopped);
    }

    pub fn status(&self) -> Status {
        Status {
            stopped: false,
            at: self.at,
            health: self.health,
            level_dbfs: self.score.map(|score| score.level_dbfs),
            score: self.score.map_or(0.0, |score| score.score),
            episode: self.open.as_ref().map(|open| open.live.id),
            snoozed_for: self.parts.policy.snoozed_for(),
            journal_problem: self.journal_problem.clone(),
            profile_problem: self.profile_problem.clone(),
        }
    }

    fn take(&mut self, chunk: Chunk<'_>) -> Result<(), DetectorError> {
        match chunk {
            Chunk::Samples(mut samples) => {
                // Cut where health is judged, so that health and scores come in one order whatever the chunks were.
                while let Some(piece) = samples
                    .split_off(..samples.len().min(self.parts.tracker.wanted()))
                    .filter(|piece| !piece.is_empty())
                {
                    self.parts.detector.push(piece, &mut self.found)?;
                    self.handle_found();
                    if let Some(sound) = self.parts.tracker.push(piece) {
                        self.update_health();
                        // A moment of zeros is accounted for once it is known what it was the start of.
                        if sound || !self.health.hears() {
                            self.pass_as_heard();
                        }
                    }
                }
            }
            Chunk::Gap(lost) => self.gap(lost),
            Chunk::SampleRate(rate) => {
                self.parts.detector.set_sample_rate(rate, &mut self.found)?;
                self.handle_found();
                self.parts.tracker.set_sample_rate(rate);
            }
        }
        Ok(())
    }

    fn begin(&mut self) {
        let first_sample = self.parts.timeline.moment(Duration::ZERO);
        if !self.stall.is_zero() {
            self.pass(Hearing::Stalled);
        }
        self.idle += std::mem::take(&mut self.stall);
        self.parts.scribe.submit(self.spans.restart(first_sample));
    }

    fn stalled(&mut self, length: Duration) {
        if self.stall.is_zero() {
            self.parts.detector.finish(&mut self.found);
            self.handle_found();
            self.at = self.at.max(self.parts.detector.position());
            if self.health.hears() {
                // Up to the last sample, though the stall has taken the present further.
                let heard_until = self.parts.timeline.moment(self.parts.detector.position());
                self.parts.scribe.submit(self.spans.pass(Hearing::Listened, heard_until));
            }
            self.score = None;
            self.parts.tracker.stall();
            self.update_health();
        }
        self.stall = length;
        self.pass(Hearing::Stalled);
        self.consult_policy(self.health);
    }

    fn resume(&mut self, lost: Duration) {
        if self.stall.is_zero() {
            return self.gap(lost);
        }
        self.idle += std::mem::take(&mut self.stall).saturating_sub(lost);
        self.parts.detector.gap(lost, &mut self.found);
        self.at = self.at.max(self.parts.detector.position());
        self.pass(Hearing::Stalled);
    }

    fn gap(&mut self, lost: Duration) {
        let hearing = if self.parts.tracker.is_stalled() { Hearing::Stalled } else { Hearing::Overrun };
        if hearing == Hearing::Stalled {
            // The host has put a length to a stall that the timers have already run through.
            self.idle = self.idle.saturating_sub(lost);
        }
        self.interrupt(lost);
        self.pass(hearing);
        self.parts.tracker.gap();
        self.update_health();
        // Lost time is deaf time, so losses that go on raise the alert.
        self.consult_policy(if self.health.hears() { Health::Stalled } else { self.health });
    }

    fn follow_clock(&mut self, jump: Jump) {
        match jump {
            Jump::Forward(length) => {
                self.interrupt(length);
                self.pass(Hearing::Stalled);
                self.parts.policy.skip_to(self.elapsed());
                self.watch();
            }
            Jump::Back => {
                self.clock_set_back = self.parts.detector.position();
                self.parts.scribe.submit(self.spans.restart(self.position()));
            }
        }
    }

    /// Ends the open episode, accounts for the time so far, and moves the stream on by `lost`.
    fn interrupt(&mut self, lost: Duration) {
        self.parts.detector.finish(&mut self.found);
        self.handle_found();
        self.pass_as_heard();
        self.parts.detector.gap(lost, &mut self.found);
        self.at = self.at.max(self.parts.detector.position());
    }

    fn update_health(&mut self) {
        let health = self.parts.tracker.health();
        if std::mem::replace(&mut self.health, health) != health {
            self.emit(EventKind::Health(health));
        }
    }

    /// Accounts for the audio so far, by the present health.
    fn pass_as_heard(&mut self) {
        match self.health {
            Health::Starting => {}
            Health::Listening | Health::Clipping | Health::Overrun => self.pass(Hearing::Listened),
            Health::DigitalSilence | Health::MicrophoneSilenced => self.pass(Hearing::DigitalSilence),
            Health::Stalled | Health::MicrophoneLost => self.pass(Hearing::Stalled),
        }
    }

    fn pass(&mut self, hearing: Hearing) {
        let changes = self.spans.pass(hearing, self.position());
        if !changes.is_empty() {
            self.parts.scribe.submit(changes);
        }
    }

    fn emit(&mut self, kind: EventKind) {
        let event = Event { at: self.at, time: self.moment(), kind };
        self.parts.queue.push(event);
    }

    fn elapsed(&self) -> Duration {
        self.at + self.idle + self.stall
    }

    /// The wall-clock time of the latest decision.
    fn moment(&self) -> Moment {
        self.parts.timeline.present(self.at)
    }

    /// The wall-clock time of the next sample.
    fn position(&self) -> Moment {
        self.parts.timeline.present(self.parts.detector.position())
    }

    fn now(&self) -> Now {
        now(self.elapsed(), self.moment())
    }
}

fn now(elapsed: Duration, moment: Moment) -> Now {
    Now { elapsed, time: moment.time, offset: Offset::from_seconds(moment.utc_offset_seconds).unwrap_or(Offset::UTC) }
}
