use std::fs;
use std::sync::LazyLock;
use std::time::Duration;

use tempfile::TempDir;

use super::*;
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

/// An embedding that is like no anchor.
fn strange(seed: usize) -> Vec<f32> {
    (0..Model::embedded().parts().network.width())
        .map(|i| if (i + seed).is_multiple_of(7) { 2.6 } else { 0.0 })
        .collect()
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

fn shift(profile: &Profile, embedding: &[f32], value: f32) -> f32 {
    profile.adjustment().map_or(0.0, |adjustment| adjustment.apply(value, embedding) - value)
}

/// Adds an episode that only just reached the medium threshold, and judges it.
fn judged(journal: &mut Journal, start: &str, seed: usize, verdict: Verdict) -> Uid {
    let model_hash = Model::embedded().hash().into();
    let id = add(journal, HeardEpisode { embedding: strange(seed), model_hash, confidence: 0.5, ..episode(start, 5) });
    journal.set_verdict(id, Some(verdict)).unwrap();
    id
}

fn live(start: &str) -> Heard {
    let start = at(start);
    let mut heard = CRY.clone();
    heard.origin = Some((start.time, start.utc_offset_seconds));
    heard
}

#[test]
fn a_taught_sound_moves_and_teaching_it_again_adds_nothing() {
    let Scale { medium, unit, .. } = scale();
    let mut profile = Profile::new(&Model::embedded());
    teach(&mut profile, Sound::Happy, &steady(&strange(0), medium));
    let once = shift(&profile, &strange(0), medium);
    assert!(once < -unit / 2.0, "{once}");
    for _ in 0..200 {
        teach(&mut profile, Sound::Happy, &steady(&strange(0), medium));
    }
    assert_eq!(shift(&profile, &strange(0), medium), once);

    let missed = medium - 0.2 * unit;
    teach(&mut profile, Sound::Protest, &steady(&strange(1), missed));
    assert!(missed + shift(&profile, &strange(1), missed) > medium);
}

#[test]
fn one_lesson_of_protest_outweighs_any_number_to_the_contrary() {
    let (mut profile, medium) = (Profile::new(&Model::embedded()), scale().medium);
    teach(&mut profile, Sound::Protest, &steady(&strange(0), medium));
    for _ in 0..50 {
        teach(&mut profile, Sound::Home, &steady(&strange(0), medium));
    }
    assert!(shift(&profile, &strange(0), medium) >= 0.0);
}

#[test]
fn what_the_model_is_sure_of_is_neither_learned_away_nor_lowered() {
    let (mut profile, Scale { medium, sure, .. }) = (Profile::new(&Model::embedded()), scale());
    let lesson = teach(&mut profile, Sound::Happy, &steady(&strange(0), sure + 0.01));
    assert_eq!((lesson.set_aside, shift(&profile, &strange(0), medium)), (lesson.examples, 0.0));
    assert_eq!(teach(&mut profile, Sound::Happy, &steady(&strange(0), medium)).set_aside, 0);
    assert!(shift(&profile, &strange(0), medium) < 0.0);
    assert_eq!(shift(&profile, &strange(0), sure), 0.0);
}

#[test]
fn sound_with_nothing_to_learn_is_refused_and_creates_no_file() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::embedded());
    let learn = |sound, heard| open(&folder).learn(sound, &[heard]).unwrap_err();
    assert!(matches!(learn(Sound::Home, hear(&model, &[0.0; 32_000])), ProfileError::NothingHeard));
    assert!(matches!(learn(Sound::Protest, hear(&model, &synth::cry(0.3, 1))), ProfileError::NothingHeard));
    assert!(matches!(learn(Sound::Protest, steady(&strange(0), scale().ordinary)), ProfileError::NoProtest));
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
fn verdicts_teach_once_and_someone_else_teaches_nothing() {
    let (folder, mut journal) = journal();
    let verdicts = [Verdict::FalseAlarm, Verdict::Right, Verdict::SomeoneElse];
    let ids = [0, 1, 2].map(|seed| judged(&mut journal, "2026-03-02T10:00+01", seed, verdicts[seed]));
    let (mut profile, Scale { medium, unit, .. }) = (open(&folder), scale());
    assert_eq!(journal.teach(&mut profile).unwrap().unwrap().examples, 2);
    assert_eq!(journal.teach(&mut profile).unwrap(), None);
    assert!(shift(&profile, &strange(0), medium) < -unit / 2.0 && shift(&profile, &strange(1), medium) > 0.0);
    assert!(profile.records[0].examples.iter().all(|example| example.episode() != Some(ids[2])));

    journal.set_verdict(ids[0], None).unwrap();
    assert_eq!(open(&folder).lessons()[0].examples, 1);
    journal
        .write(&[Change::Verdict { episode: ids[1], verdict: Verdict::SomeoneElse, time: jiff::Timestamp::now() }])
        .unwrap();
    assert_eq!((journal.teach(&mut profile).unwrap(), open(&folder).lessons()), (None, vec![]));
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
