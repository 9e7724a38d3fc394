-- Written by `generate` from the entities.

CREATE TABLE "lastro"."users" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "name" text NOT NULL,
    "email" text,
    "folded_email" text GENERATED ALWAYS AS (btrim(translate(normalize("email", NFKC), 'ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ', 'abcdefghijklmnopqrstuvwxyzàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþ'), ' ' || chr(9) || chr(10) || chr(11) || chr(12) || chr(13) || chr(133) || chr(5760) || chr(8232) || chr(8233))) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "users_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "users_email_key" UNIQUE ("folded_email"),
    CONSTRAINT "users_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "users_folded_email_chars_check" CHECK (NOT ("folded_email" ~ E'[\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "users_folded_email_check" CHECK (length("folded_email") <= 254 AND ("folded_email" ~ '^[^@]+@[^@]+$')),
    CONSTRAINT "users_email_letters_check" CHECK (NOT ("email" ~ E'[\\U0001ccd6-\\U0001ccf9\\U0001e030-\\U0001e06d]'))
);

CREATE TABLE "lastro"."tenants" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "slug" text NOT NULL,
    "name" text NOT NULL,
    "status" text NOT NULL DEFAULT ('active'),
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "tenants_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "tenants_slug_key" UNIQUE ("slug"),
    CONSTRAINT "tenants_slug_check" CHECK (length("slug") <= 120 AND ("slug" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "tenants_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "tenants_status_check" CHECK ("status" IN ('active', 'suspended'))
);

CREATE TABLE "lastro"."guards" (
    "tenant_id" bigint NOT NULL,
    "rule" text NOT NULL,
    "subject_id" bigint NOT NULL,
    "turns" bigint NOT NULL DEFAULT (1),
    CONSTRAINT "guards_pkey" PRIMARY KEY ("tenant_id", "rule", "subject_id")
);

CREATE TABLE "lastro"."memberships" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "user_id" bigint NOT NULL,
    "access_profile_id" bigint NOT NULL,
    "access_profile_scope" text NOT NULL DEFAULT ('tenant'),
    "is_owner" bool NOT NULL DEFAULT (FALSE),
    "removed_at" timestamp with time zone,
    "live" bool GENERATED ALWAYS AS ((CASE WHEN ("memberships"."removed_at" IS NULL) THEN TRUE END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "memberships_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "memberships_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "memberships_id_user_key" UNIQUE ("id", "user_id", "tenant_id"),
    CONSTRAINT "memberships_id_live_key" UNIQUE ("id", "tenant_id", "live"),
    CONSTRAINT "memberships_scope_check" CHECK ("memberships"."access_profile_scope" = 'tenant')
);
CREATE UNIQUE INDEX "memberships_live_key" ON "lastro"."memberships" ("tenant_id", "user_id") WHERE "memberships"."removed_at" IS NULL;
CREATE INDEX "memberships_owners_idx" ON "lastro"."memberships" ("tenant_id") WHERE "is_owner" AND "memberships"."removed_at" IS NULL;
CREATE INDEX "memberships_user_idx" ON "lastro"."memberships" ("user_id");
CREATE INDEX "memberships_access_profile_idx" ON "lastro"."memberships" ("access_profile_id", "tenant_id");

CREATE TABLE "lastro"."teams" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "name" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "teams_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "teams_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "teams_name_key" UNIQUE ("tenant_id", "name"),
    CONSTRAINT "teams_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);

CREATE TABLE "lastro"."membership_teams" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "membership_id" bigint NOT NULL,
    "team_id" bigint NOT NULL,
    "starts_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "ends_at" timestamp with time zone,
    "live" bool GENERATED ALWAYS AS ((CASE WHEN ("membership_teams"."ends_at" IS NULL) THEN TRUE END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "membership_teams_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "membership_teams_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "membership_teams_period_check" CHECK (isfinite("starts_at") AND isfinite("ends_at") AND "ends_at" > "starts_at")
);
CREATE UNIQUE INDEX "membership_teams_live_key" ON "lastro"."membership_teams" ("tenant_id", "membership_id", "team_id") WHERE "ends_at" IS NULL;
CREATE INDEX "membership_teams_team_idx" ON "lastro"."membership_teams" ("team_id", "tenant_id", "id");
CREATE INDEX "membership_teams_membership_idx" ON "lastro"."membership_teams" ("membership_id", "tenant_id");

CREATE TABLE "lastro"."brokers" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "name" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "brokers_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "brokers_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "brokers_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);

CREATE TABLE "lastro"."membership_brokers" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "membership_id" bigint NOT NULL,
    "user_id" bigint NOT NULL,
    "broker_id" bigint NOT NULL,
    "access_profile_id" bigint NOT NULL,
    "starts_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "ends_at" timestamp with time zone,
    "live" bool GENERATED ALWAYS AS ((CASE WHEN ("membership_brokers"."ends_at" IS NULL) THEN TRUE END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "membership_brokers_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "membership_brokers_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "membership_brokers_period_check" CHECK (isfinite("starts_at") AND isfinite("ends_at") AND "ends_at" > "starts_at")
);
CREATE UNIQUE INDEX "membership_brokers_live_key" ON "lastro"."membership_brokers" ("tenant_id", "membership_id", "broker_id") WHERE "ends_at" IS NULL;
CREATE INDEX "membership_brokers_broker_idx" ON "lastro"."membership_brokers" ("broker_id", "tenant_id", "id");
CREATE INDEX "membership_brokers_membership_idx" ON "lastro"."membership_brokers" ("membership_id", "tenant_id");
CREATE INDEX "membership_brokers_access_profile_idx" ON "lastro"."membership_brokers" ("access_profile_id", "tenant_id");

CREATE TABLE "lastro"."user_logins" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "membership_id" bigint NOT NULL,
    "user_id" bigint NOT NULL,
    "kind" text NOT NULL,
    "value" text NOT NULL,
    "normalized_value" text NOT NULL GENERATED ALWAYS AS (translate(btrim(translate(normalize("value", NFKC), 'ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ', 'abcdefghijklmnopqrstuvwxyzàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþ'), ' ' || chr(9) || chr(10) || chr(11) || chr(12) || chr(13) || chr(133) || chr(5760) || chr(8232) || chr(8233)), (CASE WHEN ("kind" = 'phone') THEN ' .-‐‒–()[]' WHEN ("kind" = 'cpf') THEN ' .-‐‒–' ELSE '' END), '')) STORED,
    "retired_at" timestamp with time zone,
    "live" bool GENERATED ALWAYS AS ((CASE WHEN ("user_logins"."retired_at" IS NULL) THEN TRUE END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "user_logins_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "user_logins_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "user_logins_kind_check" CHECK ("kind" IN ('email', 'username', 'phone', 'cpf')),
    CONSTRAINT "user_logins_chars_check" CHECK (NOT ("normalized_value" ~ E'[\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]')),
    CONSTRAINT "user_logins_email_check" CHECK ("user_logins"."kind" <> 'email' OR (length("normalized_value") <= 254 AND ("normalized_value" ~ '^[^@]+@[^@]+$'))),
    CONSTRAINT "user_logins_latin_check" CHECK ("user_logins"."kind" NOT IN ('email', 'username') OR (length("normalized_value") <= 254 AND ("normalized_value" ~ '^[!-~À-ÖØ-öø-ÿ]+$'))),
    CONSTRAINT "user_logins_phone_check" CHECK ("user_logins"."kind" <> 'phone' OR ("normalized_value" ~ '^[+][0-9]{8,15}$')),
    CONSTRAINT "user_logins_cpf_check" CHECK ("user_logins"."kind" <> 'cpf' OR (("normalized_value" ~ '^[0-9]{11}$') AND ("normalized_value" <> repeat(substr("normalized_value", 1, 1), 11)) AND (((ascii(substr("normalized_value", 1, 1)) - 48) * 10 + (ascii(substr("normalized_value", 2, 1)) - 48) * 9 + (ascii(substr("normalized_value", 3, 1)) - 48) * 8 + (ascii(substr("normalized_value", 4, 1)) - 48) * 7 + (ascii(substr("normalized_value", 5, 1)) - 48) * 6 + (ascii(substr("normalized_value", 6, 1)) - 48) * 5 + (ascii(substr("normalized_value", 7, 1)) - 48) * 4 + (ascii(substr("normalized_value", 8, 1)) - 48) * 3 + (ascii(substr("normalized_value", 9, 1)) - 48) * 2) * 10 % 11 % 10 = (ascii(substr("normalized_value", 10, 1)) - 48)) AND (((ascii(substr("normalized_value", 1, 1)) - 48) * 11 + (ascii(substr("normalized_value", 2, 1)) - 48) * 10 + (ascii(substr("normalized_value", 3, 1)) - 48) * 9 + (ascii(substr("normalized_value", 4, 1)) - 48) * 8 + (ascii(substr("normalized_value", 5, 1)) - 48) * 7 + (ascii(substr("normalized_value", 6, 1)) - 48) * 6 + (ascii(substr("normalized_value", 7, 1)) - 48) * 5 + (ascii(substr("normalized_value", 8, 1)) - 48) * 4 + (ascii(substr("normalized_value", 9, 1)) - 48) * 3 + (ascii(substr("normalized_value", 10, 1)) - 48) * 2) * 10 % 11 % 10 = (ascii(substr("normalized_value", 11, 1)) - 48))))
);
CREATE UNIQUE INDEX "user_logins_live_key" ON "lastro"."user_logins" ("tenant_id", "kind", "normalized_value") WHERE "user_logins"."retired_at" IS NULL;
CREATE INDEX "user_logins_membership_idx" ON "lastro"."user_logins" ("membership_id", "tenant_id");

ALTER TABLE "lastro"."memberships" ADD CONSTRAINT "memberships_user_fkey"
    FOREIGN KEY ("user_id") REFERENCES "lastro"."users" ("id");

ALTER TABLE "lastro"."memberships" ADD CONSTRAINT "memberships_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."teams" ADD CONSTRAINT "teams_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."membership_teams" ADD CONSTRAINT "membership_teams_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."brokers" ADD CONSTRAINT "brokers_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."membership_brokers" ADD CONSTRAINT "membership_brokers_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."user_logins" ADD CONSTRAINT "user_logins_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");
