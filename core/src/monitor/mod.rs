//! One run of listening: audio in; episodes, alerts and health out. A [`Session`](crate::Session) keeps one running.
//!
//! A [`Monitor`] owns the ring and a worker thread, which wakes one to ten times a second, and a thread each for
//! the journal and the profile. It calls no code of the host's except the [`Clock`]: events wait in a queue, so a
//! listener may block, or call any method, [`Monitor::stop`] included. Only a method that says so waits for anything.
//!
//! ```
//! use heedful::monitor::{EventKind, Monitor, Options};
//! use heedful::ring::{Format, Pace};
//!
//! # fn listen(model: &heedful::Model, recording: &[i16]) -> Result<(), Box<dyn std::error::Error>> {
//! let options = Options { pace: Pace::Any, ..Options::default() };
//! let (monitor, mut writer) = Monitor::start(model, Format::mono(16_000), options)?;
//! writer.write(recording)?;
//! monitor.stop();
//! for event in monitor.events() {
//!     if let EventKind::Alert(alert) = event.kind {
//!         println!("{}: {}", alert.title, alert.message);
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod command;
mod delivery;
mod error;
mod event;
mod pipeline;
mod profile_watcher;
mod queue;
mod spans;
mod timeline;
mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

pub(crate) use self::command::{Command, Ending};
pub(crate) use self::delivery::Delivery;
use self::error::LONGEST_SNOOZE;
pub use self::error::MonitorError;
pub use self::event::{Event, EventKind, LiveEpisode, Status};
use self::pipeline::{Pipeline, SharedStatus};
use self::profile_watcher::ProfileWatcher;
use self::queue::EventQueue;
use self::timeline::Timeline;
use self::worker::Worker;
use crate::alerts::{Action, Alert, Policy};
use crate::detector::Detector;
use crate::health::{self, Microphone};
use crate::journal::Verdict;
use crate::notify::{Answer, GRACE, Outbox, Route};
use crate::profile::{Lesson, Sound};
use crate::ring::{self, Format, Pace, Writer};
use crate::sync::{Signal, lock};
#[doc(hidden)]
pub use crate::{Clock, ManualClock, SystemClock, alerts::Settings};
use crate::{Model, Uid};

/// 11 s at 48 kHz and 2.7 s at 192 kHz, in 2 MB.
const RING_FRAMES: usize = 1 << 19;

const LONGEST_CHECK: Duration = Duration::from_secs(60);

/// How far back [`Monitor::learn`] can reach. Only embeddings are kept, in memory, and only with a profile.
pub const MEMORY: Duration = Duration::from_secs(300);

/// How to run a monitor. By default it keeps nothing and sends nothing.
#[derive(Clone)]
pub struct Options {
    /// What [`Monitor::set_settings`] can change later.
    pub settings: Settings,
    /// How the audio will come.
    pub pace: Pace,
    /// The journal's file. It is opened in the background, and trouble with it is an [`EventKind::JournalHealth`].
    pub journal: Option<PathBuf>,
    /// The profile's file, which need not exist yet. Trouble with it is an [`EventKind::ProfileHealth`].
    pub profile: Option<PathBuf>,
    /// Where else alerts go. The host must then drain [`Monitor::outbox`].
    pub routes: Vec<Route>,
    /// The audio is a demonstration: alerts are marked, the journal and the profile are left alone, and no second phone
    /// is told of the stop.
    pub demo: bool,
    /// Stamps events, and runs the timers while no audio comes.
    pub clock: Arc<dyn Clock>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            pace: Pace::default(),
            journal: None,
            profile: None,
            routes: Vec::new(),
            demo: false,
            clock: Arc::new(SystemClock::default()),
        }
    }
}

/// What a session tells its monitor.
pub(crate) struct Host {
    /// Raised when there is an event, or may be a request.
    pub wake: Signal,
    /// Gets each alert the moment that it is raised. Its event waits for the journal.
    pub alerts: Option<Sender<Alert>>,
    /// How long the outbox goes on trying after the stop.
    pub grace: Duration,
    /// The audio is kept out of the journal if it turns out to be a recording.
    pub journals_only_live: bool,
}

/// One run of listening. Dropping it stops it.
pub struct Monitor {
    commands: Sender<Command>,
    events: Receiver<Event>,
    status: SharedStatus,
    delivery: Delivery,
    profile: Mutex<Option<Arc<ProfileWatcher>>>,
    worker: Mutex<Option<JoinHandle<()>>>,
}

impl Monitor {
    /// Starts listening to what the returned writer is given. If it is given nothing, that soon counts as deafness.
    pub fn start(model: &Model, format: Format, options: Options) -> Result<(Self, Writer), MonitorError> {
        Self::start_for(
            Host { wake: Signal::new().0, alerts: None, grace: GRACE, journals_only_live: false },
            model,
            format,
            options,
        )
    }

    pub(crate) fn start_for(
        host: Host,
        model: &Model,
        format: Format,
        options: Options,
    ) -> Result<(Self, Writer), MonitorError> {
        let Options { settings, pace, journal, profile, routes, demo, clock } = options;
        let (journal, profile) = if demo { (None, None) } else { (journal, profile) };
        let (writer, reader) = ring::new(format, pace, RING_FRAMES)?;
        let mut detector = Detector::new(model, settings.sensitivity, format.sample_rate)?;
        let policy = Policy::new(settings)?;
        let ((commands, inbox), (on_news, news)) = (crossbeam_channel::unbounded(), Signal::new());
        let delivery = Delivery::new(&routes, journal.clone(), &clock, (on_news, host.wake.clone()))?;
        let profile = profile.map(|path| ProfileWatcher::start(path, journal, model, commands.clone()));
        let profile = profile.transpose().map_err(MonitorError::Thread)?.map(Arc::new);
        if profile.is_some() {
            detector.remember(MEMORY);
        }
        let ((queue, events), status) = (EventQueue::new(host.wake, host.alerts), SharedStatus::default());
        let stepped = clock.is_manual();
        let pipeline = Pipeline::new(pipeline::Parts {
            detector,
            model_hash: model.hash().to_owned(),
            tracker: health::Tracker::new(format.sample_rate),
            policy,
            timeline: Timeline::new(clock, pace),
            delivery: delivery.clone(),
            grace: host.grace,
            queue,
            status: Arc::clone(&status),
            demo,
            journals_only_live: host.journals_only_live,
        });
        let worker = Worker { pipeline, reader, inbox, news, stepped };
        let worker = std::thread::Builder::new().name("heedful-worker".into()).spawn(|| worker.run());
        let (profile, worker) = (Mutex::new(profile), Mutex::new(Some(worker.map_err(MonitorError::Thread)?)));
        Ok((Self { commands, events, status, delivery, profile, worker }, writer))
    }

    /// What happens, in order. [`EventKind::Stopped`] comes last, and then the channel closes.
    ///
    /// Each event goes to one receiver only. If a thousand go unread, the oldest make room; see [`EventKind::Missed`].
    pub fn events(&self) -> &Receiver<Event> {
        &self.events
    }

    /// How things stand: at most a second ago, and never before the latest event. It is cheap enough to call for every
    /// frame of a level meter.
    pub fn status(&self) -> Status {
        let status = lock(&self.status).clone();
        let route_problem = self.outbox().backlog().into_iter().find_map(|route| route.problem);
        // Worded here, so that the worker does not do it on every tick.
        Status { health_text: status.health.to_string(), hears: status.health.hears(), route_problem, ..status }
    }

    pub(crate) fn health(&self) -> health::Health {
        lock(&self.status).health
    }

    /// Says whether a level meter is showing. While one is, the worker ticks more often, which costs battery.
    pub fn set_metering(&self, shown: bool) -> Result<(), MonitorError> {
        self.send(Command::Metering(shown))
    }

    /// The requests that carry alerts along [`Options::routes`]. Go on draining it after the stop, until it is done.
    pub fn outbox(&self) -> &Outbox {
        &self.delivery.outbox
    }

    /// Changes the settings. If they are not valid, the old ones stay.
    pub fn set_settings(&self, settings: Settings) -> Result<(), MonitorError> {
        settings.validate()?;
        self.send(Command::Settings(Box::new(settings)))
    }

    /// Says that a caregiver has seen `alert`, and so the others on the same topic; with `None`, every alert so far.
    pub fn acknowledge(&self, alert: Option<Uid>) -> Result<(), MonitorError> {
        self.send(Command::Acknowledge(alert))
    }

    /// Holds back all alerts but deafness for up to 12 hours, and acknowledges those about protest. Zero ends a snooze.
    pub fn snooze(&self, length: Duration) -> Result<(), MonitorError> {
        if length > LONGEST_SNOOZE {
            return Err(MonitorError::Snooze(length));
        }
        self.send(Command::Snooze(length))
    }

    /// Does what a button of the notification for `alert` says.
    pub fn respond(&self, action: Action, alert: Uid, episode: Option<Uid>) -> Result<(), MonitorError> {
        self.send(Command::Answer(Answer { action, alert, episode, by: None }))
    }

    /// Listens for a test cry for `length`, up to a minute. [`EventKind::Checked`] then says whether one was detected.
    ///
    /// That time is in no record, and nothing heard in it raises an alert.
    pub fn check_hearing(&self, length: Duration) -> Result<(), MonitorError> {
        self.send(Command::Check(length.min(LONGEST_CHECK)))
    }

    /// Records a verdict on an episode of this run, even one that is not saved yet. If it was not the child's protest,
    /// its cooldown ends.
    pub fn set_verdict(&self, episode: Uid, verdict: Verdict) -> Result<(), MonitorError> {
        self.send(Command::Verdict(episode, verdict))
    }

    /// Teaches the profile that the `last` so much sound, up to [`MEMORY`], was of this kind. The lesson applies at once.
    ///
    /// This waits for the worker and the disk. Listening goes on meanwhile.
    pub fn learn(&self, sound: Sound, last: Duration) -> Result<Lesson, MonitorError> {
        let (reply, heard) = crossbeam_channel::bounded(1);
        self.catch_up()?;
        self.send(Command::Recall(last, reply))?;
        self.profile()?.learn(sound, heard.recv().map_err(|_| MonitorError::Stopped)?)
    }

    /// Applies the profile as it is on the disk, and waits for the disk. Without this a change takes up to five seconds.
    pub fn reload_profile(&self) -> Result<(), MonitorError> {
        self.catch_up()?;
        self.profile().map(|profile| profile.reload())
    }

    /// Says what the system knows about the microphone. A fault stands until [`Microphone::Available`] is given.
    #[doc(hidden)]
    pub fn set_microphone(&self, microphone: Microphone) -> Result<(), MonitorError> {
        self.send(Command::Microphone(microphone))
    }

    /// Raises an alert that nothing holds back, and that takes every way that a real one would.
    pub fn test_alert(&self) -> Result<(), MonitorError> {
        self.send(Command::Test)
    }

    /// Wakes the worker and waits until it has ticked. With a [`ManualClock`](crate::ManualClock) this steps a simulation.
    pub fn catch_up(&self) -> Result<(), MonitorError> {
        let (done, wait) = crossbeam_channel::bounded(1);
        self.send(Command::CatchUp(done))?;
        wait.recv().map_err(|_| MonitorError::Stopped)
    }

    /// A person has stopped listening. It scores what was written, ends the open episode and writes the journal.
    ///
    /// That takes milliseconds, or up to four seconds if the journal is locked or its disk hangs. Stopping again does
    /// nothing.
    pub fn stop(&self) {
        self.end(Ending::Deliberate);
    }

    /// Like [`Self::stop`], when no person asked for it. Every route is told urgently, with `cause`, which completes
    /// "It ended because".
    pub fn interrupt(&self, cause: &str) {
        self.end(Ending::Interrupted(cause.into()));
    }

    pub(crate) fn delivery(&self) -> &Delivery {
        &self.delivery
    }

    /// Sends a command that has no point once the monitor has stopped, which it may do at any moment.
    pub(crate) fn tell(&self, command: Command) {
        let _ = self.send(command);
    }

    fn end(&self, ending: Ending) {
        self.tell(Command::Stop(ending));
        lock(&self.profile).take();
        // The lock is held while joining, so that a second caller also returns only when all is over.
        let mut worker = lock(&self.worker);
        if let Some(worker) = worker.take() {
            let _ = worker.join();
        }
    }

    fn profile(&self) -> Result<Arc<ProfileWatcher>, MonitorError> {
        lock(&self.profile).clone().ok_or(MonitorError::NoProfile)
    }

    fn send(&self, command: Command) -> Result<(), MonitorError> {
        self.commands.send(command).map_err(|_| MonitorError::Stopped)
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.stop();
    }
}
