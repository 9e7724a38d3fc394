//! A tenant's profiles, and the grants in them.

use lastro_entity::access::{access_profile_permissions as grants, access_profiles as profiles};
use tracing::instrument;

use super::{AccessProfileId, AccessProfilePermissionId, Actor, Authority, Reach, Scope};
use crate::db::{self, Db, Unit, sql};
use crate::tenancy::BrokerId;
use crate::{Page, Paged, Result, TenantId, limits};

/// Creates a profile with no grants: one of `broker`, or else a tenant-wide one.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_profile(
    db: &dyn Db,
    tenant: TenantId,
    broker: Option<BrokerId>,
    name: &str,
) -> Result<profiles::Model> {
    let insert =
        "INSERT INTO lastro.access_profiles AS r (tenant_id, broker_id, name) VALUES ($1, $2, $3) RETURNING r.*";
    db::write(db, sql!(profiles::Entity => insert, tenant, broker, limits::text("name", name)?)).await?.one("profile")
}

/// Renames a profile.
#[instrument(skip_all, fields(%tenant))]
pub async fn rename_profile(
    db: &dyn Db,
    tenant: TenantId,
    profile: AccessProfileId,
    name: &str,
) -> Result<profiles::Model> {
    db::rows::rename::<profiles::Entity>(db, tenant, profile, name, "profile").await
}

/// Deletes a profile with its grants. It is refused if a membership or a link, even an ended one,
/// has the profile.
#[instrument(skip_all, fields(%tenant))]
pub async fn delete_profile(db: &dyn Db, tenant: TenantId, profile: AccessProfileId) -> Result<()> {
    let unit = db::rows::lock::<profiles::Entity>(db, tenant, profile, "profile").await?;
    let delete = "WITH grants AS (
             DELETE FROM lastro.access_profile_permissions WHERE tenant_id = $1 AND access_profile_id = $2)
         DELETE FROM lastro.access_profiles WHERE tenant_id = $1 AND id = $2";
    unit.write(sql!(delete, tenant, profile)).await.map(drop)
}

/// Reads a profile.
#[instrument(skip_all, fields(%tenant))]
pub async fn profile(db: &dyn Db, tenant: TenantId, profile: AccessProfileId) -> Result<profiles::Model> {
    db::rows::get::<profiles::Entity>(db, tenant, profile, "profile").await
}

/// The profiles of a tenant, its brokers' included.
#[instrument(skip_all, fields(%tenant))]
pub async fn profiles(
    db: &dyn Db,
    tenant: TenantId,
    page: Page<AccessProfileId>,
) -> Result<Paged<profiles::Model, AccessProfileId>> {
    db::rows::list::<profiles::Entity, _>(db, "tenant_id = $1", vec![tenant.into()], page, |row| row.id).await
}

/// Lets a profile do `permission` at `reach`, in place of any reach that it had.
///
/// The reach must be under the permission's ceiling, and the actor must hold as much.
#[instrument(skip_all, fields(%tenant))]
pub async fn grant(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    profile: AccessProfileId,
    permission: &str,
    reach: Reach,
) -> Result<grants::Model> {
    let permission = limits::text("permission", permission)?;
    let unit = Unit::begin(db).await?;
    let lock = "SELECT broker_id, scope FROM lastro.access_profiles WHERE tenant_id = $1 AND id = $2 FOR NO KEY UPDATE";
    let (broker, scope): (Option<BrokerId>, Scope) = unit.read(sql!(lock, tenant, profile)).await?.value("profile")?;
    Authority::of(&unit, tenant, actor).await?.may_give(permission, broker, reach)?;
    let statement = sql!(grants::Entity =>
        "INSERT INTO lastro.access_profile_permissions AS r
             (tenant_id, access_profile_id, profile_scope, permission_id, reach)
         SELECT $1, $2, $3, id, $5 FROM lastro.permissions WHERE code = $4
         ON CONFLICT (access_profile_id, permission_id, tenant_id) DO UPDATE SET reach = excluded.reach
         RETURNING r.*",
        tenant, profile, scope, permission, reach,
    );
    unit.write(statement).await?.one("permission")
}

/// Takes a permission away from a profile.
#[instrument(skip_all, fields(%tenant))]
pub async fn revoke(db: &dyn Db, tenant: TenantId, profile: AccessProfileId, permission: &str) -> Result<()> {
    let statement = sql!(
        "DELETE FROM lastro.access_profile_permissions
         WHERE tenant_id = $1 AND access_profile_id = $2
           AND permission_id = (SELECT id FROM lastro.permissions WHERE code = $3)
         RETURNING id",
        tenant,
        profile,
        limits::text("permission", permission)?,
    );
    db::write(db, statement).await?.found("grant")
}

/// The grants of a profile.
#[instrument(skip_all, fields(%tenant))]
pub async fn profile_grants(
    db: &dyn Db,
    tenant: TenantId,
    profile: AccessProfileId,
    page: Page<AccessProfilePermissionId>,
) -> Result<Paged<grants::Model, AccessProfilePermissionId>> {
    let own = "tenant_id = $1 AND access_profile_id = $2";
    db::rows::list::<grants::Entity, _>(db, own, vec![tenant.into(), profile.into()], page, |row| row.id).await
}
