//! A business that works under a tenant, with profiles and records of its own.

use crate::prelude::*;

id!(BrokerId);

/// A row of `brokers`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "brokers")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: BrokerId,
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

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.name(Column::Name);
    }
}

related!(tenant);
active_model_behavior!();
redacted_debug!();
