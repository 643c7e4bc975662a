//! The worker thread: when it wakes, and how it ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};

use super::board::Board;
use super::pipeline::Pipeline;
use super::{Status, lock};
use crate::Uid;
use crate::alerts::{Alert, Settings};
use crate::detector::DetectorError;
use crate::health::Microphone;
use crate::journal::Verdict;
use crate::notify::Report;
use crate::profile::{Heard, Profile};
use crate::ring::Reader;

/// What the host, the other threads and the outbox tell the worker.
pub(super) enum Command {
    Settings(Box<Settings>),
    Acknowledge(Option<Uid>),
    Snooze(Duration),
    Verdict(Uid, Verdict),
    Microphone(Microphone),
    Test,
    Delivery(Report),
    JournalHealth(Option<String>),
    Saved(Uid),
    /// The profile to apply, and why it is not all that the file holds.
    Profile(Box<Profile>, Option<String>),
    /// Asks what was heard in the last so much time.
    Recall(Duration, Sender<Heard>),
    /// What an earlier run left in the journal's outbox, each after its route.
    Undelivered(Vec<(String, Alert)>),
    CatchUp(Sender<()>),
    Stop,
}

pub(super) struct Worker {
    pub pipeline: Pipeline,
    pub reader: Reader,
    pub inbox: Receiver<Command>,
    pub board: Arc<Mutex<Board>>,
}

impl Worker {
    pub fn run(mut self) {
        // Whatever ends the run, someone must hear of it.
        let fault = match catch_unwind(AssertUnwindSafe(|| self.listen())) {
            Ok(result) => result.err().map(|error| error.to_string()),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Some(text.unwrap_or("the worker panicked").to_owned())
            }
        };
        let Self { mut pipeline, reader, inbox, board } = self;
        drop(reader);
        pipeline.wind_up(fault);
        inbox.try_iter().for_each(|command| pipeline.obey(command));
        drop(inbox);
        lock(&board).status = Status { stopped: true, level_dbfs: None, score: 0.0, ..pipeline.status() };
        pipeline.say_stopped();
    }

    fn listen(&mut self) -> Result<(), DetectorError> {
        self.pipeline.watch();
        loop {
            let watched = lock(&self.board).is_watched(Instant::now());
            let first = select! {
                recv(self.inbox) -> command => Some(command.unwrap_or(Command::Stop)),
                recv(self.reader.full()) -> _ => None,
                default(self.pipeline.sleep(watched)) => None,
            };
            let (mut last, mut waiting) = (false, Vec::new());
            // Only those that have come so far, so that a host that never stops asking cannot starve the audio.
            for command in first.into_iter().chain(self.inbox.try_iter().take(self.inbox.len())) {
                match command {
                    Command::Stop => last = true,
                    Command::CatchUp(done) => waiting.push(done),
                    command => self.pipeline.obey(command),
                }
            }
            self.pipeline.turn(&mut self.reader, last)?;
            lock(&self.board).status = self.pipeline.status();
            for done in waiting {
                let _ = done.send(());
            }
            if last {
                return Ok(());
            }
        }
    }
}
