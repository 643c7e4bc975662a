//! One row of features for each child, without a study.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use heedful::voice::Participant;

use super::{Source, StudyError, manifest};
use crate::Progress;
use crate::audio::{Found, is_table};
use crate::provenance::{self, Provenance};
use crate::sheet::{Row, Sheet, Spellings, TextError, path_text};
use crate::voice::{Cell, CellType, Collected, Finding, Recording, VoiceError};

/// The children's features.
#[derive(Debug)]
pub struct Features {
    /// A row for each child, in the order in which they were given. A study can read it, if it has labels.
    pub table: Collected,
    /// What its user should know.
    pub notes: Vec<String>,
    /// How it was made.
    pub provenance: Provenance,
}

/// Recordings, and whose they are.
#[derive(Default)]
struct Plan {
    has_labels: bool,
    /// For each recording: its participant, and perhaps a label.
    owners: Vec<Vec<String>>,
    recordings: Vec<Recording>,
    notes: Vec<String>,
}

#[derive(Default)]
struct Child {
    voice: Participant,
    recordings: usize,
    vocalizations: usize,
    seconds: f64,
}

impl Source {
    /// `paths` are one list of recordings, as for a study, or a file or a folder for each child. A recording that cannot
    /// be read is an error, since its child's row would be wrong without it.
    pub fn features(
        &self,
        paths: &[PathBuf],
        annotations: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Features, StudyError> {
        let Plan { has_labels, owners, recordings, mut notes } = match paths {
            [list] if is_table(list) => self.listed(list, annotations)?,
            _ => self.one_for_each(paths, annotations)?,
        };
        let mut children = HashMap::<&[String], Child>::new();
        self.analysis.run(&recordings, progress, |index, finding| {
            let child = children.entry(&owners[index]).or_default();
            match finding {
                Finding::Vocalization { measured, .. } => {
                    child.voice.add(&measured);
                    child.vocalizations += 1;
                    child.seconds += measured.seconds().end - measured.seconds().start;
                }
                Finding::Done(summary) => {
                    child.recordings += 1;
                    notes.extend(summary.remarks().map(|note| format!("{}: {note}", recordings[index].path.display())));
                }
                Finding::Failed(error) => return Err(error),
            }
            Ok(())
        })?;

        let provenance = self.analysis.provenance("features", &recordings);
        let row = |owner: &Vec<String>| {
            let Child { voice, recordings, vocalizations, seconds } = children.remove(&owner[..])?;
            let counts = [Cell::Count(Some(recordings)), Cell::Count(Some(vocalizations)), Cell::Seconds(seconds, 2)];
            let values = voice.features().into_iter().map(|feature| Cell::Measured(feature.value));
            let cells = owner.iter().cloned().map(Cell::Text).chain(counts).chain(values);
            Some(cells.chain([Cell::Text(provenance.to_string())]).collect())
        };
        let table = Collected { columns: columns(has_labels), rows: owners.iter().filter_map(row).collect() };
        Ok(Features { table, notes, provenance })
    }

    fn listed(&self, list: &Path, annotations: Option<&Path>) -> Result<Plan, TextError> {
        let (sheet, [path, participant]) = Sheet::open(list, ["path", &self.participant_column])?;
        let (label, rows) = (sheet.column(&self.label_column)?, sheet.rows().collect::<Result<Vec<_>, _>>()?);
        let mut spellings = Spellings::default();
        let owner = |row: &Row| {
            let names = std::iter::once(row.text(participant)?).chain(label.map(|it| row.optional(it).unwrap_or("")));
            Ok(names.map(|name| spellings.first(name)).collect())
        };
        Ok(Plan {
            has_labels: label.is_some(),
            owners: rows.iter().map(owner).collect::<Result<_, TextError>>()?,
            recordings: manifest::recordings(self, &sheet, &rows, path, annotations)?,
            notes: Vec::new(),
        })
    }

    fn one_for_each(&self, paths: &[PathBuf], annotations: Option<&Path>) -> Result<Plan, VoiceError> {
        let refuse = |path: &Path, cause: &str| TextError { path: path.into(), line: None, cause: cause.into() };
        let (mut plan, mut all) = (Plan::default(), Vec::new());
        for path in paths {
            if is_table(path) {
                return Err(refuse(path, "a list of recordings must be given alone").into());
            } else if annotations.is_none() && !self.child_only {
                let cause = "adults' voices would count as the child's; add --annotations, or --child-only";
                return Err(refuse(path, cause).into());
            }
            let found = Found::of(std::slice::from_ref(path));
            plan.notes.extend(found.note());
            plan.owners.extend(found.recordings.iter().map(|_| vec![path_text(path)]));
            all.extend(found.recordings.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        plan.recordings = Recording::all(all, annotations).and_then(Result::from_iter)?;
        self.analysis.check_needs(&plan.recordings).map_err(|cause| refuse(&paths[0], cause))?;
        plan.recordings.iter().try_for_each(|recording| self.analysis.check(recording))?;
        Ok(plan)
    }
}

fn columns(has_labels: bool) -> Vec<(String, CellType)> {
    let first = [
        ("participant", CellType::String),
        ("label", CellType::String),
        ("recordings", CellType::Int64),
        ("vocalizations", CellType::Int64),
        ("vocalization_s", CellType::Double),
    ];
    let first = first.into_iter().filter(|(name, _)| has_labels || *name != "label");
    let features = Participant::default().features().into_iter().map(|feature| (feature.name, CellType::Double));
    let last = (provenance::COLUMN.into(), CellType::String);
    first.map(|(name, kind)| (name.into(), kind)).chain(features).chain([last]).collect()
}
