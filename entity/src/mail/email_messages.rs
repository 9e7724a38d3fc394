//! The content of one delivery, kept as it was requested.

use sea_orm::sea_query::Func;

use super::{NotificationId, notifications};
use crate::prelude::*;

id!(EmailMessageId);

/// The most characters in a subject.
pub const MAX_SUBJECT_CHARS: i32 = 998;
/// The most bytes in each of the two bodies.
pub const MAX_BODY_BYTES: i32 = 1 << 20;

/// Why a message is sent. All but the first are *administrative*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize)]
#[sea_orm(rs_type = "String", db_type = "Text")]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The application's everyday mail.
    #[sea_orm(string_value = "notification")]
    Notification,
    /// An account was created.
    #[sea_orm(string_value = "account_created")]
    AccountCreated,
    /// An account gained an affiliation.
    #[sea_orm(string_value = "new_affiliation")]
    NewAffiliation,
    /// An account's address changed.
    #[sea_orm(string_value = "account_email_changed")]
    AccountEmailChanged,
    /// An administrator changed or removed an account or affiliation.
    #[sea_orm(string_value = "administrative_change")]
    AdministrativeChange,
}

/// A row of `email_messages`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "email_messages")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: EmailMessageId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The delivery, as its requester names it.
    pub delivery_key: Uuid,
    /// Why it is sent.
    pub purpose: Purpose,
    /// The notification that it carries.
    pub notification_id: Option<NotificationId>,
    /// One line.
    pub subject: String,
    /// The body as plain text.
    pub content_text: Option<String>,
    /// The body as HTML.
    pub content_html: Option<String>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The notification that it carries.
    #[sea_orm(
        belongs_to = "notifications::Entity",
        from = "(Column::NotificationId, Column::TenantId)",
        to = "(notifications::Column::Id, notifications::Column::TenantId)"
    )]
    Notification,
}

rule!(DELIVERY_KEY = "email_messages_delivery_key", "a delivery has one message");
rule!(
    SUBJECT = "email_messages_subject_check",
    "a subject is one line of at most 998 characters, not blank and with no control character"
);
rule!(BODY = "email_messages_body_check", "a message has a text body, an HTML body or both, each of at most 1 MiB");
rule!(
    ONLY_NOTIFICATIONS = "email_messages_notification_check",
    "only a message of purpose `notification` points at a notification"
);
rule!(
    NOTIFICATION = "email_messages_notification_fkey",
    "a message's notification is of the same tenant, and is kept once mailed"
);

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.text_enum(|m| &mut m.purpose);
        let subject = || Expr::col(Column::Subject);
        t.check(
            SUBJECT,
            text::at_most(subject(), MAX_SUBJECT_CHARS)
                .and(text::is_not_blank(subject()))
                .and(text::is_one_line(subject())),
        );
        let bytes = |body| Expr::from(Func::cust("octet_length").arg(Expr::col(body)));
        let longest = || Func::greatest([bytes(Column::ContentText), bytes(Column::ContentHtml), Expr::val(0)]);
        t.check(BODY, longest().gt(0).and(longest().lte(MAX_BODY_BYTES)));
        t.check(ONLY_NOTIFICATIONS, Column::NotificationId.is_null().or(Column::Purpose.eq(Purpose::Notification)));
        t.foreign_key(NOTIFICATION, Relation::Notification);
        t.unique(DELIVERY_KEY, [Column::DeliveryKey, Column::TenantId]);
        t.supporting_key([Column::Id, Column::DeliveryKey, Column::Purpose, Column::TenantId]);
        t.permanent();
    }
}

related!(tenant, Notification => notifications);
active_model_behavior!();
redacted_debug!();
