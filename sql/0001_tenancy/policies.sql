CALL lastro.show_to_tenant('lastro.users', $$EXISTS (SELECT FROM lastro.memberships m WHERE m.user_id = users.id AND m.removed_at IS NULL)$$);
CALL lastro.show_to_tenant('lastro.tenants', $$id = (SELECT nullif(current_setting('lastro.tenant_id', true), '')::bigint)$$);
CALL lastro.confine_to_tenant('lastro.guards');
CALL lastro.confine_to_tenant('lastro.memberships');
CALL lastro.confine_to_tenant('lastro.teams');
CALL lastro.confine_to_tenant('lastro.membership_teams');
CALL lastro.confine_to_tenant('lastro.brokers');
CALL lastro.confine_to_tenant('lastro.membership_brokers');
CALL lastro.confine_to_tenant('lastro.user_logins');
