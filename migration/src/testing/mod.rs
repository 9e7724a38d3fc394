//! A real database for each test.

mod host;
mod supply;
mod template;

use std::sync::LazyLock;

use sea_orm::DatabaseConnection;
use sea_orm::sqlx::postgres::PgPoolOptions;
use tokio::runtime::{Builder, Runtime};

use self::host::Host;
use crate::connection::options;
use crate::local::{OWNER, Programs, joined};
use crate::{History, Result};

/// Each test has a runtime of its own that ends with it, so what tests share lives on this one.
static BACKGROUND: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("lastro-testing").enable_all();
    builder.build().expect("the system gives a thread")
});

/// A database that belongs to one test, and is dropped with this value.
///
/// The first one starts a temporary server, unless `LASTRO_TEST_URL` names a superuser on an
/// existing one. `DATABASE_URL` is never read. The constructors panic, with the reason, if no
/// database can be had.
///
/// Databases of one history share their roles. A test that alters a role should take
/// [`TestDatabase::empty`] and migrate it, which gives it roles of its own.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), sea_orm::DbErr> {
/// use lastro_migration::testing::TestDatabase;
/// use sea_orm::ConnectionTrait;
///
/// let db = TestDatabase::new().await;
/// assert!(db.service().execute_unprepared("DROP SCHEMA lastro CASCADE").await.is_err());
/// # Ok(()) }
/// ```
pub struct TestDatabase {
    host: &'static Host,
    name: String,
    service: Login,
    owner: Login,
    superuser: Login,
}

struct Login {
    url: String,
    pool: DatabaseConnection,
}

impl Login {
    /// The pool connects on first use.
    fn new(url: String) -> Result<Self> {
        let pool = PgPoolOptions::new().max_connections(32).connect_lazy_with(options(&url)?);
        Ok(Self { url, pool: pool.into() })
    }
}

impl TestDatabase {
    /// One with Lastro's schema.
    pub async fn new() -> Self {
        Self::with(&History::lastro()).await
    }

    /// One with Lastro's schema and an application's.
    pub async fn with(history: &History) -> Self {
        Self::take(Some(history.clone())).await
    }

    /// One with nothing in it. Its service role exists once it is migrated, and can log in after
    /// [`TestDatabase::allow_service_login`].
    pub async fn empty() -> Self {
        Self::take(None).await
    }

    async fn take(history: Option<History>) -> Self {
        let taken = BACKGROUND.spawn(async move {
            let host = Host::get().await?;
            let (name, service) = supply::take(host, history).await?;
            Result::<Self>::Ok(Self {
                host,
                service: Login::new(host.url(Some(&service), &name))?,
                owner: Login::new(host.url(Some(OWNER), &name))?,
                superuser: Login::new(host.url(None, &name))?,
                name,
            })
        });
        joined(taken).await.unwrap_or_else(|error| panic!("no test database: {error}"))
    }

    /// The database's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A pool that logs in as the service role, as a deployed service does.
    pub fn service(&self) -> &DatabaseConnection {
        &self.service.pool
    }

    /// A pool that logs in as the owner, who is no superuser.
    pub fn owner(&self) -> &DatabaseConnection {
        &self.owner.pool
    }

    /// A pool that logs in as a superuser.
    pub fn superuser(&self) -> &DatabaseConnection {
        &self.superuser.pool
    }

    /// The URL of [`TestDatabase::service`].
    pub fn service_url(&self) -> &str {
        &self.service.url
    }

    /// The URL of [`TestDatabase::owner`].
    pub fn owner_url(&self) -> &str {
        &self.owner.url
    }

    /// The URL of [`TestDatabase::superuser`].
    pub fn superuser_url(&self) -> &str {
        &self.superuser.url
    }

    /// Lets [`TestDatabase::service`] log in to a database that began empty and is now migrated.
    pub async fn allow_service_login(&self) -> Result<()> {
        let roles = crate::roles::review(self.superuser()).await?.roles;
        self.host.allow_login(self.superuser(), &roles.service).await
    }

    /// The programs of the temporary server, or those installed if the server is an existing one.
    pub async fn programs(&self) -> Result<Programs> {
        match &self.host.server {
            Some(server) => Ok(server.programs().clone()),
            None => Programs::find().await,
        }
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        let (host, name) = (self.host, std::mem::take(&mut self.name));
        let (done, wait) = std::sync::mpsc::channel();
        BACKGROUND.spawn(async move { done.send(host.discard(&name).await.is_ok()) });
        // On a server that outlives the tests, the last one must not end before its database does.
        if host.server.is_none() {
            wait.recv().ok();
        }
    }
}

impl std::fmt::Debug for TestDatabase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TestDatabase").field("name", &self.name).finish_non_exhaustive()
    }
}
