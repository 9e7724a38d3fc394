//! The permission question, in its three forms.

use lastro::Db;
use lastro::access::{self, Record, RecordColumns};
use sea_orm::{ConnectionTrait, DbBackend, EntityTrait, QueryFilter, QueryOrder, QueryTrait, Statement};

use super::run::Run;

/// A table of the application's, which the query below makes up.
mod records {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "records")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i32,
        pub tenant: i64,
        pub owner: Option<i64>,
        pub team: Option<i64>,
        pub broker: Option<i64>,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}

pub async fn ask(run: &mut Run, db: &dyn Db) {
    use records::Column;
    let (tenant, member, code) = (run.tenant, run.member(), run.permission());
    let columns = RecordColumns {
        tenant: Column::Tenant,
        owner: Some(Column::Owner).filter(|_| !run.odds(6)),
        team: Some(Column::Team).filter(|_| !run.odds(6)),
        broker: Some(Column::Broker).filter(|_| !run.odds(6)),
    };
    let grants = run.judge("grants_of", access::grants_of(db, tenant, member).await, &[]).unwrap();
    assert_eq!(grants.is_owner(), !run.here().suspended && run.here().owners().contains(&member));

    let (mut rows, mut allowed) = (Vec::new(), Vec::new());
    for id in 0..6 {
        let (other, team, broker) = (run.member(), run.id(|t| &t.teams), run.id(|t| &t.brokers));
        let record = Record {
            owner: columns.owner.and(run.one(&[None, Some(other), Some(member)])),
            team: columns.team.and(run.one(&[None, Some(team), Some(team)])),
            broker: columns.broker.and(run.one(&[None, Some(broker), Some(broker)])),
        };
        let expected = run.here().can(member, code, record);
        run.agree("can", access::can(db, tenant, member, code, record).await, expected);
        assert_eq!(grants.can(code, record), expected, "in memory, {record:?}");
        run.reach_case("can", "a yes through the member's own profile", expected && record.broker.is_none());
        let only_linked = expected && !run.here().can(member, code, Record { broker: None, ..record });
        run.reach_case("can", "a yes through a broker", only_linked);
        let only_in_team = expected && !run.here().can(member, code, Record { team: None, ..record });
        run.reach_case("can", "a yes through a team", only_in_team);

        let ids = [record.owner.map(i64::from), record.team.map(i64::from), record.broker.map(i64::from)];
        let ids = ids.map(|id| id.map_or("NULL::bigint".to_owned(), |id| id.to_string())).join(", ");
        rows.push(format!("({id}, {tenant}, {ids}), (-1, {tenant} + 1, {ids})"));
        allowed.extend(expected.then_some(id));
    }

    let query = records::Entity::find().filter(grants.filter(code, columns)).order_by_asc(Column::Id);
    let query = query.build(DbBackend::Postgres);
    let query = format!("WITH records (id, tenant, owner, team, broker) AS (VALUES {}) {query}", rows.join(", "));
    let found = run.pool.query_all_raw(Statement::from_string(DbBackend::Postgres, &query)).await.unwrap();
    let found: Vec<i32> = found.iter().map(|row| row.try_get_by_index(0).unwrap()).collect();
    assert_eq!(found, allowed, "{query}");
}
