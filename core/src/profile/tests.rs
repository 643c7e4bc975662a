use std::fs;
use std::sync::LazyLock;
use std::time::Duration;

use heedful_detector::profile::{MOST_DROP, lost_per_unit};
use tempfile::TempDir;

use super::*;
use crate::episode::{Input, Inputs};
use crate::journal::tests::{add, at, days, episode, journal};
use crate::journal::{Change, HeardEpisode, Journal, JournalError, Period, Verdict};
use crate::{Detector, Sensitivity, synth};

static CRY: LazyLock<Heard> = LazyLock::new(|| hear(&Model::embedded(), &synth::cry(3.0, 1)));
static SPEECH: LazyLock<Heard> = LazyLock::new(|| hear(&Model::embedded(), &synth::speech(3.0, 1)));

fn hear(model: &Model, audio: &[f32]) -> Heard {
    let mut detector = Detector::new(model, Sensitivity::Medium, 16_000).unwrap();
    detector.remember(Duration::MAX);
    detector.push(audio, &mut Vec::new()).unwrap();
    detector.heard(Duration::MAX)
}

fn teach(profile: &mut Profile, sound: Sound, heard: &Heard) -> Lesson {
    profile.learn(sound, std::slice::from_ref(heard)).unwrap()
}

fn open(folder: &TempDir) -> Profile {
    Profile::open(folder.path().join("profile.json"), &Model::embedded()).unwrap()
}

fn scale() -> Scale {
    Scale::of(&Model::embedded()).unwrap()
}

/// An embedding that is like no other, nor like protest.
fn strange(seed: usize) -> Vec<f32> {
    let (model, sign) =
        (Model::embedded(), |i| if Uid::of(&format!("{seed} {i}")).0.is_multiple_of(2) { 6.0 } else { -6.0 });
    let network = &model.parts().network;
    let either: Vec<f32> = (0..network.width()).map(sign).collect();
    let both = [either.iter().map(|value| -value).collect(), either];
    let logit = |embedding: &Vec<f32>| network.logits(embedding).unwrap()[0];
    let lower = both.into_iter().min_by(|a, b| logit(a).total_cmp(&logit(b))).unwrap();
    if network.classes(&lower)[crate::SoundClass::Sob] < 1e-3 { lower } else { strange(seed + 1000) }
}

/// A second of one embedding, whose highest window has this value.
fn steady(embedding: &[f32], value: f32) -> Heard {
    let (model, mut heard) = (Model::embedded(), Heard::new(&Model::embedded(), Duration::MAX));
    let mut evidence = crate::episode::Evidence {
        cnn: value,
        gmm: crate::episode::LOGIT_LIMIT,
        level_dbfs: -20.0,
        classes: Default::default(),
    };
    evidence.cnn -= model.parts().rule.pool(&[evidence; 25]) - value;
    heard.extend((1..=25).map(|step| (crate::episode::STEP * step, evidence)), embedding);
    heard
}

/// A setting in which the decision only just believes an episode.
fn setting() -> Inputs {
    let (model, mut inputs) = (Model::embedded(), Model::embedded().parts().anchors.reference.other[0].inputs);
    let decision = model.parts().rule.decision.unwrap();
    inputs[Input::Value as usize] = -60.0;
    while decision.margin(&inputs) < 0.0 {
        inputs[Input::Value as usize] += 0.1;
    }
    inputs
}

fn shift_in(profile: &Profile, embedding: &[f32], inputs: &Inputs) -> f32 {
    profile.adjustment().map_or(0.0, |adjustment| adjustment.shift(embedding, Some(inputs)))
}

fn shift(profile: &Profile, embedding: &[f32]) -> f32 {
    shift_in(profile, embedding, &setting())
}

/// An episode that was only just believed.
fn close_call(start: &str, seed: usize) -> HeardEpisode {
    let (model_hash, inputs) = (Model::embedded().hash().into(), setting().into());
    HeardEpisode { embedding: strange(seed), inputs, model_hash, confidence: 0.5, ..episode(start, 5) }
}

fn judged(journal: &mut Journal, start: &str, seed: usize, verdict: Verdict) -> Uid {
    let id = add(journal, close_call(start, seed));
    journal.set_verdict(id, Some(verdict)).unwrap();
    id
}

/// A journal whose listener has applied `profile.json`.
fn listened_to() -> (TempDir, Journal) {
    let (folder, mut journal) = journal();
    journal.write(&[Change::Profile(folder.path().join("profile.json"))]).unwrap();
    (folder, journal)
}

fn live(start: &str) -> Heard {
    let start = at(start);
    let mut heard = CRY.clone();
    heard.origin = Some((start.time, start.utc_offset_seconds));
    heard
}

#[test]
fn a_taught_sound_moves_but_never_beyond_the_limit() {
    let (mut profile, medium) = (Profile::new(&Model::embedded()), scale().medium);
    assert!(!teach(&mut profile, Sound::Happy, &steady(&strange(0), medium)).weakened);
    assert!(shift(&profile, &strange(0)) < -2.0 && shift(&profile, &strange(1)).abs() < 0.5);
    for _ in 0..20 {
        teach(&mut profile, Sound::Happy, &steady(&strange(0), medium));
    }
    assert!(shift(&profile, &strange(0)) >= -MOST_DROP);
    teach(&mut profile, Sound::Protest, &steady(&strange(1), medium - 2.0));
    assert!(shift(&profile, &strange(1)) > 2.0);
}

#[test]
fn one_lesson_of_protest_outweighs_any_number_to_the_contrary() {
    let (mut profile, medium) = (Profile::new(&Model::embedded()), scale().medium);
    teach(&mut profile, Sound::Protest, &steady(&strange(0), medium));
    for _ in 0..20 {
        teach(&mut profile, Sound::Home, &steady(&strange(0), medium));
    }
    assert!(shift(&profile, &strange(0)) >= 0.0);
}

#[test]
fn what_the_model_is_sure_of_is_not_learned_away() {
    let (mut profile, Scale { medium, sure, .. }) = (Profile::new(&Model::embedded()), scale());
    let lesson = teach(&mut profile, Sound::Happy, &steady(&strange(0), sure + 0.01));
    assert_eq!((lesson.set_aside, shift(&profile, &strange(0))), (lesson.examples, 0.0));
    assert_eq!(teach(&mut profile, Sound::Happy, &steady(&strange(0), medium)).set_aside, 0);
    assert!(shift(&profile, &strange(0)) < 0.0);
}

#[test]
fn no_lesson_lowers_a_sob_and_one_that_tries_says_so() {
    let (model, medium) = (Model::embedded(), scale().medium);
    let calls = model.parts().anchors.reference.protest.iter().flatten();
    let sob = |call: &&crate::model::CloseCall| model.parts().network.classes(&call.embedding)[crate::SoundClass::Sob];
    let (sobs, nearly): (Vec<_>, Vec<_>) = calls.filter(|call| sob(call) > 0.1).partition(|call| sob(call) >= 0.4);
    let mut profile = Profile::new(&model);
    let lesson = teach(&mut profile, Sound::Happy, &steady(&sobs[0].embedding, medium));
    assert!(lesson.set_aside == lesson.examples && lesson.title.contains("used in part"), "{}", lesson.title);
    for call in nearly.iter().take(12) {
        teach(&mut profile, Sound::Happy, &steady(&call.embedding, medium));
    }
    assert!(shift(&profile, &nearly[0].embedding) < 0.0);
    assert!(sobs.iter().all(|call| shift_in(&profile, &call.embedding, &call.inputs) == 0.0));
}

#[test]
fn a_confirmed_voice_is_not_raised_while_a_programme_is_on() {
    let lift_with = |programme: f32| {
        let (model, mut inputs) = (Model::embedded(), setting());
        inputs[Input::Programme as usize] = programme;
        let example = Example::new(true, Source::Episode(Uid(1)), scale().medium, &strange(0));
        let (mut profile, examples) = (Profile::new(&model), vec![Example { inputs: Some(inputs), ..example }]);
        profile.adopt(vec![Record::new(model.hash(), None, examples)]).unwrap();
        shift_in(&profile, &strange(0), &inputs)
    };
    assert!(lift_with(0.05) > 2.0 && lift_with(0.4) == 0.0, "{} and {}", lift_with(0.05), lift_with(0.4));
}

#[test]
fn no_lessons_however_wrong_cost_a_kind_of_the_reference_more_than_three_points() {
    let model = Model::embedded();
    let (kinds, medium) = (&model.parts().anchors.reference.protest, scale().medium);
    assert_eq!(kinds.len(), 6);
    let mut weakened = 0;
    for (index, kind) in kinds.iter().enumerate() {
        let (mut profile, has_setting) = (Profile::new(&model), index % 2 == 0);
        let lesson = |call: &crate::model::CloseCall| {
            let example = Example::new(false, Source::Recording, medium, &call.embedding);
            Record::new(
                model.hash(),
                Some(Sound::Home),
                vec![Example { inputs: has_setting.then_some(call.inputs), ..example }],
            )
        };
        profile.adopt(kind.iter().take(12 + 10 * index).map(lesson).collect()).unwrap();
        let cost = |kind: &Vec<crate::model::CloseCall>| {
            let drops = kind.iter().map(|call| -shift_in(&profile, &call.embedding, &call.inputs));
            let classes = kind.iter().map(|call| model.parts().network.classes(&call.embedding));
            lost_per_unit(classes) * drops.sum::<f32>() / kind.len() as f32
        };
        // The last two kinds are sobs, which hardly move.
        let least = if index < 4 { 0.01 } else { 0.0 };
        assert!(kinds.iter().all(|kind| cost(kind) <= 0.0301) && cost(kind) > least, "{index}: {}", cost(kind));
        let says_so = profile.lessons().iter().any(|lesson| lesson.weakened && lesson.to_string().contains("weakened"));
        assert_eq!(says_so, profile.shift().unwrap().is_weakened());
        weakened += usize::from(says_so);
    }
    assert!(weakened > 0);
}

#[test]
fn sound_with_nothing_to_learn_is_refused_and_creates_no_file() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::embedded());
    let learn = |sound, heard| open(&folder).learn(sound, &[heard]).unwrap_err();
    assert!(matches!(learn(Sound::Home, hear(&model, &[0.0; 32_000])), ProfileError::NothingHeard));
    assert!(matches!(learn(Sound::Protest, hear(&model, &synth::cry(0.3, 1))), ProfileError::NothingHeard));
    assert!(matches!(learn(Sound::Protest, steady(&strange(0), scale().ordinary)), ProfileError::NoProtest));
    assert!(matches!(learn(Sound::Protest, hear(&model, &synth::background(60.0, 1))), ProfileError::NoProtest));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    let mut parts = model.parts().clone();
    parts.anchors.protest.clear();
    let bare = Model::from_parts(&parts).unwrap();
    let refused = Profile::new(&bare).learn(Sound::Home, &[hear(&bare, &synth::speech(1.0, 1))]);
    assert!(matches!(refused, Err(ProfileError::CannotLearn)));
}

#[test]
fn a_detector_remembers_only_as_long_as_asked() {
    let mut detector = Detector::new(&Model::embedded(), Sensitivity::Medium, 16_000).unwrap();
    let remembered = |detector: &mut Detector, last| {
        detector.push(&synth::background(4.0, 1), &mut Vec::new()).unwrap();
        detector.heard(Duration::from_secs(last)).duration().as_secs_f32().round()
    };
    assert_eq!(remembered(&mut detector, 60), 0.0);
    detector.remember(Duration::from_secs(2));
    assert_eq!((remembered(&mut detector, 60), remembered(&mut detector, 1)), (2.0, 1.0));
    detector.gap(Duration::from_secs(60), &mut Vec::new());
    assert!(detector.heard(Duration::from_secs(60)).duration().is_zero());
}

#[test]
fn lessons_survive_reopening_and_undoing_restores_the_very_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let (mut profile, path) = (open(&folder), folder.path().join("profile.json"));
    let first = teach(&mut profile, Sound::Protest, &CRY);
    assert_eq!(open(&folder).records, profile.records);
    let bytes = fs::read(&path).unwrap();
    let second = teach(&mut open(&folder), Sound::Home, &SPEECH);
    assert_eq!(profile.undo().unwrap(), second);
    assert_eq!(fs::read(&path).unwrap(), bytes);
    assert!(matches!(profile.forget(second.id), Err(ProfileError::NoSuchLesson(_))));
    assert_eq!(profile.forget(first.id).unwrap(), first);
    assert!(profile.adjustment().is_none());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&fs::metadata(&path).unwrap().permissions()) & 0o777, 0o600);
}

#[test]
fn lessons_taught_at_the_same_time_are_all_kept() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| teach(&mut open(&folder), Sound::Home, &steady(&strange(0), 0.0)));
        }
    });
    assert_eq!(open(&folder).lessons().len(), 4);
}

#[test]
fn another_models_lessons_are_kept_and_said_but_never_applied() {
    let folder = tempfile::tempdir().unwrap();
    teach(&mut open(&folder), Sound::Protest, &CRY);
    let mut parts = Model::embedded().parts().clone();
    parts.recipe = "another".into();
    let other = Model::from_parts(&parts).unwrap();
    let mut profile = Profile::open(folder.path().join("profile.json"), &other).unwrap();
    assert!(profile.adjustment().is_none() && !profile.lessons()[0].applies && profile.problem().is_some());
    assert!(matches!(profile.learn(Sound::Protest, std::slice::from_ref(&CRY)), Err(ProfileError::OtherModel)));
    assert!(Detector::new(&other, Sensitivity::Medium, 16_000).unwrap().set_profile(&open(&folder)).is_err());
    assert!(teach(&mut profile, Sound::Protest, &hear(&other, &synth::cry(2.0, 1))).applies);
    assert_eq!(open(&folder).lessons().iter().map(|lesson| lesson.applies).collect::<Vec<_>>(), [true, false]);
}

/// This text is as the first release wrote it, so it never changes: every later release must read it.
const VERSION_1: &str = r#"{"heedful_profile":1,"lessons":[{"id":"0000000000000001","taught":"2026-03-02T09:00:00Z",
    "sound":"happy","model":"HASH","examples":[{"protest":false,"source":"recording","peak":0.5,"embedding":[1.0]},
    {"protest":false,"source":{"live":{"time":"2026-03-02T08:59:00Z","utc_offset_seconds":3600}},"peak":1.0,"embedding":[2.0]}]},
    {"id":"0000000000000002","taught":"2026-03-02T10:00:00Z","sound":null,"model":"HASH",
    "examples":[{"protest":true,"source":{"episode":"0000000000000003"},"peak":2.5,"embedding":[3.0]}]}]}"#;

#[test]
fn a_version_1_profile_opens() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("profile.json"), VERSION_1).unwrap();
    let lessons = open(&folder).lessons().into_iter().map(|lesson| (lesson.id, lesson.sound, lesson.examples));
    assert_eq!(lessons.collect::<Vec<_>>(), [(Uid(1), Some(Sound::Happy), 2), (Uid(2), None, 1)]);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_and_only_a_profile_can_be_reset() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::embedded());
    let (path, wrong_width) = (folder.path().join("profile.json"), VERSION_1.replace("HASH", model.hash()));
    for (text, reason, resets) in [
        (&VERSION_1[..90], "damaged", true),
        (&wrong_width, "damaged", true),
        (r#"{"heedful_profile":2,"lessons":7}"#, "newer", true),
        (r#"{"name":"settings"}"#, "not a Heedful profile", false),
    ] {
        fs::write(&path, text).unwrap();
        assert!(Profile::open(&path, &model).unwrap_err().to_string().contains(reason), "{text}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
        assert_eq!((Profile::reset(&path).is_ok(), !path.exists()), (resets, resets));
    }
}

#[test]
fn verdicts_teach_by_themselves_and_someone_else_teaches_nothing() {
    let (folder, mut journal) = listened_to();
    let verdicts = [Verdict::FalseAlarm, Verdict::Television, Verdict::Right, Verdict::SomeoneElse];
    let ids = [0, 1, 2, 3].map(|seed| judged(&mut journal, &format!("2026-03-02T1{seed}:00+01"), seed, verdicts[seed]));
    let signs = || [0, 1, 2, 3].map(|seed| (shift(&open(&folder), &strange(seed)) / 2.5).trunc().clamp(-1.0, 1.0));
    assert_eq!(signs(), [-1.0, -1.0, 1.0, 0.0]);
    assert_eq!(journal.teach(&mut open(&folder)).unwrap(), None);

    journal.set_verdict(ids[0], None).unwrap();
    let time = jiff::Timestamp::now();
    journal.write(&[Change::Verdict { episode: ids[2], verdict: Verdict::SomeoneElse, time }]).unwrap();
    journal.review(&[journal.episode(ids[1]).unwrap().incident.unwrap()], Some(Verdict::Right)).unwrap();
    assert_eq!(signs(), [0.0, 1.0, 0.0, 0.0]);
    journal.set_verdict(ids[1], None).unwrap();
    assert_eq!(open(&folder).lessons(), []);
}

#[test]
fn a_verdict_holds_in_its_own_setting() {
    let (folder, mut journal) = listened_to();
    judged(&mut journal, "2026-03-02T10:00+01", 0, Verdict::Television);
    let mut louder = setting();
    louder[Input::AboveMinutes as usize..=Input::AboveFloor as usize].iter_mut().for_each(|bels| *bels += 4.0);
    let profile = open(&folder);
    assert!(shift(&profile, &strange(0)) < -2.0 && shift_in(&profile, &strange(0), &louder) > -0.5);
}

#[test]
fn what_was_heard_during_a_missed_incident_teaches_until_that_is_moved_or_erased() {
    let (folder, mut journal) = listened_to();
    add(&mut journal, HeardEpisode { believed: false, ..close_call("2026-03-02T10:00:30+01", 0) });
    let is_raised = || shift(&open(&folder), &strange(0)) > 1.0;
    journal.add_incident(at("2026-03-02T10:00+01"), None, true).unwrap();
    assert!(!is_raised());
    let incident = journal.add_incident(at("2026-03-02T10:00+01"), None, false).unwrap();
    assert!(is_raised());
    for (start, raised) in [("2026-03-02T09:00+01", false), ("2026-03-02T10:00:10+01", true)] {
        journal.correct_incident(incident, Some(at(start).time), None).unwrap();
        assert_eq!(is_raised(), raised);
    }
    journal.erase_incident(incident).unwrap();
    assert_eq!(open(&folder).lessons(), []);
}

#[test]
fn a_missed_incident_that_is_moved_leaves_no_lesson_out_of_reach_of_erasing() {
    let (folder, mut journal) = listened_to();
    let minutes = |count: u64| Some(Duration::from_secs(60 * count));
    let incident = journal.add_incident(at("2026-03-02T10:00+01"), minutes(1), false).unwrap();
    teach(&mut open(&folder), Sound::Protest, &live("2026-03-02T10:00:30+01"));
    for (length, lessons) in [(11, 1), (1, 0)] {
        journal.correct_incident(incident, Some(at("2026-03-02T09:50+01").time), minutes(length)).unwrap();
        assert_eq!(open(&folder).lessons().len(), lessons);
    }
}

#[test]
fn forgotten_verdicts_stay_forgotten_until_they_are_taught_again() {
    let (folder, mut journal) = listened_to();
    teach(&mut open(&folder), Sound::Protest, &CRY);
    judged(&mut journal, "2026-03-02T10:00+01", 0, Verdict::FalseAlarm);
    assert_eq!([(); 2].map(|()| open(&folder).undo().unwrap().sound), [Some(Sound::Protest), None]);
    judged(&mut journal, "2026-03-02T11:00+01", 1, Verdict::FalseAlarm);
    assert_eq!(open(&folder).lessons()[0].examples, 1);
    assert_eq!(journal.teach(&mut open(&folder)).unwrap().unwrap().examples, 1);
}

#[test]
fn verdicts_wait_for_a_listener_and_for_a_damaged_profile_and_teach_only_the_last_one_used() {
    let (folder, mut journal) = journal();
    let (path, other) = (folder.path().join("profile.json"), folder.path().join("other.json"));
    let first = judged(&mut journal, "2026-03-02T10:00+01", 0, Verdict::FalseAlarm);
    fs::write(&path, &VERSION_1[..90]).unwrap();
    journal.write(&[Change::Profile(path.clone())]).unwrap();
    judged(&mut journal, "2026-03-02T11:00+01", 1, Verdict::Right);
    Profile::reset(&path).unwrap();
    journal.write(&[Change::Profile(path)]).unwrap();
    assert_eq!(open(&folder).lessons()[0].examples, 2);

    journal.write(&[Change::Profile(other.clone())]).unwrap();
    journal.set_verdict(first, Some(Verdict::Right)).unwrap();
    assert_eq!(open(&folder).lessons()[0].examples, 1);
    assert_eq!(Profile::open(other, &Model::embedded()).unwrap().lessons()[0].examples, 1);
}

#[test]
fn years_of_verdicts_neither_fill_the_profile_nor_keep_changing_the_detector() {
    let (folder, mut journal) = listened_to();
    let mut generations = std::collections::HashSet::new();
    let start = at("2026-03-02T00:00+01");
    for hours in [0..1, 1..3, 3..15, 15..40, 40..80] {
        let starts = hours.flat_map(|hour| (0..10).map(move |episode| 3600 * hour + 10 * episode));
        let heard = |seconds: i64| {
            let start = crate::Moment { time: start.time + jiff::SignedDuration::from_secs(seconds), ..start };
            Change::Episode(HeardEpisode { start, ..close_call("2026-03-02T00:00+01", 0) })
        };
        journal.write(&starts.map(heard).collect::<Vec<_>>()).unwrap();
        journal.review_rest(Period::ALL, Verdict::Right).unwrap();
        generations.insert(open(&folder).generation());
    }
    assert_eq!((open(&folder).lessons()[0].examples, generations.len()), (512, 3));
    assert_eq!(journal.teach(&mut open(&folder)).unwrap(), None);
}

#[test]
fn every_way_of_erasing_reaches_the_profile_even_after_the_folder_has_moved() {
    type Erase = fn(&mut Journal, Uid) -> Result<crate::journal::Erased, JournalError>;
    let ways: [(Erase, &[usize]); 3] = [
        (|journal, id| journal.erase_episode(id), &[1, 3, 4, 5]),
        (|journal, _| journal.erase(days("2026-03-02", "2026-03-02")), &[1, 4, 5]),
        (|journal, _| journal.erase(Period::ALL), &[5]),
    ];
    for (erase, left) in ways {
        let ((old, mut journal), new) = (journal(), tempfile::tempdir().unwrap());
        let mut profile = open(&old);
        let [id, _] = ["2026-03-02T10:00+01", "2026-03-03T10:00+01"].map(|start| {
            let id = judged(&mut journal, start, 0, Verdict::Right);
            journal.teach(&mut profile).unwrap();
            // So that the next verdict makes a lesson of its own.
            journal.note_profile(&old.path().join("gone/other.json")).unwrap();
            id
        });
        for heard in
            [live("2026-03-02T10:00+01"), live("2026-03-02T00:30+01"), live("2026-03-03T00:30+01"), CRY.clone()]
        {
            teach(&mut profile, Sound::Protest, &heard);
        }
        drop(journal);
        fs::write(old.path().join("profile.json-new"), "left by a crash").unwrap();
        for name in ["journal.db", "profile.json", "profile.json-new"] {
            fs::rename(old.path().join(name), new.path().join(name)).unwrap();
        }

        erase(&mut Journal::open(new.path().join("journal.db")).unwrap(), id).unwrap();
        assert_eq!(open(&new).lessons(), left.iter().map(|index| profile.lessons().remove(*index)).collect::<Vec<_>>());
        assert!(!new.path().join("profile.json-new").exists());
    }
}

#[test]
fn an_erasure_that_cannot_reach_the_profile_says_so_and_erases_nothing() {
    let (folder, mut journal) = journal();
    let (id, path) =
        (judged(&mut journal, "2026-03-02T10:00+01", 0, Verdict::Right), folder.path().join("profile.json"));
    journal.teach(&mut open(&folder)).unwrap();
    fs::write(&path, &fs::read(&path).unwrap()[..200]).unwrap();
    assert!(matches!(journal.erase_episode(id), Err(JournalError::Profile(ProfileError::Damaged { .. }))));
    Profile::reset(&path).unwrap();
    assert_eq!(journal.erase_episode(id).unwrap().episodes, [id]);
}
