//! The catalogue of texts.

use heedful::text::{self, Catalogue};

use crate::error::{HeedfulError, Result, guarded};

/// Replaces the texts of alerts, warnings, buttons, screens and the report with a translation in Fluent. What it lacks
/// stays English. Call it when the process starts, before anything is shown.
#[uniffi::export]
pub fn set_catalogue(language: String, source: String) -> Result<()> {
    let parse = || Catalogue::parse(&language, &source).map_err(|error| HeedfulError::BadArgument(error.to_string()));
    guarded(|| parse().map(text::set_catalogue))
}

/// Puts an accent on every letter, so that a text from anywhere else stands out.
#[uniffi::export]
pub fn set_pseudo_catalogue() {
    text::set_catalogue(Catalogue::pseudo());
}

/// Whether times of day are written with am and pm.
#[uniffi::export]
pub fn set_twelve_hour_clock(twelve_hours: bool) {
    text::set_twelve_hour_clock(twelve_hours);
}

/// The catalogue's text for `key`. `count` chooses its plural.
#[uniffi::export(default(count = None))]
pub fn words(key: String, count: Option<i32>) -> String {
    text::words(&key, count.map(Into::into))
}

/// A phrase, such as an error's message, as a sentence.
#[uniffi::export]
pub fn as_sentence(phrase: String) -> String {
    text::sentence(&phrase)
}

/// A time of day, from its minutes after midnight.
#[cfg(not(feature = "listener-only"))]
#[uniffi::export]
pub fn clock_time(minute: i32) -> String {
    text::clock_time(jiff::civil::Time::MIN.wrapping_add(jiff::SignedDuration::from_mins(minute.into())))
}

/// A day such as `2026-03-14`, in the catalogue's words.
#[cfg(not(feature = "listener-only"))]
#[uniffi::export]
pub fn day_words(day: String) -> Result<String> {
    guarded(|| Ok(heedful::text::day_words(day.parse()?)))
}
