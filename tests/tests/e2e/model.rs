//! The shipped models on real sound: steady verdicts, kinds of protest, and what earlier releases left behind.

use std::path::Path;

use heedful::journal::{Journal, Period, Verdict};
use heedful::model::Parts;
use heedful::profile::Sound;
use heedful::{Model, Profile, synth};
use heedful_lab::audio::read_mono_16k;
use heedful_lab::augment::{scale, white_noise};
use heedful_lab::corpus::{Condition, Corpus, Split};
use heedful_lab::evaluate::{OFFSETS, found_at_offsets, is_found};
use heedful_lab::profile::bench::Bench;
use heedful_lab::profile::hear_samples;
use heedful_lab::seeded;
use heedful_tests::{corpus, workspace, write_wav};

use crate::corpus::run;

const RELEASED: [&str; 2] = ["format-1/default", "format-2/default"];

fn shipped(name: &str) -> Model {
    Model::load(workspace().join("core/models").join(name).with_extension("safetensors")).unwrap()
}

fn reference_cry(corpus: &Path) -> Vec<f32> {
    read_mono_16k(corpus.join("../formats/same-cry/reference.wav")).unwrap()
}

fn scoring_every_step(model: &Model) -> Model {
    let rule = heedful::episode::Rule { sparse: None, ..model.parts().rule };
    Model::from_parts(&Parts { rule, ..model.parts().clone() }).unwrap()
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn the_reference_cry_is_found_whatever_its_offset_after_silence_or_noise_sparse_or_not() {
    let folder = corpus();
    let mut noise = white_noise(48_000, &mut seeded(1, "lead", 0));
    scale(&mut noise, 0.3);
    let leads =
        [("nothing", vec![]), ("silence", vec![0.0; 48_000]), ("a room", synth::background(3.0, 1)), ("noise", noise)];
    for model in [Model::embedded(), scoring_every_step(&Model::embedded())] {
        for (name, lead) in &leads {
            // Straight after noise that is louder than itself, this short cry lies at the threshold.
            let missed = OFFSETS - found_at_offsets(&model, lead, &reference_cry(&folder)).unwrap();
            assert!(missed <= usize::from(*name == "noise"), "{missed} missed after {name}");
        }
    }
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn few_clean_protest_clips_change_verdict_with_their_offset_or_with_sparse_scoring() {
    let folder = corpus();
    let (corpus, model) = (Corpus::open(&folder).unwrap(), Model::embedded());
    let (every_step, mut clips) = (scoring_every_step(&model), corpus.split(Split::Dev).unwrap());
    clips.retain(|clip| clip.is_protest() && clip.condition == Condition::Clean);
    let (mut by_offset, mut by_scoring) = (0, 0);
    for clip in &clips {
        let audio = corpus.audio(clip).unwrap();
        by_offset += usize::from(!found_at_offsets(&model, &[], &audio).unwrap().is_multiple_of(OFFSETS));
        let late = [vec![0.0; 32_000], audio].concat();
        by_scoring += usize::from(is_found(&model, &late).unwrap() != is_found(&every_step, &late).unwrap());
    }
    assert!(
        by_offset * 20 <= clips.len() && by_scoring * 50 <= clips.len(),
        "{by_offset} and {by_scoring} of {}",
        clips.len()
    );
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn a_cry_is_called_a_cry_in_detect_and_in_the_journal() {
    let corpus = corpus();
    let folder = tempfile::tempdir().unwrap();
    write_wav(folder.path().join("cry.wav"), &reference_cry(&corpus), 16_000);
    let found =
        run(folder.path(), "detect cry.wav --format jsonl --journal j.db --started-at 2026-03-02T10:00+01").unwrap();
    assert!(found.contains(r#""kind":"cry""#), "{found}");
    let entries = Journal::open(folder.path().join("j.db")).unwrap().episodes(Period::ALL).unwrap();
    assert_eq!(entries[0].kind, Some(heedful::ProtestKind::Cry));
}

#[test]
fn released_models_keep_their_hashes_and_still_hear_a_cry() {
    let released = [
        (1, "default", "efee62bbeca1"),
        (1, "open", "e0ea9b8f7819"),
        (2, "default", "068396caabf6"),
        (2, "open", "16c4c74cfad1"),
    ];
    for (format, name, hash) in released {
        let earlier = shipped(&format!("format-{format}/{name}"));
        assert!(earlier.hash().starts_with(hash), "{}", earlier.hash());
        assert!([name, "default"].iter().all(|name| shipped(name).translation_from(earlier.hash()).is_some()));
        assert!(
            is_found(&earlier, &synth::demo_scene()).unwrap() && !is_found(&earlier, &synth::speech(5.0, 1)).unwrap()
        );
    }
    assert_eq!(shipped("open").parts().recipe["fitted_on_clips_not_open"], false);
}

#[test]
fn lessons_and_verdicts_of_released_models_apply_and_stay_as_they_were_stored() {
    RELEASED.into_iter().for_each(carry_over);
}

fn carry_over(name: &str) {
    let (folder, earlier) = (tempfile::tempdir().unwrap(), shipped(name));
    let path = folder.path().join("profile.json");
    let heard = hear_samples(&earlier, &synth::cry(3.0, 1)).unwrap();
    Profile::open(&path, &earlier).unwrap().learn(Sound::Protest, &[heard]).unwrap();
    let (stored, mut profile) = (std::fs::read(&path).unwrap(), Profile::open(&path, &Model::embedded()).unwrap());
    assert!(profile.lessons()[0].applies && profile.problem().is_none() && profile.adjustment().is_some());
    assert_eq!(std::fs::read(&path).unwrap(), stored);

    write_wav(folder.path().join("cry.wav"), &synth::demo_scene(), 16_000);
    std::fs::copy(workspace().join(format!("core/models/{name}.safetensors")), folder.path().join("old")).unwrap();
    run(folder.path(), "detect cry.wav --model old --journal j.db --started-at 2026-03-02T10:00+01").unwrap();
    let mut journal = Journal::open(folder.path().join("j.db")).unwrap();
    journal.set_verdict(journal.episodes(Period::ALL).unwrap()[0].id, Some(Verdict::Right)).unwrap();
    assert_eq!(journal.teach(&mut profile).unwrap().unwrap().examples, 1);
    assert_eq!(journal.teach(&mut profile).unwrap(), None);
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn a_look_alike_taught_to_a_released_model_keeps_most_of_its_effect() {
    let folder = corpus();
    let corpus = Corpus::open(&folder).unwrap();
    let mut clips = corpus.split(Split::Dev).unwrap();
    clips.retain(|clip| clip.label == "cat");
    let mut bench = Bench::new(&Model::embedded(), &corpus, &clips).unwrap();
    let threshold = bench.threshold_for(None).unwrap();
    let removed = |bench: &Bench| {
        let [before, after] = bench.look_alike("cat", threshold, 5).unwrap();
        (before - after) as f32 / before as f32
    };
    let own = removed(&bench);
    for name in RELEASED {
        bench.teach_with(&shipped(name), &corpus).unwrap();
        assert!(own >= 0.7 && removed(&bench) > own / 2.0, "{own} against {} with {name}", removed(&bench));
    }
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn a_scream_or_sob_that_the_model_missed_can_be_taught() {
    let folder = corpus();
    let (corpus, model) = (Corpus::open(&folder).unwrap(), Model::embedded());
    let mut clips = corpus.split(Split::Dev).unwrap();
    clips.retain(|clip| clip.is_protest() && clip.label != "infant_cry");
    let bench = Bench::new(&model, &corpus, &clips).unwrap();
    let [missed, accepted, found] = bench.missed(model.parts().rule.thresholds.medium).unwrap();
    assert!(missed > 10 && accepted == missed && found * 10 >= missed * 8, "{missed}, {accepted}, {found}");
}
