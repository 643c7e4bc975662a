//! A recipe: every choice that goes into a model. The model's file keeps a copy.

use std::collections::BTreeMap;

use heedful::SoundClass;
use heedful::episode::{Rule, Sparse, Thresholds};
use heedful::features::{Input, Resolution};
use heedful::model::{Layer, Network};
use serde::{Deserialize, Serialize};

use super::TrainError;
use crate::corpus::Clip;

/// How to make a model. `recipes/default.toml` explains each key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Recipe {
    pub seed: u64,
    pub steps: usize,
    pub batch: usize,
    pub reuse: usize,
    pub crop_steps: usize,
    pub muon: bool,
    pub anti_alias: bool,
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub weight_averaging: f32,
    pub gmm_components: usize,
    pub stack_by_labels: bool,
    pub protest_share: f32,
    pub weak_share: f32,
    pub hard_share: f32,
    pub made: Made,
    pub chances: Chances,
    pub levels: Levels,
    pub background_labels: Vec<String>,
    #[serde(default)]
    pub open_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub output_layer_only: bool,
    pub input: Input,
    pub resolution: Resolution,
    pub layers: Vec<Layer>,
    pub dropout: Vec<f32>,
    pub loss: Loss,
    pub choice: Choice,
    /// Used as it is, if given; otherwise one is chosen on `dev`.
    pub rule: Option<Rule>,
    pub classes: BTreeMap<String, SoundClass>,
    pub shares: BTreeMap<String, f32>,
    #[serde(default)]
    pub margins: BTreeMap<String, f32>,
    pub warps: BTreeMap<String, WarpRanges>,
}

/// The shares of crops that are made up, because corpora lack such sound: the first five of those that are
/// not protest, the others of those that are.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Made {
    pub tones: f32,
    pub meows: f32,
    pub sighs: f32,
    pub pauses: f32,
    pub babble: f32,
    pub programmes: f32,
    pub screams: f32,
    pub raised_cries: f32,
    pub held_cries: f32,
    pub sobs: f32,
    /// Not a share, but a number of rooms.
    pub rooms: usize,
}

/// The chance that a crop gets each change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Chances {
    pub breath: f64,
    pub saturation: f64,
    pub room: f64,
    pub colour: f64,
    pub bandwidth: f64,
    pub background: f64,
    pub compression: f64,
    pub blanking: f64,
    pub wall: f64,
    pub loudspeaker: f64,
    pub machine: f64,
}

/// The recipe's `[levels]`. A pair is the least and the most.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Levels {
    pub dbfs: [f32; 2],
    pub background_below_db: [f32; 2],
    pub least_above_hum_db: f32,
}

/// The recipe's `[loss]`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Loss {
    pub window_steps: usize,
    pub steps_weight: f32,
    pub loud_share: f32,
    pub label_weight: f32,
    pub spot_check_weight: f32,
    pub smoothing: f32,
    pub strong_trust: f32,
    pub weak_trust: f32,
}

/// What the rule, the decision and their thresholds are chosen for, on `dev`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    /// The most false episodes that each sensitivity may start, on clips.
    pub false_alarms_per_hour: Thresholds,
    /// Clips with these labels hold real screams, and are left out of that count.
    pub unscored_labels: Vec<String>,
    /// The most that each sensitivity may raise, in simulated homes.
    pub false_alerts_a_day: Thresholds,
    /// With no days, no decision is fitted.
    pub homes: HomeCounts,
    /// See [`Sparse::wake`]. At -8 every step is scored.
    pub wake: f32,
}

/// How much is simulated: days and nights of twelve hours, and listeners that have just started.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct HomeCounts {
    pub days: usize,
    pub nights: usize,
    pub starts: usize,
}

/// The lowest and highest factor of each part of a [`crate::augment::Warp`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct WarpRanges {
    pub pitch: [f32; 2],
    pub formants: [f32; 2],
    pub tempo: [f32; 2],
}

impl Default for Recipe {
    fn default() -> Self {
        toml::from_str(include_str!("../../recipes/default.toml")).expect("tests read this very file")
    }
}

impl Recipe {
    /// The models of the verbal-protest paper.
    pub fn paper() -> Self {
        toml::from_str(include_str!("../../recipes/paper.toml")).expect("tests read this very file")
    }

    /// The default recipe, made gentle enough to start from a fitted model.
    pub fn fine_tuning() -> Self {
        Self::default().with_changes(include_str!("../../recipes/fine-tuning.toml")).expect("tests read this very file")
    }

    /// This recipe, for the open clips alone.
    pub fn open_only(&self) -> Self {
        self.with_changes(include_str!("../../recipes/open.toml")).expect("tests read this very file")
    }

    /// This recipe, with the keys of a TOML text in place of its own.
    pub fn with_changes(&self, text: &str) -> Result<Self, TrainError> {
        let invalid = |error: &dyn std::error::Error| TrainError::Recipe(error.to_string().trim_end().into());
        let mut table = toml::Table::try_from(self).map_err(|error| invalid(&error))?;
        for (key, change) in text.parse::<toml::Table>().map_err(|error| invalid(&error))? {
            match (table.get_mut(&key), change) {
                (Some(toml::Value::Table(section)), toml::Value::Table(changes)) => section.extend(changes),
                (_, change) => drop(table.insert(key, change)),
            }
        }
        table.try_into().map_err(|error| invalid(&error))
    }

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), TrainError> {
        let Thresholds { low, medium, high } = self.choice.false_alarms_per_hour;
        let (a_day, HomeCounts { days, nights, starts }) = (self.choice.false_alerts_a_day, self.choice.homes);
        let mut limits = vec![
            ("steps", self.steps as f32, 1.0, 1e7),
            ("batch", self.batch as f32, 1.0, 1024.0),
            ("reuse", self.reuse as f32, 1.0, 16.0),
            ("crop_steps", self.crop_steps as f32, 16.0, 250.0),
            ("learning_rate", self.learning_rate, 1e-7, 0.1),
            ("weight_decay", self.weight_decay, 0.0, 1.0),
            ("weight_averaging", self.weight_averaging, 0.0, 0.9999),
            ("gmm_components", self.gmm_components as f32, 1.0, 256.0),
            ("protest_share", self.protest_share, 0.01, 0.99),
            ("weak_share", self.weak_share, 0.0, 10.0),
            ("hard_share", self.hard_share, 0.0, 0.9),
            ("the most of levels.dbfs", self.levels.dbfs[1], -90.0, 0.0),
            ("the least of levels.dbfs", self.levels.dbfs[0], -90.0, self.levels.dbfs[1]),
            ("levels.least_above_hum_db", self.levels.least_above_hum_db, -20.0, 60.0),
            ("made.programmes", self.made.programmes, 0.0, 0.5),
            ("made.babble", self.made.babble, 0.0, 0.5),
            ("made.tones", self.made.tones, 0.0, 0.5),
            ("made.meows", self.made.meows, 0.0, 0.5),
            ("made.screams", self.made.screams, 0.0, 0.5),
            ("made.raised_cries", self.made.raised_cries, 0.0, 0.5),
            ("made.sobs", self.made.sobs, 0.0, 0.5),
            ("made.sighs", self.made.sighs, 0.0, 0.5),
            ("made.held_cries", self.made.held_cries, 0.0, 0.5),
            ("made.pauses", self.made.pauses, 0.0, 0.5),
            ("made.rooms", self.made.rooms as f32, 0.0, 1000.0),
            ("loss.window_steps", self.loss.window_steps as f32, 1.0, 16f32.min(self.crop_steps as f32 - 3.0)),
            ("loss.steps_weight", self.loss.steps_weight, 0.0, 1.0),
            ("loss.loud_share", self.loss.loud_share, 0.01, 1.0),
            ("loss.label_weight", self.loss.label_weight, 0.0, 10.0),
            ("loss.spot_check_weight", self.loss.spot_check_weight, 0.0, 10.0),
            ("loss.smoothing", self.loss.smoothing, 0.0, 0.3),
            ("loss.strong_trust", self.loss.strong_trust, 0.51, 1.0),
            ("loss.weak_trust", self.loss.weak_trust, 0.51, 1.0),
            ("choice.false_alarms_per_hour.low", low, 0.0, medium),
            ("choice.false_alarms_per_hour.high", high, medium, 360.0),
            ("choice.false_alerts_a_day.low", a_day.low, 0.0, a_day.medium),
            ("choice.false_alerts_a_day.high", a_day.high, a_day.medium, 360.0),
            ("choice.homes.days", days as f32, 0.0, 100.0),
            ("choice.homes.nights", nights as f32, 0.0, 100.0),
            ("choice.homes.starts", starts as f32, 0.0, 1e5),
        ];
        let Chances { breath, saturation, room, colour, bandwidth, background, compression, blanking, .. } =
            self.chances;
        let Chances { wall, loudspeaker, machine, .. } = self.chances;
        let chances = [
            breath,
            saturation,
            room,
            colour,
            bandwidth,
            background,
            compression,
            blanking,
            wall,
            loudspeaker,
            machine,
        ];
        limits
            .extend(self.levels.background_below_db.map(|db| ("each of levels.background_below_db", db, -20.0, 60.0)));
        limits.extend(chances.map(|chance| ("each of chances", chance as f32, 0.0, 1.0)));
        limits.extend(self.dropout.iter().map(|rate| ("each dropout", *rate, 0.0, 0.9)));
        limits.extend(self.shares.values().map(|share| ("each of shares", *share, 0.0, 1000.0)));
        limits.extend(self.margins.values().map(|margin| ("each of margins", *margin, 0.0, 4.0)));
        let factors = self.warps.values().flat_map(|warp| [warp.pitch, warp.formants, warp.tempo]).flatten();
        limits.extend(factors.map(|factor| ("each factor of warps", factor, 0.4, 2.5)));
        if let Some((key, value, min, max)) = limits.into_iter().find(|(_, x, min, max)| !(min..=max).contains(&x)) {
            return Err(TrainError::Recipe(format!("{key} is {value}, but it must be from {min} to {max}")));
        }
        Network::weight_shapes(&self.layers, self.resolution, false)
            .map_err(|error| TrainError::Recipe(error.to_string()))?;
        let chosen = Rule { sparse: Some(Sparse { gmm_gate: 0.0, wake: self.choice.wake }), ..Rule::PAPER };
        self.rule.iter().chain([&chosen]).try_for_each(Rule::validate).map_err(TrainError::Recipe)
    }

    pub(super) fn has_classes(&self) -> bool {
        !self.classes.is_empty()
    }

    pub(super) fn margin(&self, label: &str) -> f32 {
        self.margins.get(label).copied().unwrap_or(0.0)
    }

    pub(super) fn warp_ranges(&self, clip: &Clip) -> Option<WarpRanges> {
        self.warps.get(&clip.label).or_else(|| self.warps.get(clip.class.name())).copied()
    }
}
