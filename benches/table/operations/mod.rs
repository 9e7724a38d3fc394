//! Row 12: every other public operation, at a thousand rows and at a million.
//!
//! Each runs on a pool and in a tenant transaction, for the largest tenant and for the smallest.

mod access;
mod audit;
mod banking;
mod mail;
mod probe;
mod tenancy;

use std::collections::BTreeMap;

use lastro::sea_orm::{Database as Connector, DatabaseConnection};
use lastro::{Page, TenantTransaction};

use self::probe::{Cost, Probe, Taken};
use crate::harness::runs::{median, with_memory};
use crate::harness::table::{Figure::Seconds, Target, Work, grouped, print_fact};
use crate::harness::{Bench, Result};
use crate::world::{self, Member, Part};

/// PostgreSQL plans a prepared statement five times before it may keep a plan.
const WARM_UP: usize = 6;
const TIMED: usize = 15;
const COUNTED: usize = 2;

const TENANTS: [(&str, &str); 2] = [("largest", "tenant_id = 1"), ("smallest", "tenant_id = world.tenants()")];

/// Small enough that the lists of the small world fill it.
fn page<K: Copy>() -> Page<K> {
    Page::first(5)
}

/// One connection, whose counters are read between operations.
struct Session {
    pool: DatabaseConnection,
    members: Vec<Member>,
    taken: BTreeMap<&'static str, Taken>,
}

/// One operation in one setting, at both sizes.
struct Compared {
    name: String,
    seconds: [f64; 2],
    cost: Cost,
}

pub async fn measure(bench: &Bench) -> Result<()> {
    let rows = bench.size(1_000_000);
    let large = world::of(bench, rows, &Part::ALL).await?;
    let small = world::of(bench, 1_000, &Part::ALL).await?;
    let (mut compared, mut peak) = (Vec::new(), None);
    for (tenant, condition) in TENANTS {
        for (place, in_tenant) in [("pool", false), ("tenant transaction", true)] {
            // Operations add rows, which would soon be most of the small world's.
            let copy = bench.copy(&small).await?;
            let mut sessions = [Session::open(&copy, condition).await?, Session::open(&large, condition).await?];
            let rounds = async {
                for round in 0..WARM_UP + TIMED + COUNTED {
                    for session in &mut sessions {
                        session.round(round, in_tenant).await?;
                    }
                }
                Ok(())
            };
            ((), peak) = with_memory(rounds).await?;
            compared.extend(sessions[1].taken.iter().map(|(name, taken)| Compared {
                name: format!("`{name}` ({tenant} tenant, {place})"),
                seconds: [&sessions[0].taken[name], taken].map(|it| median(it.seconds[WARM_UP..].iter().copied())),
                cost: taken.least_cost(),
            }));
            bench.discard(copy).await?;
        }
    }
    report(&grouped(rows), compared, peak);
    Ok(())
}

fn report(rows: &str, mut compared: Vec<Compared>, memory: Option<f64>) {
    let slowdown = |it: &Compared| it.seconds[1] / it.seconds[0];
    compared.sort_by(|a, b| slowdown(b).total_cmp(&slowdown(a)));
    let misses = compared.iter().take_while(|it| slowdown(it) > 2.0).count();
    let worst = compared[..misses.max(1)].iter().map(|it| (format!("Worst at {rows} rows: {}", it.name), it));
    let middle = (format!("Median of {} cases at {rows} rows", compared.len()), &compared[compared.len() / 2]);
    for (name, it) in worst.chain([middle]) {
        let work = Work { row: 12, name, figure: Seconds(it.seconds[1]), memory };
        work.beside("itself at 1,000", Some(Seconds(it.seconds[0])), None, Target::Within(2.0));
    }
    let list = |work: &str, is_at_fault: fn(&Cost) -> bool| {
        let found: Vec<String> = compared
            .iter()
            .filter(|it| is_at_fault(&it.cost))
            .map(|it| format!("{}: {} pages", it.name, it.cost.pages))
            .collect();
        print_fact(
            12,
            work,
            &if found.is_empty() { "none".into() } else { found.join(", ") },
            "none",
            found.is_empty(),
        );
    };
    list("Sequential scans of a table that grows", |cost| cost.sequential_scans > 0);
    list("Operations that touch over 400 pages", |cost| cost.pages > 400);
    list("Operations that are planned at every call", |cost| cost.plans > 0);
}

impl Session {
    async fn open(database: &crate::harness::Database, tenant: &str) -> Result<Self> {
        database.track_statements("all").await?;
        let mut options = lastro::connect_options(database.service_url());
        options.max_connections(1);
        let first_of_group = format!("{tenant} AND id <= world.groups()");
        let members = Member::sample(database, &first_of_group, WARM_UP + TIMED + COUNTED).await?;
        Ok(Self { pool: Connector::connect(options).await?, members, taken: BTreeMap::new() })
    }

    /// Calls each operation once.
    async fn round(&mut self, round: usize, in_tenant: bool) -> Result<()> {
        let member = self.members[round];
        // An account that is in no tenant yet. Only a pool can make one.
        let newcomer = lastro::tenancy::create_account(&self.pool, "Newcomer", None).await?.id;
        let tx = if in_tenant { Some(TenantTransaction::begin(&self.pool, member.tenant).await?) } else { None };
        let probe = &mut Probe::new(&self.pool, tx.as_ref(), round >= WARM_UP + TIMED, &mut self.taken);
        tenancy::read(probe, member).await?;
        access::read(probe, member).await?;
        banking::read(probe, member).await?;
        audit::read(probe, member).await?;
        mail::read(probe, member).await?;
        let joined = tenancy::join(probe, member, newcomer).await?;
        access::write(probe, member, joined).await?;
        banking::write(probe, member).await?;
        audit::write(probe, member).await?;
        mail::write(probe, member, joined).await?;
        tenancy::leave(probe, member, joined).await?;
        match tx {
            Some(tx) => Ok(tx.commit().await?),
            None => {
                let probe = &mut Probe::new(&self.pool, None, round >= WARM_UP + TIMED, &mut self.taken);
                access::on_platform(probe, newcomer).await?;
                tenancy::on_platform(probe, member, newcomer).await?;
                banking::on_platform(probe).await?;
                audit::on_pool(probe, member).await?;
                mail::on_pool(probe, member).await
            }
        }
    }
}

/// A code or a name that nothing has yet.
fn fresh() -> String {
    lastro::uuid::Uuid::new_v4().simple().to_string()
}
