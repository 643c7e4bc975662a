//! The journal's tests, and the records that they and the report's tests are made of.

mod erasing;
mod files;
mod homes;
mod importing;
mod incidents;
mod presence;
mod recording;
mod rules;
mod words;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use tempfile::TempDir;

use super::*;
use crate::Uid;
use crate::alerts::{Alert, AlertKind, Priority};
use crate::precursor::LevelBefore;

/// A new journal. The folder comes first, so that it is dropped last.
pub fn journal() -> (TempDir, Journal) {
    let folder = tempfile::tempdir().unwrap();
    let journal = Journal::open(folder.path().join("journal.db")).unwrap();
    (folder, journal)
}

/// Reads `2026-03-02T10:00+01`.
pub fn at(text: &str) -> Moment {
    let offset = jiff::fmt::temporal::Pieces::parse(text).unwrap().to_numeric_offset().unwrap();
    Moment { time: text.parse().unwrap(), utc_offset_seconds: offset.seconds() }
}

pub fn days(from: &str, to: &str) -> Period {
    Period { from: from.parse().ok(), to: to.parse().ok() }
}

pub fn episode(start: &str, seconds: u64) -> HeardEpisode {
    HeardEpisode {
        id: Uid::random(),
        start: at(start),
        duration: Duration::from_secs(seconds),
        open: false,
        confidence: 0.9,
        probability: 0.8,
        believed: true,
        peak_level_dbfs: -12.0,
        kind: Some(crate::ProtestKind::Sob),
        level_before: Some(LevelBefore { level_dbfs: -40.0, rise_db: Some(7.0) }),
        sounds_before: Some(Default::default()),
        levels: Vec::new(),
        embedding: vec![0.25, -1.5],
        inputs: Vec::new(),
        model_hash: "model-a".into(),
    }
}

pub fn span(start: &str, minutes: u64) -> Span {
    let duration = Duration::from_secs(minutes * 60);
    Span { id: Uid::random(), start: at(start), duration, open: false, hearing: Hearing::Listened, detector: None }
}

pub fn alert(about: &HeardEpisode) -> Alert {
    Alert {
        id: Uid::random(),
        kind: AlertKind::Sustained,
        time: about.start.time,
        utc_offset_seconds: about.start.utc_offset_seconds,
        title: "Title".into(),
        message: "Message".into(),
        priority: Priority::High,
        episode: Some(about.id),
        held_back: None,
        demo: false,
    }
}

pub fn text(text: &str) -> Notes {
    Notes { text: text.into(), ..Notes::default() }
}

/// Writes an episode, and returns its id.
pub fn add(journal: &mut Journal, episode: HeardEpisode) -> Uid {
    let id = episode.id;
    journal.write(&[Change::Episode(episode)]).unwrap();
    id
}

/// Each span's start and minutes.
fn listened(journal: &Journal) -> Vec<(Moment, u64)> {
    journal.spans(Period::ALL).unwrap().iter().map(|span| (span.start, span.duration.as_secs() / 60)).collect()
}

/// Every file in the folder, with its bytes.
fn contents(folder: &TempDir) -> BTreeMap<OsString, Vec<u8>> {
    let files = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name(), std::fs::read(file.path()).unwrap())).collect()
}

/// The episodes of this model that teach a profile, with their embeddings.
pub fn examples(journal: &Journal, model: &str) -> Vec<(Uid, Vec<f32>)> {
    let judged = super::teach::judged(&journal.db, "true").unwrap().into_iter().filter(|it| it.model == model);
    judged.filter_map(|it| Some((it.episode, it.example?.embedding))).collect()
}
