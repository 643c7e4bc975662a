//! A day-long recording in figures: who was heard for how long, and how often a child and an adult took turns.

use std::ops::Range;

use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorEvent, Model, Sensitivity};

use super::cut::Surveyed;
use super::types::{ByType, VoiceType};
use super::{Cell, CellType, VoiceError};
use crate::Meter;

/// A child and an adult take a turn if one follows the other within this time, as LENA counts them.
const TURN_SECONDS: f64 = 5.0;

/// Those that [`Period::cells`] fills.
pub(super) const COLUMNS: [(&str, CellType); 8] = [
    ("start", CellType::Double),
    ("duration_s", CellType::Double),
    ("child_vocalizations", CellType::Int64),
    ("child_s", CellType::Double),
    ("crying_s", CellType::Double),
    ("adult_s", CellType::Double),
    ("media_s", CellType::Double),
    ("turns", CellType::Int64),
];

/// An hour, or a whole recording. A vocalization or a turn counts where it begins, and seconds where they lie.
#[derive(Debug, Default)]
pub(super) struct Period {
    pub span: Range<f64>,
    child_vocalizations: usize,
    seconds: ByType<f64>,
    crying_seconds: f64,
    turns: usize,
}

impl Period {
    pub fn cells(&self) -> [Cell; COLUMNS.len()] {
        let [child, adult, media, _] = self.seconds;
        let seconds = [self.span.start, self.span.end - self.span.start, child, self.crying_seconds, adult, media];
        let [start, duration, child, crying, adult, media] = seconds.map(|seconds| Cell::Seconds(seconds, 2));
        let [vocalizations, turns] = [self.child_vocalizations, self.turns].map(|count| Cell::Count(Some(count)));
        [start, duration, vocalizations, child, crying, adult, media, turns]
    }

    fn overlap(&self, seconds: &Range<f64>) -> f64 {
        (seconds.end.min(self.span.end) - seconds.start.max(self.span.start)).max(0.0)
    }
}

/// The periods of a recording, of `length` seconds each but for the last.
pub(super) fn periods(recording: &Surveyed, length: f64, meter: &mut Meter) -> Result<Vec<Period>, VoiceError> {
    let starts = (0..).map(|index| f64::from(index) * length).take_while(|start| *start < recording.seconds.max(1e-9));
    let period = |start: f64| Period { span: start..recording.seconds.min(start + length), ..Period::default() };
    let (mut periods, mut turns) = (starts.map(period).collect::<Vec<_>>(), Turns::default());
    let mut detector = Detector::new(&Model::embedded(), Sensitivity::default(), SAMPLE_RATE)?;
    let (mut events, mut outcome) = (Vec::new(), Ok(()));
    let hear = |samples: &[f32]| {
        let known = events.len();
        outcome = std::mem::replace(&mut outcome, Ok(())).and(detector.push(samples, &mut events));
        events.extract_if(known.., |event| !matches!(event, DetectorEvent::EpisodeEnded { .. })).for_each(drop);
    };
    recording.cut(meter, hear, |_, excerpt, typed| {
        let seconds = excerpt.seconds();
        let is_turn = turns.completes(typed.voice, &seconds);
        for period in &mut periods {
            let begins = period.span.contains(&seconds.start);
            period.seconds[typed.voice as usize] += period.overlap(&seconds);
            period.child_vocalizations += usize::from(begins && typed.voice == VoiceType::Child);
            period.turns += usize::from(begins && is_turn);
        }
    })?;
    outcome?;
    detector.finish(&mut events);
    for episode in events.into_iter().filter_map(DetectorEvent::into_ended).filter(|episode| episode.believed) {
        let seconds = episode.start.as_secs_f64()..episode.end.as_secs_f64();
        periods.iter_mut().for_each(|period| period.crying_seconds += period.overlap(&seconds));
    }
    Ok(periods)
}

/// Who spoke last and until when, unless that was the answer of a turn.
#[derive(Default)]
struct Turns {
    opener: Option<(VoiceType, f64)>,
}

impl Turns {
    /// Whether this vocalization answers the other side. An answer opens no turn of its own.
    fn completes(&mut self, voice: VoiceType, seconds: &Range<f64>) -> bool {
        if !matches!(voice, VoiceType::Child | VoiceType::Adult) {
            return false;
        }
        let answers = self.opener.is_some_and(|(opener, end)| opener != voice && seconds.start - end <= TURN_SECONDS);
        self.opener = (!answers).then_some((voice, seconds.end));
        answers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_is_a_child_and_an_adult_within_five_seconds_and_no_sound_is_in_two() {
        use VoiceType::{Adult, Child, Media};
        let count = |heard: &[(VoiceType, f64)]| {
            let mut turns = Turns::default();
            heard.iter().filter(|(voice, start)| turns.completes(*voice, &(*start..start + 1.0))).count()
        };
        assert_eq!(count(&[(Child, 0.0), (Adult, 2.0), (Child, 4.0)]), 1);
        assert_eq!(count(&[(Adult, 0.0), (Adult, 2.0), (Media, 4.0), (Child, 8.0), (Adult, 10.0), (Child, 12.0)]), 2);
        assert_eq!(count(&[(Child, 0.0), (Adult, 6.5), (Media, 8.0), (Child, 13.0), (Child, 15.0)]), 0);
    }
}
