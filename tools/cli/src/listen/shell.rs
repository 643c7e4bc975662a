//! Performs a session's effects on a computer.

use std::io;
use std::num::NonZeroU16;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Error, Result};
use crossbeam_channel::Sender;
use heedful::Session;
use heedful::monitor::Event;
use heedful::session::{AudioSink, Effect, MicrophoneFact, Pipe};
use heedful_lab::delivery::Client;

use super::input::Input;
use super::microphone;
use super::output::STDERR;

/// Runs until the session has stopped and all is sent. `on_open` is told, once, what is being listened to.
pub fn run(
    session: &Arc<Session>,
    input: &Input,
    mut on_event: impl FnMut(Event),
    on_open: impl FnOnce(String),
) -> Result<()> {
    let (client, (failures, failed)) = (Arc::new(Client::default()), crossbeam_channel::unbounded());
    let (mut stream, mut on_open) = (None, Some(on_open));
    while session.wait() {
        while let Some(effect) = session.poll() {
            match (effect, input.rate) {
                (Effect::OpenMicrophone { sink, .. }, Some(rate)) => {
                    sink.report(MicrophoneFact::Opened);
                    on_open.take().into_iter().for_each(|tell| tell(format!("standard input at {rate} Hz")));
                    read_stdin(sink, rate, input.channel, failures.clone());
                }
                (Effect::OpenMicrophone { sink, .. }, None) => {
                    // It is looked up afresh at each opening, since a replugged device is a new one.
                    let opened = microphone::open(input, &sink);
                    sink.report(if opened.is_ok() { MicrophoneFact::Opened } else { MicrophoneFact::Unavailable });
                    match (opened, on_open.take()) {
                        (Ok((open, name)), tell) => (stream, ()) = (Some(open), tell.map_or((), |tell| tell(name))),
                        (Err(error), Some(_)) => return Err(error),
                        (Err(error), None) => log::warn!("{error:#}"),
                    }
                }
                (Effect::CloseMicrophone, _) => drop(stream.take()),
                (Effect::Send(request), _) => {
                    let (client, session) = (Arc::clone(&client), Arc::downgrade(session));
                    thread::spawn(move || {
                        let outcome = client.send(&request);
                        session.upgrade().inspect(|session| session.report_outcome(request.ticket, &outcome));
                    });
                }
                (Effect::Event(event), _) => on_event(event),
                // A terminal has no notifications, and the events say it all.
                (Effect::Show(_) | Effect::Withdraw(_) | Effect::ShowActivity(_), _) => {}
                (Effect::KeepPolling | Effect::ReleaseMicrophone | Effect::ReadDevice, _) => {}
            }
        }
    }
    failed.try_recv().map_or(Ok(()), Err)
}

/// A read cannot be interrupted, so nobody waits for this thread.
fn read_stdin(sink: AudioSink, rate: u32, channel: Option<NonZeroU16>, failures: Sender<Error>) {
    thread::spawn(move || {
        let played = Pipe::open(io::stdin().lock(), rate).and_then(|pipe| {
            if pipe.format.sample_rate != rate {
                STDERR.print(format!("The WAV header says {} Hz, which is used instead.", pipe.format.sample_rate));
            }
            microphone::mention_channels(pipe.format, channel);
            pipe.play(&sink, channel)
        });
        let fact = if played.is_ok() { MicrophoneFact::Ended } else { MicrophoneFact::Lost };
        let _ = played.context("cannot read standard input").map_err(|error| failures.send(error));
        sink.report(fact);
    });
}
