//! Which objects a step made, and dropping just those.

use std::collections::HashSet;

use sea_orm::{ConnectionTrait, DatabaseTransaction, TransactionTrait};
use serde::{Deserialize, Serialize};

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
        [
            "table",
            "view",
            "materialized view",
            "foreign table",
            "sequence",
        ]
        .contains(&&*self.kind)
    }
}

/// The objects of a database at one moment, oldest first.
pub(super) struct Inventory(Vec<Object>);

impl Inventory {
    pub(super) async fn take(db: &impl ConnectionTrait) -> Result<Self> {
        ask(db, include_str!("objects.sql"), []).await.map(Self)
    }

    /// What has appeared since, by this session's doing where that can be told.
    pub(super) async fn additions(
        self,
        db: &impl ConnectionTrait,
        in_transaction: bool,
    ) -> Result<Vec<Object>> {
        let before: HashSet<Object> = self.0.into_iter().collect();
        let mut added = Self::take(db).await?.0;
        added.retain(|object| !before.contains(object));
        if in_transaction {
            // Whoever makes or renames a table holds this lock on it until the commit.
            const OURS: &str = "
                SELECT coalesce(json_agg((pg_identify_object('pg_class'::regclass, relation, 0)).identity), '[]')
                FROM pg_locks
                WHERE pid = pg_backend_pid() AND locktype = 'relation' AND mode = 'AccessExclusiveLock'";
            let ours: HashSet<Option<String>> = ask(db, OURS, []).await?;
            added.retain(|object| !object.is_table() || ours.contains(&Some(object.name.clone())));
        }
        Ok(added)
    }

    /// Those of `objects` that exist.
    pub(super) fn among<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Vec<&Object> {
        let wanted: HashSet<&Object> = objects.into_iter().collect();
        self.0
            .iter()
            .filter(|object| wanted.contains(object))
            .collect()
    }
}

/// Drops those of `objects` that exist. It never cascades, so whatever of someone else's depends
/// on one of them is an error and not a loss.
pub(super) async fn drop_all(db: &DatabaseTransaction, objects: Vec<&Object>) -> Result<()> {
    let inventory = Inventory::take(db).await?;
    let (tables, others): (Vec<_>, Vec<_>) = inventory
        .among(objects)
        .into_iter()
        .partition(|it| it.is_table());
    let mut drops = Vec::new();
    if !tables.is_empty() {
        // Together, since they may point at each other.
        let names: Vec<&str> = tables.iter().map(|table| &*table.name).collect();
        drops.push(format!("DROP TABLE IF EXISTS {}", names.join(", ")));
    }
    drops.extend(
        others
            .iter()
            .rev()
            .map(|Object { kind, name }| format!("DROP {kind} IF EXISTS {name}")),
    );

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
