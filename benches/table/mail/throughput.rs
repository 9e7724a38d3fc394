//! Rows 3 and 4: from request to `sent`, and draining alone.

use serde::Deserialize;

use super::{Nowhere, Tables, delivering, drain, request_all};
use crate::harness::letters::IN_FLIGHT;
use crate::harness::programs::{has_pg_boss, pg_boss, rust_peer};
use crate::harness::runs::{alternate, median, with_memory};
use crate::harness::table::{Figure, Target, Work, grouped};
use crate::harness::{Bench, Result};

#[derive(Clone, Copy)]
enum Side {
    Lastro(Tables),
    RustPeer(&'static str),
    PgBoss,
}

/// The seconds of each phase.
#[derive(Deserialize)]
struct Run {
    #[serde(default)]
    request: f64,
    drain: f64,
    memory: Option<f64>,
}

pub async fn measure(bench: &Bench, whole: bool, draining: bool) -> Result<()> {
    let (count, rounds) = bench.slow_row(100_000);
    // At ten times the size, only the faster job queue is run.
    let every_peer = whole && !bench.tenfold;
    let sides = [
        Some(Side::Lastro(Tables::Guarded)),
        whole.then_some(Side::RustPeer("graphile")),
        every_peer.then_some(Side::RustPeer("apalis")),
        every_peer.then_some(Side::RustPeer("graphile-batched")),
        draining.then_some(Side::Lastro(Tables::Unguarded)),
        (draining && has_pg_boss()).then_some(Side::PgBoss),
    ];
    let runs = alternate(rounds, sides, async |side| match side {
        Some(side) => run(bench, side, count).await.map(Some),
        None => Ok(None),
    });
    let [lastro, graphile, apalis, batched, unguarded, boss] = runs.await?.map(Option::<Vec<Run>>::from_iter);

    let print = |row, name: &str, seconds: fn(&Run) -> f64, others: &[(&str, &Option<Vec<Run>>, Target)]| {
        let rate = |runs: &[Run]| Figure::PerSecond(count as f64 / median(runs.iter().map(seconds)));
        let peak = |runs: &[Run]| runs.iter().filter_map(|run| run.memory).reduce(f64::max);
        let ours = lastro.as_deref().unwrap_or_default();
        let name = format!("{name}, {} deliveries", grouped(count));
        let work = Work { row, name, figure: rate(ours), memory: peak(ours) };
        for (other, runs, target) in others {
            work.beside(other, runs.as_deref().map(rate), runs.as_deref().and_then(peak), *target);
        }
    };
    let twice = Target::AtLeast(2.0);
    if whole {
        let others = [
            ("`graphile_worker`", &graphile, twice),
            ("`apalis-postgres`", &apalis, twice),
            ("`graphile_worker`, 128 deliveries to a job", &batched, Target::Unset),
        ];
        print(3, "Request to `sent`", |run| run.request + run.drain, &others[..if every_peer { 3 } else { 1 }]);
    }
    if draining {
        let others = [("unguarded tables", &unguarded, Target::AtLeast(0.65)), ("pg-boss, empty jobs", &boss, twice)];
        print(4, "Draining", |run| run.drain, &others);
    }
    Ok(())
}

async fn run(bench: &Bench, side: Side, count: usize) -> Result<Run> {
    match side {
        Side::Lastro(tables) => {
            let phases = delivering(bench, tables, count, async |database| {
                let db = database.service().await?;
                let request = request_all(&db, count).await?;
                database.run("ANALYZE").await?;
                Ok((request, drain(&db, Nowhere, count).await?))
            });
            let ((request, drain), memory) = with_memory(phases).await?;
            Ok(Run { request, drain, memory })
        }
        Side::RustPeer(mode) => {
            delivering(bench, Tables::Plain, count, async |database| rust_peer(mode, &database.owner_url, count).await)
                .await
        }
        Side::PgBoss => {
            let database = bench.empty().await?;
            let run = pg_boss(&database.owner_url, count, IN_FLIGHT / 2).await?;
            bench.discard(database).await?;
            Ok(run)
        }
    }
}
