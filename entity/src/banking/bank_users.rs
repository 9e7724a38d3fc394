//! A tenant's login at a bank's portal.

use super::{BankId, banks};
use crate::prelude::*;

id!(BankUserId);

/// A row of `bank_users`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "bank_users")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: BankUserId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The bank.
    pub bank_id: BankId,
    /// The login, as the bank's reports name it.
    pub username: String,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The bank.
    #[sea_orm(belongs_to = "banks::Entity", from = "Column::BankId", to = "banks::Column::Id")]
    Bank,
}

rule!(USERNAME_KEY = "bank_users_username_key", "a tenant has a user name once at a bank");

const AT_BANK: Rule = Rule::new("bank_users_bank_idx", "lists a tenant's logins at a bank");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.name(Column::Username);
        t.unique(USERNAME_KEY, [Column::BankId, Column::TenantId, Column::Username]);
        t.index(AT_BANK, [Column::BankId, Column::TenantId, Column::Id]);
    }
}

related!(tenant, Bank => banks);
active_model_behavior!();
redacted_debug!();
