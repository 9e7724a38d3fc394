//! What the platform's own staff may do. None of it implies anything in a tenant, and a tenant
//! transaction can neither read nor change it.

use lastro_entity::access::{platform_grants, platform_profile_permissions, platform_profiles};
use tracing::instrument;

use super::PlatformProfileId;
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::tenancy::UserId;
use crate::{Result, limits};

/// Creates a platform profile with no permissions.
#[instrument(skip_all)]
pub async fn create_platform_profile(db: &dyn Db, name: &str) -> Result<platform_profiles::Model> {
    let insert = "INSERT INTO lastro.platform_profiles AS r (name) VALUES ($1) RETURNING r.*";
    db::write(db, sql!(platform_profiles::Entity => insert, limits::text("name", name)?)).await?.one("profile")
}

/// Puts a permission in a platform profile. Its ceilings must include the platform.
#[instrument(skip_all)]
pub async fn allow_on_platform(
    db: &dyn Db,
    profile: PlatformProfileId,
    permission: &str,
) -> Result<platform_profile_permissions::Model> {
    let statement = sql!(platform_profile_permissions::Entity =>
        "INSERT INTO lastro.platform_profile_permissions AS r (platform_profile_id, permission_id)
         SELECT $1, id FROM lastro.permissions WHERE code = $2 RETURNING r.*",
        profile, limits::text("permission", permission)?,
    );
    db::write(db, statement).await?.one("permission")
}

/// Takes a permission out of a platform profile.
#[instrument(skip_all)]
pub async fn disallow_on_platform(db: &dyn Db, profile: PlatformProfileId, permission: &str) -> Result<()> {
    let delete = "DELETE FROM lastro.platform_profile_permissions
         WHERE platform_profile_id = $1 AND permission_id = (SELECT id FROM lastro.permissions WHERE code = $2)
         RETURNING id";
    db::write(db, sql!(delete, profile, limits::text("permission", permission)?)).await?.found("grant")
}

/// Gives a user a platform profile. A user holds one at a time.
#[instrument(skip_all)]
pub async fn grant_platform_profile(
    db: &dyn Db,
    user: UserId,
    profile: PlatformProfileId,
) -> Result<platform_grants::Model> {
    // The account is locked before the key is taken, in the order in which a deletion does it.
    let insert = "INSERT INTO lastro.platform_grants AS r (user_id, platform_profile_id)
         SELECT id, $2 FROM lastro.users WHERE id = $1 FOR KEY SHARE RETURNING r.*";
    db::write(db, sql!(platform_grants::Entity => insert, user, profile)).await?.one("account")
}

/// Revokes the platform profile that a user holds.
#[instrument(skip_all)]
pub async fn revoke_platform_profile(db: &dyn Db, user: UserId) -> Result<platform_grants::Model> {
    let revoke = format!(
        "UPDATE lastro.platform_grants r SET revoked_at = {NOW} WHERE user_id = $1 AND revoked_at IS NULL RETURNING r.*"
    );
    db::write(db, sql!(platform_grants::Entity => revoke, user)).await?.one("grant")
}

/// May this user do this on the platform?
#[instrument(level = "debug", skip_all)]
pub async fn platform_can(db: &dyn Db, user: UserId, permission: &str) -> Result<bool> {
    let ask = "SELECT EXISTS (
             SELECT FROM lastro.platform_grants g
             JOIN lastro.platform_profile_permissions h USING (platform_profile_id)
             JOIN lastro.permissions p ON p.id = h.permission_id
             WHERE g.user_id = $1 AND g.revoked_at IS NULL AND p.code = $2)";
    // It only reads, but a tenant transaction is denied it and must stay usable.
    db::write(db, sql!(ask, user, limits::text("permission", permission)?)).await?.value("answer")
}
