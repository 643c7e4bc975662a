//! Cuts a run into spans that were listened to and spans that were not, end to end.

use std::time::Duration;

use crate::journal::{Change, Hearing, Span};
use crate::{Moment, Uid};

pub(super) struct Spans {
    /// All time up to here is accounted for.
    cursor: Moment,
    current: Option<Span>,
    detector: Option<Uid>,
}

impl Spans {
    pub fn new(start: Moment) -> Self {
        Self { cursor: start, current: None, detector: None }
    }

    /// The time from here on is listened to with this detector.
    pub fn set_detector(&mut self, detector: Uid) {
        self.detector = Some(detector);
    }

    /// The time up to `until` went by with this hearing. Returns what the journal should know at once.
    pub fn pass(&mut self, hearing: Hearing, until: Moment) -> Vec<Change> {
        let goes_on = |span: &Span| {
            (span.hearing, span.detector, span.start.utc_offset_seconds)
                == (hearing, self.detector, self.cursor.utc_offset_seconds)
        };
        let is_new = !self.current.as_ref().is_some_and(goes_on);
        if is_new && until.time <= self.cursor.time {
            return Vec::new();
        }
        let mut changes: Vec<Change> =
            if is_new { self.restart(self.cursor).into_iter().collect() } else { Vec::new() };
        let (start, detector) = (self.cursor, self.detector);
        let span = self.current.get_or_insert_with(|| Span {
            id: Uid::random(),
            start,
            duration: Duration::ZERO,
            open: true,
            hearing,
            detector,
        });
        // A stall may shrink here, when the audio that ends it turns out to have been waiting all along.
        span.duration = until.time.duration_since(span.start.time).try_into().unwrap_or_default();
        self.cursor = if until.time < span.start.time { span.start } else { until };
        changes.extend(is_new.then_some(Change::Span(*span)));
        changes
    }

    /// Closes the current span. The next begins at `from`.
    pub fn restart(&mut self, from: Moment) -> Option<Change> {
        self.cursor = from;
        self.current.take().map(|span| Change::Span(Span { open: false, ..span }))
    }

    /// The current span, as far as it has come.
    pub fn heartbeat(&self) -> Option<Change> {
        self.current.map(Change::Span)
    }
}
