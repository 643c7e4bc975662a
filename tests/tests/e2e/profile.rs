//! Learning on the device, with real sound: through the command, a running monitor and the journal.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use heedful::journal::{Journal, Period, Verdict};
use heedful::monitor::{EventKind, MEMORY, Monitor, MonitorError, Options};
use heedful::profile::{ProfileError, Sound};
use heedful::ring::{Format, Pace, Writer};
use heedful::{Detector, DetectorEvent, Model, Profile, Sensitivity, synth};
use heedful_lab::corpus::{Clip, Condition, Corpus, Split};
use heedful_lab::evaluate::at_threshold;
use heedful_lab::profile::bench::Bench;
use heedful_lab::profile::hear_samples;
use heedful_tests::corpus;
use serde_json::json;

use crate::listen::harness::{Folder, Listener, command, eventually, on_stdin, scene};

/// Cats, dogs and laughter, and the default network with no decision, and a threshold so low that they are mistaken for protest.
struct LookAlike {
    model: Model,
    files: Vec<String>,
    audio: Vec<f32>,
}

fn look_alike() -> &'static LookAlike {
    static MADE: LazyLock<LookAlike> = LazyLock::new(|| {
        let (corpus, mut parts) = (Corpus::open(&corpus()).unwrap(), Model::embedded().parts().clone());
        parts.rule.decision = None;
        let embedded = Model::from_parts(&parts).unwrap();
        let mut clips = corpus.split(Split::Dev).unwrap();
        clips.retain(|clip| ["cat", "dog", "laugh"].contains(&clip.label.as_str()));
        let threshold = Bench::new(&embedded, &corpus, &clips).unwrap().threshold_for(None).unwrap();
        parts.rule = at_threshold(parts.rule, threshold);
        parts.rule.sustain_margin = 0.5;
        let model = Model::from_parts(&parts).unwrap();
        let padded = |clip: &Clip| [corpus.audio(clip).unwrap(), synth::background(3.0, 1)].concat();
        let alarms = |model: &Model, clip: &Clip| episodes(&Profile::new(model), &padded(clip)) > 0;
        let mistaken = clips.into_iter().filter(|clip| alarms(&model, clip) && !alarms(&embedded, clip));
        let clips: Vec<&Clip> = mistaken.take(8).collect();
        let files = clips.iter().map(|clip| corpus.folder.join(&clip.path).to_str().unwrap().to_owned()).collect();
        LookAlike { audio: clips.into_iter().flat_map(padded).collect(), files, model }
    });
    &MADE
}

fn episodes(profile: &Profile, audio: &[f32]) -> usize {
    let (mut detector, mut events) = (Detector::new(profile.model(), Sensitivity::Medium, 16_000).unwrap(), Vec::new());
    detector.set_profile(profile).unwrap();
    detector.push(audio, &mut events).unwrap();
    detector.finish(&mut events);
    events.into_iter().filter_map(DetectorEvent::into_ended).count()
}

/// A monitor with `profile.json` and `journal.db` in a folder.
struct Live(Monitor, Writer);

impl Live {
    fn start(model: &Model, folder: &Folder) -> Self {
        let [profile, journal] = ["profile.json", "journal.db"].map(|name| Some(PathBuf::from(folder.path(name))));
        let options = Options { pace: Pace::Any, profile, journal, ..Options::default() };
        let (monitor, writer) = Monitor::start(model, Format::mono(16_000), options).unwrap();
        Self(monitor, writer)
    }

    /// Returns how many episodes began. A gap follows, so that the same audio is always scored the same.
    fn play(&mut self, audio: &[f32]) -> usize {
        self.1.write(audio).unwrap();
        self.1.gap(Duration::from_millis(1));
        self.0.catch_up().unwrap();
        self.0.events().try_iter().filter(|event| matches!(event.kind, EventKind::EpisodeStarted(_))).count()
    }
}

/// Runs the command in `folder`, which is also its home. Returns its output, or its errors if it failed.
fn run(folder: &Folder, args: &[&str]) -> Result<String, String> {
    let home = ["HOME", "XDG_DATA_HOME"].map(|name| (name, folder.path("")));
    let output = command(args).current_dir(folder.path("")).envs(home).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout) + &text(output.stderr)) } else { Err(text(output.stderr)) }
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn the_command_learns_a_home_and_undoes_it() {
    let (sounds, folder) = (look_alike(), Folder::new());
    folder.file("eager", sounds.model.to_bytes().unwrap());
    let files: Vec<&str> = sounds.files.iter().map(String::as_str).collect();
    let with = |args: &[&str], files: &[&str]| run(&folder, &[args, &["--model", "eager"], files].concat());
    let profile = |args: &[&str]| with(&[&["profile", "--profile", "p.json"], args].concat(), &[]);
    let detect = |args: &[&str]| with(&[&["detect", "--format", "csv"], args].concat(), &files);
    let plain = detect(&[]).unwrap();
    assert!(detect(&["--profile", "p.json"]).unwrap_err().contains("there is no profile at p.json"));
    assert!(profile(&["learn", "home", files[0], "gone.wav"]).unwrap_err().contains("nothing was learned"));
    assert!(profile(&["show"]).unwrap().starts_with("No lessons"));

    let learn = [&["learn", "home"], &files[..]].concat();
    assert!(profile(&learn).unwrap().starts_with("Learned this home's sound"));
    let taught = detect(&["--profile", "p.json"]).unwrap();
    assert!(2 * (taught.lines().count() - 1) < plain.lines().count() - 1, "{plain}{taught}");
    let mended = files.iter().find(|file| plain.contains(**file) && !taught.contains(**file)).unwrap();
    folder.file("labels.txt", "0\t1\tnoise\n");
    let figures = |args: &[&str]| {
        let json = |command: &[&str]| {
            let output = with(&[command, args, &["--format", "json"]].concat(), &[mended]).unwrap();
            serde_json::Deserializer::from_str(&output).into_iter::<serde_json::Value>().next().unwrap().unwrap()
        };
        let steps = json(&["explain", "--samples", "200", "--force"])["steps"].as_array().unwrap().clone();
        let peak = steps.iter().map(|step| step["score"].as_f64().unwrap()).fold(0.0, f64::max);
        (json(&["evaluate", "--annotations", "labels.txt"])["events"]["detected"].as_u64().unwrap(), peak)
    };
    let [before, after] = [figures(&[]), figures(&["--profile", "p.json"])];
    assert!(before.0 > 0 && after.0 == 0 && after.1 < before.1, "{before:?}, {after:?}");
    let other_model = run(&folder, &["detect", "--profile", "p.json", files[0]]).unwrap();
    assert!(other_model.contains("taught with another model"), "{other_model}");

    profile(&["learn", "happy", files[0]]).unwrap();
    let shown = profile(&["show"]).unwrap();
    assert!(profile(&["forget", &shown[..16]]).unwrap().starts_with("Forgot this home's sound"));
    assert!(profile(&["undo"]).unwrap().starts_with("Forgot this child's happy sounds"));
    assert!(profile(&["undo"]).unwrap_err().contains("no lessons"));
    assert_eq!(detect(&["--profile", "p.json"]).unwrap(), plain);

    assert!(profile(&["reset"]).unwrap_err().contains("--yes"));
    profile(&["reset", "--yes"]).unwrap();
    assert!(run(&folder, &["profile", "reset", "--yes", "--profile", "eager"]).unwrap_err().contains("left untouched"));
    assert!(!PathBuf::from(folder.path("p.json")).exists());
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn a_monitor_learns_from_the_last_minute_and_remembers_it_after_a_restart() {
    let (sounds, folder) = (look_alike(), Folder::new());
    let mut live = Live::start(&sounds.model, &folder);
    let nothing = live.0.learn(Sound::Happy, MEMORY);
    assert!(matches!(nothing, Err(MonitorError::Profile(ProfileError::NothingHeard))), "{nothing:?}");
    let before = live.play(&sounds.audio);
    live.0.learn(Sound::Happy, Duration::from_secs(60)).unwrap();
    let after = live.play(&sounds.audio);
    assert!(2 * after < before, "{before} to {after}");
    assert!(live.play(&scene(4.0)) > 0);
    live.0.stop();
    assert!(matches!(live.0.learn(Sound::Happy, MEMORY), Err(MonitorError::Stopped)));

    let mut live = Live::start(&sounds.model, &folder);
    assert_eq!(live.play(&sounds.audio), after);
    Profile::open(folder.path("profile.json"), &sounds.model).unwrap().undo().unwrap();
    live.0.reload_profile().unwrap();
    assert_eq!(live.play(&sounds.audio), before);
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn verdicts_teach_and_erasing_unteaches() {
    let (sounds, folder) = (look_alike(), Folder::new());
    let before = Live::start(&sounds.model, &folder).play(&sounds.audio);
    let mut journal = Journal::open(folder.path("journal.db")).unwrap();
    for entry in journal.episodes(Period::ALL.with_unsure()).unwrap() {
        journal.set_verdict(entry.id, Some(Verdict::FalseAlarm)).unwrap();
    }
    folder.file("eager", sounds.model.to_bytes().unwrap());
    let learn = "profile learn verdicts --journal journal.db --profile profile.json --model eager";
    let learn = || run(&folder, &learn.split(' ').collect::<Vec<_>>()).unwrap();
    assert!(learn().contains("no new"));
    let taught = Profile::open(folder.path("profile.json"), &sounds.model).unwrap().undo().unwrap().examples;
    assert!(taught > 0 && learn().contains(&format!("verdicts, from {taught} episodes")));
    let profile = || Profile::open(folder.path("profile.json"), &sounds.model).unwrap();
    let after = episodes(&profile(), &sounds.audio);
    assert!(2 * after < before, "{before} to {after}");

    let first = journal.episodes(Period::ALL.with_unsure()).unwrap()[0].id.to_string();
    run(&folder, &["journal", "erase", &first, "--journal", "journal.db"]).unwrap();
    assert_eq!(profile().lessons()[0].examples, taught - 1);
    run(&folder, &["journal", "erase", "--all", "--yes", "--journal", "journal.db"]).unwrap();
    assert_eq!(profile().lessons(), []);
}

#[test]
fn erasing_an_episode_takes_it_out_of_a_live_lesson() {
    let (model, folder) = (Model::embedded(), Folder::new());
    let mut live = Live::start(&model, &folder);
    assert_eq!((live.play(&scene(4.0)), live.play(&scene(4.0))), (1, 1));
    let taught = live.0.learn(Sound::Protest, MEMORY).unwrap().examples;
    live.0.stop();
    let mut journal = Journal::open(folder.path("journal.db")).unwrap();
    let mut erase_one = || {
        journal.erase_episode(journal.episodes(Period::ALL).unwrap()[0].id).unwrap();
        Profile::open(folder.path("profile.json"), &model).unwrap().lessons()
    };
    assert!((1..taught).contains(&erase_one()[0].examples));
    assert_eq!(erase_one(), []);
}

#[test]
fn a_profile_that_cannot_be_applied_is_said_and_listening_goes_on() {
    let (model, folder) = (Model::embedded(), Folder::new());
    let mut parts = model.parts().clone();
    parts.recipe = json!("another");
    let other = Model::from_parts(&parts).unwrap();
    let heard = hear_samples(&other, &scene(4.0)).unwrap();
    Profile::open(folder.path("other"), &other).unwrap().learn(Sound::Happy, &[heard]).unwrap();
    folder.file("cut", &std::fs::read(folder.path("other")).unwrap()[..200]);
    folder.file("newer", r#"{"heedful_profile": 99}"#);
    folder.file("text", "shopping list");
    for (name, reason) in
        [("other", "another model"), ("cut", "damaged"), ("newer", "newer"), ("text", "not a Heedful")]
    {
        let mut command = on_stdin(&["--no-journal", "--profile", &folder.path(name)]);
        let run = Listener::start(&mut command).play(&scene(4.0)).finish();
        assert!(run.status.success(), "{}", run.stderr);
        assert!(run.named("profile")[0]["problem"].as_str().unwrap().contains(reason), "{:?}", run.events);
        assert_eq!(run.named("episode_ended").len(), 1);
    }
}

#[test]
fn a_running_monitor_notices_a_change_made_elsewhere() {
    let folder = Folder::new();
    let path = folder.file("profile.json", r#"{"heedful_profile": 1, "less"#);
    let live = Live::start(&Model::embedded(), &folder);
    eventually("the problem", || live.0.status().profile_problem);
    Profile::reset(path).unwrap();
    eventually("the repair", || live.0.status().profile_problem.is_none().then_some(()));
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn real_cries_taught_as_no_protest_many_times_over_are_still_heard() {
    let folder = corpus();
    let (corpus, model) = (Corpus::open(&folder).unwrap(), Model::embedded());
    let mut clips = corpus.split(Split::Dev).unwrap();
    clips.retain(|clip| clip.label == "infant_cry" && clip.condition == Condition::Clean);
    let cries: Vec<Vec<f32>> = clips.iter().step_by(3).map(|clip| corpus.audio(clip).unwrap()).collect();
    let heard: Vec<_> = cries.iter().map(|cry| hear_samples(&model, cry).unwrap()).collect();
    let found = |profile: &Profile| cries.iter().filter(|cry| episodes(profile, cry) > 0).count();

    let (mut profile, mut set_aside) = (Profile::new(&model), 0);
    let before = found(&profile);
    for sound in [Sound::Happy, Sound::Home].repeat(10) {
        set_aside += heard.chunks(1).map(|cry| profile.learn(sound, cry).unwrap().set_aside).sum::<u32>();
    }
    let after = found(&profile);
    assert!(before >= 20 && after * 5 >= before * 4, "{before} to {after}");
    assert!(set_aside > 0);
}
