//! A database that cannot hold the schema is told what to do, and left as it was.

use lastro::migration::{Error, History, connect};
use lastro::testing::{Server, TestDatabase};
use sea_orm::DatabaseConnection;

use crate::fixtures::*;

async fn assert_refused_untouched(db: &DatabaseConnection, expected: &str) -> Error {
    let error = History::lastro().up(db).await.unwrap_err();
    assert_says(&error, expected);
    assert_eq!(count(db, "pg_namespace WHERE nspname = 'lastro'").await, 0);
    assert_eq!(count(db, "pg_extension WHERE extname = 'btree_gist'").await, 0);
    assert_eq!(count(db, "pg_roles WHERE starts_with(rolname, current_database() || '_')").await, 0);
    error
}

#[tokio::test]
async fn a_database_that_is_not_utf8_is_refused() {
    let server = Server::temporary().await.unwrap();
    let admin = connect(&server.superuser_url("postgres")).await.unwrap();
    run(&admin, "CREATE DATABASE old ENCODING 'LATIN1' TEMPLATE template0").await;
    let db = connect(&server.superuser_url("old")).await.unwrap();
    assert_refused_untouched(&db, "encoded in LATIN1, and Lastro needs UTF8; make one with").await;
}

#[tokio::test]
async fn a_login_that_may_not_create_is_given_the_statement_that_lets_it() {
    let db = TestDatabase::empty().await;
    run(db.superuser(), &format!("ALTER DATABASE {} OWNER TO CURRENT_USER", db.name())).await;
    let message = assert_refused_untouched(db.owner(), "may not create a schema").await.to_string();
    run(db.superuser(), message.split_once("run: ").unwrap().1).await;
    History::lastro().up(db.owner()).await.unwrap();
}

#[tokio::test]
async fn a_read_only_database_is_refused() {
    let db = TestDatabase::empty().await;
    run(db.superuser(), &format!("ALTER DATABASE {} SET default_transaction_read_only = on", db.name())).await;
    assert_refused_untouched(db.owner(), "connect to the primary").await;
}

#[tokio::test]
async fn an_extension_that_cannot_be_made_is_named_with_its_package() {
    let db = TestDatabase::empty().await;
    let forbid = "
        CREATE FUNCTION forbid() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
            RAISE 'not on the list of allowed extensions';
        END $$;
        CREATE EVENT TRIGGER forbid ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION forbid()";
    run(db.superuser(), forbid).await;
    let error = assert_refused_untouched(db.owner(), "btree_gist (not on the list").await;
    assert_says(error, "contrib package");
}

#[tokio::test]
async fn a_database_without_a_public_schema_is_migrated() {
    let db = TestDatabase::empty().await;
    run(db.owner(), "DROP SCHEMA public").await;
    assert_eq!(names(&History::lastro().up(db.owner()).await.unwrap().applied), backbone_steps());
}

#[tokio::test]
async fn the_service_role_may_find_nothing_to_do_but_is_sent_to_the_owner_for_a_step() {
    let db = TestDatabase::new().await;
    assert!(History::lastro().up(db.service()).await.unwrap().applied.is_empty());
    assert_says(notes(&[]).up(db.service()).await.unwrap_err(), "migrate as their owner, lastro_owner");
}

#[tokio::test]
async fn an_owner_without_createrole_migrates_once_an_administrator_has_run_what_roles_prints() {
    let server = Server::temporary().await.unwrap();
    let admin = connect(&server.superuser_url("postgres")).await.unwrap();
    // An owner of this name has Lastro's schema first on its default search path.
    run(&admin, "CREATE ROLE lastro LOGIN").await;
    run(&admin, "CREATE DATABASE shop OWNER lastro").await;
    let url = server.url("lastro", "shop");
    let db = connect(&url).await.unwrap();
    let error = assert_refused_untouched(&db, "have an administrator run").await;
    assert_says(error, "CREATE ROLE \"shop_service\"");

    let sql = succeed(&mut lastro(&["roles", "--print", "-u", &url])).await;
    run(&connect(&server.superuser_url("shop")).await.unwrap(), &sql).await;
    notes(&[]).up(&db).await.unwrap();
    assert!(exists(&db, "public.notes").await);
    run(&db, "BEGIN; SET LOCAL ROLE shop_tenant; SELECT FROM public.notes; COMMIT").await;
}
