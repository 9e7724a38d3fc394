-- Drafted by `generate` from the entities, down to the closing line.

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.events');

-- a tenant transaction reads and writes only its own tenant's rows
CALL lastro.confine_to_tenant('lastro.task_executions');

-- End of what was drafted.
