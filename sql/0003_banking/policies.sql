-- Drafted by `generate` from the entities, down to the closing line.

-- a tenant transaction reads every row, and writes none
CALL lastro.show_to_tenant('lastro.banks', $$true$$);

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.bank_users');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.bank_assignments');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.credentials');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.credential_versions');

-- End of what was drafted.
