//! The "say something" check: does a voice from where the child will be stand out from the room?

use std::time::Duration;

use super::CheckResult;
use crate::monitor::Status;

/// The time to walk there and speak. The first part is left out, since it holds the tap and the phone being put down.
const LENGTH: Duration = Duration::from_secs(30);
const SETTLING: Duration = Duration::from_secs(3);
/// A voice counts if it is this far above the room, and not so faint that a cry would be lost.
const ABOVE_ROOM_DB: f32 = 10.0;
const FAINTEST_DBFS: f32 = -65.0;
/// One knock is no voice.
const LEAST_READINGS: usize = 4;

/// It takes a listening monitor's status a few times a second, with metering on.
#[derive(Debug)]
pub(super) struct DistanceCheck {
    pub result: CheckResult,
    /// The stream time of the first status, and of the last.
    seen: Option<(Duration, Duration)>,
    levels_dbfs: Vec<f32>,
}

impl DistanceCheck {
    pub fn new() -> Self {
        Self { result: CheckResult::Waiting, seen: None, levels_dbfs: Vec::new() }
    }

    /// Without a status the run is over, and the check with it.
    pub fn step(&mut self, status: Option<Status>) {
        self.result = status.map_or(CheckResult::NotHeard, |status| {
            self.take(status.at, status.level_dbfs.filter(|_| status.health.hears()))
        });
    }

    fn take(&mut self, at: Duration, level_dbfs: Option<f32>) -> CheckResult {
        let (first, last) = self.seen.unwrap_or((at, at));
        self.seen = Some((first, at));
        self.levels_dbfs.extend(level_dbfs.filter(|_| at > last && (first + SETTLING..first + LENGTH).contains(&at)));
        self.levels_dbfs.sort_by(f32::total_cmp);
        let room = self.levels_dbfs.get(self.levels_dbfs.len() / 10).copied().unwrap_or_default();
        match self.levels_dbfs.iter().filter(|&&level| level >= FAINTEST_DBFS.max(room + ABOVE_ROOM_DB)).count() {
            LEAST_READINGS.. => CheckResult::Heard,
            _ if at >= first + LENGTH => CheckResult::NotHeard,
            _ => CheckResult::Waiting,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result after 31 s in a room of that level, with these (second, level) stretches of two seconds.
    fn after(room: f32, sounds: &[(u64, f32)]) -> CheckResult {
        let mut check = DistanceCheck::new();
        let step = |third: u64| {
            let sound = sounds.iter().find(|(start, _)| (*start..start + 2).contains(&(third / 3)));
            // The session looks more often than the status changes.
            let at = Duration::from_secs(third) / 3;
            [0; 2].map(|_| check.take(at, Some(sound.map_or(room, |sound| sound.1))))[1]
        };
        (0..93).map(step).fold(CheckResult::Waiting, |_, last| last)
    }

    #[test]
    fn only_sound_that_stands_out_after_the_phone_is_put_down_is_heard() {
        assert_eq!(after(-65.0, &[(10, -48.0)]), CheckResult::Heard);
        assert_eq!(after(-65.0, &[(1, -20.0)]), CheckResult::NotHeard);
        assert_eq!(after(-40.0, &[(10, -36.0)]), CheckResult::NotHeard);
        assert_eq!(after(-88.0, &[(10, -72.0)]), CheckResult::NotHeard);
    }
}
