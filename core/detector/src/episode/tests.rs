use super::*;
use crate::SoundClass;

const CRY: Evidence = Evidence { cnn: 3.0, gmm: 1.0, level_dbfs: -20.0, classes: ClassWeights([0.0; _]) };
const CALM: Evidence = Evidence { cnn: -6.0, gmm: -6.0, level_dbfs: -10.0, ..CRY };
const MEAN: Rule = Rule {
    pooling: Pooling::Mean,
    gmm_weight: 0.5,
    gmm_ceiling: 8.0,
    gmm_floor: -4.0,
    sustain_margin: 1.0,
    ..Rule::PAPER
};

/// The episodes of runs of like steps. A step's embedding is its level.
fn episodes(rule: Rule, sensitivity: Sensitivity, runs: &[(Evidence, usize)]) -> Vec<Episode> {
    let (mut tracker, mut events, mut at) = (Tracker::new(rule, sensitivity), Vec::new(), Duration::ZERO);
    for step in runs.iter().flat_map(|(step, count)| std::iter::repeat_n(*step, *count)) {
        at += STEP;
        tracker.push(step, &[step.level_dbfs], at, at, &mut events);
    }
    tracker.close(at, &mut events);
    let starts = events.iter().filter(|event| matches!(event, DetectorEvent::EpisodeStarted(_))).count();
    let ended: Vec<Episode> = events.into_iter().filter_map(DetectorEvent::into_ended).collect();
    assert_eq!(starts, ended.len());
    ended
}

fn count(rule: Rule, runs: &[(Evidence, usize)]) -> usize {
    episodes(rule, Sensitivity::Medium, runs).len()
}

#[test]
fn the_papers_rule_needs_seven_steps_of_eight() {
    assert_eq!(count(Rule::PAPER, &[(CALM, 9), (CRY, 3), (CALM, 1), (CRY, 4), (CALM, 9)]), 1);
    assert_eq!(count(Rule::PAPER, &[(CALM, 9), (CRY, 3), (CALM, 2), (CRY, 4), (CALM, 9)]), 0);
}

#[test]
fn neither_model_starts_an_episode_alone() {
    for rule in [Rule::PAPER, MEAN] {
        assert_eq!(count(rule, &[(CRY, 30)]), 1);
        assert_eq!(count(rule, &[(Evidence { cnn: 8.0, gmm: -5.0, ..CRY }, 30)]), 0);
        assert_eq!(count(rule, &[(Evidence { cnn: -5.0, gmm: 8.0, ..CRY }, 30)]), 0);
    }
}

#[test]
fn cries_a_breath_apart_are_one_episode() {
    assert_eq!(count(MEAN, &[(CRY, 20), (CALM, 35), (CRY, 20)]), 1);
    assert_eq!(count(MEAN, &[(CRY, 20), (CALM, 60), (CRY, 20)]), 2);
}

#[test]
fn an_episode_describes_its_protest_and_not_the_pause_after_it() {
    let louder = Evidence { level_dbfs: -14.0, ..CRY };
    let [episode] = &episodes(MEAN, Sensitivity::Medium, &[(CRY, 10), (louder, 10), (CALM, 70)])[..] else { panic!() };
    assert_eq!((episode.start, episode.announced, episode.end), (Duration::ZERO, STEP * 8, STEP * 20));
    // The first window is as probable as any, so it gives the embedding.
    assert_eq!((episode.peak_level_dbfs, &episode.embedding[..]), (-14.0, &[-20.0][..]));
    assert_eq!(episode.confidence, sigmoid(7.0));
}

#[test]
fn a_start_is_traced_back_through_rising_scores() {
    let rising = Evidence { cnn: -0.5, gmm: 0.0, ..CRY };
    let found = episodes(MEAN, Sensitivity::Medium, &[(CALM, 25), (rising, 15), (CRY, 10)]);
    assert_eq!((found[0].start, found[0].announced), (STEP * 25, STEP * 41));
}

#[test]
fn a_start_is_traced_back_across_a_breath_but_not_a_pause() {
    let rising = Evidence { cnn: -0.5, gmm: 0.0, ..CRY };
    let start = |pause| episodes(MEAN, Sensitivity::Medium, &[(rising, 15), (CALM, pause), (CRY, 10)])[0].start;
    assert_eq!(start(30), Duration::ZERO);
    assert!(start(55) > STEP * 65);
}

#[test]
fn faint_protest_counts_once_it_persists() {
    let rule = Rule { persistence: 4.0, thresholds: Thresholds { low: 3.0, medium: 3.0, high: 3.0 }, ..MEAN };
    let faint = Evidence { cnn: 1.0, gmm: 0.0, ..CRY };
    assert_eq!(count(rule, &[(faint, 12), (CALM, 40), (faint, 12)]), 0);
    assert_eq!(count(rule, &[(faint, 12), (CALM, 10), (faint, 12)]), 1);
}

#[test]
fn higher_sensitivity_finds_fainter_protest() {
    let found = |sensitivity, cnn| episodes(MEAN, sensitivity, &[(Evidence { cnn, gmm: 0.0, ..CRY }, 20)]).len();
    let all =
        |cnn| [Sensitivity::Low, Sensitivity::Medium, Sensitivity::High].map(|sensitivity| found(sensitivity, cnn));
    assert_eq!([all(-0.5), all(0.5), all(1.5)], [[0, 0, 1], [0, 1, 1], [1, 1, 1]]);
}

#[test]
fn a_bad_rule_names_the_value() {
    let message = Rule { window_steps: 0, ..MEAN }.validate().unwrap_err();
    assert_eq!(message, "window_steps is 0, but it must be from 1 to 50");
    assert!(Rule { gmm_weight: f32::NAN, ..MEAN }.validate().is_err());
}

/// Believes a value of 6 by itself, and a lower one if it is loud or if crying has gone on.
fn deciding() -> Rule {
    let weights = |terms: &[(Input, f32)]| {
        let mut weights = Inputs::default();
        terms.iter().for_each(|(input, weight)| weights[*input as usize] = *weight);
        weights
    };
    let decision = Decision {
        sudden: weights(&[(Input::Value, 1.0), (Input::AboveMinutes, 2.0), (Input::Constant, -4.0)]),
        lasting: weights(&[
            (Input::Value, 1.0),
            (Input::RecentCrying, 3.0),
            (Input::LookAlikes, -1.0),
            (Input::Constant, -6.0),
        ]),
        thresholds: Thresholds { low: 0.9, medium: 0.5, high: 0.1 },
    };
    let thresholds = Thresholds { low: 2.0, medium: 2.0, high: 2.0 };
    Rule { decision: Some(decision), sustain_margin: 3.0, thresholds, gmm_weight: 0.0, ..MEAN }
}

const ROOM: Evidence = Evidence { level_dbfs: -30.0, ..CALM };

fn sound(class: SoundClass, cnn: f32, level_dbfs: f32) -> Evidence {
    let classes = ClassWeights(SoundClass::ALL.map(|other| f32::from(other == class)));
    Evidence { cnn, level_dbfs, classes, ..CRY }
}

/// For each episode that follows ten seconds of the room, whether it is believed.
fn believed(runs: &[(Evidence, usize)]) -> Vec<bool> {
    episodes(deciding(), Sensitivity::Medium, &[&[(ROOM, 250)], runs].concat())
        .iter()
        .map(|episode| episode.believed)
        .collect()
}

#[test]
fn an_episode_is_a_scream_only_if_its_protest_is_clearly_that() {
    use SoundClass::{Cry, Scream};
    let kind = |runs: &[(Evidence, usize)]| episodes(MEAN, Sensitivity::Medium, runs)[0].kind;
    assert_eq!(kind(&[(sound(Scream, 3.0, -20.0), 15), (sound(Cry, 3.0, -20.0), 10)]), Some(ProtestKind::Cry));
    assert_eq!(kind(&[(sound(Scream, 3.0, -20.0), 10), (sound(Cry, -6.0, -20.0), 30)]), Some(ProtestKind::Scream));
    assert_eq!(kind(&[(CRY, 10)]), None);
}

#[test]
fn an_unsure_episode_is_kept_with_its_probability_and_a_higher_sensitivity_believes_it() {
    let runs = [(ROOM, 250), (sound(SoundClass::Scream, 5.0, -30.0), 15)];
    let found = [Sensitivity::Medium, Sensitivity::High].map(|sensitivity| episodes(deciding(), sensitivity, &runs));
    assert_eq!(
        found.map(|found| (found[0].probability, found[0].believed)),
        [false, true].map(|believed| (sigmoid(-1.0), believed))
    );
}

#[test]
fn without_a_decision_every_episode_is_believed() {
    let episode = &episodes(MEAN, Sensitivity::High, &[(Evidence { cnn: -0.5, gmm: 0.0, ..CRY }, 20)])[0];
    assert_eq!((episode.believed, episode.probability), (true, episode.confidence));
}

#[test]
fn faint_sobs_add_up_to_a_believed_episode_and_one_is_nothing() {
    let faint = [(sound(SoundClass::Sob, 1.9, -30.0), 100), (ROOM, 55)];
    assert!(believed(&faint).is_empty());
    assert_eq!(believed(&faint.repeat(20)).first(), Some(&true));
}

#[test]
fn a_cry_lends_belief_to_the_next_but_makes_no_episode_of_a_faint_sound() {
    let after_a_cry = |cnn| {
        believed(&[(sound(SoundClass::Cry, 6.0, -30.0), 250), (ROOM, 100), (sound(SoundClass::Cry, cnn, -30.0), 15)])
    };
    assert_eq!(believed(&[(sound(SoundClass::Cry, 2.5, -30.0), 15)]), [false]);
    assert_eq!([after_a_cry(2.5), after_a_cry(1.0)], [vec![true, true], vec![true]]);
}

#[test]
fn a_run_of_meows_casts_doubt_on_the_worst_of_them_but_not_on_a_clear_cry() {
    let meows = [(sound(SoundClass::Cat, -3.0, -30.0), 20), (ROOM, 40)].repeat(9);
    let after =
        |before: &[(Evidence, usize)], cnn| believed(&[before, &[(sound(SoundClass::Cry, cnn, -30.0), 100)]].concat());
    assert_eq!([after(&[], 4.0), after(&meows, 4.0), after(&meows, 6.5)], [[true], [false], [true]]);
}

#[test]
fn loudness_counts_against_what_this_microphone_usually_hears() {
    let scream = |level_dbfs| (sound(SoundClass::Scream, 2.5, level_dbfs), 15);
    let after = |usual_dbfs: f32, level_dbfs: f32| {
        let runs = [(Evidence { level_dbfs: usual_dbfs, ..CALM }, 250), scream(level_dbfs)];
        episodes(deciding(), Sensitivity::Medium, &runs)[0].believed
    };
    assert_eq!(
        [after(-40.0, -10.0), after(-65.0, -35.0), after(-15.0, -10.0), after(-40.0, -35.0)],
        [true, true, false, false]
    );
    assert_eq!(after(-100.0, -10.0), after(-100.0, -90.0), "a muted microphone says nothing of the room");
}

#[test]
fn a_steady_tone_is_no_programme() {
    let programme = |levels_dbfs: [f32; 2]| {
        let mut context = context::Context::default();
        let steps = levels_dbfs.map(|level| [sound(SoundClass::Music, -6.0, level); 25]).concat().repeat(30);
        steps.iter().for_each(|step| context.push(step, step.cnn));
        context.inputs(&steps, 10, 0.0, false)[Input::Programme as usize]
    };
    assert!(programme([-50.0, -50.0]) == 0.0 && programme([-50.0, -44.0]) > 0.9);
}

#[test]
fn a_meltdown_does_not_become_the_usual_level() {
    let screams = [(sound(SoundClass::Scream, 2.5, -5.0), 25), (ROOM, 75)].repeat(60);
    assert_eq!(believed(&screams), [true; 60]);
}

#[test]
fn faint_crying_counts_once_it_goes_on_and_other_faint_sound_does_not() {
    let rule = Rule { crying: 3.0, decision: None, ..deciding() };
    let found = |class, steps| count(rule, &[(sound(class, 0.0, -30.0), steps)]);
    assert_eq!([found(SoundClass::Sob, 20), found(SoundClass::Sob, 60), found(SoundClass::Laughter, 60)], [0, 1, 0]);
}
