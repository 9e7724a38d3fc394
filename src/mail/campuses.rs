//! The places to which affiliations are tied.

use lastro_entity::mail::campuses;
use tracing::instrument;

use super::CampusId;
use crate::db::{self, Db, sql};
use crate::{Page, Paged, Result, TenantId};

/// Creates a campus.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_campus(db: &dyn Db, tenant: TenantId, name: &str) -> Result<campuses::Model> {
    db::rows::create::<campuses::Entity>(db, tenant, name, "campus").await
}

/// Renames a campus.
#[instrument(skip_all, fields(%tenant))]
pub async fn rename_campus(db: &dyn Db, tenant: TenantId, campus: CampusId, name: &str) -> Result<campuses::Model> {
    db::rows::rename::<campuses::Entity>(db, tenant, campus, name, "campus").await
}

/// Deletes a campus. That is refused while any affiliation, active or not, is tied to it.
#[instrument(skip_all, fields(%tenant))]
pub async fn delete_campus(db: &dyn Db, tenant: TenantId, campus: CampusId) -> Result<()> {
    let delete = "DELETE FROM lastro.campuses WHERE tenant_id = $1 AND id = $2 RETURNING id";
    db::write(db, sql!(delete, tenant, campus)).await?.found("campus")
}

/// The campuses of a tenant.
#[instrument(skip_all, fields(%tenant))]
pub async fn campuses(db: &dyn Db, tenant: TenantId, page: Page<CampusId>) -> Result<Paged<campuses::Model, CampusId>> {
    db::rows::list::<campuses::Entity, _>(db, "tenant_id = $1", vec![tenant.into()], page, |row| row.id).await
}
