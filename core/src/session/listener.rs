//! A microphone in; episodes, distress and health out.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, select};

use super::recovery::Recovery;
use super::run::FIRST_FORMAT;
use super::{AudioSink, MicrophoneFact, Source};
use crate::health::{Health, Microphone, Tracker};
use crate::ring::{self, Chunk, Encoding, Reader, SharedWriter};
use crate::sync::Signal;
use crate::{Detector, DetectorError, DetectorEvent, Episode, Model, Sensitivity};

/// 11 s at 48 kHz.
const RING_FRAMES: usize = 1 << 19;
/// The audio thread wakes nobody, so the ring is looked at this often: once for two batches of scores.
const WAIT: Duration = Duration::from_millis(160);
/// No audio for this long is a stall, if as many polls found none: the source may have been frozen with the caller.
const STALL: Duration = Duration::from_secs(2);
const STALL_POLLS: u32 = 3;

/// What a listener has noticed.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum ListenerEvent {
    /// Something like protest has begun. That is not yet a reason to tell anyone.
    EpisodeStarted(#[cfg_attr(feature = "uniffi", uniffi(name = "episode"))] Episode),
    /// The open episode is now believed to be a child in distress. It comes once an episode at most.
    Distress(#[cfg_attr(feature = "uniffi", uniffi(name = "episode"))] Episode),
    /// The open episode is over.
    EpisodeEnded(#[cfg_attr(feature = "uniffi", uniffi(name = "episode"))] Episode),
    /// It hears better or worse than before.
    HealthChanged {
        /// How well.
        health: Health,
        /// Unless it does, it can notice nothing.
        hears: bool,
    },
}

/// Something for a [`Listener`]'s shell to do.
#[derive(Debug)]
pub enum ListenerEffect {
    /// As [`Effect::OpenMicrophone`](super::Effect::OpenMicrophone).
    OpenMicrophone {
        /// Takes the audio and the facts.
        sink: AudioSink,
        /// Grows while the microphone has given nothing but silence.
        variant: u32,
    },
    /// Close the microphone, if it is open.
    CloseMicrophone,
    /// Pass this on to the app.
    Event(ListenerEvent),
    /// The recording is over, and nothing follows.
    Finished,
}

/// For an app that has its own notifications. It detects, judges health and reopens the microphone as a
/// [`Session`](super::Session) does, but has no alert, journal, profile, network or thread.
///
/// On one thread, perform the effects of [`Self::poll`] and call [`Self::wait`], in turn. To stop, drop it and then close
/// the microphone. It does not compare the audio's speed with the clock, so a wrong sample rate goes unnoticed.
pub struct Listener {
    source: Source,
    stages: Stages,
    recovery: Recovery,
    reader: Reader,
    writer: Arc<SharedWriter>,
    /// The present opening of the microphone, and what it has reported.
    stream: Option<(AudioSink, Receiver<MicrophoneFact>)>,
    wake: (Signal, Receiver<()>),
    /// When audio last came, or before that when it was first polled.
    last_audio: Option<Duration>,
    empty_polls: u32,
}

/// What the audio passes through.
struct Stages {
    detector: Detector,
    tracker: Tracker,
    health: Health,
    has_told_distress: bool,
    found: Vec<DetectorEvent>,
    effects: Vec<ListenerEffect>,
}

impl Listener {
    /// The first poll asks for the microphone. Any source but [`Source::Microphone`] is opened only once.
    pub fn new(model: &Model, sensitivity: Sensitivity, source: Source) -> Result<Self, DetectorError> {
        let (writer, reader) = ring::new(FIRST_FORMAT, source.pace(), RING_FRAMES).expect("the format is a valid one");
        let stages = Stages {
            detector: Detector::new(model, sensitivity, FIRST_FORMAT.sample_rate)?,
            tracker: Tracker::new(FIRST_FORMAT.sample_rate),
            health: Health::Starting,
            has_told_distress: false,
            found: Vec::new(),
            effects: Vec::new(),
        };
        let (writer, recovery, wake) = (Arc::new(SharedWriter::new(writer)), Recovery::new(), Signal::new());
        let mut listener =
            Self { source, stages, recovery, reader, writer, stream: None, wake, last_audio: None, empty_polls: 0 };
        listener.open(0);
        Ok(listener)
    }

    /// Blocks until the next poll is due, which is at most 160 ms.
    pub fn wait(&self) {
        select! {
            recv(self.wake.1) -> _ => {}
            recv(self.reader.full()) -> _ => {}
            default(WAIT) => {}
        }
    }

    /// Scores the audio that has come, and says what follows. `now` is from a clock that never goes back.
    pub fn poll(&mut self, now: Duration) -> Result<Vec<ListenerEffect>, DetectorError> {
        // Taken before the audio, so that a recording's end comes after all of it.
        let facts: Vec<MicrophoneFact> = self.stream.iter().flat_map(|(_, facts)| facts.try_iter()).collect();
        self.take_audio(now)?;
        facts.into_iter().for_each(|fact| self.handle(fact, now));
        let health = self.stages.health;
        if self.source == Source::Microphone && self.recovery.due(health).is_some_and(|due| due <= now) {
            let variant = self.recovery.reopen(health);
            self.open(variant);
        }
        Ok(std::mem::take(&mut self.stages.effects))
    }

    fn take_audio(&mut self, now: Duration) -> Result<(), DetectorError> {
        let (stages, mut result) = (&mut self.stages, Ok(()));
        let mut waited = now.saturating_sub(*self.last_audio.get_or_insert(now));
        self.empty_polls = self.empty_polls.saturating_add(1);
        self.reader.drain(|chunk| {
            // Later episodes' times allow for what a stall lost.
            if matches!(chunk, Chunk::Samples(_)) && std::mem::take(&mut self.empty_polls) > 0 {
                if stages.tracker.is_stalled() {
                    stages.interrupt(waited);
                }
                (self.last_audio, waited) = (Some(now), Duration::ZERO);
            }
            if result.is_ok() {
                result = stages.take(chunk);
            }
        });
        let has_stalled = waited >= STALL && self.empty_polls >= STALL_POLLS;
        if has_stalled && self.source == Source::Microphone && !stages.tracker.is_stalled() {
            stages.interrupt(Duration::ZERO);
            stages.tracker.stall();
            stages.tell_health();
        }
        result
    }

    fn handle(&mut self, fact: MicrophoneFact, now: Duration) {
        match (self.source, fact) {
            (Source::Microphone, _) => {
                let reaction = self.recovery.handle(fact, now);
                if fact == MicrophoneFact::Opened {
                    self.stages.tracker.microphone_reopened();
                }
                reaction.fault.into_iter().for_each(|fault| self.stages.set_microphone(fault));
                if reaction.close {
                    self.close();
                }
            }
            (_, MicrophoneFact::Ended | MicrophoneFact::Lost) if self.stream.is_some() => {
                self.stages.interrupt(Duration::ZERO);
                if fact == MicrophoneFact::Lost {
                    self.stages.set_microphone(Microphone::Lost);
                }
                self.close();
                self.stages.effects.push(ListenerEffect::Finished);
            }
            _ => {}
        }
    }

    fn open(&mut self, variant: u32) {
        self.close();
        let _ = self.writer.set_format(FIRST_FORMAT, Encoding::I16Le);
        let (report, facts) = crossbeam_channel::unbounded();
        let sink = AudioSink::new(Arc::clone(&self.writer), report, self.wake.0.clone());
        self.stream = Some((sink.clone(), facts));
        self.stages.effects.push(ListenerEffect::OpenMicrophone { sink, variant });
    }

    fn close(&mut self) {
        if let Some((sink, _)) = self.stream.take() {
            sink.close();
            self.stages.effects.push(ListenerEffect::CloseMicrophone);
        }
    }
}

impl Drop for Listener {
    /// Frees the ring, which a sink that the shell still holds would otherwise keep.
    fn drop(&mut self) {
        self.close();
        self.writer.close();
    }
}

impl Stages {
    fn take(&mut self, chunk: Chunk<'_>) -> Result<(), DetectorError> {
        match chunk {
            Chunk::Samples(mut samples) => {
                while let Some(piece) =
                    samples.split_off(..samples.len().min(self.tracker.wanted())).filter(|piece| !piece.is_empty())
                {
                    self.detector.push(piece, &mut self.found)?;
                    self.tell_found();
                    self.tracker.push(piece);
                    self.tell_health();
                }
            }
            Chunk::Gap(lost) => {
                self.interrupt(lost);
                self.tracker.gap();
                self.tell_health();
            }
            Chunk::SampleRate(rate) => {
                self.detector.set_sample_rate(rate, &mut self.found)?;
                self.tell_found();
                self.tracker.set_sample_rate(rate);
            }
        }
        Ok(())
    }

    /// Ends the open episode, and moves the stream on by `lost`.
    fn interrupt(&mut self, lost: Duration) {
        self.detector.gap(lost, &mut self.found);
        self.tell_found();
    }

    fn set_microphone(&mut self, microphone: Microphone) {
        self.tracker.set_microphone(microphone);
        self.tell_health();
    }

    fn tell_found(&mut self) {
        let mut is_believed = false;
        for event in std::mem::take(&mut self.found) {
            match event {
                DetectorEvent::Score(score) => is_believed = score.believed,
                DetectorEvent::Sound(_) => {}
                DetectorEvent::EpisodeStarted(episode) => {
                    self.has_told_distress = false;
                    self.tell(ListenerEvent::EpisodeStarted(episode));
                }
                DetectorEvent::EpisodeEnded { episode, .. } => {
                    self.tell_distress(&episode);
                    self.tell(ListenerEvent::EpisodeEnded(episode));
                }
            }
        }
        if is_believed && !self.has_told_distress {
            self.detector.open_episode().inspect(|episode| self.tell_distress(episode));
        }
    }

    fn tell_distress(&mut self, episode: &Episode) {
        if episode.believed && !std::mem::replace(&mut self.has_told_distress, true) {
            self.tell(ListenerEvent::Distress(episode.clone()));
        }
    }

    fn tell_health(&mut self) {
        let health = self.tracker.health();
        if std::mem::replace(&mut self.health, health) != health {
            self.tell(ListenerEvent::HealthChanged { health, hears: health.hears() });
        }
    }

    fn tell(&mut self, event: ListenerEvent) {
        self.effects.push(ListenerEffect::Event(event));
    }
}
