//! WAVE in all its forms, among them RF64, RIFX and the telephone codecs, through `ryf`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use ryf::{ByteSource, DecodeOptions, WavError};

use super::{Cause, Reading};

/// Some programs leave padding or a small tag out of the size that they write.
const UNCOUNTED_BYTES: u64 = 4096;

pub(super) struct Wave(ByteSource<'static>);

fn options() -> DecodeOptions {
    let unbounded = DecodeOptions::unbounded().with_max_duration_secs(1e9).with_max_output_bytes(u64::MAX);
    unbounded.with_max_sample_rate(u32::MAX)
}

impl Wave {
    /// Whether it is WAVE that goes on beyond the size in its header: the recorder was killed, files were joined, or
    /// the size has passed 4 GB.
    pub fn is_understated(mut file: &File, beginning: &[u8]) -> io::Result<bool> {
        let [b'R', b'I', b'F', b'F', a, b, c, d, b'W', b'A', b'V', b'E', ..] = *beginning else { return Ok(false) };
        let (end, mut next) = (8 + u64::from(u32::from_le_bytes([a, b, c, d])), [0; 3]);
        if file.metadata()?.len() <= end + UNCOUNTED_BYTES {
            return Ok(false);
        }
        file.seek(SeekFrom::Start(end))?;
        file.read_exact(&mut next)?;
        Ok(![b"ID3", b"id3", b"APE", b"LIS"].contains(&&next))
    }

    /// With the length that its header declares. Absent unless `file` is WAVE whose header declares some sound.
    pub fn open(mut file: &File) -> io::Result<Option<(Self, Option<f64>)>> {
        file.rewind()?;
        // With a size beyond any file's, the length is the header's own, which shows whether the file was cut off.
        let probe = ryf::probe_with(&mut ByteSource::from_read_seek(file, Some(1 << 50)), &options());
        let Some(probe) = probe.ok().filter(|probe| probe.declared_frames != Some(0)) else { return Ok(None) };
        let seconds = probe
            .declared_frames
            .filter(|frames| *frames < 1 << 40)
            .map(|frames| frames as f64 / f64::from(probe.sample_rate));
        Ok(Some((Self(ByteSource::try_from_file(file.try_clone()?)?), seconds)))
    }

    pub fn read(&mut self, reading: &mut Reading) -> Result<(), Cause> {
        let mut flow = Ok(ControlFlow::Continue(()));
        let outcome = ryf::decode_streaming(&mut self.0, &options(), |block| {
            flow = reading.give(block.planar, block.sample_rate);
            if matches!(flow, Ok(ControlFlow::Continue(()))) { Ok(()) } else { Err(WavError::Empty) }
        });
        match (outcome, flow?) {
            (Err(WavError::Io(error)), _) => return Err(error.into()),
            (Err(error), ControlFlow::Continue(())) => reading.state.failure = Some(error.to_string()),
            _ => {}
        }
        Ok(())
    }
}
