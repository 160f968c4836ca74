//! What a run records of where it ran. Reports get shared, so that is no host name, no user name
//! and no environment variable but the graphics drivers'.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use proofmark_results::{Machine, MissingBackend, Origin, Settings, Tool};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use wildmatch::WildMatch;

use crate::RunError;

const GRAPHICS_VARIABLES: &str = "
    VK_DRIVER_FILES VK_ICD_FILENAMES VK_ADD_* VK_INSTANCE_LAYERS VK_LAYER_* VK_LOADER_*
    MESA_* GALLIUM_* GALLIVM_* LIBGL_* EGL_* DRI_PRIME LP_NUM_THREADS LP_NATIVE_VECTOR_WIDTH LP_PERF LP_DEBUG
    ZINK_* RADV_* NVK_* ANV_* AMD_DEBUG AMD_VULKAN_ICD INTEL_DEBUG
    __GL_* __EGL_* __GLX_* __NV_* __VK_* WGPU_*";

/// No driver has a variable with one of these words in its name.
const PRIVATE_WORDS: [&str; 5] = ["TOKEN", "SECRET", "PASSWORD", "KEY", "CREDENTIAL"];

/// Whether the variable `name` steers a graphics driver, so that its value may be recorded.
pub(crate) fn is_graphics_variable(name: &str) -> bool {
    GRAPHICS_VARIABLES.split_whitespace().any(|pattern| WildMatch::new(pattern).matches(name))
        && !PRIVATE_WORDS.iter().any(|word| name.contains(word))
}

fn graphics_environment() -> BTreeMap<String, String> {
    let all = std::env::vars_os().filter_map(|(name, value)| {
        Some((name.into_string().ok()?, value.to_string_lossy().into_owned()))
    });
    all.filter(|(name, _)| is_graphics_variable(name)).collect()
}

/// Fails unless the drivers would be steered as they were when a run began.
pub(crate) fn check_environment(origin: &Origin) -> Result<(), RunError> {
    let (then, now) = (&origin.environment, &graphics_environment());
    let names: BTreeSet<&String> = then.keys().chain(now.keys()).collect();
    let describe = |name: &String| {
        let [then, now] = [then, now].map(|it| it.get(name).map_or("unset".into(), |it| quote(it)));
        format!("{name} was {then} and is now {now}")
    };
    let changes: Vec<String> =
        names.into_iter().filter(|&name| then.get(name) != now.get(name)).map(describe).collect();
    changes.is_empty().then_some(()).ok_or_else(|| {
        RunError::Changed(format!(
            "the run began in another driver environment: {}",
            changes.join("; ")
        ))
    })
}

/// One word of a POSIX shell command.
fn quote(word: &str) -> String {
    // shlex also quotes `=` and `,`, which mean nothing to a shell within an argument.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.,:=/+".contains(c);
    if word.starts_with(|c| c != '=') && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

/// The graphics variables and the name of this program, as the start of a shell command.
pub(crate) fn program() -> String {
    program_of(None, std::iter::empty())
}

/// The same for another program, if one is given, and with `more` variables.
pub(crate) fn program_of(
    other: Option<&Path>,
    more: impl Iterator<Item = (String, String)>,
) -> String {
    let path = std::env::current_exe().unwrap_or_default();
    let name = other.map(Path::as_os_str).or(path.file_stem());
    let name = name.map_or("proofmark".into(), |name| name.to_string_lossy());
    let variables = graphics_environment().into_iter().chain(more);
    let variables = variables.map(|(name, value)| format!("{}={} ", quote(&name), quote(&value)));
    variables.chain([quote(&name)]).collect()
}

pub(crate) fn with_arguments(program: &str, arguments: &[String]) -> String {
    arguments.iter().fold(program.into(), |line, argument| line + " " + &quote(argument))
}

/// A shell command that runs this program with `arguments`, in the same graphics environment.
pub fn command_line(arguments: &[String]) -> String {
    with_arguments(&program(), arguments)
}

pub(crate) fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn machine() -> Machine {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted);
    Machine {
        os: System::long_os_version().unwrap_or_else(|| std::env::consts::OS.into()),
        architecture: std::env::consts::ARCH.into(),
        cpu: system.cpus().first().map(|cpu| cpu.brand().trim().into()).unwrap_or_default(),
        threads: threads(),
        memory_mb: system.total_memory() >> 20,
    }
}

/// The origin of a run that starts now.
pub(crate) fn here(command: String, settings: Settings, missing: Vec<MissingBackend>) -> Origin {
    let libraries = env!("LIBRARY_VERSIONS").split(' ').filter_map(|pair| pair.split_once('='));
    Origin {
        tool: Tool {
            version: env!("CARGO_PKG_VERSION").into(),
            debug_build: cfg!(debug_assertions),
            libraries: libraries.map(|(name, version)| (name.into(), version.into())).collect(),
        },
        started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        command,
        machine: machine(),
        environment: graphics_environment(),
        settings,
        missing,
    }
}
