//! Something that the application lets people do.

use crate::prelude::*;

id!(PermissionId);

/// A row of `permissions`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "permissions")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: PermissionId,
    /// What the application calls it.
    pub code: String,
    /// What it allows, for whoever edits profiles.
    #[sea_orm(default_value = "")]
    pub description: String,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(CODE_KEY = "permissions_code_key", "a code names one permission");
rule!(SYNC_ONLY_ADDS = "permissions_sync_rule", "syncing the catalogue only adds, so an old process undoes nothing");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.code(Column::Code);
        t.unique(CODE_KEY, [Column::Code]);
        t.shared_with_tenants();
        t.in_application(SYNC_ONLY_ADDS);
    }
}

active_model_behavior!();
redacted_debug!();
