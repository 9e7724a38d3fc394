CALL lastro.show_to_tenant('lastro.permissions', $$true$$);
CALL lastro.show_to_tenant('lastro.permission_allowances', $$true$$);
CALL lastro.confine_to_tenant('lastro.access_profiles');
CALL lastro.confine_to_tenant('lastro.access_profile_permissions');
