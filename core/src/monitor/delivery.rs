//! Ties an outbox to the journal that keeps its alerts between runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::error::MonitorError;
use crate::alerts::{Alert, Draw, Settings};
use crate::journal::{Change, Handover, JournalWriter};
use crate::notify::{Outbox, Route, Store, Watch};
use crate::sync::Signal;
use crate::{Clock, Uid};

/// The journal's thread ends when this and every clone of its outbox are dropped.
#[derive(Clone)]
pub(crate) struct Delivery {
    pub outbox: Outbox,
    pub journal: Arc<JournalWriter>,
}

impl Store for Arc<JournalWriter> {
    fn dequeue(&self, alert: Uid, route: String) {
        self.submit([Change::Dequeue { alert, route }]);
    }

    fn is_erased(&self, alert: Uid) -> bool {
        self.sync();
        JournalWriter::is_erased(self, alert)
    }

    fn keeps_alerts(&self) -> bool {
        self.is_working()
    }
}

impl Delivery {
    /// `on_news` is raised when the journal or the outbox has news, and `on_change` when there may be a request.
    pub fn new(
        routes: &[Route],
        journal: Option<PathBuf>,
        clock: &Arc<dyn Clock>,
        (on_news, on_change): (Signal, Signal),
    ) -> Result<Self, MonitorError> {
        Route::names(routes)?;
        let journal = JournalWriter::start(journal, Arc::clone(clock), on_news.clone());
        let journal = Arc::new(journal.map_err(MonitorError::Thread)?);
        let outbox = Outbox::new(routes, Arc::clone(clock), Arc::clone(&journal), (on_news, on_change))?;
        Ok(Self { outbox, journal })
    }

    pub fn configure(&self, settings: &Settings, watch: Option<&Watch>) {
        self.outbox.configure(Duration::from_secs_f64(settings.unacknowledged_seconds), watch);
    }

    /// Gives `alert` to the journal and to its routes, which do not wait for the disk.
    pub fn raise(&self, alert: &Alert, draw: Option<Draw>) {
        let keys = if alert.held_back.is_none() { self.outbox.keys_for(alert) } else { Vec::new() };
        let queued = keys.iter().map(|key| Change::Enqueue { alert: alert.id, route: key.clone() });
        let decision = draw.map(|draw| Change::Decision { alert: alert.id, draw });
        self.journal.submit([Change::Alert(alert.clone())].into_iter().chain(queued).chain(decision));
        keys.iter().for_each(|key| self.outbox.push(key, alert));
    }

    /// Goes on with what listeners that have ended left in the journal.
    pub fn adopt(&self, handover: &Handover) {
        let alerts = handover.undelivered.iter().map(|(_, alert)| alert).chain(&handover.unanswered);
        self.journal.submit(alerts.map(|alert| Change::Adopt { alert: alert.id, episode: alert.episode }));
        handover.undelivered.iter().for_each(|(key, alert)| self.outbox.push(key, alert));
        self.outbox.settle(&handover.acknowledged, None);
        self.outbox.inherit(&handover.unanswered, &handover.addressees);
    }

    /// Goes on with the alerts of an earlier run in this process, which may not have been able to save them.
    pub fn take_over(&self, alerts: Vec<(String, Alert)>) {
        for (route, alert) in alerts {
            let adopt = Change::Adopt { alert: alert.id, episode: None };
            let enqueue = Change::Enqueue { alert: alert.id, route: route.clone() };
            self.journal.submit([Change::Alert(alert.clone()), adopt, enqueue]);
            self.outbox.push(&route, &alert);
        }
    }
}
