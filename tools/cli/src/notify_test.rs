//! `heedful notify-test`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;
use heedful::notify::{Route, RouteKind};
use heedful::session::Setup;
use heedful_lab::delivery::Client;
use jiff::ZonedDateTime;

use crate::listen::alert_options::AlertOptions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    alerts: AlertOptions,
    /// Send it as an urgent alert, and not as a first one
    #[arg(long)]
    urgent: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Setup { settings, routes, .. } = args.alerts.setup()?;
    ensure!(!routes.is_empty(), "name the route to test, with --notify URL, --webhook URL or --config FILE");
    let (client, mut code) = (Client::default(), ExitCode::SUCCESS);
    for (route, name) in routes.iter().zip(Route::names(&routes)?) {
        let check = if args.urgent { Route::check_urgent } else { Route::check };
        let problem = check(route, &settings, &ZonedDateTime::now()).into_iter().find_map(|request| {
            let problem = route.problem(request.purpose, &client.send(&request))?;
            Some(format!("{} failed: {problem}", request.purpose))
        });
        match problem {
            None => {
                writeln!(io::stdout(), "{name}: the server took a test alert. Did the phone ring while it was locked?")?
            }
            Some(problem) => {
                writeln!(io::stderr(), "heedful: {name}: {problem}")?;
                code = ExitCode::FAILURE;
            }
        }
    }
    if code == ExitCode::SUCCESS && routes.iter().any(|route| route.kind() == RouteKind::Ntfy) {
        writeln!(io::stdout(), "\n{}", Route::ntfy_advice())?;
    }
    Ok(code)
}
