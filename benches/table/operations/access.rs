//! The calls of `lastro::access`.

use lastro::access::*;
use lastro::tenancy::{BrokerId, MembershipId, TeamId, UserId};

use super::probe::{Probe, call};
use super::{fresh, page};
use crate::harness::Result;
use crate::world::Member;

/// Every group's profile holds it.
const COMMON: &str = "permission.1";

pub async fn read(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let (own, its_profile) = (it.tenant, AccessProfileId(it.group));
    let record = Record { owner: None, team: Some(TeamId(it.group)), broker: Some(BrokerId(it.group)) };
    call!(probe, can(own, it.membership(), COMMON, record));
    call!(probe, grants_of(own, it.membership()));
    call!(probe, permissions(page()));
    call!(probe, profile(own, its_profile));
    call!(probe, profiles(own, page()));
    call!(probe, profile_grants(own, its_profile, page()));
    Ok(())
}

pub async fn write(probe: &mut Probe<'_>, it: Member, actor: MembershipId) -> Result<()> {
    let own = it.tenant;
    let new = call!(probe, create_profile(own, None, &fresh())).id;
    call!(probe, rename_profile(own, new, &fresh()));
    call!(probe, grant(own, Actor::Member(actor), new, COMMON, Reach::Own));
    call!(probe, revoke(own, new, COMMON));
    call!(probe, delete_profile(own, new));
    Ok(())
}

pub async fn on_platform(probe: &mut Probe<'_>, user: UserId) -> Result<()> {
    let ceilings = &[(Scope::Tenant, Reach::Tenant)];
    let unused = Permission { code: "permission.60", description: "", ceilings };
    call!(probe, lower_ceiling(unused.code, Scope::Tenant, Some(Reach::Own)));
    call!(probe, sync_permissions(&[unused]));
    let db = probe.db;
    let refused = async { Ok(lower_ceiling(db, COMMON, Scope::Tenant, None).await.is_err()) };
    assert!(probe.call("lower_ceiling, refused", refused).await?);

    let staff = call!(probe, create_platform_profile(&fresh())).id;
    call!(probe, allow_on_platform(staff, COMMON));
    call!(probe, grant_platform_profile(user, staff));
    assert!(call!(probe, platform_can(user, COMMON)));
    call!(probe, revoke_platform_profile(user));
    call!(probe, disallow_on_platform(staff, COMMON));
    Ok(())
}
