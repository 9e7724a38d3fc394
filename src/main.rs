//! The `lastro` program: the migration crate's command line, and what needs the library.

use std::process::ExitCode;

use lastro_migration::History;
use lastro_migration::cli::{self, Commands, Context, Failure, Outcome};

#[derive(clap::Subcommand)]
enum LibraryCommand {
    #[command(subcommand)]
    Mail(lastro::mail::cli::Command),
    /// Says where `generate` is, since this program has no entities of the caller's
    #[command(hide = true)]
    Generate {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

impl Commands for LibraryCommand {
    async fn run(self, context: &Context) -> Result<Outcome, Failure> {
        match self {
            Self::Mail(command) => command.run(context).await,
            Self::Generate { arguments } => Err(format!(
                "`generate` reads your entities, so it is in your migration crate; run: cargo run \
                 --manifest-path migration/Cargo.toml -- generate {}",
                arguments.join(" ")
            )
            .into()),
        }
    }
}

fn main() -> ExitCode {
    cli::main_with::<LibraryCommand>("lastro", History::lastro())
}
