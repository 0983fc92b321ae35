//! Headless Chromium, driven by its DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support;

/// Chromium reads commands from descriptor 3 and answers on 4.
const LAUNCH: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --window-size=1400,900 --disable-gpu \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update \
    --disable-sync --disable-dev-shm-usage";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    commands_sent: u64,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// Opens a file. From then on, any error in its scripts fails the test.
    pub fn open(page: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "sh"]).arg(support::tool("chromium").get_program());
        command.args(FLAGS.split_whitespace()).args(is_root.then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: None, commands_sent: 0, _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let tab = json!({ "targetId": target["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser.call("Page.enable", json!({}));
        browser.call("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        browser
    }

    /// The text of the first element that matches `selector` and holds `text`, once there is one.
    pub fn find(&mut self, selector: &str, text: &str) -> String {
        self.with_element(selector, text, "element.textContent").as_str().unwrap().into()
    }

    /// Clicks on that element with the mouse.
    pub fn click(&mut self, selector: &str, text: &str) {
        let locate = "(element.scrollIntoView({ block: 'nearest' }), element.getBoundingClientRect().toJSON())";
        let area = self.with_element(selector, text, locate);
        let [x, y] = ["x", "y"].map(|axis| area[axis].as_f64().unwrap() + 3.0);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Types into the element that has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// The value of a JavaScript expression.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{}", answer["exceptionDetails"]);
        answer["result"]["value"].take()
    }

    fn with_element(&mut self, selector: &str, text: &str, expression: &str) -> Value {
        let (selector, text) = (json!(selector), json!(text));
        self.evaluate(&format!(
            "(async () => {{
               for (let tries = 0; tries < 1500; tries++) {{
                 const element = [...document.querySelectorAll({selector})].find((each) => each.textContent.includes({text}));
                 if (element) return {expression};
                 await new Promise((resume) => setTimeout(resume, 20));
               }}
               throw `no ${{{selector}}} with ${{{text}}} in: ${{document.body.innerText}}`;
             }})()"
        ))
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.commands_sent += 1;
        let mut command = json!({ "id": self.commands_sent, "method": method, "params": params });
        self.session.iter().for_each(|session| command["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{command}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            let is_fault = matches!(
                message["method"].as_str(),
                Some("Runtime.exceptionThrown" | "Page.javascriptDialogOpening")
            );
            assert!(!is_fault && message["error"].is_null(), "{method}: {message}");
            if message["id"] == self.commands_sent {
                return message["result"].take();
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe of commands, upon which Chromium ends.
        _ = self.process.wait();
    }
}
