//! Many clients on a few hot tenants while workers send mail, with connections killed, futures
//! cancelled and the server crashed. Afterwards it checks what was promised.
//!
//! `cargo run --release --example load` starts a server of its own, and exits with 1 if a promise
//! was broken.

mod client;
mod faults;
mod ledger;
mod mailbox;
mod operations;
mod pooler;
mod stage;
mod verdict;

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use clap::Parser;
use lastro::mail::Mailer;
use lastro::migration::History;
use lastro::migration::local::{Server, ServerOptions};
use lastro::sea_orm::{ConnectionTrait, Database, DatabaseConnection};
use lastro::tenancy;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::ledger::Ledger;
use crate::mailbox::Mailbox;
use crate::stage::Stage;

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

const DATABASE: &str = "load";
const WORKERS: u32 = 3;
const CLAIM: Duration = Duration::from_secs(6);

/// Whatever takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(20);

/// Runs Lastro under load and faults, on a server of its own.
#[derive(Parser)]
struct Options {
    /// How long the clients work.
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u64).range(5..=86_400))]
    seconds: u64,
    /// How many there are.
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..=500))]
    clients: u32,
    /// The PgBouncer program, to put one in transaction mode before the server.
    #[arg(long)]
    pgbouncer: Option<PathBuf>,
    /// Turns `synchronous_commit` off, to show that the run notices lost writes.
    #[arg(long)]
    unsafe_commits: bool,
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let server = start_server(&options).await?;
    let direct = server.url("web", DATABASE);
    let pooler = match &options.pgbouncer {
        Some(program) => Some(pooler::start(program, &server).await?),
        None => None,
    };
    let url = pooler.as_ref().map_or(&direct, |pooler| &pooler.url);
    let db = pool(url, options.clients).await?;
    let ledger = Arc::new(Ledger::new()?);
    let stage = Arc::new(Stage::set(&db).await?);

    let (stop, stopped) = watch::channel(());
    let mut workers = JoinSet::new();
    let mailer = async || {
        let mailer = Mailer::new(pool(url, 3).await?, Mailbox(ledger.clone())).claim_for(CLAIM);
        Result::<_>::Ok(mailer.retry_after(CLAIM / 20, CLAIM / 20).listen(pooler.is_none()))
    };
    for _ in 0..WORKERS {
        let (mailer, mut stopped) = (mailer().await?, stopped.clone());
        workers.spawn(async move { mailer.work(async { drop(stopped.changed().await) }).await });
    }

    let length = Duration::from_secs(options.seconds);
    let (until, by_id) = (Instant::now() + length, mailer().await?);
    let mut clients = JoinSet::new();
    for _ in 0..options.clients {
        let client =
            client::Client { db: db.clone(), mailer: by_id.clone(), stage: stage.clone(), ledger: ledger.clone() };
        clients.spawn(client.work(until));
    }
    let (faults, memory, _) =
        tokio::join!(faults::inject(&server, &ledger, until), watch_memory(length), clients.join_all());
    faults?;

    let db = pool(&direct, 2).await?;
    for tenant in &stage.tenants {
        // One that lost its owners while it was suspended needs one first.
        stage::add_owner(&db, tenant).await?;
        tenancy::resume_tenant(&db, tenant.id).await?;
    }
    let drained = Instant::now() + PATIENCE;
    while verdict::count(&db, "lastro.email_outbox").await? > 0 && Instant::now() < drained {
        sleep(Duration::from_millis(100)).await;
    }
    drop(stop);
    tokio::time::timeout(PATIENCE, workers.join_all()).await.map_err(|_| "a worker did not stop")?;

    let kept = verdict::give(&server, &db, &ledger, &memory?).await?;
    Ok(if kept { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn start_server(options: &Options) -> Result<Server> {
    let server = ServerOptions::default()
        .durable()
        .setting("max_connections", &(2 * options.clients + 60).to_string())
        .setting("synchronous_commit", if options.unsafe_commits { "off" } else { "on" })
        .start()
        .await?;
    let owner = lastro::connect(&server.create_database(DATABASE).await?).await?;
    History::lastro().up(&owner).await?;
    owner.execute_unprepared(&format!("CREATE ROLE web LOGIN IN ROLE {DATABASE}_service")).await?;
    owner.close().await?;
    Ok(server)
}

async fn pool(url: &str, size: u32) -> Result<DatabaseConnection> {
    let mut options = lastro::connect_options(url);
    options.max_connections(size);
    Ok(Database::connect(options).await?)
}

/// This process's resident memory in KiB, at each tenth of the run.
async fn watch_memory(length: Duration) -> Result<Vec<u64>> {
    let mut samples = Vec::new();
    for _ in 0..10 {
        sleep(length / 10).await;
        let ps = Command::new("ps").args(["-o", "rss=", "-p", &std::process::id().to_string()]).output()?;
        samples.push(String::from_utf8(ps.stdout)?.trim().parse()?);
    }
    Ok(samples)
}
