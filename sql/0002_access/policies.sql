-- Drafted by `generate` from the entities, down to the closing line.

-- a tenant transaction reads every row, and writes none
CALL lastro.show_to_tenant('lastro.permissions', $$true$$);

-- a tenant transaction reads every row, and writes none
CALL lastro.show_to_tenant('lastro.permission_allowances', $$true$$);

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.access_profiles');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.access_profile_permissions');

-- End of what was drafted.
