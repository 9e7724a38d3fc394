//! `verify --data` finds rows that were written while a guard was off.

use lastro_migration::History;
use lastro_migration::testing::TestDatabase;
use lastro_migration::verify::{Finding, Problem, verify, verify_data};

use crate::project::{Project, TENANT, run, value};

async fn broken(db: &TestDatabase, history: &History) -> Vec<Finding> {
    let report = verify_data(db.service(), history).await.unwrap();
    assert!(!format!("{report} {report:?}").contains("marker"), "{report}");
    report.findings.into_iter().filter(|finding| finding.problem == Problem::Broken).collect()
}

fn counts(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|finding| format!("{}: {}", finding.object, finding.found)).collect()
}

#[tokio::test]
async fn rows_written_in_replica_mode_are_found_though_every_guard_is_in_place() {
    let (db, history) = (TestDatabase::new().await, History::lastro());
    run(
        db.superuser(),
        &format!(
            "SET LOCAL session_replication_role = replica; {TENANT};
        INSERT INTO lastro.tenants (slug, name) VALUES ('marker', 'marker');
        INSERT INTO lastro.teams (tenant_id, name) VALUES (1, 'fine'), (8, 'marker'), (9, 'marker')"
        ),
    )
    .await;
    assert!(verify(db.service(), &history).await.unwrap().is_clean());
    let findings = broken(&db, &history).await;
    assert_eq!(
        counts(&findings),
        [
            "foreign key teams_tenant_fkey of lastro.teams: 2 breaches",
            "rule tenants_owner_check of lastro.tenants: 1 breach",
        ]
    );
    let listing: Vec<_> = findings[0].repair.lines().skip(1).map(|line| line.trim_matches(['-', ';'])).collect();
    let listed = format!("SELECT array_agg(id ORDER BY id) FROM ({}) listed", listing.join(" "));
    assert_eq!(value(db.service(), &listed).await, "{2,3}");
}

const STAYS: &str = "
    CREATE TABLE stays (
        room int NOT NULL, guest text CONSTRAINT named CHECK (length(guest) < 3), starts int, ends int,
        CONSTRAINT one_guest UNIQUE (guest),
        CONSTRAINT one_start UNIQUE NULLS NOT DISTINCT (room, starts),
        CONSTRAINT no_overlap EXCLUDE USING gist (room WITH =, int4range(starts, ends) WITH &&) WHERE (room > 0));
    CREATE UNIQUE INDEX one_open ON stays (abs(room) DESC) WHERE ends IS NULL;";

const UNGUARDED: &str = "DROP INDEX one_open; ALTER TABLE stays ALTER room DROP NOT NULL,
    DROP CONSTRAINT named, DROP CONSTRAINT one_guest, DROP CONSTRAINT one_start, DROP CONSTRAINT no_overlap";

#[tokio::test]
async fn rows_that_break_a_dropped_rule_are_found_and_rows_that_keep_it_are_not() {
    let project = Project::by_hand(STAYS).await;
    let (db, history) = (project.migrated().await, project.history());
    run(db.owner(), "INSERT INTO stays VALUES (1, NULL, 1, 2), (1, NULL, 2, NULL), (0, 'a', 1, 5), (0, 'b', 2, 6)")
        .await;
    run(db.owner(), UNGUARDED).await;
    assert_eq!(broken(&db, &history).await, []);

    run(
        db.owner(),
        "INSERT INTO stays VALUES
        (NULL, 'marker', 1, 2), (1, 'a', 3, 4), (-1, 'c', 1, NULL), (0, 'd', NULL, 1), (0, 'e', NULL, 2)",
    )
    .await;
    let rules = [
        "column room",
        "check named",
        "unique one_guest",
        "unique one_start",
        "index one_open",
        "exclusion no_overlap",
    ];
    assert_eq!(counts(&broken(&db, &history).await), rules.map(|rule| format!("{rule} of public.stays: 1 breach")));
}

#[tokio::test]
async fn rows_on_which_a_rule_cannot_be_evaluated_are_a_finding_and_the_search_goes_on() {
    let project = Project::by_hand(STAYS).await;
    let db = project.migrated().await;
    run(db.owner(), &format!("{UNGUARDED}; INSERT INTO stays VALUES (1, 'a', 9, 1), (1, 'a', 2, 3)")).await;
    assert_eq!(
        counts(&broken(&db, &project.history()).await),
        [
            "unique one_guest of public.stays: 1 breach",
            "exclusion no_overlap of public.stays: rows or columns on which it cannot be evaluated (SQLSTATE 22000)",
        ]
    );
}

#[tokio::test]
async fn sound_rows_are_not_called_orphans_when_their_parents_are_hidden() {
    for damage in [
        "DROP POLICY lastro_service ON lastro.tenants",
        "CREATE POLICY shut ON lastro.tenants AS RESTRICTIVE USING (false)",
        "REVOKE SELECT ON lastro.tenants FROM {service}, {tenant}",
    ] {
        let db = TestDatabase::new().await;
        let roles = lastro_migration::roles::review(db.owner()).await.unwrap().roles;
        let damage = damage.replace("{service}", &roles.service).replace("{tenant}", &roles.tenant);
        run(db.owner(), &format!("{TENANT}; INSERT INTO lastro.teams (tenant_id, name) VALUES (1, 'fine')")).await;
        run(db.owner(), &damage).await;
        let report = verify_data(db.service(), &History::lastro()).await.unwrap();
        assert!(report.findings.iter().all(|it| it.problem != Problem::Broken), "{report}");
        assert_eq!(report.findings.last().unwrap().object, "rows of lastro.tenants");
    }
}

#[tokio::test]
async fn the_owner_finds_an_identity_that_is_behind_its_rows() {
    let (db, history) = (TestDatabase::new().await, History::lastro());
    let add = "INSERT INTO lastro.users (name) VALUES ('Ana')";
    run(db.owner(), &format!("{add}; ALTER TABLE lastro.users ALTER id RESTART")).await;
    let report = verify_data(db.owner(), &history).await.unwrap();
    assert_eq!(
        counts(&report.findings),
        ["identity of column id of lastro.users: rows with ids that it has yet to give"]
    );
    run(db.owner(), &report.repair()).await;
    assert_eq!(verify_data(db.owner(), &history).await.unwrap().findings, []);
    run(db.service(), add).await;
}
