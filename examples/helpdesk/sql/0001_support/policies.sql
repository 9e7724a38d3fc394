-- Drafted by `generate` from the entities, down to the closing line.

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('public.tickets');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('public.replies');

-- End of what was drafted.
