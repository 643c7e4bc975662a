//! The ring's write path allocates nothing, and scoring only what Candle's operations do.
//!
//! A test binary of its own, since it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Duration;

use candle_core::{Device, Tensor};
use heedful::detector::BLOCK_STEPS;
use heedful::model::History;
use heedful::profile::Sound;
use heedful::ring::{self, Chunk, Closed, Encoding, Format, Pace};
use heedful::{Detector, Model, Profile, Sensitivity, synth};

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocator_calls(work: impl FnOnce()) -> usize {
    let before = CALLS.get();
    work();
    CALLS.get() - before
}

#[test]
fn write_path_allocates_nothing() {
    assert_eq!(allocator_calls(|| drop(std::hint::black_box(vec![1_u8]))), 2, "the counter works");
    let (mut writer, mut reader) = ring::new(Format::mono(48_000), Pace::RealTime, 4096).unwrap();
    let (mut samples, mut gaps) = (0, 0);
    for _ in 0..3 {
        // Enough to overrun both the samples and the marks.
        let calls = allocator_calls(|| {
            for round in 0..600_u16 {
                let sample_rate = [8000, 44_100, 192_000][usize::from(round % 3)];
                writer.set_format(Format { sample_rate, channels: 1 + round % 5 }).unwrap();
                writer.write(&[1000_i16; 481]).unwrap();
                writer.write(&[0.5_f32; 33]).unwrap();
                writer.write_bytes(&[7; 101], Encoding::I16Le).unwrap();
                writer.write_bytes(&[7; 103], Encoding::F32Le).unwrap();
                writer.gap(Duration::from_millis(1));
            }
        });
        assert_eq!(calls, 0);
        reader.drain(|chunk| match chunk {
            Chunk::Samples(chunk) => samples += chunk.len(),
            Chunk::Gap(_) => gaps += 1,
            Chunk::SampleRate(_) => {}
        });
    }
    assert!(samples == 3 * 4096 && gaps > 3, "{samples} samples, {gaps} gaps");
    drop(reader);
    assert_eq!(allocator_calls(|| assert_eq!(writer.write(&[0_i16; 16]), Err(Closed))), 0);
}

#[test]
fn scoring_allocates_only_for_the_networks_tensors() {
    const BLOCKS: usize = 50;
    let (model, cry) = (Model::embedded(), synth::cry(16.0, 1));
    let (network, mut history) = (&model.parts().network, History::default());
    let (shape, views) = ((1, 4 * BLOCK_STEPS, network.resolution().bands(), 4), vec![0.0f32; 10_000]);
    let mut run_network = || {
        for _ in 0..BLOCKS {
            let views = Tensor::from_slice(&views[..shape.1 * shape.2 * 4], shape, &Device::Cpu).unwrap();
            network.forward(&views, &mut history, |_, hidden| Ok(hidden)).unwrap();
        }
    };
    run_network();
    let forced = allocator_calls(run_network);

    let (mut detector, mut events) =
        (Detector::new(&model, Sensitivity::Medium, 16_000).unwrap(), Vec::with_capacity(999));
    let (mut profile, (warm_up, rest)) = (Profile::new(&model), cry.split_at(8 * 16_000));
    detector.remember(Duration::from_secs(2));
    detector.push(warm_up, &mut events).unwrap();
    profile.learn(Sound::Protest, &[detector.heard(Duration::MAX)]).unwrap();
    detector.set_profile(&profile).unwrap();
    let mut push = |block| detector.push(block, &mut events).unwrap();
    let mut calls = rest
        .chunks_exact(BLOCKS * BLOCK_STEPS * 640)
        .map(|audio| allocator_calls(|| audio.chunks(BLOCK_STEPS * 640).for_each(&mut push)));
    assert_eq!(calls.nth(1), Some(forced));
}
