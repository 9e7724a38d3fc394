//! Row 8: `verify`, as a whole process.

use tokio::process::Command;

use super::generated::Subject;
use super::{client, time};
use crate::harness::programs::{is_installed, run};
use crate::harness::runs::{alternate, median, seconds};
use crate::harness::table::{Figure::Seconds, Target, Work};
use crate::harness::{Bench, Database, Result};

#[derive(Clone, Copy)]
enum Side {
    Lastro,
    Dump,
    Atlas,
}

pub async fn measure(bench: &Bench) -> Result<()> {
    let has_atlas = is_installed("atlas");
    for (copies, rounds) in [(1, 11), (10, 3)] {
        let subject = Subject::generated(bench, copies).await?;
        let database = &subject.database;
        database.run("VACUUM ANALYZE").await?;
        let twin = bench.copy(database).await?;
        let mut memory = None;
        let runs = alternate(rounds, [Side::Lastro, Side::Dump, Side::Atlas], async |side| match side {
            Side::Lastro => {
                let seconds;
                (seconds, memory) = subject.run("verify", database.service_url()).await?;
                Ok(seconds)
            }
            Side::Dump => time(client(bench, "pg_dump").args(["-s", &database.owner_url])).await,
            Side::Atlas if has_atlas => seconds(atlas(bench, database, &twin)).await,
            Side::Atlas => Ok(0.0),
        });
        let [figure, dump, atlas] = runs.await?.map(|seconds| Seconds(median(seconds)));
        let work = Work { row: 8, name: format!("`verify`, {}", subject.name), figure, memory };
        work.beside("one `pg_dump -s`", Some(dump), None, Target::AtLeast(2.0));
        work.beside("Atlas `schema diff`", has_atlas.then_some(atlas), None, Target::AtLeast(5.0));

        twin.run("ALTER TABLE table_0_81 DISABLE TRIGGER ALL").await?;
        let damaged = subject.run("verify", twin.service_url()).await;
        assert!(damaged.is_err_and(|error| error.to_string().contains("table_0_81")), "it finds damage");
        bench.discard(twin).await?;
        bench.discard(subject.database).await?;
    }
    Ok(())
}

async fn atlas(bench: &Bench, from: &Database, to: &Database) -> Result<()> {
    let socket = bench.server.socket_folder().display();
    let [from, to] =
        [from, to].map(|it| format!("postgres:///{}?host={socket}&user=postgres&sslmode=disable", it.name));
    let mut atlas = Command::new("atlas");
    atlas.env("ATLAS_NO_UPDATE_NOTIFIER", "true").env("ATLAS_NO_UPGRADE_SUGGESTIONS", "true");
    let output = run(atlas.args(["schema", "diff", "--from", &from, "--to", &to])).await?;
    assert!(output.stdout.starts_with(b"Schemas are synced"));
    Ok(())
}
