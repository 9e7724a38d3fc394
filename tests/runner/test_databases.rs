//! The database that each test gets, and what is left of it afterwards.

use std::path::PathBuf;
use std::process::Stdio;

use futures_util::future::join_all;
use lastro::migration::{connect, roles};
use lastro::testing::{Server, TestDatabase};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::fixtures::*;

/// Set for a run of this program that another test has started, and will kill or let finish.
const WATCHED: &str = "LASTRO_TEST_WATCHED";

#[tokio::test]
async fn a_test_database_is_migrated_with_its_roles_in_order() {
    let db = TestDatabase::new().await;
    assert_eq!(count(db.service(), "lastro.migrations").await, backbone_steps().len() as i64);
    assert_eq!(roles::drift(db.owner()).await.unwrap(), []);
    if std::env::var_os(WATCHED).is_some() {
        eprintln!("{}", value::<String>(db.superuser(), "SHOW unix_socket_directories").await);
        std::io::stdin().read_line(&mut String::new()).unwrap();
    }
}

/// Starts the test above in a process of its own, and gives its server's folder once it is ready.
async fn watched_run(environment: &[(&str, &str)]) -> (Child, PathBuf) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "a_test_database_is_migrated_with_its_roles_in_order"]);
    command.env_remove("LASTRO_TEST_URL").env_remove("NEXTEST_RUN_ID").env(WATCHED, "1");
    command.envs(environment.iter().copied()).process_group(0).kill_on_drop(true);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let folder = lines.next_line().await.unwrap().unwrap();
    if !folder.starts_with('/') {
        panic!("{:?} {:?}", lines.next_line().await, lines.next_line().await);
    }
    (child, folder.into())
}

#[tokio::test]
async fn tests_at_once_each_get_a_database_of_their_own() {
    let databases = join_all((0..8).map(|_| TestDatabase::new())).await;
    for db in &databases {
        run(db.service(), "INSERT INTO lastro.users (name) VALUES ('Ana')").await;
        assert_eq!(count(db.service(), "lastro.users").await, 1);
    }
}

#[tokio::test]
async fn a_database_goes_with_its_value_even_with_a_connection_open_and_so_do_its_own_roles() {
    let (db, witness) = tokio::join!(TestDatabase::empty(), TestDatabase::empty());
    notes(&[]).up(db.owner()).await.unwrap();
    let (name, _open) = (db.name().to_owned(), connect(db.owner_url()).await.unwrap());
    let traces = format!(
        "(SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles) t WHERE datname ~ '^{name}(_|$)'"
    );
    assert_eq!(count(witness.owner(), &traces).await, 3);
    drop(db);
    until(async || count(witness.owner(), &traces).await == 0).await;
}

#[tokio::test]
async fn a_run_that_ends_or_is_killed_leaves_no_server_and_no_folder() {
    for killed in [false, true] {
        let (mut run, folder) = watched_run(&[]).await;
        let host = folder.to_str().unwrap().replace('/', "%2F");
        let db = connect(&format!("postgres://postgres@{host}:5432/postgres")).await.unwrap();
        if killed {
            let group = rustix::process::Pid::from_raw(run.id().unwrap().cast_signed()).unwrap();
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).unwrap();
        }
        assert_eq!(run.wait().await.unwrap().success(), !killed);
        until(async || !folder.exists()).await;
        assert!(db.ping().await.is_err());
    }
}

#[tokio::test]
async fn the_processes_of_one_nextest_run_share_a_server_that_outlives_the_first() {
    let environment = [("NEXTEST_RUN_ID", "one run")];
    let ((mut first, folder), (mut second, same)) = tokio::join!(watched_run(&environment), watched_run(&environment));
    assert_eq!(folder, same);
    let started = || std::fs::read_to_string(folder.join("data/postmaster.pid")).unwrap();
    let server = started();
    assert!(first.wait().await.unwrap().success() && second.wait().await.unwrap().success());
    assert!(watched_run(&environment).await.0.wait().await.unwrap().success());
    assert_eq!(started(), server);
}

#[tokio::test]
async fn database_url_is_never_used() {
    let server = Server::temporary().await.unwrap();
    let (mut run, folder) = watched_run(&[("DATABASE_URL", &server.superuser_url("postgres"))]).await;
    assert_ne!(folder, server.socket_folder());
    assert!(run.wait().await.unwrap().success());
}

#[tokio::test]
async fn an_existing_server_that_asks_for_passwords_keeps_only_the_template_even_after_a_kill() {
    let server = Server::temporary().await.unwrap();
    let admin = connect(&server.superuser_url("postgres")).await.unwrap();
    run(&admin, "ALTER ROLE postgres PASSWORD 'secret'").await;
    run(&admin, "CREATE DATABASE lastro_test_of_someone_else").await;
    std::fs::write(server.data_folder().join("pg_hba.conf"), "local all all scram-sha-256\n").unwrap();
    server.stop().await.unwrap();
    server.start().await.unwrap();
    let url = server.superuser_url("postgres").replacen('@', ":secret@", 1);
    let admin = connect(&url).await.unwrap();

    let (mut killed, folder) = watched_run(&[("LASTRO_TEST_URL", &url)]).await;
    assert_eq!(folder, server.socket_folder());
    killed.kill().await.unwrap();
    until(async || count(&admin, "pg_stat_activity WHERE application_name ~ '^lastro_test'").await == 0).await;
    assert!(watched_run(&[("LASTRO_TEST_URL", &url)]).await.0.wait().await.unwrap().success());
    let left = "SELECT string_agg(left(datname, 15), ' ' ORDER BY datname) FROM pg_database WHERE datname ~ '^lastro'";
    assert_eq!(value::<String>(&admin, left).await, "lastro_template lastro_test_of_");
}
