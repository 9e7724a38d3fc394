-- Drafted by `generate` from the entities, down to the closing line.

-- a tenant transaction reads the accounts of its live members, and writes none
CALL lastro.show_to_tenant('lastro.users', $$EXISTS (SELECT FROM lastro.memberships m WHERE m.user_id = users.id AND m.removed_at IS NULL OFFSET 0)$$);

-- a tenant transaction reads its own tenant, and writes none
CALL lastro.show_to_tenant('lastro.tenants', $$id = (SELECT nullif(current_setting('lastro.tenant_id', true), '')::bigint)$$);

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.guards');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.memberships');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.teams');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.membership_teams');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.brokers');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.membership_brokers');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.user_logins');

-- End of what was drafted.
