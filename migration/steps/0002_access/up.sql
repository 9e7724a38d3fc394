-- Written by `generate` from the entities.

CREATE TABLE "lastro"."permissions" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "code" text NOT NULL,
    "description" text NOT NULL DEFAULT (''),
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "permissions_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "permissions_code_key" UNIQUE ("code"),
    CONSTRAINT "permissions_code_check" CHECK (length("code") <= 120 AND ("code" ~ '^[a-z0-9_.-]+$'))
);

CREATE TABLE "lastro"."permission_allowances" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "permission_id" bigint NOT NULL,
    "scope" text NOT NULL,
    "reach" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "permission_allowances_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "permission_allowances_once_key" UNIQUE ("permission_id", "scope", "reach"),
    CONSTRAINT "permission_allowances_scope_check" CHECK ("scope" IN ('broker', 'tenant', 'platform')),
    CONSTRAINT "permission_allowances_reach_check" CHECK ("reach" IN ('own', 'team', 'broker', 'tenant', 'platform')),
    CONSTRAINT "permission_allowances_fit_check" CHECK (("permission_allowances"."scope" <> 'broker' OR "permission_allowances"."reach" IN ('own', 'team', 'broker')) AND ("permission_allowances"."scope" <> 'tenant' OR "permission_allowances"."reach" IN ('own', 'team', 'tenant')) AND ("permission_allowances"."scope" <> 'platform' OR "permission_allowances"."reach" IN ('platform')))
);

CREATE TABLE "lastro"."access_profiles" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "broker_id" bigint,
    "name" text NOT NULL,
    "scope" text NOT NULL GENERATED ALWAYS AS ((CASE WHEN ("access_profiles"."broker_id" IS NULL) THEN 'tenant' ELSE 'broker' END)) STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "access_profiles_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "access_profiles_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "access_profiles_name_key" UNIQUE NULLS NOT DISTINCT ("tenant_id", "broker_id", "name"),
    CONSTRAINT "access_profiles_id_scope_key" UNIQUE ("id", "tenant_id", "scope"),
    CONSTRAINT "access_profiles_id_broker_key" UNIQUE ("id", "tenant_id", "broker_id"),
    CONSTRAINT "access_profiles_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);

CREATE TABLE "lastro"."access_profile_permissions" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "access_profile_id" bigint NOT NULL,
    "profile_scope" text NOT NULL,
    "permission_id" bigint NOT NULL,
    "reach" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "access_profile_permissions_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "access_profile_permissions_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "access_profile_permissions_once_key" UNIQUE ("access_profile_id", "permission_id", "tenant_id"),
    CONSTRAINT "access_profile_permissions_profile_scope_check" CHECK ("profile_scope" IN ('broker', 'tenant', 'platform')),
    CONSTRAINT "access_profile_permissions_reach_check" CHECK ("reach" IN ('own', 'team', 'broker', 'tenant', 'platform'))
);
CREATE INDEX "access_profile_permissions_allowance_idx" ON "lastro"."access_profile_permissions" ("permission_id", "profile_scope", "reach");

CREATE TABLE "lastro"."platform_profiles" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "name" text NOT NULL,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "platform_profiles_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "platform_profiles_name_key" UNIQUE ("name"),
    CONSTRAINT "platform_profiles_name_check" CHECK (length("name") <= 200 AND ("name" ~ E'[^\\u0001-\\u0020\\u007f-\\u00a0\\u00ad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u115f\\u1160\\u1680\\u17b4\\u17b5\\u180b-\\u180f\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u2800\\u3000\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\U000110bd\\U000110cd\\U00013430-\\U0001343f\\U0001bca0-\\U0001bca3\\U0001d173-\\U0001d17a\\U000e0000-\\U000e0fff]'))
);

CREATE TABLE "lastro"."platform_profile_permissions" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "platform_profile_id" bigint NOT NULL,
    "permission_id" bigint NOT NULL,
    "scope" text NOT NULL GENERATED ALWAYS AS ('platform') STORED,
    "reach" text NOT NULL GENERATED ALWAYS AS ('platform') STORED,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "platform_profile_permissions_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "platform_profile_permissions_once_key" UNIQUE ("platform_profile_id", "permission_id")
);
CREATE INDEX "platform_profile_permissions_permission_idx" ON "lastro"."platform_profile_permissions" ("permission_id");

CREATE TABLE "lastro"."platform_grants" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "user_id" bigint NOT NULL,
    "platform_profile_id" bigint NOT NULL,
    "revoked_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "platform_grants_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "platform_grants_live_key" ON "lastro"."platform_grants" ("user_id") WHERE "platform_grants"."revoked_at" IS NULL;
CREATE INDEX "platform_grants_user_idx" ON "lastro"."platform_grants" ("user_id");
CREATE INDEX "platform_grants_platform_profile_idx" ON "lastro"."platform_grants" ("platform_profile_id");

ALTER TABLE "lastro"."permission_allowances" ADD CONSTRAINT "permission_allowances_permission_fkey"
    FOREIGN KEY ("permission_id") REFERENCES "lastro"."permissions" ("id");

ALTER TABLE "lastro"."access_profiles" ADD CONSTRAINT "access_profiles_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."access_profile_permissions" ADD CONSTRAINT "access_profile_permissions_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."platform_profile_permissions" ADD CONSTRAINT "platform_profile_permissions_profile_fkey"
    FOREIGN KEY ("platform_profile_id") REFERENCES "lastro"."platform_profiles" ("id");

ALTER TABLE "lastro"."platform_grants" ADD CONSTRAINT "platform_grants_user_fkey"
    FOREIGN KEY ("user_id") REFERENCES "lastro"."users" ("id");

ALTER TABLE "lastro"."platform_grants" ADD CONSTRAINT "platform_grants_platform_profile_fkey"
    FOREIGN KEY ("platform_profile_id") REFERENCES "lastro"."platform_profiles" ("id");
