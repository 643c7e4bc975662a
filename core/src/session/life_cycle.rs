//! How a run begins and ends, and what is sent after one that an earlier process left.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::machine::{AWAKE_FOR, Leftover, Machine};
use super::run::{FIRST_FORMAT, Run};
use super::storage::Mark;
use super::{Options, Session, SessionError, Setup, Source, Storage};
use crate::alerts::{Alert, Settings, Stage};
use crate::clock::Now;
use crate::monitor::{self, Delivery, Ending, Host};
use crate::notify::{Closing, GRACE};
use crate::sync::{Signal, lock};
use crate::text::{say, sentence};
use crate::{Model, Monitor};

/// An app's process may live on after a run, so its outbox goes on trying for as long as an alert is worth sending.
const APP_GRACE: Duration = Duration::from_secs(25 * 3600);

/// Starting and stopping.
impl Session {
    /// A session that is not listening yet.
    pub fn new(storage: Storage, options: Options) -> Self {
        let (machine, (wake, woken)) = (Mutex::new(Machine::new(options.schedules_notices)), Signal::new());
        Self {
            storage,
            clock: options.clock,
            life_cycle: Mutex::new(()),
            machine,
            stepped: Condvar::new(),
            wake,
            woken,
        }
    }

    /// Starts listening, and ends the demo if that is playing. Returns `false`, and does nothing, if it is listening.
    ///
    /// If the source cannot be opened the first time, the session is as it was before, and nobody has been told anything.
    pub fn start(&self, model: &Model, source: Source) -> Result<bool, SessionError> {
        let (_life_cycle, setup) = (lock(&self.life_cycle), self.setup()?);
        if self.monitor(false).is_some() {
            return Ok(false);
        }
        self.end_run(Ending::Deliberate);
        let options = monitor::Options {
            settings: setup.settings.clone(),
            journal: self.journal_path(&setup),
            profile: self.storage.profile().map(Into::into),
            routes: setup.routes.clone(),
            ..monitor::Options::default()
        };
        self.begin(model, source, &setup, options)
    }

    /// Plays a scene through the real pipeline. Its alert is marked, and is neither journaled nor sent on.
    ///
    /// Returns `false`, and does nothing, while anything is running.
    pub fn play_demo(&self, model: &Model, source: Source) -> Result<bool, SessionError> {
        let (_life_cycle, setup) = (lock(&self.life_cycle), self.setup()?);
        if self.update(|machine| machine.run.is_some()) {
            return Ok(false);
        }
        let options = monitor::Options { settings: for_demo(&setup.settings), demo: true, ..Default::default() };
        self.begin(model, source, &setup, options)
    }

    /// A person has stopped listening. It ends the open episode and writes the journal, within a few seconds.
    pub fn stop(&self) {
        let _life_cycle = lock(&self.life_cycle);
        self.stop_run();
    }

    /// Something other than a person ends the listening. Every route is told urgently, with `cause`, which completes
    /// "It ended because".
    pub fn interrupt(&self, cause: &str) {
        let _life_cycle = lock(&self.life_cycle);
        self.end_run(Ending::Interrupted(cause.into()));
    }

    /// Call this when an app's process starts. If listening was cut off, this device and every route are told. Alerts
    /// that an earlier process could not send go out.
    pub fn show_warnings(&self) {
        let (_life_cycle, setup) = (lock(&self.life_cycle), self.setup().ok());
        let is_idle = !lock(&self.machine).is_busy();
        let leftover = setup.as_ref().filter(|_| is_idle).and_then(|setup| self.send_what_is_left(setup));
        self.update(|machine| {
            // If the setup cannot be read, the device may be beside a child.
            machine.notices.silent = setup.is_none_or(|setup| setup.stays_with_child);
            machine.shows_warnings = true;
            machine.leftovers.extend(leftover);
        });
    }

    /// A start that nobody was watching has failed for this `reason`. A notification offers to try again.
    pub fn offer_to_resume(&self, reason: &str) {
        self.show_warnings();
        self.update(|machine| machine.notices.offer_to_resume(sentence(reason), &mut machine.effects));
    }

    /// After a run has ended, blocks until its alerts and closing messages have been sent, or for 20 s. After
    /// [`Self::expect_suspension`], it blocks until the microphone hears again, or for 25 s.
    pub fn await_delivery(&self) {
        let machine = lock(&self.machine);
        let limit = if machine.expects_suspension() { AWAKE_FOR } else { GRACE };
        drop(self.stepped.wait_timeout_while(machine, limit, |machine| machine.is_telling()));
    }

    /// Stops, and erases the journal, the profile, the setup, the notifications and the alerts that wait to be sent.
    pub fn erase_everything(&self) -> Result<(), SessionError> {
        self.check_open()?;
        // Before the stop too, which would send what waits at once.
        self.update(Machine::forget_alerts);
        self.stop();
        let _life_cycle = lock(&self.life_cycle);
        self.storage.set_mark(Mark::Absent);
        self.update(Machine::forget_alerts);
        self.storage.erase()
    }

    /// Stops for good. What waits to be sent has 20 s more.
    pub fn close(&self) {
        let _life_cycle = lock(&self.life_cycle);
        if self.update(|machine| machine.run.is_some()) {
            self.stop_run();
        }
        self.update(|machine| {
            machine.closed = true;
            machine.outboxes().for_each(|outbox| outbox.limit_grace(GRACE));
        });
    }

    fn begin(
        &self,
        model: &Model,
        source: Source,
        setup: &Setup,
        options: monitor::Options,
    ) -> Result<bool, SessionError> {
        let journals_only_live = source == Source::Pipe && self.storage.takes_only_live_audio;
        let (demo, (raised, alerts)) = (options.demo, crossbeam_channel::unbounded());
        let host = Host { wake: self.wake.clone(), alerts: Some(raised), grace: self.grace(), journals_only_live };
        let options = monitor::Options { pace: source.pace(), clock: Arc::clone(&self.clock), ..options };
        let started = Monitor::start_for(host, model, FIRST_FORMAT, options)?;
        log::info!("starting: {source:?}, {} route(s){}", setup.routes.len(), if demo { ", as a demo" } else { "" });
        self.update(|machine| {
            machine.notices.silent = setup.stays_with_child;
            machine.begin(Run::new(started, alerts, source, demo, self.wake.clone()));
        });
        Ok(true)
    }

    fn stop_run(&self) {
        let was_demo = self.monitor(true).is_some();
        self.end_run(Ending::Deliberate);
        if !was_demo && !lock(&self.machine).closed {
            self.storage.set_mark(Mark::Absent);
            self.update(|machine| machine.notices.forget_warnings());
        }
    }

    /// Ends the run, if there is one, and waits for its monitor.
    fn end_run(&self, ending: Ending) {
        let monitor = self.update(|machine| {
            let run = machine.run.as_mut()?;
            run.stop(ending, &mut machine.effects);
            Some(Arc::clone(&run.monitor))
        });
        monitor.inspect(|monitor| monitor.stop());
        self.update(|_| ());
    }

    /// Sends what an earlier process could not: its waiting alerts and, if it died listening, that it has stopped.
    fn send_what_is_left(&self, setup: &Setup) -> Option<Leftover> {
        let untold = self.storage.mark() == Mark::Listening;
        let journal = self.journal_path(setup).filter(|path| path.exists());
        if setup.routes.is_empty() || !(untold || journal.is_some()) {
            return None;
        }
        let signals = (self.wake.clone(), self.wake.clone());
        let delivery = Delivery::new(&setup.routes, journal, &self.clock, signals).ok()?;
        delivery.journal.flush();
        let cause = [("cause", &*say!("cause-process-ended"))];
        let alert = Alert::new(&setup.settings, Stage::Interrupted, Now::of(&*self.clock), &cause);
        delivery.outbox.close(&if untold { Closing::Interrupted(alert) } else { Closing::Nothing }, self.grace());
        Some(Leftover { delivery, at: Duration::ZERO })
    }

    fn grace(&self) -> Duration {
        if self.storage.is_an_apps() { APP_GRACE } else { GRACE }
    }
}

/// The demo is there to show an alert, so only the caregiver's words carry over.
fn for_demo(settings: &Settings) -> Settings {
    let (name, titles, messages) = (settings.name.clone(), settings.titles.clone(), settings.messages.clone());
    Settings { name, titles, messages, ..Settings::default() }
}
