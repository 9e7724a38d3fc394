//! A filled database survives a dump and a restore: the same rows, and every guard at its post.

use std::path::Path;
use std::process::{Command, Output};

use lastro::migration::verify::verify_data;
use lastro::migration::{History, connect, roles};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection};
use lastro::testing::{Programs, Server, ServerOptions, TestDatabase};

use crate::case::check;
use crate::rules::all_cases;
use crate::world::{ROWS, World, texts};

/// Each table's rows and each sequence's place. A copy rightly has other names in `lastro.roles`.
const CONTENTS: &str = "
SELECT tablename || query_to_xml(format('SELECT t::text FROM lastro.%I t ORDER BY t::text COLLATE \"C\"', tablename), true, true, '')::text
FROM pg_tables WHERE schemaname = 'lastro' AND tablename <> 'roles'
UNION ALL
SELECT concat(sequencename, ' ', last_value) FROM pg_sequences WHERE schemaname = 'lastro'";

async fn contents(db: &DatabaseConnection) -> Vec<String> {
    let mut contents = texts(db, CONTENTS).await;
    contents.sort();
    contents
}

fn attempt(programs: &Programs, program: &str, url: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(programs.path(program));
    command.args(["--dbname", url]).args(arguments).output().unwrap()
}

/// Runs one of PostgreSQL's programs on a database, and gives what it printed.
pub fn call(programs: &Programs, program: &str, url: &str, arguments: &[&str]) -> String {
    let output = attempt(programs, program, url, arguments);
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a plain dump, stopping on error.
pub fn run_file(programs: &Programs, url: &str, file: &Path) {
    let arguments = ["-X", "--set=ON_ERROR_STOP=1", "--file", file.to_str().unwrap()];
    call(programs, "psql", url, &arguments);
}

/// A cluster whose database `shop` is migrated and filled, with its owner's URL.
pub async fn filled_shop() -> (Server, String) {
    let server = Server::temporary().await.unwrap();
    let url = server.create_database("shop").await.unwrap();
    let owner = connect(&url).await.unwrap();
    History::lastro().up(&owner).await.unwrap();
    owner.execute_unprepared(ROWS).await.unwrap();
    (server, url)
}

pub async fn assert_verified(db: &DatabaseConnection) {
    let report = verify_data(db, &History::lastro()).await.unwrap();
    assert!(report.is_clean(), "{report}");
}

async fn assert_whole(copy: &World, original: &DatabaseConnection) {
    assert_eq!(contents(&copy.owner).await, contents(original).await);
    assert_verified(&copy.service).await;
    let mut cases = all_cases();
    cases.retain(|case| case.refused);
    check(copy, &cases).await;
}

/// Dumps a filled database to `file` and has `restore` bring it into another of the same cluster.
async fn copied(copy: TestDatabase, dump: &[&str], restore: impl Fn(&Programs, &TestDatabase, &Path)) {
    let world = World::new().await;
    let original = world.test_database.as_ref().unwrap();
    let programs = original.programs().await.unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("dump");
    let arguments = [dump, &["--file", file.to_str().unwrap()]].concat();
    call(&programs, "pg_dump", original.owner_url(), &arguments);
    restore(&programs, &copy, &file);
    roles::repair(copy.owner()).await.unwrap();
    copy.allow_service_login().await.unwrap();
    assert_whole(&World::of(copy), &world.owner).await;
}

#[tokio::test]
async fn a_plain_dump_restores_whole() {
    let restore = |programs: &Programs, copy: &TestDatabase, file: &Path| run_file(programs, copy.owner_url(), file);
    copied(TestDatabase::empty().await, &[], restore).await;
}

#[tokio::test]
async fn a_parallel_dump_restores_whole_in_parallel() {
    let restore = |programs: &Programs, copy: &TestDatabase, file: &Path| {
        let arguments = ["--jobs=4", "--exit-on-error", file.to_str().unwrap()];
        call(programs, "pg_restore", copy.owner_url(), &arguments);
    };
    copied(TestDatabase::empty().await, &["--format=directory", "--jobs=4"], restore).await;
}

#[tokio::test]
async fn the_rows_alone_restore_into_a_migrated_database_in_replica_mode() {
    let restore = |programs: &Programs, copy: &TestDatabase, file: &Path| {
        let (replica, file) = ("--command=SET session_replication_role = replica", file.to_str().unwrap());
        call(programs, "psql", copy.superuser_url(), &["-X", "--set=ON_ERROR_STOP=1", replica, "--file", file]);
    };
    let dump = ["--data-only", "--exclude-table=lastro.migrations", "--exclude-table=lastro.roles"];
    copied(TestDatabase::new().await, &dump, restore).await;
}

/// Dumps `shop` with the programs of a new cluster, and has it restored there.
async fn moved(options: ServerOptions, roles_first: bool) {
    let (_old, old_url) = filled_shop().await;
    let new = options.start().await.unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("dump");
    let file = file.to_str().unwrap();
    call(new.programs(), "pg_dump", &old_url, &["--format=custom", "--file", file]);

    let url = new.create_database("shop").await.unwrap();
    let owner = connect(&url).await.unwrap();
    if roles_first {
        roles::repair(&owner).await.unwrap();
        call(new.programs(), "pg_restore", &url, &["--exit-on-error", file]);
    } else {
        let complaints = attempt(new.programs(), "pg_restore", &url, &[file]).stderr;
        let complaints = String::from_utf8(complaints).unwrap();
        let mut errors = complaints.lines().filter(|line| line.contains("ERROR:"));
        assert!(errors.all(|line| line.contains("role \"shop_")), "{complaints}");
    }
    let repaired = roles::repair(&owner).await.unwrap();
    assert!(roles_first || !repaired.drift.is_empty());
    assert_whole(&World::on(&new, "shop").await, &connect(&old_url).await.unwrap()).await;
}

#[tokio::test]
async fn in_a_new_cluster_roles_brings_back_the_grants_that_a_restore_could_not_make() {
    moved(ServerOptions::default(), false).await;
}

/// `LASTRO_NEXT_PG_BIN` names the later version's programs. Without it the version stays the same.
#[tokio::test]
async fn a_dump_restores_whole_into_a_later_version() {
    let mut options = ServerOptions::default();
    if let Some(folder) = std::env::var_os("LASTRO_NEXT_PG_BIN").filter(|folder| !folder.is_empty()) {
        options = options.programs(Programs::at(folder).unwrap());
    }
    moved(options, true).await;
}
