//! How a device listens, and the two files that can say so: an app's saved setup, and a settings file in TOML.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::alerts::{Settings, SettingsError, parse_table};
use crate::notify::{Route, RouteError, RouteKind};
use crate::private::{self, companion};

const VERSION: u32 = 3;
/// A new setup is written under this suffix, and then renamed.
const DRAFT: &str = ".new";

/// How a device listens. An app's is saved, so that listening can resume after the app has been killed.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    /// When to alert, and in what words.
    pub settings: Settings,
    /// Where else alerts go.
    pub routes: Vec<Route>,
    /// The device lies beside the child, so it must make no sound or vibration. This needs a route.
    pub stays_with_child: bool,
    /// Episodes, alerts and the time listened go into the journal.
    pub keeps_journal: bool,
    /// On Android, capture through Oboe, if the library was built with it.
    pub native_capture: bool,
}

impl Default for Setup {
    /// It keeps a journal, alerts aloud and sends nothing.
    fn default() -> Self {
        let (settings, routes) = Default::default();
        Self { settings, routes, stays_with_child: false, keeps_journal: true, native_capture: false }
    }
}

/// A setup that cannot be used, read or saved. No message quotes a URL or a token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A setting is not allowed.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The routes cannot be used.
    #[error(transparent)]
    Route(#[from] RouteError),
    /// Nobody would hear an alert.
    #[error("a phone that stays with the child makes no sound, so it needs a route to a second phone")]
    NoRoute,
    /// The saved setup makes no sense from this line on.
    #[error("the saved setup is damaged at line {0}")]
    Damaged(usize),
    /// A later release saved it.
    #[error("the saved setup is from a newer Heedful; update the app")]
    Newer,
    /// Its file cannot be read or written.
    #[error("cannot use {path}: {cause}")]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    stays_with_child: bool,
    keeps_journal: bool,
    native_capture: bool,
    #[serde(default)]
    routes: Vec<StoredRoute>,
    /// Versions 1 and 2 had one route of each kind.
    #[serde(skip_serializing)]
    ntfy: Option<Address>,
    #[serde(skip_serializing)]
    webhook: Option<Address>,
    #[serde(deserialize_with = "Settings::from_saved")]
    settings: Settings,
}

#[derive(Deserialize)]
struct Address {
    url: String,
    token: Option<String>,
}

/// A route in either file. It has one of `ntfy` and `webhook`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredRoute {
    name: Option<String>,
    ntfy: Option<String>,
    webhook: Option<String>,
    token: Option<String>,
    order: Option<u32>,
    #[serde(default)]
    heartbeat: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    gentle: bool,
}

impl StoredRoute {
    fn of(route: &Route) -> Self {
        let url = |kind| (route.kind() == kind).then(|| route.url().to_owned());
        Self {
            name: route.name().map(str::to_owned),
            ntfy: url(RouteKind::Ntfy),
            webhook: url(RouteKind::Webhook),
            token: route.token().map(str::to_owned),
            order: Some(route.order()),
            heartbeat: route.has_heartbeat(),
            gentle: route.is_gentle(),
        }
    }

    fn add_to(self, setup: &mut Setup) -> Result<(), RouteError> {
        let (kind, url) = match (self.ntfy, self.webhook) {
            (Some(url), None) => (RouteKind::Ntfy, url),
            (None, Some(url)) => (RouteKind::Webhook, url),
            _ => return Err(RouteError::Kind),
        };
        let route =
            Route::new(kind, &url, self.token.as_deref())?.with_heartbeat(self.heartbeat).with_gentle(self.gentle);
        let route = self.name.into_iter().try_fold(route, |route, name| route.named(&name))?;
        setup.routes.push(route.with_order(self.order.unwrap_or(setup.next_order(kind))));
        Ok(())
    }
}

impl Setup {
    /// Reads a settings file: the keys of [`Settings`], and any number of `[[routes]]`.
    pub fn from_toml(text: &str) -> Result<Self, SetupError> {
        let mut table = parse_table(text)?;
        let invalid = |key: String, problem: String| SettingsError::Invalid { key, problem };
        let routes = match table.remove("routes") {
            None => Vec::new(),
            Some(toml::Value::Array(routes)) => routes,
            Some(_) => Err(invalid("routes".into(), "begin each route with a line [[routes]]".into()))?,
        };
        let mut setup = Self { settings: Settings::from_table(table)?, ..Self::default() };
        for (number, route) in (1..).zip(routes) {
            let invalid = |problem: String| invalid(format!("routes, number {number}"), problem);
            // The parser's own message can quote a secret.
            let keys = "it may have name, ntfy or webhook, and token, in quotes; order, a whole number; and heartbeat \
                        and gentle, true or false";
            let route: StoredRoute = route.try_into().map_err(|_| invalid(keys.into()))?;
            route.add_to(&mut setup).map_err(|error| invalid(error.to_string()))?;
        }
        setup.validate()?;
        Ok(setup)
    }

    /// The order for a further route that is given none: a phone comes after the others, and a webhook is told at once.
    pub fn next_order(&self, kind: RouteKind) -> u32 {
        let phones = self.routes.iter().filter(|route| route.kind() == RouteKind::Ntfy && kind == RouteKind::Ntfy);
        phones.map(Route::order).max().map_or(1, |last| last.saturating_add(1))
    }

    /// Gives `token` to the routes of this kind that have none, if they lead to the same server as the first of them.
    /// No other server must see it.
    pub fn give_token(&mut self, kind: RouteKind, token: &str) -> Result<(), RouteError> {
        let mut lacking = self.routes.iter_mut().filter(|route| route.kind() == kind && route.token().is_none());
        let Some(first) = lacking.next() else { return Ok(()) };
        first.set_token(token)?;
        lacking.filter(|route| route.shares_server_with(first)).try_for_each(|route| route.set_token(token))
    }

    /// Whether it can be listened with.
    pub fn validate(&self) -> Result<(), SetupError> {
        self.settings.validate()?;
        Route::names(&self.routes)?;
        if self.stays_with_child && self.routes.is_empty() { Err(SetupError::NoRoute) } else { Ok(()) }
    }

    pub(super) fn load(path: &Path) -> Result<Option<Self>, SetupError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(failed(path))?,
        };
        // Only the place, since the parser's message can quote a token.
        let damaged = |error: serde_json::Error| SetupError::Damaged(error.line());
        if serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.version > VERSION {
            return Err(SetupError::Newer);
        }
        let Stored { version, stays_with_child, keeps_journal, native_capture, routes, ntfy, webhook, mut settings } =
            serde_json::from_slice(&bytes).map_err(damaged)?;
        // The cooldown used to run from the last alert, and its default was saved as if it had been chosen.
        if version < 3 && settings.cooldown_seconds == 300.0 {
            settings.cooldown_seconds = Settings::default().cooldown_seconds;
        }
        let mut setup = Self { settings, routes: Vec::new(), stays_with_child, keeps_journal, native_capture };
        for (kind, address) in [(RouteKind::Ntfy, ntfy), (RouteKind::Webhook, webhook)] {
            setup.routes.extend(address.map(|old| Route::new(kind, &old.url, old.token.as_deref())).transpose()?);
        }
        routes.into_iter().try_for_each(|route| route.add_to(&mut setup))?;
        setup.validate()?;
        Ok(Some(setup))
    }

    /// Saves it for the owner alone. If that fails, the old file stays.
    pub(super) fn save(&self, path: &Path) -> Result<(), SetupError> {
        let stored = Stored {
            version: VERSION,
            stays_with_child: self.stays_with_child,
            keeps_journal: self.keeps_journal,
            native_capture: self.native_capture,
            routes: self.routes.iter().map(StoredRoute::of).collect(),
            ntfy: None,
            webhook: None,
            settings: self.settings.clone(),
        };
        let write = || {
            let draft = companion(path, DRAFT);
            private::create_if_missing(&draft)?;
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec_pretty(&stored)?)?;
            file.sync_all()?;
            fs::rename(draft, path)
        };
        write().map_err(failed(path))
    }
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> SetupError {
    move |cause| SetupError::File { path: path.into(), cause }
}
