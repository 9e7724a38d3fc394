//! One value of a credential. It is active while its period is open.

use super::{CredentialId, credentials};
use crate::prelude::*;

id!(CredentialVersionId);

/// Bytes that the application has encrypted. `Debug` never shows them.
#[derive(Clone, PartialEq, Eq, DeriveValueType)]
pub struct Sealed(pub Vec<u8>);

impl std::fmt::Debug for Sealed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Sealed(..)")
    }
}

/// A row of `credential_versions`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "credential_versions")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: CredentialVersionId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The credential.
    pub credential_id: CredentialId,
    /// Its number, from 1.
    pub version: i32,
    /// The secret, encrypted by the application.
    pub sealed_secret: Sealed,
    /// Which of the application's keys sealed it.
    pub key_id: String,
    /// The first instant of the period.
    pub starts_at: DateTimeUtc,
    /// The first instant after it, or none while it is open.
    pub ends_at: Option<DateTimeUtc>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The credential.
    #[sea_orm(
        belongs_to = "credentials::Entity",
        from = "(Column::CredentialId, Column::TenantId)",
        to = "(credentials::Column::Id, credentials::Column::TenantId)"
    )]
    Credential,
}

rule!(ONE_ACTIVE_KEY = "credential_versions_one_active_key", "a credential has one version at a time");
rule!(VERSION_KEY = "credential_versions_version_key", "a credential uses a version number once");
rule!(FROM_ONE = "credential_versions_version_check", "versions are numbered from 1");
rule!(
    NO_GAP = "credential_versions_rotation_rule",
    "a rotation closes one version and opens the next at the same instant"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.period(Column::StartsAt, Column::EndsAt);
        t.one_at_a_time(ONE_ACTIVE_KEY, [Column::TenantId, Column::CredentialId], (Column::StartsAt, Column::EndsAt));
        t.unique(VERSION_KEY, [Column::CredentialId, Column::TenantId, Column::Version]);
        t.check(FROM_ONE, Column::Version.gte(1));
        t.frozen([Column::CredentialId, Column::Version]);
        t.in_application(NO_GAP);
    }
}

related!(tenant, Credential => credentials);
active_model_behavior!();
redacted_debug!();
