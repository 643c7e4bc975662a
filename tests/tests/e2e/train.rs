//! `heedful train`, `evaluate` and `reproduce`: on a small synthesized corpus.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Output;
use std::sync::atomic::{AtomicU64, Ordering};

use heedful::model::Class;
use heedful::{Model, synth};
use heedful_lab::Progress;
use heedful_lab::corpus::{Corpus, Split};
use heedful_lab::evaluate::{Found, Tally, Trial};
use heedful_lab::train::{Comparison, Recipe, TrainError, Training};
use heedful_tests::{heedful, write_wav};
use serde_json::Value;

use crate::listen::harness::Folder;

const SMALL: &str = "
steps = 120
batch = 8
crop_steps = 24
gmm_components = 2
layers = [{ channels = 8, frames = 4, stride = 4, bands = 5, band_stride = 4 }, { channels = 16, normalize = true }]
made = { screams = 0, raised_cries = 0 }
";

/// Four clips of each of four labels in each split. The `hum` clips are not open.
fn small_corpus() -> Folder {
    let (folder, mut manifest) = (Folder::new(), "path,class,label,split,group,age,open\n".to_owned());
    for (seed, split) in (0..12).zip(["train", "dev", "test"].iter().cycle()) {
        let clips = [
            ("protest", "infant_cry", synth::cry(2.0, seed)),
            ("speech", "<b>talk", synth::speech(2.0, seed)),
            ("noise", "street", synth::background(2.0, seed)),
            ("noise", "hum", synth::background(2.0, seed + 99)),
        ];
        for (index, (class, label, audio)) in clips.into_iter().enumerate() {
            let (age, open) = (if seed < 6 { "3mo" } else { "2y" }, if label == "hum" { "no" } else { "yes" });
            write_wav(folder.path(&format!("{seed}-{index}.wav")), &audio, 16_000);
            writeln!(manifest, "{seed}-{index}.wav,{class},{label},{split},{seed},{age},{open}").unwrap();
        }
    }
    folder.file("manifest.csv", manifest);
    folder
}

fn run(folder: &Folder, command: &str, args: &[&str]) -> Output {
    heedful().current_dir(folder.path("")).args([command, "--corpus", "."]).args(args).output().unwrap()
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn failed(output: Output) -> String {
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_trained_model_tells_cries_from_speech_on_held_out_clips() {
    let folder = small_corpus();
    folder.file("small.toml", SMALL);
    succeeded(run(&folder, "train", &["--recipe", "small.toml", "--open-only"]));
    assert!(!Path::new(&folder.path("model.safetensors.checkpoint")).exists());
    let model = Model::load(folder.path("model.safetensors")).unwrap();
    let recipe = &model.parts().recipe;
    assert_eq!((&recipe["train_clips"], &recipe["fitted_on_clips_not_open"]), (&12.into(), &false.into()));
    assert!(failed(run(&folder, "train", &[])).contains("model.safetensors exists"));

    let args = ["--model", "model.safetensors", "--split", "test", "--format", "json", "--html", "page.html"];
    let figures: Value = serde_json::from_str(&succeeded(run(&folder, "evaluate", &args))).unwrap();
    assert_eq!(figures["recall"]["infant_cry/clean"]["found"], 4, "{figures:#}");
    assert!(figures["frames"]["cnn"]["accuracy"].as_f64().unwrap() > 0.8, "{figures:#}");
    let page = fs::read_to_string(folder.path("page.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("Worst misses") && !page.contains("<b>"));
}

#[test]
fn fine_tuning_the_whole_network_keeps_what_a_small_corpus_cannot_teach() {
    let folder = small_corpus();
    folder.file("whole.toml", "output_layer_only = false");
    succeeded(run(&folder, "train", &["--from", "default", "--recipe", "whole.toml", "--steps", "2"]));
    let (parent, tuned) = (Model::embedded(), Model::load(folder.path("model.safetensors")).unwrap());
    assert_ne!(tuned.parts().network.weights().next(), parent.parts().network.weights().next());
    assert_eq!(tuned.parts().recipe["from"], parent.hash());
    assert_eq!(tuned.parts().recipe["fitted_on_clips_not_open"], true);
    assert!(tuned.parts().rule.thresholds.medium >= parent.parts().rule.thresholds.medium);
    assert_eq!(tuned.parts().rule.decision, parent.parts().rule.decision);
    assert_eq!(tuned.parts().gmm.of_class(Class::Music), parent.parts().gmm.of_class(Class::Music));
    assert_ne!(tuned.parts().gmm.of_class(Class::Speech), parent.parts().gmm.of_class(Class::Speech));
}

/// The rule: whatever a corpus holds, the scores of the anchors move little, and doubtful sound does not rise as a whole.
#[test]
fn fine_tuning_holds_on_to_everyday_sound_whatever_the_labels_say() {
    let (folder, parent) = (small_corpus(), Model::embedded());
    let (old, mut corpus) = (parent.parts(), Corpus::open(Path::new(&folder.path(""))).unwrap());
    let anchors = [&old.anchors.other[..], &old.anchors.protest].concat();
    let mut scores = Vec::new();
    for protest in [&["infant_cry"][..], &["infant_cry", "<b>talk", "street"], &["<b>talk"]] {
        for clip in &mut corpus.clips {
            clip.class = if protest.contains(&&*clip.label) { Class::Protest } else { Class::Noise };
        }
        let recipe = Recipe { steps: 1, ..Recipe::fine_tuning() };
        let training = Training { corpus: &corpus, recipe, from: Some(&parent), earlier: &[], checkpoint: None };
        let tuned = training.run(&()).unwrap().0;
        let new = tuned.parts();
        assert_eq!((new.rule, &new.reported, &new.anchors), (old.rule, &old.reported, &old.anchors));
        assert!(Class::ALL.into_iter().all(|class| new.gmm.of_class(class) == old.gmm.of_class(class)));
        assert!(new.network.weights().zip(old.network.weights()).take(old.network.layers().len()).all(|(a, b)| a == b));
        let (width, embedding) = (old.network.width(), &anchors[..old.network.width()]);
        let translated = tuned.translation_from(parent.hash()).unwrap().apply(embedding, 3.0, width);
        assert_eq!(translated, Some((embedding.to_vec(), 3.0)));
        assert!(old.translations.iter().all(|earlier| tuned.translation_from(&earlier.from) == Some(earlier)));

        let [before, after] = [old, new].map(|parts| parts.network.logits(&anchors).unwrap());
        let shifts = || before.iter().zip(&after).map(|(before, after)| (*before, after - before));
        let mean = |values: Vec<f32>| values.iter().sum::<f32>() / values.len() as f32;
        let other = shifts().take(old.anchors.other.len() / width);
        assert!(mean(other.map(|(_, shift)| shift * shift).collect()).sqrt() < 0.2, "{protest:?}");
        let doubtful = shifts().filter(|(before, _)| (0.0..3.0).contains(before));
        assert!((-0.15..0.0).contains(&mean(doubtful.map(|(_, shift)| shift).collect())), "{protest:?}");
        scores.push(Trial::run(&tuned, &corpus.clips[0], &synth::cry(2.0, 77)).unwrap().peak(new.rule));
    }
    // Yet it learns: a new cry scores higher where cries were protest, and lower where they were not.
    let before = Trial::run(&parent, &corpus.clips[0], &synth::cry(2.0, 77)).unwrap().peak(old.rule);
    assert!(scores[0] > before && before > scores[2], "{before} became {scores:?}");
}

#[test]
fn fine_tuning_prints_both_models_and_no_rate_from_a_small_dev_split() {
    let printed = succeeded(run(&small_corpus(), "train", &["--from", "default", "--steps", "1"]));
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "old new infant_cry/clean, found of 4 ",
        "false alarms in 0.4 minutes of other sound 0 0 ",
        "too small to tell how often false alarms come",
        "too small to tell how much protest is found",
    ] {
        assert!(words.contains(part), "{printed}");
    }
    assert!(!printed.contains("false alarms an hour"), "{printed}");
}

#[test]
fn a_model_that_does_worse_on_dev_is_called_worse() {
    let tally = |found: usize, alarms: usize| {
        let delays_seconds = (0..30).map(|clip| if clip < found { 1.0 } else { f32::INFINITY }).collect();
        let found = [("sob/room".into(), Found { delays_seconds })].into();
        Tally { found, false_alarms: [("cat".into(), alarms)].into(), negative_hours: 2.0 }
    };
    let printed = |new| Comparison { old: Some(tally(20, 6)), new, is_telling: true }.to_string();
    let worse = printed(tally(19, 27));
    assert!(worse.contains("worse on dev: it finds fewer of sob/room, and raises more false alarms."), "{worse}");
    assert!(worse.contains("3.0    13.5") && !worse.contains("too small"), "{worse}");
    assert!(!printed(tally(20, 6)).contains("worse") && !printed(tally(25, 2)).contains("worse"));
}

/// Stands for a killed process, once the network has had this many steps.
struct StopAt(u64, AtomicU64);

impl Progress for StopAt {
    fn begin(&self, stage: &str, _: u64) {
        self.1.store(if stage.contains("network") { 0 } else { u64::MAX / 2 }, Ordering::Relaxed);
    }

    fn advance(&self, units: u64) {
        if self.1.fetch_add(units, Ordering::Relaxed) == self.0 {
            std::panic::resume_unwind(Box::new("interrupted"));
        }
    }
}

#[test]
fn training_is_seeded_resumes_exactly_and_never_reads_the_test_split() {
    let folder = small_corpus();
    let corpus = Corpus::open(Path::new(&folder.path(""))).unwrap();
    for clip in corpus.split(Split::Test).unwrap() {
        fs::remove_file(corpus.folder.join(&clip.path)).unwrap();
    }
    let checkpoint = corpus.folder.join("checkpoint");
    let train = |seed, checkpoint: Option<&Path>, progress: &dyn Progress| {
        let recipe = Recipe { seed, steps: 70, ..Recipe::default().with_changes(SMALL).unwrap() };
        Training { corpus: &corpus, recipe, from: None, earlier: &[], checkpoint }
            .run(progress)
            .map(|(model, _)| model.hash().to_owned())
    };
    let straight = train(1, None, &()).unwrap();
    let interrupted = || train(1, Some(&checkpoint), &StopAt(60, AtomicU64::new(0)));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(interrupted)).is_err());
    assert!(matches!(train(2, Some(&checkpoint), &()), Err(TrainError::ForeignCheckpoint(_))));
    // A run that began again would pass step 30; one that resumes jumps to 50.
    assert_eq!(train(1, Some(&checkpoint), &StopAt(30, AtomicU64::new(0))).unwrap(), straight);
    assert_ne!(train(2, None, &()).unwrap(), straight);
}

#[test]
fn a_bad_recipe_or_a_leaky_corpus_is_refused_by_name() {
    let folder = small_corpus();
    let refusal = |recipe: &str| failed(run(&folder, "train", &["--recipe", &folder.file("recipe.toml", recipe)]));
    assert!(refusal("learning_rate = 5").contains("learning_rate is 5, but it must be from"));
    assert!(refusal("[loss]\nsmothing = 0.1").contains("unknown field `smothing`"));
    assert!(refusal("output_layer_only = true").contains("needs a model to start from"));
    let manifest = fs::read_to_string(folder.path("manifest.csv")).unwrap();
    folder.file("manifest.csv", manifest.replace(",dev,1,", ",dev,0,"));
    assert!(refusal("").contains("the group \"0\" is in both train and dev"));
}

#[test]
fn the_papers_recipe_sees_28_frames_and_keeps_the_papers_rule() {
    let recipe = Recipe::paper();
    assert_eq!(1 + recipe.layers.iter().map(|layer| layer.frames - 1).sum::<usize>(), 28);
    assert_eq!((recipe.rule, recipe.gmm_components), (Some(heedful::episode::Rule::PAPER), 2));
    let tables = succeeded(run(&small_corpus(), "reproduce", &["--steps", "2"]));
    for part in ["Table 1", "(2 and 2 cries)", "GMM-N", "CNN-E", "False-positive rate by frame, on street", "Figure 5"]
    {
        assert!(tables.contains(part), "{tables}");
    }
}
