//! Where `verify` must stay quiet, and what it says beyond single objects.

use std::process::{Command, Stdio};

use lastro_migration::census::census;
use lastro_migration::lint::{Options, lint};
use lastro_migration::local::Server;
use lastro_migration::testing::TestDatabase;
use lastro_migration::verify::{Problem, Report, verify, verify_data};
use lastro_migration::{History, connect, roles};
use sea_orm::TransactionTrait;

use crate::project::{Project, TENANT, assert_holds, run, value};

async fn report(db: &TestDatabase) -> Report {
    verify(db.service(), &History::lastro()).await.unwrap()
}

fn objects(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.object.as_str()).collect()
}

/// The owner runs the printed repairs.
async fn mend(db: &TestDatabase) {
    run(db.owner(), &report(db).await.repair()).await;
    assert_eq!(report(db).await.findings, []);
}

#[tokio::test]
async fn a_finding_shows_what_was_expected_and_found_and_the_repair() {
    let db = TestDatabase::new().await;
    run(db.owner(), "ALTER TABLE lastro.users ALTER name DROP NOT NULL").await;
    assert_eq!(
        report(&db).await.to_string(),
        "changed: column name of lastro.users\n  expected: text NOT NULL\n  found:    text\n  repair:\n\
         ALTER TABLE lastro.users ALTER COLUMN name SET NOT NULL;\n\n1 finding\n"
    );
}

#[tokio::test]
async fn disabling_all_triggers_of_a_table_shows_its_foreign_keys_and_the_owner_can_mend_them() {
    let db = TestDatabase::new().await;
    run(db.superuser(), "ALTER TABLE lastro.teams DISABLE TRIGGER ALL").await;
    let found = report(&db).await;
    assert!(found.findings.iter().all(|finding| finding.problem == Problem::Weakened), "{found}");
    assert_holds(
        &objects(&found).join("\n"),
        &[
            "foreign key teams_tenant_fkey of lastro.teams",
            "foreign key membership_teams_team_fkey of lastro.membership_teams",
            "trigger teams_frozen_tenant_check of lastro.teams",
        ],
    );
    mend(&db).await;
}

#[tokio::test]
async fn repairs_keep_the_rows_and_a_restored_identity_goes_on_after_them() {
    let db = TestDatabase::new().await;
    run(
        db.owner(),
        "INSERT INTO lastro.users (name, email) VALUES ('Ana', 'ANA@example.test');
        ALTER TABLE lastro.users ALTER id DROP IDENTITY, ALTER folded_email DROP EXPRESSION;
        UPDATE lastro.users SET folded_email = 'other@example.test'",
    )
    .await;
    mend(&db).await;
    run(db.service(), "INSERT INTO lastro.users (name) VALUES ('Bo')").await;
    let rows = "SELECT string_agg(concat_ws(' ', id, folded_email), ', ' ORDER BY id) FROM lastro.users";
    assert_eq!(value(db.service(), rows).await, "1 ana@example.test, 2");
}

#[tokio::test]
async fn replica_mode_as_a_default_an_overload_and_a_function_in_the_services_hands_are_named() {
    let db = TestDatabase::new().await;
    let (name, service) = (db.name(), value(db.service(), "current_user").await);
    run(
        db.superuser(),
        &format!(
            "ALTER DATABASE {name} SET session_replication_role = replica;
        CREATE FUNCTION lastro.violate(text, name, name) RETURNS void LANGUAGE sql AS '';
        ALTER FUNCTION lastro.refuse() OWNER TO {service}"
        ),
    )
    .await;
    let found = report(&db).await;
    let setting = format!("session_replication_role of database {name}");
    assert_eq!(objects(&found), ["function lastro.violate(text,name,name)", "owner of lastro.refuse()", &setting]);
    run(db.superuser(), &found.repair()).await;
    assert_eq!(report(&db).await.findings, []);
}

#[tokio::test]
async fn other_tables_and_harmless_additions_raise_no_alarm_and_other_tables_are_not_locked() {
    let db = TestDatabase::new().await;
    run(
        db.owner(),
        "CREATE TABLE public.users (id int CHECK (id > 0), owner bigint REFERENCES lastro.users ON DELETE CASCADE);
        CREATE TABLE lastro.notes (body text NOT NULL DEFAULT '' CHECK (body <> 'x'));
        CREATE FUNCTION public.refuse() RETURNS int RETURN 1;
        CREATE VIEW public.names AS SELECT name FROM lastro.users;
        CREATE INDEX ON lastro.users (name);
        ALTER TABLE lastro.users ADD nickname text, SET (fillfactor = 70, autovacuum_enabled = off)",
    )
    .await;
    let holder = db.owner().begin().await.unwrap();
    run(&holder, "LOCK public.users, lastro.notes").await;
    assert_eq!(verify_data(db.service(), &History::lastro()).await.unwrap().findings, []);
}

#[tokio::test]
async fn a_database_that_lacks_steps_is_told_to_migrate_and_not_listed_object_by_object() {
    let db = TestDatabase::empty().await;
    for applied in [0, 3] {
        let found = verify(db.owner(), &History::lastro()).await.unwrap();
        assert_eq!(found.findings.len(), History::lastro().steps().unwrap().len() - applied, "{found}");
        assert!(found.findings.iter().all(|finding| finding.found == "pending"), "{found}");
        History::lastro().up_by(db.owner(), Some(3)).await.unwrap();
    }
}

#[tokio::test]
async fn a_step_of_a_newer_program_is_a_note_and_no_finding() {
    let project = Project::by_hand("CREATE TABLE notes (body text)").await;
    let older = project.history();
    project.write("migration/steps/0002_later/up.sql", "ALTER TABLE notes ADD title text");
    let found = verify(project.migrated().await.service(), &older).await.unwrap();
    assert_eq!(found.findings, []);
    assert_holds(&found.notes.join("\n"), &["step 0002_later of shop is newer"]);
}

#[tokio::test]
async fn a_dump_and_restore_raises_no_alarm_even_for_definitions_that_it_rewrites() {
    let project = Project::by_hand(
        "CREATE TABLE notes (
             kind varchar(9) CHECK (kind IN ('a', 'b')) CHECK (kind NOT IN ('c', 'd')),
             size int CHECK (size BETWEEN 1 AND 9 AND size <> 5),
             body text DEFAULT E'a\\r\\nb' CHECK (body !~ E'[\\r\\u200f]'),
             due timestamptz DEFAULT '2030-01-01 10:00-03');
         CREATE INDEX ON notes (size) WHERE kind IN ('a', 'b') AND size BETWEEN 2 AND 3;
         CREATE TRIGGER changed AFTER UPDATE ON notes FOR EACH ROW
             WHEN ((OLD.kind, OLD.size, OLD.body) IS DISTINCT FROM (NEW.kind, NEW.size, NEW.body))
             EXECUTE FUNCTION lastro.refuse('changed');",
    )
    .await;
    let (source, copy) = (project.migrated().await, TestDatabase::empty().await);
    run(source.service(), &format!("{TENANT}; INSERT INTO notes (kind, size, body) VALUES ('a', 1, '')")).await;
    let programs = source.programs().await.unwrap();
    let mut dump =
        Command::new(programs.path("pg_dump")).arg(source.superuser_url()).stdout(Stdio::piped()).spawn().unwrap();
    let mut restore = Command::new(programs.path("psql"));
    restore.args(["-Xq", "-v", "ON_ERROR_STOP=1", copy.superuser_url()]).stdin(dump.stdout.take().unwrap());
    let restored = restore.output().unwrap();
    assert!(restored.status.success() && dump.wait().unwrap().success(), "{restored:?}");
    roles::repair(copy.superuser()).await.unwrap();
    assert_eq!(verify_data(copy.owner(), &project.history()).await.unwrap().findings, []);
}

#[tokio::test]
async fn it_runs_on_a_standby_as_the_service_role() {
    let server = Server::temporary().await.unwrap();
    let owner = connect(&server.create_database("shop").await.unwrap()).await.unwrap();
    History::lastro().up(&owner).await.unwrap();
    let service = roles::review(&owner).await.unwrap().roles.service;
    run(&owner, &format!("ALTER ROLE {service} LOGIN; DROP INDEX lastro.memberships_live_key")).await;
    owner.close().await.unwrap();
    server.stop().await.unwrap();
    std::fs::write(server.data_folder().join("standby.signal"), "").unwrap();
    server.start().await.unwrap();

    let standby = connect(&server.url(&service, "shop")).await.unwrap();
    assert_eq!(value(&standby, "pg_is_in_recovery()").await, "true");
    let found = verify_data(&standby, &History::lastro()).await.unwrap();
    assert_eq!(objects(&found), ["index memberships_live_key of lastro.memberships"]);
}

#[tokio::test]
async fn the_checks_can_run_in_a_spawned_task_as_a_health_check_does() {
    let db = TestDatabase::new().await;
    let pool = db.service().clone();
    let checks = tokio::spawn(async move {
        let history = History::lastro();
        census(&pool, &history).await.unwrap().tables > 0
            && lint(&pool, &Options::default()).await.unwrap().is_clean()
            && verify_data(&pool, &history).await.unwrap().is_clean()
    });
    assert!(checks.await.unwrap());
}

#[tokio::test]
async fn the_repair_of_a_missing_column_warns_that_it_may_only_have_been_renamed() {
    let db = TestDatabase::new().await;
    run(db.owner(), "ALTER TABLE lastro.teams RENAME name TO title").await;
    assert_holds(
        &report(&db).await.repair(),
        &["rename it back and verify again.\nALTER TABLE lastro.teams ADD COLUMN name"],
    );
}
