//! Feeds a fuzzer's bytes to the parser that `PARSER` names. It must refuse them, or give something that can be used.

#![no_main]

mod server;
mod transfer;
// The command is no library, so its parser is compiled in here.
#[path = "../../tools/cli/src/journal/time.rs"]
mod typed;

use std::path::Path;
use std::sync::LazyLock;

use heedful::alerts::Settings;
use heedful::notify::{Outcome, Purpose, Route, RouteKind};
use heedful::session::{Setup, Storage};
use heedful::text::Catalogue;
use heedful::{Detector, DetectorEvent, Model, Moment, Profile, Sensitivity, Uid, synth};
use heedful_lab::annotations::Annotations;
use heedful_lab::corpus::Corpus;
use heedful_lab::sheet::TextFile;
use heedful_lab::study::{Saved, Source};
use heedful_lab::train::Recipe;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
static PARSER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PARSER").unwrap_or_default().as_str() {
    "annotations" => annotations,
    "catalogue" => |bytes| drop(Catalogue::parse("en", &String::from_utf8_lossy(bytes))),
    "classifier" => |bytes| drop(text(bytes).map(|file| Saved::parse(&file).map(|it| it.place(&Default::default())))),
    "manifest" => manifest,
    "model" => model,
    "pipe" => |bytes| drop(heedful::session::Pipe::open(bytes, 16_000)),
    "profile" => profile,
    "recipe" => |bytes| drop(Recipe::default().with_changes(&String::from_utf8_lossy(bytes)).map(|it| it.validate())),
    "route" => route,
    "server" => server::respond,
    "settings" => settings,
    "setup" => setup,
    "study" => study,
    "time" => time,
    "transfer" => transfer::import,
    other => panic!("PARSER is {other:?}, but it must name a folder in fuzz/seeds"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));

fn text(bytes: &[u8]) -> Option<TextFile> {
    TextFile::decode(Path::new("file"), bytes).ok()
}

fn annotations(bytes: &[u8]) {
    let Ok(annotations) = Annotations::parse(Path::new("file"), bytes, Path::new("visit.wav")) else { return };
    for interval in annotations.tiers.iter().flat_map(|tier| annotations.intervals(tier).unwrap_or_default()) {
        assert!(interval.seconds.start.is_finite() && interval.seconds.end.is_finite());
        assert!(interval.seconds.start <= interval.seconds.end);
    }
}

fn manifest(bytes: &[u8]) {
    std::fs::write(FOLDER.path().join("manifest.csv"), bytes).unwrap();
    let _ = Corpus::open(FOLDER.path());
}

/// As a table of features, so that no path that the fuzzer makes up is opened.
fn study(bytes: &[u8]) {
    let source = Source { is_feature_table: true, covariates: vec!["age".into()], ..Source::default() };
    let _ = text(bytes).map(|file| source.parse(file, &()));
}

fn settings(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (Setup::from_toml(&text), text.parse::<Uid>());
    if let Ok(settings) = Settings::from_toml(&text) {
        assert_eq!(Settings::from_toml(&settings.to_toml()).unwrap(), settings);
    }
}

fn setup(bytes: &[u8]) {
    std::fs::write(FOLDER.path().join("setup.json"), bytes).unwrap();
    let _ = Storage::in_folder(FOLDER.path()).saved_setup();
}

/// An address, and from the second line on its server's refusal. Nothing is sent.
fn route(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (url, body) = text.split_once('\n').unwrap_or((&text, ""));
    for route in [RouteKind::Ntfy, RouteKind::Webhook].into_iter().filter_map(|kind| Route::new(kind, url, None).ok()) {
        assert_eq!(Route::new(route.kind(), route.url(), None).unwrap().url(), route.url());
        let refusal = Outcome::Response { status: 403, retry_after: None, body: body.into() };
        assert!(route.problem(Purpose::Alert, &refusal).is_some());
    }
}

fn time(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let near = Moment { time: jiff::Timestamp::UNIX_EPOCH, utc_offset_seconds: 3600 };
    let _ = typed::parse_past_time(&text).map(|time| Moment::from(&time).to_string());
    let _ = (typed::parse_time_near(&text, near), typed::parse_day(&text), typed::parse_duration(&text));
    assert!(heedful_lab::clock::parse_clock(&text).into_iter().all(f64::is_finite));
}

/// The bytes are the header of a file that has the default model's weights.
fn model(header: &[u8]) {
    let whole = include_bytes!("../../core/models/default.safetensors");
    let weights = &whole[8 + u64::from_le_bytes(*whole.first_chunk().unwrap()) as usize..];
    if let Ok(model) = Model::from_bytes(&[&(header.len() as u64).to_le_bytes(), header, weights].concat()) {
        assert_scores_are_sound(Detector::new(&model, Sensitivity::Medium, 16_000).unwrap());
    }
}

fn profile(bytes: &[u8]) {
    let (path, model) = (FOLDER.path().join("profile.json"), Model::embedded());
    std::fs::write(&path, bytes).unwrap();
    let Ok(profile) = Profile::open(path, &model) else { return };
    assert!(profile.lessons().iter().all(|lesson| !lesson.to_string().is_empty()));
    let mut detector = Detector::new(&model, Sensitivity::Medium, 16_000).unwrap();
    detector.set_profile(&profile).unwrap();
    assert_scores_are_sound(detector);
}

fn assert_scores_are_sound(mut detector: Detector) {
    static CRY: LazyLock<Vec<f32>> = LazyLock::new(|| synth::cry(0.5, 1));
    let mut events = Vec::new();
    detector.push(&CRY, &mut events).unwrap();
    assert!(events.iter().all(|event| !matches!(event, DetectorEvent::Score(s) if !(0.0..=1.0).contains(&s.score))));
}
