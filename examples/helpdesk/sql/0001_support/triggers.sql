-- Drafted by `generate` from the entities, down to the closing line.

-- `tenant_id` never changes
CALL lastro.freeze_columns('public.tickets', 'tickets_frozen_tenant_check', '{tenant_id}');

-- `author_id` never changes
CALL lastro.freeze_columns('public.tickets', 'tickets_frozen_author_check', '{author_id}');

-- a ticket is closed once, and stays closed
CALL lastro.set_once('public.tickets', 'tickets_once_closed_check', 'closed_at');

-- `tenant_id` never changes
CALL lastro.freeze_columns('public.replies', 'replies_frozen_tenant_check', '{tenant_id}');

-- a row is never changed or deleted
CALL lastro.make_permanent('public.replies', 'replies_permanent_check');

-- End of what was drafted.
