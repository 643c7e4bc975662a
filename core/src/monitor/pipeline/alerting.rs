//! From the policy to the host, the journal and the outbox, and the host's answers back.

use std::time::Duration;

use super::{Pipeline, now};
use crate::Uid;
use crate::alerts::{Alert, Protest};
use crate::health::Health;
use crate::journal::Change;
use crate::monitor::EventKind;
use crate::monitor::worker::Command;
use crate::notify::{Report, Watch};

impl Pipeline {
    pub fn obey(&mut self, command: Command) {
        match command {
            Command::Settings(settings) => {
                self.parts.detector.set_sensitivity(settings.sensitivity);
                let old = self.parts.policy.settings();
                // Each new watch costs a message of the day's allowance.
                let same_watch = (old.stopped_after_seconds, &old.titles, &old.messages)
                    == (settings.stopped_after_seconds, &settings.titles, &settings.messages);
                if self.parts.policy.set_settings(*settings).is_ok() && !same_watch {
                    self.watch();
                }
            }
            Command::Acknowledge(alert) => self.acknowledge(alert),
            Command::Delivery(Report::Acknowledged { alert }) => self.acknowledge(Some(alert)),
            Command::Delivery(report) => self.emit(EventKind::Delivery(report)),
            Command::Snooze(length) => {
                let seen = self.parts.policy.snooze(length);
                self.settle(&seen);
            }
            Command::Verdict(episode, verdict) => self.parts.scribe.submit([Change::Verdict { episode, verdict }]),
            Command::Microphone(microphone) => {
                self.parts.tracker.set_microphone(microphone);
                self.update_health();
            }
            Command::Test => self.raise(self.parts.policy.test(self.now())),
            Command::JournalHealth(problem) => {
                self.journal_problem.clone_from(&problem);
                self.emit(EventKind::JournalHealth(problem));
            }
            Command::Saved(episode) => self.emit(EventKind::EpisodeSaved(episode)),
            Command::Profile(profile, problem) => self.apply_profile(&profile, problem),
            Command::Recall(last, reply) => drop(reply.send(self.recall(last))),
            Command::Undelivered(alerts) => alerts.into_iter().for_each(|(route, alert)| self.adopt(route, &alert)),
            Command::CatchUp(_) | Command::Stop => {}
        }
    }

    /// Has the second phone told if this listener falls silent.
    pub fn watch(&self) {
        if !self.parts.demo {
            self.parts
                .outbox
                .set_watch(Some(Watch::new(self.parts.policy.settings(), now(Duration::ZERO, self.started))));
        }
    }

    pub(super) fn consult_policy(&mut self, health: Health) {
        let protest = self.open.as_ref().map(|open| Protest::of(open.live.id, &open.live.episode));
        for alert in self.parts.policy.step(self.now(), health, protest) {
            if let Some(open) = &mut self.open {
                open.alerted |= alert.episode == Some(open.live.id);
            }
            self.raise(alert);
        }
    }

    pub(super) fn raise(&mut self, mut alert: Alert) {
        if self.parts.demo {
            (alert.demo, alert.title) = (true, format!("Demo: {}", alert.title));
        }
        let shown = alert.held_back.is_none();
        let routes = self.parts.routes.iter().filter(|_| shown);
        let queued = routes.clone().map(|route| Change::Enqueue { alert: alert.id, route: route.to_string() });
        self.parts.scribe.submit([Change::Alert(alert.clone())].into_iter().chain(queued));
        routes.for_each(|&route| self.parts.outbox.push(route, &alert));
        self.emit(if shown { EventKind::Alert(alert) } else { EventKind::AlertHeldBack(alert) });
    }

    /// Takes over an alert that an earlier run could not deliver, if this run has its route.
    fn adopt(&self, route: String, alert: &Alert) {
        if let Some(&kind) = self.parts.routes.iter().find(|kind| kind.to_string() == route) {
            self.parts.scribe.submit([Change::Enqueue { alert: alert.id, route }]);
            self.parts.outbox.push(kind, alert);
        }
    }

    fn acknowledge(&mut self, alert: Option<Uid>) {
        let mut seen = self.parts.policy.acknowledge(alert);
        // The policy waits for no answer to a test, or to an alert of an earlier run, but the record does.
        seen.extend(alert.filter(|alert| !seen.contains(alert)));
        self.settle(&seen);
    }

    fn settle(&mut self, alerts: &[Uid]) {
        let time = self.moment().time;
        self.parts.scribe.submit(alerts.iter().map(|&alert| Change::Acknowledged { alert, time }));
        self.parts.outbox.acknowledged(alerts);
        alerts.iter().for_each(|&alert| self.emit(EventKind::Acknowledged(alert)));
    }
}
