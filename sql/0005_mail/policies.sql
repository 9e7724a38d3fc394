-- Drafted by `generate` from the entities, down to the closing line.

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.campuses');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.affiliations');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.notifications');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.email_messages');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.email_delivery_attempts');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.email_outbox');

-- End of what was drafted.
