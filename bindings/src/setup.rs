//! What a phone remembers between runs.

use heedful::alerts::{Settings, Stage};
use heedful::session;

use crate::error::{HeedfulError, Result};
use crate::notify::Route;

/// How this phone listens. It is saved, so that listening can resume after the app has been killed.
#[derive(Debug, Clone, PartialEq, uniffi::Record)]
pub struct Setup {
    /// When to alert, and in what words.
    pub settings: Settings,
    /// Where else alerts go.
    pub routes: Vec<Route>,
    /// The phone lies beside the child, so it must make no sound or vibration. This needs a route.
    pub stays_with_child: bool,
    /// Episodes, alerts and the time listened go into the journal.
    pub keeps_journal: bool,
    /// On Android, capture through Oboe, if the library was built with it.
    pub native_capture: bool,
}

impl From<session::Setup> for Setup {
    fn from(core: session::Setup) -> Self {
        let session::Setup { settings, routes, stays_with_child, keeps_journal, native_capture } = core;
        let routes = routes.iter().map(Into::into).collect();
        Self { settings, routes, stays_with_child, keeps_journal, native_capture }
    }
}

impl TryFrom<Setup> for session::Setup {
    type Error = HeedfulError;

    fn try_from(app: Setup) -> Result<Self> {
        let Setup { settings, routes, stays_with_child, keeps_journal, native_capture } = app;
        let routes = routes.iter().map(Route::checked).collect::<Result<_>>()?;
        settings.validate()?;
        Ok(Self { settings, routes, stays_with_child, keeps_journal, native_capture })
    }
}

/// The default settings.
#[uniffi::export]
pub fn default_alert_settings() -> Settings {
    Settings::default()
}

/// A phone that keeps a journal, alerts aloud and sends nothing.
#[uniffi::export]
pub fn default_setup() -> Setup {
    session::Setup::default().into()
}

/// `setup` with this advice in every alert about protest. A blank text brings the usual words back.
#[uniffi::export]
pub fn with_advice(mut setup: Setup, advice: String) -> Setup {
    for stage in [Stage::Sustained, Stage::Repeated, Stage::Scream, Stage::Ongoing, Stage::Stronger, Stage::Again] {
        setup.settings.messages.remove(&stage);
        setup.settings.messages.extend((!advice.trim().is_empty()).then(|| (stage, advice.clone())));
    }
    setup
}

#[cfg(test)]
mod tests {
    use heedful::alerts::QuietHours;
    use heedful::notify::RouteKind;
    use uniffi::{Lift, Lower};

    use super::*;
    use crate::UniFfiTag;

    fn crossed<T: Lower<UniFfiTag> + Lift<UniFfiTag>>(value: T) -> T {
        T::try_lift_from_rust_buffer(T::lower_into_rust_buffer(value)).unwrap()
    }

    fn quiet_hours(from_minute: i32, until_minute: i32) -> QuietHours {
        let bytes = [from_minute.to_be_bytes(), until_minute.to_be_bytes()].concat();
        <QuietHours as Lift<UniFfiTag>>::try_read(&mut &bytes[..]).unwrap()
    }

    #[test]
    fn setup_crosses_to_the_core_and_back_unchanged() {
        let (url, token, name) = ("https://hook.example/a".into(), Some("secret".into()), Some("Hub".into()));
        let route = Route { kind: RouteKind::Webhook, url, token, name, order: 2, heartbeat: true, gentle: true };
        let mut setup = Setup { routes: vec![route], stays_with_child: true, ..default_setup() };
        setup.settings.name = Some("Bedroom".into());
        setup.settings.quiet_hours = Some(quiet_hours(22 * 60 + 30, 0));
        assert_eq!(setup.settings.quiet_hours.unwrap().from, jiff::civil::time(22, 30, 0, 0));
        setup.settings.messages.insert(Stage::Scream, "\"Ear\" defenders\n🎧".into());
        assert_eq!(Setup::from(session::Setup::try_from(crossed(setup.clone())).unwrap()), setup);

        setup.settings.quiet_hours = Some(quiet_hours(1440, 0));
        assert!(session::Setup::try_from(crossed(setup)).unwrap_err().to_string().contains("0 to 1439"));
    }
}
