//! Whose a table's row is.

use crate::sheet::{Column, Row, Spellings, TextError, fold};

/// A participant and a label. Names with one [`identity`](crate::sheet::identity) are spelled alike.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Who {
    pub participant: String,
    pub label: String,
}

impl Who {
    pub fn all(rows: &[Row], participant: Column, label: Column) -> Result<Vec<Self>, TextError> {
        let mut spellings = Spellings::default();
        let mut name = |row: &Row, column| row.text(column).map(|name| spellings.first(&fold(name)));
        rows.iter().map(|row| Ok(Self { participant: name(row, participant)?, label: name(row, label)? })).collect()
    }
}
