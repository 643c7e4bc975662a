//! A writer for callers that cannot own one, such as another language's audio callback.

use std::num::NonZeroU16;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_utils::atomic::AtomicCell;

use super::format::{Encoding, Format, FormatError, Pace, Sample};
use super::mix::NoSuchChannel;
use super::writer::{Closed, Writer};

struct Slot {
    writer: Writer,
    encoding: Encoding,
}

const _: () = assert!(AtomicCell::<Option<Box<Slot>>>::is_lock_free());

/// A [`Writer`] that any thread may use without a lock: a call takes it out with one atomic swap, and puts it back.
///
/// It is for one thread at a time. At [`Pace::RealTime`], a write that finds another thread using it is dropped, and
/// the monitor measures the loss.
pub struct SharedWriter {
    slot: AtomicCell<Option<Box<Slot>>>,
    pace: Pace,
    closed: AtomicBool,
}

impl SharedWriter {
    /// Bytes are 16-bit until it is told otherwise.
    pub fn new(writer: Writer) -> Self {
        let pace = writer.pace();
        let slot = AtomicCell::new(Some(Box::new(Slot { writer, encoding: Encoding::I16Le })));
        Self { slot, pace, closed: AtomicBool::new(false) }
    }

    /// Says how later writes are laid out. It waits for a write that is under way.
    pub fn set_format(&self, format: Format, encoding: Encoding) -> Result<(), FormatError> {
        format.validate()?;
        let _ = self.with(true, |slot| {
            slot.encoding = encoding;
            slot.writer.set_format(format)
        });
        Ok(())
    }

    /// See [`Writer::select_channel`]. It waits for a write that is under way.
    pub fn select_channel(&self, channel: Option<NonZeroU16>) -> Result<(), NoSuchChannel> {
        self.with(true, |slot| slot.writer.select_channel(channel)).ok().flatten().unwrap_or(Ok(()))
    }

    /// Writes interleaved samples.
    pub fn write<S: Sample>(&self, samples: &[S]) -> Result<(), Closed> {
        self.with(self.pace == Pace::Any, |slot| slot.writer.write(samples))?.unwrap_or(Ok(()))
    }

    /// Writes bytes in the present format. They may end inside a sample.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<(), Closed> {
        self.with(self.pace == Pace::Any, |slot| slot.writer.write_bytes(bytes, slot.encoding))?.unwrap_or(Ok(()))
    }

    /// Writes bytes whose format may differ from the last. It never waits at [`Pace::RealTime`].
    pub fn write_bytes_as(&self, bytes: &[u8], format: Format, encoding: Encoding) -> Result<(), FormatError> {
        format.validate()?;
        let _ = self.with(self.pace == Pace::Any, |slot| {
            if (slot.writer.format(), std::mem::replace(&mut slot.encoding, encoding)) != (format, encoding) {
                let _ = slot.writer.set_format(format);
            }
            slot.writer.write_bytes(bytes, encoding)
        });
        Ok(())
    }

    /// Frees the ring, unless a write is under way. Later writes fail.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.slot.take();
    }

    /// `None` if another thread has the writer and this one must not `wait`.
    fn with<T>(&self, wait: bool, call: impl FnOnce(&mut Slot) -> T) -> Result<Option<T>, Closed> {
        while !self.closed.load(Ordering::Acquire) {
            if let Some(mut slot) = self.slot.take() {
                let result = call(&mut slot);
                self.slot.store(Some(slot));
                return Ok(Some(result));
            } else if !wait {
                return Ok(None);
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Err(Closed)
    }
}
