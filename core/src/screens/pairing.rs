//! The QR code by which a second phone subscribes.

use qrcodegen::{QrCode, QrCodeEcc};

use crate::notify::{Route, RouteError, RouteKind};

/// The light border that a scanner needs, in modules.
const QUIET_ZONE: i32 = 4;

/// A route to a second phone, and the code that leads that phone to it. The code holds no token.
#[derive(Debug, Clone, PartialEq)]
pub struct Pairing {
    /// The route.
    pub route: Route,
    /// The code's rows, with its border. `true` is dark.
    pub code: Vec<Vec<bool>>,
}

impl Pairing {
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
        Ok(Self { route, code: places().map(|y| places().map(|x| code.get_module(x, y)).collect()).collect() })
    }
}
