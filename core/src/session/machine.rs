//! The session's state, and the one step that moves it on: facts and events in, effects out.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use super::battery::{self, Battery};
use super::distance::DistanceCheck;
use super::effect::{Device, Effect};
use super::missed::LastMissed;
use super::notices::Notices;
use super::run::{Phase, Run, Source};
use super::state::{CheckResult, State, Warning};
use super::storage::{Mark, Storage};
use super::watch::LEVEL_EVERY;
use crate::Uid;
use crate::clock::Now;
use crate::journal::News;
use crate::monitor::{Command, Delivery, Event, EventKind, Status};
use crate::notify::{Backlog, Closing, GRACE, Next, Outbox, Purpose};

/// On Android each reading is a call to the system.
const READ_DEVICE_EVERY: Duration = Duration::from_secs(5);
/// Siri, or a call that is declined, is over by then.
const TELL_OF_SUSPENSION_AFTER: Duration = Duration::from_secs(10);
/// That leaves 15 s for sending, within the half minute that iOS grants.
pub(super) const AWAKE_FOR: Duration = Duration::from_secs(25);

/// The outbox of a run that is over, which still has alerts or its closing message to send.
pub(super) struct Leftover {
    pub delivery: Delivery,
    /// The stream time at which the run ended.
    pub at: Duration,
}

pub(super) struct Machine {
    pub run: Option<Run>,
    pub leftovers: Vec<Leftover>,
    /// What the last of those could not deliver.
    pub undelivered: Vec<Backlog>,
    pub notices: Notices,
    /// Warnings are shown only once the shell has asked for that, or started a run.
    pub shows_warnings: bool,
    pub device: Device,
    pub meters: u32,
    pub effects: VecDeque<Effect>,
    /// Requests among them whose alerts have waited, and so may have been erased: by ticket, the alert and its outbox.
    pub unchecked: HashMap<u64, (Uid, Outbox)>,
    /// What waits for the disk when it is dropped, which must not happen under the lock that screens take.
    pub spent: Vec<Box<dyn Send>>,
    pub check: Option<CheckResult>,
    pub distance: Option<DistanceCheck>,
    pub last_missed: Option<LastMissed>,
    pub closed: bool,
    /// A thread of the shell's is calling `wait`.
    pub polling: bool,
    /// When there is next something to do, unless news comes sooner.
    pub wake_at: Duration,
    next_reading: Duration,
    battery: Battery,
    /// The run has been announced as interrupted or failed.
    interrupted: bool,
    /// Since when it has been deaf and about to be suspended, and whether the monitor knows.
    suspension: Option<(Duration, bool)>,
}

impl Machine {
    pub fn new(schedules_notices: bool) -> Self {
        Self {
            run: None,
            leftovers: Vec::new(),
            undelivered: Vec::new(),
            notices: Notices::new(schedules_notices),
            shows_warnings: false,
            device: Device::default(),
            meters: 0,
            effects: VecDeque::new(),
            unchecked: HashMap::new(),
            spent: Vec::new(),
            check: None,
            distance: None,
            last_missed: None,
            closed: false,
            polling: false,
            wake_at: Duration::ZERO,
            next_reading: Duration::ZERO,
            battery: Battery::default(),
            interrupted: false,
            suspension: None,
        }
    }

    pub fn begin(&mut self, mut run: Run) {
        run.open(0, &mut self.effects);
        (self.shows_warnings, self.next_reading, self.interrupted) = (true, Duration::ZERO, false);
        (self.run, self.check, self.distance) = (Some(run), None, None);
        self.tell_metering();
    }

    /// Whether something runs whose level is wanted fresh.
    pub fn is_metering(&self) -> bool {
        let is_checking = self.distance.as_ref().is_some_and(|check| check.result == CheckResult::Waiting);
        self.run.is_some() && (self.meters > 0 || is_checking)
    }

    pub fn tell_metering(&self) {
        self.run.iter().for_each(|run| run.monitor.tell(Command::Metering(self.is_metering())));
    }

    pub fn expect_suspension(&mut self, now: Duration) {
        self.suspension.get_or_insert((now, false));
    }

    pub fn expects_suspension(&self) -> bool {
        self.suspension.is_some()
    }

    /// Whether the routes are being told of an end, or are about to be.
    pub fn is_telling(&self) -> bool {
        !self.leftovers.is_empty() || self.expects_suspension() || (self.interrupted && self.run.is_some())
    }

    pub fn is_busy(&self) -> bool {
        self.run.is_some() || !self.leftovers.is_empty()
    }

    pub fn outboxes(&self) -> impl Iterator<Item = &Outbox> {
        let running = self.run.iter().map(|run| run.monitor.outbox());
        running.chain(self.leftovers.iter().map(|leftover| &leftover.delivery.outbox))
    }

    /// Drops every alert that waits to be sent, and removes their notifications.
    pub fn forget_alerts(&mut self) {
        self.outboxes().for_each(|outbox| outbox.forget(|_| true));
        self.effects.retain(|effect| !matches!(effect, Effect::Send(request) if request.purpose == Purpose::Alert));
        self.spent.push(Box::new(std::mem::take(&mut self.unchecked)));
        self.notices.withdraw_alerts(&mut self.effects);
    }

    pub fn state(&self, storage: &Storage) -> State {
        let run = self.run.as_ref().filter(|run| run.phase != Phase::Failed);
        let status = run.map(|run| run.monitor.status());
        let listening = run.is_some_and(|run| !run.demo);
        let holds = |warning: &Warning| match warning {
            Warning::Interrupted => !listening && storage.mark() != Mark::Absent,
            Warning::MicrophoneDenied => run.is_some_and(|run| run.recovery.denied),
            Warning::CannotNotify => run.is_some() && !self.device.can_notify,
            Warning::Muted => listening && self.device.is_muted && !self.notices.silent,
            Warning::SecondPhoneUnreachable => status.as_ref().is_some_and(|status| status.route_problem.is_some()),
            Warning::BatteryLow => listening && battery::is_low(self.device.battery_percent),
            Warning::JournalFailing => status.as_ref().is_some_and(|status| status.journal_problem.is_some()),
            Warning::ProfileUnusable => status.as_ref().is_some_and(|status| status.profile_problem.is_some()),
        };
        let warnings = Warning::ALL.into_iter().filter(holds).collect();
        let (alerts, is_silent) = (self.notices.unanswered().cloned().collect(), self.notices.silent);
        let (demo, input) = (run.is_some_and(|run| run.demo), run.and_then(Run::input));
        // A check cannot outlast its run.
        let check = self
            .check
            .map(|check| if check == CheckResult::Waiting && !listening { CheckResult::NotHeard } else { check });
        State {
            demo,
            status,
            warnings,
            alerts,
            is_silent,
            input,
            check,
            distance: self.distance.as_ref().map(|check| check.result),
        }
    }

    /// Takes all that has happened, and queues what follows from it.
    pub fn step(&mut self, now: Now, storage: &Storage) {
        self.wake_at = Duration::MAX;
        self.step_run(now.elapsed, storage);
        self.step_distance(now.elapsed);
        self.step_suspension(now.elapsed);
        self.step_leftovers(now, storage);
        if self.shows_warnings && self.run.as_ref().is_none_or(|run| run.phase != Phase::Starting) {
            let state = self.state(storage);
            self.notices.follow(&state, now.elapsed, &mut self.effects);
        }
        if self.is_busy() && !std::mem::replace(&mut self.polling, true) {
            self.effects.push_back(Effect::KeepPolling);
        }
    }

    fn step_run(&mut self, now: Duration, storage: &Storage) {
        let Some(mut run) = self.run.take() else { return };
        let was_starting = run.phase == Phase::Starting;
        let reopen_at = run.keep_source_open(now, &mut self.effects);
        match run.phase {
            Phase::Starting => return self.run = Some(run),
            Phase::Failed => {
                run.release(&mut self.effects);
                return self.spent.push(Box::new(run));
            }
            _ if was_starting && !run.demo => self.has_started(&run, storage),
            _ => {}
        }
        if let Some(stopped) = self.take_events(&run) {
            return self.has_stopped(run, stopped, storage);
        }
        if now >= self.next_reading {
            self.next_reading = now + READ_DEVICE_EVERY;
            self.effects.push_back(Effect::ReadDevice);
        }
        if let Some((percent, priority)) =
            (!run.demo).then(|| self.battery.alert(self.device.battery_percent, now)).flatten()
        {
            run.monitor.tell(Command::BatteryLow(percent, priority));
        }
        let next_request = self.send_requests(run.monitor.outbox()).map(|wait| now + wait);
        self.wake_at = [reopen_at, next_request].into_iter().flatten().fold(self.next_reading, Duration::min);
        self.run = Some(run);
    }

    fn step_distance(&mut self, now: Duration) {
        let Some(mut check) = self.distance.take_if(|check| check.result == CheckResult::Waiting) else { return };
        check.step(self.listening_status());
        let goes_on = self.distance.insert(check).result == CheckResult::Waiting;
        if goes_on { self.wake_at = self.wake_at.min(now + LEVEL_EVERY) } else { self.tell_metering() }
    }

    fn step_suspension(&mut self, now: Duration) {
        let Some((since, was_told)) = self.suspension.take() else { return };
        if now >= since + AWAKE_FOR || self.listening_status().is_none_or(|status| status.health.hears()) {
            return;
        }
        let is_due = now >= since + TELL_OF_SUSPENSION_AFTER;
        self.run.iter().filter(|_| is_due && !was_told).for_each(|run| run.monitor.tell(Command::ExpectSuspension));
        self.wake_at = self.wake_at.min(since + if is_due { AWAKE_FOR } else { TELL_OF_SUSPENSION_AFTER });
        self.suspension = Some((since, is_due));
    }

    fn listening_status(&self) -> Option<Status> {
        self.run.as_ref().filter(|run| !run.demo).map(|run| run.monitor.status())
    }

    /// Takes over from earlier runs, whose closing messages are no longer true.
    fn has_started(&mut self, run: &Run, storage: &Storage) {
        for Leftover { delivery, .. } in &self.leftovers {
            run.monitor.tell(Command::TakeOver(delivery.outbox.take_alerts()));
            delivery.outbox.close(&Closing::Nothing, GRACE);
        }
        if storage.mark() != Mark::Absent && !run.monitor.outbox().backlog().is_empty() {
            run.monitor.tell(Command::AfterInterruption);
        }
        if run.source == Source::Microphone {
            self.spent.push(Box::new(storage.set_mark(Mark::Listening)));
        }
        (self.battery, self.undelivered) = Default::default();
        self.notices.forget_warnings();
    }

    /// Passes the monitor's events on, but for the last, which it returns.
    fn take_events(&mut self, run: &Run) -> Option<Event> {
        // Taken first, so that no answer is seen before its alert.
        let events: Vec<Event> = run.monitor.events().try_iter().collect();
        run.alerts.try_iter().for_each(|alert| self.notices.show(&alert, &mut self.effects));
        for event in events {
            match &event.kind {
                EventKind::Checked(true) => self.check = Some(CheckResult::Heard),
                EventKind::Checked(false) => self.check = Some(CheckResult::NotHeard),
                EventKind::Acknowledged(alert) => self.notices.acknowledged(*alert, &mut self.effects),
                EventKind::Interrupted(_) | EventKind::Failed(_) => self.interrupted = true,
                EventKind::Stopped => return Some(event),
                _ => {}
            }
            self.effects.push_back(Effect::Event(event));
        }
        None
    }

    fn has_stopped(&mut self, mut run: Run, stopped: Event, storage: &Storage) {
        run.release(&mut self.effects);
        self.effects.push_back(Effect::Event(stopped));
        if !run.demo && !self.interrupted {
            self.spent.push(Box::new(storage.set_mark(Mark::Absent)));
        }
        let leftover = || Leftover { delivery: run.monitor.delivery().clone(), at: run.monitor.status().at };
        self.leftovers.extend((!run.demo).then(leftover));
        self.spent.push(Box::new(run));
    }

    fn step_leftovers(&mut self, now: Now, storage: &Storage) {
        for leftover in std::mem::take(&mut self.leftovers) {
            let Leftover { delivery, at } = &leftover;
            for news in delivery.journal.take_news() {
                if let News::Handover(handover) = news {
                    delivery.adopt(&handover);
                }
            }
            let wait = self.send_requests(&delivery.outbox);
            for kind in delivery.outbox.take_news().0 {
                kind.log();
                self.effects.push_back(Effect::Event(Event { at: *at, time: now.moment(), kind }));
            }
            let is_latest = self.run.as_ref().is_none_or(|run| run.demo);
            if is_latest && storage.mark() == Mark::Listening && delivery.outbox.has_told_of_interruption() {
                self.spent.push(Box::new(storage.set_mark(Mark::Told)));
            }
            match wait {
                Some(wait) => {
                    self.wake_at = self.wake_at.min(now.elapsed + wait);
                    self.leftovers.push(leftover);
                }
                None => {
                    self.undelivered = delivery.outbox.backlog();
                    self.spent.push(Box::new(leftover));
                }
            }
        }
    }

    /// Returns how long it is until there may be another request, unless the outbox is done.
    fn send_requests(&mut self, outbox: &Outbox) -> Option<Duration> {
        loop {
            match outbox.poll_unchecked() {
                (Next::Send(request), waited) => {
                    self.unchecked.extend(waited.map(|alert| (request.ticket, (alert, outbox.clone()))));
                    self.effects.push_back(Effect::Send(request));
                }
                (Next::Wait(wait), _) => return Some(wait),
                (Next::Done, _) => return None,
            }
        }
    }
}
