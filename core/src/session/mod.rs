//! Keeps Heedful listening: start and stop, microphone recovery, warnings, notifications and the saved setup.
//!
//! A [`Session`] decides, and a shell acts. The shell reports facts (the microphone broke, the battery is at 15%) and
//! performs the [`Effect`]s that [`Session::poll`] hands out (open the microphone, show this, post that). The session
//! calls no code of the shell's except the [`Clock`], so a [`ManualClock`](crate::ManualClock) can simulate a month.
//!
//! ```
//! use heedful::session::{Effect, MicrophoneFact, Options, Session, Source, Storage};
//!
//! let session = Session::new(Storage::files(None, None), Options::default());
//! session.start(&heedful::Model::embedded(), Source::Recording)?;
//! while session.wait() {
//!     while let Some(effect) = session.poll() {
//!         match effect {
//!             Effect::OpenMicrophone { sink, .. } => {
//!                 sink.report(MicrophoneFact::Opened);
//!                 sink.write(&heedful::synth::demo_scene());
//!                 sink.report(MicrophoneFact::Ended);
//!             }
//!             Effect::Show(notice) => println!("{}: {}", notice.title, notice.text),
//!             _ => {}
//!         }
//!     }
//! }
//! # Ok::<(), heedful::session::SessionError>(())
//! ```

mod battery;
mod effect;
mod error;
mod machine;
mod notices;
mod recovery;
mod run;
mod setup;
mod sink;
mod state;
mod storage;
mod transfer;

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam_channel::Receiver;

pub use self::effect::{Activity, Device, Effect, Loudness, Notice, Topic};
pub use self::error::SessionError;
use self::machine::{Leftover, Machine};
pub use self::run::Source;
use self::run::{FIRST_FORMAT, Run};
pub use self::setup::{Setup, SetupError};
pub use self::sink::{AudioSink, MicrophoneFact};
pub use self::state::{State, Warning};
use self::storage::Mark;
pub use self::storage::Storage;
pub use self::transfer::TransferError;
use crate::alerts::{Action, Alert, Settings, Stage};
use crate::clock::Now;
use crate::journal::{Change, Journal, JournalError};
use crate::monitor::{self, Command, Delivery, Ending, Host, MonitorError};
use crate::notify::{Backlog, Closing, GRACE, Outcome};
use crate::profile::{Lesson, Sound};
use crate::sync::{Signal, lock};
use crate::text::{say, sentence};
use crate::{Clock, Model, Monitor, SystemClock, Uid};

/// An app's process may live on after a run, so its outbox goes on trying for as long as an alert is worth sending.
const APP_GRACE: Duration = Duration::from_secs(25 * 3600);

/// What a session needs to know of its platform.
#[derive(Clone)]
pub struct Options {
    /// Runs every timer.
    pub clock: Arc<dyn Clock>,
    /// The system can show a notification after a delay, even if the app has died. One is then kept waiting to say so.
    pub schedules_notices: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { clock: Arc::new(SystemClock::default()), schedules_notices: false }
    }
}

/// Listening, from the microphone to notifications, the journal and other caregivers. It can be started and stopped
/// any number of times, from any thread. After each call, perform the effects that [`Self::poll`] has.
pub struct Session {
    storage: Storage,
    clock: Arc<dyn Clock>,
    /// Held for the whole of a start, a stop or a change of setup, which wait for the disk.
    life_cycle: Mutex<()>,
    machine: Mutex<Machine>,
    stepped: Condvar,
    wake: Signal,
    woken: Receiver<()>,
}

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
        let was_demo = self.monitor(true).is_some();
        self.end_run(Ending::Deliberate);
        if !was_demo && !lock(&self.machine).closed {
            self.storage.set_mark(Mark::Absent);
            self.update(|machine| machine.notices.forget_warnings());
        }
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

    /// After a run has ended, blocks until its alerts and closing messages have been sent, or for 20 s.
    pub fn await_delivery(&self) {
        let sending = |machine: &mut Machine| !machine.leftovers.is_empty();
        drop(
            self.stepped
                .wait_timeout_while(lock(&self.machine), GRACE, sending)
                .unwrap_or_else(PoisonError::into_inner),
        );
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
        if self.update(|machine| machine.run.is_some()) {
            self.stop();
        }
        self.update(|machine| {
            machine.closed = true;
            machine.outboxes().for_each(|outbox| outbox.limit_grace(GRACE));
        });
    }
}

/// The setup and the state.
impl Session {
    /// Where its files are.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The saved setup, or the default one.
    pub fn setup(&self) -> Result<Setup, SessionError> {
        self.check_open()?;
        Ok(self.storage.saved_setup()?.unwrap_or_default())
    }

    /// Checks and saves a setup. While listening, only its settings and `stays_with_child` may change.
    pub fn configure(&self, next: &Setup) -> Result<(), SessionError> {
        let _life_cycle = lock(&self.life_cycle);
        self.check_open()?;
        let listening = self.monitor(false);
        if listening.is_some() {
            let (settings, stays_with_child) = (next.settings.clone(), next.stays_with_child);
            if *next != (Setup { settings, stays_with_child, ..self.setup()? }) {
                return Err(SessionError::Listening);
            }
        }
        self.storage.save(next)?;
        listening.inspect(|monitor| monitor.tell(Command::Settings(Box::new(next.settings.clone()))));
        self.update(|machine| machine.notices.silent = next.stays_with_child);
        Ok(())
    }

    /// Erases the setup alone, as when it is damaged. It must not be listening.
    pub fn erase_setup(&self) -> Result<(), SessionError> {
        self.while_stopped(Storage::erase_setup)
    }

    /// Writes a new file that carries the journal, the profile and the settings to another device. It holds no route.
    pub fn export_transfer(&self, path: &Path) -> Result<(), SessionError> {
        self.check_open()?;
        Ok(transfer::export(&self.storage, path)?)
    }

    /// Takes such a file in. It must not be listening, nor have records of its own. Its routes stay as they are.
    pub fn import_transfer(&self, path: &Path) -> Result<(), SessionError> {
        self.while_stopped(|storage| Ok(transfer::import(storage, path)?))
    }

    /// How things stand. It is cheap enough for a level meter.
    pub fn state(&self) -> State {
        lock(&self.machine).state(&self.storage)
    }

    /// What each route has yet to deliver, or was left with when its time ran out.
    pub fn backlog(&self) -> Vec<Backlog> {
        let machine = lock(&self.machine);
        machine.outboxes().next().map_or_else(|| machine.undelivered.clone(), |outbox| outbox.backlog())
    }

    /// Says that a level meter has appeared, or gone. While there is one, the level and the score are fresher.
    pub fn set_metering(&self, shown: bool) {
        let mut machine = lock(&self.machine);
        machine.meters = if shown { machine.meters + 1 } else { machine.meters.saturating_sub(1) };
        machine.run.iter().for_each(|run| run.monitor.tell(Command::Metering(machine.meters > 0)));
    }

    /// Whether [`Self::close`] has been called.
    pub fn is_closed(&self) -> bool {
        lock(&self.machine).closed
    }
}

/// The caregiver's actions.
impl Session {
    /// Says that a caregiver has seen every alert so far.
    pub fn acknowledge(&self) -> Result<(), SessionError> {
        self.check_open()?;
        self.update(|machine| machine.notices.withdraw_alerts(&mut machine.effects));
        self.monitor(true).inspect(|demo| demo.tell(Command::Acknowledge(None)));
        match self.monitor(false).map(|monitor| monitor.acknowledge(None)) {
            Some(Ok(())) => Ok(()),
            _ => self.with_journal(|journal| journal.acknowledge(None, self.clock.now())),
        }
    }

    /// Holds back all alerts but deafness, for up to 12 hours. Zero ends a snooze. If nothing listens, it does nothing.
    pub fn snooze(&self, length: Duration) -> Result<(), SessionError> {
        self.check_open()?;
        match self.monitor(false).map(|monitor| monitor.snooze(length)) {
            None | Some(Ok(()) | Err(MonitorError::Stopped)) => Ok(()),
            Some(Err(error)) => Err(error.into()),
        }
    }

    /// Does what a button of a [`Notice`] says, even if the run that raised it is over, and removes the notification.
    pub fn respond(&self, action: Action, topic: Topic, alert: Uid, episode: Option<Uid>) -> Result<(), SessionError> {
        self.check_open()?;
        self.update(|machine| machine.notices.withdraw(topic, &mut machine.effects));
        // A button left over from the demo must not snooze real listening.
        let demo = topic == Topic::Demo;
        if self.monitor(demo).is_some_and(|monitor| monitor.respond(action, alert, episode).is_ok()) || demo {
            return Ok(());
        }
        self.with_journal(|journal| {
            journal.acknowledge(Some(alert), self.clock.now())?;
            let false_alarm = episode.filter(|_| action == Action::NotAProtest);
            false_alarm.map_or(Ok(()), |episode| journal.write(&[Change::NotAProtest { episode }]))
        })
    }

    /// Raises an alert that takes every way that a real one would.
    pub fn test_alert(&self) -> Result<(), SessionError> {
        Ok(self.listening_monitor()?.test_alert()?)
    }

    /// Learns from the `last` stretch of what was heard. See [`Monitor::learn`].
    pub fn learn(&self, sound: Sound, last: Duration) -> Result<Lesson, SessionError> {
        Ok(self.listening_monitor()?.learn(sound, last)?)
    }

    /// Applies the profile as it is on the disk. See [`Monitor::reload_profile`].
    pub fn reload_profile(&self) -> Result<(), SessionError> {
        Ok(self.listening_monitor()?.reload_profile()?)
    }
}

/// The shell's side: effects out, facts in.
impl Session {
    /// The next thing to do, if there is one. Perform effects in order, one at a time.
    pub fn poll(&self) -> Option<Effect> {
        let mut machine = lock(&self.machine);
        if machine.effects.is_empty() {
            self.step(&mut machine);
        }
        machine.effects.pop_front()
    }

    /// Blocks until [`Self::poll`] may have something. Returns `false` at once if nothing runs and all is sent.
    pub fn wait(&self) -> bool {
        let mut machine = lock(&self.machine);
        if !machine.effects.is_empty() {
            return true;
        }
        machine.polling = machine.is_busy();
        let (busy, wait) = (machine.polling, machine.wake_at.saturating_sub(self.clock.elapsed()));
        drop(machine);
        if busy {
            let _ = self.woken.recv_timeout(wait);
        }
        busy
    }

    /// Says how the device is, as [`Effect::ReadDevice`] asks, or whenever that changes.
    pub fn report_device(&self, device: Device) {
        if std::mem::replace(&mut lock(&self.machine).device, device) != device {
            self.wake.raise();
        }
    }

    /// Says what came of a request.
    pub fn report_outcome(&self, ticket: u64, outcome: &Outcome) {
        lock(&self.machine).outboxes().for_each(|outbox| outbox.report(ticket, outcome));
    }

    /// Tries the microphone at once if it is not working, as when the app has come to the front.
    pub fn retry_microphone(&self) {
        self.update(|machine| machine.run.iter_mut().for_each(|run| run.recovery.hurry()));
    }

    /// The system is about to suspend the process. If nothing can be heard, every route is told now, and not in 30 s.
    pub fn expect_suspension(&self) {
        self.monitor(false).inspect(|monitor| monitor.tell(Command::ExpectSuspension));
    }

    /// Waits until the monitor has taken all that was written and asked. With a `ManualClock` this steps a simulation.
    pub fn catch_up(&self) {
        let monitor = lock(&self.machine).run.as_ref().map(|run| Arc::clone(&run.monitor));
        if let Some(monitor) = monitor.filter(|monitor| monitor.catch_up().is_err()) {
            monitor.stop();
        }
    }
}

impl Session {
    fn begin(
        &self,
        model: &Model,
        source: Source,
        setup: &Setup,
        options: monitor::Options,
    ) -> Result<bool, SessionError> {
        let (demo, host) = (options.demo, Host { wake: self.wake.clone(), grace: self.grace() });
        let options = monitor::Options { pace: source.pace(), clock: Arc::clone(&self.clock), ..options };
        let (monitor, writer) = Monitor::start_for(host, model, FIRST_FORMAT, options)?;
        log::info!("starting: {source:?}, {} route(s){}", setup.routes.len(), if demo { ", as a demo" } else { "" });
        self.update(|machine| {
            machine.notices.silent = setup.stays_with_child;
            machine.begin(Run::new(monitor, writer, source, demo, self.wake.clone()));
        });
        Ok(true)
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

    /// Changes the machine between two steps, so that the change finds it up to date and takes effect at once.
    fn update<T>(&self, change: impl FnOnce(&mut Machine) -> T) -> T {
        let mut machine = lock(&self.machine);
        self.step(&mut machine);
        let result = change(&mut machine);
        self.step(&mut machine);
        self.wake.raise();
        result
    }

    fn step(&self, machine: &mut MutexGuard<'_, Machine>) {
        machine.step(Now::of(&*self.clock), &self.storage);
        self.stepped.notify_all();
    }

    /// The monitor that runs, if it is of this kind.
    fn monitor(&self, demo: bool) -> Option<Arc<Monitor>> {
        self.update(|machine| {
            let run = machine.run.as_ref().filter(|run| run.demo == demo && run.phase != run::Phase::Stopping);
            run.map(|run| Arc::clone(&run.monitor))
        })
    }

    fn while_stopped(&self, change: impl FnOnce(&Storage) -> Result<(), SessionError>) -> Result<(), SessionError> {
        let _life_cycle = lock(&self.life_cycle);
        self.check_open()?;
        if self.monitor(false).is_some() { Err(SessionError::Listening) } else { change(&self.storage) }
    }

    fn listening_monitor(&self) -> Result<Arc<Monitor>, SessionError> {
        self.check_open()?;
        self.monitor(false).ok_or(SessionError::NotListening)
    }

    fn with_journal(&self, change: impl FnOnce(&mut Journal) -> Result<(), JournalError>) -> Result<(), SessionError> {
        match self.journal_path(&self.setup()?).map(|path| change(&mut Journal::open_existing(path)?)) {
            // What is not in a journal needs no answer there.
            None | Some(Err(JournalError::NotFound(_))) => Ok(()),
            Some(result) => Ok(result?),
        }
    }

    fn journal_path(&self, setup: &Setup) -> Option<std::path::PathBuf> {
        self.storage.journal().filter(|_| setup.keeps_journal).map(Into::into)
    }

    fn grace(&self) -> Duration {
        if self.storage.is_an_apps() { APP_GRACE } else { GRACE }
    }

    fn check_open(&self) -> Result<(), SessionError> {
        if self.is_closed() { Err(SessionError::Closed) } else { Ok(()) }
    }
}

/// The demo is there to show an alert, so only the caregiver's words carry over.
fn for_demo(settings: &Settings) -> Settings {
    let (name, titles, messages) = (settings.name.clone(), settings.titles.clone(), settings.messages.clone());
    Settings { name, titles, messages, ..Settings::default() }
}
