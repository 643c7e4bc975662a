//! Reads a recording twice: for its noise, and to cut out its vocalizations and give each a type of voice.

use heedful::resample::SAMPLE_RATE;
use heedful::voice::{Conditions, Excerpt, FRAME_SECONDS, Segmenter, Survey};

use super::speakers::Speakers;
use super::types::{Typed, Typist};
use super::{Analysis, Recording, Summary, VoiceError};
use crate::Meter;
use crate::annotations::check_length;
use crate::audio::AudioFile;

/// Borders are known to half a frame, so less than that is no overlap.
const LEAST_OVERLAP_SECONDS: f64 = FRAME_SECONDS / 2.0 + 1e-9;

/// A recording after its first reading.
pub(super) struct Surveyed<'a> {
    analysis: &'a Analysis,
    recording: &'a Recording,
    is_stopped: &'a dyn Fn() -> bool,
    speakers: Option<Speakers>,
    pub conditions: Conditions,
    pub seconds: f64,
    pub damage: Option<String>,
}

impl<'a> Surveyed<'a> {
    pub fn new(
        analysis: &'a Analysis,
        recording: &'a Recording,
        is_stopped: &'a dyn Fn() -> bool,
    ) -> Result<Self, VoiceError> {
        let speakers = analysis.speakers(recording)?;
        let (mut file, mut survey) =
            (AudioFile::open(&recording.path)?.with_channel(analysis.channel), Survey::default());
        file.stream_16k_until(is_stopped, |samples| survey.push(samples))?;
        let (conditions, seconds, damage) = (survey.finish(), file.seconds_read(), file.damage());
        if let (Some(speakers), Some(path), None) = (&speakers, &recording.annotations, &damage) {
            check_length(path, &speakers.child, &recording.path, seconds)?;
        }
        Ok(Self { analysis, recording, is_stopped, speakers, conditions, seconds, damage })
    }

    /// `hear` gets all the sound. `take` gets each vocalization that no annotated speaker overlaps, with its label.
    pub fn cut(
        &self,
        meter: &mut Meter,
        mut hear: impl FnMut(&[f32]),
        mut take: impl FnMut(String, Excerpt, Typed),
    ) -> Result<Summary, VoiceError> {
        let speakers = self.speakers.as_ref();
        let spans = speakers.map(|speakers| speakers.child.iter().map(|it| it.seconds.clone()).collect());
        let mut segmenter = Segmenter::new(&self.conditions, &self.analysis.settings, spans)?;
        let (threshold_dbfs, mut typist) = (segmenter.threshold_dbfs(), Typist::new());
        let (mut found, mut overlapped, mut samples_read, mut excerpts) = (0, 0, 0, Vec::new());
        let mut give = |(excerpt, typed): (Excerpt, Typed)| {
            take(speakers.map(|it| it.child[excerpt.span].label.clone()).unwrap_or_default(), excerpt, typed);
        };
        let mut sort = |excerpt: Excerpt, typist: &mut Typist| {
            found += 1;
            let overlap = speakers.map_or(0.0, |speakers| speakers.others.overlap_seconds(&excerpt.seconds()));
            overlapped += usize::from(overlap > LEAST_OVERLAP_SECONDS);
            (overlap <= LEAST_OVERLAP_SECONDS).then(|| typist.push(excerpt)).flatten()
        };
        let mut file = AudioFile::open(&self.recording.path)?.with_channel(self.analysis.channel);
        file.stream_16k_until(self.is_stopped, |samples| {
            hear(samples);
            typist.hear(samples);
            segmenter.push(samples, &mut excerpts);
            excerpts.drain(..).filter_map(|excerpt| sort(excerpt, &mut typist)).for_each(&mut give);
            samples_read += samples.len();
            meter.reach(samples_read as f64 / f64::from(SAMPLE_RATE) / self.seconds);
        })?;
        let frames = segmenter.finish(&mut excerpts);
        excerpts.into_iter().filter_map(|excerpt| sort(excerpt, &mut typist)).for_each(&mut give);
        std::iter::from_fn(|| typist.pop()).for_each(give);

        let nothing = match speakers {
            _ if found > 0 => None,
            Some(Speakers { child, types, .. }) if child.is_empty() && !types.is_empty() => {
                Some(format!("it has none of the chosen types, only {}", types.join(", ")))
            }
            Some(speakers) if speakers.child.is_empty() => Some("its annotations mark nothing as the child's".into()),
            _ => Some(format!("no vocalization rises above the threshold of {threshold_dbfs:.0} dBFS")),
        };
        let unused = speakers.and_then(|speakers| speakers.note.clone());
        Ok(Summary {
            frames,
            overlapped,
            notes: [self.damage.clone(), unused, nothing].into_iter().flatten().collect(),
        })
    }
}
