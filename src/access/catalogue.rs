//! The application's permissions, and how high each may be granted.

use lastro_entity::access::permission_allowances::REACH_FITS_SCOPE;
use lastro_entity::access::permissions;
use sea_orm::ActiveEnum;
use tracing::instrument;

use super::{AccessProfileId, PermissionId, PlatformProfileId, Reach, Scope};
use crate::db::{self, Db, Unit, sql};
use crate::{Error, Page, Paged, Result, TenantId, limits};

/// A permission, as the application lists it in code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permission<'a> {
    /// What the application calls it: a code.
    pub code: &'a str,
    /// What it allows.
    pub description: &'a str,
    /// The widest reach at which it may be granted, for each scope in which it may be at all.
    pub ceilings: &'a [(Scope, Reach)],
}

/// A grant that stands in the way of a lower ceiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandingGrant {
    /// One of a tenant's profiles.
    Tenant {
        /// The tenant.
        tenant: TenantId,
        /// The profile.
        profile: AccessProfileId,
        /// The reach that it holds.
        reach: Reach,
    },
    /// A platform profile.
    Platform(PlatformProfileId),
}

/// The reaches of `scope` up to `ceiling`, as they are stored.
fn allowed(scope: Scope, ceiling: Reach) -> Result<impl Iterator<Item = String>> {
    if !scope.reaches().contains(&ceiling) {
        return Err(Error::violating(REACH_FITS_SCOPE));
    }
    Ok(scope.reaches().iter().filter(move |reach| **reach <= ceiling).map(Reach::to_value))
}

/// Adds the permissions and allowances that the database lacks. Call it at start-up.
///
/// It removes nothing and replaces no description, so an old process that starts during a deploy
/// undoes nothing.
#[instrument(skip_all)]
pub async fn sync_permissions(db: &dyn Db, catalogue: &[Permission<'_>]) -> Result<()> {
    limits::size("catalogue", catalogue.len(), limits::PERMISSIONS, "permissions")?;
    let (mut codes, mut descriptions) = (Vec::new(), Vec::new());
    let (mut allowed_codes, mut scopes, mut reaches) = (Vec::new(), Vec::new(), Vec::new());
    for permission in catalogue {
        let code = limits::text("code", permission.code)?;
        codes.push(code.to_owned());
        descriptions.push(limits::text("description", permission.description)?.to_owned());
        for (scope, ceiling) in permission.ceilings {
            for reach in allowed(*scope, *ceiling)? {
                allowed_codes.push(code.to_owned());
                scopes.push(scope.to_value());
                reaches.push(reach);
            }
        }
    }
    // DO NOTHING would not return a permission that another process is adding. Rows are taken in
    // one order, so processes that start together do not deadlock.
    let sync = "WITH known AS (
             INSERT INTO lastro.permissions AS p (code, description)
             SELECT code, max(description) FROM unnest($1::text[], $2::text[]) AS listed (code, description)
             GROUP BY code ORDER BY code
             ON CONFLICT (code) DO UPDATE SET description = coalesce(nullif(p.description, ''), excluded.description)
             RETURNING id, code)
         INSERT INTO lastro.permission_allowances (permission_id, scope, reach)
         SELECT id, scope, reach
         FROM unnest($3::text[], $4::text[], $5::text[]) AS listed (code, scope, reach) JOIN known USING (code)
         ORDER BY id, scope, reach
         ON CONFLICT (permission_id, scope, reach) DO NOTHING";
    db::write(db, sql!(sync, codes, descriptions, allowed_codes, scopes, reaches)).await.map(drop)
}

/// Lowers a permission's ceiling in `scope`; with none, it can no longer be granted there.
///
/// While grants stand above it, this fails with [`Error::CeilingInUse`], which names them. Lower
/// the ceiling in the application's catalogue first, or the next sync raises it again.
#[instrument(skip_all)]
pub async fn lower_ceiling(db: &dyn Db, permission: &str, scope: Scope, ceiling: Option<Reach>) -> Result<()> {
    let permission = limits::text("permission", permission)?;
    let kept: Vec<String> = ceiling.map(|ceiling| allowed(scope, ceiling)).transpose()?.into_iter().flatten().collect();
    let reaches = scope.reaches().iter().map(Reach::to_value);
    let dropped: Vec<String> = reaches.filter(|reach| !kept.contains(reach)).collect();
    let unit = Unit::begin(db).await?;
    let find = sql!("SELECT id FROM lastro.permissions WHERE code = $1 FOR NO KEY UPDATE", permission);
    let id: PermissionId = unit.read(find).await?.value("permission")?;
    let above = |text: &str| sql!(text, id, scope, dropped.clone());
    // The foreign key decides. The lock is there so that the list of what stands in the way is whole.
    let allowances = "FROM lastro.permission_allowances
                      WHERE permission_id = $1 AND scope = $2 AND reach = ANY ((SELECT $3)::text[])";
    unit.read(above(&format!("SELECT {allowances} FOR UPDATE"))).await?;
    // A permission may be granted in every tenant, so this reads only the start of the index.
    let standing = above(
        "(SELECT tenant_id, access_profile_id, reach FROM lastro.access_profile_permissions
          WHERE permission_id = (SELECT $1) AND profile_scope = (SELECT $2) AND reach = ANY ((SELECT $3)::text[])
          ORDER BY reach LIMIT 100)
         UNION ALL
         SELECT NULL, platform_profile_id, reach FROM lastro.platform_profile_permissions
         WHERE permission_id = $1 AND scope = $2 AND reach = ANY ((SELECT $3)::text[])
         LIMIT 100",
    );
    let mut standing: Vec<(Option<TenantId>, i64, Reach)> = unit.read(standing).await?.values()?;
    standing.sort_by_key(|(tenant, profile, _)| (tenant.map(i64::from), *profile));
    if standing.is_empty() {
        return unit.write(above(&format!("DELETE {allowances}"))).await.map(drop);
    }
    let name = |(tenant, profile, reach)| match tenant {
        Some(tenant) => StandingGrant::Tenant { tenant, profile: AccessProfileId(profile), reach },
        None => StandingGrant::Platform(PlatformProfileId(profile)),
    };
    Err(Error::CeilingInUse(standing.into_iter().map(name).collect()))
}

/// The permissions that the database knows.
#[instrument(skip_all)]
pub async fn permissions(db: &dyn Db, page: Page<PermissionId>) -> Result<Paged<permissions::Model, PermissionId>> {
    db::rows::list::<permissions::Entity, _>(db, "true", Vec::new(), page, |row| row.id).await
}
