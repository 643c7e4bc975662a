//! Trouble of every kind at random, for `HEEDFUL_SOAK_HOURS` of simulated time, while nobody reads the events.

use std::time::Duration;

use heedful::journal::{Ending, Hearing, Journal, Period};
use heedful::ring::Format;
use heedful::synth;
use heedful_tests::upsample;
use rand::RngExt;

use super::rig::{Rig, start};
use crate::listen::harness::{Folder, cry, detect, episodes};

const RATES: [u32; 3] = [16_000, 44_100, 48_000];
const TICK: Duration = Duration::from_millis(100);
/// What the monitor's ring holds.
const RING_FRAMES: usize = 1 << 19;

#[test]
fn soak_keeps_time_closes_every_episode_and_records_every_gap() {
    let hours: f64 = std::env::var("HEEDFUL_SOAK_HOURS").map_or(0.5, |hours| hours.parse().unwrap());
    let scene = [synth::background(6.0, 1), cry(3.0), synth::background(7.0, 2)].concat();
    let [reference] = &episodes(detect(&scene))[..] else { panic!() };
    // A start is traced back through sparse scoring, so it is the end that shows the clock.
    let end = reference.end.as_secs_f64();
    let cut_end = episodes(detect(&scene[..8 * 16_000]))[0].end.as_secs_f64();
    let sounds = RATES.map(|rate| [&scene, &synth::background(40.0, 3)].map(|sound| upsample(sound, rate)));
    let folder = Folder::new();
    let (mut rig, mut rng) = (Rig::journaling(&folder.path("j.db")), heedful_lab::seeded(1, "soak", 0));
    let (mut now, mut choice, mut cries, mut gaps, mut worst) = (0.0, 0, Vec::new(), Vec::new(), 0f64);

    while now < hours * 3600.0 {
        let (rate, [scene, room]) = (RATES[choice] as usize, &sounds[choice]);
        // Every length is a whole number of the detector's blocks, so that each cry is scored alike.
        let (tenth, tenths) = (rate / 10, 4 * rng.random_range(2..25usize));
        let seconds = tenths as f64 / 10.0;
        rig.play_in(scene, tenth, TICK);
        cries.push(now + end);
        now += 16.0;
        assert_eq!(rig.monitor.status().episode, None);

        now += match rng.random_range(0..5) {
            // A stall in the middle of a cry.
            0 => {
                rig.play_in(&scene[..80 * tenth], tenth, TICK).pause(seconds);
                cries.push(now + cut_end);
                gaps.push((now + 8.0, seconds));
                8.0 + seconds
            }
            // Audio that comes late, all at once.
            1 => {
                rig.pause(seconds).play_in(&room[..(tenths + 1) * tenth], (tenths + 1) * tenth, TICK);
                rig.play_in(&room[..3 * tenth], tenth, TICK);
                seconds + 0.4
            }
            // More than the ring holds, while the worker gets no tick.
            2 => {
                let kept = RING_FRAMES as f64 / rate as f64;
                rig.play_in(room, room.len(), Duration::from_secs(40));
                gaps.push((now + kept, 40.0 - kept));
                40.0
            }
            3 => {
                choice = rng.random_range(0..RATES.len());
                rig.writer.set_format(Format::mono(RATES[choice])).unwrap();
                0.0
            }
            _ => {
                rig.play_in(room, tenth, TICK);
                40.0
            }
        };
    }
    rig.play_in(&sounds[choice][1], RATES[choice] as usize / 10, TICK).stop();

    let journal = Journal::open(folder.path("j.db")).unwrap();
    let since = |time: jiff::Timestamp| time.duration_since(start()).as_secs_f64();
    let entries = journal.episodes(Period::ALL).unwrap();
    assert_eq!(entries.len(), cries.len());
    for (entry, cry) in entries.iter().zip(&cries) {
        let error = (since(entry.start.time) + entry.duration.as_secs_f64() - cry).abs();
        assert!(error < 0.05 && entry.state == Ending::Closed, "{entry:?} against {cry} s");
        worst = worst.max(error);
    }
    let spans = journal.spans(Period::ALL).unwrap();
    let mut recorded: Vec<(f64, f64)> = Vec::new();
    for span in spans.iter().filter(|span| span.hearing != Hearing::Listened && span.duration >= TICK) {
        match recorded.last_mut().filter(|(start, length)| since(span.start.time) < start + length + 0.01) {
            Some((_, length)) => *length += span.duration.as_secs_f64(),
            None => recorded.push((since(span.start.time), span.duration.as_secs_f64())),
        }
    }
    for (index, (start, length)) in gaps.iter().enumerate() {
        let error = recorded.get(index).map_or(f64::MAX, |found| (found.0 - start).abs().max((found.1 - length).abs()));
        assert!(error < 0.05, "the gap of {length} s at {start} s is {:?}", recorded.get(index));
        worst = worst.max(error);
    }
    assert!(recorded.len() == gaps.len() && spans.iter().all(|span| !span.open));
    println!("{} episodes and {} gaps in {hours} h; times at most {:.0} ms off", cries.len(), gaps.len(), worst * 1e3);
}
