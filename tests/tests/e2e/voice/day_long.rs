//! A recording of 16 hours.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::time::Duration;

use heedful_tests::heedful;

use super::calls;
use crate::listen::harness::Folder;

const BYTES_A_SECOND: u32 = 32_000;
const CALLS: u32 = 20;

/// Every ten minutes there are calls, in a room that is quiet and noisy in turn. The rest is silence, which takes no disk.
fn record(path: &str, hours: u32) {
    let (mut file, length) = (File::create(path).unwrap(), hours * 3600 * BYTES_A_SECOND);
    let format = [16, 0x0001_0001, 16_000, BYTES_A_SECOND, 0x0010_0002].map(u32::to_le_bytes).concat();
    let header = [b"RIFF", &(length + 36).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &length.to_le_bytes()];
    file.write_all(&header.concat()).unwrap();
    file.set_len(44 + u64::from(length)).unwrap();
    let (voice, room) = (calls(&[400.0; CALLS as usize]), heedful::synth::background(CALLS as f32 + 1.0, 2));
    for turn in 0..6 * hours {
        let noise = [0.0, 4.0][turn as usize % 2];
        let samples = voice.iter().zip(&room).map(|(voice, room)| ((voice + noise * room) * 32_767.0) as i16);
        file.seek(SeekFrom::Start(44 + u64::from(turn * 600 * BYTES_A_SECOND))).unwrap();
        file.write_all(&samples.flat_map(i16::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    }
}

/// The most memory that `voice` has held, in kB, once it is seen to have found every call.
fn peak_kb(hours: u32) -> u64 {
    let folder = Folder::new();
    let (recording, table) = (folder.path("day.wav"), folder.path("day.csv"));
    record(&recording, hours);
    let mut voice =
        heedful().args(["voice", &recording, "--all-voices"]).stdout(File::create(&table).unwrap()).spawn().unwrap();
    let mut peak = 0;
    while voice.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", voice.id())).unwrap_or_default();
        let kb =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        peak = peak.max(kb.unwrap_or(0));
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut rows = csv::Reader::from_path(table).unwrap();
    let times: Vec<[f64; 2]> =
        rows.records().map(|row| [2, 4].map(|at| row.as_ref().unwrap()[at].parse().unwrap())).collect();
    assert_eq!(times.len() as u32, 6 * hours * CALLS);
    for ([start, duration], n) in times.into_iter().zip(0..) {
        // A swell of the rumble can prolong a call, also in a short recording.
        let expected = f64::from(n / CALLS * 600 + n % CALLS) + 0.5;
        assert!((start - expected).abs() < 0.03 && (0.48..0.7).contains(&duration), "{start} s, for {duration} s");
    }
    peak
}

#[test]
fn sixteen_hours_take_no_more_memory_than_one() {
    let (short, long) = (peak_kb(1), peak_kb(16));
    println!("voice held {short} kB for one hour, and {long} kB for sixteen");
    assert!(short > 0 && long < short + 2_000, "{short} kB, and then {long} kB");
}
