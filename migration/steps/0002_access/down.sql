-- Written by `generate` from the entities.

ALTER TABLE lastro.memberships DROP CONSTRAINT memberships_profile_fkey;

ALTER TABLE lastro.membership_brokers DROP CONSTRAINT membership_brokers_profile_fkey;

DROP TABLE
    lastro.access_profile_permissions,
    lastro.access_profiles,
    lastro.permission_allowances,
    lastro.permissions,
    lastro.platform_grants,
    lastro.platform_profile_permissions,
    lastro.platform_profiles;
