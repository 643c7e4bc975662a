//! What a caregiver can set, its limits, and its form in TOML.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::civil::Time;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Stage, Trial};
use crate::episode::{INCIDENT_GAP, Sensitivity};
use crate::text::say;

// At four bytes a character, these stay within what ntfy carries: 1 KB of title and 4 KB of message.
const TITLE_CHARS: usize = 100;
const MESSAGE_CHARS: usize = 500;
const NAME_CHARS: usize = 40;

/// Users' files hold these keys, whose work the model's decision now does.
const RETIRED_KEYS: [&str; 2] = ["scream_confidence", "scream_level_dbfs"];

/// How readily to detect, when to alert, and in what words. Each field is a key of the settings file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "AlertSettings"))]
pub struct Settings {
    /// How readily an episode starts, and is believed.
    pub sensitivity: Sensitivity,
    /// A believed episode this long raises an alert. A scream does so at once.
    pub sustained_seconds: f64,
    /// So do this many believed episodes, however short, within `repeated_within_seconds`. 0 turns that off.
    pub repeated_episodes: u32,
    /// See `repeated_episodes`.
    pub repeated_within_seconds: f64,
    /// The least time between alerts about protest. From the default up, an incident has one first alert, and its
    /// escalations are at least 5 minutes apart.
    pub cooldown_seconds: f64,
    /// This much further protest escalates an alert. 0 turns that off.
    pub ongoing_seconds: f64,
    /// So does this long without an acknowledgement, after which the next caregiver is told too. 0 turns that off, and
    /// tells all caregivers at once.
    pub unacknowledged_seconds: f64,
    /// After an alert, this much healthy listening without protest gives a notice. 0 turns that off.
    pub calm_minutes: f64,
    /// Deafness this long raises an alert. It cannot be turned off.
    pub deaf_after_seconds: f64,
    /// That alert is repeated this often until it is acknowledged.
    pub deaf_repeat_seconds: f64,
    /// The second phone is told at most this long after the listener was last in touch with the ntfy server.
    pub stopped_after_seconds: f64,
    /// Gives a gentle notice when a sound begins that the journal marks as a precursor.
    pub heads_up: bool,
    /// The child or the room, with which each alert's title begins. A route's server sees it.
    pub name: Option<String>,
    /// When to hold back all but escalations and deafness.
    pub quiet_hours: Option<QuietHours>,
    /// Titles in place of the default ones.
    pub titles: BTreeMap<Stage, String>,
    /// Messages in place of the default ones.
    pub messages: BTreeMap<Stage, String>,
    /// A micro-randomised trial of advisory messages.
    pub trial: Option<Trial>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sensitivity: Sensitivity::default(),
            sustained_seconds: 2.0,
            repeated_episodes: 3,
            repeated_within_seconds: 60.0,
            cooldown_seconds: INCIDENT_GAP.as_secs_f64(),
            ongoing_seconds: 60.0,
            unacknowledged_seconds: 120.0,
            calm_minutes: 10.0,
            deaf_after_seconds: 30.0,
            deaf_repeat_seconds: 300.0,
            // Postponed every ten minutes, this takes 144 of the 250 messages a day that ntfy.sh allows for free.
            stopped_after_seconds: 900.0,
            heads_up: false,
            name: None,
            quiet_hours: None,
            titles: BTreeMap::new(),
            messages: BTreeMap::new(),
            trial: None,
        }
    }
}

/// A part of each day, by the local clock. It runs over midnight if `until` is the earlier time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct QuietHours {
    /// The first quiet moment.
    #[cfg_attr(ffi, uniffi(name = "from_minute"))]
    pub from: Time,
    /// The first moment that is no longer quiet.
    #[cfg_attr(ffi, uniffi(name = "until_minute"))]
    pub until: Time,
}

impl QuietHours {
    /// Stands for a minute that no day has, which Kotlin and Swift can give.
    pub(crate) const NO_TIME: Time = Time::MAX;

    /// Whether `time` is quiet.
    pub fn contains(self, time: Time) -> bool {
        if self.from <= self.until {
            self.from <= time && time < self.until
        } else {
            self.from <= time || time < self.until
        }
    }
}

/// Settings that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The text is not TOML.
    #[error("{0}")]
    Syntax(String),
    /// A key is unknown, or its value is not allowed.
    #[error("setting `{key}`: {problem}")]
    Invalid {
        /// The key, with dots between tables.
        key: String,
        /// What is wrong, and what is allowed.
        problem: String,
    },
}

/// A numeric setting and the values that it may take.
struct Number {
    key: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
    can_be_off: bool,
}

impl Number {
    fn is_allowed(&self) -> bool {
        self.range.contains(&self.value) || (self.can_be_off && self.value == 0.0)
    }

    fn allowed(&self) -> String {
        let off = if self.can_be_off { ", or 0 for off" } else { "" };
        format!("a number from {} to {}{off}", self.range.start(), self.range.end())
    }
}

impl Settings {
    /// Reads and validates settings. Keys that are left out keep their defaults.
    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        Self::from_table(parse_table(text)?)
    }

    /// Reads the settings in a saved setup, without validating them.
    pub(crate) fn from_saved<'de, D: Deserializer<'de>>(saved: D) -> Result<Self, D::Error> {
        let mut keys = serde_json::Map::deserialize(saved)?;
        keys.retain(|key, _| !RETIRED_KEYS.contains(&key.as_str()));
        Self::deserialize(keys).map_err(serde::de::Error::custom)
    }

    pub(crate) fn from_table(mut table: toml::Table) -> Result<Self, SettingsError> {
        table.retain(|key, _| !RETIRED_KEYS.contains(&key));
        let settings: Self = serde_path_to_error::deserialize(table).map_err(|error| {
            let (key, problem) = (error.path().to_string(), error.inner().message());
            let problem = match allowed(&key) {
                Some(allowed) => format!("{problem}; it must be {allowed}"),
                None => problem.to_owned(),
            };
            SettingsError::Invalid { key, problem }
        })?;
        settings.validate()?;
        Ok(settings)
    }

    /// The settings as a file that [`Self::from_toml`] reads.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every field has a form in TOML")
    }

    /// Checks every value against its limits.
    pub fn validate(&self) -> Result<(), SettingsError> {
        let invalid = |key: &str, problem: String| Err(SettingsError::Invalid { key: key.to_owned(), problem });
        if let Some(number) = self.numbers().iter().find(|number| !number.is_allowed()) {
            return invalid(number.key, format!("it is {}; it must be {}", number.value, number.allowed()));
        }
        if self.quiet_hours.is_some_and(|hours| [hours.from, hours.until].contains(&QuietHours::NO_TIME)) {
            return invalid("quiet_hours", "each time must be from 00:00 to 23:59, or in minutes 0 to 1439".into());
        }
        if self.quiet_hours.is_some_and(|hours| hours.from == hours.until) {
            return invalid("quiet_hours", "`from` and `until` must differ; for no quiet hours, leave both out".into());
        }
        if self.name.as_ref().is_some_and(|name| name.trim().is_empty() || name.chars().count() > NAME_CHARS) {
            return invalid("name", format!("it must be a text of 1 to {NAME_CHARS} characters"));
        }
        if let Some((key, problem)) = self.trial.as_ref().and_then(|trial| trial.problem(MESSAGE_CHARS)) {
            return invalid(&format!("trial.{key}"), problem);
        }
        for (table, texts, most) in [("titles", &self.titles, TITLE_CHARS), ("messages", &self.messages, MESSAGE_CHARS)]
        {
            if let Some((stage, _)) =
                texts.iter().find(|(_, text)| text.trim().is_empty() || text.chars().count() > most)
            {
                return invalid(&format!("{table}.{stage}"), format!("it must be a text of 1 to {most} characters"));
            }
        }
        Ok(())
    }

    /// The title and message for `stage`, with `{key}` replaced for each of `values`.
    pub(crate) fn words(&self, stage: Stage, values: &[(&str, &str)]) -> (String, String) {
        let text_of = |own: Option<&String>, part| match own {
            Some(own) => {
                values.iter().fold(own.clone(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
            }
            None => stage.text_of(part, values),
        };
        let title = text_of(self.titles.get(&stage), "title");
        let title =
            self.name.as_ref().map_or(title.clone(), |name| say!("title-named", name = name.trim(), title = title));
        (title, text_of(self.messages.get(&stage), "message"))
    }

    fn numbers(&self) -> [Number; 10] {
        let always = |key, value, range| Number { key, value, range, can_be_off: false };
        let or_off = |key, value, range| Number { key, value, range, can_be_off: true };
        [
            always("sustained_seconds", self.sustained_seconds, 0.0..=600.0),
            or_off("repeated_episodes", self.repeated_episodes.into(), 2.0..=100.0),
            always("repeated_within_seconds", self.repeated_within_seconds, 1.0..=3600.0),
            always("cooldown_seconds", self.cooldown_seconds, 0.0..=3600.0),
            or_off("ongoing_seconds", self.ongoing_seconds, 1.0..=3600.0),
            or_off("unacknowledged_seconds", self.unacknowledged_seconds, 1.0..=3600.0),
            or_off("calm_minutes", self.calm_minutes, 1.0..=720.0),
            always("deaf_after_seconds", self.deaf_after_seconds, 1.0..=600.0),
            always("deaf_repeat_seconds", self.deaf_repeat_seconds, 1.0..=3600.0),
            // ntfy schedules nothing sooner than in ten seconds.
            always("stopped_after_seconds", self.stopped_after_seconds, 10.0..=86_400.0),
        ]
    }
}

/// Parses TOML. An error gives the line's number and key but not its value, which may hold a route's secret.
pub(crate) fn parse_table(text: &str) -> Result<toml::Table, SettingsError> {
    text.parse().map_err(|error: toml::de::Error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        let (number, line) = (1..).zip(before.split('\n')).last().unwrap_or((1, ""));
        let key = line.split_once('=').map(|(key, _)| key.trim());
        let key = key.filter(|key| key.chars().all(|letter| letter.is_ascii_lowercase() || "_.".contains(letter)));
        let place = key.map_or(format!("line {number}"), |key| format!("line {number} (`{key}`)"));
        SettingsError::Syntax(format!("{place} is not valid TOML: {}", error.message()))
    })
}

/// What `key` takes, where the parser's own message does not say.
fn allowed(key: &str) -> Option<String> {
    match key {
        "sensitivity" => Some(r#""low", "medium" or "high""#.into()),
        "quiet_hours" => Some(r#"a table such as { from = "22:00", until = "07:00" }"#.into()),
        "quiet_hours.from" | "quiet_hours.until" => Some(r#"a time in quotes, from "00:00" to "23:59""#.into()),
        _ => Settings::default().numbers().iter().find(|number| number.key == key).map(Number::allowed),
    }
}
