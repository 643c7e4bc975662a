//! What an open microphone talks to.

use heedful::ring::{Encoding, Format};
use heedful::session::{self, MicrophoneFact};

use crate::audio::PcmFormat;
use crate::error::{Result, guarded};

/// What an open microphone talks to. Once the session has closed that, every call is ignored. No write takes a lock,
/// and writes are for one thread at a time.
#[derive(uniffi::Object)]
pub struct AudioSink(pub(crate) session::AudioSink);

#[uniffi::export]
impl AudioSink {
    /// Says how later writes are laid out. Until then they are mono, 16-bit and at 16 kHz.
    pub fn set_format(&self, format: PcmFormat) -> Result<()> {
        guarded(|| Ok(self.0.set_format(format.into(), format.encoding)?))
    }

    /// Says which input this is, in words for the home screen. It is not for the audio thread.
    pub fn set_name(&self, name: String) {
        self.0.set_name(&name);
    }

    /// Takes any amount of audio. Kotlin must pass a direct buffer, whose position is left alone.
    pub fn write(&self, audio: &[u8]) {
        self.0.write_bytes(audio);
    }

    /// Takes audio whose format may differ from the last. One that is not supported counts as a lost microphone.
    // The format is spelled out, because a record would be copied to the heap on the audio thread.
    pub fn write_as(&self, audio: &[u8], sample_rate: u32, channels: u16, is_float: bool) {
        let encoding = if is_float { Encoding::F32Le } else { Encoding::I16Le };
        self.0.write_bytes_as(audio, Format { sample_rate, channels }, encoding);
    }

    /// Tells the session what has happened. It does not wait.
    pub fn report(&self, fact: MicrophoneFact) {
        self.0.report(fact);
    }

    /// The system has begun, or ceased, to feed silence in the microphone's place.
    pub fn set_silenced(&self, silenced: bool) {
        self.report(if silenced { MicrophoneFact::Silenced } else { MicrophoneFact::Unsilenced });
    }

    /// The microphone has broken.
    pub fn lost(&self) {
        self.report(MicrophoneFact::Lost);
    }

    /// The recording is over, which stops the session.
    pub fn finished(&self) {
        self.report(MicrophoneFact::Ended);
    }
}
