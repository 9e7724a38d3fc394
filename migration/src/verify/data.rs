//! Looks for rows that break a rule. The rules come from the snapshot, so one that was dropped is checked too.

use lastro_entity::declare::{Enforcement, Schema};
use sea_orm::{ConnectionTrait, DatabaseTransaction, TransactionTrait};

use super::{Finding, Problem, identities};
use crate::catalog::shape::{Column, ForeignKey, Indexed};
use crate::catalog::{Catalog, Key, Kind, Object, text};
use crate::connection::ask;
use crate::{Error, History, Result};

/// A damaged index would hide the very rows that it let in.
const WITHOUT_INDEXES: &str = "
    SET LOCAL enable_indexscan = off;
    SET LOCAL enable_indexonlyscan = off;
    SET LOCAL enable_bitmapscan = off";

/// An audit query names tables as a step does, and may look rows up one by one.
const FOR_AUDITS: &str = "SET LOCAL search_path = public, pg_temp";

/// A rule, and the query that lists its breaches.
type Search = (String, String);

pub(super) async fn findings(
    reading: &DatabaseTransaction,
    history: &History,
    expected: &Catalog,
    actual: &Catalog,
) -> Result<Vec<Finding>> {
    // Beside a parent whose rows are hidden, every sound child would be listed for deletion.
    let tables = [expected.bare_names(Kind::Table).into()];
    if let Some(hidden) = ask::<Option<Vec<String>>>(reading, include_str!("hidden.sql"), tables).await? {
        return Ok(vec![Finding::new(
            Problem::Changed,
            format!("rows of {}", hidden.join(", ")),
            "all of them open to this login",
            "some may be hidden from it, so no table's rows were checked",
            "-- Run `verify --data` again after the other repairs, or as the owner.",
        )]);
    }
    let scanning = reading.begin().await?;
    scanning.execute_unprepared(WITHOUT_INDEXES).await?;
    let mut findings = Vec::new();
    for table in expected.tables().filter(|table| actual.contains(&Key::table(table))) {
        findings.extend(breaches(&scanning, searches(&scanning, expected, table).await?).await?);
    }
    scanning.rollback().await?;
    findings.extend(identities::findings(reading, actual).await?);
    reading.execute_unprepared(FOR_AUDITS).await?;
    findings.extend(breaches(reading, audits(history)).await?);
    Ok(findings)
}

async fn searches(reading: &DatabaseTransaction, expected: &Catalog, table: &str) -> Result<Vec<Search>> {
    let conditions: Vec<_> =
        expected.on(table).filter_map(|(key, object)| Some((key, breach_in_row(key, object)?))).collect();
    // One scan clears a sound table of all its rules about single rows.
    let any: Vec<_> = conditions.iter().map(|(_, condition)| condition.as_str()).chain(["false"]).collect();
    let suspect = count(reading, &format!("SELECT FROM {table} WHERE {} LIMIT 1", any.join(" OR "))).await? != Ok(0);
    let in_rows = conditions
        .iter()
        .filter(|_| suspect)
        .map(|(key, condition)| (key.to_string(), format!("SELECT * FROM {table} WHERE {condition}")));
    let across_rows =
        expected.on(table).filter_map(|(key, object)| Some((key.to_string(), breaches_across_rows(key, object)?)));
    Ok(in_rows.chain(across_rows).collect())
}

fn audits(history: &History) -> Vec<Search> {
    let rules = history.layers().into_iter().filter_map(History::schema).flat_map(Schema::rules);
    let audits = rules.filter_map(|(table, declared)| match &declared.enforcement {
        Enforcement::Sidecar { audit: Some(query), .. } => Some((
            format!("rule {} of {}", declared.rule.name(), table.name),
            query.trim().trim_end_matches(';').into(),
        )),
        _ => None,
    });
    audits.collect()
}

async fn breaches(reading: &DatabaseTransaction, searches: Vec<Search>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (object, query) in searches {
        let found = match count(reading, &query).await? {
            Ok(0) => continue,
            Ok(1) => "1 breach".into(),
            Ok(breaches) => format!("{breaches} breaches"),
            Err(code) => {
                format!("rows or columns on which it cannot be evaluated (SQLSTATE {code})")
            }
        };
        let advice = format!("-- Mend or delete the rows that this lists:\n-- {};", query.replace('\n', "\n-- "));
        findings.push(Finding::new(Problem::Broken, object, "no row that breaks it", found, advice));
    }
    Ok(findings)
}

/// How many rows a query returns, or the SQLSTATE if bad data or a damaged schema stops it. The server's message may
/// quote a value, so it is left out.
async fn count(reading: &DatabaseTransaction, query: &str) -> Result<Result<u64, String>> {
    let savepoint = reading.begin().await?;
    let counted = ask(&savepoint, &format!("SELECT to_json(count(*)) FROM ({query}\n) AS breaches"), []).await;
    savepoint.rollback().await?;
    match counted {
        Err(Error::Database(fault)) => match fault.code.as_deref() {
            Some(code) if !fault.is_lack_of_privilege() && ["22", "42"].iter().any(|class| code.starts_with(class)) => {
                Ok(Err(code.into()))
            }
            _ => Err(Error::Database(fault)),
        },
        counted => counted.map(Ok),
    }
}

fn breach_in_row(key: &Key, object: &Object) -> Option<String> {
    match key.kind {
        Kind::Column if Column::of(object).not_null => Some(format!("{} IS NULL", key.name)),
        Kind::Check => text::group(&object.definition).map(|(_, condition, _)| format!("NOT ({condition})")),
        _ => None,
    }
}

fn breaches_across_rows(key: &Key, object: &Object) -> Option<String> {
    let table = &key.parent;
    if let Some(foreign_key) = ForeignKey::of(key.kind, object) {
        return Some(orphans(table, &foreign_key));
    }
    let index = Indexed::of(key.kind, object)?;
    let elements = index.elements.join(", ");
    let mut covered = Vec::from_iter(index.predicate.map(str::to_owned));
    covered.extend((!index.nulls_collide).then(|| format!("num_nulls({elements}) = 0")));
    let covered = if covered.is_empty() { String::new() } else { format!(" WHERE {}", covered.join(" AND ")) };
    if index.unique {
        return Some(format!("SELECT {elements} FROM {table}{covered} GROUP BY {elements} HAVING count(*) > 1"));
    }
    let names: Vec<_> = (1..=index.operators.len()).map(|place| format!("e{place}")).collect();
    let conflict: Vec<_> =
        names.iter().zip(&index.operators).map(|(name, operator)| format!("a.{name} {operator} b.{name}")).collect();
    (key.kind == Kind::Exclusion).then(|| {
        format!(
            "WITH covered (place, {}) AS (SELECT ctid, {elements} FROM {table}{covered})\n\
             SELECT * FROM covered a JOIN covered b ON a.place < b.place AND {}",
            names.join(", "),
            conflict.join(" AND ")
        )
    })
}

fn orphans(table: &str, key: &ForeignKey<'_>) -> String {
    let own: Vec<_> = key.columns.iter().map(|column| format!("child.{column}")).collect();
    let same: Vec<_> =
        key.target_columns.iter().zip(&own).map(|(column, own)| format!("parent.{column} = {own}")).collect();
    let checked = if text::mentions(key.options, "FULL") { format!("< {}", own.len()) } else { "= 0".into() };
    format!(
        "SELECT * FROM {table} child WHERE num_nulls({}) {checked}\n\
         AND NOT EXISTS (SELECT FROM {} parent WHERE {})",
        own.join(", "),
        key.target,
        same.join(" AND ")
    )
}
