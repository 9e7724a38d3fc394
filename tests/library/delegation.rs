use lastro::access::{self, Reach};
use lastro::entity::access::access_profile_permissions::NO_ESCALATION;
use lastro::entity::tenancy::memberships::{LIVE_ACTOR, OWNERS_MAKE_OWNERS};
use lastro::tenancy::{self, NewMember};
use lastro::{Actor, TenantTransaction};

use crate::world::{READ, REFUND, World, refused};

#[tokio::test]
async fn a_member_gives_no_more_than_they_hold() {
    let w = World::new().await;
    let (narrow, wide) = (w.reader(None, Reach::Team).await, w.reader(None, Reach::Tenant).await);
    let (lead, colleague, user) = (w.member_with(narrow).await, w.member().await, w.account().await);
    let (tenant, actor) = (w.tenant, Actor::Member(lead));

    let tx = TenantTransaction::begin(w.db(), tenant).await.unwrap();
    refused(access::grant(&tx, tenant, actor, narrow, READ, Reach::Tenant).await, NO_ESCALATION);
    refused(access::grant(&tx, tenant, actor, narrow, REFUND, Reach::Own).await, NO_ESCALATION);
    refused(tenancy::assign_profile(&tx, tenant, actor, lead, wide).await, NO_ESCALATION);
    let new = NewMember { user, profile: wide, is_owner: false };
    refused(tenancy::add_member(&tx, tenant, actor, new).await, NO_ESCALATION);

    access::grant(&tx, tenant, actor, w.acme.profile, READ, Reach::Team).await.unwrap();
    tenancy::assign_profile(&tx, tenant, actor, colleague, narrow).await.unwrap();
    tenancy::add_member(&tx, tenant, actor, NewMember { profile: narrow, ..new }).await.unwrap();
    access::grant(&tx, tenant, Actor::Member(w.acme.owner), narrow, REFUND, Reach::Team).await.unwrap();
    tx.commit().await.unwrap();
}

#[tokio::test]
async fn what_is_held_through_a_broker_is_given_only_within_it() {
    let w = World::new().await;
    let (lead, colleague, north, south) = (w.member().await, w.member().await, w.broker().await, w.broker().await);
    let (tenant, actor) = (w.tenant, Actor::Member(lead));
    w.link(lead, north, Reach::Broker).await;
    let (of_north, of_south) = (w.reader(Some(north), Reach::Own).await, w.reader(Some(south), Reach::Own).await);

    access::grant(w.db(), tenant, actor, of_north, READ, Reach::Broker).await.unwrap();
    tenancy::link_broker(w.db(), tenant, actor, colleague, north, of_north).await.unwrap();
    refused(access::grant(w.db(), tenant, actor, of_south, READ, Reach::Own).await, NO_ESCALATION);
    refused(access::grant(w.db(), tenant, actor, w.acme.profile, READ, Reach::Own).await, NO_ESCALATION);
    refused(tenancy::link_broker(w.db(), tenant, actor, lead, south, of_south).await, NO_ESCALATION);

    access::grant(w.db(), tenant, Actor::System, w.acme.profile, READ, Reach::Tenant).await.unwrap();
    access::grant(w.db(), tenant, actor, of_south, READ, Reach::Broker).await.unwrap();
}

#[tokio::test]
async fn only_an_owner_makes_unmakes_or_removes_an_owner() {
    let w = World::new().await;
    let (member, tenant, owner) = (w.member().await, w.tenant, w.acme.owner);
    let actor = Actor::Member(member);
    let new = NewMember { user: w.account().await, profile: w.acme.profile, is_owner: true };
    refused(tenancy::add_member(w.db(), tenant, actor, new).await, OWNERS_MAKE_OWNERS);
    refused(tenancy::set_owner(w.db(), tenant, actor, member, true).await, OWNERS_MAKE_OWNERS);
    refused(tenancy::set_owner(w.db(), tenant, actor, owner, false).await, OWNERS_MAKE_OWNERS);
    refused(tenancy::remove_member(w.db(), tenant, actor, owner).await, OWNERS_MAKE_OWNERS);
    refused(tenancy::transfer_ownership(w.db(), tenant, member, member).await, OWNERS_MAKE_OWNERS);

    let second = tenancy::add_member(w.db(), tenant, Actor::Member(owner), new).await.unwrap().id;
    tenancy::remove_member(w.db(), tenant, Actor::Member(second), owner).await.unwrap();
    assert!(access::grants_of(w.db(), tenant, second).await.unwrap().is_owner());
    assert!(!access::grants_of(w.db(), tenant, owner).await.unwrap().is_owner());
}

#[tokio::test]
async fn an_actor_is_a_live_member_of_that_active_tenant() {
    let w = World::new().await;
    let gone = w.member().await;
    tenancy::remove_member(w.db(), w.tenant, Actor::Member(gone), gone).await.unwrap();
    let grant =
        async |actor| access::grant(w.db(), w.tenant, Actor::Member(actor), w.acme.profile, READ, Reach::Own).await;
    refused(grant(gone).await, LIVE_ACTOR);
    refused(grant(w.other.owner).await, LIVE_ACTOR);
    tenancy::suspend_tenant(w.db(), w.tenant).await.unwrap();
    refused(grant(w.acme.owner).await, LIVE_ACTOR);
}
