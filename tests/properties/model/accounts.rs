//! Accounts and tenants.

use lastro::Db;
use lastro::tenancy::{self, AccountChange, Editor, NewTenant, TenantStatus, UserId};

use super::run::{Ground, Run};
use super::typed::Typed;
use super::world::{Tenant, User};

fn holder_of(run: &Run, email: &Typed) -> Option<UserId> {
    let mut users = run.world.users.iter();
    users.find(|(_, user)| user.email.as_ref() == Some(&email.clean)).map(|(id, _)| *id)
}

fn editor(run: &mut Run, user: UserId) -> (Editor, Ground) {
    let other = run.user();
    let editor = run.one(&[Editor::Platform, Editor::User(user), Editor::User(other)]);
    (editor, (editor == Editor::User(other) && other != user, "users_own_email_rule"))
}

pub async fn create(run: &mut Run, db: &dyn Db) {
    let (name, email) = (run.name(), Some(run.address()).filter(|_| !run.odds(3)));
    let result = tenancy::create_account(db, &name.text, email.as_ref().map(|email| &*email.text)).await;
    let grounds = [
        run.global(),
        (name.bad, "users_name_check"),
        (email.as_ref().is_some_and(|email| email.bad), "users_folded_email_check"),
        (email.as_ref().is_some_and(|email| holder_of(run, email).is_some()), "users_email_key"),
    ];
    if let Some(row) = run.judge("create_account", result, &grounds) {
        let user = User { name: name.clean, email: email.map(|email| email.clean), platform: None };
        run.world.users.insert(row.id, user);
    }
}

pub async fn change(run: &mut Run, db: &dyn Db) {
    let (user, name, email) = (run.user(), run.name(), run.address());
    let (editor, stranger) = editor(run, user);
    let change = AccountChange {
        name: run.odds(2).then_some(&name.text),
        email: run.one(&[None, Some(None), Some(Some(&*email.text))]),
    };
    let readdressed = change.email.flatten().is_some();
    let grounds = [
        run.global(),
        stranger,
        (!run.world.users.contains_key(&user), "no account"),
        (change.name.is_some() && name.bad, "users_name_check"),
        (readdressed && email.bad, "users_folded_email_check"),
        (readdressed && holder_of(run, &email).is_some_and(|holder| holder != user), "users_email_key"),
    ];
    if run.judge("change_account", tenancy::change_account(db, editor, user, change).await, &grounds).is_some() {
        let user = run.world.users.get_mut(&user).unwrap();
        if change.name.is_some() {
            user.name = name.clean;
        }
        if change.email.is_some() {
            user.email = readdressed.then_some(email.clean);
        }
    }
}

/// Whether the user asked for mail, and whether they were mailed a notification.
fn history_of(run: &Run, user: UserId) -> [Ground; 2] {
    let in_any_tenant = |ground: &dyn Fn(&Tenant) -> Ground| run.world.tenants.values().map(ground).max().unwrap();
    [
        in_any_tenant(&|t| t.requested_mail(|id| t.members[&t.affiliations[&id].member].user == user)),
        in_any_tenant(&|t| t.was_mailed(|notification| t.members[&notification.member].user == user)),
    ]
}

pub async fn delete(run: &mut Run, db: &dyn Db) {
    let mut user = run.user();
    // Few accounts are mailed without also having asked for mail, so aim at those.
    if run.odds(4) {
        let only_mailed = |user: &&UserId| matches!(history_of(run, **user), [(false, _), (true, _)]);
        user = run.world.users.keys().find(only_mailed).map_or(user, |user| *user);
    }
    let [requested, mailed] = history_of(run, user);
    let (editor, stranger) = editor(run, user);
    let mut tenants = run.world.tenants.values();
    let last_owner = tenants.any(|t| t.membership_of(user).is_some_and(|member| t.needs_as_owner(member)));
    let grounds = [
        run.global(),
        stranger,
        (!run.world.users.contains_key(&user), "no account"),
        (last_owner, "tenants_owner_check"),
        requested,
        mailed,
    ];
    if run.judge("delete_account", tenancy::delete_account(db, editor, user).await, &grounds).is_some() {
        run.world.users.remove(&user);
        for tenant in run.world.tenants.values_mut() {
            for (id, _) in tenant.members.clone().into_iter().filter(|(_, member)| member.user == user) {
                tenant.erase(id);
            }
        }
    }
}

pub async fn read(run: &mut Run, db: &dyn Db) {
    let (user, email, confined, here) = (run.user(), run.address(), run.confined, run.here().clone());
    let visible = |user: &UserId| !confined || here.membership_of(*user).is_some();

    let found = tenancy::account(db, user).await.map(|row| (row.name, row.folded_email));
    let expected = run.world.users.get(&user).filter(|_| visible(&user));
    let expected = expected.map(|user| (user.name.clone(), user.email.clone()));
    run.agree_on_row("account", found, expected, "no account");

    let found = tenancy::account_by_email(db, &email.text).await.map(|row| row.map(|row| row.id));
    run.agree("account_by_email", found, holder_of(run, &email).filter(visible));

    let tenants = run.world.tenants.iter().filter(|(id, _)| !confined || **id == run.tenant);
    let joined: Vec<_> = tenants.filter(|(_, t)| t.membership_of(user).is_some()).map(|(id, _)| *id).collect();
    run.agree_on_list("tenants_of", async |page| tenancy::tenants_of(db, user, page).await, |row| row.id, joined).await;
}

pub async fn found(run: &mut Run, db: &dyn Db) {
    let (mut slug, name, profile, owner) = (run.code(), run.name(), run.name(), run.user());
    slug.text.make_ascii_uppercase();
    let new = NewTenant { slug: &slug.text, name: &name.text, profile_name: &profile.text, owner };
    // A taken slug would hide the other refusals for good.
    let fresh = format!("tenant-{}", run.steps);
    let is_fresh = profile.bad || !run.world.users.contains_key(&owner);
    let new = if is_fresh { NewTenant { slug: &fresh, ..new } } else { new };
    let grounds = [
        run.global(),
        (!is_fresh && slug.bad, "tenants_slug_check"),
        (!is_fresh && run.world.tenants.values().any(|t| t.slug == slug.clean), "tenants_slug_key"),
        (name.bad, "tenants_name_check"),
        (profile.bad, "access_profiles_name_check"),
        (!run.world.users.contains_key(&owner), "memberships_user_fkey"),
    ];
    if let Some(founded) = run.judge("create_tenant", tenancy::create_tenant(db, new).await, &grounds) {
        run.world.found(founded, owner, &slug.clean, &profile.clean);
    }
}

/// Suspends a tenant for a moment, in which it may lose its owners.
pub async fn suspend(run: &mut Run, db: &dyn Db) {
    if run.odds(2) {
        if run.judge("suspend_tenant", tenancy::suspend_tenant(db, run.tenant).await, &[run.global()]).is_some() {
            run.here().suspended = true;
        }
        super::question::ask(run, db).await;
        super::members::read_logins(run, db).await;
        super::deliveries::send(run, db).await;
        if run.odds(2) {
            for owner in run.here().owners() {
                super::members::change_owner(run, db, lastro::Actor::System, owner, false).await;
            }
        }
    }
    let grounds = [run.global(), (run.here().owners().is_empty(), "tenants_owner_check")];
    if run.judge("resume_tenant", tenancy::resume_tenant(db, run.tenant).await, &grounds).is_some() {
        run.here().suspended = false;
    }
}

pub async fn read_tenant(run: &mut Run, db: &dyn Db) {
    let (id, slug) = (run.among(run.world.tenants.keys().copied().collect::<Vec<_>>()), run.code());
    let mut visible = run.world.tenants.iter().filter(|(id, _)| !run.confined || **id == run.tenant);
    let by_id = visible.clone().find(|(other, _)| **other == id).map(|(_, t)| t.suspended);
    let by_slug = visible.find(|(_, t)| t.slug == slug.clean).map(|(id, _)| *id);

    let found = tenancy::tenant(db, id).await.map(|row| row.status == TenantStatus::Suspended);
    run.agree_on_row("tenant", found, by_id, "no tenant");
    let found = tenancy::tenant_by_slug(db, &slug.text).await.map(|row| row.map(|row| row.id));
    run.agree("tenant_by_slug", found, by_slug);
}
