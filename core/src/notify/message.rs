//! How an alert is reworded for a caregiver who gets it late, or second.

use std::time::Duration;

use crate::alerts::{Alert, Priority};
use crate::text::format::brief_length;
use crate::text::{clock_time, say};

/// An alert sent later than this says so.
pub(super) const LATE: Duration = Duration::from_secs(30);

/// `alert` as it is sent at `age`.
pub(super) fn at_age(alert: &Alert, age: Duration) -> Alert {
    if age > LATE { with_time("title-late", alert, age) } else { alert.clone() }
}

/// `alert` for the next caregiver in order.
pub(super) fn passed_on(alert: &Alert, age: Duration) -> Alert {
    Alert { priority: Priority::Urgent, ..with_time("title-passed-on", alert, age) }
}

/// What follows `alert` once another caregiver has answered it, on the route called `by` or on the listener.
pub(super) fn answered(alert: &Alert, by: Option<&str>) -> Alert {
    let message = match by {
        Some(name) => say!("message-answered-by", name = name),
        None => say!("message-answered-here"),
    };
    Alert { title: say!("title-answered", title = &*alert.title), message, priority: Priority::Low, ..alert.clone() }
}

fn with_time(title_key: &str, alert: &Alert, age: Duration) -> Alert {
    let (time, ago) = (clock_time(alert.local_time().time()), brief_length(age));
    let message = say!("message-late", time = time, ago = ago, message = &*alert.message);
    Alert { title: say!(title_key, title = &*alert.title), message, ..alert.clone() }
}
