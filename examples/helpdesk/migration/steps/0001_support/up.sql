-- Written by `generate` from the entities.

CREATE TABLE "public"."tickets" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "author_id" bigint NOT NULL,
    "team_id" bigint NOT NULL,
    "subject" text NOT NULL,
    "closed_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "tickets_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "tickets_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "tickets_subject_check" CHECK (length("subject") <= 200 AND ("subject" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "tickets_subject_line_check" CHECK (NOT ("subject" ~ E'[\\u0001-\\u0008\\u000a-\\u001f\\u007f-\\u009f\\u2028\\u2029]'))
);
CREATE UNIQUE INDEX "tickets_open_key" ON "public"."tickets" ("tenant_id", "author_id", "subject") WHERE "tickets"."closed_at" IS NULL;
CREATE INDEX "tickets_author_idx" ON "public"."tickets" ("author_id", "tenant_id");
CREATE INDEX "tickets_team_idx" ON "public"."tickets" ("team_id", "tenant_id");

CREATE TABLE "public"."replies" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "ticket_id" bigint NOT NULL,
    "author_id" bigint NOT NULL,
    "body" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "replies_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "replies_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "replies_body_check" CHECK ("body" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'),
    CONSTRAINT "replies_body_length_check" CHECK (length("body") <= 10000)
);
CREATE INDEX "replies_ticket_idx" ON "public"."replies" ("ticket_id", "tenant_id");
CREATE INDEX "replies_author_idx" ON "public"."replies" ("author_id", "tenant_id");

ALTER TABLE "public"."tickets" ADD CONSTRAINT "tickets_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "public"."replies" ADD CONSTRAINT "replies_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");
