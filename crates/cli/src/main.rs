//! The `proofmark` program.

fn main() -> std::process::ExitCode {
    proofmark::main(&proofmark::Catalog::builtin())
}
