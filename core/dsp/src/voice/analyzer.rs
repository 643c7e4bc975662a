//! Takes every measure of a vocalization, frame by frame.

use super::formants::FormantFinder;
use super::pitch::{LOWEST_HZ, PitchTracker};
use super::segmenter::MARGIN;
use super::spectrum::{Transforms, around};
use super::{Excerpt, Frame, Measure, RATE, Vocalization, Voice, cepstrum, harmonics, pulses, subharmonics};
use crate::features::{FRAME_SAMPLES, HOP_SAMPLES, dot};

/// Measures one recording's vocalizations. Each is measured by itself, so several analyzers can share the work.
pub struct Analyzer {
    bandwidth_hz: f32,
    transforms: Transforms,
    pitch: PitchTracker,
    formants: FormantFinder,
}

impl Analyzer {
    /// For a recording whose spectrum ends at `bandwidth_hz`. Nothing above that is measured.
    pub fn new(voice: Voice, bandwidth_hz: f32) -> Self {
        let (mut transforms, bandwidth_hz) = (Transforms::default(), bandwidth_hz.clamp(3_000.0, RATE / 2.0));
        let (pitch, formants) = (PitchTracker::new(&mut transforms), FormantFinder::new(voice, bandwidth_hz));
        Self { bandwidth_hz, transforms, pitch, formants }
    }

    /// All measures.
    pub fn measure(&mut self, excerpt: &Excerpt) -> Vocalization {
        let audio = &excerpt.audio[..];
        let count = (audio.len() - 2 * MARGIN) / HOP_SAMPLES;
        let centres: Vec<usize> = (0..count).map(|index| MARGIN + index * HOP_SAMPLES + HOP_SAMPLES / 2).collect();
        let pitches = self.pitch.track(audio, &centres, &mut self.transforms);
        let mut frames = vec![Frame::default(); count];
        for ((frame, &centre), f0) in frames.iter_mut().zip(&centres).zip(pitches) {
            let segment = around(audio, centre, FRAME_SAMPLES);
            frame.set(Measure::Energy, (dot(segment, segment) / FRAME_SAMPLES as f32).sqrt());
            if let Some(f0) = f0 {
                frame.set(Measure::F0, f0);
                self.formants.measure(audio, centre, f0, &mut self.transforms, frame);
                self.measure_source(audio, centre, f0, frame);
            }
        }
        let (is_voiced, mut index) = (|frame: &Frame| frame.get(Measure::F0).is_some(), 0);
        for run in frames.chunk_by_mut(|a, b| is_voiced(a) == is_voiced(b)) {
            if is_voiced(&run[0]) {
                pulses::measure(audio, centres[index], run);
            }
            index += run.len();
        }
        Vocalization { first_frame: excerpt.frames.start, frames }
    }

    /// The harmonics' levels, SHR, CPP and HNR around sample `centre` of 16 kHz audio, for a pitch and formants from
    /// elsewhere, such as corrected ones. Without a pitch from 60 to 1600 Hz, or within 80 ms of an end, it adds nothing.
    pub fn measure_at(&mut self, audio: &[f32], centre: usize, mut given: Frame) -> Frame {
        let fits = centre >= MARGIN && centre < audio.len().saturating_sub(MARGIN);
        if let Some(f0) = given.get(Measure::F0).filter(|f0| fits && (LOWEST_HZ..=1600.0).contains(f0)) {
            self.measure_source(audio, centre, f0, &mut given);
        }
        given
    }

    fn measure_source(&mut self, audio: &[f32], centre: usize, f0: f32, frame: &mut Frame) {
        harmonics::measure(audio, centre, self.bandwidth_hz, &mut self.transforms, frame);
        cepstrum::measure(audio, centre, f0, &mut self.transforms, frame);
        frame.set(Measure::Shr, subharmonics::ratio(audio, centre, f0, self.bandwidth_hz, &mut self.transforms));
    }
}
