//! Gathers the close calls against which a profile's lessons are held, from simulated homes of `train` clips.

use std::collections::BTreeMap;

use heedful::episode::{Decision, STEP, Thresholds, sigmoid};
use heedful::model::{CloseCall, Parts, Reference};
use heedful::{Episode, Model, Sensitivity};
use rand::seq::SliceRandom;

use super::homes::{self, CRYING, Home, Homes, Played, SOBBING};
use super::{HomeCounts, TrainError, Training};
use crate::corpus::{Clip, Corpus, Split};
use crate::evaluate::EvaluateError;
use crate::{Progress, seeded};

/// How far from the medium threshold a close call lies, in log-odds. The network is surer of its own clips than of a
/// home's sound, so other sound counts from further down.
const PROTEST_MARGINS: std::ops::Range<f32> = -3.0..6.0;
const LEAST_MARGIN: f32 = -8.0;
const OF_A_KIND: usize = 80;
const OF_AN_INCIDENT: usize = 2;
const OF_OTHER_SOUND: usize = 440;
/// Long incidents are seldom close calls, so there are fewer days and more short scenes than the decision is fitted on.
const MOST_DAYS: usize = 4;
const MORE_STARTS: usize = 3;

impl Training<'_> {
    /// The reference for `parts`, which is empty if they have no decision.
    pub fn reference(&self, parts: &Parts, corpus: &Corpus, progress: &dyn Progress) -> Result<Reference, TrainError> {
        let Some(decision) = parts.rule.decision else { return Ok(Reference::default()) };
        // `train` has no programmes, and its acted dialogue is nearest to them.
        let as_played = |clip: &Clip| Clip { label: clip.label.replace("dialogue", "programme"), ..clip.clone() };
        let clips: Vec<Clip> = corpus.split(Split::Train)?.into_iter().map(as_played).filter(homes::can_play).collect();
        let library = self.library(clips.iter().collect(), progress)?;

        let least = sigmoid(decision.least_logit(Sensitivity::Medium) + LEAST_MARGIN).max(1e-6);
        let mut keen = parts.clone();
        keen.rule.decision =
            Some(Decision { thresholds: Thresholds { low: least, medium: least, high: least }, ..decision });
        let (seed, counts) = (self.recipe.seed + 1, self.recipe.choice.homes);
        let counts = HomeCounts { days: counts.days.min(MOST_DAYS), nights: 0, starts: MORE_STARTS * counts.starts };
        let homes =
            Homes::new(&library, &self.rooms(corpus)?).listen(&Model::from_parts(&keen)?, counts, seed, progress);
        Ok(close_calls(&homes.map_err(EvaluateError::from)?, &decision, seed))
    }
}

fn close_calls(homes: &[Home], decision: &Decision, seed: u64) -> Reference {
    let (mut kinds, mut other) = (BTreeMap::<_, Vec<CloseCall>>::new(), Vec::new());
    for home in homes {
        let calls = |wanted: &dyn Fn(&Episode) -> bool| -> Vec<CloseCall> {
            let call = |episode: &Episode| {
                Some(CloseCall { embedding: episode.embedding.clone(), inputs: episode.inputs[..].try_into().ok()? })
            };
            home.episodes.iter().filter(|episode| wanted(episode)).filter_map(call).collect()
        };
        for incident in &home.incidents {
            let mut own = calls(&|episode| is_near(episode, incident, 0));
            own.retain(|call| PROTEST_MARGINS.contains(&decision.margin(&call.inputs)));
            own.sort_by(|a, b| decision.margin(&b.inputs).total_cmp(&decision.margin(&a.inputs)));
            let kind = [CRYING, SOBBING].iter().position(|name| *name == incident.name);
            kinds.entry((kind, incident.next_room)).or_default().extend(own.into_iter().take(OF_AN_INCIDENT));
        }
        let is_apart =
            |episode: &Episode| !home.incidents.iter().any(|it| is_near(episode, it, homes::AFTERMATH_STEPS));
        other.extend(calls(&is_apart));
    }
    let some = |mut calls: Vec<CloseCall>| {
        calls.shuffle(&mut seeded(seed, "reference", 0));
        calls.truncate(OF_A_KIND);
        calls
    };
    other.sort_by(|a, b| decision.margin(&b.inputs).total_cmp(&decision.margin(&a.inputs)));
    other.truncate(OF_OTHER_SOUND);
    Reference { protest: kinds.into_values().filter(|calls| !calls.is_empty()).map(some).collect(), other }
}

/// Whether the episode overlaps the incident, or so many steps after it.
fn is_near(episode: &Episode, incident: &Played, steps_after: usize) -> bool {
    episode.end >= STEP * incident.steps.start as u32
        && episode.start <= STEP * (incident.steps.end + steps_after) as u32
}
