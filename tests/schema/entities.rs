//! Every entity inserts, loads and updates through stock SeaORM, with its relations.

use lastro::entity::{access::*, audit::*, banking::*, mail::*, tenancy::*};
use lastro::sea_orm::sea_query::{Expr, ExprTrait, Query};
use lastro::sea_orm::{
    ActiveModelBehavior, ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, DatabaseTransaction,
    EntityTrait, IntoActiveModel, Iterable, JoinType, LoaderTrait, ModelTrait, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, RelationTrait, TransactionTrait,
};
use lastro::uuid::Uuid;
use lastro::{Error, chrono::DateTime};

use crate::world::World;

/// Inserts a changed copy of the table's first row, then writes it back with every field set.
/// It gives the rule that refused the update, if one did.
async fn round_trip<E: EntityTrait>(
    tx: &DatabaseTransaction,
    copy: impl Fn(&mut E::ActiveModel),
    change: impl Fn(&mut E::ActiveModel),
) -> Option<&'static str>
where
    E::Model: IntoActiveModel<E::ActiveModel> + PartialEq,
    E::ActiveModel: ActiveModelBehavior + Send,
{
    let load = async || E::find().order_by_asc(E::Column::iter().next().unwrap()).all(tx).await.unwrap();
    let mut row = load().await.remove(0).into_active_model();
    copy(&mut row);
    let inserted = row.insert(tx).await.unwrap();
    assert!(load().await.contains(&inserted));

    // Each relation joins exactly the rows that have its whole key.
    for relation in E::Relation::iter() {
        let joined = E::find().join(JoinType::InnerJoin, relation.def()).into_query();
        let mut keyed = Query::select().expr(1).from(E::default().table_ref()).take();
        for column in relation.def().from_col {
            keyed.and_where(Expr::col(column).is_not_null());
        }
        let (joined, keyed) = (tx.query_all(&joined).await, tx.query_all(&keyed).await);
        assert_eq!(joined.unwrap().len(), keyed.unwrap().len(), "{relation:?}");
    }

    let mut row = inserted.clone().into_active_model().reset_all();
    change(&mut row);
    let savepoint = tx.begin().await.unwrap();
    match row.update(&savepoint).await {
        Ok(updated) => {
            savepoint.commit().await.unwrap();
            assert!(updated != inserted && load().await.contains(&updated));
            None
        }
        Err(error) => Some(Error::from(error).rule().expect("a rule refused it").name()),
    }
}

/// `table { what the copy changes } { what the update changes }`
macro_rules! round_trips {
    ($tx:ident: $($table:ident { $($field:ident: $value:expr),* } { $($changed:ident: $to:expr),* })*) => {
        [$((
            stringify!($table),
            Box::pin(round_trip::<$table::Entity>(
                &$tx,
                |row| { $(row.$field = Set($value);)* },
                |row| { $(row.$changed = Set($to);)* },
            )).await,
        )),*]
    };
}

#[tokio::test]
async fn every_entity_inserts_loads_joins_and_updates() {
    let world = World::new().await;
    let tx = world.service.begin().await.unwrap();
    let (key, later) = (Uuid::new_v4(), DateTime::from_timestamp(4_000_000_000, 0));
    let text = |text: &str| text.to_owned();
    // The first new row of each table has the id 1000.
    let outcomes = round_trips! { tx:
        users { email: Some(text("New@example.test")) } { email: None }
        tenants { slug: text("new") } { status: TenantStatus::Suspended }
        guards { subject_id: 500 } { turns: 99 }
        memberships { user_id: UserId(6) } { removed_at: later }
        teams { name: text("New") } { name: text("Renamed") }
        membership_teams { team_id: TeamId(12) } { ends_at: later }
        brokers { name: text("New") } { name: text("Renamed") }
        membership_brokers { broker_id: BrokerId(12), access_profile_id: AccessProfileId(13) } { ends_at: later }
        user_logins { value: text("New@example.test") } { kind: LoginKind::Username }
        permissions { code: text("new") } { description: text("Changed") }
        permission_allowances { permission_id: PermissionId(3) } { reach: Reach::Tenant }
        access_profiles { name: text("New") } { name: text("Renamed") }
        access_profile_permissions { access_profile_id: AccessProfileId(14) } { reach: Reach::Team }
        platform_profiles { name: text("New") } { name: text("Renamed") }
        platform_profile_permissions { platform_profile_id: PlatformProfileId(2) } { platform_profile_id: PlatformProfileId(1000) }
        platform_grants { user_id: UserId(6) } { revoked_at: later }
        banks { code: text("new") } { name: text("Renamed") }
        bank_users { username: text("new") } { bank_id: BankId(2) }
        bank_assignments { bank_user_id: BankUserId(12) } { ends_at: later }
        credentials { kind: text("pin") } { bank_user_id: BankUserId(12) }
        credential_versions { credential_id: CredentialId(1000) } { sealed_secret: Sealed(vec![0, 1]) }
        events { event_key: key, caused_by_execution_id: Some(TaskExecutionId(11)) } { name: text("changed") }
        task_executions { task_key: key } { status: ExecutionStatus::Succeeded, finished_at: later }
        campuses { name: text("New") } { name: text("Renamed") }
        affiliations { r#type: text("student") } { deactivated_at: later }
        notifications { r#type: text("new") } { read_at: later }
        email_messages { delivery_key: key } { subject: text("Changed") }
        email_delivery_attempts { delivery_key: key, email_message_id: Some(EmailMessageId(1000)) } { status: AttemptStatus::Sent, sent_at: later }
        email_outbox { attempt_id: EmailAttemptId(13) } { claim: Some(key) }
    };
    tx.commit().await.unwrap();

    let tables = lastro::entity::schema().tables().map(|table| table.name.table.as_str());
    assert_eq!(outcomes.map(|(table, _)| table)[..], Vec::from_iter(tables));
    let refusals = Vec::from_iter(outcomes.iter().filter_map(|(_, rule)| *rule));
    assert_eq!(refusals, ["events_permanent_check", "email_messages_permanent_check"]);
}

#[tokio::test]
async fn related_rows_load_both_ways_over_composite_keys() {
    let world = World::new().await;
    let db = &world.service;
    let member = memberships::Entity::find_by_id(MembershipId(12)).one(db).await.unwrap().unwrap();
    let profile = member.find_related(access_profiles::Entity).one(db).await.unwrap();
    assert_eq!(profile.unwrap().name, "Staff");
    let links = member.find_related(membership_teams::Entity).all(db).await.unwrap();
    assert_eq!(links.len(), 2);

    let tenant = member.find_related(tenants::Entity).one(db).await.unwrap().unwrap();
    let members = tenant.find_related(memberships::Entity).order_by_asc(memberships::Column::Id);
    let members = members.all(db).await.unwrap();
    let logins = members.load_many(user_logins::Entity, db).await.unwrap();
    assert_eq!(Vec::from_iter(logins.iter().map(Vec::len)), [0, 1, 1, 0]);

    let open = bank_assignments::Entity::find().filter(bank_assignments::Column::EndsAt.is_null());
    let held = open.order_by_id_asc().find_also_related(brokers::Entity).all(db).await.unwrap();
    let holders = held.into_iter().map(|(_, broker)| broker.unwrap().name);
    assert_eq!(Vec::from_iter(holders), ["North", "West"]);
}
