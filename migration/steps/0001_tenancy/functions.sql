-- Confines the rest of this transaction to one tenant. Owners and superusers pass through
-- policies, so the setting is not enough: the role changes too.
CREATE FUNCTION lastro.enter_tenant(id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF id IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'lastro.enter_tenant needs a tenant''s id';
    ELSIF nullif(current_setting('lastro.tenant_id', true), '') <> id::text THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'this transaction is in another tenant already: open one transaction per tenant';
    END IF;
    PERFORM set_config('lastro.tenant_id', id::text, true), set_config('role', r.tenant, true)
    FROM lastro.roles r;
    IF NOT FOUND OR NOT row_security_active('lastro.memberships'::regclass) THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'row policies would not bind this transaction: run `lastro roles`, then `lastro verify`';
    END IF;
END $$;
