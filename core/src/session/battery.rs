//! Decides when caregivers are told of a low battery.

use std::time::Duration;

use crate::alerts::Priority;

const LOW_PERCENT: u8 = 20;
const NEARLY_FLAT_PERCENT: u8 = 5;
/// A loose cable must not raise an alert each time that it slips.
const REPEAT_AFTER: Duration = Duration::from_secs(3600);

pub(super) fn is_low(percent: Option<u8>) -> bool {
    percent.is_some_and(|percent| percent <= LOW_PERCENT)
}

/// The last alert of this discharge: its priority, and when it was raised.
#[derive(Debug, Default)]
pub(super) struct Battery(Option<(Priority, Duration)>);

impl Battery {
    /// The charge and the priority of an alert, if one is due.
    pub fn alert(&mut self, percent: Option<u8>, now: Duration) -> Option<(u8, Priority)> {
        let Some(percent) = percent.filter(|_| is_low(percent)) else {
            self.0.take_if(|(_, raised)| now >= *raised + REPEAT_AFTER);
            return None;
        };
        let priority = if percent <= NEARLY_FLAT_PERCENT { Priority::Urgent } else { Priority::High };
        self.0.is_none_or(|(told, _)| told < priority).then(|| {
            self.0 = Some((priority, now));
            (percent, priority)
        })
    }
}
