-- Drafted by `generate` from the entities, down to the closing line.

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.access_profiles', 'access_profiles_frozen_tenant_check', '{tenant_id}');

-- `broker_id` never changes
CALL lastro.freeze_columns('lastro.access_profiles', 'access_profiles_frozen_broker_check', '{broker_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.access_profile_permissions', 'access_profile_permissions_frozen_tenant_check', '{tenant_id}');

-- `revoked_at` is set once
CALL lastro.set_once('lastro.platform_grants', 'platform_grants_once_revoked_check', 'revoked_at');

-- End of what was drafted.
