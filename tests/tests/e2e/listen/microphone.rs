//! A PulseAudio sink's monitor stands in for a microphone, behind ALSA and cpal.

use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use heedful::journal::{Journal, Period, Verdict};
use heedful::synth;
use serde_json::json;

use super::harness::{Folder, Listener, Process, command, eventually, pcm, real_cries};

struct Room(Folder);

impl Room {
    fn new() -> Self {
        let folder = Folder::new();
        let both_ways = r#"type asym; capture.pcm { type pulse; device "mic.monitor" }; playback.pcm { type pulse }"#;
        folder.file("asound.conf", format!(r#"pcm.!default {{ {both_ways}; hint.description "Nursery" }}"#));
        Self(folder)
    }

    fn enter(&self, mut command: Command) -> Command {
        command.env("PULSE_SERVER", format!("unix:{}", self.0.path("socket")));
        command.env("ALSA_CONFIG_PATH", self.0.path("asound.conf"));
        command.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, self.0.path(""))));
        command
    }

    fn plug_in(&self) -> Process {
        let socket = self.0.path("socket");
        let mut server = self.enter(Command::new("pulseaudio"));
        server.args(["-n", "--exit-idle-time=-1", "--disable-shm=yes", "--use-pid-file=no", "-L"]);
        server.args(["module-null-sink sink_name=mic rate=48000 channels=1 format=s16le norewinds=1", "-L"]);
        server.arg(format!("module-native-protocol-unix socket={socket} auth-anonymous=1"));
        let server = Process(server.stderr(Stdio::null()).spawn().unwrap());
        eventually("PulseAudio to start", || UnixStream::connect(&socket).ok());
        server
    }

    fn play(&self, audio: &[f32]) -> Process {
        let mut player = self.enter(Command::new("paplay"));
        player.args(["-d", "mic", "--raw", "--rate=16000", "--channels=1", "--format=s16le"]);
        Process(player.arg(self.0.file("sound.raw", pcm(audio))).stderr(Stdio::null()).spawn().unwrap())
    }

    fn listen(&self, args: &[&str]) -> Listener {
        Listener::start(self.enter(command(&["listen", "--no-journal"])).args(args))
    }
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "pulseaudio"), ignore = "needs the corpus and PulseAudio")]
fn real_cry_into_the_microphone_is_announced() {
    let (room, cries) = (Room::new(), real_cries());
    let _server = room.plug_in();
    let mut listener = room.listen(&["--interactive"]);
    listener.expect(json!({ "state": "digital_silence" }));
    let _player = room.play(&cries);
    listener.expect(json!({ "event": "episode_started" }));
    let alert = listener.expect(json!({ "event": "alert" }));
    listener.write(b"\n").expect(json!({ "event": "acknowledged", "id": alert["id"] }));
    listener.signal("INT");
    let run = listener.wait();
    assert!(run.status.success(), "{}", run.stderr);
    assert_eq!(run.named("episode_started").len(), run.named("episode_ended").len());
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "pulseaudio"), ignore = "needs the corpus and PulseAudio")]
fn keyboard_names_a_television_and_adds_a_missed_one() {
    let (room, cries) = (Room::new(), real_cries());
    let (_server, path) = (room.plug_in(), room.0.path("journal.db"));
    let mut listener = Listener::start(&mut room.enter(command(&["listen", "--interactive", "--journal", &path])));
    listener.write(b"tv\n").expect(json!({ "state": "digital_silence" }));
    let player = room.play(&cries);
    let alert = listener.expect(json!({ "event": "alert" }));
    drop(player);
    listener.expect(json!({ "event": "episode_ended" }));
    listener.write(b"television\n").expect(json!({ "event": "acknowledged", "id": alert["id"] }));
    listener.write(b"missed\ntest\n").expect(json!({ "event": "alert", "kind": "test" }));
    listener.signal("INT");
    let run = listener.wait();
    assert!(
        run.stderr.contains("no alert about protest is waiting") && run.stderr.contains("History"),
        "{}",
        run.stderr
    );
    let episodes = Journal::open_existing(&path).unwrap().episodes(Period::ALL).unwrap();
    let has = |verdict| episodes.iter().any(|episode| episode.verdict == Some(verdict));
    assert!(has(Verdict::Television) && has(Verdict::Missed), "{episodes:?}");
}

#[test]
#[cfg_attr(lacks = "pulseaudio", ignore = "needs PulseAudio")]
fn check_plays_a_cry_that_the_microphone_detects() {
    let room = Room::new();
    let _server = room.plug_in();
    let output = room.enter(command(&["check", "--yes"])).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[cfg_attr(any(lacks = "corpus", lacks = "pulseaudio"), ignore = "needs the corpus and PulseAudio")]
fn lost_microphone_is_reported_and_reopened() {
    let (room, cries) = (Room::new(), real_cries());
    let server = room.plug_in();
    let player = room.play(&synth::background(120.0, 1));
    let mut listener = room.listen(&["--device", "nurs", "--config", &room.0.file("c.toml", "deaf_after_seconds = 3")]);
    listener.expect(json!({ "state": "listening" }));
    drop((server, player));
    listener.expect(json!({ "state": "microphone_lost" }));
    listener.expect(json!({ "event": "alert", "kind": "deaf" }));
    let _again = (room.plug_in(), room.play(&cries.repeat(3)));
    let episode = listener.expect(json!({ "event": "episode_started" }));
    assert!(episode["start"].as_f64().unwrap() > 2.0, "the time without a microphone is counted: {episode}");
}

#[test]
#[cfg_attr(lacks = "pulseaudio", ignore = "needs PulseAudio")]
fn devices_are_listed_and_a_wrong_one_is_named() {
    let room = Room::new();
    let server = room.plug_in();
    let listed = String::from_utf8(room.enter(command(&["devices"])).output().unwrap().stdout).unwrap();
    assert!(
        listed.lines().any(|line| line.starts_with("alsa:default") && line.ends_with("Nursery (default)")),
        "{listed}"
    );
    let wrong = room.listen(&["--device", "attic"]).wait();
    assert!(!wrong.status.success() && wrong.stderr.contains("\"attic\"; `heedful devices`"), "{}", wrong.stderr);
    drop(server);
    let missing = room.listen(&[]).wait();
    assert!(!missing.status.success() && missing.stderr.contains("cannot open the microphone"), "{}", missing.stderr);
}
