//! What every table with a period shares, as SQL.
//!
//! An operation locks the period's parent in one statement and writes in the next. So [`NOW`] is
//! read once, after any wait, and no two writers meet on the EXCLUDE, where they could deadlock.

use chrono::{DateTime, Utc};

use crate::{Result, limits};

/// The clock, as it stood when the statement began. `now()` is when the transaction did.
pub(crate) const NOW: &str = "statement_timestamp()";

/// The instant that a question is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum At {
    /// The database's clock.
    #[default]
    Now,
    /// Any instant.
    Instant(DateTime<Utc>),
}

impl From<DateTime<Utc>> for At {
    fn from(instant: DateTime<Utc>) -> Self {
        Self::Instant(instant)
    }
}

impl At {
    /// The value to bind for [`in_force_at`].
    pub(crate) fn value(self) -> Result<Option<DateTime<Utc>>> {
        match self {
            Self::Now => Ok(None),
            Self::Instant(instant) => limits::instant("at", instant).map(Some),
        }
    }
}

/// Whether the period of the row `alias` contains `instant`.
pub(crate) fn in_force(alias: &str, instant: &str) -> String {
    format!("{alias}.starts_at <= {instant} AND ({alias}.ends_at IS NULL OR {alias}.ends_at > {instant})")
}

/// The same, for the [`At`] that is bound to `parameter`.
pub(crate) fn in_force_at(alias: &str, parameter: &str) -> String {
    in_force(alias, &format!("coalesce({parameter}, {NOW})"))
}

/// Two WITH queries that end the periods of `table` that are `among` these: `<table>_cut` cuts
/// those in force, and `<table>_dropped` deletes those not yet begun.
pub(crate) fn end(table: &str, among: &str) -> String {
    format!(
        "{},
         {table}_dropped AS (DELETE FROM lastro.{table} WHERE {among} AND starts_at >= {NOW} RETURNING id)",
        cut(table, among, NOW)
    )
}

/// A query that returns a row if [`end`] ended anything.
pub(crate) fn ended(table: &str) -> String {
    format!("SELECT id FROM {table}_cut UNION ALL SELECT id FROM {table}_dropped")
}

/// WITH queries after which `<table>_cut` holds the period that was current, closed at the instant
/// where its successor must start. That instant stays after every start, even if the clock went back.
pub(crate) fn make_way(table: &str, among: &str) -> String {
    format!(
        "clock AS (
             SELECT greatest({NOW}, max(starts_at) + interval '1 microsecond') AS instant
             FROM lastro.{table} WHERE {among}),
         {}",
        cut(table, among, "(SELECT instant FROM clock)")
    )
}

fn cut(table: &str, among: &str, instant: &str) -> String {
    format!(
        "{table}_cut AS (
             UPDATE lastro.{table} SET ends_at = {instant}
             WHERE {among} AND starts_at < {instant} AND (ends_at IS NULL OR ends_at > {instant})
             RETURNING *)"
    )
}
