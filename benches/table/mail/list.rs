//! Row 7: a page of the administrative list.

use lastro::mail::{self, AttemptStatus, EmailAttemptId, Filter, Purpose};
use lastro::sea_orm::{ActiveEnum, Iterable};
use lastro::{Page, TenantId};

use crate::harness::runs::{alternate, median, seconds, with_memory};
use crate::harness::table::{Figure::Seconds, Target, Work, grouped};
use crate::harness::{Bench, Database, Result};
use crate::world::{self, Member, Part};

const TENANT: TenantId = TenantId(1);
/// Small enough that every filter fills a page of the small history.
const SIZE: u32 = 25;

pub async fn measure(bench: &Bench) -> Result<()> {
    let rows = bench.size(1_000_000);
    let small = world::of(bench, 10_000, &[Part::Members, Part::Mail]).await?;
    let large = world::of(bench, rows, &[Part::Members, Part::Mail]).await?;
    let (small_pool, large_pool) = (small.service().await?, large.service().await?);
    let viewer = Member::head_of(TENANT).acting();

    let purposes = Purpose::iter().filter(|it| *it != Purpose::Notification).map(Some).chain([None]);
    let statuses = || AttemptStatus::iter().map(Some).chain([None]);
    let filters = purposes.flat_map(|purpose| statuses().map(move |status| Filter { purpose, status }));
    let (mut timed, mut peak) = (Vec::new(), None);
    for filter in filters {
        let first = Page::first(SIZE);
        let sides = [(&small_pool, first), (&large_pool, first), (&large_pool, deep_page(&large, filter).await?)];
        let runs = alternate(101, sides, async |(db, page)| {
            seconds(async {
                assert_eq!(mail::deliveries(db, TENANT, viewer, filter, page).await?.items.len(), SIZE as usize);
                Ok(())
            })
            .await
        });
        let (runs, memory) = with_memory(runs).await?;
        timed.push(runs.map(median));
        peak = peak.into_iter().chain(memory).reduce(f64::max);
    }

    for (page, side) in [("First", 1), ("Deep", 2)] {
        let slowdown = |times: &[f64; 3]| times[side] / times[0];
        let worst = timed.iter().max_by(|a, b| slowdown(a).total_cmp(&slowdown(b))).ok_or("no filter")?;
        let name = format!("{page} page at {} attempts, worst of {} filters", grouped(rows), timed.len());
        let work = Work { row: 7, name, figure: Seconds(worst[side]), memory: peak };
        work.beside("its first page at 10,000", Some(Seconds(worst[0])), None, Target::Within(2.0));
    }
    small_pool.close().await?;
    Ok(large_pool.close().await?)
}

/// The page that starts a hundred attempts before the end of the list.
async fn deep_page(database: &Database, filter: Filter) -> Result<Page<EmailAttemptId>> {
    let only = |column, value: Option<String>| value.map_or("true".into(), |value| format!("{column} = '{value}'"));
    let oldest = format!(
        "SELECT id FROM lastro.email_delivery_attempts
         WHERE tenant_id = {TENANT} AND listed_status IS NOT NULL AND {} AND {} ORDER BY created_at, id LIMIT 100",
        only("purpose", filter.purpose.map(|it| it.to_value())),
        only("listed_status", filter.status.map(|it| it.to_value())),
    );
    Ok(Page::after(database.ask(&oldest).await?.pop().ok_or("the filter matches nothing")?, SIZE))
}
