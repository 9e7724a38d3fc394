use lastro::entity::banking::bank_assignments;
use lastro::entity::declare::{Domain, Schema};
use lastro::entity::tenancy::{memberships, teams, tenants};
use lastro::sea_orm::{ActiveModelTrait, ConnectionTrait, DbErr, EntityTrait, Set, TransactionTrait};
use lastro::{Error, ROLE_LIMITS, RuleKind, banking};

use crate::world::{World, refused, violation};

async fn run(w: &World, sql: &str) -> lastro::Result<()> {
    w.db().execute_unprepared(sql).await?;
    Ok(())
}

#[tokio::test]
async fn an_applications_own_query_decodes_to_the_rule_its_kind_table_columns_and_sentence() {
    let w = World::new().await;
    let team =
        |name: &str| teams::ActiveModel { tenant_id: Set(w.tenant), name: Set(name.into()), ..Default::default() };
    team("Sales").insert(w.db()).await.unwrap();

    let twice = violation(team("Sales").insert(w.db()).await.map_err(Error::from));
    assert!(matches!(twice.rule(), Some(teams::NAME_KEY)));
    assert_eq!((twice.kind(), twice.table()), (RuleKind::Unique, "teams"));
    assert_eq!(twice.columns(), ["tenant_id", "name"]);
    assert_eq!(twice.sentence(), "a name belongs to one team of a tenant");

    let blank = violation(team(" ").insert(w.db()).await.map_err(Error::from));
    assert!(blank.kind() == RuleKind::Check && blank.is_about(teams::Column::Name));
    assert!(!blank.is_about(tenants::Column::Name));
    let missing = violation(run(&w, "INSERT INTO lastro.teams (name) VALUES ('x')").await);
    assert!(missing.kind() == RuleKind::NotNull && missing.is_about(teams::Column::TenantId));
}

#[tokio::test]
async fn a_triggers_refusal_looks_like_a_constraints_at_a_statement_and_at_commit() {
    let w = World::new().await;
    let moved = format!("UPDATE lastro.memberships SET user_id = {} WHERE id = {}", w.account().await, w.acme.owner);
    let frozen = violation(run(&w, &moved).await);
    assert!(frozen.kind() == RuleKind::Trigger && frozen.is_about(memberships::Column::UserId));

    let at_commit = w.db().transaction::<_, _, DbErr>(|tx| {
        Box::pin(async move { tx.execute_unprepared("UPDATE lastro.memberships SET is_owner = false").await })
    });
    refused(at_commit.await.map_err(Error::from), tenants::HAS_OWNER);
}

#[tokio::test]
async fn an_index_and_its_exclude_give_one_answer() {
    let w = World::new().await;
    let (login, broker) = (w.bank_login().await, w.broker().await);
    banking::assign(w.db(), w.tenant, login, broker).await.unwrap();
    let mut answers = Vec::new();
    for ends in ["NULL", "now() + interval '1 day'"] {
        let overlap = format!(
            "INSERT INTO lastro.bank_assignments (tenant_id, bank_user_id, broker_id, ends_at)
             VALUES ({}, {login}, {broker}, {ends})",
            w.tenant
        );
        answers.push(violation(run(&w, &overlap).await));
    }
    assert!(answers[0].is(bank_assignments::ONE_OPEN_KEY) && answers[0] == answers[1]);
}

#[tokio::test]
async fn forbidden_retry_invalid_corrupt_and_driver_faults_are_distinct() {
    let w = World::new().await;
    refused(run(&w, "TRUNCATE lastro.teams CASCADE").await, ROLE_LIMITS);
    for condition in ["serialization_failure", "deadlock_detected"] {
        assert!(matches!(run(&w, &format!("DO $$ BEGIN RAISE {condition}; END $$")).await, Err(Error::Retry)));
    }
    assert!(matches!(run(&w, "SELECT 'x'::bigint").await, Err(Error::Invalid { .. })));
    let fault = run(&w, "SELECT FROM nowhere").await.unwrap_err();
    assert!(matches!(&fault, Error::Driver(fault) if fault.sqlstate() == Some("42P01")));
    assert!(fault.to_string().contains("nowhere") && !fault.is_refusal());

    let damage =
        "ALTER TABLE lastro.tenants DROP CONSTRAINT tenants_status_check; UPDATE lastro.tenants SET status = 'odd'";
    w.database.owner().execute_unprepared(damage).await.unwrap();
    assert!(matches!(tenants::Entity::find().all(w.db()).await.map_err(Error::from), Err(Error::Corrupt(_))));
}

mod notes {
    use lastro::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
    #[sea_orm(table_name = "notes")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub stars: i32,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    rule!(FEW_STARS = "notes_stars_check", "a note has at most five stars");

    impl Table for Entity {
        fn rules(t: &mut Rules<Self>) {
            t.check(FEW_STARS, Column::Stars.lte(5));
        }
    }

    active_model_behavior!();
}

#[tokio::test]
async fn an_applications_own_rule_gains_its_sentence_once_registered() {
    let w = World::new().await;
    let schema = Schema::on(lastro::entity::schema(), [Domain::new("notes", "Notes.").table(notes::Entity)]).unwrap();
    let create = schema.domains[0].tables[0].create_statements().concat();
    w.database.owner().execute_unprepared(&create).await.unwrap();
    let insert = async || {
        let note = notes::ActiveModel { stars: Set(6), ..Default::default() };
        violation(note.insert(w.database.owner()).await.map_err(Error::from))
    };

    let unknown = insert().await;
    assert!(unknown.is(notes::FEW_STARS) && unknown.rule().is_none());
    lastro::register(&schema);
    let known = insert().await;
    assert!(known.rule() == Some(notes::FEW_STARS) && known.is_about(notes::Column::Stars));
}
