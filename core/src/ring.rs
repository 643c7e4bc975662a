//! The way in for live audio.
//!
//! A [`Writer`] takes interleaved PCM in chunks of any size, even ones that end inside a frame, and mixes it to mono. At
//! [`Pace::RealTime`] none of its methods allocates, locks or waits. What does not fit is dropped, and counts as a gap of
//! that length. [`Monitor::start`](crate::Monitor::start) gives one.

#[doc(hidden)]
pub use heedful_detector::ring::*;
pub use heedful_detector::ring::{Closed, Encoding, Format, FormatError, Pace, Sample, Writer};
