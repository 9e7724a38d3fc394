//! Creating, suspending and finding tenants.

use lastro_entity::tenancy::tenants::{self, HAS_OWNER};
use tracing::instrument;

use super::{MembershipId, TenantId, TenantStatus, UserId};
use crate::access::AccessProfileId;
use crate::db::{self, Db, Unit, sql};
use crate::{Page, Paged, Result, limits};

/// What a tenant needs in order to exist.
#[derive(Clone, Copy)]
pub struct NewTenant<'a> {
    /// A code that names it. It is trimmed and put in lower case.
    pub slug: &'a str,
    /// What it is called.
    pub name: &'a str,
    /// The name of its first profile, which starts with no grants.
    pub profile_name: &'a str,
    /// The account of its first owner.
    pub owner: UserId,
}

/// The three rows with which a tenant begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Founded {
    /// The tenant.
    pub tenant: TenantId,
    /// Its first profile.
    pub profile: AccessProfileId,
    /// Its first owner, who has that profile.
    pub owner: MembershipId,
}

/// Creates a tenant with its first profile and its owner.
#[instrument(skip_all)]
pub async fn create_tenant(db: &dyn Db, new: NewTenant<'_>) -> Result<Founded> {
    let statement = sql!(
        "WITH tenant AS (INSERT INTO lastro.tenants (slug, name) VALUES ($1, $2) RETURNING id),
         profile AS (
             INSERT INTO lastro.access_profiles (tenant_id, name) SELECT id, $3 FROM tenant
             RETURNING tenant_id, id)
         INSERT INTO lastro.memberships (tenant_id, user_id, access_profile_id, is_owner)
         SELECT tenant_id, $4, id, true FROM profile
         RETURNING tenant_id, access_profile_id, id",
        limits::typed_code("slug", new.slug)?,
        limits::text("name", new.name)?,
        limits::text("profile_name", new.profile_name)?,
        new.owner,
    );
    let (tenant, profile, owner) = db::write(db, statement).await?.value("tenant")?;
    Ok(Founded { tenant, profile, owner })
}

/// Suspends a tenant: its members may do nothing, its logins find nobody, and its mail waits.
#[instrument(skip_all, fields(%tenant))]
pub async fn suspend_tenant(db: &dyn Db, tenant: TenantId) -> Result<tenants::Model> {
    set_status(db, tenant, TenantStatus::Suspended).await
}

/// Puts a tenant back in service. It needs a live owner.
#[instrument(skip_all, fields(%tenant))]
pub async fn resume_tenant(db: &dyn Db, tenant: TenantId) -> Result<tenants::Model> {
    set_status(db, tenant, TenantStatus::Active).await
}

async fn set_status(db: &dyn Db, tenant: TenantId, status: TenantStatus) -> Result<tenants::Model> {
    let statement =
        sql!(tenants::Entity => "UPDATE lastro.tenants r SET status = $2 WHERE id = $1 RETURNING r.*", tenant, status);
    Unit::begin(db).await?.write_checking(HAS_OWNER, statement).await?.one("tenant")
}

/// Reads a tenant.
#[instrument(skip_all, fields(%tenant))]
pub async fn tenant(db: &dyn Db, tenant: TenantId) -> Result<tenants::Model> {
    db::read(db, sql!(tenants::Entity => "SELECT r.* FROM lastro.tenants r WHERE id = $1", tenant)).await?.one("tenant")
}

/// Finds a tenant by its slug, in any case.
#[instrument(skip_all)]
pub async fn tenant_by_slug(db: &dyn Db, slug: &str) -> Result<Option<tenants::Model>> {
    let slug = limits::typed_code("slug", slug)?;
    db::read(db, sql!(tenants::Entity => "SELECT r.* FROM lastro.tenants r WHERE slug = $1", slug)).await?.optional()
}

/// The tenants of which a user is a live member, suspended ones included.
#[instrument(skip_all)]
pub async fn tenants_of(db: &dyn Db, user: UserId, page: Page<TenantId>) -> Result<Paged<tenants::Model, TenantId>> {
    let joined = "r.id = ANY (ARRAY(
        SELECT m.tenant_id FROM lastro.memberships m WHERE m.user_id = $1 AND m.removed_at IS NULL))";
    db::rows::list::<tenants::Entity, _>(db, joined, vec![user.into()], page, |row| row.id).await
}
