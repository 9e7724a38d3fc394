//! One attempt to hand a message to a transport. A delivery is the attempts that share a key.

use super::affiliations::{CAMPUS_ADMINISTRATOR, SYSTEM_ADMINISTRATOR};
use super::{AffiliationId, EmailMessageId, Purpose, affiliations, email_messages};
use crate::prelude::*;

id!(EmailAttemptId);

/// The most attempts that a delivery has.
pub const MAX_ATTEMPTS: i32 = 3;

/// Where an attempt stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize)]
#[sea_orm(rs_type = "String", db_type = "Text")]
#[serde(rename_all = "snake_case")]
pub enum AttemptStatus {
    /// It is waiting, or being sent.
    #[sea_orm(string_value = "queued")]
    Queued,
    /// The transport took it.
    #[sea_orm(string_value = "sent")]
    Sent,
    /// The transport did not take it, or nobody knows.
    #[sea_orm(string_value = "failed")]
    Failed,
}

/// A row of `email_delivery_attempts`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "email_delivery_attempts")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: EmailAttemptId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The content. Only imported history may lack it.
    pub email_message_id: Option<EmailMessageId>,
    /// The delivery, the same in all its attempts.
    pub delivery_key: Uuid,
    /// Why it is sent.
    pub purpose: Purpose,
    /// Where it is sent.
    pub recipient_email: String,
    /// Who asked for this attempt. None means that it is automatic.
    pub requested_by_affiliation_id: Option<AffiliationId>,
    /// Which attempt it is, from 1 to 3.
    #[sea_orm(default_value = 1)]
    pub attempt_number: i32,
    /// Where it stands.
    #[sea_orm(default_value = "queued")]
    pub status: AttemptStatus,
    /// The transport that was used.
    pub provider: Option<String>,
    /// What the transport calls the message.
    pub provider_message_id: Option<String>,
    /// When it was queued.
    #[sea_orm(default_expr = "now()")]
    pub queued_at: Option<DateTimeUtc>,
    /// When the transport took it.
    pub sent_at: Option<DateTimeUtc>,
    /// When it failed.
    pub failed_at: Option<DateTimeUtc>,
    /// A code that says why it failed.
    pub failure_reason: Option<String>,
    /// A snapshot of the record that the mail is about. It names neither recipient nor requester.
    pub scope_context: Option<Json>,
    /// Generated: the status, if the administrative query shows this delivery.
    pub listed_status: Option<AttemptStatus>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
    /// When the row last changed.
    #[sea_orm(default_expr = "now()")]
    pub updated_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The content, which pins the key and the purpose.
    #[sea_orm(
        belongs_to = "email_messages::Entity",
        from = "(Column::EmailMessageId, Column::DeliveryKey, Column::Purpose, Column::TenantId)",
        to = "(email_messages::Column::Id, email_messages::Column::DeliveryKey, email_messages::Column::Purpose, email_messages::Column::TenantId)"
    )]
    Message,
    /// Who asked for it.
    #[sea_orm(
        belongs_to = "affiliations::Entity",
        from = "(Column::RequestedByAffiliationId, Column::TenantId)",
        to = "(affiliations::Column::Id, affiliations::Column::TenantId)"
    )]
    Requester,
}

rule!(DELIVERY_KEY = "email_delivery_attempts_delivery_key", "a delivery uses an attempt number once");
rule!(MESSAGE_KEY = "email_delivery_attempts_message_key", "a message uses an attempt number once");
rule!(MESSAGE = "email_delivery_attempts_message_fkey", "an attempt has the key, purpose and tenant of its message");
rule!(
    REQUESTER = "email_delivery_attempts_requester_fkey",
    "a requester is an affiliation of the same tenant, and is kept once it has asked"
);
rule!(AT_MOST_THREE = "email_delivery_attempts_number_check", "a delivery has at most three attempts, numbered from 1");
rule!(
    HAS_MESSAGE = "email_delivery_attempts_message_check",
    "an attempt has a message, unless it is imported history of `account_created` or `new_affiliation`"
);
rule!(
    OUTCOME = "email_delivery_attempts_outcome_check",
    "only a sent attempt has `sent_at`, only a failed one has `failed_at`, and exactly the failed ones have a reason"
);
rule!(FINITE = "email_delivery_attempts_times_check", "an attempt's instants are finite");
rule!(
    CONTEXT = "email_delivery_attempts_context_check",
    "a context is an object with at most `user_id` (a number), `affiliation_ids` and `campus_ids` (arrays of numbers) and `affiliation_types` (an array of strings)"
);
rule!(
    STARTS_QUEUED = "email_delivery_attempts_start_check",
    "a new attempt is `queued` and has a message; only the owner imports others"
);
rule!(
    FOLLOWS_FAILURE = "email_delivery_attempts_sequence_check",
    "an attempt after the first exists only once the one before it has failed"
);
rule!(
    SAME_DELIVERY = "email_delivery_attempts_same_check",
    "all attempts of a delivery share message, purpose, recipient and context"
);
rule!(
    ACTIVE_REQUESTER = "email_delivery_attempts_requester_check",
    "the requester is active when its attempt is inserted"
);
rule!(
    NOTIFIED_ADDRESS = "email_delivery_attempts_notified_check",
    "a notification is mailed to the address of the notified affiliation, or of the user if it names none"
);
rule!(
    ENDS_ONCE = "email_delivery_attempts_end_check",
    "an attempt changes from `queued` to `sent` with `sent_at` or to `failed` with `failed_at`, and never again"
);
rule!(STAMPED = "email_delivery_attempts_updated_check", "the database sets `updated_at` at every change");
rule!(
    IN_OUTBOX = "email_delivery_attempts_outbox_check",
    "an attempt enters the outbox when it is inserted, and leaves it when it ends"
);
rule!(
    OWN_AFFILIATION = "email_delivery_attempts_requester_rule",
    "a person requests mail through their own active affiliation"
);
rule!(
    SAME_REQUEST = "email_delivery_attempts_repeat_rule",
    "a request that repeats a key queues nothing, and must repeat the rest too"
);
rule!(
    AT_MOST_ONCE = "email_delivery_attempts_once_rule",
    "an attempt is handed to a transport at most once, and one of unknown outcome is never retried automatically"
);
rule!(
    ADMINISTRATORS_ONLY = "email_delivery_attempts_viewer_rule",
    "the administrative query is open only to the viewer's own active `system_administrator` affiliation, in an active tenant"
);
const LISTED: Rule = Rule::new("email_delivery_attempts_listed_idx", "reads the administrative list, under any filter");
const FAILED: Rule = Rule::new("email_delivery_attempts_failed_idx", "finds failed attempts");
const TENANTS_FAILED: Rule = Rule::new("email_delivery_attempts_tenant_failed_idx", "finds a tenant's failed attempts");

/// A path's filter takes a missing key for "no", so each key is checked only if it is there.
const WELL_FORMED_CONTEXT: &str = r#"CASE WHEN jsonb_typeof(scope_context) <> 'object' THEN false
    ELSE scope_context - '{user_id,affiliation_ids,affiliation_types,campus_ids}'::text[] = '{}'
        AND NOT scope_context @? 'strict $ ? (@.user_id.type() != "number"
            || @.affiliation_ids.type() != "array" || @.affiliation_ids[*].type() != "number"
            || @.campus_ids.type() != "array" || @.campus_ids[*].type() != "number"
            || @.affiliation_types.type() != "array" || @.affiliation_types[*].type() != "string")'
    END"#;

const AUDIT_START: &str = "
SELECT id FROM lastro.email_delivery_attempts WHERE status = 'queued' AND email_message_id IS NULL";

const AUDIT_SEQUENCE: &str = "
SELECT a.id FROM lastro.email_delivery_attempts a
WHERE a.attempt_number > 1 AND NOT EXISTS (
    SELECT FROM lastro.email_delivery_attempts p
    WHERE p.tenant_id = a.tenant_id AND p.delivery_key = a.delivery_key
      AND p.attempt_number = a.attempt_number - 1 AND p.status = 'failed')";

const AUDIT_SAME: &str = "
SELECT a.id FROM lastro.email_delivery_attempts a
JOIN lastro.email_delivery_attempts p
  ON p.tenant_id = a.tenant_id AND p.delivery_key = a.delivery_key AND p.attempt_number = a.attempt_number - 1
WHERE (a.email_message_id, a.purpose, a.recipient_email, a.scope_context)
      IS DISTINCT FROM (p.email_message_id, p.purpose, p.recipient_email, p.scope_context)";

const AUDIT_OUTBOX: &str = "
SELECT a.id FROM lastro.email_delivery_attempts a
WHERE a.status = 'queued' AND NOT EXISTS (
    SELECT FROM lastro.email_outbox o WHERE o.attempt_id = a.id AND o.tenant_id = a.tenant_id)";

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.text_enum(|m| &mut m.purpose);
        t.text_enum(|m| &mut m.status);
        t.address(Column::RecipientEmail);
        t.code(Column::FailureReason);
        t.check(AT_MOST_THREE, Column::AttemptNumber.gte(1).and(Column::AttemptNumber.lte(MAX_ATTEMPTS)));
        t.check(
            HAS_MESSAGE,
            Column::EmailMessageId
                .is_not_null()
                .or(Column::Purpose.is_in([Purpose::AccountCreated, Purpose::NewAffiliation])),
        );
        // Imported history may lack its times, so it is the change of status that demands them.
        let is = |status| Column::Status.eq(status);
        t.check(
            OUTCOME,
            is(AttemptStatus::Sent)
                .or(Column::SentAt.is_null())
                .and(is(AttemptStatus::Failed).or(Column::FailedAt.is_null()))
                .and(is(AttemptStatus::Failed).eq(Column::FailureReason.is_not_null())),
        );
        let instants = ["queued_at", "sent_at", "failed_at", "created_at", "updated_at"];
        t.check(FINITE, Expr::cust(instants.map(|instant| format!("isfinite({instant})")).join(" AND ")));
        t.check(CONTEXT, Expr::cust(WELL_FORMED_CONTEXT));

        t.unique(DELIVERY_KEY, [Column::DeliveryKey, Column::AttemptNumber, Column::TenantId]);
        t.unique(MESSAGE_KEY, [Column::EmailMessageId, Column::AttemptNumber, Column::TenantId]);
        t.foreign_key(MESSAGE, Relation::Message);
        t.foreign_key(REQUESTER, Relation::Requester);

        t.permanent_except([
            Column::Status,
            Column::Provider,
            Column::ProviderMessageId,
            Column::SentAt,
            Column::FailedAt,
            Column::FailureReason,
            Column::UpdatedAt,
        ]);
        t.in_sql(STARTS_QUEUED).about([Column::Status, Column::EmailMessageId]).audited_by(AUDIT_START);
        t.in_sql(FOLLOWS_FAILURE).about([Column::AttemptNumber]).audited_by(AUDIT_SEQUENCE);
        t.in_sql(SAME_DELIVERY)
            .about([Column::EmailMessageId, Column::Purpose, Column::RecipientEmail, Column::ScopeContext])
            .audited_by(AUDIT_SAME);
        t.in_sql(ACTIVE_REQUESTER).about([Column::RequestedByAffiliationId]);
        t.in_sql(NOTIFIED_ADDRESS).about([Column::RecipientEmail]);
        t.in_sql(ENDS_ONCE).about([Column::Status]);
        t.in_sql(STAMPED).about([Column::UpdatedAt]);
        t.in_sql(IN_OUTBOX).audited_by(AUDIT_OUTBOX);
        t.in_application(OWN_AFFILIATION);
        t.in_application(SAME_REQUEST);
        t.in_application(AT_MOST_ONCE);
        t.in_application(ADMINISTRATORS_ONLY);

        // No index holds `status` itself, and each page has room for all its rows again, grown by
        // their outcomes. So marking everyday mail as sent stays in the page and touches no index.
        t.fillfactor(40);
        let about_an_administrator = Expr::cust(format!(
            "scope_context -> 'affiliation_types' ?| '{{{SYSTEM_ADMINISTRATOR},{CAMPUS_ADMINISTRATOR}}}'"
        ));
        t.generated(
            Column::ListedStatus,
            Expr::case(
                Column::Purpose.ne(Purpose::Notification).and(about_an_administrator),
                Expr::col(Column::Status),
            ),
        );
        t.index(LISTED, [Column::ListedStatus, Column::Purpose, Column::TenantId, Column::CreatedAt, Column::Id])
            .only_where(Column::ListedStatus.is_not_null());
        t.index(TENANTS_FAILED, [Column::TenantId, Column::Id]).only_where(Column::FailureReason.is_not_null());
        t.index(FAILED, [Column::Id]).only_where(Column::FailureReason.is_not_null());
    }
}

related!(tenant, Message => email_messages, Requester => affiliations);
active_model_behavior!();
redacted_debug!();
