//! The detector, for recordings and for apps that bring their own alerting.

use std::sync::Mutex;
use std::time::Duration;

use heedful::{Episode, Score, Sensitivity, SoundClass, SoundReport};

use crate::audio::{Mixer, PcmFormat};
use crate::error::{Result, guarded};
use crate::lock;
use crate::model::Model;

/// What a detector reports, in order.
#[derive(Debug, Clone, PartialEq, uniffi::Enum)]
pub enum DetectorEvent {
    /// Another 40 ms have been scored. At medium sensitivity an episode starts at a score of 0.5.
    Scored { at: Duration, level_dbfs: f32, score: f32 },
    /// An episode has begun.
    EpisodeStarted { episode: Episode },
    /// The open episode is over.
    EpisodeEnded { episode: Episode },
    /// About another second has been classed. It has no class if the model is unsure.
    SoundHeard { start: Duration, end: Duration, level_dbfs: f32, sound: Option<SoundClass> },
}

impl From<heedful::DetectorEvent> for DetectorEvent {
    fn from(event: heedful::DetectorEvent) -> Self {
        use heedful::DetectorEvent as Core;
        match event {
            Core::Score(Score { at, level_dbfs, score, .. }) => Self::Scored { at, level_dbfs, score },
            Core::Sound(SoundReport { start, end, level_dbfs, class, .. }) => {
                Self::SoundHeard { start, end, level_dbfs, sound: class }
            }
            Core::EpisodeStarted(episode) => Self::EpisodeStarted { episode },
            Core::EpisodeEnded { episode, .. } => Self::EpisodeEnded { episode },
        }
    }
}

/// Finds episodes in one stream of audio, on the calling thread. The same audio always gives the same events.
#[derive(uniffi::Object)]
pub struct Detector {
    stages: Mutex<(Mixer, heedful::Detector)>,
}

#[uniffi::export]
impl Detector {
    /// A detector for audio in `format`.
    #[uniffi::constructor]
    pub fn new(model: &Model, format: PcmFormat, sensitivity: Sensitivity) -> Result<Self> {
        guarded(|| {
            let mixer = Mixer::new(format)?;
            let detector = heedful::Detector::new(&model.0, sensitivity, format.sample_rate)?;
            Ok(Self { stages: Mutex::new((mixer, detector)) })
        })
    }

    /// Scores any amount of audio, which may end inside a sample. Kotlin must pass a direct buffer.
    pub fn push(&self, audio: &[u8]) -> Result<Vec<DetectorEvent>> {
        guarded(|| {
            let ((mixer, detector), mut events) = (&mut *lock(&self.stages), Vec::new());
            mixer.push(audio, |samples| Ok(detector.push(samples, &mut events)?))?;
            Ok(events.into_iter().map(Into::into).collect())
        })
    }

    /// Ends the stream, and with it the open episode.
    pub fn finish(&self) -> Result<Vec<DetectorEvent>> {
        guarded(|| {
            let mut events = Vec::new();
            lock(&self.stages).1.finish(&mut events);
            Ok(events.into_iter().map(Into::into).collect())
        })
    }
}

#[cfg(all(test, feature = "embedded-model"))]
mod tests {
    use heedful::ring::Encoding;

    use super::*;
    use crate::audio::demo_scene;

    fn episodes(audio: &[u8], channels: u16, chunk_bytes: usize) -> Vec<Episode> {
        let format = PcmFormat { sample_rate: 16_000, encoding: Encoding::I16Le, channels };
        let detector = Detector::new(&Model::embedded().unwrap(), format, Sensitivity::Medium).unwrap();
        let mut events: Vec<_> = audio.chunks(chunk_bytes).flat_map(|chunk| detector.push(chunk).unwrap()).collect();
        events.extend(detector.finish().unwrap());
        let ended = |event| if let DetectorEvent::EpisodeEnded { episode } = event { Some(episode) } else { None };
        events.into_iter().filter_map(ended).collect()
    }

    #[test]
    fn stereo_cut_inside_samples_gives_the_episodes_of_mono() {
        let mono = demo_scene().unwrap();
        let stereo: Vec<u8> = mono.chunks(2).flat_map(|sample| sample.repeat(2)).collect();
        let expected = episodes(&mono, 1, usize::MAX);
        assert!(!expected.is_empty());
        assert_eq!(episodes(&stereo, 2, 333), expected);
    }

    #[test]
    #[ignore = "compares processors; `make test-aarch64` runs it"]
    fn corpus_audio_gives_the_reference_episodes() {
        let folder = std::path::PathBuf::from(std::env::var_os("HEEDFUL_REFERENCE").unwrap());
        let found = episodes(&std::fs::read(folder.join("16000.pcm")).unwrap(), 1, usize::MAX);
        let line = |episode: &Episode| format!("{} {}\n", episode.start.as_millis(), episode.end.as_millis());
        assert!(!found.is_empty());
        assert_eq!(
            found.iter().map(line).collect::<String>(),
            std::fs::read_to_string(folder.join("episodes.txt")).unwrap()
        );
    }
}
