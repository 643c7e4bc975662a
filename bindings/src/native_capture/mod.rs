//! Capture that bypasses the JVM. It is exported from every build, so that one generated binding serves them all.

#[cfg(all(feature = "oboe", target_os = "android"))]
mod oboe;

use std::sync::Mutex;

#[cfg(all(feature = "oboe", target_os = "android"))]
use self::oboe::open;
use crate::error::{Result, guarded};
use crate::lock;
use crate::sink::AudioSink;

/// Dropping it closes the microphone.
type Stream = Box<dyn Send>;

#[cfg(not(all(feature = "oboe", target_os = "android")))]
fn open(_: &AudioSink, _: u32, _: i32) -> Result<Stream> {
    Err(crate::HeedfulError::BadAudio("native capture needs Android and a library built with `oboe`".into()))
}

/// Whether this build can capture through Oboe.
#[uniffi::export]
pub fn native_capture_available() -> bool {
    cfg!(all(feature = "oboe", target_os = "android"))
}

/// Android's microphone, written by Oboe straight into a monitor's ring.
#[derive(uniffi::Object)]
pub struct NativeCapture(Mutex<Option<Stream>>);

#[uniffi::export]
impl NativeCapture {
    /// Opens the microphone. `variant` picks the input preset, in turn; 0 is the least processed one that is always there.
    /// `device_id` is that of an `AudioDeviceInfo`, or 0 for the system's choice.
    #[uniffi::constructor(default(device_id = 0))]
    pub fn new(sink: &AudioSink, variant: u32, device_id: i32) -> Result<Self> {
        guarded(|| Ok(Self(Mutex::new(Some(open(sink, variant, device_id)?)))))
    }

    /// Closes the microphone, and waits for that.
    pub fn stop(&self) {
        lock(&self.0).take();
    }
}
