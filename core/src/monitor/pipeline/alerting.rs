//! From the policy to the host, the journal and the outbox, and the answers back.

use std::time::Duration;

use super::Pipeline;
use crate::Uid;
use crate::alerts::{Alert, AlertKind, Consequence, Protest, Stage};
use crate::health::Health;
use crate::journal::{Change, News, Verdict};
use crate::monitor::command::{Command, Ending};
use crate::monitor::event::EventKind;
use crate::notify::{Answer, Closing, Watch};
use crate::text::say;

impl Pipeline {
    pub fn handle_command(&mut self, command: Command) {
        let now = self.parts.timeline.now();
        match command {
            Command::Settings(settings) => {
                self.parts.detector.set_sensitivity(settings.sensitivity);
                if self.parts.policy.set_settings(*settings).is_ok() {
                    self.configure_delivery();
                }
                self.name_detector();
            }
            Command::Acknowledge(alert) => self.acknowledge(alert, None),
            Command::Snooze(length) => self.snooze(length, None),
            Command::Verdict(episode, verdict) => self.judge(episode, verdict),
            Command::Answer(answer) => self.handle_answer(answer),
            Command::Check(length) => self.begin_check(length),
            Command::Microphone(microphone) => {
                self.parts.tracker.set_microphone(microphone);
                self.update_health();
            }
            Command::MicrophoneReopened => self.parts.tracker.microphone_reopened(),
            Command::Metering(metering) => self.metering = metering,
            Command::Test => self.raise(self.parts.policy.test(now)),
            Command::BatteryLow(percent, priority) => self.raise(self.parts.policy.battery_low(now, percent, priority)),
            Command::AfterInterruption => self.parts.policy.after_interruption(),
            Command::ExpectSuspension => self.parts.policy.expect_suspension(),
            Command::TakeOver(alerts) => self.parts.delivery.take_over(alerts),
            Command::Profile(profile, problem) => self.apply_profile(&profile, problem),
            Command::Recall(last, reply) => drop(reply.send(self.recall(last))),
            Command::CatchUp(_) | Command::Stop(_) => {}
        }
    }

    /// Takes the news of the journal and the outbox. Returns the episodes that have turned out dismissed or erased.
    pub(super) fn handle_news(&mut self) -> Vec<Uid> {
        let mut dismissed = Vec::new();
        for news in self.parts.delivery.journal.take_news() {
            match news {
                News::Health(problem) => {
                    self.journal_problem.clone_from(&problem);
                    self.emit(EventKind::JournalHealth(problem));
                }
                News::Saved(episode) => self.emit(EventKind::EpisodeSaved(episode)),
                News::Handover(handover) => {
                    self.parts.delivery.adopt(&handover);
                    self.parts.policy.resume(self.parts.timeline.now(), &handover.unanswered);
                    // Draws that were made before the journal could be read come after its own.
                    for (participant, last) in handover.last_draws {
                        *self.advice.draws.entry(participant).or_default() += last;
                    }
                }
                News::Precursors(sounds) => self.advice.precursors = sounds,
                News::Erased(id) => {
                    self.parts.delivery.outbox.forget(|alert| alert.id == id);
                    dismissed.push(id);
                }
                News::Dismissed(episode) => dismissed.push(episode),
            }
        }
        dismissed.iter().for_each(|&episode| self.dismiss(episode));
        let (reports, answers) = self.parts.delivery.outbox.take_news();
        reports.into_iter().for_each(|report| self.emit(report));
        answers.into_iter().for_each(|answer| self.handle_answer(answer));
        dismissed
    }

    pub(super) fn configure_delivery(&self) {
        let settings = self.parts.policy.settings();
        let watch = (!self.parts.demo).then(|| Watch::new(settings, self.started));
        self.parts.delivery.configure(settings, watch.as_ref());
    }

    pub(super) fn consult_policy(&mut self, health: Health) {
        let protest = self.open.as_ref().and_then(|open| Protest::of(open.live.id, &open.live.episode));
        for alert in self.parts.policy.step(self.parts.timeline.now(), health, protest) {
            match self.open.as_mut().filter(|open| alert.episode == Some(open.live.id)) {
                Some(open) => open.alerted = true,
                None if alert.kind == AlertKind::Escalation => {
                    // It is about the past, which someone may have erased or dismissed a moment ago.
                    self.parts.delivery.journal.sync();
                    let dismissed = self.handle_news();
                    if alert.episode.is_some_and(|episode| dismissed.contains(&episode)) {
                        continue;
                    }
                }
                None => {}
            }
            self.raise(alert);
        }
    }

    pub(super) fn raise(&mut self, mut alert: Alert) {
        if self.parts.demo {
            (alert.demo, alert.title) = (true, say!("title-demo", title = &*alert.title));
        }
        // Protest that goes on is still told of, but without its erased id.
        alert.episode.take_if(|episode| self.parts.delivery.journal.is_erased(*episode));
        let draw = self.draw_message(&mut alert);
        self.parts.delivery.raise(&alert, draw);
        self.emit(if alert.held_back.is_none() { EventKind::Alert(alert) } else { EventKind::AlertHeldBack(alert) });
    }

    /// Tells the host why the run ends, and returns what the routes are to be told.
    pub(super) fn announce_ending(&mut self, ending: Ending) -> Closing {
        let (now, started) = (self.parts.timeline.real_now(), self.started);
        let cause = match ending {
            Ending::Fault(fault) => {
                self.emit(EventKind::Failed(fault));
                self.raise(self.parts.policy.fault(self.parts.timeline.now()));
                return Closing::Nothing;
            }
            _ if self.parts.demo => return Closing::Nothing,
            Ending::InputClosed if !self.parts.timeline.is_recording() => say!("cause-input-closed"),
            Ending::Interrupted(cause) => cause,
            Ending::Deliberate | Ending::InputClosed => {
                let values = [("started", &*started.moment().weekday_and_time())];
                return Closing::SwitchedOff(Alert::new(
                    self.parts.policy.settings(),
                    Stage::SwitchedOff,
                    now,
                    &values,
                ));
            }
        };
        let alert = Alert::new(self.parts.policy.settings(), Stage::Interrupted, now, &[("cause", &cause)]);
        self.emit(EventKind::Interrupted(cause));
        Closing::Interrupted(alert)
    }

    fn handle_answer(&mut self, Answer { action, alert, episode, by }: Answer) {
        self.acknowledge(Some(alert), by.as_deref());
        match action.consequence(episode) {
            Some(Consequence::Snooze(length)) => self.snooze(length, by.as_deref()),
            Some(Consequence::NotAProtest(episode, verdict)) => self.not_a_protest(episode, verdict),
            None => {}
        }
    }

    fn acknowledge(&mut self, alert: Option<Uid>, by: Option<&str>) {
        let mut seen = self.parts.policy.acknowledge(alert);
        // The policy waits for no answer to a test, or to an old alert, but the record does.
        seen.extend(alert.filter(|alert| !seen.contains(alert)));
        self.settle(&seen, by);
    }

    fn snooze(&mut self, length: Duration, by: Option<&str>) {
        let seen = self.parts.policy.snooze(length);
        self.settle(&seen, by);
        self.emit(EventKind::Snoozed(length));
    }

    fn judge(&mut self, episode: Uid, verdict: Verdict) {
        let time = self.parts.timeline.now().time;
        self.parts.delivery.journal.submit([Change::Verdict { episode, verdict, time }]);
        if !verdict.is_the_childs() {
            self.dismiss(episode);
        }
    }

    fn not_a_protest(&mut self, episode: Uid, verdict: Verdict) {
        let time = self.parts.timeline.now().time;
        self.parts.delivery.journal.submit([Change::NotAProtest { episode, verdict, time }]);
        self.dismiss(episode);
    }

    /// No further caregiver needs to hear of an episode that was not the child's protest. If it goes on all the same,
    /// it escalates like any other, so the same verdict must not count again.
    fn dismiss(&mut self, episode: Uid) {
        if self.dismissed.replace(episode) == Some(episode) {
            return;
        }
        if self.parts.policy.dismiss(episode) {
            self.parts.detector.forget_protest();
        }
        self.parts.delivery.outbox.pass_on_nothing_of(episode);
    }

    fn settle(&mut self, alerts: &[Uid], by: Option<&str>) {
        let time = self.parts.timeline.now().time;
        self.parts.delivery.journal.submit(alerts.iter().map(|&alert| Change::Acknowledged { alert, time }));
        self.parts.delivery.outbox.settle(alerts, by);
        alerts.iter().for_each(|&alert| self.emit(EventKind::Acknowledged(alert)));
    }
}
