//! The toddler-voice paper's study: can two groups be told apart by their voices?
//!
//! A participant is never in the training and the test part of a fold, and nothing is scaled, filled in or tuned on the
//! test part. What comes out is research output, and diagnoses nobody.

mod added;
mod cohort;
mod columns;
mod covariates;
mod feature_table;
mod features;
mod figures;
mod folds;
mod importance;
mod kernel;
mod machine;
mod manifest;
mod missing;
mod pnn;
mod render;
mod report;
mod saved;
mod source;
mod svm;
#[cfg(test)]
mod tests;
mod validation;
mod who;

use std::path::Path;

pub use self::added::{Added, WithVoice};
pub use self::cohort::{Cohort, FeatureSet, Group, Share};
pub use self::figures::Figures;
pub use self::machine::Classifier;
pub use self::report::{NOTICE, Outcome, Report, Study};
pub use self::saved::{Placement, Saved};
pub use self::source::{Source, StudyError};
use crate::Progress;
use crate::sheet::{Sheet, TextFile, key};

impl Source {
    /// Reads a feature table, or a list of recordings and then measures them.
    pub fn read(&self, path: &Path, progress: &dyn Progress) -> Result<Cohort, StudyError> {
        self.parse(TextFile::read(path)?, progress)
    }

    /// As [`Source::read`], for text that has been read.
    pub fn parse(&self, file: TextFile, progress: &dyn Progress) -> Result<Cohort, StudyError> {
        let (sheet, [participant, label]) = Sheet::parse(file, [&self.participant_column, &self.label_column])?;
        let has_features = self.is_feature_table || sheet.columns().any(|(_, name)| key(name) == "f0_mean");
        let mut cohort = match sheet.column("path")?.filter(|_| !has_features) {
            Some(path) => manifest::read(self, &sheet, [path, participant, label], progress)?,
            None => feature_table::read(self, &sheet, [participant, label])?,
        };
        cohort.provenance = (cohort.provenance)
            .with_any("feature_columns", &self.feature_columns)
            .with_any("ignored_columns", &self.ignored_columns)
            .with_any("missing", &self.missing)
            .with_any("covariates", &self.covariates)
            .with_any("folds_by", &self.folds_by);
        Ok(cohort)
    }
}
