//! Property tests of the readers of models and profiles, on files whose JSON has had values replaced.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::profile::Sound;
use crate::{Detector, Model, Profile, Sensitivity, synth};

fn edits() -> impl Strategy<Value = Vec<(Index, Value)>> {
    let odd = json!([
        0,
        1,
        2,
        3,
        7,
        511,
        512,
        -1,
        0.5,
        1e-40,
        1e38,
        -1e300,
        4_294_967_295u32,
        u64::MAX,
        null,
        true,
        "",
        "AAAA",
        [],
        {}
    ]);
    prop::collection::vec((any::<Index>(), prop::sample::select(odd.as_array().unwrap().clone())), 1..4)
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Object(map) => map
            .iter()
            .filter(|(key, _)| *key != "recipe")
            .for_each(|(key, v)| pointers(v, format!("{here}/{key}"), all)),
        Value::Array(items) => {
            items.iter().zip(0..10).for_each(|(item, index)| pointers(item, format!("{here}/{index}"), all))
        }
        _ => {}
    }
    all.push(here);
}

fn edited(text: &str, edits: &[(Index, Value)]) -> String {
    let mut json: Value = serde_json::from_str(text).unwrap();
    for (index, value) in edits {
        let mut all = Vec::new();
        pointers(&json, String::new(), &mut all);
        *json.pointer_mut(index.get::<String>(&all)).unwrap() = value.clone();
    }
    json.to_string()
}

/// Whether every score of a second of crying is from 0 to 1.
fn scores_are_sound(detector: &mut Detector) -> bool {
    static CRY: std::sync::LazyLock<Vec<f32>> = std::sync::LazyLock::new(|| synth::cry(1.0, 1));
    let mut events = Vec::new();
    detector.push(&CRY, &mut events).unwrap();
    detector.finish(&mut events);
    events.iter().all(|event| !matches!(event, crate::DetectorEvent::Score(s) if !(0.0..=1.0).contains(&s.score)))
}

fn detector(model: &Model) -> Detector {
    Detector::new(model, Sensitivity::Medium, 16_000).unwrap()
}

fn taught_profile() -> &'static str {
    static TEXT: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    TEXT.get_or_init(|| {
        let (folder, model) = (tempfile::tempdir().unwrap(), Model::embedded());
        let mut profile = Profile::open(folder.path().join("p"), &model).unwrap();
        for (sound, audio) in [(Sound::Protest, synth::cry(3.0, 1)), (Sound::Happy, synth::speech(3.0, 1))] {
            let mut detector = detector(&model);
            detector.remember(std::time::Duration::MAX);
            detector.push(&audio, &mut Vec::new()).unwrap();
            profile.learn(sound, &[detector.heard(std::time::Duration::MAX)]).unwrap();
        }
        std::fs::read_to_string(folder.path().join("p")).unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_model_description_is_refused_or_runs(edits in edits()) {
        let bytes = crate::model::redescribed(include_bytes!("../detector/models/default.safetensors"), |text| edited(text, &edits));
        if let Ok(model) = Model::from_bytes(&bytes) {
            prop_assert!(scores_are_sound(&mut detector(&model)));
        }
    }

    #[test]
    fn a_damaged_profile_is_refused_or_applies(edits in edits()) {
        let (folder, model) = (tempfile::tempdir().unwrap(), Model::embedded());
        std::fs::write(folder.path().join("p"), edited(taught_profile(), &edits)).unwrap();
        if let Ok(profile) = Profile::open(folder.path().join("p"), &model) {
            let mut detector = detector(&model);
            prop_assert!(profile.lessons().iter().all(|lesson| !lesson.to_string().is_empty()));
            prop_assert!(detector.set_profile(&profile).is_err() || scores_are_sound(&mut detector));
        }
    }
}
