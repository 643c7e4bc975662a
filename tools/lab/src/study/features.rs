//! Finds each child's recordings, for one row of features without a study.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::manifest;
use super::source::Source;
use crate::audio::{Found, is_table};
use crate::sheet::{Row, Sheet, Spellings, TextError, path_text};
use crate::voice::{Plan, Recording, VoiceError};

impl Source {
    /// `paths` are one list of recordings, as for a study, or a file or a folder for each child. The children keep their
    /// order. A study can read the table, if it has labels.
    pub fn features(&self, paths: &[PathBuf], annotations: Option<&Path>) -> Result<Plan, VoiceError> {
        match paths {
            [list] if is_table(list) => Ok(self.listed(list, annotations)?),
            _ => self.one_for_each(paths, annotations),
        }
    }

    fn listed(&self, list: &Path, annotations: Option<&Path>) -> Result<Plan, TextError> {
        let (sheet, [path, participant]) = Sheet::open(list, ["path", &self.participant_column])?;
        let (label, rows) = (sheet.column(&self.label_column)?, sheet.rows().collect::<Result<Vec<_>, _>>()?);
        let mut spellings = Spellings::default();
        let owner = |row: &Row| {
            let names = std::iter::once(row.text(participant)?).chain(label.map(|it| row.optional(it).unwrap_or("")));
            Ok(names.map(|name| spellings.first(name)).collect())
        };
        let owners = rows.iter().map(owner).collect::<Result<_, TextError>>()?;
        Ok(self.plan(label.is_some(), owners, manifest::recordings(self, &sheet, &rows, path, annotations)?))
    }

    fn one_for_each(&self, paths: &[PathBuf], annotations: Option<&Path>) -> Result<Plan, VoiceError> {
        let refuse = |path: &Path, cause: &str| TextError { path: path.into(), line: None, cause: cause.into() };
        let (mut notes, mut owners, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            if is_table(path) {
                return Err(refuse(path, "a list of recordings must be given alone").into());
            }
            let found = Found::of(std::slice::from_ref(path));
            notes.extend(found.note());
            owners.extend(found.recordings.iter().map(|_| vec![path_text(path)]));
            all.extend(found.recordings.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        let recordings: Vec<Recording> = Recording::all(all, annotations).and_then(Result::from_iter)?;
        self.analysis.check_needs(&recordings).map_err(|cause| refuse(&paths[0], cause))?;
        recordings.iter().try_for_each(|recording| self.analysis.check(recording))?;
        Ok(Plan { notes, ..self.plan(false, owners, recordings) })
    }

    fn plan(&self, has_labels: bool, owners: Vec<Vec<String>>, recordings: Vec<Recording>) -> Plan {
        let (mut children, mut places) = (Vec::new(), HashMap::new());
        for (owner, recording) in owners.into_iter().zip(recordings) {
            let place = *places.entry(owner.clone()).or_insert_with(|| {
                children.push((owner, Vec::new()));
                children.len() - 1
            });
            children[place].1.push(recording);
        }
        Plan::features(&self.analysis, has_labels, children)
    }
}
