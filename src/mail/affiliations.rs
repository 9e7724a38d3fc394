//! The capacities in which members act.

use lastro_entity::mail::affiliations::{self, ADMINISTRATORS_MAKE_ADMINISTRATORS};
use lastro_entity::tenancy::memberships::{self, LIVE_ACTOR};
use tracing::instrument;

use super::{AffiliationId, CampusId, SYSTEM_ADMINISTRATOR};
use crate::db::{self, Db, Unit, sql};
use crate::period::NOW;
use crate::tenancy::MembershipId;
use crate::{Actor, Error, Page, Paged, Result, TenantId, limits};

/// An affiliation to create.
#[derive(Clone, Copy)]
pub struct NewAffiliation<'a> {
    /// The member.
    pub member: MembershipId,
    /// A code of yours, or one of the two administrator types. It is trimmed and put in lower case.
    pub r#type: &'a str,
    /// Where it applies.
    pub campus: Option<CampusId>,
    /// Where its notifications are mailed.
    pub email: &'a str,
}

/// Gives a member an affiliation.
///
/// Only an owner or a system administrator makes a `system_administrator`, and the same goes for
/// every change to one. Who may administer other types is yours to ask first.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_affiliation(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    new: NewAffiliation<'_>,
) -> Result<affiliations::Model> {
    let r#type = limits::typed_code("type", new.r#type)?;
    let statement = sql!(affiliations::Entity =>
        "INSERT INTO lastro.affiliations AS r (tenant_id, membership_id, user_id, type, campus_id, email)
         SELECT tenant_id, id, user_id, $3, $4, $5 FROM lastro.memberships WHERE tenant_id = $1 AND id = $2
         RETURNING r.*",
        tenant, new.member, r#type.as_str(), new.campus, limits::text("email", new.email)?,
    );
    let unit = db::rows::lock::<memberships::Entity>(db, tenant, new.member, "member").await?;
    may_administer(&unit, tenant, actor, &r#type).await?;
    unit.write(statement).await?.one("member")
}

/// Changes where an affiliation's notifications are mailed.
#[instrument(skip_all, fields(%tenant))]
pub async fn change_affiliation_email(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    affiliation: AffiliationId,
    email: &str,
) -> Result<affiliations::Model> {
    let update = "UPDATE lastro.affiliations r SET email = $2 WHERE id = $1 RETURNING r.*";
    let statement = sql!(affiliations::Entity => update, affiliation, limits::text("email", email)?);
    begin_change(db, tenant, actor, affiliation).await?.write(statement).await?.one("affiliation")
}

/// Deactivates an affiliation. One that is inactive already keeps the instant at which it became so.
#[instrument(skip_all, fields(%tenant))]
pub async fn deactivate_affiliation(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    affiliation: AffiliationId,
) -> Result<affiliations::Model> {
    set_deactivated_at(db, tenant, actor, affiliation, &format!("coalesce(deactivated_at, {NOW})")).await
}

/// Makes an affiliation active again. Its member must be live, and have no active one like it.
#[instrument(skip_all, fields(%tenant))]
pub async fn reactivate_affiliation(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    affiliation: AffiliationId,
) -> Result<affiliations::Model> {
    set_deactivated_at(db, tenant, actor, affiliation, "NULL").await
}

/// Deletes an affiliation with its notifications.
///
/// That is refused when permanent history points at it: it requested mail, or was mailed a
/// notification. Deactivate such a one.
#[instrument(skip_all, fields(%tenant))]
pub async fn delete_affiliation(db: &dyn Db, tenant: TenantId, actor: Actor, affiliation: AffiliationId) -> Result<()> {
    let unit = begin_change(db, tenant, actor, affiliation).await?;
    let rows = [("affiliations", "id = $1"), ("notifications", "affiliation_id = $1")];
    unit.lock_all(affiliation, &rows).await?;
    let delete = "WITH notifications AS (DELETE FROM lastro.notifications WHERE affiliation_id = $1)
         DELETE FROM lastro.affiliations WHERE id = $1 RETURNING id";
    unit.write(sql!(delete, affiliation)).await?.found("affiliation")
}

/// Reads an affiliation.
#[instrument(skip_all, fields(%tenant))]
pub async fn affiliation(db: &dyn Db, tenant: TenantId, affiliation: AffiliationId) -> Result<affiliations::Model> {
    db::rows::get::<affiliations::Entity>(db, tenant, affiliation, "affiliation").await
}

/// A member's affiliations, the deactivated ones too.
#[instrument(skip_all, fields(%tenant))]
pub async fn affiliations_of(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    page: Page<AffiliationId>,
) -> Result<Paged<affiliations::Model, AffiliationId>> {
    let own = "tenant_id = $1 AND membership_id = $2";
    db::rows::list::<affiliations::Entity, _>(db, own, vec![tenant.into(), member.into()], page, |row| row.id).await
}

async fn set_deactivated_at(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    affiliation: AffiliationId,
    value: &str,
) -> Result<affiliations::Model> {
    let update = format!("UPDATE lastro.affiliations r SET deactivated_at = {value} WHERE id = $1 RETURNING r.*");
    let unit = begin_change(db, tenant, actor, affiliation).await?;
    unit.write(sql!(affiliations::Entity => update, affiliation)).await?.one("affiliation")
}

/// Checks that the affiliation is the tenant's and the actor may change it. It locks the member
/// first, as removing a member does, so that the two cannot deadlock.
async fn begin_change<'a>(
    db: &'a dyn Db,
    tenant: TenantId,
    actor: Actor,
    affiliation: AffiliationId,
) -> Result<Unit<'a>> {
    let unit = Unit::begin(db).await?;
    let lock = "SELECT a.type FROM lastro.affiliations a JOIN lastro.memberships m ON m.id = a.membership_id
         WHERE a.tenant_id = $1 AND a.id = $2 FOR NO KEY UPDATE OF m";
    let r#type: String = unit.read(sql!(lock, tenant, affiliation)).await?.value("affiliation")?;
    may_administer(&unit, tenant, actor, &r#type).await?;
    Ok(unit)
}

async fn may_administer(unit: &Unit<'_>, tenant: TenantId, actor: Actor, r#type: &str) -> Result<()> {
    let Some(member) = actor.membership() else {
        return Ok(());
    };
    let standing = sql!(
        "SELECT m.is_owner OR EXISTS (
             SELECT FROM lastro.affiliations a
             WHERE a.membership_id = m.id AND a.type = $3 AND a.deactivated_at IS NULL)
         FROM lastro.memberships m JOIN lastro.tenants t ON t.id = m.tenant_id
         WHERE m.tenant_id = $1 AND m.id = $2 AND m.removed_at IS NULL AND t.status = 'active'",
        tenant,
        member,
        SYSTEM_ADMINISTRATOR,
    );
    match unit.read(standing).await?.values::<bool>()?.first() {
        None => Err(Error::Forbidden(LIVE_ACTOR)),
        Some(false) if r#type == SYSTEM_ADMINISTRATOR => Err(Error::Forbidden(ADMINISTRATORS_MAKE_ADMINISTRATORS)),
        Some(_) => Ok(()),
    }
}
