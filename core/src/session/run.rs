//! One monitor and its source of audio, from a start until whatever ends it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;

use super::effect::Effect;
use super::recovery::Recovery;
use super::sink::{AudioSink, MicrophoneFact};
use crate::Monitor;
use crate::alerts::Alert;
use crate::monitor::{Command, Ending};
use crate::ring::{Encoding, Format, Pace, SharedWriter, Writer};
use crate::sync::Signal;

/// What a sink takes until it is told otherwise.
pub(super) const FIRST_FORMAT: Format = Format::mono(16_000);

/// Where a run's audio comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A microphone. Its writes never wait, and it is opened again whenever it fails.
    Microphone,
    /// A recording. Its writes wait for room, and its end is an ordinary stop.
    Recording,
    /// A pipe, which may carry either. Its writes wait for room. Its end is an ordinary stop if it ran far faster than
    /// real time, and an interruption otherwise.
    Pipe,
}

impl Source {
    pub(super) fn pace(self) -> Pace {
        if self == Self::Microphone { Pace::RealTime } else { Pace::Any }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// The source is being opened for the first time. Until then nothing is sent or shown.
    Starting,
    Running,
    /// The monitor has been asked to stop.
    Stopping,
    /// The source could not be opened, so the run never began.
    Failed,
}

pub(super) struct Run {
    pub monitor: Arc<Monitor>,
    /// The monitor's alerts, ahead of their events.
    pub alerts: Receiver<Alert>,
    pub demo: bool,
    pub source: Source,
    pub phase: Phase,
    pub recovery: Recovery,
    writer: Arc<SharedWriter>,
    /// The present opening of the source, and what it has reported.
    stream: Option<(AudioSink, Receiver<MicrophoneFact>)>,
    wake: Signal,
}

impl Run {
    pub fn new(
        (monitor, writer): (Monitor, Writer),
        alerts: Receiver<Alert>,
        source: Source,
        demo: bool,
        wake: Signal,
    ) -> Self {
        let (monitor, writer) = (Arc::new(monitor), Arc::new(SharedWriter::new(writer)));
        Self {
            monitor,
            alerts,
            demo,
            source,
            phase: Phase::Starting,
            recovery: Recovery::new(),
            writer,
            stream: None,
            wake,
        }
    }

    pub fn open(&mut self, variant: u32, effects: &mut VecDeque<Effect>) {
        self.close(effects);
        let _ = self.writer.set_format(FIRST_FORMAT, Encoding::I16Le);
        let (report, facts) = crossbeam_channel::unbounded();
        let sink = AudioSink::new(Arc::clone(&self.writer), report, self.wake.clone());
        self.stream = Some((sink.clone(), facts));
        effects.push_back(Effect::OpenMicrophone { sink, variant });
    }

    pub fn input(&self) -> Option<String> {
        self.stream.as_ref()?.0.name()
    }

    /// Takes the source's facts, and opens it again if that is due. Returns when it is next due.
    pub fn keep_source_open(&mut self, now: Duration, effects: &mut VecDeque<Effect>) -> Option<Duration> {
        let facts: Vec<MicrophoneFact> = self.stream.iter().flat_map(|(_, facts)| facts.try_iter()).collect();
        facts.into_iter().for_each(|fact| self.handle(fact, now, effects));
        if self.source != Source::Microphone || self.phase != Phase::Running {
            return None;
        }
        let health = self.monitor.health();
        let due = self.recovery.due(health)?;
        if now < due {
            return Some(due);
        }
        let variant = self.recovery.reopen(health);
        log::info!("opening the microphone again, as variant {variant}");
        self.open(variant, effects);
        None
    }

    /// Asks the monitor to stop, and does not wait for that.
    pub fn stop(&mut self, ending: Ending, effects: &mut VecDeque<Effect>) {
        self.close(effects);
        if self.phase != Phase::Failed {
            self.phase = Phase::Stopping;
        }
        self.monitor.tell(Command::Stop(ending));
    }

    /// Lets go of the source, once the monitor has stopped.
    pub fn release(&mut self, effects: &mut VecDeque<Effect>) {
        self.close(effects);
        self.writer.close();
        effects.push_back(Effect::ReleaseMicrophone);
    }

    fn handle(&mut self, fact: MicrophoneFact, now: Duration, effects: &mut VecDeque<Effect>) {
        log::info!("the microphone reports: {fact:?}");
        match (fact, self.source, self.phase) {
            (.., Phase::Stopping | Phase::Failed) => {}
            (MicrophoneFact::Unavailable | MicrophoneFact::Denied, _, Phase::Starting) => {
                self.phase = Phase::Failed;
                self.stop(Ending::Deliberate, effects);
            }
            (MicrophoneFact::Ended, Source::Recording, _) => self.stop(Ending::Deliberate, effects),
            (MicrophoneFact::Ended, ..) => self.stop(Ending::InputClosed, effects),
            (MicrophoneFact::Lost, Source::Recording | Source::Pipe, _) => {
                self.stop(Ending::Interrupted(crate::text::say!("cause-input-failed")), effects);
            }
            (_, Source::Recording | Source::Pipe, _) => self.phase = Phase::Running,
            (_, Source::Microphone, _) => {
                if fact == MicrophoneFact::Opened
                    && std::mem::replace(&mut self.phase, Phase::Running) == Phase::Running
                {
                    self.monitor.tell(Command::MicrophoneReopened);
                }
                let reaction = self.recovery.handle(fact, now);
                if reaction.close {
                    self.close(effects);
                }
                reaction.fault.into_iter().for_each(|fault| self.monitor.tell(Command::Microphone(fault)));
                // A stream that broke as it opened cannot report that it had opened.
                if self.stream.is_none() {
                    self.phase = Phase::Running;
                }
            }
        }
    }

    fn close(&mut self, effects: &mut VecDeque<Effect>) {
        if let Some((sink, _)) = self.stream.take() {
            sink.close();
            effects.push_back(Effect::CloseMicrophone);
        }
    }
}
