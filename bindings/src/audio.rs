//! How audio is laid out as bytes.

use heedful::ring::{self, Chunk, Encoding, Format, Pace};

use crate::error::{Result, guarded};

/// The layout of interleaved PCM.
#[derive(Debug, Clone, Copy, uniffi::Record)]
pub struct PcmFormat {
    /// Frames a second, from 8,000 to 192,000.
    pub sample_rate: u32,
    /// How one sample is stored.
    pub encoding: Encoding,
    /// Samples in a frame. They are averaged.
    #[uniffi(default = 1)]
    pub channels: u16,
}

impl From<PcmFormat> for Format {
    fn from(format: PcmFormat) -> Self {
        Self { sample_rate: format.sample_rate, channels: format.channels }
    }
}

/// Turns PCM into mono samples, with a ring that only decodes and mixes.
pub(crate) struct Mixer {
    writer: ring::Writer,
    reader: ring::Reader,
    encoding: Encoding,
}

impl Mixer {
    /// The ring holds as many frames as a piece has bytes, so nothing is dropped.
    const PIECE_BYTES: usize = 1 << 14;

    pub fn new(format: PcmFormat) -> Result<Self> {
        let (writer, reader) = ring::new(format.into(), Pace::RealTime, Self::PIECE_BYTES)?;
        Ok(Self { writer, reader, encoding: format.encoding })
    }

    /// `audio` may end inside a sample.
    pub fn push(&mut self, audio: &[u8], mut sink: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let mut samples = Vec::new();
        audio.chunks(Self::PIECE_BYTES).try_for_each(|piece| {
            self.writer.write_bytes(piece, self.encoding)?;
            samples.clear();
            self.reader.drain(|chunk| {
                if let Chunk::Samples(more) = chunk {
                    samples.extend_from_slice(more);
                }
            });
            sink(&samples)
        })
    }
}

/// A synthesized room in which someone speaks and then a child cries: 19 s of mono 16-bit audio at 16 kHz.
#[uniffi::export]
pub fn demo_scene() -> Result<Vec<u8>> {
    guarded(|| Ok(pcm(&heedful::synth::demo_scene())))
}

pub(crate) fn pcm(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| ((sample * f32::from(i16::MAX)) as i16).to_le_bytes()).collect()
}
