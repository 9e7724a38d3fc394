//! Looks for an identity that would give an id a second time, as after a restart or an import of rows alone.

use sea_orm::DatabaseTransaction;

use super::{Finding, Problem};
use crate::Result;
use crate::catalog::shape::{Column, Fill};
use crate::catalog::{Catalog, Kind, statements, text};
use crate::connection::ask;

/// A column's sequence, if it counts up and this login may read it. The service role may not.
const SEQUENCE: &str = "
    SELECT to_json(seqrelid::regclass::text) FROM pg_sequence
    WHERE seqrelid = (SELECT pg_get_serial_sequence($1, $2)::regclass)
      AND seqincrement > 0 AND NOT seqcycle AND has_table_privilege(seqrelid, 'SELECT')";

pub(super) async fn findings(reading: &DatabaseTransaction, actual: &Catalog) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (key, column) in actual.of_kind(Kind::Column) {
        if !matches!(Column::of(column).fill, Fill::Identity(_)) {
            continue;
        }
        let (table, name) = (&key.parent, &key.name);
        let values = [table.into(), text::unquote(name).into()];
        let Some(sequence) = ask::<Option<String>>(reading, SEQUENCE, values).await? else {
            continue;
        };
        let is_behind = format!(
            "SELECT to_json(EXISTS (SELECT FROM {table} WHERE {name} > \
             (SELECT last_value - (NOT is_called)::int FROM {sequence})))"
        );
        if ask(reading, &is_behind, []).await? {
            findings.push(Finding::new(
                Problem::Broken,
                format!("identity of {key}"),
                "to go on after the last row",
                "rows with ids that it has yet to give",
                statements::resume_identity(key) + ";",
            ));
        }
    }
    Ok(findings)
}
