use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::tz::{self, TimeZone};

use super::*;
use crate::alerts::{Action, Alert, Settings, Stage};
use crate::clock::Now;
use crate::health::Health;
use crate::monitor::EventKind;
use crate::sync::Signal;
use crate::{Clock, ManualClock, Uid};

const TOPIC_URL: &str = "https://ntfy.example/s3cret-topic";

fn answer(status: u16, retry_after: Option<&str>, body: &str) -> Outcome {
    Outcome::Response { status, retry_after: retry_after.map(str::to_owned), body: body.into() }
}

fn ok(_: &Request) -> Outcome {
    answer(200, None, "")
}

fn down(_: &Request) -> Outcome {
    Outcome::NoResponse { cause: "connection refused".into() }
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

/// An outbox whose host and clock the test plays. No request is made.
struct Post {
    outbox: Outbox,
    clock: Arc<ManualClock>,
    routes: Vec<Route>,
    reports: RefCell<Vec<EventKind>>,
    worker_alive: bool,
}

struct NoJournal;

impl Store for NoJournal {
    fn dequeue(&self, _: Uid, _: String) {}

    fn is_erased(&self, _: Uid) -> bool {
        false
    }

    fn keeps_alerts(&self) -> bool {
        false
    }
}

impl Post {
    fn new(kinds: &[RouteKind]) -> Self {
        Self::with(kinds.iter().map(|&kind| Route::new(kind, TOPIC_URL, Some("tk_s3cret")).unwrap()).collect())
    }

    fn with(routes: Vec<Route>) -> Self {
        let clock = Arc::new(ManualClock::new("2026-06-01T19:04Z".parse().unwrap(), TimeZone::UTC));
        let outbox = Outbox::new(&routes, clock.clone(), NoJournal, (Signal::new().0, Signal::new().0)).unwrap();
        Self { outbox, clock, routes, reports: RefCell::default(), worker_alive: true }
    }

    fn watch(&self, settings: &Settings) {
        self.outbox.configure(Duration::ZERO, Some(&Watch::new(settings, self.now())));
    }

    fn close(&self) {
        let message = Alert::new(&Settings::default(), Stage::SwitchedOff, self.now(), &[]);
        self.outbox.close(&Closing::SwitchedOff(message), GRACE);
    }

    fn push(&self, kind: RouteKind, alert: &Alert) {
        self.routes.iter().filter(|route| route.kind() == kind).for_each(|route| self.outbox.push(&route.key(), alert));
    }

    fn now(&self) -> Now {
        Now { elapsed: self.clock.elapsed(), time: self.clock.now(), offset: tz::offset(2) }
    }

    fn watched() -> Self {
        let post = Self::new(&[RouteKind::Ntfy]);
        post.watch(&Settings::default());
        post
    }

    fn raise(&self, route: RouteKind, stage: Stage) -> Alert {
        let alert = Alert::new(&Settings::default(), stage, self.now(), &[]);
        self.push(route, &alert);
        alert
    }

    /// Plays the server for `seconds`, and returns each request with the second at which it was made.
    fn serve(&self, seconds: u64, server: impl Fn(&Request) -> Outcome) -> Vec<(u64, Request)> {
        let mut requests = Vec::new();
        for _ in 0..seconds {
            if self.worker_alive {
                self.outbox.worker_is_alive(self.now(), self.clock.now(), Health::Listening);
            }
            while let Next::Send(request) = self.outbox.poll() {
                self.outbox.report(request.ticket, &server(&request));
                // The question about the allowance is no message, and goes with every postponement.
                if !request.url.ends_with("/v1/account") {
                    requests.push((self.clock.elapsed().as_secs(), request));
                }
            }
            self.clock.advance(Duration::from_secs(1));
        }
        requests
    }

    fn times(&self, seconds: u64, server: impl Fn(&Request) -> Outcome) -> Vec<u64> {
        self.serve(seconds, server).into_iter().map(|(at, _)| at).collect()
    }

    fn titles(&self, seconds: u64, server: impl Fn(&Request) -> Outcome) -> Vec<String> {
        self.serve(seconds, server)
            .iter()
            .filter_map(|(_, request)| header(request, "X-Title").map(str::to_owned))
            .collect()
    }

    fn reports(&self) -> Vec<EventKind> {
        self.reports.borrow_mut().extend(self.outbox.take_news().0);
        self.reports.borrow().clone()
    }
}

fn delivered(route: RouteKind, alert: Uid) -> EventKind {
    EventKind::Delivered { route, name: route.to_string(), alert }
}

fn abandoned(route: RouteKind, alert: Uid) -> EventKind {
    EventKind::Abandoned { route, name: route.to_string(), alert }
}

#[test]
fn failures_back_off_and_the_alert_arrives_once_marked_late() {
    let post = Post::new(&[RouteKind::Webhook]);
    let alert = post.raise(RouteKind::Webhook, Stage::Sustained);
    assert_eq!(post.times(150, down), [0, 1, 3, 7, 15, 31, 61, 91, 121]);
    let [(151, request)] = &post.serve(600, ok)[..] else { panic!("not sent exactly once") };
    let body: serde_json::Value = serde_json::from_str(&request.body).unwrap();
    assert_eq!((&body["late"], &body["time"]), (&true.into(), &"2026-06-01T21:04:00.000+02:00".into()));
    assert_eq!(body["title"], format!("Late: {}", alert.title));
    assert_eq!(body["message"], format!("From 21:04, 2 min ago. {}", alert.message));
    let route = RouteKind::Webhook;
    let news = |problem: Option<&str>| EventKind::RouteChanged {
        route,
        name: "webhook".into(),
        purpose: Purpose::Alert,
        problem: problem.map(str::to_owned),
    };
    let failing = news(Some("the server cannot be reached (connection refused)"));
    assert_eq!(post.reports(), [failing, news(None), delivered(route, alert.id)]);
}

#[test]
fn lateness_survives_sleep_and_a_clock_set_back() {
    for (passed, shift) in [(0, 600), (600, -7200)] {
        let post = Post::new(&[RouteKind::Ntfy]);
        post.raise(RouteKind::Ntfy, Stage::Calm);
        post.clock.advance(Duration::from_secs(passed));
        post.clock.shift(SignedDuration::from_secs(shift));
        assert!(post.serve(1, ok)[0].1.body.contains("10 min ago"));
    }
}

#[test]
fn retry_after_is_honoured_even_when_a_new_alert_comes() {
    for retry_after in ["90", "Mon, 01 Jun 2026 19:05:30 GMT"] {
        let post = Post::new(&[RouteKind::Webhook]);
        post.raise(RouteKind::Webhook, Stage::Sustained);
        assert_eq!(post.times(10, |_| answer(429, Some(retry_after), "")), [0]);
        post.raise(RouteKind::Webhook, Stage::Ongoing);
        assert_eq!(post.times(200, ok), [90, 90]);
    }
}

#[test]
fn retry_after_on_a_poll_or_the_watchdog_holds_no_alert_back() {
    let post = Post::watched();
    let only_alerts = |request: &Request| match request.purpose {
        Purpose::Alert => ok(request),
        _ => answer(429, Some("3600"), ""),
    };
    post.raise(RouteKind::Ntfy, Stage::Sustained);
    assert_eq!(post.times(10, only_alerts), [0, 0, 0]);
    post.raise(RouteKind::Ntfy, Stage::Ongoing);
    assert_eq!(post.times(3000, only_alerts), [10]);
}

#[test]
fn watchdogs_leave_a_fifth_of_the_allowance_to_alerts_whatever_the_settings() {
    for (host, routes, stopped_after_seconds, used_by_others) in [
        ("told.example", 1, 10.0, 0),
        ("told.example", 3, 900.0, 0),
        ("told.example", 1, 900.0, 150),
        ("ntfy.sh", 2, 10.0, 0),
    ] {
        let route = |number| Route::new(RouteKind::Ntfy, &format!("https://{host}/topic{number}"), None).unwrap();
        let post = Post::with((0..routes).map(route).collect());
        post.clock.shift(SignedDuration::from_mins(5 * 60 - 4));
        post.watch(&Settings { stopped_after_seconds, ..Settings::default() });
        let used = std::cell::Cell::new(used_by_others);
        let requests = post.serve(86_399, |request| match request.method {
            "GET" if host == "ntfy.sh" => answer(502, None, ""),
            "GET" => {
                let account = serde_json::json!({ "limits": { "messages": 250 }, "stats": { "messages_remaining": 250 - used.get() } });
                answer(200, None, &account.to_string())
            }
            _ => (used.set(used.get() + 1), ok(request)).1,
        });
        assert!((175..=203).contains(&used.get()), "{host} with {routes}: {}", used.get());
        // No message goes off while the listener lives, and its owner is told of the longer delay.
        assert!(requests.iter().all(|(_, request)| header(request, "X-Delay").is_some()));
        assert!(matches!(post.reports()[0], EventKind::Rationed { .. }));
    }
}

#[test]
fn rate_limit_without_a_time_backs_off_further() {
    let post = Post::new(&[RouteKind::Webhook]);
    post.raise(RouteKind::Webhook, Stage::Sustained);
    assert_eq!(post.times(200, |_| answer(429, None, "")), [0, 5, 15, 35, 75, 135, 195]);
}

#[test]
fn refused_alert_blocks_no_other_and_is_abandoned_after_a_day() {
    let (post, route) = (Post::new(&[RouteKind::Webhook]), RouteKind::Webhook);
    let (bad, good) = (post.raise(route, Stage::Scream).id, post.raise(route, Stage::Ongoing).id);
    let server = |request: &Request| answer(if request.body.contains("scream") { 400 } else { 204 }, None, "");
    post.serve(10, server);
    assert!(post.reports().contains(&delivered(route, good)));
    post.serve(86_400, server);
    assert_eq!(post.reports().last(), Some(&abandoned(route, bad)));
}

#[test]
fn queue_keeps_only_the_newest_alerts() {
    let (post, route) = (Post::new(&[RouteKind::Webhook]), RouteKind::Webhook);
    let alerts: Vec<Alert> = (0..201).map(|_| post.raise(route, Stage::Sustained)).collect();
    assert_eq!(post.reports(), [abandoned(route, alerts[0].id)]);
    assert_eq!(post.outbox.backlog()[0].alerts, 200);
}

#[test]
fn hanging_request_delays_no_other_and_is_made_again() {
    let post = Post::new(&[RouteKind::Webhook, RouteKind::Ntfy]);
    post.raise(RouteKind::Webhook, Stage::Calm);
    assert!(matches!(post.outbox.poll(), Next::Send(Request { route: RouteKind::Webhook, .. })));
    post.raise(RouteKind::Ntfy, Stage::Calm);
    let routes: Vec<_> = post.serve(99, ok).into_iter().map(|(at, request)| (at, request.route)).collect();
    assert_eq!(routes, [(0, RouteKind::Ntfy), (61, RouteKind::Webhook)]);
}

#[test]
fn only_a_waiting_alert_can_be_acknowledged_and_polling_then_ends() {
    let post = Post::new(&[RouteKind::Ntfy]);
    let alert = post.raise(RouteKind::Ntfy, Stage::Sustained).id;
    let strays = "{\"message\":\"0123456789abcdef\"}\nnot json\n{\"message\":7}\n";
    assert!(post.times(20, |_| answer(200, None, strays)).len() > 3);
    assert_eq!(post.times(600, |_| answer(200, None, &format!("{strays}{{\"message\":\"{alert}\"}}"))).len(), 1);
    let answer = Answer { action: Action::Acknowledge, alert, episode: None, by: Some("ntfy".into()) };
    assert_eq!(post.outbox.take_news().1, [answer]);
}

#[test]
fn day_of_listening_stays_within_the_free_allowance() {
    let requests = Post::watched().serve(86_400, ok);
    assert_eq!(requests.len(), 144);
    assert!(requests.iter().all(|(_, r)| r.url == requests[0].1.url && header(r, "X-Delay") == Some("900s")));
}

#[test]
fn hung_worker_is_not_vouched_for() {
    let mut post = Post::watched();
    post.worker_alive = false;
    assert_eq!(post.times(3600, ok), [0]);
}

#[test]
fn second_phone_is_told_when_the_listener_is_back_in_touch() {
    let post = Post::watched();
    post.serve(1, ok);
    post.serve(1000, down);
    assert_eq!(post.titles(60, ok), [Stage::BackInTouch, Stage::StoppedListening].map(Stage::default_title));
}

#[test]
fn closing_sends_what_waits_and_then_says_switched_off() {
    let post = Post::watched();
    post.serve(1, ok);
    post.raise(RouteKind::Ntfy, Stage::Sustained);
    post.close();
    post.serve(5, down);
    assert_eq!(post.titles(5, ok), [Stage::Sustained, Stage::SwitchedOff].map(Stage::default_title));
    assert_eq!(post.outbox.next_request(), None);
}

#[test]
fn closing_ends_when_the_server_stays_down_or_refuses() {
    for (seconds, outcome) in [(20, Outcome::NoResponse { cause: "down".into() }), (1, answer(403, None, ""))] {
        let post = Post::watched();
        let alert = post.raise(RouteKind::Ntfy, Stage::Sustained);
        post.close();
        post.serve(seconds, |_| outcome.clone());
        assert_eq!(post.outbox.poll(), Next::Done);
        assert!(matches!(post.outbox.backlog()[..], [Backlog { alerts: 1, problem: Some(_), .. }]));
        assert_eq!(post.reports().last(), Some(&abandoned(RouteKind::Ntfy, alert.id)));
    }
}

#[test]
fn interruption_is_tried_at_once_whatever_the_server_asked_before() {
    for refused in [Purpose::Watchdog, Purpose::Alert] {
        let post = Post::watched();
        post.raise(RouteKind::Ntfy, Stage::Sustained);
        post.serve(5, |request| if request.purpose == refused { answer(429, Some("3600"), "") } else { ok(request) });
        let interrupted = Alert::new(&Settings::default(), Stage::Interrupted, post.now(), &[]);
        post.outbox.close(&Closing::Interrupted(interrupted), GRACE);
        assert!(post.outbox.backlog()[0].lacks_interruption);
        assert_eq!(post.titles(3, ok).last(), Some(&Stage::Interrupted.default_title()), "{refused}");
        assert!(!post.outbox.backlog()[0].lacks_interruption);
    }
}

#[test]
fn json_in_a_header_is_ascii_and_means_the_same() {
    let value = serde_json::json!([{ "label": "Bestätigen 👍 \u{7f}\"\n" }]);
    let header = ntfy::ascii_json(&value);
    assert!(header.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{header}");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&header).unwrap(), value);
}

#[test]
fn headers_hold_only_printable_ascii_and_the_token_only_once() {
    let post = Post::new(&[RouteKind::Ntfy]);
    let alert = Alert::new(&Settings::default(), Stage::Sustained, post.now(), &[]);
    post.push(RouteKind::Ntfy, &Alert { title: "😢\r\nX-Email: a@b".into(), ..alert });
    let (_, request) = &post.serve(1, ok)[0];
    assert!(request.headers.iter().all(|(_, value)| value.bytes().all(|byte| (b' '..=b'~').contains(&byte))));
    assert_eq!(request.headers.iter().filter(|(_, value)| value.contains("tk_s3cret")).count(), 1);
    assert_eq!(header(request, "Authorization"), Some("Bearer tk_s3cret"));
    assert!(!format!("{request:?}").contains("s3cret"));
}

#[test]
fn problems_name_the_cause_and_no_secret() {
    let route = Route::new(RouteKind::Ntfy, TOPIC_URL, Some("tk_s3cret\n")).unwrap();
    for (outcome, cause) in [
        (Outcome::NoResponse { cause: format!("timeout at {TOPIC_URL} with tk_s3cret") }, "timeout"),
        (answer(403, None, r#"{"error":"bad tk_s3cret"}"#), "check the token"),
        (answer(429, None, r#"{"error":"daily message quota reached"}"#), "daily message quota"),
        (answer(404, None, ""), "2.16"),
        (answer(301, None, ""), "redirect"),
        (answer(200, None, "<html>Log in</html>"), "web page"),
    ] {
        let problem = route.problem(Purpose::Watchdog, &outcome).unwrap();
        assert!(problem.contains(cause) && !format!("{problem} {route:?}").contains("s3cret"), "{problem}");
    }
}

#[test]
fn unusable_routes_are_refused() {
    let ntfy = |url| Route::new(RouteKind::Ntfy, url, None);
    assert_eq!(ntfy(" https://ntfy.example/s3cret-topic/\n"), ntfy(TOPIC_URL));
    assert!(ntfy(&format!("http://[::1]:8080/base/{}", random_topic().unwrap())).is_ok());
    assert_ne!(random_topic().unwrap(), random_topic().unwrap());
    for (url, error) in [
        ("topic", RouteError::NotHttp),
        ("ftp://ntfy.example/topic", RouteError::NotHttp),
        ("https://ntfy.example/my topic", RouteError::NotHttp),
        ("https://me:pw@ntfy.example/topic", RouteError::Credentials),
        ("https://ntfy.example", RouteError::Topic),
        ("https://ntfy.example/topic?auth=x", RouteError::Topic),
    ] {
        assert_eq!(Route::new(RouteKind::Ntfy, url, None), Err(error), "{url}");
    }
    assert_eq!(Route::new(RouteKind::Webhook, TOPIC_URL, Some("a\r\nb")), Err(RouteError::Token));
}
