//! The catalogue of banks, and a tenant's logins at them.

use lastro_entity::banking::{bank_users, banks};
use tracing::instrument;

use super::{BankId, BankUserId};
use crate::db::{self, Db, sql};
use crate::{Page, Paged, Result, TenantId, limits};

/// Adds a bank to the catalogue. Its code is trimmed and put in lower case.
#[instrument(skip_all)]
pub async fn create_bank(db: &dyn Db, code: &str, name: &str) -> Result<banks::Model> {
    let statement = sql!(banks::Entity =>
        "INSERT INTO lastro.banks AS r (code, name) VALUES ($1, $2) RETURNING r.*",
        limits::typed_code("code", code)?, limits::text("name", name)?,
    );
    db::write(db, statement).await?.one("bank")
}

/// Finds a bank by its code, in any case.
#[instrument(skip_all)]
pub async fn bank_by_code(db: &dyn Db, code: &str) -> Result<Option<banks::Model>> {
    let code = limits::typed_code("code", code)?;
    db::read(db, sql!(banks::Entity => "SELECT r.* FROM lastro.banks r WHERE code = $1", code)).await?.optional()
}

/// The catalogue of banks.
#[instrument(skip_all)]
pub async fn banks(db: &dyn Db, page: Page<BankId>) -> Result<Paged<banks::Model, BankId>> {
    db::rows::list::<banks::Entity, _>(db, "true", Vec::new(), page, |row| row.id).await
}

/// Records a tenant's login at a bank. The user name keeps its case, which is the bank's to judge.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_bank_user(
    db: &dyn Db,
    tenant: TenantId,
    bank: BankId,
    username: &str,
) -> Result<bank_users::Model> {
    let statement = sql!(bank_users::Entity =>
        "INSERT INTO lastro.bank_users AS r (tenant_id, bank_id, username) VALUES ($1, $2, $3) RETURNING r.*",
        tenant, bank, limits::text("username", username)?,
    );
    db::write(db, statement).await?.one("bank user")
}

/// Reads a bank login.
#[instrument(skip_all, fields(%tenant))]
pub async fn bank_user(db: &dyn Db, tenant: TenantId, login: BankUserId) -> Result<bank_users::Model> {
    db::rows::get::<bank_users::Entity>(db, tenant, login, "bank user").await
}

/// Finds the login that a bank's report names.
#[instrument(skip_all, fields(%tenant))]
pub async fn find_bank_user(
    db: &dyn Db,
    tenant: TenantId,
    bank: BankId,
    username: &str,
) -> Result<Option<bank_users::Model>> {
    let statement = sql!(bank_users::Entity =>
        "SELECT r.* FROM lastro.bank_users r WHERE tenant_id = $1 AND bank_id = $2 AND username = $3",
        tenant, bank, limits::text("username", username)?,
    );
    db::read(db, statement).await?.optional()
}

/// A tenant's logins at every bank.
#[instrument(skip_all, fields(%tenant))]
pub async fn bank_users(
    db: &dyn Db,
    tenant: TenantId,
    page: Page<BankUserId>,
) -> Result<Paged<bank_users::Model, BankUserId>> {
    db::rows::list::<bank_users::Entity, _>(db, "tenant_id = $1", vec![tenant.into()], page, |row| row.id).await
}
