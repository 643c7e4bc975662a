//! The paper's energy rule: a vocalization starts with 50 ms that are 90% above the threshold, and ends with 50 ms that
//! are below a tenth of it.

use std::collections::VecDeque;
use std::ops::Range;

use super::floor::Floor;
use super::spectrum::OffsetFilter;
use super::subtraction::Subtraction;
use super::{Conditions, FRAME_SECONDS, Settings, SettingsError, Survey};
use crate::features::{HOP_SAMPLES, dot};

/// Sound that goes on for longer is cut into pieces of this length, which bounds the memory in use.
pub const MAX_SECONDS: usize = 30;
const MAX_FRAMES: usize = MAX_SECONDS * 100;
/// Sound that goes on for so long may be a tone that is not heard throughout the recording, as from a refrigerator.
const SUSPECT_FRAMES: usize = 300;
const HOLD_FRAMES: usize = 5;
const START_RATIO: f32 = 1.9;
const END_RATIO: f32 = 0.1;
/// Frames kept on each side of a vocalization, for the longest analysis window: eight periods at 60 Hz.
const MARGIN_FRAMES: usize = 8;
pub(super) const MARGIN: usize = MARGIN_FRAMES * HOP_SAMPLES;

/// The sound of one vocalization.
#[derive(Debug, Clone)]
pub struct Excerpt {
    /// Its frames in the recording.
    pub frames: Range<usize>,
    /// Which of the given spans it lies in; 0 if none were given.
    pub span: usize,
    /// With a margin on each side.
    pub(super) audio: Vec<f32>,
}

impl Excerpt {
    /// Its start and end in the recording.
    pub fn seconds(&self) -> Range<f64> {
        self.frames.start as f64 * FRAME_SECONDS..self.frames.end as f64 * FRAME_SECONDS
    }
}

/// Cuts the vocalizations out of a recording, mono at 16 kHz.
pub struct Segmenter {
    filter: OffsetFilter,
    settings: Settings,
    floor: Floor,
    subtraction: Option<Subtraction>,
    threshold_dbfs: f32,
    /// The thresholds that are still to come, each with its first frame.
    thresholds: VecDeque<(usize, f32)>,
    spans: Vec<Range<f64>>,
    span: usize,
    /// The cleaned sound, from a margin before frame `first`.
    audio: Vec<f32>,
    first: usize,
    samples: usize,
    /// The next frame to judge; the frames in a row before it that would start or end a vocalization; the open one's start.
    next: usize,
    run: usize,
    open: Option<usize>,
}

impl Segmenter {
    /// If `spans` are given, in seconds and in the order of their starts, no vocalization reaches outside one of them.
    pub fn new(
        conditions: &Conditions,
        settings: &Settings,
        spans: Option<Vec<Range<f64>>>,
    ) -> Result<Self, SettingsError> {
        settings.validate()?;
        Ok(Self {
            filter: OffsetFilter::default(),
            settings: *settings,
            floor: Floor::new(conditions),
            subtraction: conditions.noise.as_deref().filter(|_| settings.subtract_noise).map(Subtraction::new),
            threshold_dbfs: settings.threshold_dbfs.unwrap_or_else(|| threshold_dbfs(conditions, settings)),
            thresholds: VecDeque::new(),
            spans: spans.unwrap_or_else(|| Vec::from([0.0..f64::MAX; 1])),
            span: 0,
            audio: vec![0.0; MARGIN],
            first: 0,
            samples: 0,
            next: 0,
            run: 0,
            open: None,
        })
    }

    /// The threshold in use.
    pub fn threshold_dbfs(&self) -> f32 {
        self.threshold_dbfs
    }

    /// Takes the next samples, and appends the vocalizations that ended ten seconds ago or more.
    pub fn push(&mut self, samples: &[f32], excerpts: &mut Vec<Excerpt>) {
        for sample in samples {
            let sample = self.filter.push(*sample);
            if let Some((due, new)) = self.floor.push(sample) {
                self.take(&due, new, excerpts);
            }
        }
    }

    /// Ends the recording, and gives its number of frames.
    pub fn finish(mut self, excerpts: &mut Vec<Excerpt>) -> usize {
        self.floor.end_frame();
        while let Some((due, new)) = self.floor.pop() {
            self.take(&due, new, excerpts);
        }
        (0..Subtraction::DELAY + MARGIN).for_each(|_| self.clean(0.0));
        self.judge(excerpts);
        self.close(self.next - self.run, excerpts);
        self.next
    }

    /// `new` are the conditions from these samples on, if they have changed.
    fn take(&mut self, samples: &[f32], new: Option<Conditions>, excerpts: &mut Vec<Excerpt>) {
        if let Some(conditions) = new {
            if let Some(noise) = conditions.noise.as_deref().filter(|_| self.settings.subtract_noise) {
                self.subtraction.get_or_insert_with(|| Subtraction::new(noise)).set_noise(noise);
            }
            if self.settings.threshold_dbfs.is_none() {
                self.thresholds.push_back((self.samples / HOP_SAMPLES, threshold_dbfs(&conditions, &self.settings)));
            }
        }
        self.samples += samples.len();
        samples.iter().for_each(|sample| self.clean(*sample));
        self.judge(excerpts);
    }

    fn clean(&mut self, sample: f32) {
        match &mut self.subtraction {
            Some(subtraction) => subtraction.push(sample, &mut self.audio),
            None => self.audio.push(sample),
        }
    }

    fn judge(&mut self, excerpts: &mut Vec<Excerpt>) {
        let ready = (self.first + self.audio.len() / HOP_SAMPLES).saturating_sub(2 * MARGIN_FRAMES);
        while self.next < ready.min(self.samples / HOP_SAMPLES) {
            if let Some((_, dbfs)) = self.thresholds.pop_front_if(|(first, _)| *first <= self.next) {
                self.threshold_dbfs = dbfs;
            }
            let threshold = 10f32.powf(self.threshold_dbfs / 10.0);
            let middle = (self.next as f64 + 0.5) * FRAME_SECONDS;
            while self.spans.get(self.span).is_some_and(|span| span.end <= middle) {
                self.close(self.next - self.run, excerpts);
                self.span += 1;
            }
            let frame = &self.audio[MARGIN + (self.next - self.first) * HOP_SAMPLES..][..HOP_SAMPLES];
            let energy = dot(frame, frame) / HOP_SAMPLES as f32;
            let inside = self.spans.get(self.span).is_some_and(|span| span.start <= middle);
            let counts = match self.open {
                Some(_) => energy < END_RATIO * threshold,
                None => inside && energy > START_RATIO * threshold,
            };
            (self.run, self.next) = (if counts { self.run + 1 } else { 0 }, self.next + 1);
            match self.open {
                None if self.run == HOLD_FRAMES => (self.open, self.run) = (Some(self.next - HOLD_FRAMES), 0),
                Some(start) if self.run == HOLD_FRAMES || self.next - start == MAX_FRAMES => {
                    self.close(self.next - self.run, excerpts);
                }
                _ => {}
            }
        }
        let needed = self.open.unwrap_or(self.next - self.run);
        self.audio.drain(..(needed - self.first) * HOP_SAMPLES);
        self.first = needed;
    }

    fn close(&mut self, end: usize, excerpts: &mut Vec<Excerpt>) {
        if let Some(start) = self.open.take() {
            let audio = &self.audio[(start - self.first) * HOP_SAMPLES..][..(end - start) * HOP_SAMPLES + 2 * MARGIN];
            let whole = Excerpt { frames: start..end, span: self.span, audio: audio.to_vec() };
            excerpts.extend(self.above_own_floor(&whole).unwrap_or_else(|| vec![whole]));
        }
        self.run = 0;
    }

    /// What rises above the steady floor of a long stretch, if it has one.
    fn above_own_floor(&self, whole: &Excerpt) -> Option<Vec<Excerpt>> {
        let settings =
            Some(self.settings).filter(|it| it.threshold_dbfs.is_none() && whole.frames.len() >= SUSPECT_FRAMES)?;
        let (audio, mut survey) = (&whole.audio[MARGIN..whole.audio.len() - MARGIN], Survey::default());
        survey.push(audio);
        let conditions = Some(survey.finish()).filter(|conditions| conditions.has_floor)?;
        let threshold_dbfs = Some(threshold_dbfs(&conditions, &settings).max(self.threshold_dbfs).min(0.0));
        let (mut again, mut parts) =
            (Self::new(&conditions, &Settings { threshold_dbfs, ..settings }, None).ok()?, Vec::new());
        again.push(audio, &mut parts);
        again.finish(&mut parts);
        let (first, span) = (whole.frames.start, whole.span);
        let placed =
            |part: Excerpt| Excerpt { frames: first + part.frames.start..first + part.frames.end, span, ..part };
        Some(parts.into_iter().map(placed).collect())
    }
}

/// 13 dB above the noise, so that a vocalization ends 3 dB above it. For a voice that is not far above the noise it
/// comes down, as far as the noise that is left allows. It is never so low that every breath would count.
fn threshold_dbfs(conditions: &Conditions, settings: &Settings) -> f32 {
    let noise = conditions.noise_dbfs.unwrap_or(-100.0);
    let Some(loud) = conditions.loud_dbfs else { return noise + 13.0 };
    let lowest = noise + if settings.subtract_noise { 5.0 } else { 11.5 };
    (loud - 18.0).clamp(lowest, noise + 13.0).max(loud - 40.0)
}
