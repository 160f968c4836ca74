//! Drives headless Chromium through its DevTools pipe, on which each message is JSON and a NUL.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::spawn_with;

/// `pixels` reads a copy of a canvas, since Chromium warns of reading one again and again.
const HELPERS: &str = "
    $ = (selector) => document.querySelector(selector);
    $$ = (selector) => [...document.querySelectorAll(selector)];
    pixels = (selector, ...rectangle) => {
        const copy = new OffscreenCanvas($(selector).width, $(selector).height).getContext('2d');
        copy.drawImage($(selector), 0, 0);
        return copy.getImageData(...rectangle);
    };";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    /// The tab, once there is one.
    session: Option<Value>,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        // The pipe is on descriptors 3 and 4. Chromium's sandbox does not start as root, and its
        // own background requests are given nowhere to go.
        let line = "exec timeout 300 chromium --headless --remote-debugging-pipe --no-sandbox \
            --disable-gpu --disable-dev-shm-usage --disable-background-networking \
            --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=\"$0\" \
            3<&0 4>&1 >/dev/null 2>&1";
        let mut command = Command::new("sh");
        let mut process =
            spawn_with(command.args(["-c", line]).arg(profile.path()), Stdio::piped());
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: None, events: Vec::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let target = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", target)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "Chromium is not installed, or has ended");
        serde_json::from_slice(&message).unwrap()
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        let mut request = json!({ "id": 1, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes())
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters).expect("Chromium is not installed, or has ended");
        loop {
            let mut message = self.receive();
            if message["id"].is_null() {
                self.events.push(message);
            } else {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    /// Shows the file in a window `width` pixels wide.
    pub fn open(&mut self, page: &Path, width: u32) {
        let window =
            json!({ "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", window);
        self.events.clear();
        self.call("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        while self.events_of("Page.loadEventFired").next().is_none() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// The value of a JavaScript expression, which may use [`HELPERS`].
    pub fn value(&mut self, expression: &str) -> Value {
        let request = json!({
            "expression": format!("(async () => {expression})()"),
            "awaitPromise": true,
            "returnByValue": true,
        });
        self.call("Runtime.evaluate", json!({ "expression": HELPERS }));
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.value(&format!("$({selector:?}).innerText")).as_str().unwrap().into()
    }

    /// Waits until the expression holds. It fails if the page logs an error, or Chromium's time ends.
    pub fn wait_for(&mut self, condition: &str) {
        while self.value(&format!("(await new Promise(requestAnimationFrame), !!({condition}))"))
            != true
        {
            self.assert_quiet();
        }
    }

    /// Clicks with the mouse, at shares of an element's width and height.
    pub fn click(&mut self, selector: &str, [across, down]: [f64; 2]) {
        let place = self.value(&format!(
            "{{ const it = $({selector:?}); it.scrollIntoView({{ block: 'center' }});
                const box = it.getBoundingClientRect();
                return [box.x + box.width * {across}, box.y + box.height * {down}]; }}"
        ));
        for (kind, buttons) in [("mouseMoved", 0), ("mousePressed", 1), ("mouseReleased", 0)] {
            let event = json!({
                "type": kind, "x": place[0], "y": place[1],
                "button": "left", "buttons": buttons, "clickCount": 1,
            });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    fn events_of(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |event| event["method"] == method).map(|it| &it["params"])
    }

    /// The page has logged nothing, thrown nothing, and asked for nothing but itself.
    #[track_caller]
    pub fn assert_quiet(&self) {
        for method in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"] {
            assert_eq!(self.events_of(method).next(), None);
        }
        let requests = self.events_of("Network.requestWillBeSent");
        let addresses = requests.map(|request| request["request"]["url"].as_str().unwrap());
        let outside: Vec<&str> = addresses.filter(|url| !url.starts_with("data:")).collect();
        assert!(matches!(outside[..], [page] if page.starts_with("file:")), "{outside:?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        let _ = self.send("Browser.close", json!({}));
        let _ = self.process.wait();
    }
}
