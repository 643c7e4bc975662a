//! The lock-free ring between the audio thread and the worker.
//!
//! A [`Writer`] takes interleaved 16-bit or float PCM in chunks of any size, even ones that end inside a frame,
//! and mixes it to mono. At [`Pace::RealTime`] none of its methods allocates, locks or waits. What does not fit is
//! dropped and reaches the [`Reader`] as a gap of that length. Gaps and changes of rate arrive in order with the
//! samples, so that the reader's count of time stays right.
//!
//! ```
//! use heedful_detector::ring::{self, Chunk, Format, Pace};
//!
//! let (mut writer, mut reader) = ring::new(Format { sample_rate: 48_000, channels: 2 }, Pace::RealTime, 1024)?;
//! writer.write(&[0.25_f32, 0.75])?;
//! reader.drain(|chunk| assert_eq!(chunk, Chunk::Samples(&[0.5])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod format;
mod mix;
mod reader;
mod shared;
#[cfg(test)]
mod tests;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use rtrb::chunks::{ReadChunk, WriteChunk};

pub use format::{Encoding, Format, FormatError, Pace, Sample};
#[doc(hidden)]
pub use mix::Mixer;
pub use mix::NoSuchChannel;
#[doc(hidden)]
pub use reader::{Chunk, Reader};
pub use shared::SharedWriter;
pub use writer::{Closed, Writer};

/// Gaps and changes of rate that can wait at once. Further ones merge, along with the audio between them.
const MARKS: usize = 256;

/// What happens to the stream just before sample number `before`.
#[derive(Debug, Clone, Copy)]
struct Mark {
    before: u64,
    lost: Duration,
    sample_rate: u32,
}

/// A ring that holds `capacity_frames` of audio, at least one.
#[doc(hidden)]
pub fn new(format: Format, pace: Pace, capacity_frames: usize) -> Result<(Writer, Reader), FormatError> {
    format.validate()?;
    let (mut samples_in, mut samples_out) = rtrb::RingBuffer::new(capacity_frames.max(1));
    // Once round, so that the audio thread does not wait for the system to find each page.
    let _ = samples_in.write_chunk(capacity_frames).map(WriteChunk::commit_all);
    let _ = samples_out.read_chunk(capacity_frames).map(ReadChunk::commit_all);
    let (marks_in, marks_out) = rtrb::RingBuffer::new(MARKS);
    let (full_in, full_out) = crossbeam_channel::bounded(1);
    let (room_in, room_out) = crossbeam_channel::bounded(1);
    let offered_nanos = Arc::default();
    let reader = Reader {
        samples: samples_out,
        marks: marks_out,
        offered_nanos: Arc::clone(&offered_nanos),
        full: full_out,
        _full_stays_open: full_in.clone(),
        room: room_in,
        read: 0,
        sample_rate: format.sample_rate,
    };
    let link = writer::Link { samples: samples_in, marks: marks_in, offered_nanos, full: full_in, room: room_out };
    Ok((Writer::new(link, format, pace), reader))
}
