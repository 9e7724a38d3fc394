use lastro::access::{self, Permission, Reach, Record, RecordColumns, Scope, StandingGrant};
use lastro::entity::access::{
    access_profile_permissions as grants, permission_allowances, platform_grants, platform_profile_permissions,
};
use lastro::entity::tenancy::memberships;
use lastro::sea_orm::{ConnectionTrait, EntityTrait, QueryFilter};
use lastro::tenancy::{self, MembershipId};
use lastro::{Actor, Error, Page, ROLE_LIMITS, TenantTransaction};

use crate::world::{CATALOGUE, READ, REFUND, SUPPORT, World, count, not_found, refused};

mod orders {
    use lastro::entity::prelude::*;
    use lastro::tenancy::{BrokerId, MembershipId, TeamId};

    #[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
    #[sea_orm(table_name = "orders")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub tenant_id: TenantId,
        pub owner_id: Option<MembershipId>,
        pub team_id: Option<TeamId>,
        pub broker_id: Option<BrokerId>,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}

/// An order for every owner, team and broker of Acme, and for none of each; and one of another tenant.
async fn fill_orders(w: &World) -> Vec<orders::Model> {
    let any = |table| format!("(SELECT id FROM lastro.{table} WHERE tenant_id = {} UNION SELECT NULL)", w.tenant);
    let fill = format!(
        "CREATE TABLE orders AS
         SELECT row_number() OVER () AS id, {}::bigint AS tenant_id, m.id AS owner_id, t.id AS team_id, b.id AS broker_id
         FROM {} m, {} t, {} b;
         INSERT INTO orders (id, tenant_id) VALUES (0, {});
         GRANT SELECT ON orders TO PUBLIC",
        w.tenant, any("memberships"), any("teams"), any("brokers"), w.other.tenant,
    );
    w.database.owner().execute_unprepared(&fill).await.unwrap();
    orders::Entity::find().filter(sea_orm::ColumnTrait::ne(&orders::Column::Id, 0)).all(w.db()).await.unwrap()
}

/// Asserts that the statement, the loaded grants and the filter all allow exactly `expected`.
async fn assert_covers(w: &World, member: MembershipId, orders: &[orders::Model], expected: impl Fn(Record) -> bool) {
    use orders::Column::{BrokerId, OwnerId, TeamId, TenantId};
    let columns = RecordColumns { tenant: TenantId, owner: Some(OwnerId), team: Some(TeamId), broker: Some(BrokerId) };
    let loaded = access::grants_of(w.db(), w.tenant, member).await.unwrap();
    let listed = orders::Entity::find().filter(loaded.filter(READ, columns)).all(w.db()).await.unwrap();
    assert!(listed.iter().all(|order| order.tenant_id == w.tenant));
    for order in orders {
        let record = Record { owner: order.owner_id, team: order.team_id, broker: order.broker_id };
        let asked = access::can(w.db(), w.tenant, member, READ, record).await.unwrap();
        assert_eq!([asked, loaded.can(READ, record), listed.contains(order)], [expected(record); 3], "{record:?}");
    }
}

#[tokio::test]
async fn the_three_forms_of_the_question_agree_at_every_reach() {
    let w = World::new().await;
    let (member, tenant, north, _south) = (w.member().await, w.tenant, w.broker().await, w.broker().await);
    let mine = tenancy::create_team(w.db(), tenant, "Mine").await.unwrap().id;
    let former = tenancy::create_team(w.db(), tenant, "Former").await.unwrap().id;
    tenancy::join_team(w.db(), tenant, member, mine).await.unwrap();
    tenancy::join_team(w.db(), tenant, member, former).await.unwrap();
    tenancy::leave_team(w.db(), tenant, member, former).await.unwrap();
    let orders = fill_orders(&w).await;
    let covers = |reach, record: Record| match reach {
        None => false,
        Some(Reach::Own) => record.owner == Some(member),
        Some(Reach::Team) => record.owner == Some(member) || record.team == Some(mine),
        Some(_) => true,
    };

    for own in [None, Some(Reach::Own), Some(Reach::Team), Some(Reach::Tenant)] {
        if let Some(reach) = own {
            access::grant(w.db(), tenant, Actor::System, w.acme.profile, READ, reach).await.unwrap();
        }
        for linked in [Reach::Own, Reach::Team, Reach::Broker] {
            w.link(member, north, linked).await;
            let expected =
                |record: Record| covers(own, record) || record.broker == Some(north) && covers(Some(linked), record);
            assert_covers(&w, member, &orders, expected).await;
            tenancy::unlink_broker(w.db(), tenant, member, north).await.unwrap();
        }
        assert_covers(&w, member, &orders, |record| covers(own, record)).await;
    }
}

#[tokio::test]
async fn a_removed_member_a_suspended_tenant_and_an_unknown_permission_give_nothing() {
    let w = World::new().await;
    let reader = w.reader(None, Reach::Tenant).await;
    let (stays, leaves) = (w.member_with(reader).await, w.member_with(reader).await);
    let orders = fill_orders(&w).await;
    tenancy::remove_member(w.db(), w.tenant, Actor::System, leaves).await.unwrap();

    assert_covers(&w, stays, &orders, |_| true).await;
    assert_covers(&w, leaves, &orders, |_| false).await;
    assert_covers(&w, w.acme.owner, &orders, |_| false).await;
    assert!(!access::can(w.db(), w.tenant, stays, "no.such", Record::default()).await.unwrap());
    assert!(!access::can(w.db(), w.other.tenant, stays, READ, Record::default()).await.unwrap());
    tenancy::suspend_tenant(w.db(), w.tenant).await.unwrap();
    assert_covers(&w, stays, &orders, |_| false).await;
}

#[tokio::test]
async fn a_filter_allows_nothing_through_a_column_that_the_table_lacks() {
    let w = World::new().await;
    let member = w.member_with(w.reader(None, Reach::Team).await).await;
    w.link(member, w.broker().await, Reach::Broker).await;
    let columns = RecordColumns { tenant: memberships::Column::TenantId, owner: None, team: None, broker: None };
    let filter = access::grants_of(w.db(), w.tenant, member).await.unwrap().filter(READ, columns);
    assert_eq!(memberships::Entity::find().filter(filter).all(w.db()).await.unwrap(), []);
}

#[tokio::test]
async fn syncing_only_adds_even_from_many_processes_at_once() {
    let w = World::new().await;
    let before = count(w.db(), "lastro.permission_allowances").await;
    let old = [Permission { code: READ, description: "Older words", ceilings: &[(Scope::Tenant, Reach::Own)] }];
    let new =
        [Permission { code: "orders.print", description: "", ceilings: &[(Scope::Broker, Reach::Team)] }, CATALOGUE[0]];
    let syncs = (0..8).map(|n| access::sync_permissions(w.db(), if n % 2 == 0 { &old } else { &new }));
    futures_util::future::try_join_all(syncs).await.unwrap();

    assert_eq!(count(w.db(), "lastro.permission_allowances").await, before + 2);
    let known = access::permissions(w.db(), Page::default()).await.unwrap().items;
    assert_eq!((known.len(), known[0].description.as_str()), (4, "See orders"));
    let unfit = [Permission { ceilings: &[(Scope::Broker, Reach::Tenant)], ..old[0] }];
    refused(access::sync_permissions(w.db(), &unfit).await, permission_allowances::REACH_FITS_SCOPE);
}

#[tokio::test]
async fn lowering_a_ceiling_names_the_grants_in_its_way() {
    let w = World::new().await;
    let (tenant, profile) = (w.tenant, w.acme.profile);
    let grant = async |reach| access::grant(w.db(), tenant, Actor::System, profile, REFUND, reach).await;
    refused(grant(Reach::Tenant).await, grants::UNDER_CEILING);
    grant(Reach::Team).await.unwrap();

    let blocked = access::lower_ceiling(w.db(), REFUND, Scope::Tenant, Some(Reach::Own)).await;
    let standing = [StandingGrant::Tenant { tenant, profile, reach: Reach::Team }];
    assert!(matches!(blocked, Err(Error::CeilingInUse(named)) if named == standing));
    grant(Reach::Own).await.unwrap();
    access::lower_ceiling(w.db(), REFUND, Scope::Tenant, Some(Reach::Own)).await.unwrap();
    refused(grant(Reach::Team).await, grants::UNDER_CEILING);

    access::revoke(w.db(), tenant, profile, REFUND).await.unwrap();
    not_found(access::revoke(w.db(), tenant, profile, REFUND).await, "grant");
    access::lower_ceiling(w.db(), REFUND, Scope::Tenant, None).await.unwrap();
    refused(grant(Reach::Own).await, grants::UNDER_CEILING);
    not_found(access::lower_ceiling(w.db(), "no.such", Scope::Tenant, None).await, "permission");
}

#[tokio::test]
async fn a_profile_is_deleted_with_its_grants_unless_someone_has_it() {
    let w = World::new().await;
    let profile = w.reader(None, Reach::Own).await;
    access::rename_profile(w.db(), w.tenant, profile, "Readers").await.unwrap();
    assert_eq!(access::profile(w.db(), w.tenant, profile).await.unwrap().name, "Readers");
    assert_eq!(access::profile_grants(w.db(), w.tenant, profile, Page::default()).await.unwrap().items.len(), 1);
    not_found(access::grant(w.db(), w.tenant, Actor::System, profile, "no.such", Reach::Own).await, "permission");

    refused(access::delete_profile(w.db(), w.tenant, w.acme.profile).await, memberships::TENANT_PROFILE);
    access::delete_profile(w.db(), w.tenant, profile).await.unwrap();
    assert_eq!(access::profiles(w.db(), w.tenant, Page::default()).await.unwrap().items.len(), 1);
}

#[tokio::test]
async fn a_platform_grant_is_asked_about_separately_and_implies_nothing_in_a_tenant() {
    let w = World::new().await;
    let user = w.user_of(w.acme.owner).await;
    let staff = access::create_platform_profile(w.db(), "Staff").await.unwrap().id;
    refused(access::allow_on_platform(w.db(), staff, READ).await, platform_profile_permissions::UNDER_CEILING);
    access::allow_on_platform(w.db(), staff, SUPPORT).await.unwrap();
    access::grant_platform_profile(w.db(), user, staff).await.unwrap();
    refused(access::grant_platform_profile(w.db(), user, staff).await, platform_grants::LIVE_KEY);
    assert!(access::platform_can(w.db(), user, SUPPORT).await.unwrap());
    let blocked = access::lower_ceiling(w.db(), SUPPORT, Scope::Platform, None).await;
    assert!(matches!(blocked, Err(Error::CeilingInUse(named)) if named == [StandingGrant::Platform(staff)]));

    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    refused(access::platform_can(&tx, user, SUPPORT).await, ROLE_LIMITS);
    assert!(!access::can(&tx, w.tenant, w.acme.owner, SUPPORT, Record::default()).await.unwrap());
    tx.commit().await.unwrap();

    access::revoke_platform_profile(w.db(), user).await.unwrap();
    assert!(!access::platform_can(w.db(), user, SUPPORT).await.unwrap());
    access::grant_platform_profile(w.db(), user, staff).await.unwrap();
    access::disallow_on_platform(w.db(), staff, SUPPORT).await.unwrap();
    assert!(!access::platform_can(w.db(), user, SUPPORT).await.unwrap());
}
