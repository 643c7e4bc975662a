//! From the detector's memory to a lesson, and from the profile back to the detector.

use std::time::Duration;

use super::Pipeline;
use crate::journal::detector_id;
use crate::monitor::event::EventKind;
use crate::profile::{Heard, Profile};

impl Pipeline {
    pub(super) fn apply_profile(&mut self, profile: &Profile, problem: Option<String>) {
        let problem = self.parts.detector.set_profile(profile).err().map(|error| error.to_string()).or(problem);
        self.profile = Some(profile.clone());
        self.name_detector();
        if self.profile_problem != problem {
            self.profile_problem.clone_from(&problem);
            self.emit(EventKind::ProfileHealth(problem));
        }
    }

    /// Begins a new span if the sensitivity or the lessons have changed, since rates before and after cannot be compared.
    pub(super) fn name_detector(&mut self) {
        let id = detector_id(&self.parts.model_hash, self.parts.policy.settings().sensitivity, self.profile.as_ref());
        self.spans.set_detector(id);
    }

    /// Time without audio counts, so that "the last minute" is never an older one. What was heard before the clock was
    /// set back is left out: its times would not match the journal's, and erasing would miss it. So is a test cry.
    pub(super) fn recall(&self, last: Duration) -> Heard {
        let same_clock = self.parts.detector.position().saturating_sub(self.recalls_from);
        let stall = self.parts.timeline.stalled_for().unwrap_or_default();
        let mut heard = self.parts.detector.heard(last.saturating_sub(stall).min(same_clock));
        let origin = self.parts.timeline.moment(Duration::ZERO);
        heard.origin = Some((origin.time, self.parts.timeline.now().offset.seconds()));
        heard
    }
}
