//! `Listener`, in simulated time.

use std::time::Duration;

use heedful::health::Health;
use heedful::session::{AudioSink, Listener, ListenerEffect, ListenerEvent, MicrophoneFact, Source};
use heedful::{Model, Sensitivity};

use super::room;
use crate::listen::harness::{detect, episodes, scene};

struct Shell {
    listener: Listener,
    now: Duration,
    sink: Option<AudioSink>,
    variants: Vec<u32>,
    events: Vec<ListenerEvent>,
    is_finished: bool,
}

impl Shell {
    fn new(source: Source) -> Self {
        let listener = Listener::new(&Model::embedded(), Sensitivity::Medium, source).unwrap();
        let (now, sink, variants, events, is_finished) = Default::default();
        let mut shell = Self { listener, now, sink, variants, events, is_finished };
        shell.tick(Duration::ZERO);
        shell
    }

    fn tick(&mut self, length: Duration) -> &mut Self {
        self.now += length;
        for effect in self.listener.poll(self.now).unwrap() {
            match effect {
                ListenerEffect::OpenMicrophone { sink, variant } => {
                    sink.report(MicrophoneFact::Opened);
                    assert!(self.sink.replace(sink).is_none(), "a second microphone was opened");
                    self.variants.push(variant);
                }
                ListenerEffect::CloseMicrophone => self.sink = None,
                ListenerEffect::Event(event) => self.events.push(event),
                ListenerEffect::Finished => self.is_finished = true,
            }
        }
        self
    }

    fn play(&mut self, audio: &[f32]) -> &mut Self {
        audio.chunks(3200).fold(self, |shell, chunk| {
            shell.sink.iter().for_each(|sink| sink.write(chunk));
            shell.tick(Duration::from_secs(chunk.len() as u64) / 16_000)
        })
    }

    fn pause(&mut self, seconds: u32) -> &mut Self {
        (0..5 * seconds).fold(self, |shell, _| shell.tick(Duration::from_millis(200)))
    }

    fn report(&mut self, fact: MicrophoneFact) -> &mut Self {
        self.sink.as_ref().unwrap().report(fact);
        self.tick(Duration::ZERO)
    }

    fn health(&self) -> Vec<Health> {
        self.events
            .iter()
            .filter_map(|it| if let ListenerEvent::HealthChanged { health, .. } = it { Some(*health) } else { None })
            .collect()
    }
}

#[test]
fn recording_gives_the_detectors_episodes_and_distress_once_before_each_ends() {
    let (mut shell, audio) = (Shell::new(Source::Recording), [scene(6.0), scene(6.0)[..11 * 16_000].into()].concat());
    assert!(!shell.play(&audio).pause(5).is_finished && shell.report(MicrophoneFact::Ended).is_finished);
    assert_eq!((shell.health(), shell.sink.is_none()), (vec![Health::Listening], true));
    let expected = episodes(detect(&audio));
    assert_eq!((expected.len(), shell.events.len()), (2, 7), "{:#?}", shell.events);
    for (events, expected) in shell.events[1..].chunks(3).zip(expected) {
        let [ListenerEvent::EpisodeStarted(_), ListenerEvent::Distress(early), ListenerEvent::EpisodeEnded(whole)] =
            events
        else {
            panic!("{events:#?}")
        };
        assert_eq!((whole.start, whole.end), (expected.start, expected.end));
        assert!(early.believed && early.end < whole.end);
    }
}

#[test]
fn microphone_that_is_lost_or_stalls_is_reported_and_opened_again() {
    let mut shell = Shell::new(Source::Microphone);
    shell.play(&room(6)).report(MicrophoneFact::Lost).play(&room(7));
    assert_eq!(shell.health(), [Health::Listening, Health::MicrophoneLost, Health::Listening]);
    let resumed = shell.pause(4).now;
    assert_eq!(shell.play(&scene(4.0)).health()[3..], [Health::Stalled, Health::Listening]);
    assert_eq!(shell.variants, [0; 3]);
    let Some(ListenerEvent::EpisodeEnded(episode)) = shell.events.last() else { panic!("{:#?}", shell.events) };
    assert!(episode.start.abs_diff(resumed + Duration::from_secs(6)) < Duration::from_secs(1), "{:?}", episode.start);
}

#[test]
fn frozen_process_is_no_stall_and_a_source_that_only_gives_silence_is_replaced() {
    let mut shell = Shell::new(Source::Microphone);
    assert_eq!(shell.play(&room(2)).tick(Duration::from_secs(30)).play(&room(1)).health(), [Health::Listening]);
    let mut shell = Shell::new(Source::Microphone);
    assert_eq!(shell.play(&[0.0; 7 * 16_000]).health(), [Health::DigitalSilence]);
    assert_eq!(shell.variants, [0, 1]);
}

#[test]
fn dropping_it_frees_a_recording_that_waits_for_room() {
    let mut shell = Shell::new(Source::Recording);
    let sink = shell.sink.take().unwrap();
    let player = std::thread::spawn(move || {
        sink.write(&room(60));
        sink.is_open()
    });
    shell.listener.wait();
    drop(shell);
    assert!(!player.join().unwrap());
}
