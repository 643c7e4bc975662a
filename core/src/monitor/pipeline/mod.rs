//! All that the worker does in a tick. This file follows the audio; its modules follow episodes, alerts and lessons.

mod advice;
mod alerting;
mod check;
mod episodes;
mod learning;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use self::advice::Advice;
use self::check::Check;
use self::episodes::Open;
use super::command::{Command, Ending};
use super::delivery::Delivery;
use super::event::{Event, EventKind, Status};
use super::queue::EventQueue;
use super::spans::Spans;
use super::timeline::{Cause, Flow, Jump, Timeline};
use crate::alerts::{Alert, Policy, Stage};
use crate::clock::Now;
use crate::detector::{Detector, DetectorError};
use crate::episode::{DetectorEvent, Score};
use crate::health::{self, Health, Verdict};
use crate::journal::{Change, Hearing};
use crate::notify::Closing;
use crate::precursor::Surroundings;
use crate::ring::{Chunk, Reader};
use crate::sync::lock;
use crate::text::say;
use crate::{Moment, Profile, Uid};

/// After a crash, the open span ends at most this much too early.
const SPAN_HEARTBEAT: Duration = Duration::from_secs(5);
/// The audio thread wakes nobody, as that is a system call. The worker looks instead, at most this often, which with
/// its rare other wake-ups stays under ten a second.
const SHORTEST_SLEEP: Duration = Duration::from_millis(105);
/// How late an escalation or a change of health may be, in an episode that has had its alert.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
/// A microphone hands over its audio in chunks of about this length.
const CHUNK: Duration = Duration::from_millis(10);

/// A pipe holds about this much, so a live source can be as far ahead.
const LEAST_LEAD: Duration = Duration::from_millis(2500);
/// A stream from a camera or a network begins with a few seconds that it had buffered, but never with this many.
const RECORDING_LEAD: Duration = Duration::from_secs(30);

pub(super) type SharedStatus = Arc<Mutex<Status>>;

/// What a pipeline is made of.
pub(super) struct Parts {
    pub detector: Detector,
    pub model_hash: String,
    pub tracker: health::Tracker,
    pub policy: Policy,
    pub timeline: Timeline,
    pub delivery: Delivery,
    /// How long the outbox goes on trying after the stop.
    pub grace: Duration,
    pub queue: EventQueue,
    pub status: SharedStatus,
    pub demo: bool,
    /// The audio is kept out of the journal if it turns out to be a recording.
    pub journals_only_live: bool,
}

pub(super) struct Pipeline {
    parts: Parts,
    started: Now,
    health: Health,
    score: Option<Score>,
    open: Option<Open>,
    /// The episode that was last marked as not the child's protest, or erased.
    dismissed: Option<Uid>,
    surroundings: Surroundings,
    advice: Advice,
    spans: Spans,
    /// The timer time at which the open span was last written.
    span_written: Duration,
    journal_problem: Option<String>,
    profile: Option<Profile>,
    profile_problem: Option<String>,
    check: Option<Check>,
    /// The stream time at which the wall clock was last set back, or a check ended.
    recalls_from: Duration,
    /// The stream has run ahead of the clock, as a piped recording does.
    has_run_ahead: bool,
    metering: bool,
    found: Vec<DetectorEvent>,
}

impl Pipeline {
    pub fn new(parts: Parts) -> Self {
        let started = parts.timeline.now();
        Self {
            parts,
            started,
            health: Health::Starting,
            score: None,
            open: None,
            dismissed: None,
            surroundings: Surroundings::default(),
            advice: Advice::default(),
            spans: Spans::new(started.moment()),
            span_written: Duration::ZERO,
            journal_problem: None,
            profile: None,
            profile_problem: None,
            check: None,
            recalls_from: Duration::ZERO,
            has_run_ahead: false,
            metering: false,
            found: Vec::new(),
        }
    }

    /// Takes up what earlier runs left, before any audio.
    pub fn start(&mut self) {
        self.name_detector();
        self.report_alive();
        self.configure_delivery();
        self.ask_for_precursors();
        self.parts.delivery.journal.sync();
        self.handle_news();
    }

    pub fn tick(&mut self, reader: &mut Reader, last: bool) -> Result<(), DetectorError> {
        self.handle_news();
        match self.parts.timeline.jump() {
            Some(Jump::Forward(length)) => self.paused(length),
            Some(Jump::Back) => {
                self.recalls_from = self.parts.detector.position();
                self.parts.delivery.journal.submit(self.spans.restart(self.position()));
            }
            None => {}
        }
        let flow = self.parts.timeline.tick(reader.offered(), self.open.is_some(), last);
        self.parts.tracker.set_wrong_speed(self.parts.timeline.wrong_speed());
        match flow {
            Flow::Wait | Flow::Read => {}
            Flow::Stall => self.stalled(),
            Flow::Begin { stalled_until } => self.begin(stalled_until),
            Flow::Resume(lost, Cause::Stall(_)) => self.resume(lost),
            Flow::Resume(lost, Cause::Freeze) => self.paused(lost),
            Flow::Resume(lost, Cause::Loss) => self.gap(lost),
        }
        if !matches!(flow, Flow::Wait | Flow::Stall) {
            let mut result = Ok(());
            reader.drain(|chunk| result = std::mem::replace(&mut result, Ok(())).and_then(|()| self.take(chunk)));
            result?;
        }
        self.end_check_if_due();
        self.leave_recording_out(false);
        self.keep_episode_written();
        if self.parts.timeline.timer() >= self.span_written + SPAN_HEARTBEAT {
            self.span_written = self.parts.timeline.timer();
            let lead = self.lead();
            self.parts.delivery.journal.refresh(lead.into_iter().chain(self.spans.heartbeat()));
        }
        self.report_alive();
        self.publish_status();
        Ok(())
    }

    /// Passes on the news and what commands have changed, and leaves the audio and the time alone.
    pub fn between_ticks(&mut self) {
        self.handle_news();
        self.publish_status();
    }

    /// Sends the events that were waiting for the journal, and with `wait` all of them.
    pub fn announce(&mut self, wait: bool) {
        let Parts { queue, delivery, .. } = &mut self.parts;
        if wait { queue.flush(&delivery.journal) } else { queue.release(&delivery.journal) }
    }

    /// How long to wait for the next tick. Each starts on cold caches, which costs more than a tenth of a second of
    /// audio does. So without a meter a tick takes two batches of scores: from low scores to an episode seldom takes
    /// less. Once an episode has had its alert, nothing is urgent until it can end.
    pub fn sleep(&self) -> Duration {
        let detector = &self.parts.detector;
        let [first, second] = detector.until_next_scores().map(|audio| audio + CHUNK);
        let spare = match &self.open {
            _ if !self.parts.timeline.is_steady() || self.parts.queue.is_holding() => Duration::ZERO,
            _ if self.metering => first,
            Some(open) if open.alerted => detector.until_episode_can_end().min(LONGEST_SLEEP).max(second),
            _ => second,
        };
        spare.max(SHORTEST_SLEEP)
    }

    /// Ends the run after the `last` commands. Whatever fails on the way, caregivers are told and `Stopped` is sent.
    pub fn shut_down(mut self, last: Vec<Command>, ending: Ending) {
        let wrapped_up = caught(|| {
            last.into_iter().for_each(|command| self.handle_command(command));
            self.wrap_up(ending);
        });
        let now = caught(|| self.parts.timeline.now()).unwrap_or(self.started);
        let fault = wrapped_up.err();
        if fault.is_some() {
            let _ = caught(|| {
                let cause = [("cause", &*say!("cause-fault"))];
                let alert = Alert::new(self.parts.policy.settings(), Stage::Interrupted, now, &cause);
                self.parts.delivery.outbox.close(&Closing::Interrupted(alert), self.parts.grace);
            });
        }
        let mut status = lock(&self.parts.status);
        *status = Status { stopped: true, level_dbfs: None, score: 0.0, episode: None, ..status.clone() };
        drop(status);
        for kind in fault.map(EventKind::Failed).into_iter().chain([EventKind::Stopped]) {
            let event = Event { at: self.parts.timeline.at(), time: now.moment(), kind };
            self.parts.queue.push(event, &self.parts.delivery.journal);
        }
        self.announce(true);
    }

    /// Closes all that is open, writes the journal, and has the outbox tell caregivers why.
    fn wrap_up(&mut self, ending: Ending) {
        match &ending {
            Ending::Fault(_) => self.abandon_episode(),
            _ => {
                self.end_check();
                self.interrupt(Duration::ZERO);
            }
        }
        self.leave_recording_out(true);
        let closing = self.announce_ending(ending);
        self.parts.delivery.journal.submit(self.spans.restart(self.parts.timeline.now().moment()));
        self.write_control();
        let lead = self.lead();
        self.parts.delivery.journal.submit(lead.into_iter().flat_map(|lead| [lead, Change::PipeEnded]));
        self.parts.delivery.journal.flush();
        self.handle_news();
        self.parts.delivery.outbox.close(&closing, self.parts.grace);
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
                    if let Some(verdict) = self.parts.tracker.push(piece) {
                        self.account_for(verdict);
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

    fn account_for(&mut self, block: Verdict) {
        if block == Verdict::HeardAfterDropout && self.health.hears() {
            self.pass(Hearing::DigitalSilence);
        }
        self.update_health();
        // A missed block is accounted for once it is known what it was the start of.
        if block != Verdict::Missed || !self.health.hears() {
            self.pass_as_heard();
        }
        self.end_check_if_due();
    }

    fn begin(&mut self, stalled_until: Option<Moment>) {
        let journal = &self.parts.delivery.journal;
        journal.submit(stalled_until.into_iter().flat_map(|until| self.spans.pass(Hearing::Stalled, until)));
        journal.submit(self.spans.restart(self.parts.timeline.moment(Duration::ZERO)));
    }

    fn stalled(&mut self) {
        if self.parts.timeline.stalled_for().is_none() {
            self.parts.detector.finish(&mut self.found);
            self.handle_found();
            self.parts.timeline.advance_to(self.parts.detector.position());
            if self.health.hears() {
                self.pass(Hearing::Listened);
            }
            self.score = None;
        }
        self.parts.timeline.stall();
        self.parts.tracker.stall();
        self.update_health();
        self.pass(Hearing::Stalled);
        self.consult_policy(self.health);
    }

    /// Audio is back after a stall, which the timers have run through.
    fn resume(&mut self, lost: Duration) {
        self.parts.detector.gap(lost, &mut self.found);
        self.parts.timeline.advance_to(self.parts.detector.position());
        self.pass(Hearing::Stalled);
    }

    fn gap(&mut self, lost: Duration) {
        let hearing = if self.parts.tracker.is_stalled() { Hearing::Stalled } else { Hearing::Overrun };
        if hearing == Hearing::Stalled {
            self.parts.timeline.stall_was_declared(lost);
        }
        self.interrupt(lost);
        self.pass(hearing);
        self.parts.tracker.gap();
        self.update_health();
        self.count_as_deaf();
    }

    /// The device slept or the process was frozen, so nobody could be told at the time.
    fn paused(&mut self, length: Duration) {
        self.interrupt(length);
        self.pass(Hearing::Stalled);
        self.emit(EventKind::Gap(length));
        match self.parts.policy.skip(self.parts.timeline.now(), length) {
            Some(alert) => self.raise(alert),
            None => self.count_as_deaf(),
        }
    }

    /// Lost time is deaf time, so losses that go on raise the alert.
    fn count_as_deaf(&mut self) {
        self.consult_policy(if self.health.hears() { Health::Stalled } else { self.health });
    }

    /// Ends the open episode, accounts for the time so far, and moves the stream on by `lost`.
    fn interrupt(&mut self, lost: Duration) {
        self.parts.detector.finish(&mut self.found);
        self.handle_found();
        self.pass_as_heard();
        self.parts.detector.gap(lost, &mut self.found);
        self.parts.timeline.advance_to(self.parts.detector.position());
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
            Health::DigitalSilence
            | Health::MicrophoneSilenced
            | Health::Intermittent
            | Health::Repeating
            | Health::Garbled => self.pass(Hearing::DigitalSilence),
            Health::Stalled | Health::MicrophoneLost => self.pass(Hearing::Stalled),
            Health::TooSlow | Health::TooFast => self.pass(Hearing::Overrun),
        }
    }

    fn pass(&mut self, hearing: Hearing) {
        if self.check.is_some() {
            return;
        }
        let changes = self.spans.pass(hearing, self.position());
        if !changes.is_empty() {
            self.parts.delivery.journal.submit(changes);
        }
    }

    /// How far the stream is ahead of the clock, if it ever was.
    fn lead(&mut self) -> Option<Change> {
        let lead = self.parts.timeline.lead(self.parts.detector.position());
        self.has_run_ahead |= lead >= LEAST_LEAD;
        self.has_run_ahead.then_some(Change::PipeAhead { began: self.started.time, lead })
    }

    fn leave_recording_out(&mut self, has_ended: bool) {
        let timeline = &self.parts.timeline;
        if self.parts.journals_only_live
            && (timeline.lead(self.parts.detector.position()) >= RECORDING_LEAD || has_ended && timeline.is_recording())
        {
            self.parts.journals_only_live = false;
            self.parts.delivery.journal.discard_run(self.started.time);
        }
    }

    fn report_alive(&self) {
        let timeline = &self.parts.timeline;
        self.parts.delivery.outbox.worker_is_alive(timeline.real_now(), timeline.now().time, self.health);
    }

    /// The status goes first, so that whoever reads it on an event finds the event in it.
    fn emit(&mut self, kind: EventKind) {
        self.publish_status();
        let timeline = &self.parts.timeline;
        let event = Event { at: timeline.at(), time: timeline.now().moment(), kind };
        self.parts.queue.push(event, &self.parts.delivery.journal);
    }

    fn publish_status(&self) {
        *lock(&self.parts.status) = Status {
            stopped: false,
            at: self.parts.timeline.at(),
            health: self.health,
            level_dbfs: self.score.map(|score| score.level_dbfs),
            score: self.score.map_or(0.0, |score| score.score),
            episode: self.open.as_ref().map(|open| open.live.id),
            snoozed_for: self.parts.policy.snoozed_for(),
            journal_problem: self.journal_problem.clone(),
            profile_problem: self.profile_problem.clone(),
            ..Status::default()
        };
    }

    /// The wall-clock time of the next sample.
    fn position(&self) -> Moment {
        self.parts.timeline.present(self.parts.detector.position())
    }
}

/// Turns a panic into its message.
pub(super) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("the worker panicked").to_owned()
    })
}
