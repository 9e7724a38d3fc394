//! Whether this server, database and login can hold the schema, asked before anything is made.

use sea_orm::ConnectionTrait;
use serde::Deserialize;

use crate::connection::{ask, quoted};
use crate::{Error, Fault, Result};

/// What any login may learn about a database, migrated or not.
#[derive(Debug, Deserialize)]
pub(crate) struct Survey {
    version: u32,
    encoding: String,
    read_only: bool,
    pub(crate) database: String,
    login: String,
    may_create: bool,
    has_schema: bool,
    may_use_schema: bool,
    has_public: bool,
    has_extension: bool,
    /// Whether this login's default privileges close its new functions to PUBLIC.
    pub(super) withholds_execute: bool,
    ledger: Option<LedgerAccess>,
}

#[derive(Debug, Deserialize)]
struct LedgerAccess {
    owner: String,
    may_read: bool,
    may_write: bool,
}

impl Survey {
    pub(crate) async fn take(db: &impl ConnectionTrait) -> Result<Self> {
        let survey: Self = ask(db, include_str!("survey.sql"), []).await?;
        survey.check_server()?;
        Ok(survey)
    }

    pub(crate) fn is_installed(&self) -> bool {
        self.ledger.is_some()
    }

    fn check_server(&self) -> Result<()> {
        let Self { database, encoding, login, .. } = self;
        let major = self.version / 10_000;
        Err(Error::Unsupported(if major < 15 {
            format!("this server is PostgreSQL {major}; upgrade it, as Lastro needs 15 or later")
        } else if encoding != "UTF8" {
            format!(
                "database {database} is encoded in {encoding}, and Lastro needs UTF8; make one \
                 with: CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0"
            )
        } else if let Some(LedgerAccess { owner, may_read: false, .. }) = &self.ledger {
            format!(
                "{login} may not read lastro.migrations; log in as the owner, {owner}, or as the \
                 service role, whose grants the `roles` command repairs"
            )
        } else {
            return Ok(());
        }))
    }

    /// Refuses unless this login can apply and revert steps.
    pub(super) fn check_may_migrate(&self) -> Result<()> {
        let (database, login) = (quoted(&self.database), quoted(&self.login));
        let creates = !(self.is_installed() || self.has_schema && self.has_extension);
        Err(Error::Unsupported(if self.read_only {
            format!("database {database} is read-only here; connect to the primary, for writing")
        } else if let Some(LedgerAccess { owner, may_write: false, .. }) = &self.ledger {
            format!("{login} does not own Lastro's tables; migrate as their owner, {owner}")
        } else if creates && !self.may_create {
            format!(
                "{login} may not create a schema in database {database}; migrate as its owner, or \
                 have an administrator run: ALTER DATABASE {database} OWNER TO {login}"
            )
        } else if !self.may_use_schema {
            format!(
                "{login} may not create tables in schema lastro; have an administrator run: \
                 ALTER SCHEMA lastro OWNER TO {login}"
            )
        } else {
            return Ok(());
        }))
    }

    /// Makes what precedes the first step: the extension, the schema and the runner's two tables.
    pub(super) async fn install(&self, db: &impl ConnectionTrait) -> Result<()> {
        if !self.has_extension {
            let schema = if self.has_public { "public" } else { "pg_catalog" };
            let create = format!("CREATE EXTENSION btree_gist SCHEMA {schema}");
            db.execute_unprepared(&create).await.map_err(|error| {
                Error::Unsupported(format!(
                    "Lastro needs the extension btree_gist ({}); install PostgreSQL's contrib \
                     package on the server, or have an administrator run: {create}",
                    Fault::from(&error)
                ))
            })?;
        }
        if !self.has_schema {
            db.execute_unprepared("CREATE SCHEMA lastro").await?;
        }
        db.execute_unprepared(include_str!("install.sql")).await?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Survey;

    #[test]
    fn a_server_older_than_15_is_told_to_upgrade() {
        let survey: Survey = serde_json::from_value(serde_json::json!({
            "version": 140_012, "encoding": "UTF8", "read_only": false, "database": "shop",
            "login": "owner", "may_create": true, "has_schema": false, "may_use_schema": true,
            "has_public": true, "has_extension": false, "withholds_execute": false,
            "ledger": null,
        }))
        .unwrap();
        assert_eq!(
            survey.check_server().unwrap_err().to_string(),
            "this server is PostgreSQL 14; upgrade it, as Lastro needs 15 or later"
        );
    }
}
