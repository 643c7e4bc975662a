//! The QR code by which a second phone subscribes, and the tests that it must pass.

use qrcodegen::{QrCode, QrCodeEcc};

use crate::notify::{Route, RouteError, RouteKind};
use crate::session::{Session, SessionError};
use crate::text::say;

/// The light border that a scanner needs, in modules.
const QUIET_ZONE: i32 = 4;

/// A route to a second phone, and the code that leads that phone to it. The code holds no token.
///
/// The route is saved only once a first alert and then an urgent one have rung on that phone.
#[derive(Debug, Clone, PartialEq)]
pub struct Pairing {
    /// The route.
    pub route: Route,
    /// The code's rows, with its border. `true` is dark.
    pub code: Vec<Vec<bool>>,
    /// What to do before the next test, or the question whether it rang.
    pub prompt: String,
    /// That the last test did not ring, as a sentence.
    pub problem: Option<String>,
    /// A test has been sent, so the screen offers yes and no.
    pub is_asking: bool,
    /// It is at the second test, which is [`Route::check_urgent`]. The first is [`Route::check`].
    pub is_urgent: bool,
}

impl Pairing {
    /// The server for a family that has none of its own.
    pub const PUBLIC_SERVER: &str = "https://ntfy.sh";

    /// ntfy's Android app subscribes when it is given an `ntfy://` link. Its iPhone app takes no link, so there the code
    /// holds only the topic, to paste.
    pub fn new(server: &str, topic: &str, token: &str, for_iphone: bool) -> Result<Self, RouteError> {
        let url = format!("{}/{topic}", server.trim().trim_end_matches('/'));
        let route = Route::new(RouteKind::Ntfy, &url, Some(token.trim()).filter(|token| !token.is_empty()))?;
        let text = match url.split_once("://").ok_or(RouteError::NotHttp)? {
            _ if for_iphone => topic.to_owned(),
            (scheme, address) if scheme.eq_ignore_ascii_case("http") => format!("ntfy://{address}?secure=false"),
            (_, address) => format!("ntfy://{address}"),
        };
        let code = QrCode::encode_text(&text, QrCodeEcc::Medium).map_err(|_| RouteError::NotHttp)?;
        let places = || -QUIET_ZONE..code.size() + QUIET_ZONE;
        let code = places().map(|y| places().map(|x| code.get_module(x, y)).collect()).collect();
        Ok(Self { route, code, prompt: say!("pair-lock"), problem: None, is_asking: false, is_urgent: false })
    }

    /// The server has taken the test.
    pub fn sent(self) -> Self {
        Self { prompt: say!("pair-sent"), problem: None, is_asking: true, ..self }
    }

    /// Takes the answer, and returns the next step. A test that did not ring leads back to the first. Once both `rang`,
    /// the route is saved, after those that the session has, and there is no next step.
    pub fn answer(self, rang: bool, session: &Session, stays_with_child: bool) -> Result<Option<Self>, SessionError> {
        if !self.is_asking {
            return Ok(Some(self));
        }
        if !(rang && self.is_urgent) {
            let prompt = if rang { say!("pair-lock-again") } else { say!("pair-lock") };
            let problem = (!rang).then(|| say!("pair-silent-text"));
            return Ok(Some(Self { prompt, problem, is_asking: false, is_urgent: rang, ..self }));
        }
        let mut setup = session.setup()?;
        setup.routes.retain(|known| known.url() != self.route.url());
        setup.routes.push(self.route.with_order(setup.next_order(RouteKind::Ntfy)));
        setup.stays_with_child = stays_with_child;
        session.configure(&setup).map(|()| None)
    }
}
