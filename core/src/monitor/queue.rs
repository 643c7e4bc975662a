//! The queue of events. It never waits for its reader, and never outgrows its limit.

use std::collections::VecDeque;

use crossbeam_channel::{Receiver, Sender};

use super::event::{Event, EventKind};
use crate::alerts::Alert;
use crate::journal::{JournalWriter, Receipt};
use crate::sync::Signal;

const LIMIT: usize = 1000;

pub(super) struct EventQueue {
    sender: Sender<Event>,
    /// To take the oldest back out: a listener that wakes up needs the present more than the past.
    receiver: Receiver<Event>,
    missed: u64,
    /// Events that wait until the journal has what they announce, and those behind them. The worker goes on meanwhile.
    held: VecDeque<(Event, Option<Receipt>)>,
    alerts: Option<Sender<Alert>>,
    on_event: Signal,
}

impl EventQueue {
    /// `alerts` gets each alert without that wait.
    pub fn new(on_event: Signal, alerts: Option<Sender<Alert>>) -> (Self, Receiver<Event>) {
        let (sender, receiver) = crossbeam_channel::unbounded();
        (Self { sender, receiver: receiver.clone(), missed: 0, held: VecDeque::new(), alerts, on_event }, receiver)
    }

    pub fn push(&mut self, event: Event, journal: &JournalWriter) {
        if let (EventKind::Alert(alert), Some(alerts)) = (&event.kind, &self.alerts) {
            let _ = alerts.send(alert.clone());
            self.on_event.raise();
        }
        let is_record = matches!(
            event.kind,
            EventKind::EpisodeStarted(_)
                | EventKind::EpisodeEnded(_)
                | EventKind::Alert(_)
                | EventKind::AlertHeldBack(_)
        );
        self.held.push_back((event, is_record.then(|| journal.receipt())));
        self.release(journal);
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Sends the events that need wait no longer.
    pub fn release(&mut self, journal: &JournalWriter) {
        while let Some((_, receipt)) = self.held.front()
            && let Some(is_written) = receipt.map_or(Some(true), |receipt| journal.is_written(receipt))
            && let Some((mut event, _)) = self.held.pop_front()
        {
            if let EventKind::EpisodeStarted(live) | EventKind::EpisodeEnded(live) = &mut event.kind {
                live.saved = is_written || journal.is_saved(live.id);
            }
            self.send(event);
        }
    }

    /// Sends all events, after half a second at most.
    pub fn flush(&mut self, journal: &JournalWriter) {
        while self.is_holding() {
            journal.sync();
            self.release(journal);
        }
    }

    fn send(&mut self, event: Event) {
        event.kind.log();
        if self.sender.len() >= LIMIT {
            self.missed += match self.receiver.try_recv().map(|oldest| oldest.kind) {
                Ok(EventKind::Missed(count)) => count,
                Ok(_) => 1,
                Err(_) => 0,
            };
        }
        if self.missed > 0 && (self.sender.len() < LIMIT / 2 || event.kind == EventKind::Stopped) {
            let kind = EventKind::Missed(std::mem::take(&mut self.missed));
            let _ = self.sender.send(Event { at: event.at, time: event.time, kind });
        }
        let _ = self.sender.send(event);
        self.on_event.raise();
    }
}
