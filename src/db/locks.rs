//! Locking many rows without waiting for one while holding another.
//!
//! A request for mail shares its requester, notifications and addresses in whatever order they come.
//! So no order is safe for an operation that needs several of those rows to itself.

use sea_orm::Value;

use super::{Unit, sql};
use crate::Result;

impl Unit<'_> {
    /// Locks the rows of each table that meet its condition, in which `$1` is `subject`.
    ///
    /// If one is busy it lets go of the rest, waits for that one, and starts over. List parents
    /// first: a table is read after the one before it is locked, when no child can be added.
    pub async fn lock_all(&self, subject: impl Into<Value>, rows: &[(&str, &str)]) -> Result<()> {
        let subject = subject.into();
        self.command("SAVEPOINT lastro_locks").await?;
        while let Some((table, busy)) = self.try_lock_all(&subject, rows).await? {
            self.command("ROLLBACK TO SAVEPOINT lastro_locks").await?;
            let wait = format!("SELECT FROM lastro.{table} WHERE id = $1 FOR UPDATE");
            self.read(sql!(wait, busy)).await?;
        }
        Ok(())
    }

    /// Stops at the first row that is busy, and gives its table and id.
    async fn try_lock_all<'t>(&self, subject: &Value, rows: &[(&'t str, &str)]) -> Result<Option<(&'t str, i64)>> {
        for (table, condition) in rows {
            let wanted = format!("SELECT id FROM lastro.{table} WHERE {condition}");
            let busy = format!(
                "WITH locked AS ({wanted} FOR UPDATE SKIP LOCKED)
                 {wanted} EXCEPT SELECT id FROM locked LIMIT 1"
            );
            if let [id] = self.read(sql!(busy, subject.clone())).await?.values()?[..] {
                return Ok(Some((table, id)));
            }
        }
        Ok(None)
    }
}
