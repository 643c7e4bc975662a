//! The listener, under the Kotlin and Swift types of that name.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use heedful::Sensitivity;
use heedful::session::{self, Listener, ListenerEvent, Source};

use crate::error::{Result, guarded};
use crate::lock;
use crate::model::Model;
use crate::sink::AudioSink;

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
        use session::ListenerEffect as Effect;
        match effect {
            Effect::OpenMicrophone { sink, variant } => {
                Self::OpenMicrophone { sink: Arc::new(AudioSink(sink)), variant }
            }
            Effect::CloseMicrophone => Self::CloseMicrophone,
            Effect::Event(event) => Self::Tell { event },
            Effect::Finished => Self::Finished,
        }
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
