//! The check that a service makes at start-up.

use lastro::migration::{History, connect};
use lastro::testing::{ServerOptions, TestDatabase};
use lastro::{Error, check_migrated};

use crate::fixtures::*;

#[tokio::test]
async fn the_check_asks_for_the_historys_last_step_until_it_is_applied() {
    let (db, steps) = (TestDatabase::empty().await, backbone_steps());
    for _ in &steps {
        let error = check_migrated(db.owner()).await.unwrap_err();
        assert!(matches!(error, Error::NotMigrated { step } if step == steps.last().unwrap()), "{error}");
        History::lastro().up_by(db.owner(), Some(1)).await.unwrap();
    }
    check_migrated(db.owner()).await.unwrap();
}

#[tokio::test]
async fn a_newer_database_passes_the_check() {
    let db = TestDatabase::new().await;
    run(db.owner(), "INSERT INTO lastro.migrations VALUES ('lastro', '9999_later', '', '[]')").await;
    check_migrated(db.service()).await.unwrap();
}

#[tokio::test]
async fn a_login_passes_once_it_is_in_the_service_role_and_in_two_statements() {
    let server = ServerOptions::default().setting("log_statement", "all").start().await.unwrap();
    let owner = connect(&server.create_database("shop").await.unwrap()).await.unwrap();
    History::lastro().up(&owner).await.unwrap();
    run(&owner, "CREATE ROLE web LOGIN").await;
    let web = connect(&server.url("web", "shop")).await.unwrap();
    assert!(matches!(check_migrated(&web).await, Err(Error::NoRole)));

    run(&owner, "GRANT shop_service TO web").await;
    let (statements, log) = statements_during(&server, check_migrated(&web)).await;
    assert_eq!(statements, 2, "{log}");

    run(&owner, "REVOKE shop_tenant FROM shop_service").await;
    assert!(matches!(check_migrated(&web).await, Err(Error::NoRole)));
}
