//! A group of members whose records the `team` reach covers.

use crate::prelude::*;

id!(TeamId);

/// A row of `teams`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "teams")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: TeamId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// What it is called.
    pub name: String,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(NAME_KEY = "teams_name_key", "a name belongs to one team of a tenant");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.name(Column::Name);
        t.unique(NAME_KEY, [Column::TenantId, Column::Name]);
    }
}

related!(tenant);
active_model_behavior!();
redacted_debug!();
