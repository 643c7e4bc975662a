//! How a study's table is read, and why it may not be.

use crate::sheet::TextError;
use crate::voice::{Analysis, VoiceError};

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
