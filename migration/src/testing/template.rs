//! The migrated database that test databases are copies of.

use std::time::{SystemTime, UNIX_EPOCH};

use sea_orm::{ConnectionTrait, TransactionTrait};
use serde::{Deserialize, Serialize};

use super::host::Host;
use crate::connection::{ask, literal};
use crate::digest::digest;
use crate::local::OWNER;
use crate::roles::{self, Roles};
use crate::{History, Result, connect};

/// The comment on a template, which is written last and so also says that it is whole.
#[derive(Serialize, Deserialize)]
struct Label {
    roles: Roles,
    used_at: u64,
}

/// The template's name, which changes whenever a step does.
pub(super) fn name(history: &History) -> Result<String> {
    let mut parts = vec![env!("CARGO_PKG_VERSION")];
    for layer in history.layers() {
        parts.push(layer.name());
        parts.extend(layer.steps()?.iter().map(|step| step.checksum()));
    }
    Ok(format!("lastro_template_{}", &digest(parts)[..16]))
}

/// Builds the template unless some process has, and gives its roles.
pub(super) async fn ensure(host: &Host, name: &str, history: &History) -> Result<Roles> {
    const LABEL: &str = "SELECT shobj_description(oid, 'pg_database')::json FROM pg_database WHERE datname = $1";
    let turn = host.admin.begin().await?;
    turn.execute_unprepared(&format!("SELECT pg_advisory_xact_lock(hashtext('{name}'))")).await?;
    let roles = match ask::<Option<Label>>(&turn, LABEL, [name.into()]).await? {
        Some(label) => label.roles,
        None => build(host, name, history).await?,
    };
    let used_at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let label = Label { roles, used_at };
    let comment = literal(&serde_json::json!(label).to_string());
    turn.execute_unprepared(&format!("COMMENT ON DATABASE {name} IS {comment}")).await?;
    host.allow_login(&turn, &label.roles.service).await?;
    turn.commit().await?;
    Ok(label.roles)
}

async fn build(host: &Host, name: &str, history: &History) -> Result<Roles> {
    host.discard(name).await?;
    create_empty(host, name).await?;
    let db = connect(&host.url(Some(OWNER), name)).await?;
    let migrated = async {
        history.up(&db).await?;
        roles::review(&db).await
    }
    .await;
    db.close().await?;
    if migrated.is_err() {
        host.discard(name).await?;
    }
    let roles = migrated?.roles;
    // One connection left on a template would make every copy fail.
    host.admin.execute_unprepared(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false")).await?;
    Ok(roles)
}

pub(super) async fn create_empty(host: &Host, name: &str) -> Result<()> {
    copy(host, "template0 ENCODING 'UTF8'", name).await
}

pub(super) async fn copy(host: &Host, template: &str, name: &str) -> Result<()> {
    host.admin.execute_unprepared(&format!("CREATE DATABASE {name} OWNER {OWNER} TEMPLATE {template}")).await?;
    Ok(())
}
