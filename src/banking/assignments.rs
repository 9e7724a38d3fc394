//! Lending a bank login to one broker at a time.

use lastro_entity::banking::{bank_assignments as assignments, bank_users};
use tracing::instrument;

use super::{BankAssignmentId, BankId, BankUserId};
use crate::db::{self, Db, Unit, sql};
use crate::period::{self, NOW};
use crate::tenancy::BrokerId;
use crate::{At, Page, Paged, Result, TenantId};

const TABLE: &str = "bank_assignments";
const OF_LOGIN: &str = "tenant_id = $1 AND bank_user_id = $2";
const INSERT: &str = "INSERT INTO lastro.bank_assignments AS r (tenant_id, bank_user_id, broker_id, starts_at)";

async fn lock(db: &dyn Db, tenant: TenantId, login: BankUserId) -> Result<Unit<'_>> {
    db::rows::lock::<bank_users::Entity>(db, tenant, login, "bank user").await
}

/// Lends a free login to a broker, from now on.
#[instrument(skip_all, fields(%tenant))]
pub async fn assign(db: &dyn Db, tenant: TenantId, login: BankUserId, broker: BrokerId) -> Result<assignments::Model> {
    let assign = format!("{INSERT} VALUES ($1, $2, $3, {NOW}) RETURNING r.*");
    let statement = sql!(assignments::Entity => assign, tenant, login, broker);
    lock(db, tenant, login).await?.write(statement).await?.one("assignment")
}

/// Moves a login from its holder to `broker`, with no gap between the two periods.
#[instrument(skip_all, fields(%tenant))]
pub async fn hand_over(
    db: &dyn Db,
    tenant: TenantId,
    login: BankUserId,
    broker: BrokerId,
) -> Result<assignments::Model> {
    let hand_over = format!(
        "WITH {} {INSERT} SELECT $1, $2, $3, ends_at FROM {TABLE}_cut RETURNING r.*",
        period::make_way(TABLE, OF_LOGIN)
    );
    let statement = sql!(assignments::Entity => hand_over, tenant, login, broker);
    lock(db, tenant, login).await?.write(statement).await?.one("assignment")
}

/// Takes a login back from its holder, and drops any assignment of it that has not begun.
#[instrument(skip_all, fields(%tenant))]
pub async fn release(db: &dyn Db, tenant: TenantId, login: BankUserId) -> Result<()> {
    let release = format!("WITH {} {}", period::end(TABLE, OF_LOGIN), period::ended(TABLE));
    lock(db, tenant, login).await?.write(sql!(release, tenant, login)).await?.found("assignment")
}

/// Who holds a login at an instant. There are never two answers.
#[instrument(skip_all, fields(%tenant))]
pub async fn holder(db: &dyn Db, tenant: TenantId, login: BankUserId, at: At) -> Result<Option<assignments::Model>> {
    // Periods do not overlap, so only the last to have started can be in force.
    let find = format!(
        "SELECT r.* FROM (
             SELECT * FROM lastro.{TABLE} WHERE {OF_LOGIN} AND starts_at <= coalesce($3, {NOW})
             ORDER BY starts_at DESC LIMIT 1) r
         WHERE {}",
        period::in_force_at("r", "$3")
    );
    db::read(db, sql!(assignments::Entity => find, tenant, login, at.value()?)).await?.optional()
}

/// The assignments that a broker holds at an instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn held_by(
    db: &dyn Db,
    tenant: TenantId,
    broker: BrokerId,
    at: At,
    page: Page<BankAssignmentId>,
) -> Result<Paged<assignments::Model, BankAssignmentId>> {
    db::rows::in_force::<assignments::Entity, _>(db, tenant, ("broker_id", broker.0), at, page, |row| row.id).await
}

/// A tenant's logins at a bank that nobody holds at an instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn free_bank_users(
    db: &dyn Db,
    tenant: TenantId,
    bank: BankId,
    at: At,
    page: Page<BankUserId>,
) -> Result<Paged<bank_users::Model, BankUserId>> {
    let free = format!(
        "tenant_id = $1 AND bank_id = $2 AND NOT EXISTS (
             SELECT FROM lastro.{TABLE} a WHERE a.tenant_id = $1 AND a.bank_user_id = r.id AND {})",
        period::in_force_at("a", "$3")
    );
    let values = vec![tenant.into(), bank.into(), at.value()?.into()];
    db::rows::list::<bank_users::Entity, _>(db, &free, values, page, |row| row.id).await
}
