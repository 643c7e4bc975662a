//! The worker's end of the ring.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::Mark;

/// Room goes back to the writer after at most this many samples, so a long backlog frees the ring as it is read.
const PIECE_SAMPLES: usize = 8192;

/// The next thing in the stream.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Chunk<'a> {
    /// Mono audio, with full scale at ±1.
    Samples(&'a [f32]),
    /// This much audio was lost.
    Gap(Duration),
    /// Later samples come at this rate.
    SampleRate(u32),
}

/// Takes audio out of the ring. Dropping it closes the ring.
#[derive(Debug)]
pub struct Reader {
    pub(super) samples: rtrb::Consumer<f32>,
    pub(super) marks: rtrb::Consumer<Mark>,
    pub(super) offered_nanos: Arc<AtomicU64>,
    pub(super) full: Receiver<()>,
    /// A closed channel is always ready, which would make a worker spin once the writer is gone.
    pub(super) _full_stays_open: Sender<()>,
    pub(super) room: Sender<()>,
    pub(super) read: u64,
    pub(super) sample_rate: u32,
}

impl Reader {
    /// Hands over, in order, what was in the ring when the call began.
    pub fn drain(&mut self, mut take: impl FnMut(Chunk<'_>)) {
        // Counted before the marks are looked at: a mark is sent before the samples that follow it.
        let end = self.read + self.samples.slots() as u64;
        loop {
            let next = self.marks.peek().ok().copied();
            if let Some(mark) = next.filter(|mark| mark.before == self.read) {
                let _ = self.marks.pop();
                if !mark.lost.is_zero() {
                    take(Chunk::Gap(mark.lost));
                }
                if std::mem::replace(&mut self.sample_rate, mark.sample_rate) != mark.sample_rate {
                    take(Chunk::SampleRate(mark.sample_rate));
                }
                continue;
            }
            let until = next.map_or(end, |mark| mark.before.min(end));
            let count = PIECE_SAMPLES.min((until - self.read) as usize);
            let Some(chunk) = self.samples.read_chunk(count).ok().filter(|_| count > 0) else { break };
            let (first, second) = chunk.as_slices();
            [first, second].into_iter().filter(|part| !part.is_empty()).for_each(|part| take(Chunk::Samples(part)));
            chunk.commit_all();
            self.read += count as u64;
        }
        let _ = self.room.try_send(());
    }

    /// How much time the writer has accounted for so far: read, waiting or lost.
    pub fn offered(&self) -> Duration {
        Duration::from_nanos(self.offered_nanos.load(Ordering::Acquire))
    }

    /// Gets a message when a writer at [`Pace::Any`](super::Pace::Any) starts to wait for room.
    pub fn full(&self) -> &Receiver<()> {
        &self.full
    }
}
