//! What the surroundings feed, which is the control and the heads-up, and a trial's messages.

use std::collections::HashMap;
use std::time::Duration;

use super::Pipeline;
use crate::alerts::{Alert, AlertKind, Draw};
use crate::journal::{Change, Control};
use crate::precursor::{ControlMinute, Sounds};

/// The control is written after this many minutes, and so a crash loses fewer. Each minute would leave a diary in the log.
const CONTROL_MINUTES: u16 = 10;
/// How often the precursors are worked out again, while the heads-up is on.
const PRECURSORS_LAST: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Advice {
    /// The present hour's counts.
    control: Vec<Control>,
    pub precursors: Sounds,
    /// The timer time at which they were last asked for.
    asked: Option<Duration>,
    /// The number of each participant's last draw.
    pub draws: HashMap<String, u32>,
}

impl Pipeline {
    /// Called about once a second.
    pub(super) fn follow_surroundings(&mut self) {
        while let Some(ControlMinute { at, sounds, is_near_episode }) = self.surroundings.next_control_minute() {
            let (control, at) = (&mut self.advice.control, self.parts.timeline.moment(at));
            if is_near_episode {
                self.parts.delivery.journal.refresh([Change::Control(Control::near_episode(at, sounds))]);
                continue;
            }
            Control::count(control, at, sounds);
            if control.len() > 1 || control[0].minutes().is_multiple_of(CONTROL_MINUTES) {
                let is_over = control.len() > 1;
                self.parts.delivery.journal.refresh([Change::Control(if is_over {
                    control.remove(0)
                } else {
                    control[0]
                })]);
            }
        }
        self.ask_for_precursors();
        if self.parts.policy.settings().heads_up
            && self.advice.precursors != Sounds::default()
            && let Some(sounds) = self.surroundings.sounds_lately()
            && let Some(alert) = self.parts.policy.heads_up(self.parts.timeline.now(), sounds, self.advice.precursors)
        {
            self.raise(alert);
        }
    }

    pub(super) fn ask_for_precursors(&mut self) {
        let now = self.parts.timeline.timer();
        if self.parts.policy.settings().heads_up && self.advice.asked.is_none_or(|asked| now >= asked + PRECURSORS_LAST)
        {
            self.advice.asked = Some(now);
            self.parts.delivery.journal.ask_for_precursors();
        }
    }

    pub(super) fn write_control(&self) {
        self.parts.delivery.journal.submit(self.advice.control.iter().copied().map(Change::Control));
    }

    /// During a trial, gives an incident's first alert the message that it draws.
    pub(super) fn draw_message(&mut self, alert: &mut Alert) -> Option<Draw> {
        let is_first = matches!(alert.kind, AlertKind::Sustained | AlertKind::Repeated | AlertKind::Scream);
        let trial = self.parts.policy.settings().trial.as_ref().filter(|_| is_first && !self.parts.demo)?;
        let count = self.advice.draws.entry(trial.participant.clone()).or_default();
        *count += u32::from(alert.held_back.is_none());
        let (draw, text) = trial.draw(alert.held_back.is_none().then_some(*count));
        if let Some(text) = text.filter(|_| draw.number.is_some()) {
            alert.message = text.to_owned();
        }
        Some(draw)
    }
}
