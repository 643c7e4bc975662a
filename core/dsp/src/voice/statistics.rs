//! The mean, standard deviation and range of each measure, for a vocalization and for a participant.

use std::ops::Range;

use super::{FRAME_SECONDS, Frame, Measure};

/// One vocalization, measured.
#[derive(Debug, Clone)]
pub struct Vocalization {
    /// The number of frames in the recording before it.
    pub first_frame: usize,
    /// One for each 10 ms.
    pub frames: Vec<Frame>,
}

impl Vocalization {
    /// Its start and end in the recording.
    pub fn seconds(&self) -> Range<f64> {
        self.first_frame as f64 * FRAME_SECONDS..(self.first_frame + self.frames.len()) as f64 * FRAME_SECONDS
    }

    /// The share of its frames that have a pitch.
    pub fn voiced_ratio(&self) -> f64 {
        self.statistics(Measure::F0).map_or(0.0, |f0| f0.count as f64 / self.frames.len() as f64)
    }

    /// Over the frames that have the measure, if any has.
    pub fn statistics(&self, measure: Measure) -> Option<Statistics> {
        Statistics::of(&self.frames.iter().filter_map(|frame| frame.get(measure)).map(f64::from).collect::<Vec<_>>())
    }
}

/// One of the paper's three. Its feature sets FC1 to FC3 take the first one, two or three.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statistic {
    /// The arithmetic mean.
    Mean,
    /// The sample standard deviation.
    Sd,
    /// The highest value less the lowest.
    Range,
}

impl Statistic {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::Mean, Self::Sd, Self::Range];

    /// What it adds to a measure's name.
    pub fn suffix(self) -> &'static str {
        ["_mean", "_sd", "_range"][self as usize]
    }
}

/// A description of one or more values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Statistics {
    /// How many there are.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation; a single value has none.
    pub sd: Option<f64>,
    /// Their range; a single value has none.
    pub range: Option<f64>,
}

impl Statistics {
    /// Of `values`, if there are any.
    pub fn of(values: &[f64]) -> Option<Self> {
        let (low, high) = (values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?);
        let count = values.len();
        let mean = values.iter().sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let several = count > 1;
        let sd = several.then(|| (squares / (count - 1) as f64).sqrt());
        Some(Self { count, mean, sd, range: several.then_some(high - low) })
    }

    /// One of the three.
    #[doc(hidden)]
    pub fn get(&self, statistic: Statistic) -> Option<f64> {
        [Some(self.mean), self.sd, self.range][statistic as usize]
    }
}

/// One number that describes a participant.
#[derive(Debug, Clone, PartialEq)]
pub struct Feature {
    /// Such as `f0_range`.
    pub name: String,
    /// Which statistic it is.
    pub statistic: Statistic,
    /// Missing if no vocalization has it.
    pub value: Option<f64>,
}

/// Sums up one participant's vocalizations, without keeping them.
#[derive(Debug, Clone)]
pub struct Participant {
    /// For each measure and statistic, the weighted sum and the sum of the weights.
    sums: [[(f64, f64); 3]; Measure::ALL.len()],
    voiced_ratios: Vec<f64>,
}

impl Default for Participant {
    fn default() -> Self {
        Self { sums: [[(0.0, 0.0); 3]; Measure::ALL.len()], voiced_ratios: Vec::new() }
    }
}

impl Participant {
    /// Each statistic counts by the frames that it rests on, so that a blip does not weigh as much as a long call.
    pub fn add(&mut self, vocalization: &Vocalization) {
        for (sums, measure) in self.sums.iter_mut().zip(Measure::ALL) {
            let Some(statistics) = vocalization.statistics(measure) else { continue };
            for ((sum, weight), statistic) in sums.iter_mut().zip(Statistic::ALL) {
                if let Some(value) = statistics.get(statistic) {
                    (*sum, *weight) = (*sum + value * statistics.count as f64, *weight + statistics.count as f64);
                }
            }
        }
        self.voiced_ratios.push(vocalization.voiced_ratio());
    }

    /// The average of each statistic over the vocalizations: all means, then all standard deviations, then all ranges.
    /// The voiced ratio has one value for each vocalization, so its statistics are of those values.
    pub fn features(&self) -> Vec<Feature> {
        let voiced = Statistics::of(&self.voiced_ratios);
        let of = |statistic: Statistic| {
            let average = move |(sums, measure): (&[(f64, f64); 3], Measure)| {
                let (sum, weight) = sums[statistic as usize];
                (measure.name(), (weight > 0.0).then(|| sum / weight))
            };
            let voiced = ("voiced_ratio".to_owned(), voiced.and_then(|voiced| voiced.get(statistic)));
            let values = self.sums.iter().zip(Measure::ALL).map(average).chain([voiced]);
            values.map(move |(name, value)| Feature { name: name + statistic.suffix(), statistic, value })
        };
        Statistic::ALL.into_iter().flat_map(of).collect()
    }
}
