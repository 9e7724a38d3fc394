//! The scope ceiling: each row is one scope and reach at which a permission may be granted.
//!
//! Every grant points at its allowance. So raising a ceiling is an INSERT, and lowering it a DELETE
//! that is refused while a grant stands above it.

use super::{PermissionId, Reach, Scope, permissions};
use crate::prelude::*;

id!(PermissionAllowanceId);

/// A row of `permission_allowances`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "permission_allowances")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: PermissionAllowanceId,
    /// The permission.
    pub permission_id: PermissionId,
    /// Where the profile lives.
    pub scope: Scope,
    /// Whose records the grant covers.
    pub reach: Reach,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The permission.
    #[sea_orm(belongs_to = "permissions::Entity", from = "Column::PermissionId", to = "permissions::Column::Id")]
    Permission,
}

rule!(ONCE_KEY = "permission_allowances_once_key", "a permission is allowed once at a scope and reach");
rule!(
    REACH_FITS_SCOPE = "permission_allowances_fit_check",
    "scope `broker` reaches up to `broker`, `tenant` reaches `own`, `team` or `tenant`, and `platform` goes only with `platform`"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.text_enum(|m| &mut m.scope);
        t.text_enum(|m| &mut m.reach);
        t.unique(ONCE_KEY, [Column::PermissionId, Column::Scope, Column::Reach]);
        let fits = |scope: Scope| Column::Scope.ne(scope).or(Column::Reach.is_in(scope.reaches().iter().copied()));
        t.check(REACH_FITS_SCOPE, fits(Scope::Broker).and(fits(Scope::Tenant)).and(fits(Scope::Platform)));
        t.shared_with_tenants();
    }
}

related!(Permission => permissions);
active_model_behavior!();
redacted_debug!();
