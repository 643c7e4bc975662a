//! A classifier fitted on a whole cohort, as a JSON file that can be applied to new recordings.

use std::path::Path;

use heedful::voice::Participant;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::cohort::{Cohort, FeatureSet};
use super::figures::Figures;
use super::machine::{Classifier, Machine, Scale};
use super::report::{NOTICE, Report};
use super::validation::examples;
use crate::provenance::Provenance;
use crate::seeded;
use crate::sheet::{TextError, TextFile};
use crate::voice::{Analysis, Recording};

const FORMAT: &str = "heedful-study-classifier";
const VERSION: u64 = 1;

/// A voice this many standard deviations from the participants' mean pitch is unlike theirs.
const FARTHEST_PITCH: f64 = 3.5;
/// So is one that is this many octaves from it. A few shrill participants make the deviation so wide that no pitch is low enough.
const FARTHEST_OCTAVES: f64 = 0.75;
/// So is one that lies further out, over all features, than this many times the distance of nine in ten participants.
const FARTHEST: f64 = 1.25;

/// Where a new voice lies among a study's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    /// Above zero if it is more like the positive group. Absent if it is unlike the study's participants.
    pub score: Option<f64>,
    /// Its distance from their mean, where 1 is as far as a voice like theirs may lie.
    pub distance: f64,
}

/// It holds participants' scaled features, but no names and no audio.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    format: String,
    version: u64,
    notice: String,
    /// That of its study. The first release wrote none.
    provenance: Option<String>,
    /// Its kind.
    pub classifier: Classifier,
    /// The other label, and the positive one.
    pub labels: [String; 2],
    /// What cross-validation found for this kind and these features.
    pub validated: Figures,
    /// How its recordings were analysed, and so how new ones must be.
    pub analysis: Analysis,
    features: Vec<String>,
    machine: Machine,
}

impl Saved {
    /// `report` is that of `cohort`. Absent if it has no such features.
    pub fn fit(
        report: &Report,
        cohort: &Cohort,
        analysis: &Analysis,
        choice: (Classifier, FeatureSet),
        with_level: bool,
    ) -> Option<Self> {
        let (classifier, set) = choice;
        let results = if with_level { &report.results } else { &report.results_without_level };
        let columns = cohort.columns(set, with_level);
        // The sets lie one within the next, so the number of features names one even where the report has merged two.
        let validated = results.iter().find(|row| (row.classifier, row.features) == (classifier, columns.len()))?;
        let examples = examples(cohort, &columns, &cohort.positives());
        Some(Self {
            format: FORMAT.into(),
            version: VERSION,
            notice: NOTICE.into(),
            provenance: Some(report.provenance.clone()),
            classifier,
            labels: cohort.groups.clone().map(|group| group.label),
            validated: validated.figures.clone(),
            analysis: analysis.clone(),
            features: columns.iter().map(|column| cohort.features[*column].clone()).collect(),
            machine: Machine::fit(
                classifier,
                &examples.iter().collect::<Vec<_>>(),
                &mut seeded(report.seed, "saved", 0),
            ),
        })
    }

    /// Reads a classifier whose features Heedful can measure.
    pub fn read(path: &Path) -> Result<Self, TextError> {
        Self::parse(&TextFile::read(path)?)
    }

    /// As [`Saved::read`], for text that has been read.
    pub fn parse(file: &TextFile) -> Result<Self, TextError> {
        let failed = |error: serde_json::Error| {
            file.error(format!("this is no classifier from `heedful study --save`: {error}"))
        };
        let json: serde_json::Value = serde_json::from_str(&file.text).map_err(failed)?;
        if let Some(version) = json["version"].as_u64().filter(|version| json["format"] == FORMAT && *version > VERSION)
        {
            return Err(file.error(format!("the classifier has format {version}, and needs a newer Heedful")));
        }
        let saved: Self = serde_json::from_value(json).map_err(failed)?;
        if !saved.machine.is_whole(saved.features.len()) {
            return Err(file.error("the classifier is damaged: its parts differ in size"));
        }
        let measured = Participant::default().features();
        match saved.features.iter().find(|name| !measured.iter().any(|feature| feature.name == **name)) {
            Some(name) => Err(file.error(format!("the classifier needs {name:?}, which Heedful does not measure"))),
            None => Ok(saved),
        }
    }

    /// For what the classifier in this file makes of these recordings.
    pub fn provenance(path: &Path, analysis: &Analysis, recordings: &[Recording]) -> Result<Provenance, TextError> {
        let hash = crate::hex(&Sha256::digest(TextFile::bytes(path)?));
        Ok(analysis.provenance("classify", recordings).with("classifier", hash))
    }

    /// Absent if most of the features that it weighs could not be measured.
    pub fn place(&self, participant: &Participant) -> Option<Placement> {
        let features = participant.features();
        let value = |name: &String| features.iter().find(|feature| feature.name == *name)?.value;
        let values: Vec<f64> = self.features.iter().map(|name| value(name).unwrap_or(f64::NAN)).collect();
        let weighed = || self.machine.scales.iter().zip(&values).filter(|(scale, _)| scale.counts());
        let present = weighed().filter(|(_, value)| value.is_finite()).count();
        let score =
            Some(self.machine.score(&values)).filter(|score| 2 * present > weighed().count() && score.is_finite())?;
        let distance = self.distance(&values, present);
        Some(Placement { score: (distance <= 1.0).then_some(score), distance })
    }

    /// By the root mean square of its `present` z-scores, or by its pitch if that is further out.
    fn distance(&self, values: &[f64], present: usize) -> f64 {
        let Machine { scales, kernel } = &self.machine;
        let rms = |row: &[f32], count: usize| (f64::from(heedful::features::dot(row, row)) / count as f64).sqrt();
        let weighed = scales.iter().filter(|scale| scale.counts()).count();
        let mut own: Vec<f64> = kernel.rows.iter().map(|row| rms(row, weighed)).collect();
        own.sort_by(f64::total_cmp);
        // A newcomer had no part in the mean and the spread, and so lies further out than those who had.
        let usual =
            own.get(own.len() * 9 / 10).map_or(1.0, |usual| usual.max(1.0)) * (1.0 + 4.0 / own.len().max(10) as f64);
        let pitch = self
            .features
            .iter()
            .position(|name| name == "f0_mean")
            .and_then(|at| pitch_distance(scales[at], values[at]));
        (rms(&self.machine.scaled(values), present) / (FARTHEST * usual)).max(pitch.unwrap_or(0.0))
    }
}

/// 1 is as far from the participants' pitch as a voice like theirs may lie.
fn pitch_distance(scale: Scale, hertz: f64) -> Option<f64> {
    Some((scale.z_score(hertz)?.abs() / FARTHEST_PITCH).max((hertz / scale.mean).log2().abs() / FARTHEST_OCTAVES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adults_pitch_is_unlike_that_of_babies_however_much_theirs_differ() {
        let [wide, narrow] = [[300.0, 400.0, 700.0], [440.0, 450.0, 460.0]].map(|hertz| Scale::of(hertz.into_iter()));
        let is_unlike = |scale, hertz| pitch_distance(scale, hertz).unwrap() > 1.0;
        assert_eq!([120.0, 220.0, 300.0, 700.0].map(|hertz| is_unlike(wide, hertz)), [true, true, false, false]);
        assert_eq!([400.0, 460.0].map(|hertz| is_unlike(narrow, hertz)), [true, false]);
    }
}
