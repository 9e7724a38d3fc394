-- Drafted by `generate` from the entities, down to the closing line.

-- a membership's profile is a tenant-wide one of the same tenant
ALTER TABLE "lastro"."memberships" ADD CONSTRAINT "memberships_profile_fkey"
    FOREIGN KEY ("access_profile_id", "tenant_id", "access_profile_scope") REFERENCES "lastro"."access_profiles" ("id", "tenant_id", "scope");

-- a broker link's profile belongs to that broker
ALTER TABLE "lastro"."membership_brokers" ADD CONSTRAINT "membership_brokers_profile_fkey"
    FOREIGN KEY ("access_profile_id", "tenant_id", "broker_id") REFERENCES "lastro"."access_profiles" ("id", "tenant_id", "broker_id");

-- `broker_id` refers to a row of `brokers` with the same `tenant_id`
ALTER TABLE "lastro"."access_profiles" ADD CONSTRAINT "access_profiles_broker_fkey"
    FOREIGN KEY ("broker_id", "tenant_id") REFERENCES "lastro"."brokers" ("id", "tenant_id");

-- a grant has the tenant and scope of its profile
ALTER TABLE "lastro"."access_profile_permissions" ADD CONSTRAINT "access_profile_permissions_profile_fkey"
    FOREIGN KEY ("access_profile_id", "tenant_id", "profile_scope") REFERENCES "lastro"."access_profiles" ("id", "tenant_id", "scope");

-- a grant stands at a scope and reach that its permission allows
ALTER TABLE "lastro"."access_profile_permissions" ADD CONSTRAINT "access_profile_permissions_ceiling_fkey"
    FOREIGN KEY ("permission_id", "profile_scope", "reach") REFERENCES "lastro"."permission_allowances" ("permission_id", "scope", "reach");

-- a platform profile holds only permissions that are allowed on the platform
ALTER TABLE "lastro"."platform_profile_permissions" ADD CONSTRAINT "platform_profile_permissions_ceiling_fkey"
    FOREIGN KEY ("permission_id", "scope", "reach") REFERENCES "lastro"."permission_allowances" ("permission_id", "scope", "reach");

-- End of what was drafted.
