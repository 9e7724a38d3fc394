//! Headless Chromium, driven through ChromeDriver. Both must be on the `PATH`.

use std::path::Path;
use std::process::Stdio;

use axum::body::{Body, to_bytes};
use axum::http::{Method, Request};
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use lastro::serde_json::{self, Value, json};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// A program that runs, with all that it starts, until this is dropped.
pub struct Running(Child);

impl Running {
    /// Waits for the line of output that starts with `ready`, and gives the rest of that line.
    pub async fn start(command: &mut Command, ready: &str) -> (Self, String) {
        let child = command.process_group(0).stdout(Stdio::piped()).spawn();
        let mut running = Self(child.unwrap());
        let mut lines = BufReader::new(running.0.stdout.as_mut().unwrap()).lines();
        loop {
            let line = lines.next_line().await.unwrap().expect("it starts");
            if let Some(rest) = line.strip_prefix(ready) {
                return (running, rest.to_owned());
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            kill_process_group(group, Signal::KILL).ok();
        }
    }
}

pub struct Browser {
    url: String,
    _driver: Running,
    _profile: TempDir,
}

impl Browser {
    pub async fn start() -> Self {
        let find = |name| which::which(name).expect("install `chromium` and `chromium-driver`");
        let profile = TempDir::new().unwrap();
        let mut driver = Command::new(find("chromedriver"));
        driver.arg("--port=0").env("TMPDIR", profile.path());
        let ready = "ChromeDriver was started successfully on port ";
        let (driver, port) = Running::start(&mut driver, ready).await;

        let mut arguments = vec![
            "--headless",
            "--window-size=1280,1050",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ];
        // Chromium has no sandbox for root. This is not the sandbox of a frame.
        arguments.extend(geteuid().is_root().then_some("--no-sandbox"));
        let wanted = json!({ "capabilities": { "alwaysMatch": {
            "goog:chromeOptions": { "binary": find("chromium"), "args": arguments },
            "timeouts": { "implicit": 30_000 },
        } } });
        let mut browser = Self {
            url: format!("http://127.0.0.1:{}/session", port.trim_end_matches('.')),
            _driver: driver,
            _profile: profile,
        };
        let session = browser.call("", Some(wanted)).await;
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    pub async fn visit(&self, url: &str) {
        self.call("/url", Some(json!({ "url": url }))).await;
    }

    pub async fn click(&self, selector: &str) {
        let path = self.path_of(selector).await + "/click";
        self.call(&path, Some(json!({}))).await;
    }

    /// Waits until something matches, and gives its text as it is shown.
    pub async fn text(&self, selector: &str) -> String {
        self.string(&(self.path_of(selector).await + "/text")).await
    }

    pub async fn title(&self) -> String {
        self.string("/title").await
    }

    /// Later selectors apply inside this frame.
    pub async fn enter(&self, selector: &str) {
        let frame = self.find(selector).await;
        self.call("/frame", Some(json!({ "id": frame }))).await;
    }

    /// Saves what the window shows as `target/tmp/NAME.png`.
    pub async fn screenshot(&self, name: &str) {
        let picture = BASE64_STANDARD.decode(self.string("/screenshot").await);
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        std::fs::write(path, picture.unwrap()).unwrap();
    }

    async fn find(&self, selector: &str) -> Value {
        let query = json!({ "using": "css selector", "value": selector });
        self.call("/element", Some(query)).await
    }

    async fn path_of(&self, selector: &str) -> String {
        // WebDriver's name for the field that identifies an element.
        const ID: &str = "element-6066-11e4-a52e-4f735466cecf";
        format!("/element/{}", self.find(selector).await[ID].as_str().unwrap())
    }

    async fn string(&self, path: &str) -> String {
        serde_json::from_value(self.call(path, None).await).unwrap()
    }

    async fn call(&self, path: &str, body: Option<Value>) -> Value {
        let request = Request::builder()
            .method(if body.is_some() { Method::POST } else { Method::GET })
            .uri(format!("{}{path}", self.url))
            .body(body.map(|body| body.to_string()).unwrap_or_default());
        let client = Client::builder(TokioExecutor::new()).build_http();
        let (head, body) = client.request(request.unwrap()).await.unwrap().into_parts();
        let body = to_bytes(Body::new(body), usize::MAX).await.unwrap();
        let mut answer: Value = serde_json::from_slice(&body).unwrap();
        assert!(head.status.is_success(), "{path}: {}", answer["value"]["message"]);
        answer["value"].take()
    }
}
