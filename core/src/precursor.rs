//! The sound level before an episode.
//!
//! What matters is the surroundings, so seconds that hold protest are left out, as are gaps and digital silence.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::episode::Score;

/// The usual is the median level of this many minutes before the last one.
const USUAL_MINUTES: u64 = 30;
/// A minute has a level if this many of its seconds were heard.
const LEAST_SECONDS: usize = 3;
/// Below the quietest sound that 16 bits can hold.
const DIGITAL_SILENCE_DBFS: f32 = -99.0;

/// How loud it was before an episode began.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LevelBefore {
    /// The energy-mean level of what was heard in the minute before the start.
    pub level_dbfs: f32,
    /// How far that lay above the recent usual; negative if below. `None` until a usual is known.
    pub rise_db: Option<f32>,
}

#[derive(Debug, Clone, Copy)]
struct Second {
    number: u64,
    energy: f64,
    steps: u32,
    protest: bool,
}

/// The level of each second of the last half hour. It holds nothing from which sound could be rebuilt.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct LevelHistory {
    seconds: VecDeque<Second>,
}

impl LevelHistory {
    /// Takes each score, in order.
    pub fn push(&mut self, score: &Score) {
        if score.level_dbfs <= DIGITAL_SILENCE_DBFS {
            return;
        }
        // `at` is the end of the step, which for a second's last step is the start of the next second.
        let number = score.at.saturating_sub(Duration::from_nanos(1)).as_secs();
        if self.seconds.back().is_none_or(|last| last.number != number) {
            while self.seconds.pop_front_if(|first| first.number + (USUAL_MINUTES + 2) * 60 < number).is_some() {}
            self.seconds.push_back(Second { number, energy: 0.0, steps: 0, protest: false });
        }
        if let Some(second) = self.seconds.back_mut() {
            second.energy += 10_f64.powf(f64::from(score.level_dbfs) / 10.0);
            second.steps += 1;
            second.protest |= score.protest;
        }
    }

    /// The level before an episode that has just been announced. `None` if too little was heard.
    pub fn before(&self, start: Duration) -> Option<LevelBefore> {
        // A start is placed a little after the first sound of the cry, which would outweigh a quiet minute.
        let end = start.saturating_sub(Duration::from_millis(500)).as_secs();
        let minute = |ago: u64| self.level_dbfs(end.saturating_sub(60 * (ago + 1))..end.saturating_sub(60 * ago));
        let level_dbfs = minute(0)?;
        let mut earlier: Vec<f32> = (1..=USUAL_MINUTES).filter_map(minute).collect();
        earlier.sort_by(f32::total_cmp);
        let usual = earlier.get(earlier.len().saturating_sub(1) / 2);
        Some(LevelBefore { level_dbfs, rise_db: usual.map(|usual| level_dbfs - usual) })
    }

    fn level_dbfs(&self, numbers: Range<u64>) -> Option<f32> {
        let index = |number| self.seconds.partition_point(|second| second.number < number);
        let heard = self.seconds.range(index(numbers.start)..index(numbers.end)).filter(|second| !second.protest);
        let (count, energy, steps) = heard.fold((0, 0.0, 0), |sum, s| (sum.0 + 1, sum.1 + s.energy, sum.2 + s.steps));
        (count >= LEAST_SECONDS).then(|| (10.0 * (energy / f64::from(steps)).log10()) as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What came before the end of runs of (seconds, level, protest), to a tenth of a decibel.
    fn before(runs: &[(usize, f32, bool)]) -> Option<(f32, Option<f32>)> {
        let (mut history, mut at) = (LevelHistory::default(), Duration::ZERO);
        for &(_, level_dbfs, protest) in runs.iter().flat_map(|run| std::iter::repeat_n(run, run.0 * 25)) {
            at += Duration::from_millis(40);
            history.push(&Score { at, level_dbfs, cnn: 0.0, gmm: 0.0, score: 0.0, protest, evidence: 0.0, kind: None });
        }
        assert!(history.seconds.len() < 2000);
        let round = |db: f32| (db * 10.0).round() / 10.0;
        let before = history.before(at + Duration::from_millis(500))?;
        Some((round(before.level_dbfs), before.rise_db.map(round)))
    }

    #[test]
    fn rise_is_measured_against_the_recent_usual() {
        let day = [(7200, -20.0, false), (1500, -50.0, false), (300, -10.0, false), (60, -35.0, false)];
        assert_eq!(before(&day), Some((-35.0, Some(15.0))));
    }

    #[test]
    fn level_is_a_mean_of_energy() {
        assert_eq!(before(&[(54, -90.0, false), (6, -20.0, false)]), Some((-30.0, None)));
    }

    #[test]
    fn protest_and_digital_silence_are_not_the_surroundings() {
        assert_eq!(before(&[(20, -40.0, false), (20, -5.0, true), (20, -100.0, false)]), Some((-40.0, None)));
        assert_eq!(before(&[(600, -40.0, false), (58, -100.0, false), (2, -40.0, false)]), None);
    }
}
