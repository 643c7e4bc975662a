//! Capture with cpal.

use std::num::NonZeroU16;
use std::sync::Once;

use anyhow::{Context, Result, bail};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, SampleFormat, SizedSample, Stream, SupportedStreamConfig};
use heedful::ring::{Encoding, Format, Sample};
use heedful::session::{AudioSink, MicrophoneFact};

use super::input::Input;
use super::output::STDERR;

/// The id and the name of `device`.
pub fn describe(device: &Device) -> (String, String) {
    let id = device.id().map(|id| id.to_string()).unwrap_or_default();
    let name = device.description().map_or_else(|_| id.clone(), |description| description.name().to_owned());
    (id, name)
}

/// Has the microphone write to `sink` until the stream is dropped. Returns its name too.
pub fn open(input: &Input, sink: &AudioSink) -> Result<(Stream, String)> {
    let device = match &input.device {
        Some(wanted) => find_device(wanted)?,
        None => cpal::default_host().default_input_device().context("there is no microphone")?,
    };
    let name = describe(&device).1;
    let config = usable_config(&device)
        .with_context(|| format!("cannot open the microphone {name:?} (`heedful devices` lists others)"))?;
    sink.set_format(format_of(&config), Encoding::I16Le)?;
    sink.select_channel(input.channel).with_context(|| format!("cannot use --channel with {name:?}"))?;
    mention_channels(format_of(&config), input.channel);
    let stream = match config.sample_format() {
        SampleFormat::I16 => record::<i16>(&device, &config, sink),
        SampleFormat::I32 => record::<i32>(&device, &config, sink),
        _ => record::<f32>(&device, &config, sink),
    };
    Ok((
        stream.with_context(|| format!("cannot record from {name:?}"))?,
        format!("{name} at {} Hz", config.sample_rate()),
    ))
}

/// An interface's further channels often carry what the computer plays, which would drown the room.
pub fn mention_channels(Format { channels, .. }: Format, chosen: Option<NonZeroU16>) {
    static MENTION: Once = Once::new();
    if channels > 2 && chosen.is_none() {
        let advice = "If some carry playback, choose the microphone's with --channel.";
        MENTION.call_once(|| _ = STDERR.print(format!("All {channels} channels are mixed. {advice}")));
    }
}

fn record<S: SizedSample + Sample>(
    device: &Device,
    config: &SupportedStreamConfig,
    sink: &AudioSink,
) -> Result<Stream> {
    let (audio, trouble) = (sink.clone(), sink.clone());
    let on_error = move |error: cpal::Error| {
        // After these the stream goes on, and the monitor measures what was lost.
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            trouble.report(MicrophoneFact::Lost);
        }
    };
    let on_audio = move |samples: &[S], _: &_| audio.write(samples);
    let stream = device.build_input_stream(config.config(), on_audio, on_error, None)?;
    stream.play()?;
    Ok(stream)
}

fn find_device(wanted: &str) -> Result<Device> {
    let devices = cpal::default_host().input_devices().context("cannot list the microphones")?;
    let mut alike = Vec::new();
    for device in devices {
        let (id, name) = describe(&device);
        if id == wanted || id.split_once(':').is_some_and(|(_host, own)| own == wanted) {
            return Ok(device);
        }
        if name.to_lowercase().contains(&wanted.to_lowercase()) {
            alike.push((id, device));
        }
    }
    let (ids, mut devices): (Vec<String>, Vec<Device>) = alike.into_iter().unzip();
    match devices.pop() {
        Some(device) if devices.is_empty() => Ok(device),
        Some(_) => bail!("{wanted:?} fits several microphones; give one of these ids: {}", ids.join("  ")),
        None => bail!("no free microphone is called {wanted:?}; `heedful devices` lists them"),
    }
}

fn format_of(config: &SupportedStreamConfig) -> Format {
    Format { sample_rate: config.sample_rate(), channels: config.channels() }
}

fn usable_config(device: &Device) -> Result<SupportedStreamConfig> {
    let usable = |config: &SupportedStreamConfig| {
        matches!(config.sample_format(), SampleFormat::I16 | SampleFormat::I32 | SampleFormat::F32)
            && format_of(config).validate().is_ok()
    };
    if let Some(config) = Some(device.default_input_config()?).filter(usable) {
        return Ok(config);
    }
    let mut others = device.supported_input_configs()?.map(|range| range.with_standard_sample_rate());
    others.find(usable).context("it offers no 16-bit, 32-bit or float audio between 8 and 192 kHz")
}
