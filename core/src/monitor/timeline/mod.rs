//! The monitor's one account of time. It compares the stream with the real clocks to find stalls and what they lost,
//! and gives the three times that the pipeline uses:
//!
//! | Time | Counts | Used for |
//! | --- | --- | --- |
//! | Stream | Samples and gaps | Episodes and events |
//! | Timer | The same, and it goes on through a stall | The alert policy |
//! | Wall clock | Stream time from the first sample's moment | The journal and people |
//!
//! Audio that comes late is not lost. What a stall lost is how far the stream is still behind real time once the
//! backlog has come in, so a source that runs ahead, as a file does, loses nothing by pausing.

mod speed;

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use self::speed::Speed;
use crate::clock::Now;
use crate::health::Health;
use crate::ring::Pace;
use crate::{Clock, Moment};

/// No audio for this long is a stall.
const STALL: Duration = Duration::from_secs(2);
/// It must also be missing at this many ticks, since the worker may have been frozen along with the source.
const STALL_TICKS: u32 = 3;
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
    /// Read it: this is the first audio. It may end a stall that lasted until this moment.
    Begin { stalled_until: Option<Moment> },
    /// Read it.
    Read,
    /// Read it, after a gap of this length, which may be zero for a stall.
    Resume(Duration, Cause),
    /// Leave it until the next tick.
    Wait,
    /// No audio has come for too long. Close what is open, and call [`Timeline::stall`].
    Stall,
}

/// Why the stream fell behind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The source gave nothing for this long, while the worker ran.
    Stall(Duration),
    /// The worker did not run either.
    Freeze,
    /// The source dropped some audio.
    Loss,
}

/// The wall clock has jumped.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Jump {
    /// Sleep looks the same, so the stream has a gap of this length.
    Forward(Duration),
    Back,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    /// The last tick found audio, on time.
    Flowing,
    /// This many ticks in a row found none.
    Dry(u32),
    /// None has come for this long.
    Stalled(Duration),
    /// After a long sleep the stream was behind. That may be a pause that is over, or one that has just begun and
    /// will be made up for, so the next tick decides.
    Doubtful { frozen: bool },
    /// The stream was `behind` at `since`, and a backlog may still be coming in.
    CatchingUp { since: Duration, behind: Duration, cause: Cause },
}

pub(super) struct Timeline {
    clock: Arc<dyn Clock>,
    pace: Pace,
    state: State,
    /// The monotonic time of this tick, and of the last that found audio.
    tick: Duration,
    last_audio: Duration,
    /// The wall-clock time of monotonic zero.
    wall_zero: Timestamp,
    /// The monotonic time of stream time zero, once audio has come.
    origin: Option<SignedDuration>,
    /// What the writer has offered, and the gaps found here. Their sum is the end of the stream.
    offered: Duration,
    inserted: Duration,
    /// The stream time of the latest decision.
    at: Duration,
    /// How far timer time is ahead of stream time: what past stalls lasted beyond the gaps that they left.
    timer_lead: Duration,
    speed: Speed,
}

impl Timeline {
    pub fn new(clock: Arc<dyn Clock>, pace: Pace) -> Self {
        let (tick, now) = (clock.elapsed(), clock.now());
        Self {
            clock,
            pace,
            state: State::Dry(0),
            tick,
            last_audio: tick,
            wall_zero: now.checked_sub(tick).unwrap_or(now),
            origin: None,
            offered: Duration::ZERO,
            inserted: Duration::ZERO,
            at: Duration::ZERO,
            timer_lead: Duration::ZERO,
            speed: Speed::default(),
        }
    }

    /// The stream time of the latest decision.
    pub fn at(&self) -> Duration {
        self.at
    }

    /// A decision has been made at stream time `at`.
    pub fn advance_to(&mut self, at: Duration) {
        self.at = self.at.max(at);
    }

    /// The timer time and the wall-clock time of the latest decision.
    pub fn now(&self) -> Now {
        let moment = self.present(self.at);
        Now { elapsed: self.timer(), time: moment.time, offset: moment.offset() }
    }

    pub fn timer(&self) -> Duration {
        self.at + self.timer_lead + self.stalled_for().unwrap_or_default()
    }

    /// The real clocks at the last tick.
    pub fn real_now(&self) -> Now {
        let moment = self.wall(signed(self.tick));
        Now { elapsed: self.tick, time: moment.time, offset: moment.offset() }
    }

    /// The wall-clock time of stream time `at`.
    pub fn moment(&self, at: Duration) -> Moment {
        self.wall(self.origin.map_or(signed(self.tick), |origin| origin.saturating_add(signed(at))))
    }

    /// The wall-clock time now that the stream has reached `at`. It goes on through a stall.
    pub fn present(&self, at: Duration) -> Moment {
        match self.stalled_for() {
            Some(_) => std::cmp::max_by_key(self.moment(at), self.wall(signed(self.tick)), |moment| moment.time),
            None => self.moment(at),
        }
    }

    pub fn stalled_for(&self) -> Option<Duration> {
        match self.state {
            State::Stalled(length) | State::CatchingUp { cause: Cause::Stall(length), .. } => Some(length),
            _ => None,
        }
    }

    /// Whether the last tick found audio, and nothing that needs a second look soon.
    pub fn is_steady(&self) -> bool {
        self.state == State::Flowing
    }

    pub fn wrong_speed(&self) -> Option<Health> {
        self.speed.fault()
    }

    /// Whether the source is a recording, which may end, and not a live one, which should not.
    pub fn is_recording(&self) -> bool {
        self.speed.was_rushing() && self.lag().is_negative()
    }

    /// How far stream time `at` lies in the future. A microphone's never does.
    pub fn lead(&self, at: Duration) -> Duration {
        let lead = self.moment(at).time.duration_since(self.wall(signed(self.clock.elapsed())).time);
        Duration::try_from(lead).ok().filter(|_| self.pace == Pace::Any).unwrap_or_default()
    }

    /// Begins a stall, or extends it to this tick.
    pub fn stall(&mut self) {
        self.state = State::Stalled(self.tick.saturating_sub(self.last_audio));
    }

    /// The host reported this stall as a gap. Subtracts it, so that timers do not count it twice.
    pub fn stall_was_declared(&mut self, lost: Duration) {
        self.timer_lead = self.timer_lead.saturating_sub(lost);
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

    /// Judges the source by how much it has `offered`. At the `last` tick nothing can wait.
    pub fn tick(&mut self, offered: Duration, episode_open: bool, last: bool) -> Flow {
        let previous = std::mem::replace(&mut self.tick, self.clock.elapsed());
        let fresh = offered.saturating_sub(std::mem::replace(&mut self.offered, offered));
        let (slept, dry) = (self.tick.saturating_sub(previous), self.tick.saturating_sub(self.last_audio));
        if fresh.is_zero() && !matches!(self.state, State::CatchingUp { .. }) {
            return self.without_audio(dry);
        }
        self.last_audio = self.tick;
        self.speed.push(self.tick, slept, fresh);
        if self.origin.is_none() {
            return self.begin(previous);
        }
        let behind = Duration::try_from(self.lag()).unwrap_or_default();
        let cause = match self.state {
            State::CatchingUp { since, .. } if behind > HICCUP && !last && self.tick < since + SETTLE => {
                return Flow::Wait;
            }
            State::CatchingUp { behind: before, cause, .. } if behind > HICCUP && behind + SETTLE > before => {
                return self.resume(behind.min(before), cause);
            }
            State::CatchingUp { cause, .. } => cause,
            State::Stalled(length) => Cause::Stall(length),
            State::Flowing | State::Dry(_) if slept > HICCUP => {
                self.last_audio -= behind.min(dry.saturating_sub(fresh));
                let doubtful = State::Doubtful { frozen: slept >= STALL };
                return self.read(dry, if behind > HICCUP { doubtful } else { State::Flowing });
            }
            State::Doubtful { frozen: true } => Cause::Freeze,
            _ if dry >= STALL => Cause::Freeze,
            _ if self.has_lost_audio(behind, dry, episode_open) => Cause::Loss,
            _ => return self.read(dry, State::Flowing),
        };
        match cause {
            Cause::Stall(_) if behind <= HICCUP => self.resume(Duration::ZERO, cause),
            _ if behind <= HICCUP => self.read(dry, State::Flowing),
            _ if last => self.resume(behind, cause),
            _ => {
                self.state = State::CatchingUp { since: self.tick, behind, cause };
                Flow::Wait
            }
        }
    }

    /// A source that is merely slow is put right between episodes, where a gap cuts nothing in two. A pipe's audio
    /// comes less evenly than a microphone's.
    fn has_lost_audio(&self, behind: Duration, dry: Duration, episode_open: bool) -> bool {
        match self.pace {
            Pace::RealTime => dry > HICCUP || !episode_open,
            Pace::Any => behind >= STALL && !episode_open,
        }
    }

    fn without_audio(&mut self, dry: Duration) -> Flow {
        let ticks = match self.state {
            State::Stalled(_) => return Flow::Stall,
            State::Dry(ticks) => ticks.saturating_add(1),
            _ => 1,
        };
        self.state = State::Dry(ticks);
        if dry >= STALL && ticks >= STALL_TICKS { Flow::Stall } else { Flow::Wait }
    }

    fn begin(&mut self, previous_tick: Duration) -> Flow {
        // A microphone's first audio has just ended. A file's may hold half a minute that has not happened yet.
        let earliest = if self.pace == Pace::Any { signed(previous_tick) } else { SignedDuration::MIN };
        self.origin = Some((signed(self.tick) - signed(self.offered)).max(earliest));
        let stall = self.stalled_for();
        self.timer_lead += stall.unwrap_or_default();
        self.state = State::Flowing;
        Flow::Begin { stalled_until: stall.map(|_| self.moment(Duration::ZERO)) }
    }

    fn read(&mut self, dry: Duration, next: State) -> Flow {
        // A microphone whose format is wrong must not take the journal's times into the future.
        let runs_away = self.pace == Pace::RealTime && self.speed.fault() == Some(Health::TooFast);
        let limit = if runs_away { SignedDuration::MAX } else { signed(dry / DRIFT_ONE_IN) };
        self.origin = self.origin.map(|origin| origin + self.lag().clamp(-limit, limit));
        self.state = next;
        Flow::Read
    }

    fn resume(&mut self, lost: Duration, cause: Cause) -> Flow {
        if let Cause::Stall(length) = cause {
            self.timer_lead += length.saturating_sub(lost);
        }
        self.inserted += lost;
        self.state = State::Flowing;
        Flow::Resume(lost, cause)
    }

    /// How far the end of the stream is behind real time.
    fn lag(&self) -> SignedDuration {
        let origin = self.origin.unwrap_or(signed(self.tick));
        signed(self.tick) - origin - signed(self.offered + self.inserted)
    }

    fn wall(&self, since_zero: SignedDuration) -> Moment {
        let time = self.wall_zero.checked_add(since_zero).unwrap_or(Timestamp::MAX);
        Moment { time, utc_offset_seconds: self.clock.offset(time).seconds() }
    }
}

fn signed(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}
