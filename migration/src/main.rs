//! The program that `sea-orm-cli migrate` runs.

use lastro_migration::{History, cli};

fn main() -> std::process::ExitCode {
    cli::main(History::lastro())
}
