//! The supervisor's side: starting a worker, asking it with a time limit, and ending it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use proofmark_results::{Case, Verdict};
use proofmark_scene::BackendError;
use serde::de::DeserializeOwned;

use super::ARGUMENT;
use super::protocol::{self, GREETING, Refusal, Request, VERSION};
use crate::{Examination, RunError};

/// How much of a worker's last output is kept.
const OUTPUT_BYTES: usize = 4096;
/// Time limits are counted in waits of this length, so time that the supervisor itself spends
/// stopped is not held against a worker.
const TICK: Duration = Duration::from_millis(50);
/// How long a killed worker is waited for. One that is stuck in the kernel is left behind.
const LAST_WAIT: Duration = Duration::from_secs(5);
/// Mesa's device-selection layer prints this in every process that has no desktop.
const NOISE: &str = "XDG_RUNTIME_DIR";

/// How to start workers.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// The program, which must call [`serve`](super::serve) when given [`ARGUMENT`].
    pub program: PathBuf,
    /// Variables to set beyond the supervisor's own.
    pub environment: Vec<(String, String)>,
    /// How long a worker may take over one request.
    pub timeout: Duration,
}

/// Why a request got no answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CaseError {
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("{reason}")]
    Crash { reason: String, output: String, messages: Vec<String> },
    #[error("{reason}")]
    Timeout { reason: String, output: String },
    /// naga did not translate a shader.
    #[error("{0}")]
    Translation(String),
    /// There is nothing to judge an image against.
    #[error("not checked, since the reference cannot run the scene: {0}")]
    NoReference(String),
    /// The whole run cannot go on.
    #[error(transparent)]
    Fatal(RunError),
}

impl From<RunError> for CaseError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::NoReference { reason, .. } => Self::NoReference(reason),
            other => Self::Fatal(other),
        }
    }
}

impl CaseError {
    /// Whether a worker crashed or hung.
    pub fn is_lost_worker(&self) -> bool {
        matches!(self, Self::Crash { .. } | Self::Timeout { .. })
    }

    /// Notes the error in `case`, and returns the verdict that it means.
    pub fn record(self, case: &mut Case) -> Result<Verdict, RunError> {
        let reason = self.to_string();
        let (verdict, output) = match self {
            Self::Fatal(error) => return Err(error),
            Self::Unsupported(_) => (Verdict::Unsupported, String::new()),
            Self::Translation(_) => (Verdict::Fail, String::new()),
            Self::NoReference(_) => (Verdict::Inconclusive, String::new()),
            // The device was there when the run was planned.
            Self::Unavailable(_) => (Verdict::Crash, String::new()),
            Self::Crash { output, messages, .. } => {
                case.messages.extend(messages);
                (Verdict::Crash, output)
            }
            Self::Timeout { output, .. } => (Verdict::Timeout, output),
        };
        (case.diagnosis, case.driver_output) = (reason, output);
        Ok(verdict)
    }
}

enum Heard {
    Answer(Vec<u8>),
    OtherVersion(String),
    End(io::Error),
}

/// A running worker. Dropping it ends the process.
pub(crate) struct Worker {
    program: PathBuf,
    timeout: Duration,
    /// What the outstanding request is for, and how long it is meant to take.
    asked: (&'static str, Duration),
    child: Child,
    requests: ChildStdin,
    heard: Receiver<Heard>,
    output: Arc<Mutex<VecDeque<u8>>>,
    output_reader: JoinHandle<()>,
}

impl Launcher {
    /// Starts copies of the running program.
    pub fn this_program(timeout: Duration) -> Result<Self, RunError> {
        let program =
            std::env::current_exe().map_err(|e| RunError::Spawn("this program".into(), e))?;
        Ok(Self { program, environment: Vec::new(), timeout })
    }

    /// The worker must be dropped before the calling thread ends, which on Linux kills it.
    pub(crate) fn spawn(&self) -> Result<Worker, RunError> {
        let mut command = Command::new(&self.program);
        command.arg(ARGUMENT).envs(self.environment.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C must reach the supervisor alone, or it could record its workers' deaths as crashes.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
        let mut child = command.spawn().map_err(|e| RunError::Spawn(self.program.clone(), e))?;
        let (Some(requests), Some(answers), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };

        let (sender, heard) = channel();
        thread::spawn(move || {
            if let Err(error) = listen(BufReader::new(answers), &sender) {
                let _ = sender.send(Heard::End(error));
            }
        });
        let output = Arc::<Mutex<VecDeque<u8>>>::default();
        let tail = Arc::clone(&output);
        Ok(Worker {
            program: self.program.clone(),
            timeout: self.timeout,
            asked: ("starting", Duration::ZERO),
            child,
            requests,
            heard,
            output,
            output_reader: thread::spawn(move || keep_tail(errors, &tail)),
        })
    }
}

/// Forwards a worker's answers. A failed send only means that the worker has been dropped.
fn listen(mut answers: impl BufRead, sender: &Sender<Heard>) -> io::Result<()> {
    let version = loop {
        let mut line = Vec::new();
        if answers.by_ref().take(OUTPUT_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        if let Some(version) = line.strip_prefix(GREETING.as_bytes()) {
            break String::from_utf8_lossy(version).trim().to_owned();
        }
    };
    if version != VERSION.to_string() {
        let _ = sender.send(Heard::OtherVersion(version));
        return Ok(());
    }
    while sender.send(Heard::Answer(protocol::read(&mut answers)?)).is_ok() {}
    Ok(())
}

fn keep_tail(mut pipe: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut block = [0; OUTPUT_BYTES];
    while let Ok(length @ 1..) = pipe.read(&mut block) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&block[..length]);
        let excess = tail.len().saturating_sub(OUTPUT_BYTES);
        tail.drain(..excess);
    }
}

/// Calls `check` until it gives something or `limit` has passed.
fn poll<T>(limit: Duration, mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match check() {
            None if start.elapsed() < limit => thread::sleep(Duration::from_millis(1)),
            result => return result,
        }
    }
}

impl Worker {
    /// Sends a request and waits for its answer.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, CaseError> {
        self.send(request);
        self.receive()
    }

    /// Sends a request. If the worker has died, [`Worker::receive`] says how.
    pub fn send(&mut self, request: &Request) {
        self.asked = match request {
            Request::Devices { .. } => ("listing devices", Duration::ZERO),
            Request::Open { .. } | Request::OpenInWindow { .. } => {
                ("opening the device", Duration::ZERO)
            }
            Request::Load { .. } => ("loading the scene and drawing it once", Duration::ZERO),
            Request::Time(pace) => ("drawing frames", pace.longest()),
            Request::Read => ("reading the image", Duration::ZERO),
            Request::DrawFaulty { .. } => ("drawing a scene with a planted fault", Duration::ZERO),
            Request::DrawRepaired { .. } => {
                ("drawing a scene with repaired shaders", Duration::ZERO)
            }
            Request::Judge => ("judging the image", Duration::ZERO),
            Request::Unload => ("freeing the scene", Duration::ZERO),
        };
        let _ = protocol::write(&mut self.requests, request);
    }

    /// Waits for the answer to the last request. After a crash or a timeout the process is gone.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T, CaseError> {
        let (doing, planned) = self.asked;
        let ticks = (self.timeout + planned).div_duration_f64(TICK).ceil() as u64;
        let mut waits = (0..ticks).map(|_| self.heard.recv_timeout(TICK));
        let answer = match waits.find(|heard| !matches!(heard, Err(RecvTimeoutError::Timeout))) {
            Some(Ok(Heard::Answer(body))) => protocol::decode::<Result<T, Refusal>>(&body),
            Some(Ok(Heard::End(error))) => Err(error),
            Some(Err(_)) => Err(ErrorKind::UnexpectedEof.into()),
            Some(Ok(Heard::OtherVersion(version))) => {
                return Err(RunError::Protocol(self.program.clone(), version, VERSION).into());
            }
            None => {
                let seconds = self.timeout.as_secs_f64();
                let reason = format!("no answer in {seconds} s while {doing}");
                return Err(CaseError::Timeout { reason, output: self.last_words() });
            }
        };
        let mut messages = Vec::new();
        let what = match answer {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(Refusal::Input(reason))) => return Err(RunError::Plan(reason).into()),
            Ok(Err(Refusal::Backend(BackendError::Unsupported(reason)))) => {
                return Err(CaseError::Unsupported(reason));
            }
            Ok(Err(Refusal::Backend(error @ BackendError::Unavailable { .. }))) => {
                return Err(CaseError::Unavailable(error.to_string()));
            }
            Ok(Err(Refusal::Backend(BackendError::Translation(reason)))) => {
                return Err(CaseError::Translation(reason));
            }
            Ok(Err(Refusal::Backend(BackendError::ReferenceLimit(reason)))) => {
                return Err(CaseError::NoReference(reason));
            }
            Ok(Err(Refusal::Backend(error))) => error.to_string(),
            Ok(Err(Refusal::Validated(error, said))) => {
                messages = said;
                error.to_string()
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                "the worker's answer was garbled".into()
            }
            Err(_) => match self.exit_status(Duration::from_secs(1)) {
                Some(status) => format!("the worker ended with {status}"),
                None => "the worker hung up".into(),
            },
        };
        let mut reason = format!("{what} while {doing}");
        if let Some(first) = messages.first() {
            reason += &format!("; {}", Examination::complaint(first));
        }
        Err(CaseError::Crash { reason, output: self.last_words(), messages })
    }

    fn exit_status(&mut self, limit: Duration) -> Option<ExitStatus> {
        poll(limit, || self.child.try_wait().ok().flatten())
    }

    fn end(&mut self) {
        // It fails only if the process has ended already.
        let _ = self.child.kill();
        self.exit_status(LAST_WAIT);
    }

    /// Ends the process, and returns the last of what it printed.
    fn last_words(&mut self) -> String {
        self.end();
        // A process that the driver started may hold the pipe open.
        poll(Duration::from_millis(500), || self.output_reader.is_finished().then_some(()));
        let mut tail = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(tail.make_contiguous());
        text.lines().filter(|line| !line.contains(NOISE)).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}
