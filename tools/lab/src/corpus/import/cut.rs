//! Cuts recordings into 16 kHz clips. Each is read as a stream, so its length makes no difference to memory.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::num::NonZeroU16;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use heedful::model::Class;
use heedful::resample::SAMPLE_RATE;
use hound::{SampleFormat, WavSpec, WavWriter};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{Import, ImportError, Label, Piece, Plan, Recording};
use crate::Progress;
use crate::audio::{AudioError, AudioFile};

const RATE: f64 = SAMPLE_RATE as f64;
const FORMAT: WavSpec =
    WavSpec { channels: 1, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
const SHORTEST_SAMPLES: u64 = SAMPLE_RATE as u64 / 10;
/// How far a label may run past the end of its recording: codecs and downloaders differ by this much in length.
const SLACK_SECONDS: f64 = 1.0;

/// A clip that has been written.
#[derive(Debug)]
pub(super) struct Cut {
    /// Its place in [`Plan::recordings`].
    pub recording: usize,
    /// From the corpus folder.
    pub path: PathBuf,
    pub label: Label,
    pub start_seconds: f64,
    pub samples: u64,
    is_silent: bool,
    digest: [u8; 32],
}

impl Cut {
    pub fn seconds(&self) -> f64 {
        self.samples as f64 / RATE
    }
}

enum Failure {
    /// The fault is the recording's.
    Unreadable(String),
    Fatal(ImportError),
}

impl From<AudioError> for Failure {
    fn from(error: AudioError) -> Self {
        Self::Unreadable(error.cause.to_string())
    }
}

/// Writes the plan's clips below `folder`, and adds to the plan what had to be left out.
pub(super) fn all(
    plan: &mut Plan,
    folder: &Path,
    &Import { skip_unreadable, channel, .. }: &Import,
    progress: &dyn Progress,
) -> Result<Vec<Cut>, ImportError> {
    fs::create_dir(folder.join("clips")).map_err(ImportError::writing(folder))?;
    progress.begin("cutting clips", plan.recordings.len() as u64);
    let one = |(index, recording)| {
        let result = cut(recording, channel, index, folder);
        progress.advance(1);
        result
    };
    let results: Vec<_> = plan.recordings.par_iter().enumerate().map(one).collect();
    let (mut cuts, mut unreadable) = (Vec::new(), Vec::new());
    for (index, result) in results.into_iter().enumerate() {
        let path = plan.recordings[index].path.clone();
        match result {
            Ok((made, damage)) => {
                cuts.extend(made);
                plan.notes.extend(damage.map(|damage| format!("{}: {damage}.", path.display())));
            }
            Err(Failure::Unreadable(cause)) => {
                unreadable.push(format!("{}: {cause}", path.display()));
                plan.leave_out(&path, "it cannot be used", cause);
            }
            Err(Failure::Fatal(error)) => return Err(error),
        }
    }
    if !unreadable.is_empty() && !skip_unreadable {
        return Err(ImportError::Unreadable(unreadable));
    }
    let kept = sift(cuts, plan);
    remove_others(&kept, folder).map_err(ImportError::writing(folder))?;
    if kept.is_empty() {
        return Err(ImportError::Invalid("no clip is left: each is unreadable, silent, or under 0.1 s long".into()));
    }
    Ok(kept)
}

/// Leaves out what cannot be learned from, and copies, which could land in two splits under two names.
fn sift(cuts: Vec<Cut>, plan: &mut Plan) -> Vec<Cut> {
    let mut copies = HashMap::<_, Vec<(usize, bool)>>::new();
    for (index, cut) in cuts.iter().enumerate() {
        copies.entry(cut.digest).or_default().push((index, cut.label.class == Class::Protest));
    }
    let sources: Vec<PathBuf> = cuts.iter().map(|cut| plan.recordings[cut.recording].path.clone()).collect();
    let mut kept = Vec::new();
    for (index, cut) in cuts.into_iter().enumerate() {
        let (copies, is_protest) = (&copies[&cut.digest], cut.label.class == Class::Protest);
        let named = |other: usize| sources[other].display().to_string();
        let place = format!("{} at {:.2} s", cut.label.name, cut.start_seconds);
        let (reason, detail) = if cut.samples < SHORTEST_SAMPLES {
            ("it is under 0.1 s long", place)
        } else if cut.is_silent {
            ("it is digital silence", place)
        } else if let Some((other, _)) = copies.iter().find(|(_, other)| *other != is_protest) {
            ("the same sound is labelled both as protest and as not", named(*other))
        } else if copies[0].0 != index {
            ("it is a copy of another clip", named(copies[0].0))
        } else {
            kept.push(cut);
            continue;
        };
        plan.leave_out(&sources[index], reason, detail);
    }
    kept
}

/// No sound that was left out stays in the corpus.
fn remove_others(kept: &[Cut], folder: &Path) -> std::io::Result<()> {
    let kept: std::collections::HashSet<PathBuf> = kept.iter().map(|cut| folder.join(&cut.path)).collect();
    for entry in fs::read_dir(folder.join("clips"))? {
        let path = entry?.path();
        if !kept.contains(&path) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// One recording's clips, and what was wrong with its audio.
fn cut(
    recording: &Recording,
    channel: Option<NonZeroU16>,
    index: usize,
    folder: &Path,
) -> Result<(Vec<Cut>, Option<String>), Failure> {
    let mut pieces = recording.pieces.clone();
    if let ([Piece { seconds, .. }], true) = (&mut pieces[..], recording.maybe_cut) {
        let mut file = AudioFile::open(&recording.path)?;
        let longest = seconds.end - seconds.start + SLACK_SECONDS;
        file.stream(
            |chunk| if chunk.seconds_read > longest { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
        )?;
        if file.seconds_read() <= longest {
            *seconds = 0.0..f64::INFINITY;
        }
    }
    pieces.sort_by(|a, b| a.seconds.start.total_cmp(&b.seconds.start));

    let mut file = AudioFile::open(&recording.path)?.with_channel(channel);
    let mut cutter = Cutter { folder, recording: index, waiting: &pieces, open: Vec::new(), done: Vec::new(), at: 0 };
    let mut written = Ok(());
    file.stream_16k(|samples| {
        if written.is_ok() {
            written = cutter.push(samples);
        }
    })?;
    let cuts = written.and_then(|()| cutter.finish()).map_err(|e| Failure::Fatal(ImportError::writing(folder)(e)))?;

    let length = file.seconds_read();
    match pieces.iter().find(|piece| piece.seconds.end.is_finite() && piece.seconds.end > length + SLACK_SECONDS) {
        Some(Piece { seconds: Range { start, end }, label }) => Err(Failure::Unreadable(format!(
            "it lasts {length:.1} s, but {} is marked from {start:.1} to {end:.1} s",
            label.name
        ))),
        None if length == 0.0 => Err(Failure::Unreadable("it holds no sound".into())),
        None => Ok((cuts, file.damage())),
    }
}

struct Cutter<'a> {
    folder: &'a Path,
    recording: usize,
    /// The pieces that have not begun, in the order of their starts.
    waiting: &'a [Piece],
    open: Vec<OpenClip>,
    done: Vec<Cut>,
    /// Samples so far.
    at: u64,
}

struct OpenClip {
    cut: Cut,
    span: Range<u64>,
    writer: WavWriter<BufWriter<File>>,
    hasher: Sha256,
}

impl Cutter<'_> {
    fn push(&mut self, samples: &[f32]) -> hound::Result<()> {
        let (from, to) = (self.at, self.at + samples.len() as u64);
        let sample = |seconds: f64| (seconds * RATE).round() as u64;
        while self.waiting.first().is_some_and(|piece| sample(piece.seconds.start) < to) {
            let Piece { seconds, label } = self.waiting.split_off_first().expect("it was just seen").clone();
            self.begin(sample(seconds.start)..sample(seconds.end), label)?;
        }
        for OpenClip { cut, span, writer, hasher } in &mut self.open {
            let [start, end] = [span.start, span.end].map(|at| (at.clamp(from, to) - from) as usize);
            for sample in samples[start..end].iter().map(|sample| (sample * 32768.0).round() as i16) {
                writer.write_sample(sample)?;
                hasher.update(sample.to_le_bytes());
                cut.is_silent &= sample == 0;
            }
            cut.samples += (end - start) as u64;
        }
        self.at = to;
        self.close(to)
    }

    fn begin(&mut self, span: Range<u64>, label: Label) -> hound::Result<()> {
        // Numbers, because labels may hold anything, and names of recordings may hold a child's.
        let number = self.done.len() + self.open.len() + 1;
        let path = PathBuf::from(format!("clips/{:05}-{number:04}.wav", self.recording + 1));
        let writer = WavWriter::create(self.folder.join(&path), FORMAT)?;
        let (recording, start_seconds) = (self.recording, span.start as f64 / RATE);
        let cut = Cut { recording, path, label, start_seconds, samples: 0, is_silent: true, digest: [0; 32] };
        self.open.push(OpenClip { cut, span, writer, hasher: Sha256::new() });
        Ok(())
    }

    /// Closes the clips that end by sample `until`.
    fn close(&mut self, until: u64) -> hound::Result<()> {
        for OpenClip { cut, writer, hasher, .. } in self.open.extract_if(.., |clip| clip.span.end <= until) {
            writer.finalize()?;
            self.done.push(Cut { digest: hasher.finalize().into(), ..cut });
        }
        Ok(())
    }

    fn finish(mut self) -> hound::Result<Vec<Cut>> {
        // Labels that begin just past the end give empty clips, so that they are listed as left out.
        for piece in self.waiting.iter().filter(|piece| piece.seconds.end.is_finite()) {
            self.begin(self.at..self.at, piece.label.clone())?;
        }
        self.close(u64::MAX)?;
        self.done.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(self.done)
    }
}
