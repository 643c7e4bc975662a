//! Makes the outbox's requests over HTTP. What to send, and when, is decided in [`heedful::notify`].

use heedful::notify::{Outcome, Request};

/// An HTTP client that keeps the outbox's rules.
#[derive(Debug)]
pub struct Client(ureq::Agent);

impl Default for Client {
    fn default() -> Self {
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(Request::TIMEOUT))
            .http_status_as_error(false)
            // A redirect would turn the POST into a GET, whose success would pass for a delivery.
            .max_redirects(0)
            // Requests are minutes apart, and a connection that a router has forgotten costs a whole timeout.
            .max_idle_connections(0)
            .user_agent(concat!("heedful/", env!("CARGO_PKG_VERSION")))
            .build();
        Self(config.new_agent())
    }
}

impl Client {
    /// Makes one request.
    pub fn send(&self, request: &Request) -> Outcome {
        self.exchange(request).unwrap_or_else(|error| Outcome::NoResponse { cause: error.to_string() })
    }

    fn exchange(&self, request: &Request) -> Result<Outcome, ureq::Error> {
        let head = ureq::http::Request::builder().method(request.method).uri(&request.url);
        let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
        let mut response = match request.method {
            "POST" => self.0.run(head.body(request.body.as_str())?),
            _ => self.0.run(head.body(())?),
        }?;
        let retry_after =
            response.headers().get("Retry-After").and_then(|value| value.to_str().ok()).map(str::to_owned);
        // The status stands even if the body is cut short.
        let body =
            response.body_mut().with_config().limit(Request::BODY_LIMIT_BYTES).read_to_string().unwrap_or_default();
        Ok(Outcome::Response { status: response.status().as_u16(), retry_after, body })
    }
}
