//! The session, under the Kotlin and Swift classes of that name.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use heedful::alerts::Action;
use heedful::monitor::Status;
use heedful::notify::Outcome;
use heedful::profile::{Lesson, Sound};
use heedful::screens::{self, CheckResult, Home};
use heedful::session::{Device, Options, Session, SetupError, Source, Storage, Topic, Warning, Watch};
use heedful::synth;

use crate::audio::pcm;
use crate::effects::SessionEffect;
use crate::error::{Result, guarded};
use crate::logging;
use crate::model::Model;
use crate::screens::Pairing;
use crate::setup::Setup;
use crate::time::HostClock;

/// A sentence for a warning.
#[uniffi::export]
pub fn warning_text(warning: Warning) -> String {
    warning.text()
}

/// How things stand in a session.
#[derive(uniffi::Record)]
pub struct SessionSnapshot {
    /// The monitor's level, score and health, while one runs.
    pub status: Option<Status>,
    /// What runs is the demo scene, not the microphone.
    pub is_demo: bool,
    /// The microphone is meant to be on. Whether it hears is in the status.
    pub is_listening: bool,
    /// What the caregiver should know, the gravest first.
    pub warnings: Vec<Warning>,
}

/// Whether there is a setup to listen with.
#[derive(uniffi::Enum)]
pub enum Readiness {
    /// None has been saved.
    FirstRun,
    /// There is.
    Ready,
    /// It cannot be read. `eraseSetup` leads back to the first run, and keeps the journal and the profile.
    Damaged,
    /// A later release saved it.
    TooNew,
}

/// What the session's `watchState` and `watchRecords` are shells over.
#[derive(uniffi::Object)]
pub struct WatchCore(Watch);

#[uniffi::export]
impl WatchCore {
    #[uniffi::constructor]
    pub fn new(records: bool) -> Self {
        Self(if records { Watch::records() } else { Watch::state() })
    }

    pub fn end(&self) {
        self.0.end();
    }
}

/// What `Session` is a shell over. Apps use that, whose calls have the same names and are documented there.
#[derive(uniffi::Object)]
pub struct SessionCore {
    core: Session,
    clock: Arc<HostClock>,
}

#[uniffi::export]
impl SessionCore {
    #[uniffi::constructor]
    pub fn new(folder: String, schedules_notices: bool) -> Self {
        logging::start();
        let clock = Arc::new(HostClock::default());
        let options = Options { clock: clock.clone(), schedules_notices };
        Self { core: Session::new(Storage::in_folder(folder), options), clock }
    }

    pub fn start(&self, model: &Model, real_time: bool, demo: bool) -> Result<bool> {
        let source = if real_time { Source::Microphone } else { Source::Recording };
        guarded(|| Ok(if demo { self.core.play_demo(&model.0, source) } else { self.core.start(&model.0, source) }?))
    }

    pub fn stop(&self) {
        self.core.stop();
    }

    pub fn interrupt(&self, cause: String) {
        self.core.interrupt(&cause);
    }

    pub fn shut_down(&self) {
        self.core.close();
    }

    pub fn is_closed(&self) -> bool {
        self.core.is_closed()
    }

    pub fn show_warnings(&self) {
        self.core.show_warnings();
    }

    pub fn offer_to_resume(&self, reason: String) {
        self.core.offer_to_resume(&reason);
    }

    pub fn await_delivery(&self) {
        self.core.await_delivery();
    }

    pub fn erase_everything(&self) -> Result<()> {
        guarded(|| Ok(self.core.erase_everything()?))
    }

    pub fn saved_setup(&self) -> Result<Option<Setup>> {
        guarded(|| Ok(self.core.storage().saved_setup()?.map(Into::into)))
    }

    pub fn configure(&self, setup: Setup) -> Result<()> {
        guarded(|| Ok(self.core.configure(&setup.try_into()?)?))
    }

    pub fn place(&self, with_child: bool) -> Result<bool> {
        guarded(|| Ok(self.core.place(with_child)?))
    }

    pub fn answer_pairing(&self, pairing: Pairing, rang: bool, stays_with_child: bool) -> Result<Option<Pairing>> {
        guarded(|| Ok(screens::Pairing::try_from(pairing)?.answer(rang, &self.core, stays_with_child)?.map(Into::into)))
    }

    pub fn readiness(&self) -> Readiness {
        match self.core.storage().saved_setup() {
            Ok(None) => Readiness::FirstRun,
            Ok(Some(_)) => Readiness::Ready,
            Err(SetupError::Newer) => Readiness::TooNew,
            Err(_) => Readiness::Damaged,
        }
    }

    pub fn erase_setup(&self) -> Result<()> {
        guarded(|| Ok(self.core.erase_setup()?))
    }

    pub fn export_transfer(&self, path: String) -> Result<()> {
        guarded(|| Ok(self.core.export_transfer(path.as_ref())?))
    }

    pub fn import_transfer(&self, path: String) -> Result<()> {
        guarded(|| Ok(self.core.import_transfer(path.as_ref())?))
    }

    pub fn home(&self) -> Home {
        (&self.core.state()).into()
    }

    pub fn await_change(&self, watch: &WatchCore) -> bool {
        watch.0.next(&self.core)
    }

    pub fn check_distance(&self) -> Result<()> {
        guarded(|| Ok(self.core.check_distance()?))
    }

    pub fn distance_check(&self) -> Option<CheckResult> {
        self.core.state().distance
    }

    pub fn begin_cry_check(&self) -> Result<Vec<u8>> {
        guarded(|| {
            let cry = pcm(&synth::test_cry());
            self.core.check_hearing(synth::CHECK_LENGTH)?;
            Ok(cry)
        })
    }

    pub fn cry_check(&self) -> Option<CheckResult> {
        self.core.state().check
    }

    pub fn expect_suspension(&self) {
        self.core.expect_suspension();
    }

    pub fn journal_path(&self) -> String {
        text(self.core.storage().journal())
    }

    pub fn profile_path(&self) -> String {
        text(self.core.storage().profile())
    }

    pub fn snapshot(&self) -> SessionSnapshot {
        let state = self.core.state();
        let (is_demo, is_listening) = (state.demo, state.is_listening());
        SessionSnapshot { status: state.status, is_demo, is_listening, warnings: state.warnings }
    }

    pub fn set_metering(&self, shown: bool) {
        self.core.set_metering(shown);
    }

    pub fn acknowledge(&self) -> Result<()> {
        guarded(|| Ok(self.core.acknowledge()?))
    }

    pub fn snooze(&self, length: Duration) -> Result<()> {
        guarded(|| Ok(self.core.snooze(length)?))
    }

    pub fn respond(&self, action: Action, topic: Topic, alert_id: String, episode_id: Option<String>) -> Result<()> {
        guarded(|| {
            Ok(self.core.respond(action, topic, alert_id.parse()?, episode_id.map(|id| id.parse()).transpose()?)?)
        })
    }

    pub fn test_alert(&self) -> Result<()> {
        guarded(|| Ok(self.core.test_alert()?))
    }

    pub fn learn(&self, sound: Sound, last: Duration) -> Result<Lesson> {
        guarded(|| Ok(self.core.learn(sound, last)?))
    }

    pub fn missed_one(&self) -> Result<String> {
        guarded(|| Ok(self.core.missed_one()?.text))
    }

    pub fn retry_microphone(&self) {
        self.core.retry_microphone();
    }

    pub fn next_effect(&self) -> Option<SessionEffect> {
        let line = || logging::take().map(|(warning, text)| SessionEffect::Log { warning, text });
        self.core.poll().map(Into::into).or_else(line)
    }

    pub fn await_effects(&self) -> bool {
        self.core.wait()
    }

    pub fn report_device(
        &self,
        can_notify: bool,
        is_muted: bool,
        battery_percent: Option<i32>,
        utc_offset_seconds: i32,
    ) -> Result<()> {
        let battery_percent = battery_percent.and_then(|percent| percent.try_into().ok());
        self.core.report_device(Device { can_notify, is_muted, battery_percent });
        self.clock.set_offset(utc_offset_seconds)
    }

    pub fn report_outcome(&self, ticket: u64, outcome: Outcome) {
        self.core.report_outcome(ticket, &outcome);
    }
}

fn text(path: Option<&Path>) -> String {
    path.map(|path| path.to_string_lossy().into_owned()).unwrap_or_default()
}
