//! The monitor that apps hold: audio in; episodes, alerts and health out.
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

mod board;
mod event;
mod pipeline;
mod queue;
mod scribe;
mod spans;
mod timeline;
mod tutor;
mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use self::board::Board;
pub use self::event::{Event, EventKind, LiveEpisode, Status};
use self::pipeline::Pipeline;
use self::queue::EventQueue;
use self::scribe::Scribe;
use self::timeline::Timeline;
use self::tutor::Tutor;
use self::worker::{Command, Worker};
use crate::Model;
use crate::Uid;
pub use crate::alerts::Settings;
use crate::alerts::{Policy, SettingsError};
use crate::detector::{Detector, DetectorError};
use crate::health::{self, Microphone};
use crate::journal::{Change, JournalError, Verdict};
use crate::notify::{Outbox, Report, Route, RouteError};
use crate::profile::{Lesson, ProfileError, Sound};
use crate::ring::{self, Format, FormatError, Pace, Writer};
pub use crate::{Clock, ManualClock, SystemClock};

/// 11 s at 48 kHz and 2.7 s at 192 kHz, in 2 MB.
const RING_FRAMES: usize = 1 << 19;
/// A snooze that is forgotten must end by itself.
const LONGEST_SNOOZE: Duration = Duration::from_secs(12 * 3600);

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

/// Why a monitor could not start, or could not do as asked.
#[derive(Debug, thiserror::Error)]
pub enum MonitorError {
    /// The audio's format is not supported.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// A setting is not allowed.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The routes cannot be used together.
    #[error(transparent)]
    Route(#[from] RouteError),
    /// The detector could not be made.
    #[error(transparent)]
    Detector(#[from] DetectorError),
    /// The profile could not be taught.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// The journal could not note the profile, so erasing would not reach the lesson. Nothing was learned.
    #[error("nothing was learned, because {0}")]
    Journal(#[from] JournalError),
    /// There is no [`Options::profile`].
    #[error("this monitor has no profile to teach")]
    NoProfile,
    /// The system has no thread to spare.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// The snooze is too long.
    #[error("a snooze may last at most {most} minutes, not {asked}", most = LONGEST_SNOOZE.as_secs() / 60, asked = .0.as_secs().div_ceil(60))]
    Snooze(Duration),
    /// The monitor has stopped. It cannot be started again; start a new one.
    #[error("the monitor has stopped")]
    Stopped,
}

/// One run of listening. Dropping it stops it.
pub struct Monitor {
    commands: Sender<Command>,
    events: Receiver<Event>,
    board: Arc<Mutex<Board>>,
    outbox: Outbox,
    tutor: Mutex<Option<Arc<Tutor>>>,
    worker: Mutex<Option<JoinHandle<()>>>,
}

impl Monitor {
    /// Starts listening to what the returned writer is given. If it is given nothing, that soon counts as deafness.
    pub fn start(model: &Model, format: Format, options: Options) -> Result<(Self, Writer), MonitorError> {
        let Options { settings, pace, journal, profile, routes, demo, clock } = options;
        let (writer, reader) = ring::new(format, pace, RING_FRAMES)?;
        let mut detector = Detector::new(model, settings.sensitivity, format.sample_rate)?;
        let policy = Policy::new(settings)?;
        let (commands, inbox) = crossbeam_channel::unbounded();
        let tutor = profile.filter(|_| !demo).map(|path| Tutor::start(path, journal.clone(), model, commands.clone()));
        let tutor = tutor.transpose().map_err(MonitorError::Thread)?.map(Arc::new);
        if tutor.is_some() {
            detector.remember(MEMORY);
        }
        let scribe = Scribe::new(journal.filter(|_| !demo), commands.clone());
        let kinds = routes.iter().map(Route::kind).collect();
        let outbox = Outbox::new(routes, Arc::clone(&clock), {
            let (scribe, commands) = (scribe.clone(), commands.clone());
            move |report| {
                // Not left to the worker, which is gone by the time the last alerts are delivered.
                if let Report::Delivered { route, alert } | Report::Abandoned { route, alert } = report {
                    scribe.submit([Change::Dequeue { alert, route: route.to_string() }]);
                }
                let _ = commands.send(Command::Delivery(report));
            }
        })?;
        let (queue, events) = EventQueue::new();
        let board = Arc::default();
        let parts = pipeline::Parts {
            detector,
            model_hash: model.hash().to_owned(),
            tracker: health::Tracker::new(format.sample_rate),
            policy,
            timeline: Timeline::new(clock, pace),
            scribe: scribe.clone(),
            outbox: outbox.clone(),
            routes: kinds,
            queue,
            demo,
        };
        let worker = Worker { pipeline: Pipeline::new(parts), reader, inbox, board: Arc::clone(&board) };
        scribe.start().map_err(MonitorError::Thread)?;
        let thread = std::thread::Builder::new().name("heedful-worker".into()).spawn(|| worker.run());
        let thread = thread.inspect_err(|_| scribe.close()).map_err(MonitorError::Thread)?;
        Ok((
            Self { commands, events, board, outbox, tutor: Mutex::new(tutor), worker: Mutex::new(Some(thread)) },
            writer,
        ))
    }

    /// What happens, in order. [`EventKind::Stopped`] comes last, and then the channel closes.
    ///
    /// Each event goes to one receiver only. If a thousand go unread, the oldest make room; see [`EventKind::Missed`].
    pub fn events(&self) -> &Receiver<Event> {
        &self.events
    }

    /// How things stood at the worker's last turn, up to a second ago. It is cheap enough to call for every frame of a
    /// level meter, and the worker then takes its turns more often.
    pub fn status(&self) -> Status {
        lock(&self.board).read(Instant::now())
    }

    /// The requests that carry alerts along [`Options::routes`]. Go on draining it after the stop, until it is done.
    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    /// Changes the settings. If they are not valid, the old ones stay.
    pub fn set_settings(&self, settings: Settings) -> Result<(), MonitorError> {
        settings.validate()?;
        self.send(Command::Settings(Box::new(settings)))
    }

    /// Says that a caregiver has seen `alert`, and so the others about the same matter; with `None`, every alert so far.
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

    /// Records a verdict on an episode of this run, even one that is not saved yet.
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
        self.tutor()?.learn(sound, heard.recv().map_err(|_| MonitorError::Stopped)?)
    }

    /// Applies the profile as it is on the disk, and waits for the disk. Without this a change takes up to five seconds.
    pub fn reload_profile(&self) -> Result<(), MonitorError> {
        self.catch_up()?;
        self.tutor().map(|tutor| tutor.reload())
    }

    /// Says what the system knows about the microphone. A fault stands until [`Microphone::Available`] is given.
    pub fn set_microphone(&self, microphone: Microphone) -> Result<(), MonitorError> {
        self.send(Command::Microphone(microphone))
    }

    /// Raises an alert that nothing holds back, and that takes every way that a real one would.
    pub fn test_alert(&self) -> Result<(), MonitorError> {
        self.send(Command::Test)
    }

    /// Wakes the worker and waits until it has taken a turn. With a [`ManualClock`] this steps a simulation.
    pub fn catch_up(&self) -> Result<(), MonitorError> {
        let (done, wait) = crossbeam_channel::bounded(1);
        self.send(Command::CatchUp(done))?;
        wait.recv().map_err(|_| MonitorError::Stopped)
    }

    /// Scores what was written, ends the open episode, writes the journal, and waits for the threads to end.
    ///
    /// That takes milliseconds, or about two seconds if the journal is locked. Stopping again does nothing.
    pub fn stop(&self) {
        let _ = self.send(Command::Stop);
        lock(&self.tutor).take();
        // The lock is held while joining, so that a second caller also returns only when all is over.
        let mut worker = lock(&self.worker);
        if let Some(worker) = worker.take() {
            let _ = worker.join();
        }
    }

    fn tutor(&self) -> Result<Arc<Tutor>, MonitorError> {
        lock(&self.tutor).clone().ok_or(MonitorError::NoProfile)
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

/// What these locks guard is whole between any two statements, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
