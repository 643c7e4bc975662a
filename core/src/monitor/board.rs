//! Where the worker posts its status, and learns whether a level meter is showing it.

use std::time::{Duration, Instant};

use super::Status;

/// A meter reads more often than this. The phones' own check on the microphone does not.
const METER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Board {
    pub status: Status,
    /// The last two reads, the earlier first.
    reads: [Option<Instant>; 2],
}

impl Board {
    pub fn read(&mut self, now: Instant) -> Status {
        self.reads = [self.reads[1], Some(now)];
        self.status.clone()
    }

    pub fn is_watched(&self, now: Instant) -> bool {
        matches!(self.reads, [Some(before), Some(last)] if last - before < METER && now - last < METER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_quick_and_recent_reads_are_a_meter() {
        let (mut board, start) = (Board::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        for (read, watched) in [(0, false), (1000, false), (1200, true), (1400, true)] {
            board.read(at(read));
            assert_eq!(board.is_watched(at(read + 100)), watched, "{read}");
        }
        assert!(!board.is_watched(at(2000)));
    }
}
