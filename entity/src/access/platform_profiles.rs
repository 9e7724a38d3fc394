//! A named set of permissions for the platform's own staff.

use crate::prelude::*;

id!(PlatformProfileId);

/// A row of `platform_profiles`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "platform_profiles")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: PlatformProfileId,
    /// What it is called.
    pub name: String,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(NAME_KEY = "platform_profiles_name_key", "a name belongs to one platform profile");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.name(Column::Name);
        t.unique(NAME_KEY, [Column::Name]);
    }
}

active_model_behavior!();
redacted_debug!();
