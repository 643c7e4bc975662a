//! Heedful for Kotlin and Swift. This crate converts and forwards; every decision is made in `heedful`.
//! The plain data is derived there too. A type is defined here only where it has another shape, or must be checked.
//!
//! Doc comments on exported items become the SDKs' documentation. Whatever can fail returns a [`HeedfulError`], a panic
//! included. Rust never calls the app: the app asks for events, requests and effects, on threads of its own.

mod audio;
mod detector;
#[cfg(not(feature = "listener-only"))]
mod effects;
mod error;
#[cfg(not(feature = "listener-only"))]
mod journal;
mod listener;
#[cfg(not(feature = "listener-only"))]
mod logging;
mod model;
#[cfg(not(feature = "listener-only"))]
mod monitor;
mod native_capture;
#[cfg(not(feature = "listener-only"))]
mod notify;
#[cfg(not(feature = "listener-only"))]
mod profile;
#[cfg(not(feature = "listener-only"))]
mod screens;
#[cfg(not(feature = "listener-only"))]
mod session;
#[cfg(not(feature = "listener-only"))]
mod setup;
mod sink;
mod text;
#[cfg(not(feature = "listener-only"))]
mod time;
#[cfg(feature = "voice")]
mod voice;

pub use error::HeedfulError;

uniffi::setup_scaffolding!("heedful");

/// What these locks guard is whole between any two statements, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
