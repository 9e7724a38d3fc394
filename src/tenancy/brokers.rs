//! Brokers, and who works for them when.

use lastro_entity::tenancy::{brokers, membership_brokers};
use tracing::instrument;

use super::members::Change;
use super::{BrokerId, MembershipBrokerId, MembershipId, TenantId, links};
use crate::access::{AccessProfileId, Actor};
use crate::db::{self, Db, sql};
use crate::period::NOW;
use crate::{At, Page, Paged, Result};

type Links = Paged<membership_brokers::Model, MembershipBrokerId>;

/// Creates a broker.
#[instrument(skip_all, fields(%tenant))]
pub async fn create_broker(db: &dyn Db, tenant: TenantId, name: &str) -> Result<brokers::Model> {
    db::rows::create::<brokers::Entity>(db, tenant, name, "broker").await
}

/// Renames a broker.
#[instrument(skip_all, fields(%tenant))]
pub async fn rename_broker(db: &dyn Db, tenant: TenantId, broker: BrokerId, name: &str) -> Result<brokers::Model> {
    db::rows::rename::<brokers::Entity>(db, tenant, broker, name, "broker").await
}

/// Reads a broker.
#[instrument(skip_all, fields(%tenant))]
pub async fn broker(db: &dyn Db, tenant: TenantId, broker: BrokerId) -> Result<brokers::Model> {
    db::rows::get::<brokers::Entity>(db, tenant, broker, "broker").await
}

/// The brokers of a tenant.
#[instrument(skip_all, fields(%tenant))]
pub async fn brokers(db: &dyn Db, tenant: TenantId, page: Page<BrokerId>) -> Result<Paged<brokers::Model, BrokerId>> {
    db::rows::list::<brokers::Entity, _>(db, "tenant_id = $1", vec![tenant.into()], page, |row| row.id).await
}

/// Links a member to a broker from now on, with one of that broker's profiles.
///
/// To change the profile, unlink and link again in one transaction: the history then shows which
/// profile held when.
#[instrument(skip_all, fields(%tenant))]
pub async fn link_broker(
    db: &dyn Db,
    tenant: TenantId,
    actor: Actor,
    member: MembershipId,
    broker: BrokerId,
    profile: AccessProfileId,
) -> Result<membership_brokers::Model> {
    let Change { unit, authority, .. } = Change::begin(db, tenant, actor, member).await?;
    authority.may_assign(&unit, tenant, profile).await?;
    let insert = format!(
        "INSERT INTO lastro.membership_brokers AS r
             (tenant_id, membership_id, user_id, broker_id, access_profile_id, starts_at)
         SELECT tenant_id, id, user_id, $3, $4, {NOW} FROM lastro.memberships WHERE tenant_id = $1 AND id = $2
         RETURNING r.*"
    );
    unit.write(sql!(membership_brokers::Entity => insert, tenant, member, broker, profile)).await?.one("member")
}

/// Ends a member's link to a broker. The period in which it held is kept.
#[instrument(skip_all, fields(%tenant))]
pub async fn unlink_broker(db: &dyn Db, tenant: TenantId, member: MembershipId, broker: BrokerId) -> Result<()> {
    links::end::<membership_brokers::Entity>(db, tenant, member, ("broker_id", broker.0)).await
}

/// Who works for a broker at an instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn broker_members(
    db: &dyn Db,
    tenant: TenantId,
    broker: BrokerId,
    at: At,
    page: Page<MembershipBrokerId>,
) -> Result<Links> {
    db::rows::in_force::<membership_brokers::Entity, _>(db, tenant, ("broker_id", broker.0), at, page, |row| row.id)
        .await
}

/// The brokers that a member works for at an instant.
#[instrument(skip_all, fields(%tenant))]
pub async fn brokers_of(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    at: At,
    page: Page<MembershipBrokerId>,
) -> Result<Links> {
    db::rows::in_force::<membership_brokers::Entity, _>(db, tenant, ("membership_id", member.0), at, page, |row| row.id)
        .await
}
