//! Lints on primary keys, unique keys and EXCLUDEs.

use super::Subject;
use crate::catalog::shape::{Fill, Indexed};
use crate::catalog::{Kind, text};

pub(super) fn cross_tenant(it: &Subject<'_>) -> Option<String> {
    let index = Indexed::of(it.key.kind, it.object)?;
    let table = &it.key.parent;
    // A key that holds the row's own id can never be taken by another tenant.
    let holds_id =
        it.primary_key(table).is_some_and(|primary| primary.iter().all(|column| index.elements.contains(column)));
    let refuses = index.unique || it.key.kind == Kind::Exclusion;
    (refuses && !holds_id && it.is_tenant_table(table) && !index.elements.contains(&it.tenant))
        .then(|| format!("one tenant's row can refuse, and so reveal itself to, another's; add {}", it.tenant))
}

pub(super) fn deferrable(it: &Subject<'_>) -> Option<String> {
    (it.key.kind.is_constraint() && text::mentions(&it.object.definition, "DEFERRABLE"))
        .then(|| "it can be broken until commit, and is then refused far from the cause; make it NOT DEFERRABLE".into())
}

/// A key of several columns, or one that is a parent's, is given by the writer and needs no identity.
pub(super) fn not_identity(it: &Subject<'_>) -> Option<String> {
    let table = (it.key.kind == Kind::Table).then_some(&it.key.parent)?;
    let Some(mut primary) = it.primary_key(table) else {
        return Some("it has no primary key; add `id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY`".into());
    };
    if primary.len() > 1 {
        primary.retain(|column| *column != it.tenant);
    }
    let [column] = primary[..] else { return None };
    let borrowed = it.foreign_keys().any(|key| key.columns.contains(&column));
    (!borrowed && it.column(table, column)?.fill != Fill::Identity("ALWAYS"))
        .then(|| format!("a writer can choose or reuse {column}; make it GENERATED ALWAYS AS IDENTITY"))
}
