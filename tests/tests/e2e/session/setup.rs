//! The saved setup, and the settings file.

use std::fs;

use heedful::alerts::{Settings, Stage};
use heedful::notify::{Route, RouteKind};
use heedful::session::{SessionError, Setup, Topic};
use heedful_tests::Phone;

use super::{listening, route};

fn loaded(text: &str) -> Result<Setup, String> {
    let phone = Phone::new(false);
    fs::write(phone.file("setup.json"), text).unwrap();
    phone.session.setup().map_err(|error| error.to_string())
}

#[test]
fn setup_comes_back_as_saved_and_a_refused_one_leaves_it() {
    let mut phone = Phone::new(false);
    let routes = vec![
        route("first").named("Zoë's dad").unwrap(),
        route("second").with_order(7),
        route("hook").with_heartbeat(true),
    ];
    let mut setup = Setup { routes, stays_with_child: true, ..Setup::default() };
    setup.settings.messages.insert(Stage::Scream, "\"Ear\" defenders\n🎧".into());
    phone.session.configure(&setup).unwrap();
    let same_name = ["first", "second"].map(|topic| route(topic).named("Dad").unwrap());
    for (routes, cause) in
        [(vec![], "needs a route"), (vec![route("first"); 2], "same URL"), (same_name.into(), "differ")]
    {
        let error = phone.session.configure(&Setup { routes, ..setup.clone() }).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(phone.file("setup.json")).unwrap()) & 0o777, 0o600);
    assert_eq!(phone.kill().session.setup().unwrap(), setup);
}

#[test]
fn settings_apply_while_listening_and_routes_wait_for_a_stop() {
    let mut phone = listening(Setup::default());
    let settings = Settings { messages: [(Stage::Test, "Our words 🎧".into())].into(), ..Settings::default() };
    phone.session.configure(&Setup { settings, ..Setup::default() }).unwrap();
    phone.session.test_alert().unwrap();
    assert_eq!(phone.settle().notices[&Topic::Test].text, "Our words 🎧");
    let refused = phone.session.configure(&Setup { routes: vec![route("first")], ..Setup::default() });
    assert!(matches!(refused, Err(SessionError::Listening)));
}

#[test]
fn earlier_formats_stay_readable() {
    let text = r#"{"version": 1, "stays_with_child": true, "keeps_journal": true, "native_capture": false,
        "ntfy": {"url": "https://server.example/first", "token": "tk_s3cret"},
        "webhook": {"url": "https://server.example/hook", "token": "tk_s3cret"},
        "settings": {"scream_confidence": 0.9, "scream_level_dbfs": -22.0}}"#;
    let expected = Setup { routes: vec![route("first"), route("hook")], stays_with_child: true, ..Setup::default() };
    assert_eq!(loaded(text).unwrap(), expected);
    assert_eq!(loaded(&text.replace("\"version\": 1", "\"version\": 2")).unwrap(), expected);
}

#[test]
fn newer_or_damaged_file_is_refused_without_quoting_it() {
    for (text, cause) in [(r#"{"version": 4}"#, "newer"), (r#"{"version": "s3cret"}"#, "damaged")] {
        let error = loaded(text).unwrap_err();
        assert!(error.contains(cause) && !error.contains("s3cret"), "{error}");
    }
}

#[test]
fn settings_file_orders_phones_as_written_and_tells_webhooks_at_once() {
    let text = "\u{feff}name = 'Maya'\r\n[[routes]]\r\nname = 'Mum'\r\nntfy = 'https://a.example/one'\r\n\
                [[routes]]\r\nwebhook = 'https://b.example/'\r\nheartbeat = true\r\n[[routes]]\r\nntfy = 'https://c.example/two'\r\n\
                [[routes]]\r\nntfy = 'https://a.example/three'\r\norder = 1\r\n";
    let mut setup = Setup::from_toml(text).unwrap();
    assert_eq!(setup.routes.iter().map(Route::order).collect::<Vec<_>>(), [1, 1, 2, 1]);
    assert_eq!(Route::names(&setup.routes).unwrap(), ["Mum", "webhook", "ntfy 2", "ntfy 3"]);
    setup.give_token(RouteKind::Ntfy, "tk").unwrap();
    assert_eq!(setup.routes.iter().map(Route::token).collect::<Vec<_>>(), [Some("tk"), None, None, Some("tk")]);
}

#[test]
fn bad_settings_file_is_refused_by_name_and_without_its_secrets() {
    for (text, cause) in [
        ("[[routes]]\nntfy = https://a.example/s3cret", "line 2"),
        ("[[routes]]\nhttps://a.example/s3cret?a=b", "line 2"),
        ("[[routes]]\nntfy = 'a.example/s3cret'", "number 1`: the URL must begin"),
        ("[[routes]]\nurl = 'https://a.example/s3cret'", "ntfy or webhook"),
        ("[[routes]]\norder = 's3cret'", "a whole number"),
        ("[[routes]]\nname = 'Mum'", "either `ntfy` or `webhook`"),
        ("routes = 'https://a.example/s3cret'", "[[routes]]"),
        ("routes = ['https://a.example/s3cret']", "number 1"),
    ] {
        let error = Setup::from_toml(text).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("s3cret"), "{text}: {error}");
    }
}
