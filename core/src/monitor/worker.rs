//! The worker thread: when it wakes, and how it ends.

use std::time::Duration;

use crossbeam_channel::{Receiver, select};

use super::command::{Command, Ending};
use super::pipeline::{Pipeline, caught};
use crate::detector::DetectorError;
use crate::ring::Reader;

pub(super) struct Worker {
    pub pipeline: Pipeline,
    pub reader: Reader,
    pub inbox: Receiver<Command>,
    /// Gets a message when the journal or the outbox has news.
    pub news: Receiver<()>,
    /// The clock is manual, so the worker ticks only for a catch-up, a stop or a full ring.
    pub stepped: bool,
}

impl Worker {
    pub fn run(mut self) {
        // Whatever ends the run, someone must hear of it.
        let listened = caught(|| self.listen().map_err(|error| error.to_string()));
        let Self { pipeline, reader, inbox, .. } = self;
        drop(reader);
        let last = inbox.try_iter().collect();
        drop(inbox);
        pipeline.shut_down(last, listened.flatten().unwrap_or_else(Ending::Fault));
    }

    fn listen(&mut self) -> Result<Ending, DetectorError> {
        self.pipeline.start();
        loop {
            let (mut due, sleep) = (!self.stepped, if self.stepped { Duration::MAX } else { self.pipeline.sleep() });
            let first = select! {
                recv(self.inbox) -> command => Some(command.unwrap_or(Command::Stop(Ending::Deliberate))),
                recv(self.reader.full()) -> _ => {
                    due = true;
                    None
                }
                recv(self.news) -> _ => None,
                default(sleep) => None,
            };
            let (mut ending, mut waiting) = (None, Vec::new());
            // Only those that have come so far, so that a host that never stops asking cannot starve the audio.
            for command in first.into_iter().chain(self.inbox.try_iter().take(self.inbox.len())) {
                match command {
                    Command::Stop(reason) => ending = ending.or(Some(reason)),
                    Command::CatchUp(done) => waiting.push(done),
                    command => self.pipeline.handle_command(command),
                }
            }
            if due || ending.is_some() || !waiting.is_empty() {
                self.pipeline.tick(&mut self.reader, ending.is_some())?;
            } else {
                self.pipeline.between_ticks();
            }
            self.pipeline.announce(self.stepped || !waiting.is_empty());
            for done in waiting {
                let _ = done.send(());
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }
}
