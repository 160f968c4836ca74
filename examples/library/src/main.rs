//! The whole of Proofmark's command line, for this crate's scene.

fn main() -> std::process::ExitCode {
    proofmark::main(&proofmark_example::catalog())
}
