//! From the process's arguments to its exit status.

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::Command;
use super::context::{Context, Options, Outcome};
use crate::History;

/// Why a command could not run. It is printed, and the exit status is 2.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A set of commands that a program adds to the usual ones.
pub trait Commands: Subcommand {
    /// Runs the one that was chosen.
    fn run(self, context: &Context) -> impl Future<Output = Result<Outcome, Failure>>;
}

#[derive(Parser)]
#[command(
    version,
    about = "Manage a PostgreSQL database that keeps its own data right",
    after_help = "Exit status: 0 fine, 1 findings, 2 could not run."
)]
struct Arguments<Extra: Commands> {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Chosen<Extra>,
}

#[derive(Subcommand)]
enum Chosen<Extra: Commands> {
    #[command(flatten)]
    Usual(Command),
    #[command(flatten)]
    Extra(Extra),
}

/// A whole program called `name`, with the usual commands and `Extra`. It reads `.env`, and logs
/// Lastro's events to standard error.
pub fn main_with<Extra: Commands>(name: &'static str, history: History) -> ExitCode {
    // The error would quote the line, which may hold a password.
    if dotenvy::dotenv().is_err_and(|error| !error.not_found()) {
        complain("warning: .env could not be read to its end; quote values that hold spaces");
    }
    let matches = Arguments::<Extra>::command().name(name).try_get_matches();
    let arguments = match matches.and_then(|matches| Arguments::<Extra>::from_arg_matches(&matches)) {
        Ok(arguments) => arguments,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => return fail(error.to_string().trim_end()),
    };
    match run(arguments, history) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(error) => fail(&format!("error: {error}")),
    }
}

fn run<Extra: Commands>(arguments: Arguments<Extra>, history: History) -> Result<Outcome, Failure> {
    let level = if arguments.options.verbose { Level::DEBUG } else { Level::INFO };
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    // An application that has set up its own logging keeps it.
    tracing_subscriber::registry().with(log).with(Targets::new().with_target("lastro", level)).try_init().ok();

    let context = Context::new(arguments.options, history)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let outcome = match arguments.command {
            Chosen::Usual(command) => command.run(&context).await,
            Chosen::Extra(command) => command.run(&context).await,
        };
        context.close().await;
        outcome
    })
}

/// A message may quote an argument, and a URL in the wrong place is still a secret.
fn fail(message: &str) -> ExitCode {
    let mut message = message.to_owned();
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        let secret = ["://", "password="].iter().find_map(|mark| Some(argument.split_once(mark)?.1));
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            message = message.replace(secret, "...");
        }
    }
    complain(&message);
    ExitCode::from(2)
}

/// `eprintln!` would panic once the reader has left, and so change the exit status.
pub(super) fn complain(message: &str) {
    writeln!(std::io::stderr(), "{message}").ok();
}
