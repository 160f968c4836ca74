//! The commands, one file for each job.

mod ab;
mod compare;
mod devices;
mod diff;
mod judge;
mod manual;
mod render;
mod report;
mod run;
mod scenes;
mod selftest;
#[cfg(feature = "window")]
mod view;

use clap::{CommandFactory, Parser, Subcommand};
use proofmark_results::Status;
use proofmark_workloads::{Catalog, nearest_name};

use crate::error::Error;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  proofmark                                   Check and time every scene on every backend
  proofmark check torus --backend gl,vulkan   Check pixels only
  proofmark run balls:count=1000,10000:draw=per-ball
  proofmark render planet -o planet.png
  proofmark ab old.wgsl --against new.wgsl    Did this shader get slower?
  proofmark ab torus --a-exe old/proofmark    Did this build get slower?

Exit status: 0 good, 1 wrong or slower, 2 bad input or nothing ran, 3 inconclusive.";

/// Draws scenes through wgpu, OpenGL and Vulkan, checks every pixel against a CPU reference, and
/// times the frames. With no command, it does `run`.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the answer as JSON, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Check and time scenes on every backend found, then report
    #[command(
        after_help = "Example:\n  proofmark run torus cups --backend vulkan,wgpu-vulkan --size 1920x1080"
    )]
    Run(run::RunCommand),
    /// Check pixels only
    #[command(after_help = "Example:\n  proofmark check torus --random 100 --backend gl")]
    Check(run::Check),
    /// Save one frame from one backend
    #[command(after_help = "Example:\n  proofmark render planet --frame 60 -o planet.png")]
    Render(render::Render),
    /// Give a verdict on an image that was made anywhere
    #[command(after_help = "Example:\n  proofmark judge torus screenshot.png")]
    Judge(judge::Judge),
    /// Plant faults in a backend's draws, and show which are caught
    #[command(after_help = "Example:\n  proofmark selftest torus --backend vulkan")]
    Selftest(selftest::Selftest),
    /// Time two scenes, programs, drivers, parameters or backends against each other, interleaved
    #[command(
        after_help = "Examples:\n  proofmark ab old.wgsl --against new.wgsl\n  proofmark ab balls --a-backend vulkan --b-backend wgpu-vulkan"
    )]
    Ab(Box<ab::Ab>),
    /// Rate a stored run against stored baselines
    #[command(
        after_help = "Example:\n  proofmark compare monday tuesday wednesday today --html rated.html"
    )]
    Compare(compare::Compare),
    /// Rebuild the reports of a saved run, or merge several
    #[command(after_help = "Example:\n  proofmark report shard-1 shard-2 --out whole")]
    Report(report::Report),
    /// Measure how different two images look (FLIP)
    #[command(after_help = "Example:\n  proofmark diff before.png after.png -o map.png")]
    Diff(diff::Diff),
    /// Watch a scene in a window
    #[cfg(feature = "window")]
    View(view::View),
    /// List what can run, and why something cannot
    Devices(devices::Devices),
    /// List the scenes with their parameters
    Scenes(scenes::Scenes),
    /// Print the script that completes commands and options in a shell
    #[command(after_help = "Example:\n  source <(proofmark completions bash)")]
    Completions(manual::Completions),
    /// Print the manual page
    #[command(after_help = "Example:\n  proofmark man | man -l -")]
    Man(manual::Manual),
}

impl Arguments {
    /// Parses the program's arguments, and exits if they are wrong or ask for help.
    pub fn from_environment(catalog: &Catalog) -> Self {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        let first = arguments.iter().skip(1).find(|&argument| argument != "--json");
        if first.is_none_or(|first| implies_run(&first.to_string_lossy(), catalog)) {
            arguments.insert(1.min(arguments.len()), "run".into());
        }
        Self::parse_from(arguments)
    }

    pub fn execute(self, catalog: &Catalog) -> Result<Status, Error> {
        let output = Output { json: self.json };
        match self.command {
            Command::Run(command) => command.execute(catalog, output),
            Command::Check(command) => command.execute(catalog, output),
            Command::Render(command) => command.execute(catalog, output),
            Command::Judge(command) => command.execute(catalog, output),
            Command::Selftest(command) => command.execute(catalog, output),
            Command::Ab(command) => command.execute(catalog, output),
            Command::Compare(command) => command.execute(output),
            Command::Report(command) => command.execute(output),
            Command::Diff(command) => command.execute(output),
            #[cfg(feature = "window")]
            Command::View(command) => command.execute(catalog, output),
            Command::Devices(command) => command.execute(output),
            Command::Scenes(command) => command.execute(catalog, output),
            Command::Completions(command) => command.execute(Self::command(), output),
            Command::Man(command) => command.execute(Self::command(), output),
        }
    }
}

/// Whether a first argument belongs to the default command. A mistyped word goes to whichever it is
/// nearer to, a command or a scene, so that the right one is suggested.
fn implies_run(first: &str, catalog: &Catalog) -> bool {
    let program = Arguments::command();
    let commands = || program.get_subcommands().map(|command| command.get_name()).chain(["help"]);
    let scenes = catalog.kinds().iter().map(|kind| kind.name);
    match first {
        "-h" | "--help" | "-V" | "--version" => false,
        _ if first.starts_with('-') || first.contains([':', '.', '/']) => true,
        _ => nearest_name(first, commands().chain(scenes))
            .is_none_or(|nearest| commands().all(|command| command != nearest)),
    }
}
