//! A real ntfy server and a scripted webhook, both on loopback.

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use crate::listen::harness::{DEADLINE, Folder, Process, eventually};

pub fn http() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).timeout_global(Some(DEADLINE)).build().new_agent()
}

pub struct Ntfy {
    folder: Folder,
    address: String,
    server: Option<Process>,
    /// For reading, on a server that wants one.
    token: Option<&'static str>,
    pub daily_limit: Option<u32>,
}

impl Ntfy {
    /// A server that has its port and is not running yet.
    pub fn down() -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        Self { folder: Folder::new(), address, server: None, token: None, daily_limit: None }
    }

    pub fn running() -> Self {
        let mut ntfy = Self::down();
        ntfy.start();
        ntfy
    }

    /// A server that lets in only `token`, and acknowledgements from anyone.
    pub fn private(token: &'static str) -> Self {
        let mut ntfy = Self { token: Some(token), ..Self::down() };
        ntfy.start();
        ntfy
    }

    pub fn start(&mut self) {
        // The tests read far more often than a phone would.
        let mut config = String::from("visitor-request-limit-exempt-hosts: 127.0.0.1\n");
        // As on ntfy.sh, a message is stored only after a while, and until then cannot be read, replaced or deleted.
        config += "cache-batch-timeout: 1500ms\ncache-batch-size: 100\n";
        config += &self.daily_limit.map_or(String::new(), |limit| format!("visitor-message-daily-limit: {limit}\n"));
        if let Some(token) = self.token {
            // The user's password hash is well-formed and matches no password.
            let (file, hash) = (self.folder.path("users.db"), format!("$2a$10${}", "a".repeat(53)));
            config += &format!("auth-file: {file}\nauth-default-access: deny-all\nauth-users: ['home:{hash}:user']\n");
            config += &format!(
                "auth-tokens: ['home:{token}']\nauth-access: ['home:nursery*:rw', '*:nursery-ack:write-only']\n"
            );
        }
        let mut server = Command::new("ntfy");
        server.args(["serve", "--listen-http", &self.address, "--cache-file", &self.folder.path("cache.db")]);
        server.args(["--config", &self.folder.file("server.yml", config)]).stderr(Stdio::null());
        let server = self.server.insert(Process(server.spawn().unwrap()));
        eventually("ntfy to start", || {
            assert_eq!(server.0.try_wait().unwrap(), None, "ntfy has ended");
            http().get(format!("http://{}/v1/health", self.address)).call().ok()
        });
    }

    pub fn topic(&self) -> String {
        format!("http://{}/nursery", self.address)
    }

    /// Waits until all that has been posted is stored.
    pub fn stored(&self) -> &Self {
        let marker = format!("http://{}/nursery-marker{}", self.address, heedful::Uid::random());
        http().post(&marker).send("marker").unwrap();
        let read = || http().get(format!("{marker}/json?poll=1")).call().unwrap().body_mut().read_to_string().unwrap();
        eventually("ntfy to store its batch", || (!read().is_empty()).then_some(self))
    }

    /// What a phone gets that reconnects after `last`.
    pub fn shown_since(&self, last: &Value) -> Vec<Value> {
        self.read(&format!("&since={}", last["id"].as_str().unwrap()))
    }

    /// What a phone has been shown.
    pub fn shown(&self) -> Vec<Value> {
        self.read("")
    }

    /// What the server is holding for later.
    pub fn scheduled(&self) -> Vec<Value> {
        let (all, shown) = (self.read("&scheduled=1"), self.shown());
        all.into_iter().filter(|message| !shown.contains(message)).collect()
    }

    /// The first message to be shown whose title holds `text`.
    pub fn expect(&self, text: &str) -> Value {
        eventually(text, || self.shown().into_iter().find(|message| message["title"].as_str().unwrap().contains(text)))
    }

    fn read(&self, query: &str) -> Vec<Value> {
        let mut request = http().get(format!("{}/json?poll=1{query}", self.topic()));
        if let Some(token) = self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let body = request.call().unwrap().body_mut().read_to_string().unwrap();
        body.lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|line| line["event"] == "message")
            .collect()
    }
}

pub struct Webhook(tiny_http::Server);

pub struct Call {
    pub when: Instant,
    pub authorization: Option<String>,
    pub body: Value,
}

impl Webhook {
    pub fn new() -> Self {
        Self(tiny_http::Server::http("127.0.0.1:0").unwrap())
    }

    pub fn url(&self) -> String {
        format!("http://{}/hook?key=s3cret", self.0.server_addr())
    }

    /// Waits for a POST, and answers it with `status` and perhaps a header.
    pub fn answer(&self, status: u16, header: Option<&str>) -> Call {
        let mut request = self.0.recv_timeout(DEADLINE).unwrap().expect("a request in time");
        assert_eq!((request.method(), request.url()), (&tiny_http::Method::Post, "/hook?key=s3cret"));
        let authorization = request.headers().iter().find(|header| header.field.equiv("Authorization"));
        let authorization = authorization.map(|header| header.value.to_string());
        let call =
            Call { when: Instant::now(), authorization, body: serde_json::from_reader(request.as_reader()).unwrap() };
        let mut response = tiny_http::Response::empty(status);
        header.into_iter().for_each(|header| response.add_header(header.parse::<tiny_http::Header>().unwrap()));
        request.respond(response).unwrap();
        call
    }
}
