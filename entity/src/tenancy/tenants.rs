//! A customer, whose rows never mix with those of another.

use crate::prelude::*;

id!(TenantId);

/// Whether a tenant is in service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text")]
pub enum TenantStatus {
    /// In service.
    #[sea_orm(string_value = "active")]
    Active,
    /// Its rows are kept, but its members may do nothing and its mail waits.
    #[sea_orm(string_value = "suspended")]
    Suspended,
}

/// A row of `tenants`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "tenants")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: TenantId,
    /// A code that names it in URLs.
    pub slug: String,
    /// What it is called.
    pub name: String,
    /// Whether its members may act.
    #[sea_orm(default_value = "active")]
    pub status: TenantStatus,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(SLUG_KEY = "tenants_slug_key", "a slug names one tenant");
rule!(HAS_OWNER = "tenants_owner_check", "an active tenant has at least one live owner");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.code(Column::Slug);
        t.name(Column::Name);
        t.text_enum(|m| &mut m.status);
        t.unique(SLUG_KEY, [Column::Slug]);
        t.in_sql(HAS_OWNER).audited_by(
            "SELECT t.id FROM lastro.tenants t
                 WHERE t.status = 'active' AND NOT EXISTS (
                     SELECT FROM lastro.memberships m
                     WHERE m.tenant_id = t.id AND m.is_owner AND m.removed_at IS NULL)",
        );
        t.shown_to_tenant(
            "a tenant transaction reads its own tenant, and writes none",
            "id = (SELECT nullif(current_setting('lastro.tenant_id', true), '')::bigint)",
        );
    }
}

active_model_behavior!();
redacted_debug!();
