//! Row 11: how long a test waits for its database.
//!
//! All three ways use the server that `lastro::testing` starts, which has fsync off.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use lastro::migration::{History, connect, roles};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection};
use lastro::tenancy::{self, NewMember, NewTenant};
use lastro::testing::TestDatabase;
use lastro::uuid::Uuid;
use lastro::{Actor, Page};

use crate::harness::runs::{alternate, median, share, with_memory};
use crate::harness::table::{Figure::Seconds, Target, Work, grouped};
use crate::harness::{Bench, Result};

/// How long a test waits for something else, as for a mail server or a browser.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
enum Side {
    Lastro,
    Migrate,
    Clone(&'static str),
}

pub async fn measure(bench: &Bench) -> Result<()> {
    let (tests, rounds) = bench.slow_row(200);
    let (host, template) = (TestDatabase::empty().await, TestDatabase::empty().await);
    History::lastro().up(template.owner()).await?;
    template.owner().close_by_ref().await?;

    let sides = [
        (Side::Lastro, Duration::ZERO),
        (Side::Migrate, Duration::ZERO),
        (Side::Clone("wal_log"), Duration::ZERO),
        (Side::Clone("file_copy"), Duration::ZERO),
        (Side::Lastro, PAUSE),
        (Side::Clone("file_copy"), PAUSE),
    ];
    let runs = alternate(rounds, sides, async |(side, pause)| {
        // Only Lastro, which keeps spare databases, needs a long run to show its usual wait.
        let tests = if matches!(side, Side::Lastro) && pause.is_zero() { tests } else { tests.min(30) };
        let waited = RefCell::new(0.0);
        share(std::thread::available_parallelism()?.get(), tests, async |_| {
            let start = Instant::now();
            let test = async |db: &DatabaseConnection| {
                db.ping().await?;
                *waited.borrow_mut() += start.elapsed().as_secs_f64();
                tokio::time::sleep(pause).await;
                short_test(db).await
            };
            match side {
                Side::Lastro => test(TestDatabase::new().await.service()).await,
                Side::Clone(strategy) => {
                    on_new_database(&host, &format!("TEMPLATE {} STRATEGY {strategy}", template.name()), test).await
                }
                Side::Migrate => {
                    let mut made = None;
                    on_new_database(&host, "", async |db| {
                        History::lastro().up(db).await?;
                        test(db).await?;
                        made = Some(roles::review(db).await?.roles);
                        Ok(())
                    })
                    .await?;
                    let made = made.ok_or("no roles")?;
                    host.superuser()
                        .execute_unprepared(&format!("DROP ROLE {}, {}", made.service, made.tenant))
                        .await?;
                    Ok(())
                }
            }
        })
        .await?;
        Ok(waited.into_inner() / tests as f64)
    });
    let (runs, memory) = with_memory(runs).await?;
    let [ours, migrate, logged, copied, ours_paused, copied_paused] = runs.map(median);
    let name = format!("Mean wait for a test database, {} tests", grouped(tests));
    let work = Work { row: 11, name, figure: Seconds(ours), memory };
    work.beside("create and migrate each", Some(Seconds(migrate)), None, Target::AtLeast(5.0));
    work.beside("clone a template each", Some(Seconds(logged.min(copied))), None, Target::AtLeast(2.0));
    let name = "The same, for 30 tests that also pause 200 ms".to_owned();
    let work = Work { name, figure: Seconds(ours_paused), ..work };
    work.beside("clone a template each", Some(Seconds(copied_paused)), None, Target::Unset);
    Ok(())
}

async fn on_new_database(
    host: &TestDatabase,
    options: &str,
    test: impl AsyncFnOnce(&DatabaseConnection) -> Result<()>,
) -> Result<()> {
    let name = format!("test_{}", Uuid::new_v4().simple());
    host.superuser().execute_unprepared(&format!("CREATE DATABASE {name} OWNER lastro_owner {options}")).await?;
    let db = connect(&host.owner_url().replace(host.name(), &name)).await?;
    test(&db).await?;
    db.close().await?;
    host.superuser().execute_unprepared(&format!("DROP DATABASE {name} WITH (FORCE)")).await?;
    Ok(())
}

/// The shorter a test, the less time there is to prepare the next database beside it.
async fn short_test(db: &DatabaseConnection) -> Result<()> {
    let owner = tenancy::create_account(db, "Ana", Some("ana@example.test")).await?.id;
    let acme =
        tenancy::create_tenant(db, NewTenant { slug: "acme", name: "Acme", profile_name: "Staff", owner }).await?;
    let user = tenancy::create_account(db, "Bia", None).await?.id;
    let new = NewMember { user, profile: acme.profile, is_owner: false };
    let member = tenancy::add_member(db, acme.tenant, Actor::Member(acme.owner), new).await?.id;
    let team = tenancy::create_team(db, acme.tenant, "Sales").await?.id;
    tenancy::join_team(db, acme.tenant, member, team).await?;
    tenancy::remove_member(db, acme.tenant, Actor::Member(acme.owner), member).await?;
    assert_eq!(tenancy::members(db, acme.tenant, Page::default()).await?.items.len(), 1);
    Ok(())
}
