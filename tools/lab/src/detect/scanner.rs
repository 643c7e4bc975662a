//! Runs the detector over one recording, and keeps what a search reports.

use std::path::PathBuf;

use heedful::health::Silences;
use heedful::precursor::{LevelBefore, Sounds, Surroundings};
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorEvent, Episode};

use super::{DetectError, Search, Summary};

/// Takes a recording piece by piece.
pub struct Scanner {
    detector: Detector,
    events: Vec<DetectorEvent>,
    silences: Silences,
    surroundings: Surroundings,
    /// What came before the open episode.
    before: (Option<LevelBefore>, Option<Sounds>),
    summary: Summary,
}

impl Scanner {
    /// For a recording of this name.
    pub fn new(search: &Search, path: PathBuf) -> Result<Self, DetectError> {
        let mut detector = search.detector(SAMPLE_RATE)?;
        if search.keeps_tracks {
            detector.keep_details();
        }
        let id = heedful::journal::detector_id(search.model.hash(), search.sensitivity, search.profile.as_ref());
        let tracks = search.keeps_tracks.then(Default::default);
        let summary = Summary { path, tracks, detector: Some(id), ..Summary::default() };
        let (events, silences, surroundings, before) = Default::default();
        Ok(Self { detector, events, silences, surroundings, before, summary })
    }

    /// Takes mono samples, and hands `ended` each episode as it ends.
    pub fn push(&mut self, samples: &[f32], rate: u32, ended: &dyn Fn(&Episode)) -> Result<(), DetectError> {
        self.detector.set_sample_rate(rate, &mut self.events)?;
        self.detector.push(samples, &mut self.events)?;
        self.silences.push(samples, rate);
        self.take_events(ended);
        Ok(())
    }

    /// Ends the recording, and with it the open episode.
    pub fn finish(mut self, ended: &dyn Fn(&Episode)) -> Summary {
        self.detector.finish(&mut self.events);
        self.take_events(ended);
        if let Some(tracks) = &mut self.summary.tracks {
            tracks.sounds = self.detector.take_details();
        }
        let length = self.detector.position();
        Summary { length, silences: self.silences.finish(length), ..self.summary }
    }

    fn take_events(&mut self, ended: &dyn Fn(&Episode)) {
        for event in self.events.drain(..) {
            self.surroundings.push(&event);
            match event {
                DetectorEvent::Score(score) => {
                    self.summary.tracks.iter_mut().for_each(|tracks| tracks.scores.push(score.score))
                }
                DetectorEvent::Sound(_) => self.summary.control.extend(self.surroundings.next_control_minute()),
                DetectorEvent::EpisodeStarted(Episode { start, .. }) => {
                    self.before = (self.surroundings.level_before(start), self.surroundings.sounds_before(start));
                }
                DetectorEvent::EpisodeEnded { episode, .. } => {
                    ended(&episode);
                    self.summary.levels.push(self.surroundings.levels_during(&episode));
                    self.summary.episodes.push((episode, self.before.0, self.before.1));
                }
            }
        }
    }
}
