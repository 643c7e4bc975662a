//! The options that `listen` and `notify-test` share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use heedful::notify::{Route, RouteKind};
use heedful::session::Setup;

#[derive(clap::Args)]
pub struct AlertOptions {
    /// Settings and routes for alerts, in TOML
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Post alerts to this ntfy topic, as in https://ntfy.sh/TOPIC. Give it again for each caregiver who is told if the
    /// one before does not answer [default: HEEDFUL_NTFY_URL, which other users of the computer cannot see]. A token is
    /// taken from HEEDFUL_NTFY_TOKEN
    #[arg(long, value_name = "[NAME=]URL")]
    notify: Vec<String>,
    /// Post alerts to this URL as JSON [default: HEEDFUL_WEBHOOK_URL]. A token is taken from HEEDFUL_WEBHOOK_TOKEN
    #[arg(long, value_name = "[NAME=]URL")]
    webhook: Vec<String>,
    /// Also post a heartbeat to each webhook, so that its owner can notice a listener that has died
    #[arg(long)]
    heartbeat: bool,
}

impl AlertOptions {
    /// The file's settings and routes, followed by the routes of the options or the environment.
    pub fn setup(&self) -> Result<Setup> {
        let mut setup = self.config.as_ref().map_or(Ok(Setup::default()), |path| {
            let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            Setup::from_toml(&text).with_context(|| path.display().to_string())
        })?;
        for (kind, given, flag, prefix) in [
            (RouteKind::Ntfy, &self.notify, "--notify", "HEEDFUL_NTFY"),
            (RouteKind::Webhook, &self.webhook, "--webhook", "HEEDFUL_WEBHOOK"),
        ] {
            let variable = format!("{prefix}_URL");
            let (addresses, origin) = match given.is_empty() {
                true => (environment(&variable).into_iter().collect(), variable.as_str()),
                false => (given.clone(), flag),
            };
            for address in addresses {
                let route = parse_route(kind, &address).context(origin.to_owned())?;
                setup.routes.push(route.with_order(setup.next_order(kind)));
            }
            if let Some(token) = environment(&format!("{prefix}_TOKEN")) {
                setup.give_token(kind, &token).with_context(|| format!("{prefix}_TOKEN"))?;
            }
        }
        if self.heartbeat {
            setup.routes = setup.routes.into_iter().map(|route| route.with_heartbeat(true)).collect();
        }
        setup.validate()?;
        Ok(setup)
    }
}

fn environment(variable: &str) -> Option<String> {
    std::env::var_os(variable)
        .map(|value| value.to_string_lossy().into_owned())
        .filter(|value| !value.trim().is_empty())
}

fn parse_route(kind: RouteKind, address: &str) -> Result<Route> {
    Ok(match address.split_once('=').filter(|(name, _)| !name.contains("://")) {
        Some((name, url)) => Route::new(kind, url, None)?.named(name)?,
        None => Route::new(kind, address, None)?,
    })
}
