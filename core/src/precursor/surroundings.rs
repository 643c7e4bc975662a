//! Follows the level and the class of each second, in memory only.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::{Ambient, LevelBefore, Sounds};
use crate::episode::{DetectorEvent, Episode, Score};
use crate::sound::SoundClass;

/// The usual is taken from this many minutes.
const USUAL_MINUTES: u64 = 30;
/// A minute has a level if this many of its seconds were heard.
const LEAST_SECONDS: usize = 3;
/// A muted input, even with dither, is no louder.
const MUTED_DBFS: f32 = -90.0;
/// A second may hold the child's own protest if the score reaches this, which is well below an episode's 0.5.
const DOUBTFUL_SCORE: f32 = 0.2;

/// Sounds are looked for in this many seconds before an incident or a control minute, of which half must be heard.
const WINDOW_SECONDS: u64 = 120;
/// A minute is near an episode from this long before its start, which is traced back by a few seconds, until this long
/// after its end.
pub(crate) const NEAR_BEFORE_MS: i64 = NEAR_AFTER_MS + 3_000;
pub(crate) const NEAR_AFTER_MS: i64 = WINDOW_SECONDS as i64 * 1000;
/// A sound has begun if it fills enough of this many seconds.
const LATELY_SECONDS: u64 = 30;
/// A second is louder if it is this far above the median of the last half hour.
const LOUDER_DB: f32 = 8.0;
/// It is steady if its 40 ms levels vary by less than this, and it is this far above the quietest tenth of that time.
const STEADY_DEVIATION_DB: f32 = 2.0;
const STEADY_ABOVE_DB: f32 = 10.0;

#[derive(Debug, Clone, Copy, Default)]
struct Second {
    number: u64,
    steps: f32,
    energy: f32,
    /// The sums of its steps' levels, and of their squares.
    sum_db: f64,
    sum_squares: f64,
    class: Option<SoundClass>,
    /// It may hold the child's own protest, whether or not that made an episode.
    own: bool,
    in_episode: bool,
}

impl Second {
    fn level_dbfs(&self) -> f32 {
        10.0 * (self.energy / self.steps).log10()
    }

    fn is_steady(&self) -> bool {
        let mean = self.sum_db / f64::from(self.steps);
        self.sum_squares / f64::from(self.steps) - mean * mean < f64::from(STEADY_DEVIATION_DB).powi(2)
    }

    /// `quiet_dbfs` and `usual_dbfs` are those of the last half hour.
    fn holds(&self, sound: Ambient, quiet_dbfs: f32, usual_dbfs: f32) -> bool {
        let class = match sound {
            Ambient::Louder => return self.level_dbfs() >= usual_dbfs + LOUDER_DB,
            // The default model cannot name an appliance, but a motor's level gives it away.
            Ambient::Appliance if self.class.is_none() => {
                return self.is_steady() && self.level_dbfs() >= quiet_dbfs + STEADY_ABOVE_DB;
            }
            Ambient::Appliance => SoundClass::Appliance,
            Ambient::Speech => SoundClass::Speech,
            Ambient::Children => SoundClass::Children,
            Ambient::Laughter => SoundClass::Laughter,
            Ambient::Music => SoundClass::Music,
            Ambient::Dog => SoundClass::Dog,
            Ambient::Cat => SoundClass::Cat,
            Ambient::Alarm => SoundClass::Alarm,
            Ambient::Clatter => SoundClass::Clatter,
            Ambient::Traffic => SoundClass::Traffic,
        };
        self.class == Some(class)
    }
}

/// How many seconds of a window a sound must fill. A few unnoticed screams must not pass for loud surroundings.
fn least_seconds(sound: Ambient, window_seconds: u64) -> usize {
    match sound {
        Ambient::Louder => 30.min(window_seconds as usize * 2 / 3),
        Ambient::Dog | Ambient::Alarm => 4,
        _ => 10,
    }
}

/// A listened minute, with which incidents can be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ControlMinute {
    /// Its stream time.
    pub at: Duration,
    /// The sounds before it.
    pub sounds: Sounds,
    /// An episode that was not unsure is near it. It then counts only if that was not the child's protest.
    pub is_near_episode: bool,
}

/// The last half hour, a second at a time. It holds nothing from which sound could be rebuilt.
#[derive(Debug, Default)]
pub struct Surroundings {
    seconds: VecDeque<Second>,
    /// The last minute that has been judged for the control.
    judged_minute: u64,
}

impl Surroundings {
    /// Takes each of a detector's events, in order.
    pub fn push(&mut self, event: &DetectorEvent) {
        match event {
            DetectorEvent::Score(score) if score.level_dbfs > MUTED_DBFS => self.push_step(score),
            DetectorEvent::Sound(report) => {
                let number = ((report.start + report.end) / 2).as_secs();
                if let Some(second) = self.seconds.iter_mut().rev().take(4).find(|second| second.number == number) {
                    second.class = report.class.or(second.class);
                    second.own |= report.class.is_some_and(|class| class.protest_kind().is_some());
                }
            }
            DetectorEvent::EpisodeEnded { episode, .. } if !episode.believed => {
                let places = self.places(episode.start.as_secs()..episode.end.as_secs() + 1);
                self.seconds.range_mut(places).for_each(|second| second.in_episode = false);
            }
            _ => {}
        }
    }

    /// The level of each second of an episode, or [`i8::MIN`] for one that is not known.
    pub fn levels_during(&self, episode: &Episode) -> Vec<i8> {
        let numbers = episode.start.as_secs()..episode.end.saturating_sub(Duration::from_nanos(1)).as_secs() + 1;
        let mut levels = vec![i8::MIN; numbers.end.saturating_sub(numbers.start) as usize];
        for second in self.seconds.range(self.places(numbers.start..numbers.end.max(numbers.start))) {
            levels[(second.number - numbers.start) as usize] = second.level_dbfs().round() as i8;
        }
        levels
    }

    /// The level before an episode that has just been announced. `None` if too little was heard.
    pub fn level_before(&self, start: Duration) -> Option<LevelBefore> {
        let end = last_second_before(start);
        // A quantile and not a mean, which one unnoticed scream would outweigh.
        let minute = |ago: u64| {
            let levels = self.levels(end.saturating_sub(60 * (ago + 1))..end.saturating_sub(60 * ago));
            (levels.len() >= LEAST_SECONDS).then(|| levels[levels.len() * 2 / 3])
        };
        let level_dbfs = minute(0)?;
        let mut earlier: Vec<f32> = (1..=USUAL_MINUTES).filter_map(minute).collect();
        earlier.sort_by(f32::total_cmp);
        let usual = earlier.get(earlier.len().saturating_sub(1) / 2);
        Some(LevelBefore { level_dbfs, rise_db: usual.map(|usual| level_dbfs - usual) })
    }

    /// The sounds of the two minutes before such an episode.
    pub fn sounds_before(&self, start: Duration) -> Option<Sounds> {
        self.sounds(last_second_before(start), WINDOW_SECONDS)
    }

    /// The sounds of the last half minute.
    pub fn sounds_lately(&self) -> Option<Sounds> {
        self.sounds(self.seconds.back()?.number, LATELY_SECONDS)
    }

    /// The next minute of the control, once it is known whether an episode followed it.
    pub fn next_control_minute(&mut self) -> Option<ControlMinute> {
        let (first, last) = (self.seconds.front()?.number, self.seconds.back()?.number);
        self.judged_minute = self.judged_minute.max(first / 60);
        // An episode's start is traced back by a few seconds, so that long must have passed too.
        while (self.judged_minute + 1) * 60 + WINDOW_SECONDS + 3 <= last {
            self.judged_minute += 1;
            let at = self.judged_minute * 60;
            let near = at.saturating_sub(WINDOW_SECONDS)..at + WINDOW_SECONDS + 3;
            let was_followed_up = self.places(at..at + WINDOW_SECONDS).len() as u64 >= WINDOW_SECONDS * 5 / 6;
            if was_followed_up && let Some(sounds) = self.sounds(at, WINDOW_SECONDS) {
                let is_near_episode = self.seconds.range(self.places(near)).any(|second| second.in_episode);
                return Some(ControlMinute { at: Duration::from_secs(at), sounds, is_near_episode });
            }
        }
        None
    }

    fn push_step(&mut self, score: &Score) {
        // `at` is the end of the step, which for a second's last step is the start of the next second.
        let number = score.at.saturating_sub(Duration::from_nanos(1)).as_secs();
        if self.seconds.back().is_none_or(|last| last.number != number) {
            while self.seconds.pop_front_if(|first| first.number + (USUAL_MINUTES + 3) * 60 < number).is_some() {}
            self.seconds.push_back(Second { number, ..Second::default() });
        }
        if let Some(second) = self.seconds.back_mut() {
            second.steps += 1.0;
            second.energy += 10_f32.powf(score.level_dbfs / 10.0);
            second.sum_db += f64::from(score.level_dbfs);
            second.sum_squares += f64::from(score.level_dbfs).powi(2);
            second.in_episode |= score.protest;
            second.own |= score.protest || score.score >= DOUBTFUL_SCORE || score.cnn >= 0.5;
        }
    }

    fn sounds(&self, end: u64, window_seconds: u64) -> Option<Sounds> {
        let window = end.saturating_sub(window_seconds)..end;
        let usual = self.levels(end.saturating_sub(60 * USUAL_MINUTES)..end);
        if usual.is_empty() || (self.places(window.clone()).len() as u64) < window_seconds / 2 {
            return None;
        }
        let (quiet_dbfs, usual_dbfs) = (usual[usual.len() / 10], usual[usual.len() / 2]);
        let fills = |&sound: &Ambient| {
            let seconds = self.others(window.clone()).filter(|second| second.holds(sound, quiet_dbfs, usual_dbfs));
            seconds.count() >= least_seconds(sound, window_seconds)
        };
        Some(Ambient::ALL.into_iter().filter(fills).collect())
    }

    /// The levels of [`Self::others`], from the lowest up.
    fn levels(&self, numbers: Range<u64>) -> Vec<f32> {
        let mut levels: Vec<f32> = self.others(numbers).map(Second::level_dbfs).collect();
        levels.sort_unstable_by(f32::total_cmp);
        levels
    }

    /// The seconds that neither may hold the child's own protest nor lie next to one that may.
    fn others(&self, numbers: Range<u64>) -> impl Iterator<Item = &Second> {
        let is_own = |place: usize| self.seconds.get(place).is_some_and(|second| second.own);
        let places = self.places(numbers).filter(move |&place| !(place.saturating_sub(1)..=place + 1).any(is_own));
        places.map(|place| &self.seconds[place])
    }

    fn places(&self, numbers: Range<u64>) -> Range<usize> {
        let place = |number| self.seconds.partition_point(|second| second.number < number);
        place(numbers.start)..place(numbers.end)
    }
}

/// A start is placed a little after the first sound of the cry.
fn last_second_before(start: Duration) -> u64 {
    start.saturating_sub(Duration::from_millis(500)).as_secs()
}
