//! What the catalogue says about a database's roles and what they may do.

use sea_orm::ConnectionTrait;
use serde::Deserialize;
use serde_json::json;

use super::names;
use crate::Result;
use crate::connection::ask;
use crate::runner::Ledger;

/// A role, or `None` for PUBLIC.
pub(super) type Grantee = Option<String>;

#[derive(Debug, Deserialize)]
pub(super) struct Facts {
    pub(super) owner: String,
    /// The recorded roles, and those whose names this database might take.
    roles: Vec<Role>,
    pub(super) schemas: Vec<Namespace>,
    pub(super) relations: Vec<Relation>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Role {
    pub(super) name: String,
    pub(super) powers: Vec<String>,
    pub(super) member_of: Vec<String>,
    /// Those of its groups through which it can act as the owner or a superuser, or write past its grants.
    pub(super) powerful_groups: Vec<String>,
    pub(super) assumed_by: Vec<String>,
    pub(super) connects_here: bool,
    pub(super) connects_elsewhere: bool,
    pub(super) used_elsewhere: bool,
    pub(super) logs_in: bool,
}

#[derive(Debug, Deserialize)]
pub(super) struct Namespace {
    pub(super) name: String,
    pub(super) grants: Vec<(Grantee, String)>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Relation {
    pub(super) schema: String,
    pub(super) name: String,
    /// `pg_class.relkind`.
    pub(super) kind: char,
    pub(super) row_security: bool,
    pub(super) runs_as_invoker: bool,
    /// `pg_policy.polcmd` of `lastro_tenant`.
    pub(super) tenant_policy: Option<char>,
    pub(super) service_policy: Option<ServicePolicy>,
    pub(super) grants: Vec<(Grantee, String)>,
    pub(super) column_grants: Vec<(Grantee, String)>,
}

#[derive(Debug, Deserialize)]
pub(super) struct ServicePolicy {
    pub(super) roles: Vec<Grantee>,
    pub(super) allows_all: bool,
}

impl Facts {
    /// One statement, which any role may run.
    pub(super) async fn read(db: &impl ConnectionTrait, ledger: &Ledger) -> Result<Self> {
        let made = ledger.objects().filter(|it| it.is_relation()).map(|it| &*it.name);
        let relations: Vec<&str> = made.chain(["lastro.migrations", "lastro.roles"]).collect();
        let recorded: Vec<&str> = ledger.roles.iter().flat_map(|it| it.both()).collect();
        let stem = names::stem(&ledger.survey.database);
        let values = [json!(relations).into(), json!(recorded).into(), stem.into()];
        ask(db, include_str!("facts.sql"), values).await
    }

    /// The same tables, as if nothing about roles could be relied on.
    pub(super) fn stripped(mut self) -> Self {
        self.roles.clear();
        for schema in &mut self.schemas {
            schema.grants.retain(|(grantee, _)| grantee.is_none());
        }
        for relation in &mut self.relations {
            relation.grants.clear();
            relation.service_policy =
                relation.row_security.then(|| ServicePolicy { roles: Vec::new(), allows_all: false });
        }
        self
    }

    pub(super) fn role(&self, name: &str) -> Option<&Role> {
        self.roles.iter().find(|role| role.name == name)
    }
}
