//! A shell for a [`Session`], whose microphone, network and clock the test plays.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use heedful::monitor::{Event, EventKind};
use heedful::notify::{Outcome, Request};
use heedful::session::{Activity, AudioSink, Device, Effect, MicrophoneFact, Notice, Options, Source, Storage, Topic};
use heedful::{Clock, ManualClock, Model, Session};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tempfile::TempDir;

use crate::servers::Server;

/// A phone with an app that holds a session.
pub struct Phone {
    /// The session of the app's present process.
    pub session: Session,
    /// Its clock, which is also the servers'.
    pub clock: Arc<ManualClock>,
    /// The open microphone.
    pub sink: Option<AudioSink>,
    /// Why the microphone cannot be opened.
    pub refusal: Option<MicrophoneFact>,
    /// The second and the variant of every attempt to open it.
    pub openings: Vec<(u64, u32)>,
    /// What it says when asked.
    pub device: Device,
    /// The notifications that are shown or waiting.
    pub notices: BTreeMap<Topic, Notice>,
    /// What the notification that stays says.
    pub activity: Option<Activity>,
    /// What the app has been told.
    pub events: Vec<Event>,
    /// It has no network.
    pub offline: bool,
    /// The servers, by the name of their host.
    pub servers: BTreeMap<String, Server>,
    options: Options,
    model: Model,
    folder: TempDir,
}

impl Phone {
    /// At noon, with nothing stored.
    pub fn new(schedules_notices: bool) -> Self {
        let start = "2026-06-01T12:00Z".parse().expect("it is a time");
        let (clock, folder) = (Arc::new(ManualClock::new(start, TimeZone::UTC)), scratch());
        let options = Options { clock: clock.clone(), schedules_notices };
        let (sink, refusal, openings, device, notices, activity, events, offline, servers) = Default::default();
        let (session, model) = (Session::new(Storage::in_folder(folder.path()), options.clone()), Model::embedded());
        Self {
            session,
            clock,
            sink,
            refusal,
            openings,
            device,
            notices,
            activity,
            events,
            offline,
            servers,
            options,
            model,
            folder,
        }
    }

    /// The wall clock.
    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// One of the app's files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The server at `https://HOST`.
    pub fn server(&mut self, host: &str) -> &mut Server {
        self.servers.entry(host.into()).or_default()
    }

    /// Starts listening to the microphone, and returns whether it now is.
    pub fn start(&mut self) -> bool {
        self.session.start(&self.model, Source::Microphone).expect("the setup is valid");
        self.settle().session.state().is_listening()
    }

    /// Lets `length` pass, in which the microphone gives `audio`.
    pub fn tick(&mut self, length: Duration, audio: &[f32]) -> &mut Self {
        self.sink.iter().for_each(|sink| sink.write(audio));
        self.clock.advance(length);
        self.settle()
    }

    /// Plays 16 kHz audio in step with the clock.
    pub fn play(&mut self, audio: &[f32]) -> &mut Self {
        audio
            .chunks(3200)
            .fold(self, |phone, chunk| phone.tick(Duration::from_secs(chunk.len() as u64) / 16_000, chunk))
    }

    /// Lets time pass without audio.
    pub fn pause(&mut self, seconds: u32) -> &mut Self {
        (0..5 * seconds).fold(self, |phone, _| phone.tick(Duration::from_millis(200), &[]))
    }

    /// Tells the session what has befallen the open microphone.
    pub fn report(&mut self, fact: MicrophoneFact) -> &mut Self {
        self.sink.iter().for_each(|sink| sink.report(fact));
        self.settle()
    }

    /// Performs effects until the monitor has nothing more to say.
    pub fn settle(&mut self) -> &mut Self {
        self.perform();
        self.session.catch_up();
        while self.perform() {
            self.session.catch_up();
        }
        self
    }

    /// The process dies, and a new one finds what was on the disk at that moment.
    pub fn kill(&mut self) -> &mut Self {
        let next = scratch();
        for name in ["setup.json", "listening"].into_iter().filter(|name| self.file(name).exists()) {
            std::fs::copy(self.file(name), next.path().join(name)).expect("the file can be copied");
        }
        if self.file("journal.db").exists() {
            let journal = rusqlite::Connection::open(self.file("journal.db")).expect("the journal opens");
            journal.backup(rusqlite::MAIN_DB, next.path().join("journal.db"), None::<fn(_)>).expect("it can be copied");
        }
        self.session = Session::new(Storage::in_folder(next.path()), self.options.clone());
        (self.folder, self.sink, self.activity) = (next, None, None);
        self
    }

    /// What `wanted` makes of each event.
    pub fn all<T>(&self, wanted: impl Fn(&EventKind) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(|event| wanted(&event.kind)).collect()
    }

    /// Returns whether it did anything that the monitor may react to.
    fn perform(&mut self) -> bool {
        let mut acted = false;
        while let Some(effect) = self.session.poll() {
            acted |= matches!(effect, Effect::OpenMicrophone { .. } | Effect::CloseMicrophone | Effect::Send(_));
            match effect {
                Effect::OpenMicrophone { sink, variant } => {
                    assert!(self.sink.is_none(), "a second microphone was opened");
                    self.openings.push((self.clock.elapsed().as_secs(), variant));
                    sink.report(self.refusal.unwrap_or(MicrophoneFact::Opened));
                    self.sink = self.refusal.is_none().then_some(sink);
                }
                Effect::CloseMicrophone => self.sink = None,
                Effect::ReadDevice => self.session.report_device(self.device),
                Effect::Show(notice) => drop(self.notices.insert(notice.topic, notice)),
                Effect::Withdraw(topic) => drop(self.notices.remove(&topic)),
                Effect::ShowActivity(activity) => self.activity = Some(activity),
                Effect::Send(request) => {
                    let outcome = self.send(&request);
                    self.session.report_outcome(request.ticket, &outcome);
                }
                Effect::Event(event) => self.events.push(event),
                Effect::KeepPolling | Effect::ReleaseMicrophone => {}
            }
        }
        acted
    }

    fn send(&mut self, request: &Request) -> Outcome {
        let (now, address) = (self.now(), request.url.trim_start_matches("https://"));
        let (host, path) = address.split_once('/').expect("a route has a path");
        match self.offline {
            true => Outcome::NoResponse { cause: format!("no way to {}", request.url) },
            false => self.server(host).handle(path, request, now),
        }
    }
}

fn scratch() -> TempDir {
    tempfile::tempdir().expect("there is a folder for temporary files")
}
