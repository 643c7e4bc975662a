//! `heedful corpus import`, and training on what it makes. All sound here is synthesized.

use std::fs;
use std::path::Path;

use heedful::{Model, synth};
use heedful_lab::augment::Warp;
use heedful_lab::corpus::{Corpus, Split};
use heedful_tests::heedful;

/// Writes 16-bit samples, the same in each channel.
pub fn write_wav(path: &Path, samples: &[f32], sample_rate: u32, channels: u16) {
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    for sample in samples.iter().flat_map(|sample| std::iter::repeat_n(sample, channels.into())) {
        writer.write_sample((sample * 32767.0) as i16).unwrap();
    }
    writer.finalize().unwrap();
}

/// Runs the command in `folder`, and gives what it printed, or else its error.
pub fn run(folder: &Path, arguments: &str) -> Result<String, String> {
    let output = heedful().args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn recanvo_is_two_commands_from_a_model() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut table) = (folder.path(), String::from("Filename,Participant,Label\n"));
    for (index, label) in (0..16).zip(["frustrated", "dysregulation-sick", "selftalk", "delighted"].iter().cycle()) {
        let sound = if index % 4 < 2 { synth::cry(1.5, index) } else { synth::speech(1.5, index) };
        let name = format!("200101_1200_00-00-{index:02}.5--00-00-{:02}.wav", index + 2);
        let at_44_khz = Warp::speed(16.0 / 44.1).apply(&sound);
        write_wav(&folder.join("ReCANVo").join(&name), &at_44_khz, 44_100, 1 + index as u16 % 2);
        table += &format!("{name},P{:02},{label}\n", index / 4 + 1);
    }
    fs::write(folder.join("ReCANVo/dataset_file_directory.csv"), table).unwrap();

    let summary = run(folder, "corpus import ReCANVo -o corpus").unwrap();
    assert!(summary.starts_with("Wrote corpus from ReCANVo."), "{summary}");
    let corpus = Corpus::open(&folder.join("corpus")).unwrap();
    assert_eq!([Split::Train, Split::Dev, Split::Test].map(|split| corpus.split(split).unwrap().len()), [8, 4, 4]);
    assert!(corpus.clips.iter().all(|clip| corpus.audio(clip).unwrap().len().abs_diff(24_000) < 160));

    run(folder, "train --corpus corpus --from default --steps 2 -o tuned.safetensors").unwrap();
    let (tuned, parent) = (Model::load(folder.join("tuned.safetensors")).unwrap(), Model::embedded());
    assert_eq!(tuned.parts().recipe["from"], parent.hash());
    assert_eq!(tuned.parts().recipe["train_clips"], 8);
    let output_layer = |model: &Model| model.parts().network.weights().last().unwrap().0;
    assert_ne!(output_layer(&tuned), output_layer(&parent));
    let figures = run(folder, "evaluate --corpus corpus --split test --model tuned.safetensors").unwrap();
    assert!(figures.contains("dysregulation_sick"), "{figures}");
}

#[test]
fn annotated_recordings_import_once_their_labels_are_mapped() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for seed in 1..=3 {
        let visit = [synth::speech(1.0, seed), synth::cry(1.0, seed), synth::background(1.0, seed)].concat();
        write_wav(&folder.join(format!("visits/{seed}.wav")), &visit, 16_000, 1);
        fs::write(folder.join(format!("visits/{seed}.txt")), "0,0\t1,0\tMum talks\r\n1,0\t2,0\tUpset\r\n").unwrap();
    }
    let error = run(folder, "corpus import visits").unwrap_err();
    assert!(error.contains("  mum_talks (3)\n  upset (3)\n") && !folder.join("corpus").exists(), "{error}");

    let import = "corpus import visits --map upset=protest --map mum-talks=speech --unlabelled noise --split 2=test";
    let summary = run(folder, import).unwrap();
    assert!(summary.contains("Groups in test: 2\n"), "{summary}");
    let manifest = fs::read_to_string(folder.join("corpus/manifest.csv")).unwrap();
    assert_eq!(manifest.lines().count(), 10);
    assert!(run(folder, import).unwrap_err().contains("corpus exists"));
    assert_eq!(fs::read_to_string(folder.join("corpus/manifest.csv")).unwrap(), manifest);

    fs::write(folder.join("corpus/manifest.csv"), manifest.replacen(",test,", ",train,", 1)).unwrap();
    assert!(run(folder, "train --corpus corpus").unwrap_err().contains("the group \"2\" is in both train and test"));
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn manifest_of_the_real_corpus_is_read_whole() {
    let folder = heedful_tests::corpus();
    let plainly: Result<Vec<_>, _> =
        csv::Reader::from_path(folder.join("manifest.csv")).unwrap().deserialize().collect();
    let plainly: Vec<heedful_lab::corpus::Clip> = plainly.unwrap();
    assert!(Corpus::open(&folder).unwrap().clips == plainly);
}
