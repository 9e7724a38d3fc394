//! The secrets of a bank login. Lastro stores what the application has sealed, and never opens it.

use lastro_entity::banking::credential_versions as versions;
use lastro_entity::banking::credentials::{self, ONE_ACTIVE_VERSION};
use tracing::instrument;

use super::{BankUserId, CredentialId};
use crate::db::{self, Db, Unit, sql};
use crate::period::{self, NOW};
use crate::{Page, Paged, Result, TenantId, limits};

const TABLE: &str = "credential_versions";
const OF_CREDENTIAL: &str = "tenant_id = $1 AND credential_id = $2";
const INSERT: &str =
    "INSERT INTO lastro.credential_versions AS r (tenant_id, credential_id, version, sealed_secret, key_id, starts_at)";

/// An encrypted secret.
#[derive(Clone, Copy)]
pub struct Secret<'a> {
    /// The ciphertext.
    pub sealed: &'a [u8],
    /// Which of the application's keys opens it.
    pub key_id: &'a str,
}

impl<'a> Secret<'a> {
    fn checked(self) -> Result<(&'a [u8], &'a str)> {
        limits::size("sealed", self.sealed.len(), limits::SECRET_BYTES, "bytes")?;
        Ok((self.sealed, limits::text("key_id", self.key_id)?))
    }
}

/// Creates a credential of `kind`, such as `password`, and returns its version 1.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_credential(
    db: &dyn Db,
    tenant: TenantId,
    login: BankUserId,
    kind: &str,
    secret: Secret<'_>,
) -> Result<versions::Model> {
    let (sealed, key_id) = secret.checked()?;
    let create = format!(
        "WITH credential AS (
             INSERT INTO lastro.credentials (tenant_id, bank_user_id, kind) VALUES ($1, $2, $3) RETURNING id)
         {INSERT} SELECT $1, id, 1, $4, $5, {NOW} FROM credential RETURNING r.*"
    );
    let statement = sql!(versions::Entity => create, tenant, login, limits::typed_code("kind", kind)?, sealed, key_id);
    db::write(db, statement).await?.one("credential")
}

/// Replaces the active version with the next, at one instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn rotate_credential(
    db: &dyn Db,
    tenant: TenantId,
    credential: CredentialId,
    secret: Secret<'_>,
) -> Result<versions::Model> {
    let (sealed, key_id) = secret.checked()?;
    let rotate = format!(
        "WITH {} {INSERT}
         SELECT $1, $2, (SELECT max(version) + 1 FROM lastro.{TABLE} WHERE {OF_CREDENTIAL}), $3, $4, ends_at
         FROM {TABLE}_cut RETURNING r.*",
        period::make_way(TABLE, OF_CREDENTIAL)
    );
    let statement = sql!(versions::Entity => rotate, tenant, credential, sealed, key_id);
    lock(db, tenant, credential).await?.write_checking(ONE_ACTIVE_VERSION, statement).await?.one("credential")
}

/// Revokes a credential and ends its active version. Past versions are kept.
#[instrument(skip_all, fields(%tenant))]
pub async fn revoke_credential(db: &dyn Db, tenant: TenantId, credential: CredentialId) -> Result<credentials::Model> {
    let revoke = format!(
        "WITH {}
         UPDATE lastro.credentials r SET revoked_at = {NOW} WHERE tenant_id = $1 AND id = $2 RETURNING r.*",
        period::end(TABLE, OF_CREDENTIAL)
    );
    let statement = sql!(credentials::Entity => revoke, tenant, credential);
    lock(db, tenant, credential).await?.write_checking(ONE_ACTIVE_VERSION, statement).await?.one("credential")
}

async fn lock(db: &dyn Db, tenant: TenantId, credential: CredentialId) -> Result<Unit<'_>> {
    let unit = Unit::begin(db).await?;
    let lock =
        "SELECT FROM lastro.credentials WHERE tenant_id = $1 AND id = $2 AND revoked_at IS NULL FOR NO KEY UPDATE";
    unit.read(sql!(lock, tenant, credential)).await?.found("credential")?;
    Ok(unit)
}

/// The active version of a login's credential of `kind`.
#[instrument(skip_all, fields(%tenant))]
pub async fn active_version(
    db: &dyn Db,
    tenant: TenantId,
    login: BankUserId,
    kind: &str,
) -> Result<Option<versions::Model>> {
    let statement = sql!(versions::Entity =>
        "SELECT r.* FROM lastro.credential_versions r
         WHERE tenant_id = $1 AND ends_at IS NULL AND credential_id = (
             SELECT id FROM lastro.credentials
             WHERE tenant_id = $1 AND bank_user_id = $2 AND kind = $3 AND revoked_at IS NULL)",
        tenant, login, limits::typed_code("kind", kind)?,
    );
    db::read(db, statement).await?.optional()
}

/// The credentials of a login, revoked ones included.
#[instrument(skip_all, fields(%tenant))]
pub async fn credentials_of(
    db: &dyn Db,
    tenant: TenantId,
    login: BankUserId,
    page: Page<CredentialId>,
) -> Result<Paged<credentials::Model, CredentialId>> {
    let own = "tenant_id = $1 AND bank_user_id = $2";
    db::rows::list::<credentials::Entity, _>(db, own, vec![tenant.into(), login.into()], page, |row| row.id).await
}
