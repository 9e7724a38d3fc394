//! Times a call, or else counts what it makes the server do.

use std::collections::BTreeMap;
use std::time::Instant;

use lastro::sea_orm::DatabaseConnection;
use lastro::{Db, TenantTransaction};

use crate::harness::{Result, rows};

/// This session's counts, flushed or not. The tables that are left out hold a catalogue that the
/// application fixes, or only the mail that is waiting.
const COUNTERS: &str = "
    SELECT (sum(pg_stat_get_numscans(oid) + pg_stat_get_xact_numscans(oid))
                FILTER (WHERE relkind = 'r' AND relname !~ '^(roles|banks|permission|platform_profile|email_outbox)'))::bigint,
           sum(pg_stat_get_blocks_fetched(oid) + pg_stat_get_xact_blocks_fetched(oid))::bigint,
           (SELECT sum(plans) FROM pg_stat_statements(false)
            WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()))::bigint
    FROM pg_class WHERE relnamespace = 'lastro'::regnamespace";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub sequential_scans: i64,
    pub plans: i64,
    pub pages: i64,
}

/// The measurements of one operation.
#[derive(Default)]
pub struct Taken {
    pub seconds: Vec<f64>,
    costs: Vec<Cost>,
}

impl Taken {
    /// Autovacuum adds to the same counters now and then.
    pub fn least_cost(&self) -> Cost {
        *self.costs.iter().min().expect("each operation is counted")
    }
}

pub struct Probe<'a> {
    pub pool: &'a DatabaseConnection,
    /// The tenant transaction if there is one, and else the pool.
    pub db: &'a dyn Db,
    tx: Option<&'a TenantTransaction>,
    counts: bool,
    taken: &'a mut BTreeMap<&'static str, Taken>,
}

impl<'a> Probe<'a> {
    pub fn new(
        pool: &'a DatabaseConnection,
        tx: Option<&'a TenantTransaction>,
        counts: bool,
        taken: &'a mut BTreeMap<&'static str, Taken>,
    ) -> Self {
        Self { pool, db: tx.map_or(pool, |tx| tx), tx, counts, taken }
    }

    pub async fn call<T>(&mut self, name: &'static str, call: impl Future<Output = lastro::Result<T>>) -> Result<T> {
        let before = if self.counts { Some(self.counters().await?) } else { None };
        let start = Instant::now();
        let value = Box::pin(call).await.map_err(|error| format!("{name}: {error}"))?;
        let seconds = start.elapsed().as_secs_f64();
        match before {
            None => self.taken.entry(name).or_default().seconds.push(seconds),
            Some(before) => {
                let after = self.counters().await?;
                let [sequential_scans, pages, plans] = [after.0 - before.0, after.1 - before.1, after.2 - before.2];
                self.taken.entry(name).or_default().costs.push(Cost { sequential_scans, plans, pages });
            }
        }
        Ok(value)
    }

    async fn counters(&self) -> Result<(i64, i64, i64)> {
        Ok(match self.tx {
            Some(tx) => rows(tx, COUNTERS).await?[0],
            None => rows(self.pool, COUNTERS).await?[0],
        })
    }
}

/// `call!(probe, operation(arguments))` calls it on the probe's [`Db`], under its own name or `as` another.
macro_rules! call {
    ($probe:ident, $operation:ident($($argument:expr),* $(,)?)) => {
        call!($probe, $operation($($argument),*) as stringify!($operation))
    };
    ($probe:ident, $operation:ident($($argument:expr),* $(,)?) as $name:expr) => {{
        let db = $probe.db;
        $probe.call($name, $operation(db, $($argument),*)).await?
    }};
}
pub(super) use call;
