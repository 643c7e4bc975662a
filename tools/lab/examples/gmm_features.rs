//! Prints the paper's 34 features as CSV, for `scripts/paper_gmm.py`: split, class and features of one loud frame in
//! each 0.16 s of a corpus's clean, strongly labelled `train` and `dev` clips, at the levels that `evaluate` gives them.
//!
//!     cargo run --release --example gmm_features -- CORPUS

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use heedful::episode::STEP_FRAMES;
use heedful::features::{FrontEnd, OVERLAP, OffsetFilter, Resolution};
use heedful_lab::augment::{Loudness, STEP_SAMPLES, loud_steps};
use heedful_lab::corpus::{Condition, Corpus, Split, Strength};
use heedful_lab::evaluate::Trial;

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = Corpus::open(&std::env::args_os().nth(1).map(PathBuf::from).ok_or("usage: gmm_features CORPUS")?)?;
    let (mut front_end, mut out) = (FrontEnd::new(Resolution::Coarse), BufWriter::new(io::stdout().lock()));
    for clip in &corpus.clips {
        if clip.split == Split::Test || (clip.condition, clip.strength) != (Condition::Clean, Strength::Strong) {
            continue;
        }
        let audio = corpus.audio(clip)?;
        let (mut stream, mut frames) = (Trial::stream(clip, &audio), Vec::new());
        OffsetFilter::default().apply(&mut stream);
        let own = &stream[Trial::FIRST_STEP * STEP_SAMPLES - OVERLAP..];
        front_end.analyse(own, STEP_FRAMES, |spectra| spectra.gmm_features(&mut frames));
        let loud = loud_steps(&audio, Loudness::of(&audio).rms);
        for (frame, _) in frames.iter().zip(loud).filter(|(_, loud)| *loud).step_by(4) {
            let features = frame.map(|value| format!("{value:.4}")).join(",");
            writeln!(out, "{},{},{features}", clip.split, clip.class.name())?;
        }
    }
    Ok(out.flush()?)
}
