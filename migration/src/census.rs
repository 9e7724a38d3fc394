//! Counts each kind of guarantee.

use std::fmt;

use sea_orm::{DatabaseTransaction, TransactionTrait};
use serde::Serialize;

use crate::catalog::shape::{Column, ForeignKey, Indexed};
use crate::catalog::{Catalog, Kind, Scope, text};
use crate::{History, Result};

/// How many of each kind of guarantee a schema has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// Tables.
    pub tables: usize,
    /// Foreign keys.
    pub foreign_keys: usize,
    /// The foreign keys with more than one column.
    pub composite_foreign_keys: usize,
    /// CHECK constraints.
    pub checks: usize,
    /// UNIQUE constraints.
    pub uniques: usize,
    /// Unique indexes that no constraint owns.
    pub unique_indexes: usize,
    /// The unique indexes that cover only some rows.
    pub partial_unique_indexes: usize,
    /// EXCLUDE constraints.
    pub exclusions: usize,
    /// Triggers, apart from the deferred ones.
    pub triggers: usize,
    /// Constraint triggers that fire at commit.
    pub deferred_triggers: usize,
    /// Generated columns.
    pub generated_columns: usize,
    /// Row policies, apart from those that let the service role through.
    pub policies: usize,
}

/// Counts what a database has now on the tables of `history` and of the one that it stands on.
pub async fn census(
    db: &impl TransactionTrait<Transaction = DatabaseTransaction>,
    history: &History,
) -> Result<Census> {
    let scope = Scope::of(&Catalog::expected_by(history)?);
    Ok(Census::of(&Catalog::read(db, &scope).await?))
}

impl Census {
    /// Counts all that a catalogue holds.
    pub fn of(catalog: &Catalog) -> Self {
        let mut census = Self::default();
        for (key, object) in catalog.iter() {
            match key.kind {
                Kind::Table => census.tables += 1,
                Kind::Check => census.checks += 1,
                Kind::Unique => census.uniques += 1,
                Kind::Exclusion => census.exclusions += 1,
                Kind::Policy => census.policies += 1,
                Kind::Column if Column::of(object).is_generated() => census.generated_columns += 1,
                Kind::Trigger if text::mentions(&object.definition, "DEFERRED") => census.deferred_triggers += 1,
                Kind::Trigger => census.triggers += 1,
                _ => {}
            }
            if let Some(foreign_key) = ForeignKey::of(key.kind, object) {
                census.foreign_keys += 1;
                census.composite_foreign_keys += usize::from(foreign_key.columns.len() > 1);
            }
            if let Some(index) = Indexed::of(key.kind, object).filter(|index| index.unique && key.kind == Kind::Index) {
                census.unique_indexes += 1;
                census.partial_unique_indexes += usize::from(index.predicate.is_some());
            }
        }
        census
    }

    /// Each kind with its count, in words.
    pub(crate) fn rows(&self) -> [(&'static str, String); 9] {
        [
            ("Tables", self.tables.to_string()),
            ("Foreign keys", format!("{} ({} composite)", self.foreign_keys, self.composite_foreign_keys)),
            ("CHECK", self.checks.to_string()),
            ("UNIQUE", self.uniques.to_string()),
            ("Unique indexes", format!("{} ({} partial)", self.unique_indexes, self.partial_unique_indexes)),
            ("EXCLUDE", self.exclusions.to_string()),
            ("Triggers", format!("{}, and {} deferred", self.triggers, self.deferred_triggers)),
            ("Generated columns", self.generated_columns.to_string()),
            ("Row policies", self.policies.to_string()),
        ]
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().iter().try_for_each(|(kind, count)| writeln!(f, "{kind:<19}{count}"))
    }
}
