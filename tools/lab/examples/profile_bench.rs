//! Prints the tables of docs/profile-method.md, over a corpus's `dev` and `test` splits together.
//!
//!     cargo run --release --workspace --example profile_bench -- CORPUS [MODEL]

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use heedful::profile::Sound;
use heedful::{Model, Profile, synth};
use heedful_lab::corpus::{Condition, Corpus, Split};
use heedful_lab::profile::bench::{Bench, Change, FALSE_ALARMS, Outcome};
use heedful_lab::profile::hear_samples;

const LOOK_ALIKE_DRAWS: u64 = 10;
const BABY_DRAWS: u64 = 3;
const MISTAUGHT_TIMES: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1).map(PathBuf::from);
    let corpus = Corpus::open(&args.next().ok_or("usage: profile_bench CORPUS [MODEL]")?)?;
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../core/models");
    let model = Model::load(args.next().unwrap_or(models.join("default.safetensors")))?;
    let mut bench = Bench::new(&model, &corpus, &[corpus.split(Split::Dev)?, corpus.split(Split::Test)?].concat())?;
    let (thresholds, out) = (model.parts().rule.thresholds, &mut io::stdout());
    writeln!(
        out,
        "Model {:.12}. Thresholds: medium {:.2}, high {:.2}.",
        model.hash(),
        thresholds.medium,
        thresholds.high
    )?;

    tables(&bench, out)?;
    let [missed, accepted, found] = bench.missed(thresholds.medium)?;
    writeln!(
        out,
        "\nOf {missed} missed screams, shouts and sobs, each taught alone: {accepted} accepted, {found} then found."
    )?;

    let outcome = bench.mistaught(thresholds.medium, MISTAUGHT_TIMES)?;
    writeln!(
        out,
        "\nEach of {} babies' cries taught as happy sounds, {MISTAUGHT_TIMES} times over: recall on those very clips \
         goes from {:.0}% to {:.0}% at medium sensitivity; the worst-hit baby loses {:.0} points.",
        outcome.profiles,
        recall(&outcome, outcome.misses.before),
        recall(&outcome, outcome.misses.after),
        100.0 * outcome.worst_recall_cost
    )?;

    let heard = hear_samples(&model, &synth::demo_scene().repeat(16))?;
    let (mut profile, start) = (Profile::new(&model), Instant::now());
    profile.learn(Sound::Protest, &[heard])?;
    profile.adjustment();
    writeln!(out, "Learning from five minutes that were just heard takes {:.0?}.", start.elapsed())?;

    let earlier = Model::load(models.join("format-1/default.safetensors"))?;
    writeln!(out, "\nThe same lessons, taught with model {:.12} and carried over:", earlier.hash())?;
    bench.teach_with(&earlier, &corpus)?;
    tables(&bench, out)
}

fn tables(bench: &Bench, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let too_few = || format!("no threshold gives {FALSE_ALARMS} false alarms");
    let overall = bench.threshold_for(None).ok_or_else(too_few)?;
    writeln!(out, "\n| A minute of | Tried on | Threshold | False alarms | Recall cost in points (worst draw) |")?;
    writeln!(out, "| --- | --- | --- | --- | --- |")?;
    for label in ["cat", "laugh"] {
        let own = bench.threshold_for(Some(label)).ok_or_else(too_few)?;
        for (strangers, threshold) in [(false, overall), (false, own), (true, own)] {
            let outcome = bench.look_alike(label, strangers, threshold, LOOK_ALIKE_DRAWS)?;
            let tried = if strangers { "other individuals" } else { "other clips" };
            let cost = recall(&outcome, outcome.misses.before) - recall(&outcome, outcome.misses.after);
            let (alarms, worst) = (change(outcome.false_alarms), 100.0 * outcome.worst_recall_cost);
            writeln!(out, "| `{label}` | {tried} | {threshold:.2} | {alarms} | {cost:.1} ({worst:.1}) |")?;
        }
    }

    writeln!(
        out,
        "\n| Five examples | Threshold | Misses on other `room` clips | False alarms | Profiles that added any |"
    )?;
    writeln!(out, "| --- | --- | --- | --- | --- |")?;
    for (name, condition) in [("room", Condition::Room), ("clean", Condition::Clean)] {
        let Outcome { misses, false_alarms, noisier_profiles, profiles, .. } =
            bench.babies(condition, overall, BABY_DRAWS)?;
        let (misses, alarms) = (change(misses), change(false_alarms));
        writeln!(out, "| `{name}` | {overall:.2} | {misses} | {alarms} | {noisier_profiles} of {profiles} |")?;
    }
    Ok(())
}

fn change(Change { before, after }: Change) -> String {
    format!("{before} to {after} ({:+.0}%)", 100.0 * (after as f32 - before as f32) / before.max(1) as f32)
}

/// In percent.
fn recall(outcome: &Outcome, misses: usize) -> f32 {
    100.0 - 100.0 * misses as f32 / outcome.protest_clips as f32
}
