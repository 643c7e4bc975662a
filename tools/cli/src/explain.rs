//! `heedful explain`: draws which parts of a sound moved the score.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use heedful_lab::clock::{clock, parse_clock};
use heedful_lab::detect::Search;
use heedful_lab::explain::{Explainer, Explanation, Region, Subject};
use heedful_lab::output::{Content, Output};

use crate::options::{SearchOptions, one_of};
use crate::progress::Bar;

/// How many regions the text lists.
const LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// An audio or video file
    file: PathBuf,
    /// The moment to explain, as 62.5 or 1:02.5 [default: that of the highest score]
    #[arg(long, value_name = "TIME", value_parser = parse_clock)]
    at: Option<f64>,
    /// The length of the stretch, from 0.5 to 30. Two thirds of it lie before the moment [default: 3]
    #[arg(long)]
    seconds: Option<f64>,
    /// Whose score to explain: both models' decision, the network's or the mixtures'
    #[arg(long, default_value = "decision", value_parser = one_of::<Subject>(&["decision", "cnn", "gmm"]))]
    of: Subject,
    /// The picture to write [default: NAME-explained.png, in this folder]
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,
    /// Replace the picture if it exists
    #[arg(long)]
    force: bool,
    /// How to print the weights
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// How many altered copies to score, from 200 to 20000. Four times as many halve the errors [default: 600]
    #[arg(long)]
    samples: Option<usize>,
    /// Chooses the regions that each copy lacks [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The largest
    Text,
    /// All, with their standard errors and the score tracks
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let name = args.file.file_stem().unwrap_or_default().display();
    let output = args.output.unwrap_or_else(|| format!("{name}-explained.png").into());
    let output = Output::new(output, Content::Png, args.force)?;

    let Search { model, profile, sensitivity, channel, .. } = args.search.search()?;
    let defaults = Explainer::new(model);
    let explainer = Explainer {
        profile,
        channel,
        sensitivity,
        subject: args.of,
        at_seconds: args.at,
        seconds: args.seconds.unwrap_or(defaults.seconds),
        samples: args.samples.unwrap_or(defaults.samples),
        seed: args.seed.unwrap_or(defaults.seed),
        ..defaults
    };
    let explanation = explainer.run(&args.file, &Bar::new())?;
    output.write(explanation.to_png())?;
    if let Some(damage) = &explanation.damage {
        writeln!(io::stderr(), "heedful: {}: {damage}", args.file.display())?;
    }
    match args.format {
        Format::Text => print(&explanation, output.path())?,
        Format::Json => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&explanation)?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print(explanation: &Explanation, picture: &Path) -> io::Result<()> {
    let (mut out, stretch) = (io::stdout().lock(), &explanation.seconds);
    writeln!(out, "Wrote {}, of {} to {}.", picture.display(), clock(stretch.start), clock(stretch.end))?;
    writeln!(out, "{}", explanation.verdict())?;
    for Region { seconds, hz, weight, .. } in explanation.regions.iter().filter(|region| region.counts()).take(LISTED) {
        let (start, end) = (clock(seconds.start), clock(seconds.end));
        writeln!(out, "  {weight:+.2}  {start} to {end}  {:>4} to {:>4} Hz", hz.start, hz.end)?;
    }
    writeln!(out, "{}", explanation.caveat())
}
