//! How an alert is reworded for a caregiver who gets it late, or second.

use std::time::Duration;

use crate::alerts::{Alert, Priority, length_words};

/// An alert sent later than this says so.
pub(super) const LATE: Duration = Duration::from_secs(30);

/// `alert` as it is sent at `age`.
pub(super) fn at_age(alert: &Alert, age: Duration) -> Alert {
    if age > LATE { with_time("Late", alert, age) } else { alert.clone() }
}

/// `alert` for the next caregiver in order.
pub(super) fn passed_on(alert: &Alert, age: Duration) -> Alert {
    Alert { priority: Priority::Urgent, ..with_time("Not answered", alert, age) }
}

/// What takes the place of `alert` once another caregiver has answered it, on the route called `by` or on the listener.
pub(super) fn answered(alert: &Alert, by: Option<&str>) -> Alert {
    let message = match by {
        Some(name) => format!("Another caregiver has answered this alert ({name})."),
        None => "This alert was answered on the listening device.".into(),
    };
    Alert { title: format!("Answered: {}", alert.title), message, priority: Priority::Low, ..alert.clone() }
}

fn with_time(prefix: &str, alert: &Alert, age: Duration) -> Alert {
    let (time, ago) = (alert.local_time().strftime("%H:%M"), length_words(age));
    let (title, message) = (format!("{prefix}: {}", alert.title), format!("From {time}, {ago} ago. {}", alert.message));
    Alert { title, message, ..alert.clone() }
}
