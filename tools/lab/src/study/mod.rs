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
mod importance;
mod machine;
mod manifest;
mod missing;
mod pnn;
mod render;
mod report;
mod saved;
mod svm;
#[cfg(test)]
mod tests;
mod validation;

use std::path::Path;

pub use self::added::{Added, WithVoice};
pub use self::cohort::{Cohort, FeatureSet, Group, Share};
pub use self::figures::Figures;
pub use self::machine::Classifier;
pub use self::report::{Outcome, Report, Study};
pub use self::saved::{Placement, Saved};
use crate::Progress;
use crate::sheet::{Sheet, TextError, TextFile, key};
use crate::voice::{Analysis, VoiceError};

/// Stands on everything that a study or a classifier puts out.
pub const NOTICE: &str = "Research output. It describes groups, and is no diagnosis or screening result for any child.";

/// Why a study cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    /// The table cannot be used.
    #[error(transparent)]
    Table(#[from] TextError),
    /// A recording cannot be analysed.
    #[error(transparent)]
    Voice(#[from] VoiceError),
}

/// How a study's table is read.
#[derive(Debug, Clone)]
pub struct Source {
    /// The column that names the group.
    pub label_column: String,
    /// The column that names the participant.
    pub participant_column: String,
    /// The label that sensitivity is about. If absent, the labels must show which it is.
    pub positive: Option<String>,
    /// Whether the table holds features although it has a `path` column.
    pub is_feature_table: bool,
    /// Columns of a feature table that are no features.
    pub ignored_columns: Vec<String>,
    /// Columns that are features, although they would not be taken for any. A name may end in `*`.
    pub feature_columns: Vec<String>,
    /// What stands for a missing value, such as `-999`; or `none`, if no number does.
    pub missing: Vec<String>,
    /// Columns such as age, sex and site, which the voice is compared with.
    pub covariates: Vec<String>,
    /// A column, such as the site, each of whose values is one fold.
    pub folds_by: Option<String>,
    /// How recordings are analysed.
    pub analysis: Analysis,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            label_column: "label".into(),
            participant_column: "participant".into(),
            positive: None,
            is_feature_table: false,
            ignored_columns: Vec::new(),
            feature_columns: Vec::new(),
            missing: Vec::new(),
            covariates: Vec::new(),
            folds_by: None,
            analysis: Analysis::default(),
        }
    }
}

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
