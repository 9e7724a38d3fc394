//! The calls of `lastro::tenancy`.

use lastro::access::AccessProfileId;
use lastro::tenancy::*;
use lastro::{Actor, At, Page};

use super::probe::{Probe, call};
use super::{fresh, page};
use crate::harness::Result;
use crate::world::Member;

pub async fn read(probe: &mut Probe<'_>, it: Member) -> Result<()> {
    let (own, id, user) = (it.tenant, it.membership(), UserId(it.id));
    let (its_team, its_broker, address) = (TeamId(it.group), BrokerId(it.group), format!("user{}@example.test", it.id));
    call!(probe, tenant(own));
    call!(probe, tenant_by_slug(&format!("tenant-{own}"))).ok_or("no tenant")?;
    call!(probe, tenants_of(user, page()));
    call!(probe, account(user));
    call!(probe, account_by_email(&address)).ok_or("no account")?;
    call!(probe, member(own, id));
    call!(probe, membership_of(own, user)).ok_or("no membership")?;
    call!(probe, members(own, page()));
    call!(probe, members(own, Page::after(id, 5)) as "members, a later page");
    call!(probe, team(own, its_team));
    call!(probe, teams(own, page()));
    call!(probe, teams_of(own, id, At::Now, page()));
    call!(probe, team_members(own, its_team, At::Now, page()));
    call!(probe, broker(own, its_broker));
    call!(probe, brokers(own, page()));
    call!(probe, brokers_of(own, id, At::Now, page()));
    call!(probe, broker_members(own, its_broker, At::Now, page()));
    call!(probe, find_login(own, LoginKind::Email, &address)).ok_or("no login")?;
    call!(probe, logins_of(own, id, page()));
    Ok(())
}

/// Adds `user` beside a member, who is no owner in most rounds, with a team and a login.
pub async fn join(probe: &mut Probe<'_>, it: Member, user: UserId) -> Result<MembershipId> {
    let (own, profile) = (it.tenant, AccessProfileId(it.group));
    let owner = Member::head_of(own).membership();
    let new = NewMember { user, profile, is_owner: false };
    let joined = call!(probe, add_member(own, Actor::Member(it.membership()), new)).id;
    call!(probe, assign_profile(own, Actor::Member(it.membership()), joined, profile));
    call!(probe, transfer_ownership(own, owner, joined));
    call!(probe, set_owner(own, Actor::Member(joined), owner, true));

    let new_team = call!(probe, create_team(own, &fresh())).id;
    call!(probe, rename_team(own, new_team, &fresh()));
    join_team(probe.db, own, joined, new_team).await?;
    call!(probe, join_team(own, joined, TeamId(it.group)));
    call!(probe, leave_team(own, joined, TeamId(it.group)));

    let login = call!(probe, add_login(own, joined, LoginKind::Username, &fresh())).id;
    call!(probe, retire_login(own, login));
    add_login(probe.db, own, joined, LoginKind::Username, &fresh()).await?;
    Ok(joined)
}

pub async fn leave(probe: &mut Probe<'_>, it: Member, joined: MembershipId) -> Result<()> {
    let (own, owner) = (it.tenant, Actor::Member(Member::head_of(it.tenant).membership()));
    let new_broker = call!(probe, create_broker(own, &fresh())).id;
    call!(probe, rename_broker(own, new_broker, &fresh()));
    let profile = lastro::access::create_profile(probe.db, own, Some(new_broker), "Agent").await?.id;
    call!(probe, link_broker(own, owner, joined, new_broker, profile));
    call!(probe, unlink_broker(own, joined, new_broker));
    call!(probe, remove_member(own, owner, joined));
    Ok(())
}

pub async fn on_platform(probe: &mut Probe<'_>, it: Member, former_member: UserId) -> Result<()> {
    let owner = call!(probe, create_account("Founder", Some(&format!("{}@example.test", fresh())))).id;
    let change = AccountChange { name: Some("Renamed"), email: None };
    call!(probe, change_account(Editor::Platform, owner, change));
    call!(probe, create_tenant(NewTenant { slug: &fresh(), name: "New", profile_name: "Staff", owner }));
    call!(probe, suspend_tenant(it.tenant));
    call!(probe, resume_tenant(it.tenant));
    call!(probe, delete_account(Editor::Platform, former_member));
    Ok(())
}
