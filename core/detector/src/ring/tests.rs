use std::time::Duration;

use super::*;

#[derive(Debug, PartialEq)]
enum Read {
    Samples(Vec<f32>),
    Gap(Duration),
    Rate(u32),
}

fn drain(reader: &mut Reader, into: &mut Vec<Read>) {
    reader.drain(|chunk| match (chunk, into.last_mut()) {
        (Chunk::Samples(samples), Some(Read::Samples(earlier))) => earlier.extend(samples),
        (Chunk::Samples(samples), _) => into.push(Read::Samples(samples.to_vec())),
        (Chunk::Gap(lost), _) => into.push(Read::Gap(lost)),
        (Chunk::SampleRate(rate), _) => into.push(Read::Rate(rate)),
    });
}

fn read(reader: &mut Reader) -> Vec<Read> {
    let mut all = Vec::new();
    drain(reader, &mut all);
    all
}

#[test]
fn chunks_may_end_inside_a_frame_or_a_sample() {
    for channels in [1_u16, 2, 3, 8] {
        let samples: Vec<i16> = (0..48 * channels as i16).map(|index| index * 64 - 999).collect();
        let floats: Vec<f32> = samples.iter().map(|sample| sample.to_f32()).collect();
        let mono: Vec<f32> =
            floats.chunks(channels.into()).map(|frame| frame.iter().sum::<f32>() / f32::from(channels)).collect();
        let i16_bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        let f32_bytes: Vec<u8> = floats.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        for size in [1, 2, 3, 5, 7, 4096] {
            let (mut writer, mut reader) = new(Format { sample_rate: 8000, channels }, Pace::RealTime, 999).unwrap();
            samples.chunks(size).try_for_each(|chunk| writer.write(chunk)).unwrap();
            floats.chunks(size).try_for_each(|chunk| writer.write(chunk)).unwrap();
            i16_bytes.chunks(size).try_for_each(|chunk| writer.write_bytes(chunk, Encoding::I16Le)).unwrap();
            f32_bytes.chunks(size).try_for_each(|chunk| writer.write_bytes(chunk, Encoding::F32Le)).unwrap();
            assert_eq!(read(&mut reader), [Read::Samples(mono.repeat(4))], "{channels} channels, chunks of {size}");
        }
    }
}

#[test]
fn live_channels_do_not_cancel_and_one_can_be_chosen() {
    let room = crate::synth::background(1.0, 1);
    let stereo: Vec<f32> = room.iter().flat_map(|&sample| [sample, -sample]).collect();
    for (channel, sign) in [(0, 1.0), (2, -1.0)] {
        let (mut writer, mut reader) =
            new(Format { sample_rate: 16_000, channels: 2 }, Pace::RealTime, 16_000).unwrap();
        assert!(writer.select_channel(3.try_into().ok()).is_err());
        writer.select_channel(channel.try_into().ok()).unwrap();
        stereo.chunks(333).try_for_each(|chunk| writer.write(chunk)).unwrap();
        let [Read::Samples(mono)] = &read(&mut reader)[..] else { panic!() };
        assert!(mono.iter().zip(&room).skip(200).all(|(mono, room)| *mono == sign * room) && mono.len() == 16_000);
    }
}

#[test]
fn overrun_becomes_one_gap_of_the_length_lost() {
    let (mut writer, mut reader) = new(Format::mono(8000), Pace::RealTime, 8).unwrap();
    for _ in 0..1001 {
        writer.write(&[0.5_f32; 8]).unwrap();
    }
    assert_eq!(read(&mut reader), [Read::Samples(vec![0.5; 8])]);
    writer.write(&[0.25_f32; 8]).unwrap();
    assert_eq!(read(&mut reader), [Read::Gap(Duration::from_secs(1)), Read::Samples(vec![0.25; 8])]);
    assert_eq!(reader.offered(), Duration::from_millis(1002));
}

#[test]
fn gaps_and_rates_arrive_in_order_with_the_samples() {
    let (mut writer, mut reader) = new(Format::mono(16_000), Pace::RealTime, 64).unwrap();
    writer.write(&[0.1_f32]).unwrap();
    writer.set_format(Format { sample_rate: 48_000, channels: 2 }).unwrap();
    writer.write(&[0.2_f32, 0.2]).unwrap();
    writer.gap(Duration::from_secs(3));
    writer.write(&[0.3_f32, 0.3]).unwrap();
    let samples = |sample| Read::Samples(vec![sample]);
    let gap = Read::Gap(Duration::from_secs(3));
    assert_eq!(read(&mut reader), [samples(0.1), Read::Rate(48_000), samples(0.2), gap, samples(0.3)]);
}

#[test]
fn time_adds_up_when_marks_overflow() {
    let (mut writer, mut reader) = new(Format::mono(8000), Pace::RealTime, 100_000).unwrap();
    for _ in 0..3 * MARKS {
        writer.write(&[0.5_f32; 8]).unwrap();
        writer.gap(Duration::from_millis(1));
    }
    let mut all = read(&mut reader);
    writer.write(&[0.5_f32; 8]).unwrap();
    drain(&mut reader, &mut all);
    let length = |read: &Read| match read {
        Read::Samples(samples) => Format::mono(8000).duration(samples.len() as u64),
        Read::Gap(lost) => *lost,
        Read::Rate(_) => Duration::ZERO,
    };
    assert_eq!(all.iter().map(length).sum::<Duration>(), Duration::from_millis(6 * MARKS as u64 + 1));
}

#[test]
fn waiting_writer_loses_nothing() {
    let (mut writer, mut reader) = new(Format::mono(8000), Pace::Any, 100).unwrap();
    let samples: Vec<f32> = (0..20_000).map(|index| index as f32).collect();
    let mut all = Vec::new();
    std::thread::scope(|scope| {
        let writing = scope.spawn(|| samples.chunks(777).try_for_each(|chunk| writer.write(chunk)).unwrap());
        while !writing.is_finished() {
            let _ = reader.full().recv_timeout(Duration::from_millis(50));
            drain(&mut reader, &mut all);
        }
    });
    drain(&mut reader, &mut all);
    assert_eq!(all, [Read::Samples(samples)]);
}

#[test]
fn closing_releases_a_waiting_writer() {
    let (mut writer, reader) = new(Format::mono(8000), Pace::Any, 4).unwrap();
    let writing = std::thread::spawn(move || (writer.write(&[0_i16; 9]), writer.write(&[0_i16])));
    reader.full().recv().unwrap();
    drop(reader);
    assert_eq!(writing.join().unwrap(), (Err(Closed), Err(Closed)));
}

#[test]
fn impossible_formats_are_refused() {
    let refusal = |sample_rate, channels| new(Format { sample_rate, channels }, Pace::RealTime, 4).unwrap_err();
    assert_eq!(refusal(7999, 1).to_string(), "the sample rate is 7999 Hz; it must be from 8000 to 192000 Hz");
    assert_eq!(refusal(192_001, 1), FormatError::SampleRate(192_001));
    assert_eq!(refusal(16_000, 0), FormatError::NoChannels);
    assert_eq!(refusal(16_000, 257), FormatError::Channels(257));
    assert_eq!(format::SAMPLE_RATES, crate::resample::INPUT_RATES, "the detector must take all that the ring does");
}
