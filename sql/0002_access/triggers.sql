CALL lastro.freeze_columns('lastro.access_profiles', 'access_profiles_frozen_tenant_check', '{tenant_id}');
CALL lastro.freeze_columns('lastro.access_profiles', 'access_profiles_frozen_broker_check', '{broker_id}');
CALL lastro.freeze_columns('lastro.access_profile_permissions', 'access_profile_permissions_frozen_tenant_check', '{tenant_id}');
CALL lastro.set_once('lastro.platform_grants', 'platform_grants_once_revoked_check', 'revoked_at');
