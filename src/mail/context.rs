//! The snapshot of the record that a mail is about.

use serde::{Deserialize, Serialize};
use tracing::instrument;

use super::{AffiliationId, CampusId};
use crate::db::{self, Db, sql};
use crate::tenancy::UserId;
use crate::{Error, Result, TenantId, limits};

/// Which account and affiliations a mail is about. It says nothing of who asked for the mail or
/// who gets it.
///
/// It is a value, so capture it before the record changes or goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScopeContext {
    /// The account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<UserId>,
    /// The affiliations.
    pub affiliation_ids: Vec<AffiliationId>,
    /// Their types. The administrative query shows a mail if an administrator's is among them.
    pub affiliation_types: Vec<String>,
    /// Their campuses.
    pub campus_ids: Vec<CampusId>,
}

impl ScopeContext {
    pub(super) fn to_json(&self) -> Result<String> {
        limits::json("scope_context", &serde_json::json!(self))
    }

    fn of(user: UserId, affiliations: impl IntoIterator<Item = (AffiliationId, String, Option<CampusId>)>) -> Self {
        let mut context = Self { user_id: Some(user), ..Self::default() };
        for (id, r#type, campus) in affiliations {
            context.affiliation_ids.push(id);
            if !context.affiliation_types.contains(&r#type) {
                context.affiliation_types.push(r#type);
            }
            if let Some(campus) = campus.filter(|campus| !context.campus_ids.contains(campus)) {
                context.campus_ids.push(campus);
            }
        }
        context
    }
}

/// The context of one affiliation: its user, id, type and campus.
#[instrument(skip_all, fields(%tenant))]
pub async fn context_of_affiliation(db: &dyn Db, tenant: TenantId, affiliation: AffiliationId) -> Result<ScopeContext> {
    let row = super::affiliation(db, tenant, affiliation).await?;
    Ok(ScopeContext::of(row.user_id, [(row.id, row.r#type, row.campus_id)]))
}

/// The context of an account that is or was a member: all its affiliations in the tenant, the
/// deactivated ones too, by ascending id.
#[instrument(skip_all, fields(%tenant))]
pub async fn context_of_account(db: &dyn Db, tenant: TenantId, user: UserId) -> Result<ScopeContext> {
    let statement = sql!(
        "SELECT a.id, a.type, a.campus_id
         FROM lastro.memberships m LEFT JOIN lastro.affiliations a ON a.membership_id = m.id
         WHERE m.tenant_id = $1 AND m.user_id = $2 ORDER BY a.id",
        tenant,
        user,
    );
    let rows: Vec<(Option<AffiliationId>, Option<String>, Option<CampusId>)> =
        db::read(db, statement).await?.values()?;
    if rows.is_empty() {
        return Err(Error::NotFound("member"));
    }
    Ok(ScopeContext::of(user, rows.into_iter().filter_map(|(id, r#type, campus)| Some((id?, r#type?, campus)))))
}
