//! Reads a catalogue from a database.

use std::collections::BTreeSet;

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, QueryResult, Statement, TransactionTrait};

use super::canonical::canonical;
use super::keywords::respell;
use super::{Catalog, Key, Kind, Object, State, text};

/// Every setting that changes how a definition is printed, and two that keep a reading short: it gives up behind a
/// long `ALTER TABLE`, and is not compiled.
const SETTINGS: &str = "
    SET LOCAL transaction_read_only = on;
    SET LOCAL search_path = pg_catalog, pg_temp;
    SET LOCAL timezone = 'UTC';
    SET LOCAL datestyle = 'ISO, YMD';
    SET LOCAL intervalstyle = postgres;
    SET LOCAL extra_float_digits = 1;
    SET LOCAL bytea_output = hex;
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL quote_all_identifiers = off;
    SET LOCAL lock_timeout = '10s';
    SET LOCAL jit = off";

/// The part of a database to read. PostgreSQL's own objects and those of extensions are never part of it.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    schemas: Option<Vec<String>>,
    tables: Option<Vec<String>>,
}

impl Scope {
    /// Every schema.
    pub fn all() -> Self {
        Self::default()
    }

    /// The tables that `catalog` speaks of, and the functions of its schemas. No other table is read or locked.
    pub fn of(catalog: &Catalog) -> Self {
        let parents: BTreeSet<_> = catalog.iter().map(|(key, _)| key.parent.as_str()).collect();
        let schemas: BTreeSet<_> = parents.iter().map(|parent| text::split(parent, ".")[0]).collect();
        let owned = |names: BTreeSet<&str>| Some(names.into_iter().map(text::unquote).collect());
        Self { schemas: owned(schemas), tables: owned(parents) }
    }
}

/// Opens a read-only transaction, or savepoint, in which definitions print the same everywhere. Roll it back: that
/// also restores the caller's settings.
pub(crate) async fn begin_reading(
    db: &impl TransactionTrait<Transaction = DatabaseTransaction>,
) -> Result<DatabaseTransaction, DbErr> {
    let reading = db.begin().await?;
    reading.execute_unprepared(SETTINGS).await?;
    Ok(reading)
}

impl Catalog {
    /// Reads a database, through a pool or inside a transaction. It writes nothing and needs no privilege, so any role
    /// can do it, on a standby too.
    pub async fn read(
        db: &impl TransactionTrait<Transaction = DatabaseTransaction>,
        scope: &Scope,
    ) -> Result<Self, DbErr> {
        let reading = begin_reading(db).await?;
        let catalog = Self::read_in(&reading, scope).await?;
        reading.rollback().await?;
        Ok(catalog)
    }

    /// Reads inside a transaction that [`begin_reading`] opened.
    pub(crate) async fn read_in(reading: &DatabaseTransaction, scope: &Scope) -> Result<Self, DbErr> {
        let values = [scope.schemas.clone().into(), scope.tables.clone().into()];
        let query = Statement::from_sql_and_values(DbBackend::Postgres, include_str!("read.sql"), values);
        reading.query_all_raw(query).await?.iter().map(entry).collect()
    }
}

fn entry(row: &QueryResult) -> Result<(Key, Object), DbErr> {
    let (parent, kind, name, definition, state): (String, String, String, Option<String>, Option<String>) =
        row.try_get_many_by_index()?;
    let kind = Kind::from_word(&kind).ok_or_else(|| DbErr::Type(format!("unknown kind of object: {kind}")))?;
    let key = Key::new(respell(parent), kind, respell(name));
    let mut definition =
        definition.ok_or_else(|| DbErr::Custom(format!("{key} was dropped while it was being read; try again")))?;
    if kind.is_constraint() && definition.ends_with(" NOT VALID") {
        definition.truncate(definition.len() - " NOT VALID".len());
    }
    Ok((key, Object { definition: canonical(respell(definition)), state: state.as_deref().and_then(State::from_word) }))
}
