//! Every text that a family sees comes from the catalogue. The catalogue is the process's, so this is a binary of its own.

#[path = "../../core/examples/report_simulation/mod.rs"]
mod report_simulation;

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use heedful::alerts::Action;
use heedful::journal::{Journal, Period, Record, Verdict};
use heedful::notify::{Route, RouteKind};
use heedful::report::{PageOptions, Summary};
use heedful::screens::{DayPage, History, Home, IncidentPage, Insights, PresencePage};
use heedful::session::{Device, MicrophoneFact, Setup};
use heedful::text::{Catalogue, set_catalogue, words};
use heedful::{Model, session, synth};
use heedful_tests::{Phone, workspace};

use self::report_simulation::Household;

static CATALOGUE: Mutex<()> = Mutex::new(());

fn with(catalogue: Catalogue) -> std::sync::MutexGuard<'static, ()> {
    let held = CATALOGUE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    set_catalogue(catalogue);
    held
}

/// What stands between quotation marks in a value's debug form.
fn texts(value: &impl std::fmt::Debug) -> Vec<String> {
    let debug = format!("{value:?}").replace("\\u{a0}", " ").replace("\\u{2068}", "").replace("\\u{2069}", "");
    debug.split('"').skip(1).step_by(2).map(str::to_owned).collect()
}

fn assert_all_translated(texts: impl IntoIterator<Item = String>, at_least: usize) {
    let texts = BTreeSet::from_iter(texts);
    let plain: Vec<_> =
        texts.iter().filter(|text| text.contains(|letter: char| letter.is_ascii_alphabetic())).collect();
    assert!(plain.is_empty() && texts.len() >= at_least, "{plain:#?} of {}", texts.len());
}

#[test]
fn pseudo_locale_leaves_no_plain_letter_in_alerts_warnings_buttons_or_the_home_screen() {
    let (_held, mut phone, mut seen) = (with(Catalogue::pseudo()), Phone::new(true), Vec::new());
    let route = |order: u32| {
        let route = Route::new(RouteKind::Ntfy, &format!("https://server.example/{order}"), None).unwrap();
        route.with_order(order).named(&order.to_string()).unwrap()
    };
    phone.session.configure(&Setup { routes: vec![route(1), route(2)], ..Setup::default() }).unwrap();
    let mut look = |phone: &mut Phone| {
        seen.extend(texts(&(&phone.notices, &phone.activity, Home::from(&phone.session.state()))));
    };
    look(&mut phone);
    phone.session.play_demo(&Model::embedded(), session::Source::Microphone).unwrap();
    look(phone.settle().play(&synth::demo_scene()));
    phone.start();
    phone.device = Device { can_notify: false, is_muted: true, battery_percent: Some(4) };
    look(phone.play(&synth::demo_scene()));
    look(phone.play(&synth::background(130.0, 1)));
    phone.session.snooze(Action::SNOOZE).unwrap();
    phone.session.test_alert().unwrap();
    look(phone.play(&synth::background(5.0, 1)));
    look(phone.play(&[0.0; 16_000 * 40]));
    look(phone.pause(5));
    look(phone.report(MicrophoneFact::Silenced).pause(5));
    phone.kill().pause(1000).session.show_warnings();
    look(phone.pause(5));
    for topic in ["1", "2"] {
        for message in phone.server("server.example").messages(topic) {
            seen.extend([message.title.clone(), message.body.clone()].into_iter().chain(message.labels.clone()));
        }
    }
    assert_all_translated(seen, 45);
}

#[test]
fn pseudo_locale_leaves_no_plain_letter_in_the_report_the_history_or_the_insights() {
    let (_held, folder, mut seen) = (with(Catalogue::pseudo()), tempfile::tempdir().unwrap(), Vec::new());
    for days in [0, 1, 7, 60, 400] {
        let mut journal = Journal::open(folder.path().join(days.to_string())).unwrap();
        let planted = Household { appliance_factor: 10.0, phase_factor: 0.4, message_factor: 0.4, ..Household::PLAIN };
        Household { days, ..planted }.simulate(&mut journal).unwrap();
        for incident in journal.latest_incidents(Period::ALL, 1).unwrap() {
            let (tags, today) = (vec!["1".to_owned()], incident.start.local().date());
            let record = Record {
                helped: tags.clone(),
                before: tags.clone(),
                followed: tags.clone(),
                setting: tags.clone(),
                seen_by: tags,
                intensity: Some(2),
                ..Record::default()
            };
            journal.set_record(incident.id, &record).unwrap();
            journal.review(&[incident.id], Some(Verdict::Right)).unwrap();
            journal.set_day_note(today, "2").unwrap();
            let yesterday = [today.yesterday().unwrap(); 2];
            heedful::screens::mark_days(&mut journal, yesterday, Some(heedful::journal::Whereabouts::Away)).unwrap();
            journal
                .add_incident(
                    heedful::Moment { time: incident.start.time + Duration::from_secs(9000), ..incident.start },
                    None,
                    true,
                )
                .unwrap();
            let screens = (
                History::of(&journal, today, 40),
                IncidentPage::of(&journal, today, incident.id),
                Insights::of(&journal, today),
                (DayPage::of(&journal, today), PresencePage::of(&journal)),
            );
            seen.extend(texts(&screens));
        }
        let page = Summary::of(&journal, Period::ALL).unwrap().to_html(&PageOptions { title: None, simulated: true });
        let (head, body) =
            page.split_once("<style>").map(|(head, rest)| (head, rest.split_once("</style>").unwrap().1)).unwrap();
        seen.extend(
            [head, body]
                .iter()
                .flat_map(|html| html.split('<').filter_map(|tag| Some(tag.split_once('>')?.1.to_owned()))),
        );
        for attribute in ["title=\"", "aria-label=\"", "data-name=\""] {
            seen.extend(body.split(attribute).skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()));
        }
    }
    // The household's own words, and an escaped sign.
    let own = ["Ear defenders", "quiet room", "usual", "&lt;"];
    assert_all_translated(seen.into_iter().map(|text| own.iter().fold(text, |text, own| text.replace(own, ""))), 500);
}

#[test]
fn translation_has_its_own_plurals_and_numbers_and_english_fills_its_gaps() {
    let polish = "\u{feff}number-group = .\r\nback = Wstecz { $nothing }\r\ninsights-count = { $count ->\r\n [one] jedno\r\n \
                  [few] { $count } zdarzenia\r\n *[many] { $count } zdarzeń\r\n }\r\n";
    let _held = with(Catalogue::parse("pl", polish).unwrap());
    assert_eq!(
        [1, 22, 1005].map(|count| words("insights-count", Some(count))),
        ["jedno", "22 zdarzenia", "1.005 zdarzeń"]
    );
    assert_eq!([words("cancel", None), words("back", None)], ["Cancel", "Back"]);
    for (language, source, cause) in
        [("pl", "back = a\ncancel b", "line 2"), ("pl", "bakc = a", "bakc"), ("my words", "", "language")]
    {
        assert!(Catalogue::parse(language, source).err().unwrap().to_string().contains(cause));
    }
}

#[test]
fn sources_and_the_catalogue_have_the_same_keys() {
    let mut git = Command::new("git");
    git.args(["ls-files", "--cached", "--others", "--exclude-standard", "*.rs", "*.kt", "*.swift"])
        .current_dir(workspace());
    let files = String::from_utf8(git.output().unwrap().stdout).unwrap();
    let files = files.lines().filter(|file| !file.to_lowercase().contains("test"));
    let source: String = files.filter_map(|file| std::fs::read_to_string(workspace().join(file)).ok()).collect();
    let lines = Catalogue::ENGLISH.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
    let keys: BTreeSet<&str> = lines.map(|line| line.split(' ').next().unwrap()).collect();

    let is_used = |key: &&str| {
        let is_built_on =
            |(end, _)| ["{", "$", "\\("].iter().any(|hole| source.contains(&format!("\"{}-{hole}", &key[..end])));
        source.contains(&format!("\"{key}\"")) || key.match_indices('-').any(is_built_on)
    };
    assert_eq!(keys.iter().copied().filter(|key| !is_used(key)).collect::<Vec<_>>(), [""; 0]);
    let asked = ["say!(\"", "words(\"", "words(key: \""]
        .map(|call| source.split(call).skip(1).map(|rest| rest.split('"').next().unwrap()));
    let unknown = asked.into_iter().flatten().filter(|key| !key.contains(['$', '\\']) && !keys.contains(key));
    assert_eq!(unknown.filter(|&key| key != "key").collect::<Vec<_>>(), [""; 0]);
}
