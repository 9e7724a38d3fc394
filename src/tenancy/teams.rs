//! Teams, and who is in them when.

use lastro_entity::tenancy::{membership_teams, memberships, teams};
use tracing::instrument;

use super::{MembershipId, MembershipTeamId, TeamId, TenantId, links};
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::{At, Page, Paged, Result};

type Links = Paged<membership_teams::Model, MembershipTeamId>;

/// Creates a team.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_team(db: &dyn Db, tenant: TenantId, name: &str) -> Result<teams::Model> {
    db::rows::create::<teams::Entity>(db, tenant, name, "team").await
}

/// Renames a team.
#[instrument(skip_all, fields(%tenant))]
pub async fn rename_team(db: &dyn Db, tenant: TenantId, team: TeamId, name: &str) -> Result<teams::Model> {
    db::rows::rename::<teams::Entity>(db, tenant, team, name, "team").await
}

/// Reads a team.
#[instrument(skip_all, fields(%tenant))]
pub async fn team(db: &dyn Db, tenant: TenantId, team: TeamId) -> Result<teams::Model> {
    db::rows::get::<teams::Entity>(db, tenant, team, "team").await
}

/// The teams of a tenant.
#[instrument(skip_all, fields(%tenant))]
pub async fn teams(db: &dyn Db, tenant: TenantId, page: Page<TeamId>) -> Result<Paged<teams::Model, TeamId>> {
    db::rows::list::<teams::Entity, _>(db, "tenant_id = $1", vec![tenant.into()], page, |row| row.id).await
}

/// Puts a member in a team, from now on.
#[instrument(skip_all, fields(%tenant))]
pub async fn join_team(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    team: TeamId,
) -> Result<membership_teams::Model> {
    let unit = db::rows::lock::<memberships::Entity>(db, tenant, member, "member").await?;
    let insert = format!(
        "INSERT INTO lastro.membership_teams AS r (tenant_id, membership_id, team_id, starts_at)
         VALUES ($1, $2, $3, {NOW}) RETURNING r.*"
    );
    unit.write(sql!(membership_teams::Entity => insert, tenant, member, team)).await?.one("link")
}

/// Takes a member out of a team. The period in which they were in it is kept.
#[instrument(skip_all, fields(%tenant))]
pub async fn leave_team(db: &dyn Db, tenant: TenantId, member: MembershipId, team: TeamId) -> Result<()> {
    links::end::<membership_teams::Entity>(db, tenant, member, ("team_id", team.0)).await
}

/// Who is in a team at an instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn team_members(
    db: &dyn Db,
    tenant: TenantId,
    team: TeamId,
    at: At,
    page: Page<MembershipTeamId>,
) -> Result<Links> {
    db::rows::in_force::<membership_teams::Entity, _>(db, tenant, ("team_id", team.0), at, page, |row| row.id).await
}

/// The teams that a member is in at an instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn teams_of(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    at: At,
    page: Page<MembershipTeamId>,
) -> Result<Links> {
    db::rows::in_force::<membership_teams::Entity, _>(db, tenant, ("membership_id", member.0), at, page, |row| row.id)
        .await
}
