//! Prints what sparse scoring and the mixtures' gate save and cost, on a corpus's `dev` split, for docs/model-card.md.
//!
//!     cargo run --release --example sparse_bench -- CORPUS [MODEL]

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use heedful::episode::{LOGIT_LIMIT, Rule, Sparse};
use heedful::model::Parts;
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, Model, Sensitivity, synth};
use heedful_lab::augment::RATE;
use heedful_lab::corpus::{Condition, Corpus, Split};
use heedful_lab::evaluate::{OFFSETS, Trials, found_at_offsets};

const EVERYDAY: [&str; 5] = ["household", "ambience", "street", "adult_speech", "music"];
const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1).map(PathBuf::from);
    let corpus = Corpus::open(&args.next().ok_or("usage: sparse_bench CORPUS [MODEL]")?)?;
    let default_model = concat!(env!("CARGO_MANIFEST_DIR"), "/../../core/models/default.safetensors");
    let (model, clips) = (Model::load(args.next().unwrap_or(default_model.into()))?, corpus.split(Split::Dev)?);
    let everyday = clips.iter().filter(|clip| EVERYDAY.contains(&clip.label.as_str()));
    let everyday = everyday.map(|clip| corpus.audio(clip)).collect::<Result<Vec<_>, _>>()?.concat();
    let quiet = synth::background(600.0, 1);

    let (rule, out) = (model.parts().rule, &mut io::stdout());
    let ungated = rule.sparse.map(|sparse| Sparse { gmm_gate: -LOGIT_LIMIT, ..sparse });
    writeln!(out, "| Scoring | Protest clips found | False alarms | CPU: everyday sound | A quiet room |")?;
    writeln!(out, "| --- | --- | --- | --- | --- |")?;
    for (name, sparse) in
        [("Sparse, as shipped", rule.sparse), ("Sparse, with the GMM's gate open", ungated), ("Every step", None)]
    {
        let model = Model::from_parts(&Parts { rule: Rule { sparse, ..rule }, ..model.parts().clone() })?;
        let tally = Trials::run(&model, &corpus, &clips, None, &())?.tally(rule);
        let (found, alarms) = (tally.found.values().map(|kind| kind.found()).sum::<usize>(), tally.false_alarm_count());
        let [everyday, quiet] = [milliseconds(&model, &everyday)?, milliseconds(&model, &quiet)?];
        writeln!(out, "| {name} | {found} | {alarms} | {everyday:.2} ms a second | {quiet:.2} |")?;
    }

    let (mut tried, mut changed) = (0, 0);
    for clip in clips.iter().filter(|clip| clip.is_protest() && clip.condition == Condition::Clean) {
        tried += 1;
        changed += usize::from(!found_at_offsets(&model, &[], &corpus.audio(clip)?)?.is_multiple_of(OFFSETS));
    }
    Ok(writeln!(out, "\n{changed} of {tried} clean protest clips change verdict over {OFFSETS} offsets.")?)
}

/// The least time that a second of `audio` took, on one thread.
fn milliseconds(model: &Model, audio: &[f32]) -> Result<f32, Box<dyn Error>> {
    let mut least = f32::MAX;
    for _ in 0..RUNS {
        let (mut detector, start) = (Detector::new(model, Sensitivity::Medium, SAMPLE_RATE)?, Instant::now());
        audio.chunks(SAMPLE_RATE as usize).try_for_each(|second| detector.push(second, &mut Vec::new()))?;
        least = least.min(1000.0 * start.elapsed().as_secs_f32() * RATE / audio.len() as f32);
    }
    Ok(least)
}
