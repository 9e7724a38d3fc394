use lastro::access::Reach;
use lastro::entity::tenancy::{memberships, tenants, user_logins};
use lastro::sea_orm::{ConnectionTrait, IsolationLevel, TransactionTrait};
use lastro::tenancy::{self, LoginKind, NewMember};
use lastro::{Actor, At, Error, Page, TenantTransaction};

use crate::world::{World, count, not_found, refused, until_blocked};

#[tokio::test]
async fn someone_removed_returns_as_a_new_row() {
    let w = World::new().await;
    let new = NewMember { user: w.account().await, profile: w.acme.profile, is_owner: false };
    let owner = Actor::Member(w.acme.owner);
    for _ in 0..2 {
        let member = tenancy::add_member(w.db(), w.tenant, owner, new).await.unwrap().id;
        tenancy::remove_member(w.db(), w.tenant, owner, member).await.unwrap();
        not_found(tenancy::remove_member(w.db(), w.tenant, owner, member).await, "member");
    }
    assert_eq!(tenancy::membership_of(w.db(), w.tenant, new.user).await.unwrap(), None);
    assert!(tenancy::tenants_of(w.db(), new.user, Page::default()).await.unwrap().items.is_empty());

    let third = tenancy::add_member(w.db(), w.tenant, owner, new).await.unwrap();
    refused(tenancy::add_member(w.db(), w.tenant, owner, new).await, memberships::LIVE_KEY);
    assert_eq!(count(w.db(), &format!("lastro.memberships WHERE user_id = {}", new.user)).await, 3);
    assert_eq!(tenancy::membership_of(w.db(), w.tenant, new.user).await.unwrap(), Some(third));
    assert_eq!(tenancy::members(w.db(), w.tenant, Page::default()).await.unwrap().items.len(), 2);
}

#[tokio::test]
async fn removing_a_member_ends_its_links_logins_and_affiliations() {
    let w = World::new().await;
    let (member, tenant) = (w.member().await, w.tenant);
    let team = tenancy::create_team(w.db(), tenant, "Sales").await.unwrap().id;
    let later = tenancy::create_team(w.db(), tenant, "Later").await.unwrap().id;
    let joined = tenancy::join_team(w.db(), tenant, member, team).await.unwrap();
    w.link(member, w.broker().await, Reach::Own).await;
    tenancy::add_login(w.db(), tenant, member, LoginKind::Username, "ana").await.unwrap();
    let planned = format!(
        "INSERT INTO lastro.membership_teams (tenant_id, membership_id, team_id, starts_at, ends_at)
         VALUES ({tenant}, {member}, {later}, now() - interval '1 day', now() + interval '1 day'),
                ({tenant}, {member}, {later}, now() + interval '2 days', NULL);
         INSERT INTO lastro.affiliations (tenant_id, membership_id, user_id, type, email)
         SELECT tenant_id, id, user_id, 'student', 'ana@example.test' FROM lastro.memberships WHERE id = {member}"
    );
    w.db().execute_unprepared(&planned).await.unwrap();

    let tx = TenantTransaction::begin(w.db(), tenant).await.unwrap();
    let removed = tenancy::remove_member(&tx, tenant, Actor::System, member).await.unwrap();
    tx.commit().await.unwrap();

    let then = tenancy::teams_of(w.db(), tenant, member, joined.starts_at.into(), Page::default()).await.unwrap();
    assert_eq!(then.items.iter().map(|link| link.ends_at).collect::<Vec<_>>(), [removed.removed_at; 2]);
    assert_eq!(count(w.db(), "lastro.membership_teams").await, 2, "the link not yet begun is deleted");
    assert!(tenancy::brokers_of(w.db(), tenant, member, At::Now, Page::default()).await.unwrap().items.is_empty());
    assert!(tenancy::logins_of(w.db(), tenant, member, Page::default()).await.unwrap().items.is_empty());
    assert_eq!(count(w.db(), "lastro.affiliations WHERE deactivated_at IS NOT NULL").await, 1);
    let late = tenancy::add_login(w.db(), tenant, member, LoginKind::Username, "ana").await;
    refused(late, user_logins::NEEDS_LIVE_MEMBERSHIP);
}

#[tokio::test]
async fn a_removal_ends_a_login_that_was_being_added() {
    let w = World::new().await;
    let member = w.member().await;
    let adding = w.db().begin().await.unwrap();
    tenancy::add_login(&adding, w.tenant, member, LoginKind::Username, "ana").await.unwrap();
    let (removed, ()) = tokio::join!(tenancy::remove_member(w.db(), w.tenant, Actor::System, member), async {
        until_blocked(&w.database).await;
        adding.commit().await.unwrap();
    });
    removed.unwrap();
    assert_eq!(count(w.db(), "lastro.user_logins WHERE retired_at IS NOT NULL").await, 1);
}

#[tokio::test]
async fn the_last_owner_is_refused_at_the_operation_and_not_at_commit() {
    let w = World::new().await;
    let (owner, heir) = (w.acme.owner, w.member().await);
    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    refused(tenancy::remove_member(&tx, w.tenant, Actor::Member(owner), owner).await, tenants::HAS_OWNER);
    refused(tenancy::set_owner(&tx, w.tenant, Actor::System, owner, false).await, tenants::HAS_OWNER);
    tenancy::transfer_ownership(&tx, w.tenant, owner, heir).await.unwrap();
    tx.commit().await.unwrap();

    let members = tenancy::members(w.db(), w.tenant, Page::default()).await.unwrap().items;
    assert_eq!(members.iter().map(|row| (row.id, row.is_owner)).collect::<Vec<_>>(), [(owner, false), (heir, true)]);
}

#[tokio::test]
async fn of_two_owners_who_demote_each_other_one_remains() {
    for level in [IsolationLevel::ReadCommitted, IsolationLevel::RepeatableRead, IsolationLevel::Serializable] {
        let w = World::new().await;
        let (ana, bia) = (w.acme.owner, w.member().await);
        tenancy::set_owner(w.db(), w.tenant, Actor::Member(ana), bia, true).await.unwrap();

        let first = w.db().begin_with_config(Some(level), None).await.unwrap();
        let second = w.db().begin_with_config(Some(level), None).await.unwrap();
        tenancy::set_owner(&first, w.tenant, Actor::Member(ana), bia, false).await.unwrap();
        let (lost, ()) = tokio::join!(tenancy::set_owner(&second, w.tenant, Actor::Member(bia), ana, false), async {
            until_blocked(&w.database).await;
            first.commit().await.unwrap();
        });
        match level {
            IsolationLevel::ReadCommitted => refused(lost, memberships::OWNERS_MAKE_OWNERS),
            _ => assert!(matches!(lost, Err(Error::Retry))),
        }
        second.commit().await.unwrap();
        assert!(tenancy::member(w.db(), w.tenant, ana).await.unwrap().is_owner);
    }
}

#[tokio::test]
async fn a_member_takes_only_a_tenant_wide_profile_of_its_own_tenant() {
    let w = World::new().await;
    let member = w.member().await;
    let of_broker = w.reader(Some(w.broker().await), Reach::Own).await;
    for profile in [of_broker, w.other.profile] {
        let assigned = tenancy::assign_profile(w.db(), w.tenant, Actor::System, member, profile).await;
        refused(assigned, memberships::TENANT_PROFILE);
    }
    let profile = w.reader(None, Reach::Own).await;
    let assigned = tenancy::assign_profile(w.db(), w.tenant, Actor::System, member, profile).await.unwrap();
    assert_eq!(assigned.access_profile_id, profile);
    not_found(tenancy::member(w.db(), w.other.tenant, member).await, "member");
    not_found(tenancy::remove_member(w.db(), w.other.tenant, Actor::System, member).await, "member");
}
