//! Sends the benchmark's mail through another job queue, and prints what that took as JSON.
//!
//! `lastro-peers MODE URL COUNT`, where the database has Lastro's tables without their guards.

mod apalis_queue;
mod graphile_queue;
mod history;
#[path = "../../table/harness/letters.rs"]
mod letters;
#[path = "../../table/harness/memory.rs"]
mod memory;

use anyhow::{Result, bail};
use sqlx::postgres::PgPoolOptions;

/// Each handler commits on its own, and commits that wait together share a flush.
const CONNECTIONS: u32 = 32;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mode, url, count] = &arguments[..] else {
        bail!("usage: lastro-peers MODE URL COUNT");
    };
    let options = PgPoolOptions::new().max_connections(CONNECTIONS).test_before_acquire(false);
    let (pool, count) = (options.connect(url).await?, count.parse()?);
    let mut report = match mode.as_str() {
        "apalis" => apalis_queue::deliver(pool, count).await?,
        "graphile" => graphile_queue::deliver(pool, count, 1).await?,
        "graphile-batched" => graphile_queue::deliver(pool, count, letters::IN_FLIGHT / 2).await?,
        "graphile-wake" => graphile_queue::wake(pool, count).await?,
        _ => bail!("the modes are apalis, graphile, graphile-batched and graphile-wake"),
    };
    report["memory"] = memory::peak().into();
    println!("{report}");
    Ok(())
}
