//! A helper table on which transactions take turns.
//!
//! A trigger that checks a rule across rows first writes that rule's row here. Two transactions
//! that could break the rule together then conflict at every isolation level, which a lock alone
//! does not achieve.

use crate::prelude::*;

/// A row of `guards`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "guards")]
pub struct Model {
    /// The tenant.
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    /// The name of the rule.
    #[sea_orm(primary_key, auto_increment = false)]
    pub rule: String,
    /// The row for which the rule must hold.
    #[sea_orm(primary_key, auto_increment = false)]
    pub subject_id: i64,
    /// How often the rule was checked for it.
    #[sea_orm(default_value = 1)]
    pub turns: i64,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_helper(Column::TenantId);
        // A transaction with an old snapshot would meet no conflict on a row that is gone.
        t.permanent_except([Column::Turns]);
    }
}

active_model_behavior!();
redacted_debug!();
