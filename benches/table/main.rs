//! Measures Lastro beside its peers and its floors, and prints the tables of `docs/benchmarks.md`.

mod guarantees;
mod harness;
mod mail;
mod operations;
mod permission;
mod schema;
mod world;

use std::process::ExitCode;

use clap::Parser;
use harness::{Bench, Result};

/// Measures Lastro beside its peers and its floors
#[derive(Parser)]
struct Arguments {
    /// The rows to measure; all of them unless given
    #[arg(value_parser = ROWS)]
    rows: Vec<String>,
    /// Measure rows 3 to 6 and 11 at ten times their usual size, and not at that size
    #[arg(long)]
    tenfold: bool,
    /// Use a tenth of every size, to try a change
    #[arg(long)]
    quick: bool,
    /// What `cargo bench` passes
    #[arg(long, hide = true)]
    bench: bool,
}

const ROWS: [&str; 13] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "cost"];

fn main() -> Result<ExitCode> {
    if let Some(history) = schema::generated::of_this_process()? {
        return Ok(schema::generated::act_as_program(history));
    }
    let arguments = Arguments::parse();
    // `cargo test --all-targets` runs this too, unoptimised.
    if arguments.bench {
        tokio::runtime::Runtime::new()?.block_on(measure(arguments))?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn measure(arguments: Arguments) -> Result<()> {
    let wanted = |row: &str| arguments.rows.is_empty() || arguments.rows.iter().any(|it| it == row);
    let bench = &Bench::start(arguments.quick, arguments.tenfold).await?;
    harness::table::print_heading();
    for row in ROWS.into_iter().filter(|row| wanted(row)) {
        let start = std::time::Instant::now();
        match row {
            "1" => permission::measure(bench).await?,
            "2" => mail::request::measure(bench).await?,
            // One run gives both rows their figure for Lastro.
            "3" => mail::throughput::measure(bench, true, wanted("4")).await?,
            "4" if wanted("3") => {}
            "4" => mail::throughput::measure(bench, false, true).await?,
            "5" => mail::smtp::measure(bench).await?,
            "6" => mail::wake::measure(bench).await?,
            "7" => mail::list::measure(bench).await?,
            "8" => schema::verify::measure(bench).await?,
            "9" => schema::up::measure_empty(bench).await?,
            "10" => schema::up::measure_idle(bench).await?,
            "11" => schema::test_databases::measure(bench).await?,
            "12" => operations::measure(bench).await?,
            _ => guarantees::measure(bench).await?,
        }
        eprintln!("({row} took {} s)", start.elapsed().as_secs());
    }
    Ok(())
}
