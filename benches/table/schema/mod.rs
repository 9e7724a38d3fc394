//! Rows 8 to 11: managing a database.

pub mod generated;
pub mod test_databases;
pub mod up;
pub mod verify;

use tokio::process::Command;

use crate::harness::{Bench, Result, programs, runs::seconds};

/// One of PostgreSQL's own programs.
fn client(bench: &Bench, program: &str) -> Command {
    Command::new(bench.server.programs().path(program))
}

/// The seconds from a program's start to its exit.
async fn time(command: &mut Command) -> Result<f64> {
    seconds(programs::run(command)).await
}
