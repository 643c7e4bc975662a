//! The audio thread's end of the ring.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use heedful_dsp::slices::from_i16_le;

use super::format::MOST_CHANNELS;
use super::{Encoding, Format, FormatError, Mark, Mixer, NoSuchChannel, Pace, Sample};

/// Longer than any real gap, and short enough that no sum of times overflows.
const LONGEST_GAP: Duration = Duration::from_secs(366 * 24 * 3600);
/// Samples are turned into floats this many at a time, on the stack.
const PIECE_SAMPLES: usize = 512;

/// Nothing reads the ring any more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the monitor has stopped")]
pub struct Closed;

/// What the writer shares with the reader.
#[derive(Debug)]
pub(super) struct Link {
    pub samples: rtrb::Producer<f32>,
    pub marks: rtrb::Producer<Mark>,
    pub offered_nanos: Arc<AtomicU64>,
    pub full: Sender<()>,
    pub room: Receiver<()>,
}

/// Puts audio into the ring. Move it to the thread that captures; drop it elsewhere, as that may free the ring.
#[derive(Debug)]
pub struct Writer {
    link: Link,
    format: Format,
    pace: Pace,
    /// Samples that have gone into the ring.
    stored: u64,
    /// A mark that has found no room yet. No sample may pass it.
    unsent: Option<Mark>,
    /// Time is `epoch` plus a count of frames, so that rounding does not add up.
    epoch: Duration,
    frames_since_epoch: u64,
    /// Absent only while it is in use.
    frames: Option<Frames>,
    /// The bytes and their number, of a sample that the last chunk left unfinished.
    part_sample: ([u8; 4], usize),
}

impl Writer {
    pub(super) fn new(link: Link, format: Format, pace: Pace) -> Self {
        Self {
            link,
            format,
            pace,
            stored: 0,
            unsent: None,
            epoch: Duration::ZERO,
            frames_since_epoch: 0,
            frames: Some(Frames::new()),
            part_sample: ([0; 4], 0),
        }
    }

    /// Writes interleaved samples.
    pub fn write<S: Sample>(&mut self, samples: &[S]) -> Result<(), Closed> {
        self.push(samples, each(S::to_f32))
    }

    /// Writes interleaved samples given as bytes. A chunk may end inside a sample.
    pub fn write_bytes(&mut self, bytes: &[u8], encoding: Encoding) -> Result<(), Closed> {
        match encoding {
            Encoding::I16Le => self.decode(bytes, from_i16_le),
            Encoding::F32Le => self.decode(bytes, each(f32::from_le_bytes)),
        }
    }

    /// Says that later writes come in `format`.
    pub fn set_format(&mut self, format: Format) -> Result<(), FormatError> {
        format.validate()?;
        (self.epoch, self.frames_since_epoch) = (self.offered(), 0);
        self.part_sample = Default::default();
        if let Some(frames) = &mut self.frames {
            frames.interleaved.clear();
        }
        let _ = self.select_channel(None);
        let rate_changed = format.sample_rate != self.format.sample_rate;
        self.format = format;
        if rate_changed {
            self.mark(Duration::ZERO);
        }
        Ok(())
    }

    /// Until the next change of format, takes this channel alone, counted from 1, or with `None` all of them.
    #[doc(hidden)]
    pub fn select_channel(&mut self, channel: Option<NonZeroU16>) -> Result<(), NoSuchChannel> {
        self.frames.iter_mut().try_for_each(|frames| frames.mixer.select(channel, self.format.channels.into()))
    }

    /// Says that the source lost this much audio. A source that cannot tell need not: the monitor times stalls.
    pub fn gap(&mut self, lost: Duration) {
        let lost = lost.min(LONGEST_GAP);
        self.epoch += lost;
        self.mark(lost);
        self.send_mark();
        self.publish();
    }

    pub(super) fn pace(&self) -> Pace {
        self.pace
    }

    pub(super) fn format(&self) -> Format {
        self.format
    }

    fn decode<const N: usize>(
        &mut self,
        mut bytes: &[u8],
        convert: impl Fn(&mut [f32], &[[u8; N]]),
    ) -> Result<(), Closed> {
        let (held, count) = &mut self.part_sample;
        if *count > 0 {
            let (head, rest) = bytes.split_at(N.saturating_sub(*count).min(bytes.len()));
            held[*count..][..head.len()].copy_from_slice(head);
            *count += head.len();
            if *count < N {
                return Ok(());
            }
            let first = std::array::from_fn(|index| held[index]);
            self.push(&[first], &convert)?;
            bytes = rest;
        }
        let (whole, rest) = bytes.as_chunks::<N>();
        self.part_sample.0[..rest.len()].copy_from_slice(rest);
        self.part_sample.1 = rest.len();
        self.push(whole, convert)
    }

    fn push<T>(&mut self, samples: &[T], convert: impl Fn(&mut [f32], &[T])) -> Result<(), Closed> {
        if self.link.samples.is_abandoned() {
            return Err(Closed);
        }
        let mut buffer = [0.0; PIECE_SAMPLES];
        for piece in samples.chunks(PIECE_SAMPLES) {
            convert(&mut buffer, piece);
            match self.frames.take_if(|_| self.format.channels > 1) {
                None => self.store(&buffer[..piece.len()])?,
                Some(mut frames) => {
                    let stored = self.store(frames.mix(&buffer[..piece.len()], self.format));
                    self.frames = Some(frames);
                    stored?;
                }
            }
        }
        self.publish();
        Ok(())
    }

    /// Stores what fits. The rest waits for room or becomes a gap, by the pace.
    fn store(&mut self, mut mono: &[f32]) -> Result<(), Closed> {
        while !mono.is_empty() {
            if !self.link.samples.is_full() && self.send_mark() {
                let (stored, rest) = self.link.samples.push_partial_slice(mono);
                self.stored += stored.len() as u64;
                self.frames_since_epoch += stored.len() as u64;
                mono = rest;
            } else if self.pace == Pace::RealTime {
                let before = self.offered();
                self.frames_since_epoch += std::mem::take(&mut mono).len() as u64;
                self.mark(self.offered() - before);
            } else {
                self.publish();
                let _ = self.link.full.try_send(());
                self.link.room.recv().map_err(|_| Closed)?;
            }
        }
        Ok(())
    }

    fn mark(&mut self, lost: Duration) {
        let lost = self.unsent.map_or(lost, |mark| mark.lost + lost);
        self.unsent = Some(Mark { before: self.stored, lost, sample_rate: self.format.sample_rate });
    }

    /// Whether the way is clear for samples.
    fn send_mark(&mut self) -> bool {
        self.unsent.take_if(|mark| self.link.marks.push(*mark).is_ok());
        self.unsent.is_none()
    }

    fn offered(&self) -> Duration {
        self.epoch + self.format.duration(self.frames_since_epoch)
    }

    fn publish(&self) {
        self.link.offered_nanos.store(self.offered().as_nanos() as u64, Ordering::Release);
    }
}

/// Mixes interleaved samples, which may end inside a frame, as a file's channels are mixed.
#[derive(Debug)]
struct Frames {
    interleaved: Vec<f32>,
    planar: Vec<f32>,
    mixer: Mixer,
}

impl Frames {
    fn new() -> Self {
        let (channels, room) = (usize::from(MOST_CHANNELS), PIECE_SAMPLES + usize::from(MOST_CHANNELS));
        let mixer = Mixer::with_capacity(channels, room);
        Self { interleaved: Vec::with_capacity(room), planar: Vec::with_capacity(room), mixer }
    }

    fn mix(&mut self, piece: &[f32], format: Format) -> &[f32] {
        self.interleaved.extend_from_slice(piece);
        let channels = usize::from(format.channels);
        let frames = self.interleaved.len() / channels;
        self.planar.clear();
        for channel in 0..channels {
            self.planar.extend(self.interleaved.chunks_exact(channels).map(|frame| frame[channel]));
        }
        self.interleaved.drain(..frames * channels);
        self.mixer.mix_planes(self.planar.chunks_exact(frames.max(1)), format.sample_rate).unwrap_or_default()
    }
}

fn each<T: Copy>(to_f32: impl Fn(T) -> f32) -> impl Fn(&mut [f32], &[T]) {
    move |target, samples| target.iter_mut().zip(samples).for_each(|(slot, sample)| *slot = to_f32(*sample))
}
