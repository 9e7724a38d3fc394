//! `generate`, `up`, `verify` and the rest, for the helpdesk's tables and Lastro's.

fn main() -> std::process::ExitCode {
    lastro::migration::cli::main(migration::history())
}
