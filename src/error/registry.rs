//! The declarations in which a violation's sentence and columns are looked up.

use std::sync::{LazyLock, PoisonError, RwLock};

use lastro_entity::declare::{Declared, Schema, TableDef, TableName};

static TABLES: LazyLock<RwLock<Vec<TableDef>>> =
    LazyLock::new(|| RwLock::new(lastro_entity::schema().tables().cloned().collect()));

/// Makes an application's own rules known, so that their violations carry a
/// [`Rule`](crate::Rule), a sentence and columns as Lastro's do. Call it once at start-up.
pub fn register(schema: &Schema) {
    let mut tables = TABLES.write().unwrap_or_else(PoisonError::into_inner);
    tables.retain(|known| schema.tables().all(|table| table.name != known.name));
    tables.extend(schema.tables().cloned());
}

/// The rule that answers for the one called `name`. Names are unique within a PostgreSQL schema.
pub(super) fn find(schema: Option<&str>, name: &str) -> Option<(TableName, Declared)> {
    let tables = TABLES.read().unwrap_or_else(PoisonError::into_inner);
    let mut candidates = tables.iter().filter(|table| schema.is_none_or(|schema| table.name.schema == schema));
    candidates.find_map(|table| {
        let named = |name| table.rules.iter().find(|declared| declared.rule.name() == name);
        let declared = named(name)?;
        let answer = declared.answers_as.and_then(|rule| named(rule.name())).unwrap_or(declared);
        Some((table.name.clone(), answer.clone()))
    })
}
