//! Row 6: from a request's commit to the transport, when the worker is idle.

use std::time::Instant;

use lastro::TenantId;
use lastro::mail::{self, Mailer, Requester};
use lastro::sea_orm::TransactionTrait;
use serde::Deserialize;

use super::{Nowhere, Tables, Watched, delivering, request_of};
use crate::harness::letters::idle_pause;
use crate::harness::programs::rust_peer;
use crate::harness::runs::{alternate, quantile, with_memory};
use crate::harness::table::{Figure::Seconds, Target, Work};
use crate::harness::{Bench, Database, Result};

/// The first requests of a run open connections and plan statements.
const WARM_UP: usize = 20;

#[derive(Deserialize)]
struct Run {
    waits: Vec<f64>,
    memory: Option<f64>,
}

pub async fn measure(bench: &Bench) -> Result<()> {
    let (timed, rounds) = bench.slow_row(200);
    let count = WARM_UP + timed;
    let [ours, theirs] = alternate(rounds, [Tables::Guarded, Tables::Plain], async |tables| {
        delivering(bench, tables, count, async |database| match tables {
            Tables::Guarded => with_memory(waits(database, count)).await.map(|(waits, memory)| Run { waits, memory }),
            _ => rust_peer("graphile-wake", &database.owner_url, count).await,
        })
        .await
    })
    .await?;
    for (name, share) in [("p50", 0.5), ("p99", 0.99)] {
        let wait = |runs: &[Run]| Seconds(quantile(runs.iter().flat_map(|run| &run.waits[WARM_UP..]).copied(), share));
        let name = format!("From commit to transport, {name}");
        let work = Work { row: 6, name, figure: wait(&ours), memory: ours[0].memory };
        work.beside("`graphile_worker`", Some(wait(&theirs)), theirs[0].memory, Target::Within(1.0));
    }
    Ok(())
}

async fn waits(database: &Database, count: usize) -> Result<Vec<f64>> {
    let db = database.service().await?;
    let (transport, mut progress) = Watched::new(Nowhere);
    let mailer = Mailer::new(db.clone(), transport);
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let worker = tokio::spawn(async move { mailer.work(async { stopped.await.unwrap_or_default() }).await });
    let mut waits = Vec::new();
    for number in 0..count {
        tokio::time::sleep(idle_pause(number)).await;
        let tx = db.begin().await?;
        mail::request(&tx, TenantId(1), Requester::Automatic, &request_of(number)).await?;
        let start = Instant::now();
        tx.commit().await?;
        progress.changed().await?;
        waits.push((progress.borrow().1 - start).as_secs_f64());
    }
    drop(stop);
    worker.await?;
    Ok(waits)
}
