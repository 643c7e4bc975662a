//! What happens to the listening phone. It knows the truth, whatever the session believes.

use std::collections::BTreeMap;
use std::time::Duration;

use heedful::session::MicrophoneFact;
use heedful::synth;
use heedful_tests::Phone;
use jiff::SignedDuration;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, Signal, signal};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const DAY: u64 = 86_400;
const RATE: usize = 16_000;
/// A trouble begins about this often, whatever others are going on.
const MEAN_SECONDS_BETWEEN: u64 = 1200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    Cry,
    /// The system silences the microphone, and may never say that it is over.
    Call,
    /// The permission is taken away.
    Refusal,
    /// The recorder stops without a word, and none can be opened for a while.
    DeadRecorder,
    /// The recorder gives dither until it is built anew.
    Muted,
    /// It gives zeros for 2.8 s of every 3.
    Chopped,
    /// It gives one buffer again and again.
    Stuck,
    /// It gives bytes that are no samples.
    Garbled,
    /// It gives two channels as one, and so twice as much as it should.
    TooFast,
    Sleep,
    /// The first caregiver's server refuses everything.
    Forbidden,
    /// The listening phone has no network.
    Offline,
    /// The family's own server is down, and comes back without its scheduled messages.
    ServerRestart,
    CaregiversOffline,
    FullDisk,
    /// The process is killed. The system may bring it back to say so, and in the end a person resumes.
    Kill,
    ServiceDestroyed,
    PersonStops,
    LowBattery,
}

impl Trouble {
    pub const ALL: [Self; 19] = {
        use Trouble::*;
        [
            Cry,
            Call,
            Refusal,
            DeadRecorder,
            Muted,
            Chopped,
            Stuck,
            Garbled,
            TooFast,
            Sleep,
            Forbidden,
            Offline,
            ServerRestart,
            CaregiversOffline,
            FullDisk,
            Kill,
            ServiceDestroyed,
            PersonStops,
            LowBattery,
        ]
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Recorder {
    Working,
    Dead,
    Muted,
}

pub struct World {
    pub phone: Phone,
    pub second: u64,
    pub random: ChaCha8Rng,
    /// Sound from the room reached a running monitor in the last second.
    pub hearing: bool,
    pub seconds_heard: u64,
    /// The last second that ended a quarter of a minute without hearing.
    pub last_long_deafness: u64,
    last_heard: u64,
    pub stopped_by_person: bool,
    /// On a full disk, a new process cannot even open the journal to find what an earlier one left.
    pub journal_is_unreadable: bool,
    /// How many times listening has begun.
    pub runs: u32,
    pub counts: BTreeMap<Trouble, u32>,
    /// The process runs, or is asleep.
    alive: bool,
    /// Each trouble that is going on, from when until when.
    active: BTreeMap<Trouble, (u64, u64)>,
    /// Troubles are drawn without putting back, so that a short run meets them all.
    deck: Vec<Trouble>,
    log: Vec<(u64, String)>,
    recorder: Recorder,
    openings: usize,
    hiss: ChaCha8Rng,
    room: Vec<f32>,
    cry: Vec<f32>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        #[allow(unsafe_code)]
        // SAFETY: ignoring a signal runs no code.
        unsafe { signal(Signal::SIGXFSZ, SigHandler::SigIgn) }.unwrap();
        let (second, hearing, seconds_heard, stopped_by_person, runs, counts, active, deck, log) = Default::default();
        Self {
            phone: Phone::new(false),
            second,
            random: ChaCha8Rng::seed_from_u64(seed),
            hearing,
            seconds_heard,
            last_long_deafness: 0,
            last_heard: 0,
            stopped_by_person,
            journal_is_unreadable: false,
            runs,
            counts,
            alive: true,
            active,
            deck,
            log,
            recorder: Recorder::Working,
            openings: 0,
            hiss: ChaCha8Rng::seed_from_u64(seed),
            room: synth::background(60.0, seed),
            cry: synth::cry(20.0, 1),
        }
    }

    pub fn has(&self, trouble: Trouble) -> bool {
        self.active.contains_key(&trouble)
    }

    pub fn is_calm(&self) -> bool {
        self.active.is_empty() && self.hearing
    }

    /// The process can make requests.
    pub fn is_online(&self) -> bool {
        self.alive && !self.has(Trouble::Sleep) && !self.has(Trouble::Offline)
    }

    /// A person starts listening, which fails while the microphone cannot be opened.
    pub fn start(&mut self) {
        self.journal_is_unreadable |= !self.alive && self.has(Trouble::FullDisk);
        self.alive = true;
        if self.phone.start() {
            (self.runs, self.stopped_by_person) = (self.runs + 1, false);
        } else {
            self.phone.session.show_warnings();
        }
    }

    /// Lets a second pass. If the process died with writes that the disk had refused, returns since when it had.
    pub fn step(&mut self, with_new_trouble: bool) -> Option<u64> {
        self.second += 1;
        let (second, mut lost_memory) = (self.second, None);
        let over: Vec<_> = self.active.extract_if(.., |_, (_, until)| *until <= second).collect();
        over.into_iter().for_each(|(trouble, _)| self.end(trouble));
        // A child cries far more often than a phone fails, and sometimes just then.
        let just_began = self.active.values().any(|(since, _)| second < since + 120);
        if with_new_trouble && self.random.random_range(0..if just_began { 600 } else { 7200 }) == 0 {
            self.begin(Trouble::Cry);
        }
        let mean = if self.has(Trouble::Cry) { 120 } else { MEAN_SECONDS_BETWEEN };
        if with_new_trouble && self.random.random_range(0..mean) == 0 && !self.has(Trouble::Sleep) {
            if self.deck.is_empty() {
                self.deck = Trouble::ALL.to_vec();
                self.deck.shuffle(&mut self.random);
            }
            let trouble = self.deck.pop().unwrap();
            lost_memory = self.active.get(&Trouble::FullDisk).filter(|_| trouble == Trouble::Kill).map(|full| full.0);
            self.begin(trouble);
        }
        self.apply();
        self.hearing = self.pass_time();
        self.seconds_heard += u64::from(self.hearing);
        match self.hearing {
            true => self.last_heard = second,
            false if second >= self.last_heard + 15 => self.last_long_deafness = second,
            false => {}
        }
        lost_memory
    }

    /// What has happened lately.
    pub fn history(&self) -> String {
        self.log[self.log.len().saturating_sub(40)..].iter().map(|(at, text)| format!("{at} s: {text}\n")).collect()
    }

    pub fn note(&mut self, text: String) {
        self.log.push((self.second, text));
    }

    fn begin(&mut self, trouble: Trouble) {
        let length = match trouble {
            Trouble::Cry => self.random.random_range(5..150),
            // Now and then an outage outlasts the day for which alerts are kept.
            Trouble::Offline if self.counts.get(&trouble).is_some_and(|count| count % 100 == 50) => DAY + 7200,
            // From 5 s to an hour and a half, with short ones as likely as long ones.
            _ => (5.0 * 1000_f64.powf(self.random.random())) as u64,
        };
        if self.has(trouble) {
            return;
        }
        self.active.insert(trouble, (self.second, self.second + length));
        *self.counts.entry(trouble).or_default() += 1;
        self.note(format!("{trouble:?} begins"));
        self.apply();
        match trouble {
            Trouble::Call => drop(self.phone.report(MicrophoneFact::Silenced)),
            Trouble::Refusal => drop(self.phone.report(MicrophoneFact::Lost)),
            Trouble::DeadRecorder => self.recorder = Recorder::Dead,
            Trouble::Muted => self.recorder = Recorder::Muted,
            Trouble::Kill => {
                set_disk_full(false);
                self.phone.kill();
                self.journal_is_unreadable = self.has(Trouble::FullDisk);
                self.apply();
                self.alive = self.random.random();
                if self.alive {
                    self.phone.session.show_warnings();
                }
            }
            Trouble::ServiceDestroyed => self.phone.session.interrupt("its service was stopped"),
            Trouble::PersonStops if self.alive => {
                self.phone.session.stop();
                self.stopped_by_person = true;
            }
            _ => {}
        }
    }

    fn end(&mut self, trouble: Trouble) {
        self.note(format!("{trouble:?} ends"));
        self.apply();
        match trouble {
            Trouble::Call if self.random.random() && !self.has(Trouble::Sleep) => {
                self.phone.report(MicrophoneFact::Unsilenced);
            }
            Trouble::ServerRestart => {
                let now = self.phone.now();
                self.phone.server(crate::caregiver::OWN_HOST).restart(now);
            }
            // The journal's thread tries again after a second of real time.
            Trouble::FullDisk => {
                std::thread::sleep(Duration::from_millis(1300));
                self.journal_is_unreadable = false;
            }
            _ => {}
        }
    }

    /// Makes the phone and its surroundings as the present troubles say.
    fn apply(&mut self) {
        let refusals =
            [(Trouble::Refusal, MicrophoneFact::Denied), (Trouble::DeadRecorder, MicrophoneFact::Unavailable)];
        self.phone.refusal = refusals.into_iter().find(|(trouble, _)| self.has(*trouble)).map(|(_, fact)| fact);
        self.phone.offline = self.has(Trouble::Offline);
        self.phone.device.battery_percent = self.has(Trouble::LowBattery).then_some(15);
        self.phone.server(crate::caregiver::OWN_HOST).down = self.has(Trouble::ServerRestart);
        self.phone.server(crate::caregiver::PUBLIC_HOST).refusal = self.has(Trouble::Forbidden).then_some((403, None));
        set_disk_full(self.has(Trouble::FullDisk));
    }

    fn pass_time(&mut self) -> bool {
        if self.has(Trouble::Sleep) {
            self.phone.clock.shift(SignedDuration::from_secs(1));
            return false;
        }
        let nobody_resumes =
            [Trouble::Kill, Trouble::ServiceDestroyed, Trouble::PersonStops].iter().any(|t| self.has(*t));
        if !nobody_resumes && self.second.is_multiple_of(20) && !self.phone.session.state().is_listening() {
            self.start();
        }
        if std::mem::replace(&mut self.openings, self.phone.openings.len()) != self.phone.openings.len() {
            self.recorder = if self.has(Trouble::Muted) { Recorder::Muted } else { Recorder::Working };
        }
        let sound = if self.has(Trouble::Cry) { &self.cry } else { &self.room };
        let sound = &sound[self.second as usize * RATE % sound.len()..][..RATE];
        let mut noise =
            |steps: i32| (0..RATE).map(|_| self.hiss.random_range(-steps..=steps) as f32 / 32_768.0).collect();
        let has = |trouble| self.active.contains_key(&trouble);
        let spoiled: Option<Vec<f32>> = match self.recorder {
            Recorder::Dead => Some(Vec::new()),
            _ if has(Trouble::Call) => Some(vec![0.0; RATE]),
            Recorder::Muted => Some(noise(2)),
            _ if has(Trouble::Garbled) => Some(noise(32_000)),
            _ if has(Trouble::Stuck) => Some(self.room[..1000].repeat(RATE / 1000)),
            _ if has(Trouble::Chopped) => {
                let kept = if self.second.is_multiple_of(3) { RATE / 5 } else { 0 };
                Some([&sound[..kept], &vec![0.0; RATE - kept]].concat())
            }
            _ if has(Trouble::TooFast) => Some(sound.iter().flat_map(|&sample| [sample; 2]).collect()),
            Recorder::Working => None,
        };
        let hearing = self.phone.sink.is_some() && spoiled.is_none();
        self.phone.tick(Duration::from_secs(1), spoiled.as_deref().unwrap_or(sound));
        hearing
    }
}

impl Drop for World {
    fn drop(&mut self) {
        set_disk_full(false);
    }
}

fn set_disk_full(full: bool) {
    let (_, most) = getrlimit(Resource::RLIMIT_FSIZE).unwrap();
    setrlimit(Resource::RLIMIT_FSIZE, if full { 0 } else { most }, most).unwrap();
}
