//! No table that holds rows is dropped unless someone has named the database.

use sea_orm::ConnectionTrait;

use super::Ledger;
use super::objects::{Inventory, Object};
use crate::connection::{ask, literal};
use crate::{Error, Result};

/// Leave to drop tables that hold rows, in one database.
#[derive(Debug, Clone)]
pub struct Consent {
    database: Option<String>,
}

impl Consent {
    /// Only empty tables may be dropped.
    pub fn none() -> Self {
        Self { database: None }
    }

    /// Rows may be lost, in the database of this name and no other.
    pub fn to_destroy(database: &str) -> Self {
        Self { database: Some(database.trim().to_owned()) }
    }

    /// Whatever `LASTRO_DESTROY` gives.
    pub fn from_env() -> Self {
        std::env::var("LASTRO_DESTROY").map_or_else(|_| Self::none(), |name| Self::to_destroy(&name))
    }
}

/// The tables whose rows must outlive a revert.
pub(super) struct Protected {
    database: String,
    /// By id, so that a table that is only renamed counts as kept.
    tables: Vec<(i64, String)>,
}

impl Protected {
    /// Finds the tables among `objects` that hold rows. The empty ones stay so until the
    /// transaction ends.
    pub(super) async fn find(
        db: &impl ConnectionTrait,
        ledger: &Ledger,
        objects: Vec<&Object>,
        consent: &Consent,
    ) -> Result<Self> {
        let database = ledger.survey.database.clone();
        let mut tables = Vec::new();
        if consent.database.as_ref() != Some(&database) {
            let inventory = Inventory::take(db).await?;
            for Object { name, .. } in inventory.among(objects).into_iter().filter(|it| it.is_table()) {
                // An error is better than a policy that hides the rows.
                let lock = format!("SET LOCAL row_security = off; LOCK TABLE {name} IN SHARE MODE");
                db.execute_unprepared(&lock).await?;
                let id = format!("{}::regclass::oid::bigint", literal(name));
                let if_filled = format!("SELECT to_json({id}) FROM {name} LIMIT 1");
                tables.extend(ask::<Option<i64>>(db, &if_filled, []).await?.map(|id| (id, name.clone())));
            }
        }
        Ok(Self { database, tables })
    }

    /// Refuses if there is any such table.
    pub(super) fn refuse_any(self) -> Result<()> {
        if self.tables.is_empty() {
            return Ok(());
        }
        let tables = self.tables.into_iter().map(|(_, name)| name).collect();
        Err(Error::HoldsRows { database: self.database, tables })
    }

    /// Refuses if this transaction has dropped any of them.
    pub(super) async fn refuse_dropped(mut self, db: &impl ConnectionTrait) -> Result<()> {
        const TABLES: &str = "SELECT json_agg(oid::bigint) FROM pg_class WHERE relkind IN ('r', 'p')";
        let left: Vec<i64> = ask(db, TABLES, []).await?;
        self.tables.retain(|(id, _)| !left.contains(id));
        self.refuse_any()
    }
}
