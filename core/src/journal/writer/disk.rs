//! The writer's side of the disk: it opens the journal, writes to it, and notices what others have done to it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use crate::journal::{Change, Handover, Journal, JournalError, Period, Span};
use crate::precursor::Sounds;
use crate::{Clock, Uid};

/// How many of the latest alerts and episodes are watched for erasure. It is more than an outbox holds.
const WATCHED: usize = 512;

/// A child changes, so the heads-up goes by this many of the latest days.
const PRECURSOR_DAYS: i64 = 180;

/// What the writer has found out.
#[derive(Debug)]
pub(crate) enum News {
    /// The journal cannot be written, for this reason, or with `None` can be again.
    Health(Option<String>),
    /// An episode that was announced as not saved is now in the journal.
    Saved(Uid),
    /// The journal has been opened.
    Handover(Handover),
    /// Someone has erased this alert or episode.
    Erased(Uid),
    /// Someone has marked this episode as not the child's protest.
    Dismissed(Uid),
    /// The sounds that often come before this child's incidents.
    Precursors(Sounds),
}

pub(super) struct Disk {
    path: PathBuf,
    clock: Arc<dyn Clock>,
    journal: Option<Journal>,
    handed_over: bool,
    /// The latest alerts and their episodes, and the journal's version when they were last looked at.
    watched: VecDeque<Uid>,
    version: Option<i64>,
    last_span: Option<Span>,
    /// How much of which span went with a journal that was removed. Its episodes went too, so it would look calm.
    lost_span: Option<Span>,
}

impl Disk {
    pub fn new(path: PathBuf, clock: Arc<dyn Clock>) -> Self {
        Self {
            path,
            clock,
            journal: None,
            handed_over: false,
            watched: VecDeque::new(),
            version: None,
            last_span: None,
            lost_span: None,
        }
    }

    pub fn write(&mut self, changes: &[Change], durable: bool, news: &mut Vec<News>) -> Result<(), JournalError> {
        let changes: Vec<Change> = changes.iter().map(|change| self.without_lost_time(change)).collect();
        let mut journal = match self.journal.take() {
            Some(journal) => journal,
            None => {
                let journal = Journal::open(&self.path)?;
                if !self.handed_over {
                    news.push(News::Handover(journal.handover(self.clock.now())?));
                    self.handed_over = true;
                }
                journal
            }
        };
        let result = journal.set_durable(durable).and_then(|()| match &changes[..] {
            [] => Ok(()),
            changes => journal.write(changes),
        });
        if matches!(result, Err(JournalError::Removed)) {
            if !self.path.exists() {
                self.lost_span = self.last_span;
            }
            return result;
        }
        let result = result.and_then(|()| self.look_for_changes(&journal, &changes, news));
        self.journal = Some(journal);
        result
    }

    pub fn precursors(&self) -> Option<News> {
        let first = self.clock.now().checked_sub(jiff::SignedDuration::from_hours(24 * PRECURSOR_DAYS)).ok()?;
        let period = Period { from: Some(self.clock.offset(first).to_datetime(first).date()), to: None };
        Some(News::Precursors(self.journal.as_ref()?.precursors(period).ok()?.sounds()))
    }

    fn without_lost_time(&self, change: &Change) -> Change {
        match (change, self.lost_span) {
            (Change::Span(span), Some(lost)) if span.id == lost.id => {
                let mut rest = Span { duration: span.duration.saturating_sub(lost.duration), ..*span };
                rest.start.time = span.start.time.checked_add(lost.duration).unwrap_or(span.start.time);
                Change::Span(rest)
            }
            _ => change.clone(),
        }
    }

    /// Notes what was `written`, and finds out what others have erased or dismissed.
    fn look_for_changes(
        &mut self,
        journal: &Journal,
        written: &[Change],
        news: &mut Vec<News>,
    ) -> Result<(), JournalError> {
        for change in written {
            let (alert, episode) = match change {
                Change::Alert(alert) => (alert.id, alert.episode),
                Change::Adopt { alert, episode } => (*alert, *episode),
                Change::Span(span) if self.lost_span.is_none_or(|lost| lost.id != span.id) => {
                    self.last_span = Some(*span);
                    continue;
                }
                _ => continue,
            };
            episode.into_iter().chain([alert]).for_each(|id| keep_latest(&mut self.watched, id));
            self.version = None;
        }
        let version = Some(journal.data_version()?);
        if version != self.version {
            for id in self.watched.clone() {
                match (journal.is_erased(id)?, journal.is_dismissed(id)?) {
                    (true, _) => news.push(News::Erased(id)),
                    (_, true) => news.push(News::Dismissed(id)),
                    _ => continue,
                }
                self.watched.retain(|&other| other != id);
            }
            self.version = version;
        }
        Ok(())
    }
}

pub(super) fn keep_latest(ids: &mut VecDeque<Uid>, id: Uid) {
    ids.retain(|&other| other != id);
    if ids.len() == WATCHED {
        ids.pop_front();
    }
    ids.push_back(id);
}
