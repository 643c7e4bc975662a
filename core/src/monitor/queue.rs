//! The queue of events. It never waits for its reader, and never outgrows its limit.

use crossbeam_channel::{Receiver, Sender};

use super::event::{Event, EventKind};
use crate::sync::Signal;

const LIMIT: usize = 1000;

pub(super) struct EventQueue {
    sender: Sender<Event>,
    /// To take the oldest back out: a listener that wakes up needs the present more than the past.
    receiver: Receiver<Event>,
    missed: u64,
    on_event: Signal,
}

impl EventQueue {
    pub fn new(on_event: Signal) -> (Self, Receiver<Event>) {
        let (sender, receiver) = crossbeam_channel::unbounded();
        (Self { sender, receiver: receiver.clone(), missed: 0, on_event }, receiver)
    }

    pub fn push(&mut self, event: Event) {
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
