//! Handing out copies of a template, which are made before they are asked for.
//!
//! Spare copies wait on the server under a name of their own, and a test takes one by renaming it.
//! So the processes of a nextest run share them just as the threads of `cargo test` do.

use std::collections::BTreeMap;
use std::sync::Arc;

use sea_orm::ConnectionTrait;
use tokio::sync::{Mutex, Notify, OnceCell};

use super::host::Host;
use super::template;
use crate::connection::{ask, quoted};
use crate::roles::Roles;
use crate::{History, Result};

/// How many copies of a template are kept ready.
const SPARES: usize = 4;

struct Supply {
    template: String,
    roles: Roles,
    taken: Notify,
}

/// Gives the name of a new database, and that of its service role.
pub(super) async fn take(host: &'static Host, history: Option<History>) -> Result<(String, String)> {
    static SWEPT: OnceCell<()> = OnceCell::const_new();
    let name = host.next_name();
    let service = match history {
        Some(history) => Supply::of(host, &history).await?.hand_out(host, &name).await?,
        None => {
            template::create_empty(host, &name).await?;
            format!("{name}_service")
        }
    };
    if SWEPT.set(()).is_ok() {
        let sweep = tokio::spawn(host.discard_abandoned());
        // A temporary server goes away whole, so there the sweep need not finish.
        if host.server.is_none() {
            crate::local::joined(sweep).await?;
        }
    }
    Ok((name, service))
}

impl Supply {
    async fn of(host: &'static Host, history: &History) -> Result<Arc<Self>> {
        static SUPPLIES: Mutex<BTreeMap<String, Arc<Supply>>> = Mutex::const_new(BTreeMap::new());
        let template = template::name(history)?;
        let mut supplies = SUPPLIES.lock().await;
        if let Some(supply) = supplies.get(&template) {
            return Ok(supply.clone());
        }
        let roles = template::ensure(host, &template, history).await?;
        let supply = Arc::new(Self { template: template.clone(), roles, taken: Notify::new() });
        // On an existing server, spares would be left behind.
        if host.server.is_some() {
            tokio::spawn(supply.clone().keep_stocked(host));
        }
        supplies.insert(template, supply.clone());
        Ok(supply)
    }

    async fn hand_out(&self, host: &Host, name: &str) -> Result<String> {
        if !self.take_spare(host, name).await? {
            template::copy(host, &self.template, name).await?;
        }
        self.taken.notify_one();
        // This grant is what makes the template's roles the copy's own.
        let roles = self.roles.both().map(quoted).join(", ");
        host.admin.execute_unprepared(&format!("GRANT CONNECT ON DATABASE {name} TO {roles}")).await?;
        Ok(self.roles.service.clone())
    }

    async fn take_spare(&self, host: &Host, name: &str) -> Result<bool> {
        for spare in self.spares(host).await? {
            // It fails if another test was quicker.
            if host.admin.execute_unprepared(&format!("ALTER DATABASE {spare} RENAME TO {name}")).await.is_ok() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn spares(&self, host: &Host) -> Result<Vec<String>> {
        const SPARE: &str =
            "SELECT coalesce(json_agg(datname), '[]') FROM pg_database WHERE starts_with(datname, $1 || '_')";
        ask(&host.admin, SPARE, [self.template.as_str().into()]).await
    }

    /// If this fails, tests make their own copies, and meet the error there.
    async fn keep_stocked(self: Arc<Self>, host: &Host) -> Result<()> {
        // The stock grows with demand, so that a history that one test uses costs one spare.
        for wanted in (1..SPARES).chain(std::iter::repeat(SPARES)) {
            self.taken.notified().await;
            while self.spares(host).await?.len() < wanted {
                let spare = format!("{}_{}", self.template, &uuid::Uuid::new_v4().simple().to_string()[..12]);
                template::copy(host, &self.template, &spare).await?;
            }
        }
        Ok(())
    }
}
