//! The server that holds this process's test databases.

use std::env;
use std::sync::atomic::{AtomicU32, Ordering};

use sea_orm::sqlx::postgres::PgPoolOptions;
use sea_orm::{ConnectionTrait, DatabaseConnection};
use tokio::sync::{OnceCell, Semaphore};
use url::Url;

use crate::connection::{ask, literal, options, parse_url, quoted};
use crate::digest::digest;
use crate::local::{OWNER, Server, ServerOptions, create_owner};
use crate::{Error, Result, connect};

pub(super) struct Host {
    /// `None` for the server of `LASTRO_TEST_URL`.
    pub(super) server: Option<Server>,
    pub(super) admin: DatabaseConnection,
    url: Url,
    /// Starts the names of this process's databases, and is the `application_name` of `admin`. So
    /// any process can tell which databases nobody will come back for.
    session: String,
    names_given: AtomicU32,
    /// One drop at a time, so that drops never keep a test waiting for a connection.
    dropping: Semaphore,
}

impl Host {
    pub(super) async fn get() -> Result<&'static Self> {
        static HOST: OnceCell<Host> = OnceCell::const_new();
        HOST.get_or_try_init(Self::open).await
    }

    async fn open() -> Result<Self> {
        let (server, url) = match env::var("LASTRO_TEST_URL").ok().filter(|url| !url.trim().is_empty()) {
            Some(url) => {
                check_superuser(&url).await.map_err(|error| Error::Refused(format!("LASTRO_TEST_URL: {error}")))?;
                (None, url)
            }
            None => {
                let server = start_server().await?;
                let url = server.superuser_url("postgres");
                (Some(server), url)
            }
        };
        let session = format!("lastro_test_{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
        let pool = PgPoolOptions::new().min_connections(1).max_connections(8);
        let lasting = pool.idle_timeout(None).max_lifetime(None).acquire_timeout(std::time::Duration::from_secs(600));
        let admin = lasting.connect_with(options(&url)?.application_name(&session)).await?.into();
        let host = Self {
            server,
            admin,
            url: parse_url(&url)?,
            session,
            names_given: AtomicU32::new(0),
            dropping: Semaphore::new(1),
        };
        host.admin.execute_unprepared(&create_owner()).await?;
        if host.server.is_none() {
            host.allow_login(&host.admin, OWNER).await?;
        }
        Ok(host)
    }

    /// A name for a database of this process.
    pub(super) fn next_name(&self) -> String {
        format!("{}_{}", self.session, self.names_given.fetch_add(1, Ordering::Relaxed))
    }

    /// The URL for `role`, or for the superuser.
    pub(super) fn url(&self, role: Option<&str>, database: &str) -> String {
        let mut url = self.url.clone();
        let kept: Vec<_> = (self.url.query_pairs())
            .filter(|(key, _)| key != "dbname" && (role.is_none() || key != "user" && key != "password"))
            .collect();
        url.set_path(database);
        url.set_query(None);
        if !kept.is_empty() {
            url.query_pairs_mut().extend_pairs(kept);
        }
        if let Some(role) = role {
            let password = self.password();
            // A URL without a host has no place for a user but its query.
            if url.set_username(role).and_then(|()| url.set_password(password.as_deref())).is_err() {
                url.query_pairs_mut().append_pair("user", role).extend_pairs(password.map(|it| ("password", it)));
            }
        }
        url.into()
    }

    /// The password of the tests' roles: the same in every process, and as secret as the superuser's.
    fn password(&self) -> Option<String> {
        let in_query = self.url.query_pairs().find(|(key, _)| key == "password").map(|(_, value)| value.into_owned());
        let given = self.url.password().map(String::from).or(in_query).or_else(|| env::var("PGPASSWORD").ok())?;
        self.server.is_none().then(|| digest(["lastro test roles", &given]))
    }

    pub(super) async fn allow_login(&self, db: &impl ConnectionTrait, role: &str) -> Result<()> {
        let password = self.password().map_or("NULL".into(), |password| literal(&password));
        // Two sessions that alter one role at once fail.
        let lock = format!("SELECT pg_advisory_xact_lock(hashtext({}))", literal(role));
        db.execute_unprepared(&format!("{lock}; ALTER ROLE {} LOGIN PASSWORD {password}", quoted(role))).await?;
        Ok(())
    }

    /// Drops a database, and the roles that were made for it.
    pub(super) async fn discard(&self, database: &str) -> Result<()> {
        const ROLES: &str = "
            SELECT to_json(string_agg(quote_ident(rolname), ', '))
            FROM pg_roles WHERE starts_with(rolname, $1 || '_')";
        let _one_at_a_time = self.dropping.acquire().await;
        let drop = format!("DROP DATABASE IF EXISTS {} WITH (FORCE)", quoted(database));
        self.admin.execute_unprepared(&drop).await?;
        if let Some(roles) = ask::<Option<String>>(&self.admin, ROLES, [database.into()]).await? {
            self.admin.execute_unprepared(&format!("DROP ROLE IF EXISTS {roles}")).await?;
        }
        Ok(())
    }

    /// Drops what ended processes left, and templates that no run has used for a day.
    pub(super) async fn discard_abandoned(&self) -> Result<()> {
        for database in ask::<Vec<String>>(&self.admin, include_str!("abandoned.sql"), []).await? {
            // One that cannot be dropped now is no reason to fail a test; the next run tries again.
            self.discard(&database).await.ok();
        }
        Ok(())
    }
}

async fn start_server() -> Result<Server> {
    let options = ServerOptions::default().setting("max_connections", "400").setting("autovacuum", "off");
    // Nextest gives each test a process of its own, and those of one run share a server.
    match env::var("NEXTEST_RUN_ID") {
        Ok(run) => options.share(&run, std::os::unix::process::parent_id()).await,
        Err(_) => options.start().await,
    }
}

async fn check_superuser(url: &str) -> Result<()> {
    let db = connect(url).await?;
    let is_superuser = ask(&db, "SELECT to_json(current_setting('is_superuser')::boolean)", []).await?;
    db.close().await?;
    match is_superuser {
        true => Ok(()),
        false => Err(Error::Refused("tests make databases and roles, so name a superuser".into())),
    }
}
