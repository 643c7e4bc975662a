//! Tables whose rows are made by separate jobs, so that they can be made here or on a cluster.

use std::num::NonZeroU16;

use heedful::Model;
use heedful::voice::Participant;
use serde::{Deserialize, Serialize};

use super::cut::Surveyed;
use super::{Analysis, Cell, CellType, Finding, Recording, Sink, VoiceError, hours};
use crate::audio::Found;
use crate::clock::StartTime;
use crate::provenance::{self, Provenance, Stamp};
use crate::sheet::path_text;
use crate::{Meter, Progress, ordered};

/// A table that is still to be made.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Plan {
    pub columns: Vec<(String, CellType)>,
    pub provenance: Provenance,
    /// What its user should know already.
    pub notes: Vec<String>,
    /// In the order of the rows.
    pub jobs: Vec<Job>,
}

/// The work for one child, or for one recording's summary.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    analysis: Analysis,
    /// An analysis does not store it.
    channel: Option<NonZeroU16>,
    provenance: String,
    task: Task,
}

#[derive(Debug, Serialize, Deserialize)]
enum Task {
    /// `owner` is the participant, and perhaps a label.
    Features {
        owner: Vec<String>,
        recordings: Vec<Recording>,
    },
    Summary {
        recording: Recording,
        by_hour: bool,
        start: Option<StartTime>,
    },
}

/// What a job made.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Done {
    pub rows: Vec<Vec<Cell>>,
    /// What its user should know.
    pub notes: Vec<String>,
    /// Whether its recording could not be summarized, so that its row has only a `problem`.
    pub failed: bool,
}

impl Plan {
    /// One row for each owner: a participant, and a label if it `has_labels`.
    pub(crate) fn features(
        analysis: &Analysis,
        has_labels: bool,
        children: Vec<(Vec<String>, Vec<Recording>)>,
    ) -> Self {
        let all: Vec<Recording> = children.iter().flat_map(|(_, recordings)| recordings).cloned().collect();
        let names = ["participant", "label"].into_iter().take(1 + usize::from(has_labels));
        let counts =
            [("recordings", CellType::Int64), ("vocalizations", CellType::Int64), ("vocalization_s", CellType::Double)];
        let first = names.map(|name| (name, CellType::String)).chain(counts).map(|(name, kind)| (name.into(), kind));
        let features = Participant::default().features().into_iter().map(|feature| (feature.name, CellType::Double));
        let columns = first.chain(features).chain([(provenance::COLUMN.into(), CellType::String)]).collect();
        let tasks = children.into_iter().map(|(owner, recordings)| Task::Features { owner, recordings });
        Self::new(analysis, columns, analysis.provenance("features", &all), tasks)
    }

    /// One row for each recording, or for each of its hours. No annotations are read.
    pub fn summaries(analysis: &Analysis, found: Found, by_hour: bool) -> Result<Self, VoiceError> {
        let text = |name| (name, CellType::String);
        let columns = [text("file")].into_iter().chain(hours::COLUMNS).chain([text("problem")]);
        let columns = columns.chain(Stamp::COLUMNS.map(text)).map(|(name, kind)| (name.into(), kind)).collect();
        let (notes, paths) =
            (Vec::from_iter(found.note()), found.recordings.into_iter().collect::<Result<Vec<_>, _>>()?);
        let recordings: Vec<Recording> = paths.into_iter().map(Recording::new).collect();
        let provenance = analysis.provenance("summary", &recordings).with("model", Model::embedded().hash());
        let task = |recording: Recording| Task::Summary {
            start: found.starts.get(&path_text(&recording.path)).cloned(),
            recording,
            by_hour,
        };
        Ok(Self { notes, ..Self::new(analysis, columns, provenance, recordings.into_iter().map(task)) })
    }

    fn new(
        analysis: &Analysis,
        columns: Vec<(String, CellType)>,
        provenance: Provenance,
        tasks: impl Iterator<Item = Task>,
    ) -> Self {
        let job = |task| Job {
            analysis: analysis.clone(),
            channel: analysis.channel,
            provenance: provenance.to_string(),
            task,
        };
        Self { columns, jobs: tasks.map(job).collect(), provenance, notes: Vec::new() }
    }

    /// Runs the jobs on all cores. `tell` gets each note. Returns whether every recording could be read.
    pub fn run<E: From<VoiceError> + From<std::io::Error>>(
        self,
        sink: &mut impl Sink,
        progress: &dyn Progress,
        mut tell: impl FnMut(String),
    ) -> Result<bool, E> {
        let recordings =
            |job: &Job| if let Task::Features { recordings, .. } = &job.task { recordings.len() } else { 1 };
        progress.begin("measuring", Meter::UNITS * self.jobs.iter().map(recordings).sum::<usize>() as u64);
        self.notes.into_iter().for_each(&mut tell);
        sink.header(self.columns)?;
        let mut is_whole = true;
        let work = |job: Job, outlet: &ordered::Outlet<_>| outlet.send(job.run_until(progress, &|| outlet.is_closed()));
        ordered::run(self.jobs, None, work, |done: Result<Done, VoiceError>| {
            let Done { rows, notes, failed } = done?;
            is_whole &= !failed;
            notes.into_iter().for_each(&mut tell);
            rows.into_iter().try_for_each(|row| sink.row(row.into_iter()))?;
            Ok::<_, E>(sink.end()?)
        })?;
        Ok(is_whole)
    }
}

impl Job {
    /// A child's recording that cannot be read is an error, since the row would be wrong without it.
    pub fn run(self, progress: &dyn Progress) -> Result<Done, VoiceError> {
        self.run_until(progress, &|| false)
    }

    fn run_until(self, progress: &dyn Progress, is_closed: &dyn Fn() -> bool) -> Result<Done, VoiceError> {
        let analysis = Analysis { channel: self.channel, ..self.analysis };
        let is_stopped = || is_closed() || progress.is_cancelled();
        let mut done = match self.task {
            Task::Features { owner, recordings } => features(&analysis, owner, &recordings, progress, &is_stopped)?,
            Task::Summary { recording, by_hour, start } => {
                summary(&analysis, &recording, by_hour, start.as_ref(), progress, &is_stopped)
            }
        };
        done.rows.iter_mut().for_each(|row| row.push(Cell::Text(self.provenance.clone())));
        Ok(done)
    }
}

fn features(
    analysis: &Analysis,
    owner: Vec<String>,
    recordings: &[Recording],
    progress: &dyn Progress,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Done, VoiceError> {
    let (mut voice, mut count, mut seconds, mut notes) = (Participant::default(), 0, 0.0, Vec::new());
    for recording in recordings {
        let summary = analysis.recording(recording, &mut Meter::new(progress), is_stopped, &mut |finding| {
            if let Finding::Vocalization { measured, .. } = finding {
                voice.add(&measured);
                count += 1;
                seconds += measured.seconds().end - measured.seconds().start;
            }
        })?;
        notes.extend(summary.remarks().map(|note| format!("{}: {note}", recording.path.display())));
    }
    let counts = [Cell::Count(Some(recordings.len())), Cell::Count(Some(count)), Cell::Seconds(seconds, 2)];
    let values = voice.features().into_iter().map(|feature| Cell::Measured(feature.value));
    Ok(Done {
        rows: vec![owner.into_iter().map(Cell::Text).chain(counts).chain(values).collect()],
        notes,
        failed: false,
    })
}

fn summary(
    analysis: &Analysis,
    recording: &Recording,
    by_hour: bool,
    start: Option<&StartTime>,
    progress: &dyn Progress,
    is_stopped: &dyn Fn() -> bool,
) -> Done {
    let row = |figures: [Cell; hours::COLUMNS.len()], problem: Option<String>, seconds: f64| {
        let last = [problem, start.and_then(|start| start.after(seconds))].map(|it| it.map_or(Cell::Empty, Cell::Text));
        [Cell::Text(path_text(&recording.path))].into_iter().chain(figures).chain(last).collect()
    };
    let found = Surveyed::new(analysis, recording, is_stopped).and_then(|surveyed| {
        let length = if by_hour { 3600.0 } else { f64::MAX };
        Ok((hours::periods(&surveyed, length, &mut Meter::new(progress))?, surveyed.damage))
    });
    match found {
        Ok((periods, damage)) => Done {
            rows: periods.iter().map(|period| row(period.cells(), damage.clone(), period.span.start)).collect(),
            notes: damage.iter().map(|damage| format!("{}: {damage}", recording.path.display())).collect(),
            failed: false,
        },
        Err(error) => {
            let rows = vec![row(hours::COLUMNS.map(|_| Cell::Empty), Some(error.to_string()), 0.0)];
            Done { rows, notes: vec![error.to_string()], failed: true }
        }
    }
}
