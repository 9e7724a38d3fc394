-- Written by `generate` from the entities.

CREATE TABLE "lastro"."campuses" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "name" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "campuses_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "campuses_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "campuses_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);

CREATE TABLE "lastro"."affiliations" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "membership_id" bigint NOT NULL,
    "user_id" bigint NOT NULL,
    "type" text NOT NULL,
    "campus_id" bigint,
    "email" text NOT NULL,
    "deactivated_at" timestamp with time zone,
    "live" bool GENERATED ALWAYS AS ((CASE WHEN ("affiliations"."deactivated_at" IS NULL) THEN TRUE END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "affiliations_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "affiliations_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "affiliations_id_membership_key" UNIQUE ("id", "membership_id", "tenant_id"),
    CONSTRAINT "affiliations_type_check" CHECK (length("type") <= 120 AND ("type" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "affiliations_email_chars_check" CHECK (NOT ("email" ~ E'[\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "affiliations_email_check" CHECK (length("email") <= 254 AND ("email" ~ '^[^@]+@[^@]+$')),
    CONSTRAINT "affiliations_campus_check" CHECK ((CASE WHEN ("affiliations"."type" = 'system_administrator') THEN "affiliations"."campus_id" IS NULL WHEN ("affiliations"."type" = 'campus_administrator') THEN "affiliations"."campus_id" IS NOT NULL END))
);
CREATE UNIQUE INDEX "affiliations_active_key" ON "lastro"."affiliations" ("membership_id", "type", "campus_id", "tenant_id") NULLS NOT DISTINCT WHERE "affiliations"."deactivated_at" IS NULL;
CREATE INDEX "affiliations_membership_idx" ON "lastro"."affiliations" ("membership_id", "tenant_id");
CREATE INDEX "affiliations_campus_idx" ON "lastro"."affiliations" ("campus_id", "tenant_id") WHERE "campus_id" IS NOT NULL;

CREATE TABLE "lastro"."notifications" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "membership_id" bigint NOT NULL,
    "user_id" bigint NOT NULL,
    "affiliation_id" bigint,
    "type" text NOT NULL,
    "data" jsonb NOT NULL DEFAULT ('{}'),
    "read_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "notifications_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "notifications_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "notifications_type_check" CHECK (length("type") <= 120 AND ("type" ~ '^[a-z0-9_.-]+$'))
);
CREATE INDEX "notifications_member_idx" ON "lastro"."notifications" ("membership_id", "tenant_id", "id");
CREATE INDEX "notifications_unread_idx" ON "lastro"."notifications" ("membership_id", "tenant_id", "id") WHERE "notifications"."read_at" IS NULL;
CREATE INDEX "notifications_affiliation_idx" ON "lastro"."notifications" ("affiliation_id", "tenant_id") WHERE "affiliation_id" IS NOT NULL;

CREATE TABLE "lastro"."email_messages" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "delivery_key" uuid NOT NULL,
    "purpose" text NOT NULL,
    "notification_id" bigint,
    "subject" text NOT NULL,
    "content_text" text,
    "content_html" text,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "email_messages_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "email_messages_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "email_messages_delivery_key" UNIQUE ("delivery_key", "tenant_id"),
    CONSTRAINT "email_messages_id_delivery_key_key" UNIQUE ("id", "delivery_key", "purpose", "tenant_id"),
    CONSTRAINT "email_messages_purpose_check" CHECK ("purpose" IN ('notification', 'account_created', 'new_affiliation', 'account_email_changed', 'administrative_change')),
    CONSTRAINT "email_messages_subject_check" CHECK (length("subject") <= 998 AND ("subject" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]') AND (NOT ("subject" ~ E'[\\u0001-\\u0008\\u000a-\\u001f\\u007f-\\u009f\\u2028\\u2029]'))),
    CONSTRAINT "email_messages_body_check" CHECK (GREATEST(octet_length("content_text"), octet_length("content_html"), 0) > 0 AND GREATEST(octet_length("content_text"), octet_length("content_html"), 0) <= 1048576),
    CONSTRAINT "email_messages_notification_check" CHECK ("email_messages"."notification_id" IS NULL OR "email_messages"."purpose" = 'notification')
);
CREATE INDEX "email_messages_notification_idx" ON "lastro"."email_messages" ("notification_id", "tenant_id") WHERE "notification_id" IS NOT NULL;

CREATE TABLE "lastro"."email_delivery_attempts" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "email_message_id" bigint,
    "delivery_key" uuid NOT NULL,
    "purpose" text NOT NULL,
    "recipient_email" text NOT NULL,
    "requested_by_affiliation_id" bigint,
    "attempt_number" integer NOT NULL DEFAULT (1),
    "status" text NOT NULL DEFAULT ('queued'),
    "provider" text,
    "provider_message_id" text,
    "queued_at" timestamp with time zone DEFAULT (now()),
    "sent_at" timestamp with time zone,
    "failed_at" timestamp with time zone,
    "failure_reason" text,
    "scope_context" jsonb,
    "listed_status" text GENERATED ALWAYS AS ((CASE WHEN ("email_delivery_attempts"."purpose" <> 'notification' AND (scope_context -> 'affiliation_types' ?| '{system_administrator,campus_administrator}')) THEN "status" END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "updated_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "email_delivery_attempts_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "email_delivery_attempts_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "email_delivery_attempts_delivery_key" UNIQUE ("delivery_key", "attempt_number", "tenant_id"),
    CONSTRAINT "email_delivery_attempts_message_key" UNIQUE ("email_message_id", "attempt_number", "tenant_id"),
    CONSTRAINT "email_delivery_attempts_purpose_check" CHECK ("purpose" IN ('notification', 'account_created', 'new_affiliation', 'account_email_changed', 'administrative_change')),
    CONSTRAINT "email_delivery_attempts_status_check" CHECK ("status" IN ('queued', 'sent', 'failed')),
    CONSTRAINT "email_delivery_attempts_recipient_chars_check" CHECK (NOT ("recipient_email" ~ E'[\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "email_delivery_attempts_recipient_email_check" CHECK (length("recipient_email") <= 254 AND ("recipient_email" ~ '^[^@]+@[^@]+$')),
    CONSTRAINT "email_delivery_attempts_failure_reason_check" CHECK (length("failure_reason") <= 120 AND ("failure_reason" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "email_delivery_attempts_number_check" CHECK ("email_delivery_attempts"."attempt_number" >= 1 AND "email_delivery_attempts"."attempt_number" <= 3),
    CONSTRAINT "email_delivery_attempts_message_check" CHECK ("email_delivery_attempts"."email_message_id" IS NOT NULL OR "email_delivery_attempts"."purpose" IN ('account_created', 'new_affiliation')),
    CONSTRAINT "email_delivery_attempts_outcome_check" CHECK (("email_delivery_attempts"."status" = 'sent' OR "email_delivery_attempts"."sent_at" IS NULL) AND ("email_delivery_attempts"."status" = 'failed' OR "email_delivery_attempts"."failed_at" IS NULL) AND ("email_delivery_attempts"."status" = 'failed') = ("email_delivery_attempts"."failure_reason" IS NOT NULL)),
    CONSTRAINT "email_delivery_attempts_times_check" CHECK (isfinite(queued_at) AND isfinite(sent_at) AND isfinite(failed_at) AND isfinite(created_at) AND isfinite(updated_at)),
    CONSTRAINT "email_delivery_attempts_context_check" CHECK (CASE WHEN jsonb_typeof(scope_context) <> 'object' THEN false
    ELSE scope_context - '{user_id,affiliation_ids,affiliation_types,campus_ids}'::text[] = '{}'
        AND NOT scope_context @? 'strict $ ? (@.user_id.type() != "number"
            || @.affiliation_ids.type() != "array" || @.affiliation_ids[*].type() != "number"
            || @.campus_ids.type() != "array" || @.campus_ids[*].type() != "number"
            || @.affiliation_types.type() != "array" || @.affiliation_types[*].type() != "string")'
    END)
) WITH (fillfactor = 40);
CREATE INDEX "email_delivery_attempts_listed_idx" ON "lastro"."email_delivery_attempts" ("listed_status", "purpose", "tenant_id", "created_at", "id") WHERE "email_delivery_attempts"."listed_status" IS NOT NULL;
CREATE INDEX "email_delivery_attempts_tenant_failed_idx" ON "lastro"."email_delivery_attempts" ("tenant_id", "id") WHERE "email_delivery_attempts"."failure_reason" IS NOT NULL;
CREATE INDEX "email_delivery_attempts_failed_idx" ON "lastro"."email_delivery_attempts" ("id") WHERE "email_delivery_attempts"."failure_reason" IS NOT NULL;
CREATE INDEX "email_delivery_attempts_requested_by_idx" ON "lastro"."email_delivery_attempts" ("requested_by_affiliation_id", "tenant_id") WHERE "requested_by_affiliation_id" IS NOT NULL;

CREATE TABLE "lastro"."email_outbox" (
    "attempt_id" bigint NOT NULL,
    "tenant_id" bigint NOT NULL,
    "due_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "claim" uuid,
    CONSTRAINT "email_outbox_pkey" PRIMARY KEY ("attempt_id", "tenant_id")
);
CREATE INDEX "email_outbox_waiting_idx" ON "lastro"."email_outbox" ("tenant_id", "due_at") WHERE "email_outbox"."claim" IS NULL;
CREATE INDEX "email_outbox_claimed_idx" ON "lastro"."email_outbox" ("due_at") WHERE "email_outbox"."claim" IS NOT NULL;

ALTER TABLE "lastro"."campuses" ADD CONSTRAINT "campuses_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."affiliations" ADD CONSTRAINT "affiliations_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."notifications" ADD CONSTRAINT "notifications_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."email_messages" ADD CONSTRAINT "email_messages_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."email_delivery_attempts" ADD CONSTRAINT "email_delivery_attempts_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");
