//! Statements going out and rows coming back.

use sea_orm::{EntityTrait, FromQueryResult, IdenStatic, Iterable, QueryResult, TryGetableMany};

use crate::{Error, Result};

/// A statement with its values: `sql!("SELECT $1", value)`.
///
/// With an entity first, `sql!(teams::Entity => "SELECT r.* FROM lastro.teams r")`, `r.*` becomes
/// that entity's columns. A real `*` would break every prepared statement of a running service
/// when a migration adds a column.
macro_rules! sql {
    ($entity:ty => $text:expr $(, $value:expr)* $(,)?) => {
        $crate::db::sql!($text.replace("r.*", &$crate::db::columns_of::<$entity>()) $(, $value)*)
    };
    ($text:expr $(, $value:expr)* $(,)?) => {
        ::sea_orm::Statement::from_sql_and_values(
            ::sea_orm::DbBackend::Postgres,
            $text,
            [$(::sea_orm::Value::from($value)),*],
        )
    };
}
pub(crate) use sql;

pub(crate) fn columns_of<E: EntityTrait>() -> String {
    E::Column::iter().map(|column| format!("r.\"{}\"", column.as_str())).collect::<Vec<_>>().join(", ")
}

/// What a statement returned.
pub(crate) struct Rows(pub Vec<QueryResult>);

impl Rows {
    pub fn all<T: FromQueryResult>(self) -> Result<Vec<T>> {
        self.0.iter().map(|row| Ok(T::from_query_result(row, "")?)).collect()
    }

    pub fn optional<T: FromQueryResult>(self) -> Result<Option<T>> {
        Ok(self.all()?.into_iter().next())
    }

    /// The row, or that there is no such `thing`.
    pub fn one<T: FromQueryResult>(self, thing: &'static str) -> Result<T> {
        self.optional()?.ok_or(Error::NotFound(thing))
    }

    /// Each row as a value or a tuple, by position.
    pub fn values<T: TryGetableMany>(self) -> Result<Vec<T>> {
        self.0.iter().map(|row| Ok(row.try_get_many_by_index()?)).collect()
    }

    /// The row as a value or a tuple, or that there is no such `thing`.
    pub fn value<T: TryGetableMany>(self, thing: &'static str) -> Result<T> {
        self.values()?.into_iter().next().ok_or(Error::NotFound(thing))
    }

    /// Nothing, or that there is no such `thing`.
    pub fn found(self, thing: &'static str) -> Result<()> {
        if self.0.is_empty() { Err(Error::NotFound(thing)) } else { Ok(()) }
    }
}
