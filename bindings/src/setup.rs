//! What a phone remembers between runs, and its file. Both SDKs store it here, so that its format is written once.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use heedful::alerts::Settings;
use heedful::notify::{RouteError, RouteKind};
use serde::{Deserialize, Serialize};

use crate::error::{HeedfulError, Result, guarded};
use crate::notify::Route;
use crate::settings::{AlertSettings, default_alert_settings};

const VERSION: u32 = 2;

/// How this phone listens. It is saved, so that listening can resume after the app has been killed.
#[derive(Debug, Clone, PartialEq, uniffi::Record)]
pub struct Setup {
    /// When to alert, and in what words.
    pub settings: AlertSettings,
    /// Where else alerts go.
    pub routes: Vec<Route>,
    /// The phone lies beside the child, so it must make no sound or vibration. This needs a route.
    pub stays_with_child: bool,
    /// Episodes, alerts and the time listened go into the journal.
    pub keeps_journal: bool,
    /// On Android, capture through Oboe, if the library was built with it.
    pub native_capture: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    stays_with_child: bool,
    keeps_journal: bool,
    native_capture: bool,
    ntfy: Option<Address>,
    webhook: Option<Address>,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
struct Address {
    url: String,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// A phone that keeps a journal, alerts aloud and sends nothing.
#[uniffi::export]
pub fn default_setup() -> Setup {
    Setup {
        settings: default_alert_settings(),
        routes: Vec::new(),
        stays_with_child: false,
        keeps_journal: true,
        native_capture: false,
    }
}

/// Reads a saved setup, or gives nothing if there is no such file.
#[uniffi::export]
pub fn load_setup(path: String) -> Result<Option<Setup>> {
    guarded(|| {
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| HeedfulError::Storage(format!("cannot read {path}: {error}")))?,
        };
        // Only the place, since the parser's message can quote a token.
        let damaged =
            |error: serde_json::Error| HeedfulError::BadSettings(format!("{path} is damaged at line {}", error.line()));
        if serde_json::from_str::<Versioned>(&text).map_err(damaged)?.version > VERSION {
            return Err(HeedfulError::BadSettings(format!("{path} is from a newer Heedful; update the app")));
        }
        let Stored { version, stays_with_child, keeps_journal, native_capture, ntfy, webhook, mut settings } =
            serde_json::from_str(&text).map_err(damaged)?;
        if version == 1 {
            renew_scream_defaults(&mut settings);
        }
        let routes = [(RouteKind::Ntfy, ntfy), (RouteKind::Webhook, webhook)]
            .into_iter()
            .filter_map(|(kind, address)| address.map(|Address { url, token }| Route { kind, url, token }))
            .collect();
        Ok(Some(Setup { settings: settings.into(), routes, stays_with_child, keeps_journal, native_capture }))
    })
}

/// Version 1 saved its defaults for a scream as if they had been chosen, and they would silence most screams.
fn renew_scream_defaults(settings: &mut Settings) {
    if settings.scream_confidence == 0.9 {
        settings.scream_confidence = Settings::default().scream_confidence;
    }
    if settings.scream_level_dbfs == -22.0 {
        settings.scream_level_dbfs = Settings::default().scream_level_dbfs;
    }
}

/// Checks a setup and saves it for the owner alone. If either fails, the old file stays.
#[uniffi::export]
pub fn save_setup(setup: Setup, path: String) -> Result<()> {
    guarded(|| {
        let Setup { settings, routes, stays_with_child, keeps_journal, native_capture } = setup;
        if stays_with_child && routes.is_empty() {
            let why = "a phone that stays with the child makes no sound, so it needs a route to a second phone";
            return Err(HeedfulError::BadSettings(why.into()));
        }
        let (mut ntfy, mut webhook) = (None, None);
        for route in routes {
            route.checked()?;
            let slot = if route.kind == RouteKind::Ntfy { &mut ntfy } else { &mut webhook };
            if slot.replace(Address { url: route.url, token: route.token }).is_some() {
                return Err(RouteError::Duplicate(route.kind).into());
            }
        }
        let settings = settings.try_into()?;
        let stored =
            Stored { version: VERSION, stays_with_child, keeps_journal, native_capture, ntfy, webhook, settings };
        let text = serde_json::to_string_pretty(&stored).map_err(|error| HeedfulError::Fault(error.to_string()))?;
        replace(path.as_ref(), &text).map_err(|error| HeedfulError::Storage(format!("cannot write {path}: {error}")))
    })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let (draft, mut options) = (path.with_added_extension("new"), File::options());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    fs::rename(draft, path)
}

#[cfg(test)]
mod tests {
    use heedful::alerts::Stage;

    use super::*;
    use crate::settings::QuietHours;

    fn scratch() -> (tempfile::TempDir, String) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("setup.json").to_str().unwrap().to_owned();
        (folder, path)
    }

    fn ntfy() -> Route {
        Route { kind: RouteKind::Ntfy, url: "https://ntfy.example/topic".into(), token: Some("secret".into()) }
    }

    #[test]
    fn setup_comes_back_as_saved() {
        let (_folder, path) = scratch();
        assert_eq!(load_setup(path.clone()).unwrap(), None);
        let mut setup = Setup { routes: vec![ntfy()], stays_with_child: true, ..default_setup() };
        setup.settings.quiet_hours = Some(QuietHours { from_minute: 22 * 60 + 30, until_minute: 0 });
        setup.settings.messages.insert(Stage::Scream, "\"Ear\" defenders\n🎧".into());
        save_setup(setup.clone(), path.clone()).unwrap();
        assert_eq!(load_setup(path).unwrap(), Some(setup));
    }

    #[test]
    fn first_format_stays_readable() {
        let (_folder, path) = scratch();
        let text = r#"{"version": 1, "stays_with_child": true, "keeps_journal": true, "native_capture": false,
            "ntfy": {"url": "https://ntfy.example/topic", "token": "secret"},
            "settings": {"scream_confidence": 0.9, "scream_level_dbfs": -22.0}}"#;
        fs::write(&path, text).unwrap();
        let expected = Setup { routes: vec![ntfy()], stays_with_child: true, ..default_setup() };
        assert_eq!(load_setup(path.clone()).unwrap(), Some(expected));

        fs::write(&path, text.replace("-22.0", "-30.0")).unwrap();
        let mut chosen = load_setup(path.clone()).unwrap().unwrap();
        assert_eq!(chosen.settings.scream_level_dbfs, -30.0);
        chosen.settings.scream_level_dbfs = -22.0;
        save_setup(chosen.clone(), path.clone()).unwrap();
        assert_eq!(load_setup(path).unwrap(), Some(chosen));
    }

    #[test]
    fn refused_setup_leaves_the_old_one() {
        let (_folder, path) = scratch();
        save_setup(default_setup(), path.clone()).unwrap();
        let mut late = default_setup();
        late.settings.quiet_hours = Some(QuietHours { from_minute: 1440, until_minute: 0 });
        for (setup, cause) in [
            (Setup { stays_with_child: true, ..default_setup() }, "needs a route"),
            (Setup { routes: vec![ntfy(), ntfy()], ..default_setup() }, "more than one ntfy"),
            (late, "0 to 1439"),
        ] {
            let error = save_setup(setup, path.clone()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(load_setup(path).unwrap(), Some(default_setup()));
    }

    #[test]
    fn newer_or_damaged_file_is_refused_without_quoting_it() {
        let (_folder, path) = scratch();
        for (text, cause) in [(r#"{"version": 3}"#, "newer"), (r#"{"version": "secret"}"#, "damaged")] {
            fs::write(&path, text).unwrap();
            let error = load_setup(path.clone()).unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains("secret"), "{error}");
        }
    }
}
