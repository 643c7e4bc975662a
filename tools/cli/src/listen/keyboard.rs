//! Commands from the keyboard. A read cannot be interrupted, so nobody waits for their thread.

use std::io;
use std::sync::Weak;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use heedful::alerts::Action;
use heedful::monitor::{MEMORY, MonitorError};
use heedful::profile::Sound;
use heedful::screens::Home;
use heedful::{Model, Profile, Session};

use super::output::STDERR;

pub fn read_commands(session: Weak<Session>, model: Model) {
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let Some(session) = session.upgrade() else { return };
            if let Err(error) = handle_command(&session, &line, &model) {
                STDERR.print(error.to_string());
            }
        }
    });
}

fn handle_command(session: &Session, line: &str, model: &Model) -> Result<()> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => session.acknowledge()?,
        ["false-alarm" | "false"] => answer(session, Action::NotAProtest)?,
        ["television" | "tv"] => answer(session, Action::Television)?,
        ["missed"] => _ = STDERR.print(session.missed_one()?.text),
        ["test"] => session.test_alert()?,
        ["snooze", minutes] => {
            let minutes: u32 = minutes.parse().context("give a whole number of minutes, as in `snooze 30`")?;
            session.snooze(Duration::from_secs(60) * minutes)?;
        }
        ["learn", sound] => learn(session, sound, None)?,
        ["learn", sound, seconds] => learn(session, sound, Some(seconds))?,
        ["undo"] => {
            let lesson = Profile::open(session.storage().profile().ok_or(MonitorError::NoProfile)?, model)?.undo()?;
            session.reload_profile()?;
            STDERR.print(format!("Forgot {lesson}."));
        }
        _ => bail!(
            "press Enter to acknowledge, or type `false-alarm`, `television`, `missed`, `snooze MINUTES`, `test`, \
             `learn home|protest|happy` or `undo`"
        ),
    }
    Ok(())
}

/// Presses a button of the alert that waits.
fn answer(session: &Session, action: Action) -> Result<()> {
    let alerts = Home::from(&session.state()).alerts;
    let alert = alerts.iter().find(|alert| alert.answers.iter().any(|answer| answer.action == action));
    let alert = alert.context("no alert about protest is waiting; `heedful journal mark` answers an earlier one")?;
    session.respond(action, alert.topic, alert.id, alert.episode)?;
    STDERR.print(format!("Marked: {}.", action.label()));
    Ok(())
}

fn learn(session: &Session, sound: &str, seconds: Option<&str>) -> Result<()> {
    let sound = serde_json::from_value(sound.into()).context("type `learn home`, `learn protest` or `learn happy`")?;
    let last = match seconds {
        Some(seconds) => (seconds.parse().ok().map(Duration::from_secs).filter(|last| *last <= MEMORY))
            .with_context(|| format!("give up to {} whole seconds, as in `learn happy 20`", MEMORY.as_secs()))?,
        None if sound == Sound::Home => MEMORY,
        None => Duration::from_secs(60),
    };
    STDERR.print(format!("Learned {}. Type `undo` to take that back.", session.learn(sound, last)?));
    Ok(())
}
