//! The schemas that are verified and migrated: the backbone, and a generated one of any size.
//!
//! An application's program holds its own history. So for a generated one this benchmark runs
//! itself as that program, with the history in a file.

use std::fmt::Write;
use std::process::ExitCode;

use lastro::migration::catalog::{Catalog, Scope};
use lastro::migration::census::Census;
use lastro::migration::{History, cli, connect};
use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::harness::{Bench, Database, Result, memory};

const HISTORY_FILE: &str = "LASTRO_BENCH_HISTORY";
/// Under this name a history stands alone, and not on the backbone.
const ALONE: &str = "lastro";

/// A history, and a database that has had it.
pub struct Subject {
    pub name: String,
    pub history: History,
    pub database: Database,
    file: NamedTempFile,
}

impl Subject {
    pub async fn backbone(bench: &Bench) -> Result<Self> {
        let history = History::lastro();
        Self::new("the backbone".into(), bench.migrated(&history).await?, history)
    }

    /// `copies` times the tables and guarantees of the specification's database.
    pub async fn generated(bench: &Bench, copies: usize) -> Result<Self> {
        let step = ("steps/0001_tables/up.sql", (0..copies).map(tables).collect::<String>());
        let database = bench.migrated(&History::new(ALONE, [step.clone()])).await?;
        let catalog = Catalog::read(&connect(&database.owner_url).await?, &Scope::all()).await?;
        let it = Census::of(&catalog.filter(|key, _| key.schema() == "public"));
        let counts = [it.tables, it.foreign_keys, it.composite_foreign_keys, it.checks, it.uniques, it.unique_indexes];
        assert_eq!(counts, [82, 175, 69, 92, 87, 17].map(|count| count * copies));
        let history = History::new(ALONE, [step, ("snapshot.txt", catalog.to_string())]);
        Self::new(format!("{} tables", it.tables), database, history)
    }

    fn new(name: String, database: Database, history: History) -> Result<Self> {
        let file = NamedTempFile::new()?;
        std::fs::write(&file, serde_json::to_vec(&Vec::from_iter(history.files()))?)?;
        Ok(Self { name, history, database, file })
    }

    /// Runs a command of the history's program. Gives its seconds and its peak memory.
    pub async fn run(&self, command: &str, url: &str) -> Result<(f64, Option<f64>)> {
        let mut program = Command::new(std::env::current_exe()?);
        let start = std::time::Instant::now();
        let output =
            crate::harness::programs::run(program.env(HISTORY_FILE, self.file.path()).args([command, "-u", url]))
                .await?;
        let seconds = start.elapsed().as_secs_f64();
        Ok((seconds, String::from_utf8(output.stderr)?.lines().last().and_then(|line| line.parse().ok())))
    }
}

/// The history, if this process was started by [`Subject::run`].
pub fn of_this_process() -> Result<Option<History>> {
    let Some(file) = std::env::var_os(HISTORY_FILE) else {
        return Ok(None);
    };
    let files: Vec<(String, String)> = serde_json::from_slice(&std::fs::read(file)?)?;
    Ok(Some(History::new(ALONE, files)))
}

pub fn act_as_program(history: History) -> ExitCode {
    let status = cli::main(history);
    if let Some(megabytes) = memory::peak() {
        eprintln!("{megabytes}");
    }
    status
}

/// 82 tables with 175 foreign keys (69 composite), 92 CHECKs, 87 UNIQUEs, 17 unique indexes (16
/// partial), 4 EXCLUDEs, 22 triggers, 2 deferred ones and 2 generated columns.
fn tables(copy: usize) -> String {
    let mut sql =
        format!("CREATE FUNCTION guard_{copy}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;\n");
    for number in 0..82 {
        let [table, first, parent] = [number, 0, number / 2].map(|number| format!("table_{copy}_{number}"));
        let parts = [
            (82, "id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant_id bigint NOT NULL".into()),
            (82, "parent_id bigint, author_id bigint, name text NOT NULL, status text NOT NULL DEFAULT 'open'".into()),
            (82, "starts_at timestamptz NOT NULL DEFAULT now(), ends_at timestamptz".into()),
            (82, "created_at timestamptz NOT NULL DEFAULT now(), UNIQUE (id, tenant_id)".into()),
            (82, "CHECK (status IN ('open', 'held', 'closed'))".into()),
            (82, format!("FOREIGN KEY (tenant_id) REFERENCES {first}")),
            (69, format!("FOREIGN KEY (parent_id, tenant_id) REFERENCES {parent} (id, tenant_id)")),
            (24, format!("FOREIGN KEY (author_id) REFERENCES {parent}")),
            (10, "CHECK (ends_at > starts_at)".into()),
            (5, "UNIQUE (tenant_id, name)".into()),
            (
                4,
                "EXCLUDE USING gist (tenant_id WITH =, parent_id WITH =, tstzrange(starts_at, ends_at) WITH &&)".into(),
            ),
            (2, "folded text GENERATED ALWAYS AS (lower(name)) STORED".into()),
        ];
        let fires = format!("ON {table} FOR EACH ROW EXECUTE FUNCTION guard_{copy}()");
        let statements = [
            (82, format!("CREATE TABLE {table} ({})", due(number, parts).join(", "))),
            (16, format!("CREATE UNIQUE INDEX ON {table} (tenant_id, parent_id) WHERE ends_at IS NULL")),
            (1, format!("CREATE UNIQUE INDEX ON {table} (lower(name))")),
            (22, format!("CREATE TRIGGER guard BEFORE UPDATE {fires}")),
            (
                2,
                format!(
                    "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT {}",
                    fires.replace("FOR", "INITIALLY DEFERRED FOR")
                ),
            ),
        ];
        writeln!(sql, "{};", due(number, statements).join(";\n")).expect("a string takes any text");
    }
    sql
}

/// Each text goes to as many tables as its count says.
fn due<const N: usize>(table: usize, texts: [(usize, String); N]) -> Vec<String> {
    texts.into_iter().filter(|(count, _)| table < *count).map(|(_, text)| text).collect()
}
