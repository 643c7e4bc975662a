//! What a caregiver would have been told of a recording.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::Offset;

use super::{Alert, Policy, Protest, Settings, SettingsError};
use crate::Uid;
use crate::clock::Now;
use crate::episode::{DetectorEvent, Episode, Score};
use crate::health::Health;

/// The alerts, shown and held back, that a monitor raises on all of a detector's `events`, each after its stream time.
///
/// The microphone is taken to work, nobody acknowledges, and the recording begins at midnight.
pub fn replay(settings: &Settings, events: &[DetectorEvent]) -> Result<Vec<(Duration, Alert)>, SettingsError> {
    let mut policy = Policy::new(settings.clone())?;
    let (mut at, mut open, mut alerts) = (Duration::ZERO, None, Vec::new());
    for event in events {
        match event {
            DetectorEvent::EpisodeStarted(episode) => {
                (at, open) = (at.max(episode.announced), Some((Uid::random(), episode.clone())));
            }
            DetectorEvent::EpisodeEnded { at: ended, .. } => (at, open) = (at.max(*ended), None),
            DetectorEvent::Sound(_) => {}
            DetectorEvent::Score(score) => {
                at = at.max(score.at);
                let protest = open.as_mut().and_then(|(id, episode)| Protest::of(*id, follow(episode, score)));
                let time = Timestamp::UNIX_EPOCH.checked_add(at).unwrap_or(Timestamp::MAX);
                let raised = policy.step(Now { elapsed: at, time, offset: Offset::UTC }, Health::Listening, protest);
                alerts.extend(raised.into_iter().map(|alert| (at, alert)));
            }
        }
    }
    Ok(alerts)
}

/// Brings an open episode up to `score`, but for its embedding.
pub(crate) fn follow<'a>(episode: &'a mut Episode, score: &Score) -> &'a Episode {
    episode.confidence = episode.confidence.max(score.score);
    (episode.probability, episode.believed, episode.kind) = (score.probability, score.believed, score.kind);
    if score.protest {
        episode.end = score.at;
        episode.peak_level_dbfs = episode.peak_level_dbfs.max(score.level_dbfs);
    }
    episode
}
