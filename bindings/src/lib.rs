//! Heedful for Kotlin and Swift. This crate converts and forwards; every decision is made in `heedful`.
//!
//! Doc comments on exported items become the SDKs' documentation. Whatever can fail returns a [`HeedfulError`], a panic
//! included. Rust never calls the app: the app asks for events, requests and effects, on threads of its own.

mod alerts;
mod audio;
mod days;
mod detector;
mod effects;
mod error;
mod events;
mod incidents;
mod journal;
mod logging;
mod model;
mod monitor;
mod native_capture;
mod notify;
mod profile;
mod report;
mod screens;
mod session;
mod settings;
mod setup;
mod sink;
mod text;
mod time;
#[cfg(feature = "voice")]
mod voice;

pub use error::HeedfulError;

uniffi::setup_scaffolding!("heedful");

/// What these locks guard is whole between any two statements, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
