//! One kind of secret of a bank login. Its values are its versions.

use super::{BankUserId, bank_users};
use crate::prelude::*;

id!(CredentialId);

/// A row of `credentials`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "credentials")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: CredentialId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The login.
    pub bank_user_id: BankUserId,
    /// A code that says which secret it is, such as `password`.
    pub kind: String,
    /// When it stopped being used.
    pub revoked_at: Option<DateTimeUtc>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The login.
    #[sea_orm(
        belongs_to = "bank_users::Entity",
        from = "(Column::BankUserId, Column::TenantId)",
        to = "(bank_users::Column::Id, bank_users::Column::TenantId)"
    )]
    BankUser,
}

rule!(LIVE_KEY = "credentials_live_key", "a bank login has one unrevoked credential of a kind");
rule!(
    ONE_ACTIVE_VERSION = "credentials_active_version_check",
    "an unrevoked credential has exactly one active version, and a revoked one has none"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.code(Column::Kind);
        t.unique(LIVE_KEY, [Column::TenantId, Column::BankUserId, Column::Kind])
            .only_where(Column::RevokedAt.is_null());
        t.set_once(Column::RevokedAt);
        t.in_sql(ONE_ACTIVE_VERSION).about([Column::RevokedAt]).audited_by(
            "SELECT c.id FROM lastro.credentials c
                 WHERE (c.revoked_at IS NULL) <> EXISTS (
                     SELECT FROM lastro.credential_versions v
                     WHERE v.credential_id = c.id AND v.ends_at IS NULL)",
        );
    }
}

related!(tenant, BankUser => bank_users);
active_model_behavior!();
redacted_debug!();
