//! Audio to play, and a running `heedful listen` to play it to.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use heedful::{Detector, DetectorEvent, Episode, Model, Sensitivity, synth};
use heedful_tests::{corpus, heedful};
use serde_json::Value;

/// Reached only when a test fails.
pub const DEADLINE: Duration = Duration::from_secs(120);

/// What a bare detector makes of 16 kHz audio.
pub fn detect(audio: &[f32]) -> Vec<DetectorEvent> {
    let (mut detector, mut events) =
        (Detector::new(&Model::embedded(), Sensitivity::Medium, 16_000).unwrap(), Vec::new());
    detector.push(audio, &mut events).unwrap();
    detector.finish(&mut events);
    events
}

pub fn episodes(events: Vec<DetectorEvent>) -> Vec<Episode> {
    let ended = |event| if let DetectorEvent::EpisodeEnded { episode, .. } = event { Some(episode) } else { None };
    events.into_iter().filter_map(ended).collect()
}

/// Five clean cries of the `dev` split in which the model hears a long episode. Accuracy is measured elsewhere.
pub fn real_clips() -> Vec<Vec<f32>> {
    let folder = corpus();
    let mut manifest = csv::Reader::from_path(folder.join("manifest.csv")).unwrap();
    let rows = manifest.deserialize::<std::collections::HashMap<String, String>>().map(Result::unwrap);
    let wanted = [("label", "infant_cry"), ("split", "dev"), ("condition", "clean")];
    let rows = rows.filter(|row| wanted.iter().all(|(column, value)| row[*column] == *value));
    let clips = rows.map(|row| heedful_lab::audio::read_mono_16k(folder.join(&row["path"])).unwrap());
    let is_heard = |clip: &Vec<f32>| episodes(detect(clip)).iter().any(|episode| episode.duration().as_secs() >= 3);
    let heard: Vec<Vec<f32>> = clips.filter(is_heard).take(5).collect();
    assert_eq!(heard.len(), 5, "the model hears too few of the corpus's cries");
    heard
}

/// [`real_clips`] end to end, after a little background.
pub fn real_cries() -> Vec<f32> {
    [synth::background(2.0, 1), real_clips().concat()].concat()
}

/// Synthetic crying that the model hears throughout, so that no test of the plumbing hangs on one model's scores.
pub fn cry(seconds: f32) -> Vec<f32> {
    static BEST: OnceLock<Vec<f32>> = OnceLock::new();
    let best = BEST.get_or_init(|| {
        let protest_steps = |cry: &Vec<f32>| {
            let events = [detect(cry), detect(&[&synth::background(6.0, 1)[..], cry, cry].concat())].concat();
            events.iter().filter(|event| matches!(event, DetectorEvent::Score(score) if score.protest)).count()
        };
        (0..32).map(|seed| synth::cry(3.0, seed)).max_by_key(protest_steps).unwrap()
    });
    best.iter().copied().cycle().take((seconds * 16_000.0) as usize).collect()
}

/// Synthetic: six seconds of background, then a cry, then six more.
pub fn scene(cry_seconds: f32) -> Vec<f32> {
    [synth::background(6.0, 1), cry(cry_seconds), synth::background(6.0, 3)].concat()
}

/// Synthetic speech in a room.
pub fn talk(seconds: f32) -> Vec<f32> {
    synth::speech(seconds, 1).iter().zip(synth::background(seconds, 2)).map(|(speech, room)| speech + room).collect()
}

pub fn pcm(audio: &[f32]) -> Vec<u8> {
    audio.iter().flat_map(|sample| ((sample * 32_767.0) as i16).to_le_bytes()).collect()
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A child process that does not outlive its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// `heedful` with `args`, and none of the tester's own routes, tokens or proxies.
pub fn command(args: &[&str]) -> Command {
    let mut command = heedful();
    command.args(args).env("NO_PROXY", "127.0.0.1");
    for variable in ["NTFY_URL", "NTFY_TOKEN", "WEBHOOK_URL", "WEBHOOK_TOKEN"] {
        command.env_remove(format!("HEEDFUL_{variable}"));
    }
    command
}

/// `heedful listen`, reading 16 kHz audio from standard input, and never the tester's own profile.
pub fn on_stdin(args: &[&str]) -> Command {
    let own_profile: &[&str] = if args.contains(&"--profile") { &[] } else { &["--no-profile"] };
    command(&[&["listen", "--stdin", "--rate", "16000"], own_profile, args].concat())
}

pub struct Listener {
    pub process: Process,
    lines: Receiver<String>,
    stderr: std::fs::File,
    seen: Vec<Value>,
}

pub struct Finished {
    pub status: ExitStatus,
    pub events: Vec<Value>,
    pub stderr: String,
}

impl Finished {
    pub fn named(&self, event: &str) -> Vec<&Value> {
        self.events.iter().filter(|line| line["event"] == event).collect()
    }
}

impl Listener {
    pub fn start(command: &mut Command) -> Self {
        let stderr = tempfile::tempfile().unwrap();
        command
            .args(["--format", "jsonl"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone().unwrap());
        let mut child = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), crossbeam_channel::unbounded());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process: Process(child), lines, stderr, seen: Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) -> &mut Self {
        self.process.0.stdin.as_mut().unwrap().write_all(bytes).unwrap();
        self
    }

    pub fn play(&mut self, audio: &[f32]) -> &mut Self {
        self.write(&pcm(audio))
    }

    /// The next line that has all of these fields.
    pub fn expect(&mut self, fields: Value) -> Value {
        let deadline = Instant::now() + DEADLINE;
        loop {
            let Ok(line) = self.lines.recv_deadline(deadline) else {
                panic!("no {fields} in {:#?}\n{}", self.seen.clone(), self.read_stderr());
            };
            let line: Value = serde_json::from_str(&line).unwrap();
            self.seen.push(line.clone());
            if fields.as_object().unwrap().iter().all(|(key, value)| line[key] == *value) {
                return line;
            }
        }
    }

    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.process.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// Ends the input, and waits.
    pub fn finish(&mut self) -> Finished {
        drop(self.process.0.stdin.take());
        self.wait()
    }

    pub fn kill(&mut self) -> Finished {
        self.process.0.kill().unwrap();
        self.wait()
    }

    pub fn wait(&mut self) -> Finished {
        loop {
            match self.lines.recv_timeout(DEADLINE) {
                Ok(line) => self.seen.push(serde_json::from_str(&line).unwrap()),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => panic!("the listener did not end: {:#?}", self.seen),
            }
        }
        Finished {
            status: self.process.0.wait().unwrap(),
            events: std::mem::take(&mut self.seen),
            stderr: self.read_stderr(),
        }
    }

    fn read_stderr(&mut self) -> String {
        let mut text = String::new();
        self.stderr.rewind().and_then(|()| self.stderr.read_to_string(&mut text)).unwrap();
        text
    }
}

/// A temporary folder, with paths as text for arguments.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }
}
