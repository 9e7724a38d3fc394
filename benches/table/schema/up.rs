//! Rows 9 and 10: `up` on an empty database, and with nothing to do.

use lastro::migration::{History, connect};
use lastro::sea_orm::{DatabaseTransaction, TransactionTrait};

use super::generated::Subject;
use super::{client, time};
use crate::harness::runs::{alternate, median};
use crate::harness::table::{Figure::Seconds, Target, Work, print_fact};
use crate::harness::{Bench, Database, Result, programs, rows};

/// All that a migrated database has more of than an empty one.
const OBJECTS: &str = "(
    SELECT FROM pg_class UNION ALL SELECT FROM pg_constraint UNION ALL SELECT FROM pg_trigger
    UNION ALL SELECT FROM pg_policy UNION ALL SELECT FROM pg_proc) objects";

pub async fn measure_empty(bench: &Bench) -> Result<()> {
    for (subject, rounds) in [(Subject::backbone(bench).await?, 9), (Subject::generated(bench, 10).await?, 3)] {
        let script = tempfile::NamedTempFile::new()?;
        std::fs::write(&script, same_schema(bench, &subject).await?)?;
        let objects = subject.database.count(OBJECTS).await?;
        let mut memory = None;
        let runs = alternate(rounds, [true, false], async |is_lastro| {
            let database = bench.empty().await?;
            let seconds;
            if is_lastro {
                (seconds, memory) = subject.run("up", &database.owner_url).await?;
            } else {
                let mut psql = client(bench, "psql");
                psql.args(["-Xq1", "-v", "ON_ERROR_STOP=1", "-d", &database.owner_url, "-f"]);
                seconds = time(psql.arg(script.path())).await?;
            }
            assert_eq!(database.count(OBJECTS).await?, objects);
            bench.discard(database).await?;
            Ok(seconds)
        });
        let [figure, floor] = runs.await?.map(|seconds| Seconds(median(seconds)));
        let work = Work { row: 9, name: format!("`up` on an empty database, {}", subject.name), figure, memory };
        work.beside("`psql -1 -f`", Some(floor), None, Target::Within(1.25));
        bench.discard(subject.database).await?;
    }
    Ok(())
}

/// The steps' own SQL, which runs quicker than a dump, and then the grants of a migrated database.
async fn same_schema(bench: &Bench, subject: &Subject) -> Result<String> {
    let mut lines = vec!["CREATE SCHEMA lastro; CREATE EXTENSION btree_gist;"];
    lines.push(include_str!("../../../migration/src/runner/install.sql"));
    for step in subject.history.steps()? {
        lines.extend([step.up()].into_iter().chain(step.sidecar()).chain(step.functions()).map(|script| script.sql()));
    }
    let dump = programs::run(client(bench, "pg_dump").args(["-s", &subject.database.owner_url])).await?;
    let dump = String::from_utf8(dump.stdout)?;
    lines.extend(
        dump.lines().filter(|line| line.starts_with("GRANT ") || line.starts_with("CREATE POLICY lastro_service")),
    );
    Ok(lines.join("\n"))
}

pub async fn measure_idle(bench: &Bench) -> Result<()> {
    let database = bench.migrated(&History::lastro()).await?;
    database.track_statements("top").await?;
    idle(&database, "`up` with nothing pending", &database.owner_url, async |tx| {
        History::lastro().up(tx).await?;
        Ok(())
    })
    .await?;
    idle(&database, "The start-up check", database.service_url(), async |tx| Ok(lastro::check_migrated(tx).await?))
        .await?;
    bench.discard(database).await
}

/// In a transaction, any lock that the work takes is still there to be seen afterwards.
async fn idle(
    database: &Database,
    name: &str,
    url: &str,
    work: impl AsyncFnOnce(&DatabaseTransaction) -> Result<()>,
) -> Result<()> {
    const STATEMENTS: &str = "
        SELECT coalesce(sum(calls), 0)::bigint FROM pg_stat_statements WHERE userid <> 'postgres'::regrole";
    const LOCKS: &str = "
        SELECT count(*) FROM pg_locks
        WHERE pid = pg_backend_pid() AND locktype <> 'virtualxid' AND mode <> 'AccessShareLock'";
    let tx = connect(url).await?.begin().await?;
    database.run("SELECT pg_stat_statements_reset()").await?;
    work(&tx).await?;
    let (statements, locks) = (database.ask::<i64>(STATEMENTS).await?[0], rows::<i64>(&tx, LOCKS).await?[0]);
    let found = format!("{statements} statements, {locks} locks");
    print_fact(10, name, &found, "at most 3, and no lock", (1..=3).contains(&statements) && locks == 0);
    Ok(tx.rollback().await?)
}
