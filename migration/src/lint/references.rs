//! Lints on foreign keys.

use super::Subject;
use crate::catalog::shape::{ForeignKey, Indexed};
use crate::catalog::{Kind, text};

fn pairs<'a>(key: &ForeignKey<'a>) -> Vec<(&'a str, &'a str)> {
    key.columns.iter().copied().zip(key.target_columns.iter().copied()).collect()
}

pub(super) fn cross_tenant(it: &Subject<'_>) -> Option<String> {
    let (key, tenant) = (ForeignKey::of(it.key.kind, it.object)?, it.tenant);
    let pins_tenant = |other: ForeignKey<'_>| {
        let theirs = pairs(&other);
        other.target == key.target && pairs(&key).iter().chain([&(tenant, tenant)]).all(|pair| theirs.contains(pair))
    };
    (it.is_tenant_table(&it.key.parent) && it.is_tenant_table(key.target) && !it.foreign_keys().any(pins_tenant))
        .then(|| format!("it can point at another tenant's row of {}; add {tenant} to both sides", key.target))
}

/// A NULL in the column that names the parent means that there is none. In any other column it leaves a named parent
/// unchecked.
pub(super) fn skipped_by_null(it: &Subject<'_>) -> Option<String> {
    let key = ForeignKey::of(it.key.kind, it.object)
        .filter(|key| key.columns.len() > 1 && !text::mentions(key.options, "FULL"))?;
    let primary =
        it.primary_key(key.target).filter(|primary| primary.iter().all(|column| key.target_columns.contains(column)));
    let mut naming = primary.unwrap_or_else(|| key.target_columns.clone());
    naming.retain(|column| *column != it.tenant);
    let slips = |&(column, paired): &(&str, &str)| {
        let rest: Vec<_> = key.columns.iter().filter(|other| **other != column && **other != it.tenant).collect();
        let checked_anyway = |other: ForeignKey<'_>| {
            other.target == key.target
                && !other.columns.contains(&column)
                && other.columns.iter().any(|own| rest.contains(&own))
        };
        let tied = it.beside(Kind::Check).any(|(_, check)| {
            let sql = &check.definition;
            text::mentions(sql, column)
                && rest.iter().any(|other| text::mentions(sql, other))
                && sql.to_lowercase().contains("null")
        });
        it.column(&it.key.parent, column).is_some_and(|column| !column.not_null)
            && naming != [paired]
            && !tied
            && !it.foreign_keys().any(checked_anyway)
    };
    let (column, _) = pairs(&key).into_iter().find(slips)?;
    Some(format!(
        "a NULL in {column} skips the whole key; make it NOT NULL, use MATCH FULL, or keep a key without it too"
    ))
}

pub(super) fn cascading(it: &Subject<'_>) -> Option<String> {
    let key = ForeignKey::of(it.key.kind, it.object).filter(ForeignKey::has_action)?;
    Some(format!(
        "a change to {} rewrites or deletes rows here unasked; drop the action, and change them explicitly",
        key.target
    ))
}

pub(super) fn unindexed(it: &Subject<'_>) -> Option<String> {
    let key = ForeignKey::of(it.key.kind, it.object)?;
    // The tenant alone, or a flag, narrows nothing down.
    let primary = it.primary_key(key.target).unwrap_or_default();
    let telling = &pairs(&key)
        .into_iter()
        .filter(|(column, _)| *column != it.tenant)
        .min_by_key(|(_, paired)| !primary.contains(paired))
        .map_or(it.tenant, |(column, _)| column);
    let present = |term: &str| {
        let term = text::enclosed(term).unwrap_or(term);
        term.strip_suffix(" IS NOT NULL").is_some_and(|column| key.columns.contains(&column))
    };
    let serves = |index: Indexed<'_>| {
        let mut leading = index.elements.iter().take_while(|element| key.columns.contains(element));
        let terms =
            index.predicate.map(|predicate| text::split(text::enclosed(predicate).unwrap_or(predicate), " AND "));
        leading.any(|element| element == telling) && terms.is_none_or(|terms| terms.into_iter().all(present))
    };
    (!it.indexes().any(serves))
        .then(|| format!("deleting a row of {} scans this table; add an index that starts with {telling}", key.target))
}
