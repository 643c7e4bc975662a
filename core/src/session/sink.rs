//! What an open microphone talks to.

use std::fmt;
use std::num::NonZeroU16;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crossbeam_channel::Sender;

use crate::ring::{Encoding, Format, FormatError, NoSuchChannel, Sample, SharedWriter};
use crate::sync::{Signal, lock};

/// What has befallen a microphone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum MicrophoneFact {
    /// It has been opened, as was asked. Kotlin and Swift report this and the next two themselves.
    Opened,
    /// It could not be opened: it is missing, busy or broken.
    Unavailable,
    /// It could not be opened: the user has not allowed it.
    Denied,
    /// A call, another app or a privacy switch has taken it.
    Silenced,
    /// Nothing has taken it. If something had, it is built anew, since some phones go on giving zeros after a call.
    Unsilenced,
    /// It must be built anew: an interruption has ended, the audio route has changed, or the audio server restarted.
    Changed,
    /// It has broken.
    Lost,
    /// The recording is over, or the pipe has closed.
    Ended,
}

struct Inner {
    open: AtomicBool,
    writer: Arc<SharedWriter>,
    facts: Sender<MicrophoneFact>,
    wake: Signal,
    name: Mutex<Option<String>>,
}

/// Takes one opening of a microphone's audio and facts. Once the session has closed that, every call is ignored.
///
/// For a microphone, no write allocates, locks or waits. Writes are for one thread at a time.
#[derive(Clone)]
pub struct AudioSink(Arc<Inner>);

impl AudioSink {
    pub(super) fn new(writer: Arc<SharedWriter>, facts: Sender<MicrophoneFact>, wake: Signal) -> Self {
        Self(Arc::new(Inner { open: AtomicBool::new(true), writer, facts, wake, name: Mutex::default() }))
    }

    /// Whether the session still takes its audio.
    pub fn is_open(&self) -> bool {
        self.0.open.load(Ordering::Acquire)
    }

    /// Says how later writes are laid out. Until then they are mono, 16-bit and at 16 kHz.
    pub fn set_format(&self, format: Format, encoding: Encoding) -> Result<(), FormatError> {
        self.writer().map_or(Ok(()), |writer| writer.set_format(format, encoding))
    }

    /// Until the next change of format, takes this channel alone, counted from 1, or with `None` all of them.
    #[doc(hidden)]
    pub fn select_channel(&self, channel: Option<NonZeroU16>) -> Result<(), NoSuchChannel> {
        self.writer().map_or(Ok(()), |writer| writer.select_channel(channel))
    }

    /// Says which input this is, in words for the home screen. It takes a lock, so it is not for the audio thread.
    pub fn set_name(&self, name: &str) {
        *lock(&self.0.name) = Some(name.to_owned());
    }

    /// Takes interleaved samples.
    pub fn write<S: Sample>(&self, samples: &[S]) {
        // It fails only once the monitor has stopped, which the session learns for itself.
        let _ = self.writer().map(|writer| writer.write(samples));
    }

    /// Takes bytes, which may end inside a sample.
    pub fn write_bytes(&self, bytes: &[u8]) {
        let _ = self.writer().map(|writer| writer.write_bytes(bytes));
    }

    /// Takes bytes whose format may differ from the last. One that is not supported counts as a lost microphone.
    pub fn write_bytes_as(&self, bytes: &[u8], format: Format, encoding: Encoding) {
        if self.writer().is_some_and(|writer| writer.write_bytes_as(bytes, format, encoding).is_err()) {
            self.report(MicrophoneFact::Lost);
        }
    }

    /// Tells the session what has happened. It does not wait.
    pub fn report(&self, fact: MicrophoneFact) {
        if self.0.facts.send(fact).is_ok() {
            self.0.wake.raise();
        }
    }

    pub(super) fn name(&self) -> Option<String> {
        lock(&self.0.name).clone()
    }

    pub(super) fn close(&self) {
        self.0.open.store(false, Ordering::Release);
    }

    fn writer(&self) -> Option<&SharedWriter> {
        self.is_open().then_some(&self.0.writer)
    }
}

impl fmt::Debug for AudioSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AudioSink").field("open", &self.is_open()).finish()
    }
}
