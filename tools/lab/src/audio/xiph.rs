//! FLAC, and Ogg with Vorbis, Opus or FLAC, through Symphonia.

use std::fs::File;
use std::io::ErrorKind;
use std::sync::LazyLock;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error as Symphonia;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::{Cause, Reading};

/// Encoders round their timestamps, so a smaller jump is no gap.
const LEAST_GAP_SECONDS: f64 = 0.05;

static CODECS: LazyLock<CodecRegistry> = LazyLock::new(|| {
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    codecs
});

pub(super) struct Xiph {
    format: Box<dyn FormatReader>,
    track: Track,
}

impl Xiph {
    /// Whether a file that begins so is read here. An Ogg file's first page names its first codec.
    pub fn reads(beginning: &[u8]) -> bool {
        let codec = beginning.get(28..).filter(|_| beginning.starts_with(b"OggS")).unwrap_or_default();
        // The adapter decodes one or two channels of Opus.
        let is_opus = codec.starts_with(b"OpusHead") && codec.get(9).is_some_and(|channels| *channels <= 2);
        beginning.starts_with(b"fLaC") || is_opus || codec.starts_with(b"\x01vorbis") || codec.starts_with(b"\x7fFLAC")
    }

    /// With the length that its header declares.
    pub fn open(file: File) -> Result<(Self, Option<f64>), Cause> {
        let source = MediaSourceStream::new(Box::new(file), Default::default());
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(|error| Cause::Damaged(error.to_string()))?;
        let track = Track::of(&*format)?;
        let seconds = track.seconds;
        Ok((Self { format, track }, seconds))
    }

    pub fn read(&mut self, reading: &mut Reading) -> Result<(), Cause> {
        let (mut planes, mut has_decoded) = (Vec::<Vec<f32>>::new(), false);
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track.id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break,
                // Ogg files may be several streams end to end.
                Err(Symphonia::ResetRequired) => {
                    (self.track, reading.state.declared_seconds) = (Track::of(&*self.format)?, None);
                    continue;
                }
                // Ogg marks its end. For FLAC, the declared length tells whether this is too early.
                Err(Symphonia::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    reading.state.failure = (self.format.format_info().short_name == "ogg").then(|| error.to_string());
                    break;
                }
                Err(Symphonia::IoError(error)) => return Err(error.into()),
                Err(error) => {
                    reading.state.failure = Some(error.to_string());
                    break;
                }
            };
            let Track { decoder, rate, next, .. } = &mut self.track;
            let Ok(audio) = decoder.decode(&packet) else {
                reading.state.fault.get_or_insert_with(|| "some of it cannot be decoded".into());
                continue;
            };
            // Silence takes the place of what is lost, so that later times stay right.
            let (start, end) = (packet.pts.get() as f64, packet.pts.saturating_add(packet.dur).get() as f64);
            let gap = (start - std::mem::replace(next, end).max(0.0)) / f64::from(*rate);
            if gap > LEAST_GAP_SECONDS {
                let at = reading.state.seconds_read;
                reading.state.fault.get_or_insert_with(|| format!("{gap:.1} s are missing at {at:.1} s"));
                if reading.give_silence(gap, *rate)?.is_break() {
                    return Ok(());
                }
            }
            has_decoded = true;
            audio.copy_to_vecs_planar(&mut planes);
            if reading.give(&planes, audio.spec().rate())?.is_break() {
                return Ok(());
            }
        }
        reading.state.fault.clone().filter(|_| !has_decoded).map_or(Ok(()), |fault| Err(Cause::Damaged(fault)))
    }
}

/// A file's audio track. Its timestamps count samples.
struct Track {
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    rate: u32,
    /// The timestamp that the next packet should have.
    next: f64,
    /// As the header declares.
    seconds: Option<f64>,
}

impl Track {
    fn of(format: &dyn FormatReader) -> Result<Self, Cause> {
        let track = format.default_track(TrackType::Audio).ok_or(Cause::NoAudioTrack)?;
        let parameters =
            track.codec_params.as_ref().and_then(|parameters| parameters.audio()).ok_or(Cause::NoAudioTrack)?;
        let decoder = CODECS
            .make_audio_decoder(parameters, &Default::default())
            .map_err(|error| Cause::Damaged(error.to_string()))?;
        let rate = parameters.sample_rate.unwrap_or(0);
        let seconds = track.num_frames.map(|frames| frames as f64 / f64::from(rate));
        Ok(Self { id: track.id, decoder, rate, next: track.start_ts.get() as f64, seconds })
    }
}
