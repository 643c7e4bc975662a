use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::synth::{DEMO_CRY, background, cry, demo_scene};

const SECOND: usize = 16_000;

static SCENE: LazyLock<Vec<f32>> = LazyLock::new(demo_scene);

fn detector(rate: u32) -> Detector {
    Detector::new(&Model::embedded(), Sensitivity::Medium, rate).unwrap()
}

fn events(audio: &[f32], rate: u32, chunk_sizes: &[usize]) -> Vec<DetectorEvent> {
    let (mut detector, mut events, mut rest) = (detector(rate), Vec::new(), audio);
    for size in chunk_sizes.iter().cycle() {
        let (chunk, after) = rest.split_at(rest.len().min(*size));
        detector.push(chunk, &mut events).unwrap();
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    detector.finish(&mut events);
    events
}

fn ended(events: &[DetectorEvent]) -> Vec<Episode> {
    events.iter().cloned().filter_map(DetectorEvent::into_ended).collect()
}

fn episodes(audio: &[f32]) -> Vec<Episode> {
    ended(&events(audio, 16_000, &[usize::MAX]))
}

/// At 48 kHz. Repeating samples adds sound only above 8 kHz.
fn tripled(audio: &[f32]) -> Vec<f32> {
    audio.iter().flat_map(|sample| [*sample; 3]).collect()
}

fn assert_near(actual: Duration, expected: Duration, seconds: f32) {
    assert!(actual.abs_diff(expected).as_secs_f32() <= seconds, "{actual:?} against {expected:?}");
}

#[test]
fn the_demo_scene_has_one_episode_where_the_crying_is() {
    let [episode] = &episodes(&SCENE)[..] else { panic!("{:?}", episodes(&SCENE)) };
    assert_near(episode.start, DEMO_CRY.start, 0.6);
    assert_near(episode.end, DEMO_CRY.end, 0.6);
    assert!(episode.start < episode.announced && episode.announced < episode.end);
    assert!((0.5..=1.0).contains(&episode.confidence) && (-22.0..-14.0).contains(&episode.peak_level_dbfs));
    assert!(episode.embedding.iter().any(|value| *value > 0.5));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn chunk_sizes_change_nothing(
        sizes in prop::collection::vec(prop_oneof![1..4usize, 1..2_000usize, 1..100_000usize], 1..8),
        resampled: bool,
    ) {
        let audio = &SCENE[7 * SECOND..11 * SECOND + 77];
        let (audio, rate) = if resampled { (tripled(audio), 48_000) } else { (audio.to_vec(), 16_000) };
        let whole = events(&audio, rate, &[usize::MAX]);
        prop_assert_eq!(ended(&whole).len(), 1);
        prop_assert_eq!(events(&audio, rate, &sizes), whole);
    }
}

#[test]
fn one_sample_at_a_time_gives_the_events_of_the_whole_file() {
    assert_eq!(events(&SCENE, 16_000, &[1]), events(&SCENE, 16_000, &[usize::MAX]));
}

#[test]
fn broken_audio_gives_no_episode_and_detection_works_right_after() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut signal =
        |sample: fn(&mut ChaCha8Rng) -> f32| (0..4 * SECOND).map(|_| sample(&mut rng)).collect::<Vec<f32>>();
    let signals = [
        ("silence", signal(|_| 0.0)),
        ("DC", signal(|_| 0.9)),
        ("full-scale noise", signal(|rng| rng.random_range(-1.0..1.0))),
        ("NaN", signal(|_| f32::NAN)),
        ("infinities", signal(|rng| if rng.random() { f32::INFINITY } else { f32::NEG_INFINITY })),
        ("any bits", signal(|rng| f32::from_bits(rng.random()))),
    ];
    for (name, broken) in signals {
        let events = events(&[broken, cry(3.0, 1)].concat(), 16_000, &[4_000]);
        let starts: Vec<f32> = ended(&events).iter().map(|episode| episode.announced.as_secs_f32()).collect();
        assert!(matches!(starts[..], [start] if (4.1..5.5).contains(&start)), "{name}: {starts:?}");
        for event in events {
            if let DetectorEvent::Score(score) = event {
                assert!((score.score + score.cnn + score.gmm + score.level_dbfs).is_finite(), "{name}");
            }
        }
    }
}

#[test]
fn gap_closes_open_episode_and_moves_time_on() {
    let (mut detector, mut events, lost) = (detector(16_000), Vec::new(), Duration::from_millis(60_123));
    let audio = &SCENE[7 * SECOND..10 * SECOND];
    detector.push(audio, &mut events).unwrap();
    assert!(detector.open_episode().is_some());
    detector.gap(lost, &mut events);
    assert!(detector.open_episode().is_none());
    detector.push(audio, &mut events).unwrap();
    detector.finish(&mut events);
    let [before, after] = &ended(&events)[..] else { panic!("{:?}", ended(&events)) };
    assert!(before.end <= Duration::from_secs(3));
    assert_eq!(after.start, before.start + Duration::from_secs(3) + lost);
    assert_eq!(detector.position(), Duration::from_secs(6) + lost);
}

#[test]
fn a_change_of_rate_keeps_the_episode_and_its_times() {
    let (mut detector, mut events) = (detector(48_000), Vec::new());
    let (first, second) = SCENE.split_at(11 * SECOND + 5);
    detector.push(&tripled(first), &mut events).unwrap();
    assert!(detector.set_sample_rate(1, &mut events).is_err());
    detector.set_sample_rate(16_000, &mut events).unwrap();
    detector.push(second, &mut events).unwrap();
    let ([changed], [plain]) = (&ended(&events)[..], &episodes(&SCENE)[..]) else { panic!("{:?}", ended(&events)) };
    assert_near(changed.start, plain.start, 0.1);
    assert_near(changed.end, plain.end, 0.1);
    assert_near(detector.position(), Duration::from_secs(19), 1e-6);
}

#[test]
fn sparse_scoring_keeps_every_step_and_its_level_and_scores_a_cry_as_full_scoring_does() {
    let score = |event: &DetectorEvent| if let DetectorEvent::Score(score) = event { Some(*score) } else { None };
    for lead in [3.0, 3.09, 3.17, 3.25] {
        let audio: Vec<f32> = [background(lead, 1), cry(2.0, 1)].concat().iter().map(|sample| sample + 0.3).collect();
        let (mut detector, mut all) = (detector(16_000), Vec::new());
        detector.keep_awake();
        detector.push(&audio, &mut all).unwrap();
        detector.finish(&mut all);
        let some = events(&audio, 16_000, &[1_000]);
        let [full, sparse] = [&all, &some].map(|events| events.iter().filter_map(score).collect::<Vec<_>>());
        assert!(full.len() == sparse.len() && sparse[..70].windows(3).any(|three| three[0].cnn == three[2].cnn));
        assert!(full.iter().zip(&sparse).all(|(a, b)| (a.at, a.level_dbfs) == (b.at, b.level_dbfs)));
        assert!(full.iter().zip(&sparse).skip(90).all(|(a, b)| (a.cnn - b.cnn).abs() < 0.02));
        assert_near(ended(&some)[0].start, ended(&all)[0].start, 0.1);
    }
}

#[test]
fn a_stream_starts_as_if_after_silence() {
    // Only the network must not know. The rule's memory of crying and the decision go by what they were given.
    let mut parts = Model::embedded().parts().clone();
    (parts.rule.decision, parts.rule.crying) = (None, 0.0);
    let model = Model::from_parts(&parts).unwrap();
    let found = |lead: usize| {
        let (mut detector, mut events) = (Detector::new(&model, Sensitivity::Medium, 16_000).unwrap(), Vec::new());
        detector.keep_awake();
        detector.remember(Duration::from_secs(2));
        detector.push(&[vec![0.0; lead], cry(2.0, 1)].concat(), &mut events).unwrap();
        (detector.open_episode().unwrap(), detector.heard(Duration::MAX).mean_embedding(0..50))
    };
    let ((at_once, embedding), (later, later_embedding)) = (found(0), found(4 * SECOND));
    assert!(embedding.iter().zip(&later_embedding).all(|(a, b)| (a - b).abs() < 1e-3));
    assert_eq!(later.announced, at_once.announced + Duration::from_secs(4));
}

#[test]
fn sound_reports_cover_the_stream_about_once_a_second() {
    let report = |event| if let DetectorEvent::Sound(report) = event { Some(report) } else { None };
    let reports: Vec<_> = events(&SCENE, 16_000, &[777]).into_iter().filter_map(report).collect();
    assert_eq!((reports[0].start, reports[reports.len() - 1].end), (Duration::ZERO, Duration::from_secs(19)));
    for pair in reports.windows(2) {
        assert!(pair[0].end == pair[1].start && (960..1280).contains(&(pair[0].end - pair[0].start).as_millis()));
    }
    let at = |seconds| reports.iter().find(|report| report.end > Duration::from_secs(seconds)).unwrap();
    assert!((at(1).level_dbfs + 55.0).abs() < 2.0 && (at(11).level_dbfs + 22.0).abs() < 2.0);
    assert!(at(11).class.is_some_and(|class| class.protest_kind().is_some()), "{reports:?}");
    let mut of_the_room: Vec<_> = reports.iter().filter(|it| it.level_dbfs < -53.0).filter_map(|it| it.class).collect();
    of_the_room.dedup();
    assert_eq!(of_the_room, [crate::SoundClass::Quiet], "{reports:?}");
}

#[test]
fn foretells_the_next_score_and_the_earliest_end() {
    for (rate, audio) in [(16_000, SCENE.to_vec()), (48_000, tripled(&SCENE))] {
        let (mut detector, mut events) = (detector(rate), Vec::new());
        let (mut score_by, mut end_after, mut longest, mut ends) = (Duration::MAX, Duration::ZERO, Duration::ZERO, 0);
        for chunk in audio.chunks(rate as usize / 100) {
            detector.push(chunk, &mut events).unwrap();
            let (now, wait) = (detector.position(), detector.until_next_scores()[0]);
            ends += ended(&events).len();
            assert!(ended(&events).is_empty() || now >= end_after, "ended at {now:?}, before {end_after:?}");
            assert!(!events.is_empty() || now < score_by, "no score by {score_by:?}");
            score_by = if events.is_empty() { score_by.min(now + wait) } else { now + wait };
            (end_after, longest) = (end_after.max(now + detector.until_episode_can_end()), longest.max(wait));
            events.clear();
        }
        assert!(ends == 1 && end_after > Duration::from_secs(14), "{ends}, {end_after:?}");
        assert_near(longest, Duration::from_millis(330), 0.02);
    }
}

#[test]
fn silence_ends_an_episode_without_a_stop() {
    let (mut detector, mut events) = (detector(16_000), Vec::new());
    detector.push(&[background(1.0, 1), cry(3.0, 1), vec![0.0; 3 * SECOND]].concat(), &mut events).unwrap();
    assert_eq!(ended(&events).len(), 1);
}

/// The scores' `gmm`, which is at its least where the mixtures did not run.
fn screened(audio: &[f32]) -> Vec<bool> {
    let least = crate::episode::sigmoid(-crate::episode::LOGIT_LIMIT);
    let screened = |event| if let DetectorEvent::Score(score) = event { Some(score.gmm > least) } else { None };
    events(audio, 16_000, &[1_000]).into_iter().filter_map(screened).collect()
}

#[test]
fn a_still_room_is_not_screened_but_keeps_its_class_and_a_faint_cry_in_it_is_found() {
    let mut audio = background(30.0, 1);
    assert!(!screened(&audio)[100..740].contains(&true));
    let report = |event| if let DetectorEvent::Sound(report) = event { Some(report.class) } else { None };
    let classes: Vec<_> = events(&audio, 16_000, &[777]).into_iter().filter_map(report).collect();
    let named: Vec<_> = classes.into_iter().flatten().collect();
    assert!(named.len() > 15 && named.iter().all(|class| *class == crate::SoundClass::Quiet), "{named:?}");

    audio[20 * SECOND..].iter_mut().zip(cry(5.0, 1)).for_each(|(sample, cry)| *sample += 0.05 * cry);
    let (mut detector, mut all) = (detector(16_000), Vec::new());
    detector.keep_awake();
    detector.push(&audio, &mut all).unwrap();
    assert_near(episodes(&audio)[0].announced, ended(&all)[0].announced, 0.4);
}

#[test]
fn a_cry_right_after_louder_noise_is_announced_as_early_as_with_full_scoring() {
    for lead in [5.0, 5.3, 5.6, 5.9] {
        let scaled = |sound: Vec<f32>, gain: f32| sound.iter().map(|sample| gain * sample).collect::<Vec<_>>();
        let audio = [scaled(background(lead, 1), 100.0), scaled(cry(4.0, 1), 0.2)].concat();
        let (mut detector, mut all) = (detector(16_000), Vec::new());
        detector.keep_awake();
        detector.push(&audio, &mut all).unwrap();
        assert_near(episodes(&audio)[0].announced, detector.open_episode().unwrap().announced, 0.5);
    }
}
