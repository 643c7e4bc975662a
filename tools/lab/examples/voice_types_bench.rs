//! How often `heedful voice` takes a sound for each type of voice, when a split's clips are played in rooms.
//!
//!     cargo run --release --example voice_types_bench -- POOL dev|test

use std::ops::Range;
use std::path::Path;

use heedful_lab::augment::{self, Channel, Filter, Loudness, RATE, gain};
use heedful_lab::corpus::{Clip, Condition, Corpus, Split};
use heedful_lab::voice::{Analysis, ByType, Finding, Recording, VoiceType};
use heedful_lab::{Rng, seeded};
use rand::RngExt;
use rand::seq::IndexedRandom;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCENES: usize = 30;
const SCENE_SECONDS: f32 = 30.0;
const ADULTS: &[&str] = &["adult_speech", "emotional_speech"];
const CHILDREN: &[&str] = &["child_speech"];
const INFANTS: &[&str] = &["infant_cry"];
/// Each kind of scene, and the labels that take turns in it.
const KINDS: [(&str, &[&[&str]]); 9] = [
    ("Infants", &[INFANTS]),
    ("Children's speech", &[CHILDREN]),
    ("Children at play", &[&["child_play", "child_laugh"]]),
    ("Adults", &[ADULTS]),
    ("Programmes", &[&["programme", "broadcast"]]),
    ("Songs", &[&["song", "singing"]]),
    ("Household sound", &[&["household", "dog", "effects"]]),
    ("A child and an adult in turn", &[CHILDREN, ADULTS]),
    ("An infant and an adult in turn", &[INFANTS, ADULTS]),
];

fn main() -> Result<()> {
    let [_, pool, split] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give POOL and a split".into());
    };
    let (corpus, split) = (Corpus::open(Path::new(pool))?, if split == "test" { Split::Test } else { Split::Dev });
    let channel = Channel::new((SCENE_SECONDS * RATE) as usize, &corpus.rooms(split)?);
    let (clips, file) = (corpus.split(split)?, tempfile::Builder::new().suffix(".wav").tempfile()?);
    println!(
        "| Sound | Vocalizations a minute | Child | Adult | Media | None | Kept a minute |\n|{}",
        " --- |".repeat(7)
    );
    for (name, sides) in KINDS {
        let is_of = |labels: &[&str], clip: &Clip| clip.condition == Condition::Clean && labels.contains(&&*clip.label);
        let sides: Vec<Vec<&Clip>> =
            sides.iter().map(|labels| clips.iter().copied().filter(|clip| is_of(labels, clip)).collect()).collect();
        let mut counts = vec![ByType::<f32>::default(); sides.len()];
        for index in 0..SCENES {
            let rng = &mut seeded(1, name, index as u64);
            let (dry, turns) = in_turn(&corpus, &sides, rng)?;
            write(file.path(), &in_a_room(dry, &channel, matches!(name, "Programmes" | "Songs"), rng))?;
            let analysis = Analysis { all_voices: true, ..Analysis::default() };
            analysis.run(&[Recording::new(file.path().into())], &(), |_, finding| match finding {
                Finding::Vocalization { typed, measured, .. } => {
                    let Range { start, end } = measured.seconds();
                    let turn = turns.partition_point(|turn| *turn <= start.midpoint(end)).saturating_sub(1);
                    counts[turn % sides.len()][typed.voice as usize] += 1.0;
                    Ok(())
                }
                Finding::Done(_) => Ok(()),
                Finding::Failed(error) => Err(error),
            })?;
        }
        for (counts, side) in counts.iter().zip(if sides.len() > 1 { [": the child", ": the adult"] } else { [""; 2] })
        {
            let (all, minutes) = (counts.iter().sum::<f32>(), SCENES as f32 * SCENE_SECONDS / 60.0);
            let shares = counts.map(|count| format!("{:.2}", count / all)).join(" | ");
            let kept = counts[VoiceType::Child as usize] / minutes;
            println!("| {name}{side} | {:.1} | {shares} | {kept:.1} |", all / minutes);
        }
    }
    Ok(())
}

/// A clip of each side in turn, with pauses, and the second at which each begins.
fn in_turn(corpus: &Corpus, sides: &[Vec<&Clip>], rng: &mut Rng) -> Result<(Vec<f32>, Vec<f64>)> {
    let (mut dry, mut starts, length) = (Vec::new(), Vec::new(), (SCENE_SECONDS * RATE) as usize);
    while dry.len() < length {
        let audio = corpus.audio(sides[starts.len() % sides.len()].choose(rng).ok_or("a label is missing")?)?;
        dry.resize(dry.len() + (rng.random_range(0.4..2.0) * RATE) as usize, 0.0);
        starts.push(dry.len() as f64 / f64::from(RATE));
        let factor = gain(rng.random_range(-3.0..3.0)) / Loudness::of(&audio).rms;
        dry.extend(audio.iter().map(|sample| sample * factor));
    }
    dry.truncate(length);
    Ok((dry, starts))
}

fn in_a_room(mut sound: Vec<f32>, channel: &Channel, is_played: bool, rng: &mut Rng) -> Vec<f32> {
    let filter = Filter { room: Some((rng.random_range(0..channel.rooms()), 1.0)), ..Filter::default() };
    channel.apply(&mut sound, &if is_played { filter.from_a_loudspeaker(rng) } else { filter });
    let (factor, tone) = (gain(rng.random_range(-38.0..-20.0)), augment::rumble(sound.len(), 0.9, rng));
    let rms = Loudness::of(&sound).rms;
    augment::scale(&mut sound, factor / rms);
    augment::add(&mut sound, &tone, gain(rng.random_range(-66.0..-54.0)));
    sound
}

fn write(path: &Path, sound: &[f32]) -> Result<()> {
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec { channels: 1, sample_rate: RATE as u32, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::create(path, spec)?;
    sound.iter().try_for_each(|sample| writer.write_sample(*sample))?;
    Ok(writer.finalize()?)
}
