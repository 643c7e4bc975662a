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

mod actions;
mod battery;
mod distance;
mod effect;
mod error;
mod life_cycle;
mod listener;
mod machine;
mod missed;
mod notices;
mod pipe;
mod recovery;
mod run;
mod setup;
mod sink;
mod state;
mod storage;
mod transfer;
mod watch;

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};

use crossbeam_channel::Receiver;

pub use self::effect::{Activity, Device, Effect, Loudness, Notice, Topic};
pub use self::error::SessionError;
pub use self::listener::{Listener, ListenerEffect, ListenerEvent};
use self::machine::Machine;
#[doc(hidden)]
pub use self::missed::MissedOne;
#[doc(hidden)]
pub use self::pipe::{Pipe, PipeError};
pub use self::run::Source;
pub use self::setup::{Setup, SetupError};
pub use self::sink::{AudioSink, MicrophoneFact};
pub use self::state::{CheckResult, State, Warning};
pub use self::storage::Storage;
pub use self::transfer::{TransferError, merge_file};
#[doc(hidden)]
pub use self::watch::Watch;
use crate::clock::Now;
use crate::monitor::Command;
use crate::notify::{Backlog, Outcome};
use crate::sync::{Signal, lock, wake_screens};
use crate::{Clock, Monitor, SystemClock};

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

    /// Saves where the device will be. It returns `false`, and saves nothing, if a second phone must be paired first.
    pub fn place(&self, with_child: bool) -> Result<bool, SessionError> {
        match self.configure(&Setup { stays_with_child: with_child, ..self.setup()? }) {
            Err(SessionError::Setup(SetupError::NoRoute)) => Ok(false),
            saved => saved.map(|()| true),
        }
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
        self.while_stopped(|storage| Ok(transfer::import(storage, path)?)).inspect(|()| wake_screens())
    }

    /// How things stand. It is cheap enough for a level meter, and never waits for the disk.
    pub fn state(&self) -> State {
        lock(&self.machine).state(&self.storage)
    }

    /// What each route has yet to deliver, or was left with when its time ran out.
    #[doc(hidden)]
    pub fn backlog(&self) -> Vec<Backlog> {
        let machine = lock(&self.machine);
        machine.outboxes().next().map_or_else(|| machine.undelivered.clone(), |outbox| outbox.backlog())
    }

    /// Says that a level meter has appeared, or gone. While there is one, the level and the score are fresher.
    pub fn set_metering(&self, shown: bool) {
        let mut machine = lock(&self.machine);
        machine.meters = if shown { machine.meters + 1 } else { machine.meters.saturating_sub(1) };
        machine.tell_metering();
        wake_screens();
    }

    /// Whether [`Self::close`] has been called.
    pub fn is_closed(&self) -> bool {
        lock(&self.machine).closed
    }
}

/// The shell's side: effects out, facts in.
impl Session {
    /// The next thing to do, if there is one. Perform effects in order, one at a time.
    pub fn poll(&self) -> Option<Effect> {
        loop {
            let effect = self.locked(|machine| {
                if machine.effects.is_empty() {
                    self.step(machine);
                }
                machine.effects.pop_front()
            });
            let Some(Effect::Send(request)) = &effect else { return effect };
            let unchecked = lock(&self.machine).unchecked.remove(&request.ticket);
            if !unchecked.is_some_and(|(alert, outbox)| outbox.take_back_if_erased(request.ticket, alert)) {
                return effect;
            }
        }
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

    /// The system will suspend the process in about half a minute, unless it records. If nothing can be heard, and that
    /// lasts 10 s, every route is told. [`Self::await_delivery`] blocks for as long as the process is needed.
    pub fn expect_suspension(&self) {
        self.update(|machine| machine.expect_suspension(self.clock.elapsed()));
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
    /// Changes the machine between two steps, so that the change finds it up to date and takes effect at once.
    fn update<T>(&self, change: impl FnOnce(&mut Machine) -> T) -> T {
        self.locked(|machine| {
            self.step(machine);
            let result = change(machine);
            self.step(machine);
            self.wake.raise();
            result
        })
    }

    /// Does `work` under the lock, and then waits for the disk without it.
    fn locked<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let mut machine = lock(&self.machine);
        let (result, spent) = (work(&mut machine), std::mem::take(&mut machine.spent));
        drop(machine);
        drop(spent);
        result
    }

    fn step(&self, machine: &mut Machine) {
        machine.step(Now::of(&*self.clock), &self.storage);
        self.stepped.notify_all();
        wake_screens();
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

    fn journal_path(&self, setup: &Setup) -> Option<std::path::PathBuf> {
        self.storage.journal().filter(|_| setup.keeps_journal).map(Into::into)
    }

    fn check_open(&self) -> Result<(), SessionError> {
        if self.is_closed() { Err(SessionError::Closed) } else { Ok(()) }
    }
}
