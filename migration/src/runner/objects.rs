//! Which objects a step made, and dropping just those.

use std::collections::HashSet;

use sea_orm::{ConnectionTrait, DatabaseTransaction, TransactionTrait};
use serde::{Deserialize, Serialize};

use crate::catalog::keywords::respell;
use crate::connection::ask;
use crate::{Error, Result};

/// An object as `pg_identify_object` writes it, which is also how `DROP` takes it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Object {
    pub(crate) kind: String,
    pub(crate) name: String,
}

impl Object {
    pub(super) fn is_table(&self) -> bool {
        self.kind == "table"
    }

    pub(crate) fn is_relation(&self) -> bool {
        ["table", "view", "materialized view", "foreign table", "sequence"].contains(&&*self.kind)
    }
}

/// The objects of a database at one moment, oldest first.
pub(super) struct Inventory(Vec<Entry>);

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    object: Object,
    id: u32,
    /// The transaction that last wrote its row of the catalogue.
    writer: u32,
}

/// Which of the transactions in `$1`, whose rows this session can see, are its own: no other's are
/// seen before they commit. The sum gives each 32-bit id the epoch nearest to ours.
const OWN_TRANSACTIONS: &str = "
    SELECT coalesce(json_agg(writer), '[]')
    FROM jsonb_array_elements($1) writer,
         CAST(pg_current_xact_id()::text AS bigint) ours,
         CAST(ours + ((writer::bigint - ours) << 32 >> 32) AS text) widened
    WHERE pg_xact_status(widened::xid8) = 'in progress'";

impl Inventory {
    pub(super) async fn take(db: &impl ConnectionTrait) -> Result<Self> {
        let mut entries: Vec<Entry> = ask(db, include_str!("objects.sql"), []).await?;
        // A recorded name must still match after the server is upgraded.
        for Entry { object, .. } in &mut entries {
            object.name = respell(std::mem::take(&mut object.name));
        }
        Ok(Self(entries))
    }

    /// What has been made or renamed since. If that was all in this transaction, what other
    /// sessions made meanwhile can be told apart, and is left out.
    pub(super) async fn additions(self, db: &impl ConnectionTrait, in_transaction: bool) -> Result<Vec<Object>> {
        let (names, ids): (HashSet<Object>, HashSet<u32>) = self.0.into_iter().map(|it| (it.object, it.id)).unzip();
        let mut added = Self::take(db).await?.0;
        added.retain(|entry| !names.contains(&entry.object));
        if in_transaction {
            let new = added.iter().filter(|entry| !ids.contains(&entry.id));
            let writers: HashSet<u32> = new.map(|entry| entry.writer).collect();
            let ours: HashSet<u32> = ask(db, OWN_TRANSACTIONS, [serde_json::json!(writers).into()]).await?;
            added.retain(|entry| ids.contains(&entry.id) || ours.contains(&entry.writer));
        }
        Ok(added.into_iter().map(|entry| entry.object).collect())
    }

    /// Those of `objects` that exist.
    pub(super) fn among<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Vec<&Object> {
        let wanted: HashSet<&Object> = objects.into_iter().collect();
        let existing = self.0.iter().map(|entry| &entry.object);
        existing.filter(|object| wanted.contains(object)).collect()
    }
}

/// Drops those of `objects` that exist. It never cascades, so whatever of someone else's depends
/// on one of them is an error and not a loss.
pub(super) async fn drop_all(db: &DatabaseTransaction, objects: Vec<&Object>) -> Result<()> {
    let inventory = Inventory::take(db).await?;
    let (tables, others): (Vec<_>, Vec<_>) = inventory.among(objects).into_iter().partition(|it| it.is_table());
    let mut drops = Vec::new();
    if !tables.is_empty() {
        // Together, since they may point at each other.
        let names: Vec<&str> = tables.iter().map(|table| &*table.name).collect();
        drops.push(format!("DROP TABLE IF EXISTS {}", names.join(", ")));
    }
    drops.extend(others.iter().rev().map(|Object { kind, name }| format!("DROP {kind} IF EXISTS {name}")));

    // The order that works is found by trying: a round goes on to the next while it drops something.
    while !drops.is_empty() {
        let (mut blocked, mut first_error) = (Vec::new(), None);
        for drop in &drops {
            let savepoint = db.begin().await?;
            match savepoint.execute_unprepared(drop).await {
                Ok(_) => savepoint.commit().await?,
                Err(error) => {
                    savepoint.rollback().await?;
                    first_error.get_or_insert(Error::from(error));
                    blocked.push(drop.clone());
                }
            }
        }
        if let Some(error) = first_error.filter(|_| blocked.len() == drops.len()) {
            return Err(Error::Refused(format!(
                "{error}; Lastro drops only what this history made, so remove the rest first"
            )));
        }
        drops = blocked;
    }
    Ok(())
}
