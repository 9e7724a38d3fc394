//! Adding and removing members, and who owns a tenant.

use lastro_entity::tenancy::memberships;
use lastro_entity::tenancy::tenants::HAS_OWNER;
use tracing::instrument;

use super::{MembershipId, TenantId, UserId};
use crate::access::{AccessProfileId, Actor, Authority};
use crate::db::{self, Db, Unit, sql};
use crate::period::{self, NOW};
use crate::{Error, Page, Paged, Result};

/// Someone who joins a tenant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NewMember {
    /// Their account.
    pub user: UserId,
    /// A tenant-wide profile.
    pub profile: AccessProfileId,
    /// Whether they join as an owner.
    pub is_owner: bool,
}

/// Adds a member, or re-admits one who was removed.
///
/// Someone re-admitted is a new membership: the links and logins of the old one stay ended.
#[instrument(skip_all, fields(%tenant))]
pub async fn add_member(db: &dyn Db, tenant: TenantId, actor: Actor, new: NewMember) -> Result<memberships::Model> {
    let unit = Unit::begin(db).await?;
    let authority = Authority::of(&unit, tenant, actor).await?;
    if new.is_owner {
        authority.may_change_owners()?;
    }
    authority.may_assign(&unit, tenant, new.profile).await?;
    let statement = sql!(memberships::Entity =>
        "INSERT INTO lastro.memberships AS r (tenant_id, user_id, access_profile_id, is_owner)
         VALUES ($1, $2, $3, $4) RETURNING r.*",
        tenant, new.user, new.profile, new.is_owner,
    );
    unit.write(statement).await?.one("member")
}

/// Removes a member, and ends its links, logins and affiliations.
#[instrument(skip_all, fields(%tenant))]
pub async fn remove_member(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    member: MembershipId,
) -> Result<memberships::Model> {
    let Change { unit, authority, is_owner } = Change::begin(db, tenant, actor, member).await?;
    if is_owner {
        authority.may_change_owners()?;
    }
    // This waits for whoever is adding a login or a link, so that the write sees what they added.
    let active = "membership_id = $1 AND deactivated_at IS NULL";
    unit.lock_all(member, &[("memberships", "id = $1"), ("affiliations", active)]).await?;
    let own = "tenant_id = $1 AND membership_id = $2";
    let remove = format!(
        "WITH {}, {},
         logins AS (UPDATE lastro.user_logins SET retired_at = {NOW} WHERE {own} AND retired_at IS NULL),
         affiliations AS (UPDATE lastro.affiliations SET deactivated_at = {NOW} WHERE {own} AND deactivated_at IS NULL)
         UPDATE lastro.memberships r SET removed_at = {NOW} WHERE tenant_id = $1 AND id = $2 RETURNING r.*",
        period::end("membership_teams", own),
        period::end("membership_brokers", own),
    );
    unit.write_checking(HAS_OWNER, sql!(memberships::Entity => remove, tenant, member)).await?.one("member")
}

/// Gives a member another tenant-wide profile.
#[instrument(skip_all, fields(%tenant))]
pub async fn assign_profile(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    member: MembershipId,
    profile: AccessProfileId,
) -> Result<memberships::Model> {
    let Change { unit, authority, .. } = Change::begin(db, tenant, actor, member).await?;
    authority.may_assign(&unit, tenant, profile).await?;
    let statement = sql!(memberships::Entity =>
        "UPDATE lastro.memberships r SET access_profile_id = $3 WHERE tenant_id = $1 AND id = $2 RETURNING r.*",
        tenant, member, profile,
    );
    unit.write(statement).await?.one("member")
}

/// Makes a member an owner, or no longer one.
#[instrument(skip_all, fields(%tenant))]
pub async fn set_owner(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    member: MembershipId,
    is_owner: bool,
) -> Result<memberships::Model> {
    let Change { unit, authority, .. } = Change::begin(db, tenant, actor, member).await?;
    authority.may_change_owners()?;
    let statement = sql!(memberships::Entity =>
        "UPDATE lastro.memberships r SET is_owner = $3 WHERE tenant_id = $1 AND id = $2 RETURNING r.*",
        tenant, member, is_owner,
    );
    unit.write_checking(HAS_OWNER, statement).await?.one("member")
}

/// The owner `from` makes `to` an owner, and stops being one, at once.
#[instrument(skip_all, fields(%tenant))]
pub async fn transfer_ownership(db: &dyn Db, tenant: TenantId, from: MembershipId, to: MembershipId) -> Result<()> {
    let Change { unit, authority, .. } = Change::begin(db, tenant, Actor::Member(from), to).await?;
    authority.may_change_owners()?;
    let transfer = "UPDATE lastro.memberships SET is_owner = (id = $3) WHERE tenant_id = $1 AND id IN ($2, $3)";
    unit.write_checking(HAS_OWNER, sql!(transfer, tenant, from, to)).await.map(drop)
}

/// Reads a membership, live or removed.
#[instrument(skip_all, fields(%tenant))]
pub async fn member(db: &dyn Db, tenant: TenantId, member: MembershipId) -> Result<memberships::Model> {
    db::rows::get::<memberships::Entity>(db, tenant, member, "member").await
}

/// A user's live membership in a tenant.
#[instrument(skip_all, fields(%tenant))]
pub async fn membership_of(db: &dyn Db, tenant: TenantId, user: UserId) -> Result<Option<memberships::Model>> {
    let find = "SELECT r.* FROM lastro.memberships r WHERE tenant_id = $1 AND user_id = $2 AND removed_at IS NULL";
    db::read(db, sql!(memberships::Entity => find, tenant, user)).await?.optional()
}

/// The live members of a tenant.
#[instrument(skip_all, fields(%tenant))]
pub async fn members(
    db: &dyn Db,
    tenant: TenantId,
    page: Page<MembershipId>,
) -> Result<Paged<memberships::Model, MembershipId>> {
    let live = "tenant_id = $1 AND removed_at IS NULL";
    db::rows::list::<memberships::Entity, _>(db, live, vec![tenant.into()], page, |row| row.id).await
}

/// A change that an actor makes to a live member.
pub(super) struct Change<'a> {
    pub unit: Unit<'a>,
    pub authority: Authority,
    pub is_owner: bool,
}

impl<'a> Change<'a> {
    /// Locks both memberships, in order of id, before it reads what the actor may do. So of two
    /// owners who demote each other, the second is no owner by the time it asks.
    pub async fn begin(db: &'a dyn Db, tenant: TenantId, actor: Actor, member: MembershipId) -> Result<Self> {
        let unit = Unit::begin(db).await?;
        let lock = sql!(
            "SELECT id, is_owner FROM lastro.memberships
             WHERE tenant_id = $1 AND id IN ($2, $3) AND removed_at IS NULL
             ORDER BY id FOR NO KEY UPDATE",
            tenant,
            member,
            actor.membership().unwrap_or(member),
        );
        let locked: Vec<(MembershipId, bool)> = unit.read(lock).await?.values()?;
        let authority = Authority::of(&unit, tenant, actor).await?;
        let (_, is_owner) = locked.into_iter().find(|(id, _)| *id == member).ok_or(Error::NotFound("member"))?;
        Ok(Self { unit, authority, is_owner })
    }
}
