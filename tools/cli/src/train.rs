//! `heedful train`: fits a model to a corpus.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use heedful::Model;
use heedful_lab::corpus::Corpus;
use heedful_lab::output::{Content, Output};
use heedful_lab::train::{Recipe, Training};

use crate::options::load_model;
use crate::progress::Bar;

#[derive(clap::Args)]
#[command(after_help = "An interrupted run resumes when the same command is given again.")]
pub struct Args {
    /// A folder of clips with a manifest.csv
    #[arg(long, value_name = "DIR")]
    corpus: PathBuf,
    /// Where to write the model
    #[arg(short, long, value_name = "FILE", default_value = "model.safetensors")]
    output: PathBuf,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
    /// `default`, `paper`, or a TOML file of changes to the default recipe
    #[arg(long, default_value = "default")]
    recipe: PathBuf,
    /// Fine-tune a model file, or `default`. Only its output layer moves, unless the recipe says otherwise
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Let profiles and verdicts made with this model file, or `default`, work with the new one. May be repeated
    #[arg(long, value_name = "MODEL")]
    carry_over: Vec<PathBuf>,
    /// Use only the clips whose licence allows commercial use, and more synthesized look-alikes
    #[arg(long)]
    open_only: bool,
    /// Replaces the recipe's seed
    #[arg(long)]
    seed: Option<u64>,
    /// Replaces the recipe's number of steps
    #[arg(long)]
    steps: Option<usize>,
}

impl Args {
    fn recipe(&self) -> anyhow::Result<Recipe> {
        let usual = if self.from.is_some() { Recipe::fine_tuning() } else { Recipe::default() };
        let usual = if self.open_only { usual.open_only() } else { usual };
        let read = |path: &PathBuf| anyhow::Ok(usual.with_changes(&fs::read_to_string(path)?)?);
        let mut recipe = match self.recipe.to_str() {
            Some("default") => usual,
            Some("paper") => Recipe::paper(),
            _ => read(&self.recipe).with_context(|| self.recipe.display().to_string())?,
        };
        recipe.open_only |= self.open_only;
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        recipe.steps = self.steps.unwrap_or(recipe.steps);
        Ok(recipe)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    keep_candle_on_the_calling_thread();
    let output = Output::new(&args.output, Content::Model, args.force)?;
    let (recipe, corpus) = (args.recipe()?, Corpus::open(&args.corpus)?);
    let load = |path: &PathBuf| if path == "default" { Ok(Model::embedded()) } else { load_model(path) };
    let from = args.from.as_ref().map(load).transpose()?;
    let earlier = &args.carry_over.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    let (checkpoint, is_saved) = (args.output.with_added_extension("checkpoint"), !recipe.output_layer_only);
    let training = Training { corpus: &corpus, recipe, from: from.as_ref(), earlier, checkpoint: Some(&checkpoint) };
    let (model, dev) = training.run(&Bar::new())?;
    let bytes = model.to_bytes()?;
    output.write(&bytes)?;
    if is_saved {
        fs::remove_file(&checkpoint).with_context(|| checkpoint.display().to_string())?;
    }

    let mut out = io::stdout().lock();
    writeln!(out, "Wrote {} ({} kB).", args.output.display(), bytes.len() / 1000)?;
    write!(out, "{dev}")?;
    let homes = &model.parts().recipe["homes"];
    if let (Some(days), Some(rate)) = (homes["days"].as_f64(), homes["false_alerts_a_day"].as_f64()) {
        writeln!(
            out,
            "In {days:.0} simulated days of that sound, {rate:.1} false alerts a day, and these shares alerted:"
        )?;
        for (kind, share) in homes["alerted"].as_object().into_iter().flatten() {
            writeln!(out, "  {kind}: {:.2}", share.as_f64().unwrap_or_default())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Training gives each core its own crops. Candle's pool, which large tensors would wake, would only fight with that.
#[allow(unsafe_code)]
pub fn keep_candle_on_the_calling_thread() {
    // SAFETY: this runs before the command starts any thread, so nothing reads the environment meanwhile.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
}
