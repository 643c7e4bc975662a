//! Holds the stream's clock against the real ones: finds stalls, measures what they lost, and gives wall-clock times.
//!
//! Audio that comes late is not lost. What a stall lost is how far the stream is still behind real time once the
//! backlog has come in, so a source that runs ahead, as a file does, loses nothing by pausing.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::Clock;
use crate::journal::Moment;
use crate::ring::Pace;

/// No audio for this long is a stall.
const STALL: Duration = Duration::from_secs(2);
/// It must also be missing at this many turns, since the worker may have been frozen along with the source.
const STALL_TURNS: u32 = 3;
/// A microphone that is this far behind has lost audio.
const HICCUP: Duration = Duration::from_millis(250);
/// A backlog is still coming in while it gains this much in this time.
const SETTLE: Duration = Duration::from_millis(90);
/// The wall clock has been set, or the device has slept, when the two clocks part by this much at once.
const JUMP: SignedDuration = SignedDuration::from_secs(2);
/// Wall-clock times follow a sound card whose crystal is off by up to one part in this many.
const DRIFT_ONE_IN: u32 = 2000;

/// What the worker should do with the ring.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Flow {
    /// Read it: this is the first audio.
    Begin,
    /// Read it.
    Read,
    /// Read it, after a stall or hiccup that lost this much.
    Resume(Duration),
    /// Leave it until the next turn.
    Wait,
    /// No audio has come for this long.
    Stalled(Duration),
}

/// The wall clock has jumped.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Jump {
    /// Sleep looks the same, so the stream has a gap of this length.
    Forward(Duration),
    Back,
}

pub(super) struct Timeline {
    clock: Arc<dyn Clock>,
    pace: Pace,
    /// The monotonic time of this turn, and the wall-clock time of monotonic zero.
    elapsed: Duration,
    wall_zero: Timestamp,
    /// The monotonic time of stream time zero, once audio has come.
    origin: Option<SignedDuration>,
    /// Stream time is what the writer has offered, plus the gaps found here.
    offered: Duration,
    inserted: Duration,
    last_audio: Duration,
    dry_turns: u32,
    stalled: bool,
    /// The last turn found the stream behind after a long sleep, and left the verdict to this one.
    doubtful: bool,
    /// When the stream was last found behind, and by how much.
    settling: Option<(Duration, Duration)>,
}

impl Timeline {
    pub fn new(clock: Arc<dyn Clock>, pace: Pace) -> Self {
        let (elapsed, now) = (clock.elapsed(), clock.now());
        Self {
            clock,
            pace,
            elapsed,
            wall_zero: now.checked_sub(elapsed).unwrap_or(now),
            origin: None,
            offered: Duration::ZERO,
            inserted: Duration::ZERO,
            last_audio: elapsed,
            dry_turns: 0,
            stalled: false,
            doubtful: false,
            settling: None,
        }
    }

    /// The monotonic time of the last [`Self::flow`].
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The wall-clock time of stream time `at`.
    pub fn moment(&self, at: Duration) -> Moment {
        self.wall(self.origin.map_or(signed(self.elapsed), |origin| origin.saturating_add(signed(at))))
    }

    /// The wall-clock time now that the stream has reached `at`. It goes on through a stall.
    pub fn present(&self, at: Duration) -> Moment {
        let stream = self.moment(at);
        if self.stalled {
            std::cmp::max_by_key(stream, self.wall(signed(self.elapsed)), |moment| moment.time)
        } else {
            stream
        }
    }

    fn wall(&self, since_zero: SignedDuration) -> Moment {
        let time = self.wall_zero.checked_add(since_zero).unwrap_or(Timestamp::MAX);
        Moment { time, utc_offset_seconds: self.clock.offset(time).seconds() }
    }

    /// Whether the last turn found audio, and nothing that needs a second look soon.
    pub fn is_steady(&self) -> bool {
        self.origin.is_some() && self.dry_turns == 0 && self.settling.is_none() && !self.doubtful
    }

    /// Follows the wall clock.
    pub fn jump(&mut self) -> Option<Jump> {
        let (before, now, after) = (self.clock.elapsed(), self.clock.now(), self.clock.elapsed());
        // A thread that was interrupted between the readings has measured only that.
        let wall_zero =
            now.checked_sub(before).ok().filter(|_| after.saturating_sub(before) < Duration::from_millis(5))?;
        let moved = wall_zero.duration_since(self.wall_zero);
        if moved.abs() >= SignedDuration::from_millis(10) {
            self.wall_zero = wall_zero;
        }
        if moved.abs() < JUMP {
            return None;
        }
        let Some(origin) = self.origin.filter(|_| moved.is_positive()) else { return Some(Jump::Back) };
        self.origin = Some(origin - moved);
        self.inserted += moved.unsigned_abs();
        Some(Jump::Forward(moved.unsigned_abs()))
    }

    /// Judges the source by how much it has `offered`. On the `last` turn nothing can wait.
    pub fn flow(&mut self, offered: Duration, episode_open: bool, last: bool) -> Flow {
        let now = self.clock.elapsed();
        let previous = std::mem::replace(&mut self.elapsed, now);
        let dry = now.saturating_sub(self.last_audio);
        let undecided = std::mem::take(&mut self.doubtful) || self.stalled || self.settling.is_some();
        let slept_long = !undecided && now.saturating_sub(previous) > HICCUP;
        let fresh = offered.saturating_sub(std::mem::replace(&mut self.offered, offered));
        if fresh.is_zero() && self.settling.is_none() {
            self.dry_turns = self.dry_turns.saturating_add(1);
            self.stalled |= dry >= STALL && self.dry_turns >= STALL_TURNS;
            return if self.stalled { Flow::Stalled(dry) } else { Flow::Wait };
        }
        (self.last_audio, self.dry_turns) = (now, 0);
        let Some(origin) = self.origin else {
            // A microphone's first audio has just ended. A file's may hold half a minute that has not happened yet.
            let earliest = if self.pace == Pace::Any { signed(previous) } else { SignedDuration::MIN };
            (self.origin, self.stalled) = (Some((signed(now) - signed(offered)).max(earliest)), false);
            return Flow::Begin;
        };
        let lag = signed(now) - origin - signed(offered + self.inserted);
        let behind = Duration::try_from(lag).unwrap_or_default();
        if slept_long {
            // What is missing may be a pause that is over, or one that has just begun and will be made up for.
            self.last_audio -= behind.min(dry.saturating_sub(fresh));
            self.doubtful = behind > HICCUP;
        }
        // A source that is merely slow is put right between episodes, where a gap cuts nothing in two.
        let hiccup = self.pace == Pace::RealTime && (dry > HICCUP || !episode_open);
        let lost = match self.settling {
            _ if behind <= HICCUP || self.doubtful => Duration::ZERO,
            None if !self.stalled && !hiccup => Duration::ZERO,
            Some((since, _)) if !last && now < since + SETTLE => return Flow::Wait,
            Some((_, before)) if behind + SETTLE > before => behind.min(before),
            _ if last => behind,
            _ => {
                self.settling = Some((now, behind));
                return Flow::Wait;
            }
        };
        self.settling = None;
        self.inserted += lost;
        if std::mem::take(&mut self.stalled) || !lost.is_zero() {
            return Flow::Resume(lost);
        }
        let limit = signed(dry / DRIFT_ONE_IN);
        self.origin = Some(origin + lag.clamp(-limit, limit));
        Flow::Read
    }
}

fn signed(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}
