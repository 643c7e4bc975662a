//! What a listener reads from the journal: the work that earlier ones left, and what others have changed since.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::columns::Stored;
use super::incidents::IS_THE_CHILDS;
use super::{Journal, JournalError};
use crate::Uid;
use crate::alerts::{Alert, AlertKind};

/// An unanswered alert older than this no longer escalates after a restart.
const UNANSWERED_MS: i64 = 3_600_000;
/// No series of alerts within that time is longer.
const LATEST_ALERTS: u32 = 256;

/// What listeners that have ended left undone.
#[derive(Debug, Default)]
pub(crate) struct Handover {
    /// Alerts that wait for delivery, each after its route.
    pub undelivered: Vec<(String, Alert)>,
    /// Those of them that a caregiver has seen.
    pub acknowledged: Vec<Uid>,
    /// The latest alerts about protest, if nobody has answered them, oldest first.
    pub unanswered: Vec<Alert>,
    /// The addresses that the last of those was for.
    pub addressees: Vec<String>,
    /// The number of each participant's last draw in a trial.
    pub last_draws: Vec<(String, u32)>,
}

impl Journal {
    /// The alerts that wait to be delivered, each after its route, in the order in which they were queued.
    ///
    /// Those that another living listener queued are left out, because it sends them itself.
    pub fn outbox(&self) -> Result<Vec<(String, Alert)>, JournalError> {
        let waiting = self.rows(
            "SELECT outbox.listener, route, body FROM outbox CROSS JOIN alerts ON alerts.id = alert ORDER BY outbox.id",
            [],
            |row| Ok((row.get::<_, Uid>(0)?, (row.get(1)?, row.get::<_, Stored<Alert>>(2)?.0))),
        )?;
        let others = self.other_living_listeners()?;
        Ok(waiting.into_iter().filter(|(listener, _)| !others.contains(listener)).map(|(_, item)| item).collect())
    }

    pub(crate) fn handover(&self, now: Timestamp) -> Result<Handover, JournalError> {
        let others = self.other_living_listeners()?;
        let latest = self.rows(
            "SELECT listener, acknowledged_ms IS NOT NULL, body FROM alerts
             WHERE start_ms + offset_s * 1000 > ?1 - 86400000 AND start_ms > ?1 AND listener NOT NULL
             ORDER BY start_ms DESC LIMIT ?2",
            (now.as_millisecond() - UNANSWERED_MS, LATEST_ALERTS),
            |row| Ok((row.get::<_, Uid>(0)?, row.get::<_, bool>(1)?, row.get::<_, Stored<Alert>>(2)?.0)),
        )?;
        let about_protest = latest.into_iter().filter(|(listener, _, alert)| {
            let counts = alert.kind == AlertKind::Calm || (alert.kind.is_about_protest() && alert.held_back.is_none());
            counts && !others.contains(listener)
        });
        let open = about_protest.take_while(|(_, seen, alert)| !seen && alert.kind != AlertKind::Calm);
        let mut unanswered: Vec<Alert> = open.map(|(.., alert)| alert).collect();
        unanswered.reverse();
        let sql = "SELECT alert FROM outbox CROSS JOIN alerts ON alerts.id = alert WHERE acknowledged_ms IS NOT NULL";
        let acknowledged = self.rows(sql, [], |row| row.get(0))?;
        let last = unanswered.last().map(|alert| alert.id);
        let addressees = self.rows("SELECT route FROM addressees WHERE alert = ?", [last], |row| row.get(0))?;
        Ok(Handover {
            undelivered: self.outbox()?,
            acknowledged,
            unanswered,
            addressees,
            last_draws: self.last_draws()?,
        })
    }

    /// Changes whenever another connection has written.
    pub(super) fn data_version(&self) -> Result<i64, JournalError> {
        Ok(self.db.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// Whether this is an alert or episode of a living listener that has been erased.
    pub(super) fn is_erased(&self, id: Uid) -> Result<bool, JournalError> {
        Ok(self.db.prepare_cached("SELECT 1 FROM erased WHERE id = ?")?.exists([id])?)
    }

    /// Whether a caregiver has said that the episode was not this child's protest.
    pub(super) fn is_dismissed(&self, episode: Uid) -> Result<bool, JournalError> {
        let sql = format!(
            "SELECT 1 FROM episodes WHERE id = ?
                 AND (NOT {IS_THE_CHILDS} OR verdict IS NULL AND dismissed_until_ms NOT NULL)"
        );
        Ok(self.db.prepare_cached(&sql)?.exists([episode])?)
    }

    fn other_living_listeners(&self) -> Result<BTreeSet<Uid>, JournalError> {
        let (own, mut others) = (self.alive.as_ref().map(|alive| alive.id), self.listeners()?);
        others.retain(|&listener| Some(listener) != own && self.is_alive(listener));
        Ok(others)
    }
}
