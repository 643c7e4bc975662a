//! Follows the noise floor through a long recording, in which a quiet night and a noisy hour need different thresholds.
//!
//! The sound is held back for ten seconds. Levels are cheap, so they say when the floor may have moved, and only then
//! is the sound that lies ahead surveyed.

use std::collections::VecDeque;

use super::subtraction::FRAME;
use super::survey::GATE_BELOW_DB;
use super::{Conditions, Survey};
use crate::features::{decibels, dot};

/// Ten seconds. Louder sound that lasts less is no new floor, and a shorter recording has only one.
const AHEAD_FRAMES: usize = 312;
/// Three seconds, at the end of a recording.
const LEAST_AHEAD_FRAMES: usize = 94;
/// A rise is followed this early, so that none of the new noise meets the old threshold.
const EARLY_FRAMES: usize = 2;
/// The lowest level must move so far to be worth a survey, and the noise so far to replace the one in use.
const SUSPECT_DB: f32 = 2.0;
const CHANGE_DB: f32 = 3.0;
/// A lower floor has begun once a frame is this close to it.
const REACHED_DB: f32 = 6.0;
/// Sound whose level is not steady is still noise if no more than this share of it has a pitch.
const MOST_PITCHED: f32 = 0.1;
/// A recorder's gate lies below this level, and [`GATE_BELOW_DB`] below the loud sound.
const HIGHEST_GATE_DBFS: f32 = -85.0;
const SILENCE_DBFS: f32 = -99.0;

struct Frame {
    samples: Vec<f32>,
    /// Absent if the microphone was muted or gated, which says nothing of the room.
    dbfs: Option<f32>,
}

/// Delays a recording, and says where its noise changes.
pub(super) struct Floor {
    filling: Vec<f32>,
    ahead: VecDeque<Frame>,
    has_started: bool,
    loud_dbfs: Option<f32>,
    gate_dbfs: f32,
    /// The noise in use, and the lowest level that a frame of it has.
    noise_dbfs: f32,
    lowest_dbfs: f32,
    /// After unbroken voice was surveyed in vain, the frames until a rise is looked for again.
    rest: usize,
}

impl Floor {
    /// It starts from the conditions of the whole recording.
    pub fn new(whole: &Conditions) -> Self {
        let noise_dbfs = whole.noise_dbfs.unwrap_or(f32::MIN);
        let gate_dbfs = whole.loud_dbfs.map_or(SILENCE_DBFS, |loud| loud - GATE_BELOW_DB as f32);
        Self {
            filling: Vec::with_capacity(FRAME),
            ahead: VecDeque::new(),
            has_started: false,
            loud_dbfs: whole.loud_dbfs,
            gate_dbfs: gate_dbfs.clamp(SILENCE_DBFS, HIGHEST_GATE_DBFS),
            noise_dbfs,
            lowest_dbfs: noise_dbfs - SUSPECT_DB,
            rest: 0,
        }
    }

    /// Takes the next sample. Once enough lies ahead, it gives what [`Floor::pop`] does.
    pub fn push(&mut self, sample: f32) -> Option<(Vec<f32>, Option<Conditions>)> {
        self.filling.push(sample);
        if self.filling.len() < FRAME {
            return None;
        }
        self.end_frame();
        self.has_started |= self.ahead.len() == AHEAD_FRAMES;
        if self.has_started { self.pop() } else { None }
    }

    /// At the end of the recording, this takes in the last samples.
    pub fn end_frame(&mut self) {
        let samples = std::mem::replace(&mut self.filling, Vec::with_capacity(FRAME));
        let dbfs = (samples.len() == FRAME).then(|| decibels(dot(&samples, &samples) / FRAME as f32));
        self.ahead.push_back(Frame { dbfs: dbfs.filter(|dbfs| *dbfs > self.gate_dbfs), samples });
    }

    /// The oldest samples, and the conditions that begin with them.
    pub fn pop(&mut self) -> Option<(Vec<f32>, Option<Conditions>)> {
        let change = if self.has_started && self.ahead.len() >= LEAST_AHEAD_FRAMES { self.change() } else { None };
        if let Some(dbfs) = change.as_ref().and_then(|conditions| conditions.noise_dbfs) {
            self.noise_dbfs = dbfs;
        }
        self.rest = self.rest.saturating_sub(1);
        Some((self.ahead.pop_front()?.samples, change))
    }

    fn change(&mut self) -> Option<Conditions> {
        match self.ahead[0].dbfs.filter(|dbfs| *dbfs < self.lowest_dbfs - SUSPECT_DB) {
            Some(dbfs) => self.fall(dbfs),
            None if self.rest == 0 && self.ahead[EARLY_FRAMES].dbfs.is_some() => self.rise(),
            None => None,
        }
    }

    /// The first frame lies at `dbfs`, below the floor.
    fn fall(&mut self, dbfs: f32) -> Option<Conditions> {
        self.lowest_dbfs = dbfs;
        let (conditions, noise_dbfs) = self.survey(0)?;
        (noise_dbfs <= self.noise_dbfs - CHANGE_DB && dbfs <= noise_dbfs + REACHED_DB).then_some(conditions)
    }

    /// The floor has risen if nothing ahead comes down to it, and what is there is no voice.
    fn rise(&mut self) -> Option<Conditions> {
        let levels = || self.ahead.iter().skip(EARLY_FRAMES).filter_map(|frame| frame.dbfs);
        if levels().any(|dbfs| dbfs <= self.lowest_dbfs + SUSPECT_DB) || 2 * levels().count() < self.ahead.len() {
            return None;
        }
        let lowest_dbfs = levels().fold(f32::MAX, f32::min);
        match self.survey(EARLY_FRAMES) {
            Some((_, noise_dbfs)) if noise_dbfs < self.noise_dbfs + CHANGE_DB => self.lowest_dbfs = lowest_dbfs,
            Some((conditions, _)) if conditions.has_floor || conditions.pitched_share <= MOST_PITCHED => {
                self.lowest_dbfs = lowest_dbfs;
                return Some(conditions);
            }
            _ => self.rest = AHEAD_FRAMES,
        }
        None
    }

    /// The conditions ahead and their noise, if it can be known. What counts as loud stays the whole recording's.
    fn survey(&self, skipped: usize) -> Option<(Conditions, f32)> {
        let mut survey = Survey::default();
        self.ahead.iter().skip(skipped).for_each(|frame| survey.push(&frame.samples));
        let conditions = Conditions { loud_dbfs: self.loud_dbfs, ..survey.finish() };
        conditions.noise_dbfs.filter(|dbfs| *dbfs > self.gate_dbfs).map(|dbfs| (conditions, dbfs))
    }
}
