//! What operations do alike to any tenant table.

use sea_orm::{EntityTrait, Statement, Value};

use super::{Db, Unit, read, sql, write};
use crate::{At, Page, Paged, Result, TenantId, limits, period};

/// The row of `E` with this id, or that the tenant has no such `thing`.
pub(crate) async fn get<E: EntityTrait>(
    db: &dyn Db,
    tenant: TenantId,
    id: impl Into<i64>,
    thing: &'static str,
) -> Result<E::Model> {
    let text = format!("SELECT r.* FROM lastro.{} r WHERE tenant_id = $1 AND id = $2", E::default().table_name());
    read(db, sql!(E => text, tenant, id.into())).await?.one(thing)
}

/// A page, by id, of the rows `r` of `E` that meet `condition`, whose parameters are `values`.
pub(crate) async fn list<E: EntityTrait, K: Copy + Into<i64>>(
    db: &dyn Db,
    condition: &str,
    mut values: Vec<Value>,
    page: Page<K>,
    id: fn(&E::Model) -> K,
) -> Result<Paged<E::Model, K>> {
    let text = format!(
        "SELECT {} FROM lastro.{} r WHERE {condition} AND r.id > ${} ORDER BY r.id",
        super::columns_of::<E>(),
        E::default().table_name(),
        values.len() + 1,
    );
    values.push(page.floor().into());
    let statement = Statement::from_sql_and_values(sea_orm::DbBackend::Postgres, text, values);
    Ok(page.of(read(db, page.bound(statement)).await?.all()?, id))
}

/// The rows of `E` whose `column` is `value`, and that are in force at an instant.
pub(crate) async fn in_force<E: EntityTrait, K: Copy + Into<i64>>(
    db: &dyn Db,
    tenant: TenantId,
    (column, value): (&str, i64),
    at: At,
    page: Page<K>,
    id: fn(&E::Model) -> K,
) -> Result<Paged<E::Model, K>> {
    let condition = format!("tenant_id = $1 AND {column} = $2 AND {}", period::in_force_at("r", "$3"));
    list::<E, K>(db, &condition, vec![tenant.into(), value.into(), at.value()?.into()], page, id).await
}

/// Inserts a row that needs only its `name`.
pub(crate) async fn create<E: EntityTrait>(
    db: &dyn Db,
    tenant: TenantId,
    name: &str,
    thing: &'static str,
) -> Result<E::Model> {
    let table = E::default().table_name();
    let text = format!("INSERT INTO lastro.{table} AS r (tenant_id, name) VALUES ($1, $2) RETURNING r.*");
    write(db, sql!(E => text, tenant, limits::text("name", name)?)).await?.one(thing)
}

/// Gives a row another `name`.
pub(crate) async fn rename<E: EntityTrait>(
    db: &dyn Db,
    tenant: TenantId,
    id: impl Into<i64>,
    name: &str,
    thing: &'static str,
) -> Result<E::Model> {
    let table = E::default().table_name();
    let text = format!("UPDATE lastro.{table} r SET name = $3 WHERE tenant_id = $1 AND id = $2 RETURNING r.*");
    write(db, sql!(E => text, tenant, id.into(), limits::text("name", name)?)).await?.one(thing)
}

/// Begins a unit that holds this row's lock, so that changes to what hangs from it take turns.
pub(crate) async fn lock<'a, E: EntityTrait>(
    db: &'a dyn Db,
    tenant: TenantId,
    id: impl Into<i64>,
    thing: &'static str,
) -> Result<Unit<'a>> {
    let table = E::default().table_name();
    let text = format!("SELECT FROM lastro.{table} WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE");
    let statement = sql!(text, tenant, id.into());
    let unit = Unit::begin(db).await?;
    unit.read(statement).await?.found(thing)?;
    Ok(unit)
}
