//! The worker's side. Its state is where it is in three nested loops: with no backend, with a
//! backend open, and with a scene loaded.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, channel};

use filedescriptor::{FileDescriptor, StdioDescriptor};
use proofmark_judge::{Dose, Fault};
use proofmark_results::Workload;
use proofmark_scene::{BackendError, DeviceInfo, Moment, OpenOptions, Scene};
use proofmark_workloads::Catalog;
use serde::Serialize;

use super::memory;
use super::protocol::{
    self, Examined, GREETING, Loaded, Opened, Picture, ReadBack, Refusal, Request, ShaderRepair,
    VERSION,
};
use crate::timing::milliseconds;
use crate::{BackendKind, Examination, Executor, Prepared, Stage, prepared};

/// Answers a supervisor's requests until it hangs up, and then ends the process.
pub fn serve(catalog: &Catalog) -> io::Result<()> {
    // The end of standard input ends a busy worker too, but only this ends a stopped one.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    // From here on, what a driver prints joins standard error, and the answers have a pipe of
    // their own.
    let mut answers = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)
        .map_err(io::Error::other)?;
    answers.write_all(format!("\n{GREETING}{VERSION}\n").as_bytes())?;

    let (sender, requests) = channel();
    std::thread::spawn(move || {
        while let Ok(body) = protocol::read(&mut io::stdin().lock()) {
            let _ = sender.send(protocol::decode(&body));
        }
        std::process::exit(0);
    });
    Server { catalog, requests, answers, compiled: HashSet::new(), faulted: None }.without_backend()
}

struct Server<'a> {
    catalog: &'a Catalog,
    requests: Receiver<io::Result<Request>>,
    answers: FileDescriptor,
    /// The text of every shader that this process has loaded.
    compiled: HashSet<String>,
    /// The scene that faults were last planted in, which the next will most likely be too.
    faulted: Option<(Workload, Box<dyn Scene>)>,
}

fn kind(backend: &str) -> Result<BackendKind, Refusal> {
    backend.parse::<BackendKind>().map_err(|error| Refusal::Input(error.to_string()))
}

fn devices(backend: &str, validate: bool) -> Result<Vec<DeviceInfo>, Refusal> {
    let kind = kind(backend)?;
    if validate {
        kind.open(&OpenOptions { device: 0, validate })?;
    }
    Ok(kind.devices()?)
}

impl Server<'_> {
    fn next(&self) -> io::Result<Request> {
        self.requests.recv().map_err(io::Error::other)?
    }

    fn answer<T: Serialize>(&mut self, answer: Result<T, Refusal>) -> io::Result<()> {
        protocol::write(&mut self.answers, &answer)
    }

    fn refuse(&mut self, refusal: impl Into<Refusal>) -> io::Result<()> {
        self.answer::<()>(Err(refusal.into()))
    }

    fn out_of_turn(&mut self, request: &Request) -> io::Result<()> {
        self.refuse(Refusal::Input(format!("the request {request:?} is out of turn")))
    }

    fn without_backend(&mut self) -> io::Result<()> {
        loop {
            let opened = match self.next()? {
                Request::Open { backend, options } => {
                    kind(&backend).and_then(|kind| Ok(Executor::open(kind, &options)?))
                }
                Request::OpenInWindow { backend, options, size, mode } => kind(&backend)
                    .and_then(|kind| Ok(Executor::open_in_window(kind, &options, size, mode)?)),
                Request::Devices { backend, validate } => {
                    self.answer(devices(&backend, validate))?;
                    continue;
                }
                other => {
                    self.out_of_turn(&other)?;
                    continue;
                }
            };
            match opened {
                Ok(executor) => return self.with_backend(executor),
                Err(refusal) => self.refuse(refusal)?,
            }
        }
    }

    fn with_backend(&mut self, mut executor: Executor) -> io::Result<()> {
        self.answer(Ok(Opened {
            device: executor.device().clone(),
            startup_ms: milliseconds(executor.startup()),
            language: executor.language(),
            cpu_clock: executor.cpu_clock(),
        }))?;
        loop {
            match self.next()? {
                Request::Load { workload, timed } => self.load(&mut executor, &workload, timed)?,
                Request::DrawFaulty { workload, fault, dose } => {
                    let pictures = self.draw_faulty(&mut executor, workload, &fault, dose);
                    self.answer(pictures)?;
                }
                Request::DrawRepaired { workload, repairs } => {
                    self.answer(self.draw_repaired(&mut executor, &workload, &repairs))?;
                }
                other => self.out_of_turn(&other)?,
            }
        }
    }

    fn load(
        &mut self,
        executor: &mut Executor,
        workload: &Workload,
        timed: bool,
    ) -> io::Result<()> {
        let prepared = match Prepared::build(self.catalog, workload, timed) {
            Ok(prepared) => prepared,
            Err(error) => return self.refuse(error),
        };
        let shaders = &prepared.resources().shaders;
        let new_shaders = !shaders.iter().any(|shader| self.compiled.contains(&shader.wgsl));
        self.compiled.extend(shaders.iter().map(|shader| shader.wgsl.clone()));
        let (has_peak, refresh_hz) = (memory::reset_peak(), executor.refresh_hz());
        let outcome = match executor.load(&prepared) {
            Ok(stage) => {
                self.answer(Ok(Loaded {
                    work: prepared.work(),
                    new_shaders,
                    load_ms: milliseconds(stage.load),
                    pipeline_ms: stage.pipeline_time().map(milliseconds),
                    first_frame_ms: milliseconds(stage.first_frame),
                    refresh_hz,
                }))?;
                self.with_scene(stage, has_peak)?
            }
            Err(error) => Err(error),
        };
        drop(prepared);
        let messages = executor.take_messages();
        match outcome {
            Ok(()) => self.answer(Ok(messages)),
            Err(error @ BackendError::Driver(_)) if !messages.is_empty() => {
                self.refuse(Refusal::Validated(error, messages))
            }
            Err(error) => self.refuse(error),
        }
    }

    fn draw_faulty(
        &mut self,
        executor: &mut Executor,
        workload: Workload,
        fault: &str,
        dose: Dose,
    ) -> Result<Vec<Picture>, Refusal> {
        let unknown = || Refusal::Input(format!("no fault is called {fault:?}"));
        let fault = Fault::named(fault).ok_or_else(unknown)?;
        let scene = match self.faulted.take() {
            Some((known, scene)) if known == workload => scene,
            _ => prepared::scene(self.catalog, &workload)?,
        };
        let planted = fault.plant(&*scene, &Moment::at(workload.frame), dose);
        let prepared = Prepared::new(&workload.scene, &planted, workload.frame, false)?;
        self.faulted = Some((workload, scene));
        let (images, _) = executor.load(&prepared)?.read()?;
        Ok(images.into_iter().map(Picture::from).collect())
    }

    fn draw_repaired(
        &self,
        executor: &mut Executor,
        workload: &Workload,
        repairs: &[ShaderRepair],
    ) -> Result<Vec<Picture>, Refusal> {
        let mut prepared = Prepared::build(self.catalog, workload, false)?;
        prepared.repair_for_wgpu(executor.language(), repairs)?;
        let (images, _) = executor.load(&prepared)?.read()?;
        match executor.take_messages().first() {
            Some(message) => Err(BackendError::Driver(Examination::complaint(message)).into()),
            None => Ok(images.into_iter().map(Picture::from).collect()),
        }
    }

    /// Returns when asked to unload or when the backend fails, and leaves that request to be answered.
    fn with_scene(
        &mut self,
        mut stage: Stage,
        has_peak: bool,
    ) -> io::Result<Result<(), BackendError>> {
        loop {
            match self.next()? {
                Request::Time(pace) => match stage.time(pace) {
                    Ok(samples) => self.answer(Ok(samples))?,
                    Err(error) => return Ok(Err(error)),
                },
                Request::Read => {
                    let peak_memory_mb = memory::peak_mb().filter(|_| has_peak);
                    let (images, readback) = match stage.read() {
                        Ok(read) => read,
                        Err(error) => return Ok(Err(error)),
                    };
                    self.answer(Ok(ReadBack {
                        images: images.into_iter().map(Picture::from).collect(),
                        readback_ms: milliseconds(readback),
                        peak_memory_mb,
                    }))?;
                }
                Request::Judge => {
                    self.answer(stage.examine().map(Examined::from).map_err(Refusal::from))?
                }
                Request::Unload => return Ok(Ok(())),
                other => self.out_of_turn(&other)?,
            }
        }
    }
}
