//! The database of each released version still restores, migrates and verifies.
//!
//! `fixtures/VERSION.sql` is a dump of the rows of `world.sql`. That of a released version never
//! changes. This rewrites the current one, on the oldest PostgreSQL that is supported:
//!
//! ```sh
//! LASTRO_REWRITE_FIXTURE=1 cargo test --test schema fixture
//! ```

use std::fs;
use std::path::{Path, PathBuf};

use lastro::migration::{History, connect, roles};
use lastro::sea_orm::DatabaseConnection;
use lastro::testing::Server;

use crate::restores::{assert_verified, call, filled_shop, run_file};
use crate::world::{World, texts};

const REWRITE: &str = "LASTRO_REWRITE_FIXTURE";

const COUNTS: &str = "
SELECT concat(tablename, ' ', substring(query_to_xml(format('SELECT count(*) FROM lastro.%I', tablename), true, true, '')::text
                                        FROM '<count>(\\d+)'))
FROM pg_tables WHERE schemaname = 'lastro' AND tablename <> 'migrations'";

async fn rewrite(file: &Path) {
    let (server, url) = filled_shop().await;
    assert_eq!(server.programs().major(), 15, "15 cannot read a later version's dump: set LASTRO_PG_BIN");
    let dump = call(server.programs(), "pg_dump", &url, &[]);
    // An older psql does not know these two commands.
    let kept = dump.lines().filter(|line| !line.starts_with("\\restrict") && !line.starts_with("\\unrestrict"));
    fs::write(file, kept.flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
}

async fn counts(db: &DatabaseConnection) -> Vec<String> {
    let counts = texts(db, COUNTS).await;
    assert!(counts.len() > 20 && counts.iter().all(|count| !count.ends_with(" 0")), "{counts:?}");
    counts
}

#[tokio::test]
async fn each_fixture_restores_migrates_and_verifies_with_its_rows_kept() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/schema/fixtures");
    let current = folder.join(concat!(env!("CARGO_PKG_VERSION"), ".sql"));
    if std::env::var_os(REWRITE).is_some() {
        rewrite(&current).await;
    }
    let advice = format!("unless this version is released, run `{REWRITE}=1 cargo test --test schema fixture`");
    let files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.contains(&current), "this version has no fixture: {advice}");

    for file in files {
        let server = Server::temporary().await.unwrap();
        let url = server.create_database("shop").await.unwrap();
        let owner = connect(&url).await.unwrap();
        roles::repair(&owner).await.unwrap();
        run_file(server.programs(), &url, &file);
        let before = counts(&owner).await;
        if let Err(error) = History::lastro().up(&owner).await {
            panic!("{}: {error}\n{advice}", file.display());
        }
        let after = texts(&owner, COUNTS).await;
        assert!(before.iter().all(|count| after.contains(count)), "{before:?} became {after:?}");
        assert_verified(&World::on(&server, "shop").await.service).await;
    }
}
