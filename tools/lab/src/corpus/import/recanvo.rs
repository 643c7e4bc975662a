//! ReCANVo: clips of minimally speaking people, and one table of their files, participants and labels.
//!
//! This has not been run on the real set. The table's name, columns and rows were confirmed against the start of a
//! public copy, `data/dataset_file_directory.csv` in the GitHub repository `julianrosen/erdos_dl_recanvo_project`
//! (commit `3eccb15`). The 22 labels, and that the clips are 44.1 kHz WAV files beside the table, come from other
//! projects' descriptions of the release.

use std::collections::HashSet;
use std::path::Path;

use super::labels::{BuiltIn, EMOTIONAL, PROTEST, SPEECH};
use super::source::{Source, name};
use super::{ImportError, Labeller, Meaning, Plan};
use crate::sheet::{Sheet, fold};

pub(super) const TABLE: &str = "dataset_file_directory.csv";

/// The labels say what a sound meant to the family. Those that may be said calmly or in distress are skipped.
pub(super) const LABELS: BuiltIn = &[
    (PROTEST, &["frustrated", "dysregulated", "dysregulation_sick", "dysregulation_bathroom", "protest"]),
    (EMOTIONAL, &["delighted", "happy", "glee", "laughter", "laugh", "affectionate"]),
    (SPEECH, &["selftalk", "social", "request", "yes", "more", "greeting", "tablet"]),
    (Meaning::Skip, &["no", "help", "bathroom", "hunger"]),
];

pub(super) fn plan(source: &Source, labeller: &mut Labeller) -> Result<Plan, ImportError> {
    let tables: Vec<_> = source.named(TABLE).collect();
    let [table] = tables[..] else {
        let (folder, count) = (source.folder.display(), tables.len());
        return Err(ImportError::Invalid(format!("{folder} must hold one {TABLE}, but holds {count}")));
    };
    let (sheet, [file, participant, label]) = Sheet::open(table, ["Filename", "Participant", "Label"])?;
    let mut by_name: Vec<_> = source.recordings.iter().map(|path| (fold(&name(path)), path)).collect();
    by_name.sort();
    let (mut plan, mut listed) = (Plan::default(), HashSet::new());
    for row in sheet.rows() {
        let row = row?;
        let mut path = table.parent().unwrap_or(Path::new("")).join(row.path(file)?);
        // People move the clips into folders. A clip that is nowhere is reported when it is read.
        if !path.is_file() {
            let wanted = fold(&name(&path));
            let from = &by_name[by_name.partition_point(|(name, _)| *name < wanted)..];
            match &from[..from.partition_point(|(name, _)| *name == wanted)] {
                [] => {}
                [(_, only)] => path = only.into(),
                _ => return Err(row.error(format!("several files are named {wanted}")).into()),
            }
        }
        plan.add_whole(&path, Some(row.text(participant)?.into()), row.text(label)?, labeller);
        listed.insert(path);
    }
    for path in source.recordings.iter().filter(|path| !listed.contains(*path)) {
        plan.leave_out(path, "the table does not list it", "");
    }
    Ok(plan)
}
