//! From the detector's events to the journal, the host and the policy.

use std::time::Duration;

use super::{Pipeline, SPAN_HEARTBEAT};
use crate::Uid;
use crate::alerts::follow;
use crate::episode::{DetectorEvent, Episode, Score};
use crate::journal::{Change, HeardEpisode};
use crate::monitor::event::{EventKind, LiveEpisode};

/// After a crash, the open episode ends at most this much too early, or a quarter of its length, up to a span's limit.
const EPISODE_HEARTBEAT: Duration = Duration::from_secs(1);

pub(super) struct Open {
    /// Kept up score by score, but for its embedding: the detector's own copy may be ahead of the score in hand.
    pub live: LiveEpisode,
    /// An alert about it has been raised or held back.
    pub alerted: bool,
    /// The journal has been told that it is believed.
    believed: bool,
    written: Duration,
}

impl Pipeline {
    pub(super) fn handle_found(&mut self) {
        let mut found = std::mem::take(&mut self.found);
        for event in found.drain(..) {
            if self.check_takes(&event) {
                continue;
            }
            self.surroundings.push(&event);
            match event {
                DetectorEvent::Score(score) => self.scored(score),
                DetectorEvent::Sound(_) => self.follow_surroundings(),
                DetectorEvent::EpisodeStarted(episode) => self.episode_started(episode),
                DetectorEvent::EpisodeEnded { episode, at } => {
                    self.parts.timeline.advance_to(at);
                    self.episode_ended(episode);
                }
            }
        }
        self.found = found;
    }

    pub(super) fn keep_episode_written(&mut self) {
        let due =
            |open: &Open| open.written + (open.live.episode.duration() / 4).clamp(EPISODE_HEARTBEAT, SPAN_HEARTBEAT);
        let at = self.parts.timeline.at();
        let Some(open) = self.open.as_mut().filter(|open| at >= due(open)) else { return };
        open.written = at;
        if let Some(episode) = self.parts.detector.open_episode() {
            let live = LiveEpisode { episode, ..open.live.clone() };
            let changes = self.episode_changes(&live, true);
            self.parts.delivery.journal.refresh(changes);
        }
    }

    /// Ends the open episode without asking the detector, which may be what has failed.
    pub(super) fn abandon_episode(&mut self) {
        if let Some(episode) = self.open.as_ref().map(|open| open.live.episode.clone()) {
            self.episode_ended(episode);
        }
    }

    pub(super) fn scored(&mut self, score: Score) {
        self.parts.timeline.advance_to(score.at);
        self.score = Some(score);
        if let Some(open) = &mut self.open {
            let is_believed = follow(&mut open.live.episode, &score).believed;
            if is_believed && !std::mem::replace(&mut open.believed, true) {
                // Queued before the alert that this may raise, so that no crash leaves an alert without its incident.
                let live = open.live.clone();
                self.save_episode(&live, true);
            }
        }
        self.consult_policy(self.health);
    }

    fn episode_started(&mut self, episode: Episode) {
        self.parts.timeline.advance_to(episode.announced);
        let (started, level_before) =
            (self.parts.timeline.moment(episode.start), self.surroundings.level_before(episode.start));
        let sounds_before = self.surroundings.sounds_before(episode.start);
        let live = LiveEpisode { id: Uid::random(), started, episode, level_before, sounds_before, saved: false };
        self.save_episode(&live, true);
        let (believed, written) = (live.episode.believed, self.parts.timeline.at());
        self.open = Some(Open { live: live.clone(), alerted: false, believed, written });
        self.emit(EventKind::EpisodeStarted(live));
        // A verdict given a moment ago may end the cooldown that would hold this episode back.
        if self.parts.policy.is_cooling_down() {
            self.parts.delivery.journal.sync();
        }
        self.handle_news();
    }

    fn episode_ended(&mut self, episode: Episode) {
        let Some(open) = self.open.take() else { return };
        let live = LiveEpisode { episode, ..open.live };
        self.save_episode(&live, false);
        self.emit(EventKind::EpisodeEnded(live));
    }

    fn save_episode(&mut self, live: &LiveEpisode, open: bool) {
        let changes = self.episode_changes(live, open);
        self.parts.delivery.journal.submit(changes);
    }

    /// The span goes with it, so that no crash leaves an episode outside the time listened to.
    fn episode_changes(&mut self, live: &LiveEpisode, open: bool) -> Vec<Change> {
        self.span_written = self.parts.timeline.timer();
        if open {
            self.pass_as_heard();
        }
        let heard = HeardEpisode {
            open,
            level_before: live.level_before,
            sounds_before: live.sounds_before,
            levels: self.surroundings.levels_during(&live.episode),
            ..HeardEpisode::of(live.id, live.started, &live.episode, &self.parts.model_hash)
        };
        let profile = self.profile.as_ref().and_then(|profile| profile.path()).map(|path| Change::Profile(path.into()));
        self.lead().into_iter().chain(self.spans.heartbeat()).chain(profile).chain([Change::Episode(heard)]).collect()
    }
}
