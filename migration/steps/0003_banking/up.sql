-- Written by `generate` from the entities.

CREATE TABLE "lastro"."banks" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "code" text NOT NULL,
    "name" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "banks_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "banks_code_key" UNIQUE ("code"),
    CONSTRAINT "banks_code_check" CHECK (length("code") <= 120 AND ("code" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "banks_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);

CREATE TABLE "lastro"."bank_users" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "bank_id" bigint NOT NULL,
    "username" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "bank_users_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "bank_users_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "bank_users_username_key" UNIQUE ("bank_id", "tenant_id", "username"),
    CONSTRAINT "bank_users_username_check" CHECK (length("username") <= 200 AND ("username" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);
CREATE INDEX "bank_users_bank_idx" ON "lastro"."bank_users" ("bank_id", "tenant_id", "id");

CREATE TABLE "lastro"."bank_assignments" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "bank_user_id" bigint NOT NULL,
    "broker_id" bigint NOT NULL,
    "starts_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "ends_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "bank_assignments_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "bank_assignments_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "bank_assignments_period_check" CHECK (isfinite("starts_at") AND isfinite("ends_at") AND "ends_at" > "starts_at")
);
CREATE UNIQUE INDEX "bank_assignments_one_open_key" ON "lastro"."bank_assignments" ("tenant_id", "bank_user_id") WHERE "ends_at" IS NULL;
CREATE INDEX "bank_assignments_start_idx" ON "lastro"."bank_assignments" ("bank_user_id", "tenant_id", "starts_at");
CREATE INDEX "bank_assignments_broker_idx" ON "lastro"."bank_assignments" ("broker_id", "tenant_id");

CREATE TABLE "lastro"."credentials" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "bank_user_id" bigint NOT NULL,
    "kind" text NOT NULL,
    "revoked_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "credentials_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "credentials_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "credentials_kind_check" CHECK (length("kind") <= 120 AND ("kind" ~ '^[a-z0-9_.-]+$'))
);
CREATE UNIQUE INDEX "credentials_live_key" ON "lastro"."credentials" ("tenant_id", "bank_user_id", "kind") WHERE "credentials"."revoked_at" IS NULL;
CREATE INDEX "credentials_bank_user_idx" ON "lastro"."credentials" ("bank_user_id", "tenant_id");

CREATE TABLE "lastro"."credential_versions" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "credential_id" bigint NOT NULL,
    "version" integer NOT NULL,
    "sealed_secret" bytea NOT NULL,
    "key_id" text NOT NULL,
    "starts_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "ends_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "credential_versions_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "credential_versions_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "credential_versions_version_key" UNIQUE ("credential_id", "tenant_id", "version"),
    CONSTRAINT "credential_versions_period_check" CHECK (isfinite("starts_at") AND isfinite("ends_at") AND "ends_at" > "starts_at"),
    CONSTRAINT "credential_versions_version_check" CHECK ("credential_versions"."version" >= 1)
);
CREATE UNIQUE INDEX "credential_versions_one_active_key" ON "lastro"."credential_versions" ("tenant_id", "credential_id") WHERE "ends_at" IS NULL;

ALTER TABLE "lastro"."bank_users" ADD CONSTRAINT "bank_users_bank_fkey"
    FOREIGN KEY ("bank_id") REFERENCES "lastro"."banks" ("id");

ALTER TABLE "lastro"."bank_users" ADD CONSTRAINT "bank_users_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."bank_assignments" ADD CONSTRAINT "bank_assignments_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."credentials" ADD CONSTRAINT "credentials_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."credential_versions" ADD CONSTRAINT "credential_versions_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");
