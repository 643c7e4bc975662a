//! The worker thread: when it wakes, and how it ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crossbeam_channel::{Receiver, select};

use super::command::{Command, Ending};
use super::pipeline::Pipeline;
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
        let ending = match catch_unwind(AssertUnwindSafe(|| self.listen())) {
            Ok(result) => result.unwrap_or_else(|error| Ending::Fault(error.to_string())),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Ending::Fault(text.unwrap_or("the worker panicked").to_owned())
            }
        };
        let Self { mut pipeline, reader, inbox, .. } = self;
        drop(reader);
        inbox.try_iter().for_each(|command| pipeline.handle_command(command));
        drop(inbox);
        pipeline.shut_down(ending);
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
            for done in waiting {
                let _ = done.send(());
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }
}
