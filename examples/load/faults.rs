//! Kills connections and crashes the server.

use std::time::Duration;

use lastro::migration::local::Server;
use lastro::sea_orm::ConnectionTrait;
use tokio::time::{Instant, sleep};

use crate::ledger::Ledger;
use crate::{DATABASE, Result};

const KILL: &str = "
    SELECT pg_terminate_backend(pid)
    FROM (SELECT pid FROM pg_stat_activity WHERE usename = 'web' ORDER BY random() LIMIT 1) victim";

/// The server lives long enough to find a deadlock, which takes it a second.
const KILLS_PER_CRASH: u32 = 30;

pub async fn inject(server: &Server, ledger: &Ledger, until: Instant) -> Result<()> {
    loop {
        let superuser = lastro::connect(&server.superuser_url(DATABASE)).await?;
        for _ in 0..KILLS_PER_CRASH {
            sleep(Duration::from_millis(fastrand::u64(..400))).await;
            if Instant::now() > until {
                return Ok(());
            }
            if superuser.execute_unprepared(KILL).await?.rows_affected() > 0 {
                ledger.count("connections killed");
            }
        }
        server.crash().await?;
        server.start().await?;
        ledger.count("server crashes");
    }
}
