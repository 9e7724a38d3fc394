-- An active tenant has a live owner. It is checked at commit, since a tenant is inserted before
-- its owner can be. It runs as the definer, so that no policy hides a row from it.
CREATE FUNCTION lastro.check_owner() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tenant bigint;
BEGIN
    IF TG_TABLE_NAME = 'tenants' THEN
        tenant := NEW.id;
    ELSE
        tenant := OLD.tenant_id;
    END IF;
    PERFORM lastro.take_turn(tenant, 'tenants_owner_check', tenant);
    IF EXISTS (SELECT FROM lastro.tenants t WHERE t.id = tenant AND t.status = 'active')
       AND NOT EXISTS (SELECT FROM lastro.memberships m
                       WHERE m.tenant_id = tenant AND m.is_owner AND m.removed_at IS NULL) THEN
        PERFORM lastro.violate('tenants_owner_check', 'lastro', 'tenants');
    END IF;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION lastro.check_owner() FROM PUBLIC;

-- `SET id = DEFAULT` would otherwise move a new tenant away from its pending check.
CREATE CONSTRAINT TRIGGER tenants_owner_check AFTER INSERT OR UPDATE OF id, status ON lastro.tenants
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.status = 'active')
    EXECUTE FUNCTION lastro.check_owner();

-- TRUNCATE needs no trigger here: it must take along the permanent tables that point this way.
CREATE CONSTRAINT TRIGGER tenants_owner_check AFTER UPDATE OF is_owner, removed_at OR DELETE ON lastro.memberships
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (OLD.is_owner AND OLD.removed_at IS NULL)
    EXECUTE FUNCTION lastro.check_owner();

-- Drafted by `generate` from the entities, down to the closing line.

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.guards', 'guards_frozen_tenant_check', '{tenant_id}');

-- a row is never deleted, and only `turns` may change
CALL lastro.make_permanent('lastro.guards', 'guards_permanent_check',
    '{tenant_id,rule,subject_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.memberships', 'memberships_frozen_tenant_check', '{tenant_id}');

-- `user_id` never changes
CALL lastro.freeze_columns('lastro.memberships', 'memberships_frozen_user_check', '{user_id}');

-- `removed_at` is set once
CALL lastro.set_once('lastro.memberships', 'memberships_once_removed_check', 'removed_at');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.teams', 'teams_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.membership_teams', 'membership_teams_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.brokers', 'brokers_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.membership_brokers', 'membership_brokers_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.user_logins', 'user_logins_frozen_tenant_check', '{tenant_id}');

-- `retired_at` is set once
CALL lastro.set_once('lastro.user_logins', 'user_logins_once_retired_check', 'retired_at');

-- End of what was drafted.
