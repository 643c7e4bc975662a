//! What a caregiver learns, from their phone alone, and whether that was in time.

use std::fmt;
use std::time::Duration;

use heedful::alerts::{Alert, AlertKind, Stage};
use heedful::notify::{Route, RouteKind};
use heedful::session::Setup;
use heedful_tests::{Message, Subscriber};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::world::{Trouble, World};

/// It allows 250 messages a day, as ntfy.sh does.
pub const PUBLIC_HOST: &str = "public.example";
pub const OWN_HOST: &str = "own.example";
/// The stated time while the listener can reach the server: 30 s of deafness, the seconds that it takes to be sure of
/// that, and the longest wait between two tries.
pub const IN_TOUCH_SECONDS: u64 = 65;
/// The stated time otherwise: the default delay of the "stopped listening" message.
const OUT_OF_TOUCH_SECONDS: u64 = 900;
/// The message is posted again this often, so a restarted server is without it for at most as long.
const POSTPONEMENT_SECONDS: u64 = 600;
const TURN_SECONDS: u64 = 120;
/// A caregiver who cannot be reached loses their turn within this time.
pub const SKIPPED_SECONDS: u64 = 25;

pub struct Caregiver {
    pub name: &'static str,
    host: &'static str,
    topic: &'static str,
    order: u32,
    app: Subscriber,
    stated_seconds: u64,
    /// Since when the listener has been able to reach this server, or not to.
    pub in_touch_since: Option<u64>,
    out_of_touch_since: u64,
    /// Seconds for which the present run has yet to be in touch before the server can know of it.
    unknown_for: u64,
    run: u32,
    reachable_since: Option<u64>,
    /// The last second in which the listener heard, and for how long it has been hearing.
    last_heard: u64,
    heard_for: u64,
    /// Their phone has rung to say that nothing is heard, and has not shown the opposite since.
    believes_deaf: bool,
    /// It has rung so since the listener last heard for a while.
    was_told: bool,
    heartbeat_due: Option<u64>,
    presses: Vec<(u64, String)>,
    /// How many times they had to be told, and the longest that it took, in touch and out of touch.
    tellings: [(u32, u64); 2],
    waiting: Option<(usize, u64)>,
}

impl Caregiver {
    /// A parent on the public server, a second on the family's own, and a hub's webhook.
    pub fn all(world: &mut World) -> Vec<Self> {
        let all = [
            ("First", PUBLIC_HOST, "first", 10),
            ("Second", OWN_HOST, "second", 20),
            ("Hub", "hub.example", "hook", 1),
        ];
        let routes = all.map(|(name, host, topic, order)| {
            let kind = if topic == "hook" { RouteKind::Webhook } else { RouteKind::Ntfy };
            world.phone.server(host);
            let route = Route::new(kind, &format!("https://{host}/{topic}"), None).unwrap();
            route.named(name).unwrap().with_order(order).with_heartbeat(true)
        });
        world.phone.server(PUBLIC_HOST).daily_limit = Some(250);
        world.phone.session.configure(&Setup { routes: routes.into(), ..Setup::default() }).unwrap();
        let caregiver = |(name, host, topic, order)| Self {
            name,
            host,
            topic,
            order,
            app: Subscriber::default(),
            stated_seconds: OUT_OF_TOUCH_SECONDS,
            in_touch_since: None,
            out_of_touch_since: 0,
            unknown_for: 0,
            run: 0,
            reachable_since: None,
            last_heard: 0,
            heard_for: 0,
            believes_deaf: false,
            was_told: false,
            heartbeat_due: None,
            presses: Vec::new(),
            tellings: Default::default(),
            waiting: None,
        };
        all.map(caregiver).into()
    }

    pub fn is_owed(&self, alert: &Alert) -> bool {
        self.order <= 10 || alert.kind != AlertKind::Calm
    }

    /// How long `alert` waits for the caregivers before this one.
    pub fn waits_for(&self, alert: &Alert) -> u64 {
        if alert.kind.is_about_protest() { TURN_SECONDS * u64::from(self.order > 10) } else { 0 }
    }

    pub fn server_has(&self, world: &World, alert: &Alert) -> bool {
        let id = alert.id.to_string();
        world.phone.servers[self.host].messages(self.topic).any(|message| message.id == id)
    }

    /// The listener has stated another time. It says so again once that has changed by half.
    pub fn ration(&mut self, stopped_after: Duration) {
        self.stated_seconds = match stopped_after.as_secs() {
            ..=OUT_OF_TOUCH_SECONDS => OUT_OF_TOUCH_SECONDS,
            seconds => seconds * 3 / 2,
        };
    }

    pub fn was_put_to_the_test(&self) -> bool {
        self.tellings.iter().all(|(count, _)| *count > 0)
    }

    /// A new run begins with the default time, and the server does not know of it yet.
    pub fn notice_new_run(&mut self, world: &World) {
        if std::mem::replace(&mut self.run, world.runs) != world.runs {
            (self.unknown_for, self.stated_seconds) = (self.unknown_for.max(IN_TOUCH_SECONDS), OUT_OF_TOUCH_SECONDS);
        }
    }

    /// Lives through the last second. Returns a fault if they should have been told by now.
    pub fn step(&mut self, world: &mut World) -> Option<String> {
        let (now, server_is_up) = (world.second, !world.phone.servers[self.host].down);
        let is_let_in = world.phone.servers[self.host].refusal.is_none();
        let in_touch = world.is_online() && server_is_up && is_let_in;
        let reachable = server_is_up && (self.topic == "hook" || !world.has(Trouble::CaregiversOffline));
        self.in_touch_since = in_touch.then(|| self.in_touch_since.unwrap_or(now));
        self.reachable_since = reachable.then(|| self.reachable_since.unwrap_or(now));
        if !server_is_up {
            self.unknown_for = POSTPONEMENT_SECONDS + 5;
        } else if in_touch {
            let listening = world.phone.sink.is_some() || world.phone.session.state().is_listening();
            (self.out_of_touch_since, self.unknown_for) = (now, self.unknown_for.saturating_sub(listening.into()));
        }
        self.read_messages(world, reachable);
        self.check(world)
    }

    fn read_messages(&mut self, world: &mut World, reachable: bool) {
        let (second, now) = (world.second, world.phone.now());
        if !reachable {
            return self.app.disconnect();
        }
        for (message, rang) in self.app.look(&world.phone.servers[self.host], self.topic, now) {
            if message.title != "heartbeat" {
                world.note(format!("{} gets {:?}; rang: {rang}", self.name, message.title));
            }
            self.read(&message, rang, second);
            if let Some(button) = message.buttons.choose(&mut world.random).filter(|_| rang && world.random.random()) {
                self.presses.push((second + world.random.random_range(5..200), button.clone()));
            }
        }
        if self.heartbeat_due.take_if(|due| *due <= second).is_some() {
            (self.believes_deaf, self.was_told) = (true, true);
        }
        let server = world.phone.server(self.host);
        self.presses
            .extract_if(.., |(at, _)| *at <= second)
            .for_each(|(_, button)| server.press(self.topic, &button, now));
        if second.is_multiple_of(3600) {
            server.prune(now);
        }
    }

    fn read(&mut self, message: &Message, rang: bool, second: u64) {
        let says = |stages: &[Stage]| {
            let begins = |stage: &Stage| stage.default_title().split('{').next().unwrap().to_owned();
            stages.iter().any(|stage| message.title.trim_start_matches("Late: ").starts_with(&begins(stage)))
        };
        if message.title == "heartbeat" {
            let body: serde_json::Value = serde_json::from_str(&message.body).unwrap();
            self.heartbeat_due = Some(second + body["next_within_seconds"].as_u64().unwrap());
            self.believes_deaf &= body["health"] != "listening";
        } else if rang && says(&[Stage::Deaf, Stage::Paused, Stage::Interrupted, Stage::StoppedListening]) {
            // A pause is told of when it is over.
            (self.believes_deaf, self.was_told) = (!says(&[Stage::Paused]), true);
        } else if says(&[Stage::HearingAgain, Stage::BackInTouch]) {
            self.believes_deaf = false;
        }
    }

    fn check(&mut self, world: &World) -> Option<String> {
        let now = world.second;
        if world.hearing || world.stopped_by_person {
            (self.last_heard, self.heard_for, self.waiting) = (now, self.heard_for + 1, None);
            // As for the listener, deafness that comes back within ten seconds is the same deafness.
            self.was_told &= self.heard_for <= 12;
            return None;
        }
        self.heard_for = 0;
        if self.was_told || self.believes_deaf {
            if let Some((way, waited)) = self.waiting.take() {
                self.tellings[way] = (self.tellings[way].0 + 1, self.tellings[way].1.max(waited + 1));
            }
            return None;
        }
        let (way, since, limit) = match self.in_touch_since {
            Some(since) => (0, since, IN_TOUCH_SECONDS),
            None if self.unknown_for > 0 => return None,
            None => (1, self.out_of_touch_since, self.stated_seconds),
        };
        let waited = now - since.max(self.last_heard).max(self.reachable_since?);
        self.waiting = Some((way, waited));
        self.was_told = waited > limit;
        self.was_told.then(|| format!("{now} s: {} has not been told after {waited} s", self.name))
    }
}

impl fmt::Display for Caregiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [(direct, slowest), (indirect, latest)] = self.tellings;
        let name = self.name;
        write!(f, "{name} was told {direct} times by the listener, within {slowest} s, ")?;
        write!(f, "and {indirect} times by its silence, within {latest} s.")
    }
}
