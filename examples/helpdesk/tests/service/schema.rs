//! The helpdesk's steps.

use entity::tickets::{self, Priority};
use helpdesk::demo;
use lastro::migration::generate::{Request, generate};
use lastro::migration::{Consent, lint, verify};
use lastro::sea_orm::{ConnectionTrait, EntityTrait};
use lastro::testing::TestDatabase;

use crate::world::World;

#[tokio::test]
async fn the_steps_are_what_the_entities_declare() {
    let scratch = TestDatabase::empty().await;
    let history = migration::history();
    let report = generate(&history, entity::schema(), Request::Check, scratch.owner());
    let report = report.await.unwrap();
    assert!(report.is_clean(), "{report}");
}

#[tokio::test]
async fn a_filled_database_keeps_every_rule_and_convention() {
    let world = World::filled().await;
    let report = verify::verify_data(world.db(), &migration::history()).await.unwrap();
    assert!(report.is_clean(), "{report}");
    let report = lint::lint(world.db(), &lint::Options::default()).await.unwrap();
    assert!(report.is_clean(), "{report}");
}

#[tokio::test]
async fn the_second_step_gives_older_tickets_the_normal_priority() {
    let history = migration::history();
    let database = TestDatabase::with(&history).await;
    let school = demo::found(database.service()).await.unwrap().aurora;
    history.down(database.owner(), 1, &Consent::none()).await.unwrap();
    let insert = format!(
        "INSERT INTO tickets (tenant_id, author_id, team_id, subject) VALUES ({}, {}, {}, 'Old')",
        school.tenant, school.teacher.acting.member, school.it,
    );
    database.service().execute_unprepared(&insert).await.unwrap();

    history.up(database.owner()).await.unwrap();

    let ticket = tickets::Entity::find().one(database.service()).await.unwrap().unwrap();
    assert_eq!((&*ticket.subject, ticket.priority), ("Old", Priority::Normal));
}
