//! An account: one person, in any number of tenants.

use crate::prelude::*;

id!(UserId);

/// A row of `users`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "users")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: UserId,
    /// What the person is called.
    pub name: String,
    /// Their address, as typed.
    pub email: Option<String>,
    /// Generated: the address as it is compared.
    pub folded_email: Option<String>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

rule!(EMAIL_KEY = "users_email_key", "an address belongs to one account");
rule!(
    STABLE_LETTERS = "users_email_letters_check",
    "an address holds no letter that versions of PostgreSQL fold differently"
);
rule!(
    OWN_EMAIL = "users_own_email_rule",
    "only the user or the platform changes an account, never a tenant's administrator"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.name(Column::Name);
        t.generated(Column::FoldedEmail, text::folded(Expr::col(Column::Email)));
        t.address(Column::FoldedEmail);
        // Unicode added these after PostgreSQL 15. A later server folds them, so a restore there
        // could make two addresses equal.
        let newer = r"[\U0001ccd6-\U0001ccf9\U0001e030-\U0001e06d]";
        t.check(STABLE_LETTERS, text::matches(Expr::col(Column::Email), newer).not());
        t.unique(EMAIL_KEY, [Column::FoldedEmail]);
        // The policy of `memberships` narrows the subquery to the tenant. Without the OFFSET, reading
        // one account could first hash all the tenant's members.
        t.shown_to_tenant(
            "a tenant transaction reads the accounts of its live members, and writes none",
            "EXISTS (SELECT FROM lastro.memberships m WHERE m.user_id = users.id AND m.removed_at IS NULL OFFSET 0)",
        );
        t.in_application(OWN_EMAIL);
    }
}

active_model_behavior!();
redacted_debug!();
