//! The service, on the migrated database in `DATABASE_URL`.

use std::process::ExitCode;

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run() -> Result<(), helpdesk::StartError> {
    let url = std::env::var("DATABASE_URL")
        .map_err(|_| "set DATABASE_URL, or run `cargo run --example demo`, which brings a database of its own")?;
    helpdesk::serve(lastro::connect(&url).await?).await
}
