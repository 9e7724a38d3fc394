use lastro::access::Reach;
use lastro::entity::tenancy::{membership_brokers, membership_teams, teams};
use lastro::tenancy;
use lastro::{Actor, At, MAX_PAGE_SIZE, Page, TenantTransaction};
use sea_orm::ConnectionTrait;

use crate::world::{World, not_found, refused, violation};

#[tokio::test]
async fn a_team_name_is_unique_in_its_tenant_only() {
    let w = World::new().await;
    let sales = tenancy::create_team(w.db(), w.tenant, "Sales").await.unwrap().id;
    tenancy::create_team(w.db(), w.other.tenant, "Sales").await.unwrap();
    refused(tenancy::create_team(w.db(), w.tenant, " Sales\r\n").await, teams::NAME_KEY);

    not_found(tenancy::rename_team(w.db(), w.other.tenant, sales, "Theirs").await, "team");
    tenancy::rename_team(w.db(), w.tenant, sales, "Retail").await.unwrap();
    assert_eq!(tenancy::team(w.db(), w.tenant, sales).await.unwrap().name, "Retail");
}

#[tokio::test]
async fn who_was_in_a_team_is_known_at_any_past_instant() {
    let w = World::new().await;
    let (member, tenant) = (w.member().await, w.tenant);
    let team = tenancy::create_team(w.db(), tenant, "Sales").await.unwrap().id;

    // All in one transaction, where `now()` would make every period empty.
    let tx = TenantTransaction::begin(w.db(), tenant).await.unwrap();
    let first = tenancy::join_team(&tx, tenant, member, team).await.unwrap();
    refused(tenancy::join_team(&tx, tenant, member, team).await, membership_teams::LIVE_KEY);
    tenancy::leave_team(&tx, tenant, member, team).await.unwrap();
    not_found(tenancy::leave_team(&tx, tenant, member, team).await, "link");
    let second = tenancy::join_team(&tx, tenant, member, team).await.unwrap();
    tx.commit().await.unwrap();

    let at = async |at| tenancy::team_members(w.db(), tenant, team, at, Page::default()).await.unwrap().items;
    let closed = at(first.starts_at.into()).await.remove(0);
    assert_eq!(closed.id, first.id);
    assert_eq!(at(closed.ends_at.unwrap().into()).await, []);
    assert_eq!(at(At::Now).await, [second]);
}

#[tokio::test]
async fn a_link_cannot_cross_tenants() {
    let w = World::new().await;
    let theirs = tenancy::create_team(w.db(), w.other.tenant, "Sales").await.unwrap().id;
    let crossed = tenancy::join_team(w.db(), w.tenant, w.acme.owner, theirs).await;
    assert!(violation(crossed).is_about(membership_teams::Column::TeamId));
    not_found(tenancy::join_team(w.db(), w.other.tenant, w.acme.owner, theirs).await, "member");
}

#[tokio::test]
async fn a_broker_link_takes_a_profile_of_that_broker() {
    let w = World::new().await;
    let (member, tenant, north, south) = (w.member().await, w.tenant, w.broker().await, w.broker().await);
    let profile = w.reader(Some(north), Reach::Broker).await;
    let link = async |broker| tenancy::link_broker(w.db(), tenant, Actor::System, member, broker, profile).await;
    refused(link(south).await, membership_brokers::BROKERS_PROFILE);
    let linked = link(north).await.unwrap();
    refused(link(north).await, membership_brokers::LIVE_KEY);

    tenancy::unlink_broker(w.db(), tenant, member, north).await.unwrap();
    let at = async |at| tenancy::broker_members(w.db(), tenant, north, at, Page::default()).await.unwrap().items.len();
    assert_eq!((at(linked.starts_at.into()).await, at(At::Now).await), (1, 0));

    tenancy::rename_broker(w.db(), tenant, north, "North").await.unwrap();
    assert_eq!(tenancy::broker(w.db(), tenant, north).await.unwrap().name, "North");
    assert_eq!(tenancy::brokers(w.db(), tenant, Page::default()).await.unwrap().items.len(), 2);
}

#[tokio::test]
async fn pages_are_bounded_and_hold_each_row_once() {
    let w = World::new().await;
    let fill =
        format!("INSERT INTO lastro.teams (tenant_id, name) SELECT {}, n FROM generate_series(1, 1000) n", w.tenant);
    w.db().execute_unprepared(&fill).await.unwrap();

    let first = tenancy::teams(w.db(), w.tenant, Page::first(u32::MAX)).await.unwrap();
    let last = tenancy::teams(w.db(), w.tenant, first.next.unwrap()).await.unwrap();
    assert_eq!((first.items.len(), last.next), (MAX_PAGE_SIZE as usize, None));
    let names: Vec<String> = first.items.into_iter().chain(last.items).map(|team| team.name).collect();
    assert_eq!(names, (1..=1000).map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!(tenancy::teams(w.db(), w.tenant, Page::first(0)).await.unwrap().items.len(), 1);
}
