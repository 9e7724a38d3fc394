//! Small histories, and ways to look at a database and to run programs.

use std::process::Stdio;
use std::time::Duration;

use lastro::migration::{Change, History};
use lastro::testing::TestDatabase;
use sea_orm::{ConnectionTrait, DbBackend, Statement, TryGetable};
use tokio::process::Command;

/// Two steps: a tenant table with a trigger and a policy, then a global table.
pub const NOTES: [(&str, &str); 6] = [
    (
        "steps/0001_notes/up.sql",
        "CREATE TABLE notes (\n    id serial PRIMARY KEY,\n    tenant_id bigint NOT NULL DEFAULT 1\n);\n",
    ),
    ("steps/0001_notes/down.sql", "DROP TABLE notes;"),
    (
        "sql/0001_notes/triggers.sql",
        "CREATE FUNCTION noted() RETURNS trigger LANGUAGE plpgsql AS $$\nBEGIN\n    RETURN NULL;\nEND $$;
         CREATE TRIGGER noted AFTER INSERT ON notes EXECUTE FUNCTION noted();",
    ),
    (
        "sql/0001_notes/policies.sql",
        "ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
         CREATE POLICY lastro_tenant ON notes USING (tenant_id = 1);",
    ),
    ("steps/0002_tags/up.sql", "CREATE TABLE tags (name text);"),
    ("steps/0002_tags/down.sql", "DROP TABLE tags;"),
];

/// An application's history: [`NOTES`], with `changes` added or put in the place of its files.
pub fn notes(changes: &[(&str, &str)]) -> History {
    History::new("notes", NOTES.iter().chain(changes).copied())
}

/// A migrated database that holds [`NOTES`].
pub async fn with_notes() -> TestDatabase {
    TestDatabase::with(&notes(&[])).await
}

pub fn backbone_steps() -> Vec<String> {
    let history = History::lastro();
    history.steps().unwrap().iter().map(|step| step.name().to_owned()).collect()
}

pub fn names(changes: &[Change]) -> Vec<&str> {
    changes.iter().map(|change| &*change.step).collect()
}

pub async fn run(db: &impl ConnectionTrait, sql: &str) {
    db.execute_unprepared(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
}

pub async fn value<T: TryGetable>(db: &impl ConnectionTrait, sql: &str) -> T {
    let row = db.query_one_raw(Statement::from_string(DbBackend::Postgres, sql)).await;
    row.unwrap().unwrap().try_get_by_index(0).unwrap()
}

pub async fn count(db: &impl ConnectionTrait, from: &str) -> i64 {
    value(db, &format!("SELECT count(*) FROM {from}")).await
}

pub async fn exists(db: &impl ConnectionTrait, relation: &str) -> bool {
    value(db, &format!("SELECT to_regclass('{relation}') IS NOT NULL")).await
}

/// The advisory locks of this database, as a `FROM` clause that takes more conditions.
pub const ADVISORY_LOCKS: &str = "pg_locks WHERE locktype = 'advisory'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

#[track_caller]
pub fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

pub async fn assert_denied(db: &impl ConnectionTrait, sql: &str) {
    let error = db.execute_unprepared(sql).await.expect_err(sql);
    let fault = lastro::migration::Fault::from(&error);
    assert_eq!(fault.code.as_deref(), Some("42501"), "{sql}: {fault}");
}

/// Waits for something that gives no signal but its own state.
pub async fn until(mut condition: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.expect("it never happened");
}

/// The `lastro` program, in a folder with no `.env` and with none of the caller's settings.
pub fn lastro(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lastro"));
    command.args(arguments).current_dir("/").stdin(Stdio::null()).kill_on_drop(true);
    command.env_remove("DATABASE_URL").env_remove("DATABASE_SCHEMA").env_remove("LASTRO_DESTROY");
    command
}

#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub async fn finish(command: &mut Command) -> Ended {
    let output = command.output().await.unwrap();
    Ended {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The output of a command that must succeed.
pub async fn succeed(command: &mut Command) -> String {
    let ended = finish(command).await;
    assert_eq!(ended.status, 0, "{ended:?}");
    ended.out
}

pub async fn json(command: &mut Command) -> serde_json::Value {
    serde_json::from_str(&succeed(command.arg("--json")).await).unwrap()
}

/// How many statements a server with `log_statement = all` logged while `work` ran, and that log.
pub async fn statements_during<T, E: std::fmt::Debug>(
    server: &lastro::testing::Server,
    work: impl Future<Output = Result<T, E>>,
) -> (usize, String) {
    let read = || std::fs::read_to_string(server.log_file()).unwrap();
    let before = read().len();
    work.await.unwrap();
    let log = read().split_off(before);
    (log.matches(" LOG:  ").count(), log)
}
