//! Standard input, as audio or as commands. A read cannot be interrupted, so nobody waits for these threads.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Weak;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use crossbeam_channel::Receiver;
use heedful::monitor::{MEMORY, Monitor, MonitorError};
use heedful::profile::Sound;
use heedful::ring::{Encoding, Writer};
use heedful::{Model, Profile};

/// While more events than this are unprinted, reading pauses. The monitor itself would drop them rather than wait.
const MOST_UNPRINTED: usize = 200;

/// Feeds the monitor, and stops it at the end of the input. Returns where a read error will be found.
pub fn read_audio(mut writer: Writer, monitor: Weak<Monitor>) -> Receiver<io::Error> {
    let (failure, error) = crossbeam_channel::bounded(1);
    thread::spawn(move || {
        let (mut input, mut buffer, mut since_look) = (io::stdin().lock(), vec![0; 1 << 16], 0);
        loop {
            // Once for each buffer's worth, not for each of a microphone's small chunks.
            if since_look >= buffer.len() {
                since_look = 0;
                while monitor.upgrade().is_some_and(|monitor| monitor.events().len() > MOST_UNPRINTED) {
                    thread::sleep(Duration::from_millis(50));
                }
            }
            match input.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) if writer.write_bytes(&buffer[..count], Encoding::I16Le).is_err() => break,
                Ok(count) => since_look += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    let _ = failure.send(error);
                    break;
                }
            }
        }
        if let Some(monitor) = monitor.upgrade() {
            monitor.stop();
        }
    });
    error
}

pub fn read_commands(monitor: Weak<Monitor>, profile: Option<PathBuf>, model: Model) {
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let Some(monitor) = monitor.upgrade() else { return };
            if let Err(error) = obey(&monitor, &line, profile.as_deref(), &model) {
                let _ = writeln!(io::stderr(), "{error}");
            }
        }
    });
}

fn obey(monitor: &Monitor, line: &str, profile: Option<&Path>, model: &Model) -> Result<()> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => monitor.acknowledge(None)?,
        ["test"] => monitor.test_alert()?,
        ["snooze", minutes] => {
            let minutes: u32 = minutes.parse().context("give a whole number of minutes, as in `snooze 30`")?;
            monitor.snooze(Duration::from_secs(60) * minutes)?;
        }
        ["learn", sound] => learn(monitor, sound, None)?,
        ["learn", sound, seconds] => learn(monitor, sound, Some(seconds))?,
        ["undo"] => {
            let lesson = Profile::open(profile.ok_or(MonitorError::NoProfile)?, model)?.undo()?;
            monitor.reload_profile()?;
            writeln!(io::stderr(), "Forgot {lesson}.")?;
        }
        _ => {
            bail!("press Enter to acknowledge, or type `snooze MINUTES`, `test`, `learn home|protest|happy` or `undo`")
        }
    }
    Ok(())
}

fn learn(monitor: &Monitor, sound: &str, seconds: Option<&str>) -> Result<()> {
    let sound = serde_json::from_value(sound.into()).context("type `learn home`, `learn protest` or `learn happy`")?;
    let last = match seconds {
        Some(seconds) => (seconds.parse().ok().map(Duration::from_secs).filter(|last| *last <= MEMORY))
            .with_context(|| format!("give up to {} whole seconds, as in `learn happy 20`", MEMORY.as_secs()))?,
        None if sound == Sound::Home => MEMORY,
        None => Duration::from_secs(60),
    };
    Ok(writeln!(io::stderr(), "Learned {}. Type `undo` to take that back.", monitor.learn(sound, last)?)?)
}
