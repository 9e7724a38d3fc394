//! A filled database. `shape.sql` says how its rows are laid out.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use lastro::migration::{History, connect, verify::verify_data};
use lastro::{TenantId, mail, tenancy};
use tokio::sync::Mutex;

use crate::harness::{Bench, Database, Result};

/// The tables are filled only when a row needs them: a million rows in each take minutes.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Members,
    Mail,
    Rest,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Members, Self::Mail, Self::Rest];

    fn sql(self) -> &'static str {
        match self {
            Self::Members => include_str!("members.sql"),
            Self::Mail => include_str!("mail.sql"),
            Self::Rest => include_str!("rest.sql"),
        }
    }
}

/// The worlds made so far, by size.
#[derive(Default)]
pub struct Worlds(Mutex<BTreeMap<usize, (Database, Vec<Part>)>>);

/// The world whose largest tables have `rows` rows, with at least these parts.
pub async fn of(bench: &Bench, rows: usize, parts: &[Part]) -> Result<Database> {
    let mut worlds = bench.worlds.0.lock().await;
    let (database, mut filled) = match worlds.remove(&rows) {
        Some(world) => world,
        None => {
            let database = bench.migrated(&History::lastro()).await?;
            database.run(&include_str!("shape.sql").replace(":rows", &rows.to_string())).await?;
            database.run(include_str!("unguard.sql")).await?;
            (database, Vec::new())
        }
    };
    let missing: Vec<Part> = parts.iter().copied().filter(|part| !filled.contains(part)).collect();
    if !missing.is_empty() {
        fill(&database, &missing).await?;
        filled.extend(missing);
        if filled.len() == Part::ALL.len() && rows <= 10_000 {
            check(&database).await?;
        }
    }
    worlds.insert(rows, (database.clone(), filled));
    Ok(database)
}

/// Replica mode lets the tables be filled in any order, so on every core.
async fn fill(database: &Database, parts: &[Part]) -> Result<()> {
    let inserts = parts.iter().flat_map(|part| part.sql().split(";\n\n"));
    stream::iter(inserts)
        .map(|insert| async move { database.run(&format!("SET session_replication_role = replica; {insert}")).await })
        .buffer_unordered(std::thread::available_parallelism()?.get())
        .try_collect::<()>()
        .await?;
    for statement in ["CALL world.move_identities()", "VACUUM (ANALYZE, FREEZE)", "CHECKPOINT"] {
        database.run(statement).await?;
    }
    Ok(())
}

/// The guards were off, so this shows that the rows are ones that they would have let in.
async fn check(database: &Database) -> Result<()> {
    let db = connect(database.service_url()).await?;
    let report = verify_data(&db, &History::lastro()).await?;
    assert!(report.is_clean(), "{report}");
    Ok(db.close().await?)
}

/// A live member of a world. Its user, login, affiliation, notification, event, run and mail have its id.
#[derive(Clone, Copy)]
pub struct Member {
    pub id: i64,
    pub tenant: TenantId,
    /// The id of its group, and so of its profile, broker, campus and first team.
    pub group: i64,
}

impl Member {
    /// `count` members of those that meet `condition`, in a scattered order, again and again if need be.
    pub async fn sample(database: &Database, condition: &str, count: usize) -> Result<Vec<Self>> {
        let query = format!(
            "SELECT id, tenant_id, world.group_of(id) FROM lastro.memberships
             WHERE removed_at IS NULL AND {condition} ORDER BY hashint8(id) LIMIT {count}"
        );
        let found = database.ask(&query).await?.into_iter().cycle().take(count);
        Ok(found.map(|(id, tenant, group)| Self { id, tenant, group }).collect())
    }

    pub fn membership(self) -> tenancy::MembershipId {
        tenancy::MembershipId(self.id)
    }

    pub fn acting(self) -> mail::ActingAs {
        mail::ActingAs { member: self.membership(), affiliation: mail::AffiliationId(self.id) }
    }

    /// The owner and system administrator of a tenant.
    pub fn head_of(tenant: TenantId) -> Self {
        Self { id: tenant.0, tenant, group: tenant.0 }
    }
}
