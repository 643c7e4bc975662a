//! Fits the decision on simulated homes, and chooses its thresholds by the false alerts that the shipped code raises there.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use heedful::alerts::{self, AlertKind, Settings};
use heedful::episode::{Decision, Evidence, Input, Inputs, Rule, STEP, Thresholds, Tracker, sigmoid};
use heedful::{DetectorEvent, Sensitivity};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::bags::{self, Bag};
use super::homes::{AFTERMATH_STEPS, CRYING, Home, Hours, MELTDOWN, Played};
use crate::seeded;

const INPUTS: usize = Input::Constant as usize + 1;
const DAY_STEPS: f32 = 12.0 * 3600.0 * 25.0;
/// Other sound is cut into bags as long as the cooldown, since each can raise one false alert.
const BAG_STEPS: usize = 3_000;
/// Neighbouring steps are so alike that one in three will do.
const EVERY_STEPS: usize = 3;
/// What each mistake costs against a missed outburst. A listener is seldom just started, so its false alerts cost less.
const FALSE_ALERT_WEIGHT: f32 = 2.0;
const JUST_STARTED_WEIGHT: f32 = 1.5;
const LONG_DISTRESS_WEIGHT: f32 = 5.0;
/// Outright crying that is not believed within three seconds costs this much, so that its alert comes early.
const LATE_WEIGHT: f32 = 2.0;
const EARLY_STEPS: usize = 75;
/// `dev` holds few voices, and the network may know the next one less well. So each screaming incident loses up to this
/// much of its log-odds.
const UNFAMILIAR: f32 = 4.5;
/// A probability means what it says in a home with this many incidents a day.
const INCIDENTS_A_DAY: f32 = 6.0;

/// Which of the decision's sets of weights must find an incident.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Set {
    Sudden,
    Lasting,
}

/// What reaches a caregiver in the waking hours of the homes.
#[derive(Debug, Serialize)]
pub(super) struct Outcome {
    pub days: f32,
    pub false_alerts_a_day: f32,
    /// The share of each kind of incident that alerted.
    pub alerted: BTreeMap<&'static str, f32>,
}

/// The decision for `rule`'s episodes, with the lowest thresholds that keep to these numbers of false alerts a day.
pub(super) fn fit(homes: &[Home], rule: Rule, false_alerts_a_day: Thresholds) -> Decision {
    let bags: Vec<_> = homes.par_iter().flat_map_iter(|home| bags_of(home, rule)).collect();
    let weights = |set: Set| {
        let own: Vec<_> = bags.iter().filter(|(own, _)| own.is_none_or(|own| own == set)).map(|(_, bag)| bag).collect();
        bags::fit(&own, &[Input::LookAlikes, Input::Programme].map(|input| input as usize))
    };
    let at = |decision: Decision, least: f32| {
        let thresholds = Thresholds { low: least, medium: least, high: least };
        Rule { decision: Some(Decision { thresholds, ..decision }), ..rule }
    };
    let raw = Decision { sudden: weights(Set::Sudden), lasting: weights(Set::Lasting), thresholds: false_alerts_a_day };
    let decision = calibrated(homes, at(raw, 1.0), raw);
    let threshold = |allowed: f32| {
        let (mut low, mut high) = (-4.0, 6.0);
        for _ in 0..7 {
            let middle = f32::midpoint(low, high);
            let too_many = outcome(homes, at(decision, sigmoid(middle))).false_alerts_a_day > allowed;
            *(if too_many { &mut low } else { &mut high }) = middle;
        }
        sigmoid(high)
    };
    let Thresholds { low, medium, high } = false_alerts_a_day;
    let [low, medium, high] = [low, medium, high].map(threshold);
    Decision { thresholds: Thresholds { low: low.max(medium), medium, high: high.min(medium) }, ..decision }
}

/// Runs the tracker over a home's steps. Returns the events of its episodes.
fn replay(steps: &[Evidence], rule: Rule, mut each: impl FnMut(usize, Inputs)) -> Vec<DetectorEvent> {
    let (mut tracker, mut events) = (Tracker::new(rule, Sensitivity::Medium), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        let at = STEP * (index as u32 + 1);
        if let Some(inputs) = tracker.push(*step, &[], at, at, &mut events) {
            each(index, inputs);
        }
        events.pop_if(|event| matches!(event, DetectorEvent::Score(score) if score.probability == 0.0));
    }
    tracker.close(STEP * steps.len() as u32, &mut events);
    events
}

fn step_of(time: Duration) -> usize {
    time.div_duration_f32(STEP) as usize
}

fn with_aftermath(incident: &Played) -> Range<usize> {
    incident.steps.start..incident.steps.end + AFTERMATH_STEPS
}

fn incident_at(home: &Home, step: usize) -> Option<&Played> {
    home.incidents.iter().find(|incident| with_aftermath(incident).contains(&step))
}

/// A bag for each incident and for the start of each crying, and one for each stretch of other sound, which is in no set.
fn bags_of(home: &Home, rule: Rule) -> Vec<(Option<Set>, Bag<INPUTS>)> {
    let (mut bags, mut steps) = (BTreeMap::new(), home.steps.clone());
    for incident in home.incidents.iter().filter(|incident| !incident.is_crying) {
        let loss = UNFAMILIAR * seeded(1, "voice", incident.steps.start as u64).random::<f32>();
        steps.iter_mut().take(incident.steps.end + 25).skip(incident.steps.start).for_each(|step| step.cnn -= loss);
    }
    replay(&steps, rule, |step, inputs| {
        let incident = incident_at(home, step);
        if step % EVERY_STEPS != 0 || incident.is_some_and(|incident| step > incident.steps.end + 25) {
            return;
        }
        let mut add = |set: Option<Set>, weight: f32| {
            let first_step = incident.map_or(step / BAG_STEPS * BAG_STEPS, |incident| incident.steps.start);
            let empty = Bag { protest: incident.is_some(), weight, moments: Vec::new() };
            bags.entry((set, first_step)).or_insert(empty).moments.push(inputs);
        };
        match incident {
            Some(incident) if incident.is_crying => add(Some(Set::Lasting), LONG_DISTRESS_WEIGHT),
            Some(incident) if incident.name == MELTDOWN => add(Some(Set::Sudden), LONG_DISTRESS_WEIGHT),
            Some(_) => add(Some(Set::Sudden), 1.0),
            None if home.hours == Hours::JustStarted => add(None, JUST_STARTED_WEIGHT),
            None => add(None, FALSE_ALERT_WEIGHT),
        }
        if incident.is_some_and(|incident| incident.name == CRYING && step < incident.steps.start + EARLY_STEPS) {
            add(Some(Set::Sudden), LATE_WEIGHT);
        }
    });
    bags.into_iter().map(|((set, _), bag)| (set, bag)).collect()
}

/// Platt's scaling, so that of the episodes with some probability, that share are part of an incident.
fn calibrated(homes: &[Home], rule: Rule, decision: Decision) -> Decision {
    let incidents = waking(homes).map(|home| home.incidents.len()).sum::<usize>() as f32;
    let rarer = INCIDENTS_A_DAY * days(homes) / incidents.max(1.0);
    let episodes_of = |home: &Home| {
        let bag = |episode: heedful::Episode| {
            let (protest, odds) = (incident_at(home, step_of(episode.end)).is_some(), |p: f32| p / (1.0 - p));
            let moments = vec![[odds(episode.probability.clamp(1e-6, 1.0 - 1e-6)).ln(), 1.0]];
            Bag { protest, weight: if protest { rarer } else { 1.0 }, moments }
        };
        replay(&home.steps, rule, |_, _| ())
            .into_iter()
            .filter_map(DetectorEvent::into_ended)
            .map(bag)
            .collect::<Vec<_>>()
    };
    let episodes: Vec<Bag<2>> = waking(homes).flat_map_iter(episodes_of).collect();
    let [slope, intercept] = bags::fit(&episodes.iter().collect::<Vec<_>>(), &[]);
    let scaled = |weights: Inputs| {
        let mut weights = weights.map(|weight| slope * weight);
        weights[Input::Constant as usize] += intercept;
        weights
    };
    Decision { sudden: scaled(decision.sudden), lasting: scaled(decision.lasting), ..decision }
}

fn waking(homes: &[Home]) -> impl ParallelIterator<Item = &Home> {
    homes.par_iter().filter(|home| home.hours == Hours::Day)
}

/// The waking time outside incidents, in days of twelve hours.
fn days(homes: &[Home]) -> f32 {
    let in_incidents = |home: &Home| home.incidents.iter().map(|it| with_aftermath(it).len()).sum::<usize>();
    waking(homes).map(|home| home.steps.len() - in_incidents(home)).sum::<usize>() as f32 / DAY_STEPS
}

/// What the policy makes of `rule`'s episodes at its default settings.
pub(super) fn outcome<'a>(homes: &'a [Home], rule: Rule) -> Outcome {
    // The policy is not stepped between episodes, so an escalation for want of an answer would come in the next one.
    let settings = Settings { unacknowledged_seconds: 0.0, ..Settings::default() };
    let told = |home: &'a Home| {
        let mut raised =
            alerts::replay(&settings, &replay(&home.steps, rule, |_, _| ())).expect("the defaults are valid");
        raised.retain(|(_, alert)| {
            alert.held_back.is_none() && !matches!(alert.kind, AlertKind::Escalation | AlertKind::Calm)
        });
        (home, raised.into_iter().map(|(at, _)| step_of(at)).collect::<Vec<_>>())
    };
    let (mut false_alerts, mut counts) = (0, BTreeMap::<_, [f32; 2]>::new());
    for (home, steps) in waking(homes).map(told).collect::<Vec<_>>() {
        false_alerts += steps.iter().filter(|step| incident_at(home, **step).is_none()).count();
        for incident in &home.incidents {
            let [alerted, all] =
                counts.entry(if incident.next_room { "next room" } else { incident.name }).or_default();
            *alerted += f32::from(steps.iter().any(|step| with_aftermath(incident).contains(step)));
            *all += 1.0;
        }
    }
    let (days, alerted) =
        (days(homes), counts.into_iter().map(|(name, [alerted, all])| (name, alerted / all)).collect());
    Outcome { days, false_alerts_a_day: false_alerts as f32 / days, alerted }
}
