//! The Oboe stream.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use heedful::ring::Encoding;
use heedful::session::MicrophoneFact;
use oboe::{
    AudioInputCallback, AudioInputStreamSafe, AudioStream, AudioStreamBuilder, DataCallbackResult, InputPreset, Mono,
    PerformanceMode, SampleRateConversionQuality,
};

use super::Stream;
use crate::audio::PcmFormat;
use crate::error::{HeedfulError, Result};
use crate::sink::AudioSink;

const SAMPLE_RATE: u32 = 16_000;
const PRESETS: [InputPreset; 3] = [InputPreset::VoiceRecognition, InputPreset::Generic, InputPreset::Camcorder];

struct Callback(heedful::session::AudioSink);

impl AudioInputCallback for Callback {
    type FrameType = (i16, Mono);

    fn on_audio_ready(&mut self, _: &mut dyn AudioInputStreamSafe, samples: &[i16]) -> DataCallbackResult {
        self.0.write(samples);
        DataCallbackResult::Continue
    }

    fn on_error_after_close(&mut self, _: &mut dyn AudioInputStreamSafe, _: oboe::Error) {
        self.0.report(MicrophoneFact::Lost);
    }
}

/// The thread that holds the stream, which cannot be sent to another.
struct StreamThread {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for StreamThread {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        self.thread.take().map(JoinHandle::join);
    }
}

pub(super) fn open(sink: &AudioSink, variant: u32, device_id: i32) -> Result<Stream> {
    sink.set_format(PcmFormat { sample_rate: SAMPLE_RATE, encoding: Encoding::I16Le, channels: 1 })?;
    let callback = Callback(sink.0.clone());
    let ((stop, stopped), (report, opened)) = (mpsc::channel(), mpsc::channel());
    let keep = move || {
        let stream = AudioStreamBuilder::default()
            .set_input()
            .set_device_id(device_id)
            .set_mono()
            .set_i16()
            .set_sample_rate(SAMPLE_RATE as i32)
            .set_sample_rate_conversion_quality(SampleRateConversionQuality::Medium)
            // Not low latency: its small buffers cost battery, and the worker looks only ten times a second.
            .set_performance_mode(PerformanceMode::None)
            .set_input_preset(PRESETS[variant as usize % PRESETS.len()])
            .set_callback(callback)
            .open_stream()
            .and_then(|mut stream| stream.start().map(|()| stream));
        let _ = report.send(stream.as_ref().map(drop).map_err(ToString::to_string));
        let _ = stopped.recv();
    };
    let failed = |cause: String| HeedfulError::BadAudio(format!("Oboe cannot open the microphone: {cause}"));
    let thread = thread::Builder::new().name("heedful-oboe".into()).spawn(keep);
    let stream = StreamThread { stop, thread: Some(thread.map_err(|error| failed(error.to_string()))?) };
    opened.recv().map_err(|error| failed(error.to_string()))?.map_err(failed)?;
    Ok(Box::new(stream))
}
