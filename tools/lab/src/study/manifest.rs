//! Reads a list of recordings, and measures each participant's vocalizations.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use heedful::voice::Participant;

use super::cohort::{self, Cohort, Group};
use super::covariates::Background;
use super::source::{Source, StudyError};
use super::who::Who;
use crate::Progress;
use crate::annotations::Locator;
use crate::sheet::{Column, Row, Sheet, TextError, key};
use crate::voice::{Finding, Recording};

pub(super) fn read(
    source: &Source,
    sheet: &Sheet,
    [path, participant, label]: [Column; 3],
    progress: &dyn Progress,
) -> Result<Cohort, StudyError> {
    let failed = |cause: String| TextError { path: sheet.path().into(), line: None, cause };
    let rows = sheet.rows().collect::<Result<Vec<_>, _>>()?;
    let people = Who::all(&rows, participant, label)?;
    let recordings = recordings(source, sheet, &rows, path, None)?;
    cohort::labels(people.iter(), source.positive.as_deref()).map_err(failed)?;
    let background = Background::read(source, sheet, &rows, &people)?;
    background.sites.iter().try_for_each(|sites| cohort::site_folds(sites, &people).map(drop)).map_err(failed)?;

    let (mut measured, mut groups) = (BTreeMap::<&Who, Participant>::new(), BTreeMap::<String, Group>::new());
    let mut notes = Vec::new();
    source.analysis.run(&recordings, progress, |index, finding| {
        let group = groups.entry(people[index].label.clone()).or_default();
        match finding {
            Finding::Vocalization { kind, measured: vocalization, .. } => {
                let share = group.types.entry(if kind.is_empty() { "unlabelled".into() } else { kind }).or_default();
                share.count += 1;
                share.seconds += vocalization.seconds().end - vocalization.seconds().start;
                measured.entry(&people[index]).or_default().add(&vocalization);
            }
            Finding::Done(summary) => {
                (group.rows, group.overlapped) = (group.rows + 1, group.overlapped + summary.overlapped);
                let name = rows[index].optional(path).unwrap_or_default().replace('\\', "/");
                notes.extend(summary.notes.iter().map(|note| format!("{name}: {note}.")));
            }
            Finding::Failed(error) => return Err(error),
        }
        Ok(())
    })?;

    let silent: std::collections::BTreeSet<&Who> = people.iter().filter(|who| !measured.contains_key(who)).collect();
    notes.extend(
        silent.iter().map(|who| format!("{} ({}) has no vocalization, and is left out.", who.participant, who.label)),
    );
    let features = Participant::default().features().into_iter().map(|feature| feature.name).collect();
    let values =
        |participant: &Participant| participant.features().iter().map(|f| f.value.unwrap_or(f64::NAN)).collect();
    let rows = measured.iter().map(|(who, participant)| ((*who).clone(), values(participant))).collect();
    let first_note = notes.first().cloned().unwrap_or_default();
    let provenance = source.analysis.provenance("features", &recordings);
    Cohort::new(features, rows, groups, background, source.positive.as_deref(), notes, provenance).map_err(|cause| {
        failed(format!("without the {} who have no vocalization, {cause}. {first_note}", silent.len())).into()
    })
}

/// Checks every row, so that a fault in the last is not found after the work on the others. `place` has the annotations
/// of the rows that give none.
pub(super) fn recordings(
    source: &Source,
    sheet: &Sheet,
    rows: &[Row],
    path: Column,
    place: Option<&Path>,
) -> Result<Vec<Recording>, TextError> {
    let (folder, annotations) = (sheet.path().parent().unwrap_or(Path::new("")), sheet.column("annotations")?);
    let paths = rows.iter().map(|row| Ok(folder.join(row.path(path)?))).collect::<Result<Vec<_>, TextError>>()?;
    let locator = place.map(|place| Locator::new(place, &paths)).transpose()?;
    let (mut recordings, mut lines) = (Vec::new(), HashMap::new());
    for row in rows {
        let file = |column| {
            let path = folder.join(row.path(column)?);
            let found = path.canonicalize().map_err(|error| row.error(format!("{}: {error}", path.display())))?;
            Ok::<_, TextError>((path, found))
        };
        let (path, found) = file(path)?;
        let listed = annotations.zip(row.optional(annotations).map(key));
        let child_only = listed.as_ref().is_some_and(|(_, cell)| cell == "child_only");
        let annotations = match listed {
            Some((column, _)) => (!child_only).then(|| file(column)).transpose()?.map(|(path, _)| path),
            None => locator.as_ref().map(|locator| locator.find(&path)).transpose()?,
        };
        if annotations.is_none() && !source.analysis.selection.types.is_empty() {
            return Err(row.error("the recording has no annotations, so --type cannot choose in it"));
        }
        if let Some(line) = lines.insert((found, annotations.clone()), row.line()) {
            return Err(row.error(format!("{} is on line {line} already", path.display())));
        }
        let recording = Recording { path, annotations, child_only };
        source.analysis.check(&recording)?;
        recordings.push(recording);
    }
    Ok(recordings)
}
