//! Something that a member types to say who they are.

use super::{MembershipId, UserId, login_format, memberships};
use crate::prelude::*;

id!(UserLoginId);

/// The sorts of login, each with its own normal form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text")]
pub enum LoginKind {
    /// An e-mail address.
    #[sea_orm(string_value = "email")]
    Email,
    /// A user name.
    #[sea_orm(string_value = "username")]
    Username,
    /// A phone number with its country code.
    #[sea_orm(string_value = "phone")]
    Phone,
    /// A Brazilian taxpayer number.
    #[sea_orm(string_value = "cpf")]
    Cpf,
}

/// A row of `user_logins`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "user_logins")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: UserLoginId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The member.
    pub membership_id: MembershipId,
    /// The member's account.
    pub user_id: UserId,
    /// What sort of login it is.
    pub kind: LoginKind,
    /// The login as typed.
    pub value: String,
    /// Generated: the login as it is compared.
    pub normalized_value: String,
    /// When it stopped working.
    pub retired_at: Option<DateTimeUtc>,
    /// Generated: true until retired.
    pub live: Option<bool>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The member, which pins `user_id`.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::UserId, Column::TenantId)",
        to = "(memberships::Column::Id, memberships::Column::UserId, memberships::Column::TenantId)"
    )]
    Membership,
    /// The member, for as long as this row is live.
    #[sea_orm(
        belongs_to = "memberships::Entity",
        from = "(Column::MembershipId, Column::TenantId, Column::Live)",
        to = "(memberships::Column::Id, memberships::Column::TenantId, memberships::Column::Live)"
    )]
    LiveMembership,
}

rule!(LIVE_KEY = "user_logins_live_key", "a login belongs to one member of a tenant at a time");
rule!(NEEDS_LIVE_MEMBERSHIP = "user_logins_live_member_fkey", "a live login needs a live membership");
rule!(VISIBLE = "user_logins_chars_check", "a login must not hold a space, a control or an invisible character");
rule!(EMAIL = "user_logins_email_check", "an e-mail login has one `@` between two parts");
rule!(
    LATIN = "user_logins_latin_check",
    "an e-mail login or user name is 1 to 254 printable ASCII characters or Latin-1 letters"
);
rule!(PHONE = "user_logins_phone_check", "a phone starts with `+` and its country code, and has 8 to 15 digits");
rule!(CPF = "user_logins_cpf_check", "a CPF is 11 digits, not all alike, with the right check digits");
rule!(
    LOOK_UP = "user_logins_look_up_rule",
    "a look-up normalises as the column does, and finds nobody in a suspended tenant"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        let value = || Expr::col(Column::NormalizedValue);
        t.text_enum(|m| &mut m.kind);
        t.generated(
            Column::NormalizedValue,
            login_format::normalized(Expr::col(Column::Kind), Expr::col(Column::Value)),
        );
        t.visible(Column::NormalizedValue).named(VISIBLE);
        t.check(EMAIL, Column::Kind.ne(LoginKind::Email).or(text::is_address(value())));
        t.check(
            LATIN,
            Column::Kind.is_not_in([LoginKind::Email, LoginKind::Username]).or(login_format::is_latin(value())),
        );
        t.check(PHONE, Column::Kind.ne(LoginKind::Phone).or(login_format::is_phone(value())));
        t.check(CPF, Column::Kind.ne(LoginKind::Cpf).or(login_format::is_cpf(value())));
        t.unique(LIVE_KEY, [Column::TenantId, Column::Kind, Column::NormalizedValue])
            .only_where(Column::RetiredAt.is_null());
        t.set_once(Column::RetiredAt);
        t.live_while(Column::Live, Column::RetiredAt.is_null());
        t.foreign_key(NEEDS_LIVE_MEMBERSHIP, Relation::LiveMembership);
        t.in_application(LOOK_UP);
    }
}

related!(tenant, Membership => memberships);
active_model_behavior!();
redacted_debug!();
