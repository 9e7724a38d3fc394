//! Members, owners and logins.

use lastro::access::AccessProfileId;
use lastro::entity::tenancy::memberships;
use lastro::tenancy::{self, LoginKind, MembershipId, NewMember};
use lastro::{Actor, Db};

use super::run::{Ground, Run};
use super::world::{Login, Member, Tenant};

fn shown(row: memberships::Model) -> Member {
    Member { user: row.user_id, profile: row.access_profile_id, owner: row.is_owner, live: row.removed_at.is_none() }
}

fn tenant_profile(run: &mut Run) -> (AccessProfileId, Ground) {
    let id = run.id_where(|t| &t.profiles, |profile| profile.broker.is_none());
    (id, (run.here().profiles.get(&id).is_none_or(|profile| profile.broker.is_some()), "memberships_profile_fkey"))
}

pub fn gone(t: &Tenant, member: MembershipId) -> Ground {
    (t.live(member).is_none(), "no member")
}

pub async fn add(run: &mut Run, db: &dyn Db) {
    let (actor, user, (profile, unfit), is_owner) = (run.actor(), run.user(), tenant_profile(run), run.odds(6));
    let result = tenancy::add_member(db, run.tenant, actor, NewMember { user, profile, is_owner }).await;
    let unknown = !run.world.users.contains_key(&user);
    let t = run.here();
    let grounds = [
        t.absent(actor),
        t.usurps(actor, is_owner),
        t.escalates(actor, t.profiles.get(&profile)),
        unfit,
        (unknown, "memberships_user_fkey"),
        (t.membership_of(user).is_some(), "memberships_live_key"),
    ];
    if let Some(row) = run.judge("add_member", result, &grounds) {
        run.here().members.insert(row.id, Member { user, profile, owner: is_owner, live: true });
    }
}

pub async fn remove(run: &mut Run, db: &dyn Db) {
    let (actor, member) = (run.actor(), run.member());
    let result = tenancy::remove_member(db, run.tenant, actor, member).await;
    let t = run.here();
    let grounds = [
        t.absent(actor),
        gone(t, member),
        t.usurps(actor, t.owners().contains(&member)),
        (t.needs_as_owner(member), "tenants_owner_check"),
    ];
    if run.judge("remove_member", result, &grounds).is_some() {
        run.here().members.get_mut(&member).unwrap().live = false;
        run.here().end_ties(member);
    }
}

pub async fn assign_profile(run: &mut Run, db: &dyn Db) {
    let (actor, member, (profile, unfit)) = (run.actor(), run.member(), tenant_profile(run));
    let result = tenancy::assign_profile(db, run.tenant, actor, member, profile).await;
    let t = run.here();
    let grounds = [t.absent(actor), gone(t, member), t.escalates(actor, t.profiles.get(&profile)), unfit];
    if run.judge("assign_profile", result, &grounds).is_some() {
        run.here().members.get_mut(&member).unwrap().profile = profile;
    }
}

pub async fn set_owner(run: &mut Run, db: &dyn Db) {
    let is_owner = run.here().owners().len() < 2 && !run.odds(3);
    let (actor, member) = (run.actor(), run.id_where(|t| &t.members, |m| m.live && m.owner != is_owner));
    change_owner(run, db, actor, member, is_owner).await;
}

pub async fn change_owner(run: &mut Run, db: &dyn Db, actor: Actor, member: MembershipId, is_owner: bool) {
    let result = tenancy::set_owner(db, run.tenant, actor, member, is_owner).await;
    let t = run.here();
    let grounds = [
        t.absent(actor),
        gone(t, member),
        t.usurps(actor, true),
        (!is_owner && t.needs_as_owner(member), "tenants_owner_check"),
    ];
    if run.judge("set_owner", result, &grounds).is_some() {
        run.here().members.get_mut(&member).unwrap().owner = is_owner;
    }
}

pub async fn transfer(run: &mut Run, db: &dyn Db) {
    let (from, to) = (run.id_where(|t| &t.members, |m| m.live && m.owner), run.member());
    let result = tenancy::transfer_ownership(db, run.tenant, from, to).await;
    let t = run.here();
    let grounds = [t.absent(Actor::Member(from)), gone(t, to), t.usurps(Actor::Member(from), true)];
    if run.judge("transfer_ownership", result, &grounds).is_some() {
        run.here().members.get_mut(&from).unwrap().owner = false;
        run.here().members.get_mut(&to).unwrap().owner = true;
    }
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (tenant, member, user, t) = (run.tenant, run.member(), run.user(), run.here().clone());
    let found = tenancy::member(db, tenant, member).await.map(shown);
    run.agree_on_row("member", found, t.members.get(&member).copied(), "no member");
    let found = tenancy::membership_of(db, tenant, user).await.map(|row| row.map(|row| row.id));
    run.agree("membership_of", found, t.membership_of(user));
    let live = t.members.into_values().filter(|member| member.live);
    run.agree_on_list("members", async |page| tenancy::members(db, tenant, page).await, shown, live).await;
}

pub async fn add_login(run: &mut Run, db: &dyn Db) {
    let (member, (kind, value)) = (run.member(), run.login());
    let result = tenancy::add_login(db, run.tenant, member, kind, &value.text).await;
    let (t, key) = (run.here(), (kind, value.clean));
    let grounds = [
        (!t.members.contains_key(&member), "no member"),
        (t.removed(member), "user_logins_live_member_fkey"),
        (t.logins.values().any(|login| login.live && login.key == key), "user_logins_live_key"),
        (value.bad && kind == LoginKind::Email, "user_logins_email_check"),
        (value.bad && kind == LoginKind::Username, "user_logins_latin_check"),
        (value.bad && kind == LoginKind::Phone, "user_logins_phone_check"),
        (value.bad && kind == LoginKind::Cpf, "user_logins_cpf_check"),
    ];
    if let Some(row) = run.judge("add_login", result, &grounds) {
        assert_eq!(row.normalized_value, key.1);
        run.here().logins.insert(row.id, Login { member, key, live: true });
    }
}

pub async fn retire_login(run: &mut Run, db: &dyn Db) {
    let id = run.id_where(|t| &t.logins, |login| login.live);
    let grounds = [(run.here().logins.get(&id).is_none_or(|login| !login.live), "no login")];
    if run.judge("retire_login", tenancy::retire_login(db, run.tenant, id).await, &grounds).is_some() {
        run.here().logins.get_mut(&id).unwrap().live = false;
    }
}

pub async fn read_logins(run: &mut Run, db: &dyn Db) {
    let (tenant, member, (kind, value), t) = (run.tenant, run.member(), run.login(), run.here().clone());
    let live = t.logins.iter().filter(|(_, login)| login.live);
    let found = tenancy::find_login(db, tenant, kind, &value.text).await.map(|row| row.map(|row| row.membership_id));
    let holder = live.clone().find(|(_, login)| !t.suspended && login.key == (kind, value.clean.clone()));
    run.agree("find_login", found, holder.map(|(_, login)| login.member));
    let own = live.filter(|(_, login)| login.member == member).map(|(id, _)| *id);
    run.agree_on_list("logins_of", async |page| tenancy::logins_of(db, tenant, member, page).await, |row| row.id, own)
        .await;
}
