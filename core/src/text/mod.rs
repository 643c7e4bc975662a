//! The one catalogue of every text that a family sees. An app can replace it with a translation.
//!
//! ```
//! use heedful::text::{Catalogue, set_catalogue};
//!
//! set_catalogue(Catalogue::parse("de", "button-acknowledge = Gesehen")?);
//! assert_eq!(heedful::alerts::Action::Acknowledge.label(), "Gesehen");
//! # Ok::<(), heedful::text::CatalogueError>(())
//! ```

mod catalogue;
pub(crate) mod format;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use fluent_bundle::FluentArgs;

pub use self::catalogue::{Catalogue, CatalogueError};
pub use self::format::{clock_time, sentence};
use crate::sync::lock;

static ENGLISH: LazyLock<Arc<Catalogue>> = LazyLock::new(|| Arc::new(Catalogue::english()));
static REPLACEMENT: Mutex<Option<Arc<Catalogue>>> = Mutex::new(None);
static TWELVE_HOURS: AtomicBool = AtomicBool::new(false);

/// Words all that follows, in the whole process, from this catalogue. What it lacks stays English.
pub fn set_catalogue(catalogue: Catalogue) {
    *lock(&REPLACEMENT) = Some(Arc::new(catalogue));
}

/// Whether times of day are written with am and pm. At first they are not.
pub fn set_twelve_hour_clock(twelve_hours: bool) {
    TWELVE_HOURS.store(twelve_hours, Ordering::Relaxed);
}

/// The text of `key`, with `$count` filled in if it has one. A key that no catalogue has is returned as it is.
pub fn words(key: &str, count: Option<i64>) -> String {
    match count {
        Some(count) => say!(key, count = count),
        None => say!(key),
    }
}

/// A day without its year, as in "Sat 14 Mar".
pub fn day_words(day: jiff::civil::Date) -> String {
    format::date("date-in-year", day)
}

pub(crate) fn current() -> Arc<Catalogue> {
    lock(&REPLACEMENT).clone().unwrap_or_else(|| Arc::clone(&ENGLISH))
}

pub(crate) fn look_up(key: &str, values: &FluentArgs<'_>) -> String {
    current().format(key, values).or_else(|| ENGLISH.format(key, values)).unwrap_or_else(|| key.to_owned())
}

/// `say!("key", name = value)` is the text of that key, with `$name` filled in.
macro_rules! say {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::text::look_up(&$key, &fluent_bundle::FluentArgs::from_iter(
            <[(&str, fluent_bundle::FluentValue<'_>); _]>::into_iter([$((stringify!($name), $value.into())),*])
        ))
    };
}
pub(crate) use say;

/// Words for protest of this kind, or of any, which begin a sentence.
pub(crate) fn protest_words(kind: Option<crate::ProtestKind>) -> String {
    say!(kind.map_or("protest-any".into(), |kind| format!("protest-{kind}")))
}

/// The name that serde gives a plain enum's variant, which is the end of its key.
pub(crate) fn serde_name(variant: &impl serde::Serialize) -> String {
    std::fmt::from_fn(|f| variant.serialize(f)).to_string()
}
