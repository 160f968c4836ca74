//! `completions` and `man`, which describe the command line to other programs.

use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use proofmark_results::Status;
use serde_json::json;

use crate::error::Error;
use crate::output::Output;

#[derive(Args, Debug)]
pub struct Completions {
    /// The shell to write them for
    shell: Shell,
}

#[derive(Args, Debug)]
pub struct Manual {}

impl Completions {
    pub fn execute(self, mut program: Command, output: Output) -> Result<Status, Error> {
        let (name, mut script) = (program.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut program, name, &mut script);
        print(&script, output)
    }
}

impl Manual {
    /// One page, in which each command has a section with its options.
    pub fn execute(self, program: Command, output: Output) -> Result<Status, Error> {
        print(&page(program).map_err(Error::Print)?, output)
    }
}

fn page(program: Command) -> std::io::Result<Vec<u8>> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let (whole, mut page) = (Man::new(program.clone()), Vec::new());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    for command in program.get_subcommands() {
        let (part, mut text) = (Man::new(command.clone()), Vec::new());
        part.render_synopsis_section(&mut text)?;
        part.render_description_section(&mut text)?;
        part.render_options_section(&mut text)?;
        let text = String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ");
        page.extend(
            format!(".SH \"PROOFMARK {}\"\n{text}", command.get_name().to_uppercase()).bytes(),
        );
    }
    // Unfilled, since the examples are laid out in columns.
    page.extend(format!(".SH NOTES\n.nf\n{}\n.fi\n", super::EXAMPLES.replace('-', "\\-")).bytes());
    Ok(page)
}

fn print(bytes: &[u8], output: Output) -> Result<Status, Error> {
    let text = String::from_utf8_lossy(bytes);
    output.text(&text, &json!({ "text": text }))?;
    Ok(Status::Good)
}
