//! Signals, of which only Ctrl-C is sure to come from a person.

use std::sync::Weak;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result};
use heedful::Session;

/// What a shell reports for a program ended by Ctrl-C.
const QUIT_AT_ONCE: i32 = 130;

/// The first signal ends the run. Only a second Ctrl-C quits before caregivers are told: a closed terminal or a
/// shutdown sends several signals too.
pub fn end_on_signal(session: &Weak<Session>) -> Result<()> {
    let own = session.clone();
    ctrlc::set_handler(move || end(&own, None)).context("cannot catch Ctrl-C")?;
    #[cfg(unix)]
    end_on_termination(session.clone())?;
    Ok(())
}

/// `cause` is `None` for Ctrl-C.
fn end(session: &Weak<Session>, cause: Option<&'static str>) {
    static ENDING: AtomicBool = AtomicBool::new(false);
    static PRESSED: AtomicBool = AtomicBool::new(false);
    let is_second_press = cause.is_none() && PRESSED.swap(true, Ordering::SeqCst);
    let Some(session) = session.upgrade().filter(|_| !is_second_press) else { std::process::exit(QUIT_AT_ONCE) };
    if !ENDING.swap(true, Ordering::SeqCst) {
        // On a thread of its own, so that the next signal is heard meanwhile.
        thread::spawn(move || cause.map_or_else(|| session.stop(), |cause| session.interrupt(cause)));
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn end_on_termination(session: Weak<Session>) -> Result<()> {
    use nix::sys::signal::{SigHandler, Signal, signal};
    use signal_hook::consts::{SIGHUP, SIGTERM};
    // SAFETY: ignoring a signal runs no code, and the handler that is replaced is never called.
    let under_nohup = matches!(unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }?, SigHandler::SigIgn);
    // Catching `SIGHUP` would undo `nohup`, and the listener would stop at logout.
    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM].into_iter().chain((!under_nohup).then_some(SIGHUP)))?;
    thread::spawn(move || {
        for signal in &mut signals {
            let shutdown = "the computer is shutting down, or another program ended it";
            end(&session, Some(if signal == SIGHUP { "its terminal was closed" } else { shutdown }));
        }
    });
    Ok(())
}
