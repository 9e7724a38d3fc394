//! The roles of a database: what they may do, whose they are, and their repair.

use lastro::migration::roles::{self, Roles};
use lastro::migration::{History, connect};
use lastro::testing::{Server, TestDatabase};
use sea_orm::{DatabaseConnection, TransactionTrait};
use tokio::process::Command;

use crate::fixtures::*;

async fn roles_of(db: &DatabaseConnection) -> Roles {
    roles::review(db).await.unwrap().roles
}

/// Migrates a new database, with one note, and leaves no connection to it.
async fn deploy(server: &Server, database: &str) -> Roles {
    let db = connect(&server.create_database(database).await.unwrap()).await.unwrap();
    notes(&[]).up(&db).await.unwrap();
    run(&db, "INSERT INTO notes DEFAULT VALUES").await;
    let roles = roles_of(&db).await;
    db.close().await.unwrap();
    roles
}

async fn as_superuser(server: &Server, database: &str) -> DatabaseConnection {
    connect(&server.superuser_url(database)).await.unwrap()
}

#[tokio::test]
async fn the_service_reads_and_writes_rows_across_tenants_and_nothing_else() {
    let db = with_notes().await;
    run(db.service(), "INSERT INTO notes (tenant_id) VALUES (1), (2); UPDATE tags SET name = ''").await;
    assert_eq!(count(db.service(), "notes").await, 2);
    for sql in [
        "TRUNCATE notes",
        "CREATE TRIGGER mine AFTER INSERT ON notes EXECUTE FUNCTION noted()",
        "ALTER TABLE notes DISABLE TRIGGER noted",
        "CREATE TABLE lastro.mine ()",
        "DELETE FROM lastro.migrations",
        "UPDATE lastro.roles SET tenant = service",
        "SET ROLE lastro_owner",
    ] {
        assert_denied(db.service(), sql).await;
    }
}

#[tokio::test]
async fn the_tenant_role_has_what_its_policies_cover_whoever_takes_it() {
    let db = with_notes().await;
    run(db.service(), "INSERT INTO notes (tenant_id) VALUES (2)").await;
    let enter = format!("SET LOCAL ROLE {}", roles_of(db.service()).await.tenant);
    for pool in [db.service(), db.owner(), db.superuser()] {
        let transaction = pool.begin().await.unwrap();
        run(&transaction, &format!("{enter}; INSERT INTO notes DEFAULT VALUES; SELECT FROM lastro.banks")).await;
        assert_eq!(count(&transaction, "notes").await, 1);
        transaction.rollback().await.unwrap();
        for sql in ["TABLE tags", "TABLE lastro.migrations", "TABLE lastro.platform_grants", "DELETE FROM lastro.users"]
        {
            assert_denied(pool, &format!("{enter}; {sql}")).await;
        }
    }
}

#[tokio::test]
async fn each_kind_of_damage_is_seen_by_the_service_role_and_repaired_by_its_own_sql() {
    let db = TestDatabase::empty().await;
    notes(&[]).up(db.owner()).await.unwrap();
    db.allow_service_login().await.unwrap();
    let Roles { service, tenant } = roles_of(db.service()).await;
    for (damage, object) in [
        (format!("REVOKE DELETE ON notes FROM {service}"), "table public.notes"),
        (format!("GRANT TRIGGER, TRUNCATE ON lastro.users TO {service}"), "table lastro.users"),
        (format!("GRANT UPDATE (email) ON lastro.users TO {tenant}"), "table lastro.users"),
        (format!("REVOKE USAGE ON notes_id_seq FROM {tenant}"), "sequence public.notes_id_seq"),
        ("GRANT SELECT ON tags TO PUBLIC".into(), "grants to PUBLIC"),
        (format!("GRANT CREATE ON SCHEMA lastro TO {service}"), "schema lastro"),
        (format!("REVOKE USAGE ON SCHEMA lastro FROM {tenant}"), "schema lastro"),
        ("DROP POLICY lastro_service ON notes".into(), "policy lastro_service"),
        ("ALTER POLICY lastro_service ON notes TO PUBLIC".into(), "policy lastro_service"),
        ("ALTER POLICY lastro_service ON notes USING (id > 0)".into(), "policy lastro_service"),
        (format!("ALTER ROLE {tenant} BYPASSRLS"), "role"),
        (format!("GRANT pg_read_all_data TO {tenant}"), "role"),
        // From 16 on, whoever makes a role is a member of it, and membership cannot be mutual.
        (format!("REVOKE {service} FROM lastro_owner; GRANT lastro_owner TO {service}"), "role"),
        ("DELETE FROM lastro.roles".into(), "lastro.roles"),
    ] {
        run(db.superuser(), &damage).await;
        let drift = roles::drift(db.service()).await.unwrap();
        assert_eq!(drift.len(), 1, "{damage}: {drift:?}");
        assert_says(&drift[0].object, object);
        run(db.superuser(), &drift[0].repair).await;
        assert_eq!(roles::drift(db.service()).await.unwrap(), [], "{damage}");
    }
}

#[tokio::test]
async fn up_repairs_the_roles_even_with_no_step_pending() {
    let db = TestDatabase::empty().await;
    History::lastro().up(db.owner()).await.unwrap();
    let Roles { service, tenant } = roles_of(db.owner()).await;
    run(db.owner(), &format!("REVOKE {tenant} FROM {service}; REVOKE ALL ON lastro.teams FROM {service}")).await;
    assert_eq!(roles::drift(db.owner()).await.unwrap().len(), 2);
    History::lastro().up(db.owner()).await.unwrap();
    assert_eq!(roles::drift(db.owner()).await.unwrap(), []);
}

#[tokio::test]
async fn a_repair_that_the_server_only_warns_about_is_not_taken_for_done() {
    let db = with_notes().await;
    run(db.owner(), "GRANT SELECT ON tags TO PUBLIC").await;
    assert_says(roles::repair(db.service()).await.unwrap_err(), "REVOKE SELECT ON TABLE public.tags FROM PUBLIC");
}

#[tokio::test]
async fn the_printed_script_is_whole_and_can_be_run_again() {
    let db = TestDatabase::empty().await;
    notes(&[]).up(db.owner()).await.unwrap();
    run(db.owner(), "GRANT SELECT ON tags TO PUBLIC").await;
    let script = roles::script(db.owner()).await.unwrap();
    for part in ["CREATE ROLE", "ON TABLE lastro.teams", "CREATE POLICY lastro_service ON public.notes"] {
        assert_says(&script, part);
    }
    run(db.superuser(), &script.repeat(2)).await;
    assert_eq!(roles::drift(db.owner()).await.unwrap(), []);
}

#[tokio::test]
async fn a_renamed_database_keeps_its_roles_and_its_successor_gets_others() {
    let server = Server::temporary().await.unwrap();
    let original = deploy(&server, "shop").await;
    assert_eq!((&*original.service, &*original.tenant), ("shop_service", "shop_tenant"));
    run(&as_superuser(&server, "postgres").await, "ALTER DATABASE shop RENAME TO archive").await;
    assert_eq!(deploy(&server, "shop").await.service, "shop_2_service");

    let archive = as_superuser(&server, "archive").await;
    let review = roles::review(&archive).await.unwrap();
    assert_eq!((review.roles, review.drift), (original, vec![]));
    run(&archive, "CREATE ROLE web LOGIN IN ROLE shop_service").await;
    assert_eq!(count(&connect(&server.url("web", "archive")).await.unwrap(), "notes").await, 1);
    let elsewhere = connect(&server.url("web", "shop")).await.unwrap();
    for table in ["notes", "lastro.users"] {
        assert_denied(&elsewhere, &format!("TABLE {table}")).await;
    }
}

#[tokio::test]
async fn a_copy_gets_roles_of_its_own_and_shuts_out_the_originals() {
    let server = Server::temporary().await.unwrap();
    let original = deploy(&server, "shop").await;
    run(&as_superuser(&server, "postgres").await, "CREATE DATABASE staging TEMPLATE shop OWNER lastro_owner").await;
    let copy = connect(&server.url("lastro_owner", "staging")).await.unwrap();
    assert_eq!(roles::repair(&copy).await.unwrap().roles.service, "staging_service");

    let admin = as_superuser(&server, "staging").await;
    run(&admin, "SET LOCAL ROLE staging_service; DELETE FROM notes").await;
    let mentions = "pg_shdepend WHERE refobjid IN ('shop_service'::regrole, 'shop_tenant'::regrole)
        AND dbid = (SELECT oid FROM pg_database WHERE datname = 'staging')";
    assert_eq!(count(&admin, mentions).await, 0);
    let review = roles::review(&as_superuser(&server, "shop").await).await.unwrap();
    assert_eq!((review.roles, review.drift), (original, vec![]));
}

#[tokio::test]
async fn any_database_name_gives_roles_of_its_own_and_a_strangers_login_is_never_adopted() {
    let server = Server::temporary().await.unwrap();
    run(&as_superuser(&server, "postgres").await, "CREATE ROLE taken_service LOGIN").await;
    let (long, longer) = ("é".repeat(31), "é".repeat(31) + "x");
    let mut services = std::collections::BTreeSet::new();
    for name in ["My \"shop\"; it's $$ \\", "pg_shop", "pg", "taken", &long, &longer] {
        let db = connect(&server.create_database(name).await.unwrap()).await.unwrap();
        History::new("lastro", NOTES).up(&db).await.unwrap();
        assert_eq!(roles::drift(&db).await.unwrap(), [], "{name}");
        assert!(services.insert(roles_of(&db).await.service), "{name}");
    }
    assert!(services.contains("taken_2_service"), "{services:?}");
}

#[tokio::test]
async fn roles_mends_a_restore_into_a_new_cluster_whether_it_runs_before_or_after() {
    let (old, new) = tokio::try_join!(Server::temporary(), Server::temporary()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("dump");
    for (database, roles_first) in [("before", true), ("after", false)] {
        let original = deploy(&old, database).await;
        let mut pg_dump = Command::new(old.programs().path("pg_dump"));
        succeed(pg_dump.args(["-Fc", &old.superuser_url(database), "-f"]).arg(&dump)).await;

        let url = new.create_database(database).await.unwrap();
        if roles_first {
            succeed(&mut lastro(&["roles", "-u", &url])).await;
        }
        let mut pg_restore = Command::new(new.programs().path("pg_restore"));
        let restored = finish(pg_restore.args(["-d", &url]).arg(&dump)).await;
        assert_eq!(restored.status == 0, roles_first, "{}", restored.err);
        succeed(&mut lastro(&["roles", "-u", &url])).await;

        let transaction = as_superuser(&new, database).await.begin().await.unwrap();
        run(&transaction, &format!("SET LOCAL ROLE {}", original.service)).await;
        assert_eq!(count(&transaction, "notes").await, 1);
        assert_eq!(roles::drift(&transaction).await.unwrap(), []);
    }
}
