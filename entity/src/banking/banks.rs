//! A bank at whose portal tenants hold logins.

use crate::prelude::*;

id!(BankId);

/// A row of `banks`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "banks")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: BankId,
    /// Its code.
    pub code: String,
    /// What it is called.
    pub name: String,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(CODE_KEY = "banks_code_key", "a code names one bank");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.code(Column::Code);
        t.name(Column::Name);
        t.unique(CODE_KEY, [Column::Code]);
        t.shared_with_tenants();
    }
}

active_model_behavior!();
redacted_debug!();
