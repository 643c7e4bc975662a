//! From the detector's events to the journal, the host and the policy.

use std::time::Duration;

use super::{Pipeline, SPAN_HEARTBEAT};
use crate::Uid;
use crate::alerts::follow;
use crate::episode::{DetectorEvent, Episode, Score};
use crate::journal::{Change, HeardEpisode};
use crate::monitor::{EventKind, LiveEpisode};

/// After a crash, the open episode ends at most this much too early, or a quarter of its length, up to a span's limit.
const EPISODE_HEARTBEAT: Duration = Duration::from_secs(1);

pub(super) struct Open {
    /// Kept up score by score, but for its embedding: the detector's own copy may be ahead of the score in hand.
    pub live: LiveEpisode,
    /// An alert about it has been raised or held back.
    pub alerted: bool,
    written: Duration,
}

impl Pipeline {
    pub(super) fn handle_found(&mut self) {
        let mut found = std::mem::take(&mut self.found);
        for event in found.drain(..) {
            match event {
                DetectorEvent::Score(score) => self.scored(score),
                DetectorEvent::Sound(_) => {}
                DetectorEvent::EpisodeStarted(episode) => self.episode_started(episode),
                DetectorEvent::EpisodeEnded { episode, at } => {
                    self.at = self.at.max(at);
                    self.episode_ended(episode);
                }
            }
        }
        self.found = found;
    }

    pub(super) fn keep_episode_written(&mut self) {
        let due =
            |open: &Open| open.written + (open.live.episode.duration() / 4).clamp(EPISODE_HEARTBEAT, SPAN_HEARTBEAT);
        let Some(open) = self.open.as_mut().filter(|open| self.at >= due(open)) else { return };
        open.written = self.at;
        if let Some(episode) = self.parts.detector.open_episode() {
            let live = LiveEpisode { episode, ..open.live.clone() };
            let changes = self.episode_changes(&live, true);
            self.parts.scribe.refresh(changes);
        }
    }

    /// Ends the open episode without asking the detector, which may be what has failed.
    pub(super) fn abandon_episode(&mut self) {
        if let Some(episode) = self.open.as_ref().map(|open| open.live.episode.clone()) {
            self.episode_ended(episode);
        }
    }

    fn scored(&mut self, score: Score) {
        self.at = self.at.max(score.at);
        self.score = Some(score);
        self.levels.push(&score);
        if let Some(open) = &mut self.open {
            follow(&mut open.live.episode, &score);
        }
        self.consult_policy(self.health);
    }

    fn episode_started(&mut self, episode: Episode) {
        self.at = self.at.max(episode.announced);
        let (started, level_before) = (self.parts.timeline.moment(episode.start), self.levels.before(episode.start));
        let mut live = LiveEpisode { id: Uid::random(), started, episode, level_before, saved: false };
        live.saved = self.save_episode(&live, true);
        self.emit(EventKind::EpisodeStarted(live.clone()));
        self.open = Some(Open { live, alerted: false, written: self.at });
    }

    fn episode_ended(&mut self, episode: Episode) {
        let Some(open) = self.open.take() else { return };
        let mut live = LiveEpisode { episode, ..open.live };
        live.saved = self.save_episode(&live, false);
        self.emit(EventKind::EpisodeEnded(live));
    }

    fn save_episode(&mut self, live: &LiveEpisode, open: bool) -> bool {
        let changes = self.episode_changes(live, open);
        self.parts.scribe.submit(changes);
        self.parts.scribe.wait_for(live.id)
    }

    /// The span goes with it, so that no crash leaves an episode outside the time listened to.
    fn episode_changes(&mut self, live: &LiveEpisode, open: bool) -> Vec<Change> {
        self.span_written = self.elapsed();
        if open {
            self.pass_as_heard();
        }
        let heard = HeardEpisode {
            id: live.id,
            start: live.started,
            duration: live.episode.duration(),
            open,
            confidence: live.episode.confidence,
            peak_level_dbfs: live.episode.peak_level_dbfs,
            kind: live.episode.kind,
            level_before: live.level_before,
            embedding: live.episode.embedding.clone(),
            model_hash: self.parts.model_hash.clone(),
        };
        self.spans.heartbeat().into_iter().chain([Change::Episode(heard)]).collect()
    }
}
