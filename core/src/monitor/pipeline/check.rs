//! The check of hearing: a test cry goes through the real detector, and no further.

use std::time::Duration;

use super::Pipeline;
use crate::episode::DetectorEvent;
use crate::monitor::event::EventKind;

pub(super) struct Check {
    /// In timer time.
    until: Duration,
    detected: bool,
}

impl Pipeline {
    pub(super) fn begin_check(&mut self, length: Duration) {
        self.interrupt(Duration::ZERO);
        self.parts.delivery.journal.submit(self.spans.restart(self.position()));
        self.check = Some(Check { until: self.parts.timeline.timer() + length, detected: false });
    }

    /// Takes `event`, if a check is going on.
    pub(super) fn check_takes(&mut self, event: &DetectorEvent) -> bool {
        let Some(check) = &mut self.check else { return false };
        match event {
            DetectorEvent::Score(score) => self.scored(*score),
            DetectorEvent::EpisodeStarted(_) => check.detected = true,
            DetectorEvent::EpisodeEnded { .. } | DetectorEvent::Sound(_) => {}
        }
        true
    }

    pub(super) fn end_check_if_due(&mut self) {
        if self.check.as_ref().is_some_and(|check| self.parts.timeline.timer() >= check.until) {
            self.end_check();
        }
    }

    /// Crying that goes on is a child's, and begins an episode of its own.
    pub(super) fn end_check(&mut self) {
        if self.check.is_some() {
            self.interrupt(Duration::ZERO);
        }
        let Some(Check { detected, .. }) = self.check.take() else { return };
        self.parts.detector.forget_protest();
        self.recalls_from = self.parts.detector.position();
        self.spans.restart(self.position());
        self.emit(EventKind::Checked(detected));
    }
}
