//! Decides which notifications show, and how loudly.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::effect::{Activity, Effect, Loudness, Notice, Topic};
use super::state::{State, Warning};
use crate::Uid;
use crate::alerts::{Alert, AlertKind, Priority};
use crate::health::Health;
use crate::text::{say, sentence};

const ALERT_TOPICS: [Topic; 5] = [Topic::Protest, Topic::Calm, Topic::Hearing, Topic::Test, Topic::Demo];
/// A system can suspend or kill the app without a word. A notification is kept waiting this far ahead to say so.
const STANDBY_DELAY: Duration = Duration::from_secs(60);
const POSTPONE_EVERY: Duration = Duration::from_secs(15);

type Effects = VecDeque<Effect>;

#[derive(Debug)]
pub(super) struct Notices {
    /// The device lies beside the child.
    pub silent: bool,
    can_schedule: bool,
    /// The alert that each topic shows.
    shown: BTreeMap<Topic, Notice>,
    /// `None` at first, when notifications may be left from an earlier process.
    warned: Option<Vec<Warning>>,
    /// The notification that waits in case the app dies, and when it was last postponed.
    standby: Option<(Notice, Duration)>,
    activity: Option<Activity>,
}

impl Notices {
    /// It is silent until the setup is known, since the device may be beside a child.
    pub fn new(can_schedule: bool) -> Self {
        Self { silent: true, can_schedule, shown: BTreeMap::new(), warned: None, standby: None, activity: None }
    }

    pub fn show(&mut self, alert: &Alert, effects: &mut Effects) {
        let topic = match alert.kind {
            _ if alert.demo => Topic::Demo,
            AlertKind::Sustained | AlertKind::Repeated | AlertKind::Scream | AlertKind::Escalation => Topic::Protest,
            AlertKind::Calm | AlertKind::HeadsUp => Topic::Calm,
            AlertKind::Deaf | AlertKind::HearingAgain => Topic::Hearing,
            AlertKind::Test => Topic::Test,
            // This device has its warning.
            AlertKind::BatteryLow => return,
        };
        let loudness = match alert.priority {
            _ if self.silent => Loudness::Silent,
            Priority::Low | Priority::Normal => Loudness::Quiet,
            Priority::High => Loudness::Alert,
            Priority::Urgent => Loudness::Urgent,
        };
        if topic == Topic::Protest {
            self.withdraw(Topic::Calm, effects);
        }
        let notice = Notice {
            topic,
            title: alert.title.clone(),
            text: alert.message.clone(),
            loudness,
            actions: alert.actions().to_vec(),
            alert: Some(alert.clone()),
            delay: Duration::ZERO,
        };
        self.shown.insert(topic, notice.clone());
        effects.push_back(Effect::Show(notice));
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &Notice> {
        self.shown.values().filter(|notice| !notice.actions.is_empty())
    }

    /// Removes this alert's notification, unless a newer alert has taken its place.
    pub fn acknowledged(&mut self, alert: Uid, effects: &mut Effects) {
        let topics = self.shown.extract_if(.., |_, shown| shown.alert.as_ref().is_some_and(|shown| shown.id == alert));
        effects.extend(topics.map(|(topic, _)| Effect::Withdraw(topic)));
    }

    pub fn withdraw(&mut self, topic: Topic, effects: &mut Effects) {
        self.shown.remove(&topic);
        effects.push_back(Effect::Withdraw(topic));
    }

    pub fn withdraw_alerts(&mut self, effects: &mut Effects) {
        ALERT_TOPICS.into_iter().for_each(|topic| self.withdraw(topic, effects));
    }

    /// Brings the warnings and the activity in line with `state`.
    pub fn follow(&mut self, state: &State, now: Duration, effects: &mut Effects) {
        if !state.is_listening() && self.standby.take().is_some() {
            effects.push_back(Effect::Withdraw(Topic::Interrupted));
        }
        let before = self.warned.replace(state.warnings.clone());
        for warning in Warning::ALL {
            let was_shown = before.as_ref().map(|before| before.contains(&warning));
            match (was_shown, state.warnings.contains(&warning)) {
                (None | Some(true), false) => effects.extend(warning.topic().map(Effect::Withdraw)),
                (None | Some(false), true) => effects.extend(self.warning(warning).map(Effect::Show)),
                _ => {}
            }
        }
        if let Some(notice) = self.warning(Warning::Interrupted).filter(|_| self.can_schedule && state.is_listening()) {
            let notice = Notice { delay: STANDBY_DELAY, ..notice };
            if self.standby.as_ref().is_none_or(|(old, set)| *old != notice || now >= *set + POSTPONE_EVERY) {
                self.standby = Some((notice.clone(), now));
                effects.push_back(Effect::Show(notice));
            }
        }
        let activity = activity(state);
        if std::mem::replace(&mut self.activity, activity.clone()) != activity {
            let stopped = || Activity::NotHearing { cause: say!("notice-stopped") };
            effects.push_back(Effect::ShowActivity(activity.unwrap_or_else(stopped)));
        }
    }

    /// The notification that offers to resume, with `text` as the reason.
    pub fn offer_to_resume(&self, text: String, effects: &mut Effects) {
        effects.extend(self.warning(Warning::Interrupted).map(|notice| Effect::Show(Notice { text, ..notice })));
    }

    /// At the next [`Self::follow`], removes any warning that does not hold, whoever showed it.
    pub fn forget_warnings(&mut self) {
        (self.warned, self.standby) = (None, None);
    }

    fn warning(&self, warning: Warning) -> Option<Notice> {
        let (title, loudness) = match warning {
            Warning::Interrupted => ("notice-resume", Loudness::Alert),
            Warning::BatteryLow => ("notice-attention", Loudness::Alert),
            _ => ("notice-attention", Loudness::Quiet),
        };
        Some(Notice {
            topic: warning.topic()?,
            title: say!(title),
            text: warning.text(),
            loudness: if self.silent { Loudness::Silent } else { loudness },
            actions: Vec::new(),
            alert: None,
            delay: Duration::ZERO,
        })
    }
}

fn activity(state: &State) -> Option<Activity> {
    let status = state.status.as_ref().filter(|_| !state.demo)?;
    Some(match status.health {
        Health::Starting => Activity::Starting,
        health if !health.hears() => Activity::NotHearing { cause: sentence(&health.to_string()) },
        _ if !status.snoozed_for.is_zero() => {
            Activity::Snoozed { remark: say!("snooze-left", count = status.snoozed_for.as_secs().div_ceil(60).max(1)) }
        }
        Health::Listening => Activity::Listening { remark: None },
        health => Activity::Listening { remark: Some(sentence(&health.to_string())) },
    })
}
