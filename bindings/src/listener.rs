//! The listener, under the Kotlin and Swift types of that name.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use heedful::Sensitivity;
use heedful::health::Health;
use heedful::session::{self, Listener, Source};

use crate::detector::Episode;
use crate::error::{Result, guarded};
use crate::lock;
use crate::model::Model;
use crate::sink::AudioSink;

/// How well a listener or a monitor hears.
#[uniffi::remote(Enum)]
#[non_exhaustive]
pub enum Health {
    /// No sound has arrived yet.
    Starting,
    /// All is well.
    Listening,
    /// The sound is so loud that it is distorted.
    Clipping,
    /// Some audio has just been lost.
    Overrun,
    /// No audio arrives.
    Stalled,
    /// Audio arrives, but holds no sound at all.
    DigitalSilence,
    /// The system has silenced the microphone.
    MicrophoneSilenced,
    /// The microphone is gone.
    MicrophoneLost,
    /// Audio keeps arriving more slowly than real time.
    TooSlow,
    /// Audio keeps arriving faster than real time, so its format is not what was said.
    TooFast,
    /// The sound keeps cutting out, as behind noise suppression.
    Intermittent,
    /// The same samples arrive again and again.
    Repeating,
    /// What arrives is loud white noise, and not sound.
    Garbled,
}

/// What a listener has noticed.
#[derive(uniffi::Enum)]
pub enum ListenerEvent {
    /// Something like crying or shouting has begun. That is not yet a reason to tell anyone.
    EpisodeStarted { episode: Episode },
    /// The open episode is probably a child in distress. It comes once an episode at most.
    Distress { episode: Episode },
    /// The open episode is over.
    EpisodeEnded { episode: Episode },
    /// It hears better or worse than before. Unless it `hears`, it can notice nothing.
    HealthChanged { health: Health, hears: bool },
}

/// Something for a listener's shell to do. Apps have no use for it.
#[derive(uniffi::Enum)]
pub enum ListenerEffect {
    OpenMicrophone { sink: Arc<AudioSink>, variant: u32 },
    CloseMicrophone,
    Tell { event: ListenerEvent },
    Finished,
}

impl From<session::ListenerEffect> for ListenerEffect {
    fn from(effect: session::ListenerEffect) -> Self {
        use session::{ListenerEffect as Effect, ListenerEvent as Event};
        let event = match effect {
            Effect::OpenMicrophone { sink, variant } => {
                return Self::OpenMicrophone { sink: Arc::new(AudioSink(sink)), variant };
            }
            Effect::CloseMicrophone => return Self::CloseMicrophone,
            Effect::Finished => return Self::Finished,
            Effect::Event(Event::EpisodeStarted(episode)) => ListenerEvent::EpisodeStarted { episode: episode.into() },
            Effect::Event(Event::Distress(episode)) => ListenerEvent::Distress { episode: episode.into() },
            Effect::Event(Event::EpisodeEnded(episode)) => ListenerEvent::EpisodeEnded { episode: episode.into() },
            Effect::Event(Event::Health(health)) => ListenerEvent::HealthChanged { health, hears: health.hears() },
        };
        Self::Tell { event }
    }
}

/// What `Listener` is a shell over. Apps use that.
#[derive(uniffi::Object)]
pub struct ListenerCore {
    core: Mutex<Option<Listener>>,
    started: Instant,
}

#[uniffi::export]
impl ListenerCore {
    #[uniffi::constructor]
    pub fn new(model: &Model, sensitivity: Sensitivity, real_time: bool) -> Result<Self> {
        let source = if real_time { Source::Microphone } else { Source::Recording };
        let core = guarded(|| Ok(Listener::new(&model.0, sensitivity, source)?))?;
        Ok(Self { core: Mutex::new(Some(core)), started: Instant::now() })
    }

    /// Waits for at most 160 ms, and scores what has come.
    pub fn next_effects(&self) -> Result<Vec<ListenerEffect>> {
        guarded(|| {
            let Some(core) = &mut *lock(&self.core) else { return Ok(vec![ListenerEffect::Finished]) };
            core.wait();
            Ok(core.poll(self.started.elapsed())?.into_iter().map(Into::into).collect())
        })
    }

    /// Call this before closing the microphone, since a recording may be waiting for room.
    pub fn shut_down(&self) {
        lock(&self.core).take();
    }
}
