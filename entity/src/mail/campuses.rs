//! A place to which an affiliation may be tied.

use crate::prelude::*;

id!(CampusId);

/// A row of `campuses`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "campuses")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: CampusId,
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
