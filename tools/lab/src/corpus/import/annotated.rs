//! Long recordings, each with annotations of the same name.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use heedful::model::Class;

use super::labels::SKIPPED;
use super::source::{Source, folders_between, name, stem};
use super::{Import, ImportError, Labeller, Piece, Plan, Recording};
use crate::annotations::{Annotations, Index, Interval, is_annotation, outside};
use crate::audio::has_extension;
use crate::sheet::{TextError, fold};

/// Boundaries are placed by eye, so unmarked sound this near to one may still be the labelled sound.
const MARGIN_SECONDS: f64 = 0.25;

pub(super) fn is_present(source: &Source) -> bool {
    let candidates = Index::of(&source.others);
    source.recordings.iter().any(|recording| !candidates.named_like(recording, false).is_empty())
}

pub(super) fn plan(source: &Source, import: &Import, labeller: &mut Labeller) -> Result<Plan, ImportError> {
    let candidates = Index::of(&source.others);
    let mut namesakes = HashMap::<_, usize>::new();
    source.recordings.iter().for_each(|path| *namesakes.entry(fold(&stem(path))).or_default() += 1);
    let holds_all = |folder: &&Path| source.recordings.iter().all(|path| path.starts_with(folder));
    let top = source.recordings[0].ancestors().skip(1).find(holds_all).unwrap_or(&source.folder);

    let (mut plan, mut read) = (Plan::default(), HashSet::new());
    for path in &source.recordings {
        // Every child may have a `visit1.wav`, and then only the annotations in its own folder are its own.
        let found = candidates.named_like(path, namesakes[&fold(&stem(path))] > 1);
        match found[..] {
            [] => plan.leave_out(path, "it has no annotations of its name", ""),
            [file] if read.insert(file) => {
                let annotations = Annotations::read(file, path).map_err(|mut error| {
                    if import.layout.is_none() && read.len() == 1 && has_extension(file, "txt") {
                        error.cause += " (if these files are not labels, give --layout folders)";
                    }
                    error
                })?;
                let pieces = pieces(&annotations, import, labeller, &mut plan)?;
                plan.recordings.push(Recording::new(path, folders_between(top, path).into_iter().next(), pieces));
            }
            [file] => plan.leave_out(path, "its annotations went to another file of its name", name(file)),
            [first, second, ..] => {
                let [path, first, second] = [path, first, second].map(|path| path.display());
                return Err(ImportError::Invalid(format!("both {first} and {second} could annotate {path}; keep one")));
            }
        }
    }
    for file in source.others.iter().filter(|file| is_annotation(file)) {
        if !read.contains(file) {
            plan.leave_out(file, "it was not read as any recording's annotations", "");
        }
    }
    Ok(plan)
}

fn pieces(
    annotations: &Annotations,
    import: &Import,
    labeller: &mut Labeller,
    plan: &mut Plan,
) -> Result<Vec<Piece>, TextError> {
    let intervals = annotations.labels(&import.tiers)?;
    let mut leave_out = |interval: &Interval, reason| {
        plan.leave_out(&annotations.path, reason, format!("line {}: {}", interval.line, interval.label));
    };
    let mut labelled = Vec::new();
    for interval in &intervals {
        let seconds = interval.seconds.start.max(0.0)..interval.seconds.end;
        if seconds.is_empty() {
            leave_out(interval, "it is a point, not a stretch");
        } else if let Some(label) = labeller.label(&interval.label) {
            labelled.push((interval, Piece { seconds, label }));
        } else {
            leave_out(interval, SKIPPED);
        }
    }

    // Speech or music with a cry over it would teach a model to pass over that cry.
    let is_protest = |piece: &Piece| piece.label.class == Class::Protest;
    let protest: Vec<Range<f64>> =
        labelled.iter().filter(|(_, piece)| is_protest(piece)).map(|(_, piece)| piece.seconds.clone()).collect();
    let mut pieces = Vec::new();
    for (interval, piece) in labelled {
        let parts = outside(piece.seconds.clone(), if is_protest(&piece) { &[] } else { &protest });
        if parts.is_empty() {
            leave_out(interval, "protest is heard throughout it");
        }
        pieces.extend(parts.into_iter().map(|seconds| Piece { seconds, label: piece.label.clone() }));
    }
    if let Some(label) = import.unlabelled.as_ref().and_then(|label| labeller.label(label)) {
        let widened =
            |interval: &Interval| interval.seconds.start - MARGIN_SECONDS..interval.seconds.end + MARGIN_SECONDS;
        let gaps = outside(0.0..f64::INFINITY, &intervals.iter().map(widened).collect::<Vec<_>>());
        pieces.extend(gaps.into_iter().map(|seconds| Piece { seconds, label: label.clone() }));
    } else if intervals.is_empty() {
        plan.leave_out(&annotations.path, "it has no labels", "");
    }
    Ok(pieces)
}
