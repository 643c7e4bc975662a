//! The monitor.

use std::sync::Arc;
use std::time::Duration;

use heedful::alerts::Settings;
use heedful::monitor::{EventKind, Options, Status};
use heedful::notify::Outcome;
use heedful::ring::{Format, Pace, SharedWriter};

use crate::audio::PcmFormat;
use crate::error::{Result, guarded};
use crate::model::Model;
use crate::notify::{HttpRequest, Route};
use crate::time::HostClock;

/// How to run a monitor.
#[derive(Debug, uniffi::Record)]
pub struct MonitorOptions {
    /// When to alert, and in what words.
    pub settings: Settings,
    /// How far local time is ahead of UTC now.
    pub utc_offset_seconds: i32,
    /// The journal's file. Without one, nothing is kept.
    #[uniffi(default = None)]
    pub journal_path: Option<String>,
    /// The profile's file, which need not exist yet. Without one, no lesson applies.
    #[uniffi(default = None)]
    pub profile_path: Option<String>,
    /// Where else alerts go.
    #[uniffi(default = [])]
    pub routes: Vec<Route>,
    /// The audio comes from a microphone, so a write never waits. Otherwise it waits for room and loses nothing.
    #[uniffi(default = true)]
    pub real_time: bool,
    /// The audio is a demonstration: alerts are marked, and the journal is left alone.
    #[uniffi(default = false)]
    pub demo: bool,
}

/// One run of listening: audio in; episodes, alerts and health out. Any thread may call it. Most apps use `Session`.
#[derive(uniffi::Object)]
pub struct Monitor {
    core: heedful::Monitor,
    writer: SharedWriter,
    clock: Arc<HostClock>,
}

#[uniffi::export]
impl Monitor {
    /// Starts a monitor. It expects mono 16-bit audio at 16 kHz until told another format.
    #[uniffi::constructor]
    pub fn new(model: &Model, options: MonitorOptions) -> Result<Self> {
        guarded(|| {
            let clock = Arc::new(HostClock::default());
            clock.set_offset(options.utc_offset_seconds)?;
            let options = Options {
                settings: options.settings,
                pace: if options.real_time { Pace::RealTime } else { Pace::Any },
                journal: options.journal_path.map(Into::into),
                profile: options.profile_path.map(Into::into),
                routes: options.routes.iter().map(Route::checked).collect::<Result<_>>()?,
                demo: options.demo,
                clock: clock.clone(),
            };
            let (core, writer) = heedful::Monitor::start(&model.0, Format::mono(16_000), options)?;
            Ok(Self { core, writer: SharedWriter::new(writer), clock })
        })
    }

    /// Says how later writes are laid out. An open episode goes on.
    pub fn set_format(&self, format: PcmFormat) -> Result<()> {
        guarded(|| Ok(self.writer.set_format(format.into(), format.encoding)?))
    }

    /// Takes any amount of audio, which may end inside a sample. Kotlin must pass a direct buffer. It takes no lock, and
    /// is for one thread at a time.
    pub fn write(&self, audio: &[u8]) -> Result<()> {
        guarded(|| Ok(self.writer.write_bytes(audio)?))
    }

    /// Blocks until something happens. After `Stopped` it returns nothing.
    pub fn next_event(&self) -> Option<EventKind> {
        self.core.events().recv().ok().map(|event| event.kind)
    }

    /// How things stand. It is cheap enough for a level meter.
    pub fn status(&self) -> Status {
        self.core.status()
    }

    /// Says that the time zone or daylight saving has changed.
    pub fn set_utc_offset(&self, seconds: i32) -> Result<()> {
        self.clock.set_offset(seconds)
    }

    /// Says that a caregiver has seen this alert or, without an id, every alert so far.
    pub fn acknowledge(&self, alert_id: Option<String>) -> Result<()> {
        Ok(self.core.acknowledge(alert_id.map(|id| id.parse()).transpose()?)?)
    }

    /// Holds back all alerts but deafness, for up to 12 hours. Zero ends a snooze.
    pub fn snooze(&self, length: Duration) -> Result<()> {
        Ok(self.core.snooze(length)?)
    }

    /// Blocks until there is a request to make. It returns nothing once the monitor has stopped and all is sent, or
    /// 20 s after the stop.
    pub fn next_request(&self) -> Result<Option<HttpRequest>> {
        guarded(|| Ok(self.core.outbox().next_request().map(Into::into)))
    }

    /// Says what came of a request.
    pub fn report(&self, ticket: u64, outcome: Outcome) -> Result<()> {
        guarded(|| {
            self.core.outbox().report(ticket, &outcome);
            Ok(())
        })
    }

    /// Scores what was written, ends the open episode and writes the journal. That blocks for milliseconds, or for
    /// up to four seconds if the journal is locked. Stopping again does nothing.
    pub fn stop(&self) {
        self.core.stop();
        self.writer.close();
    }
}
