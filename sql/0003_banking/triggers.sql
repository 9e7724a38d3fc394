-- An unrevoked credential has an active version and a revoked one has none; a unique index already
-- keeps out a second. It is checked at commit, since a rotation passes through a state with none.
CREATE FUNCTION lastro.check_active_version() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    credential bigint;
BEGIN
    IF TG_TABLE_NAME = 'credentials' THEN
        credential := NEW.id;
    ELSE
        credential := coalesce(NEW.credential_id, OLD.credential_id);
    END IF;
    PERFORM lastro.take_turn(coalesce(NEW.tenant_id, OLD.tenant_id), 'credentials_active_version_check', credential);
    IF EXISTS (SELECT FROM lastro.credentials c
               WHERE c.id = credential
                 AND (c.revoked_at IS NULL) <> EXISTS (
                     SELECT FROM lastro.credential_versions v
                     WHERE v.tenant_id = c.tenant_id AND v.credential_id = c.id AND v.ends_at IS NULL)) THEN
        PERFORM lastro.violate('credentials_active_version_check', 'lastro', 'credentials');
    END IF;
    RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION lastro.check_active_version() FROM PUBLIC;

-- `SET id = DEFAULT` would otherwise move a new credential away from its pending check.
CREATE CONSTRAINT TRIGGER credentials_active_version_check
    AFTER INSERT OR UPDATE OF id, revoked_at ON lastro.credentials
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION lastro.check_active_version();

-- TRUNCATE needs no trigger here: it must take along `task_executions`, which is permanent.
CREATE CONSTRAINT TRIGGER credentials_active_version_check
    AFTER INSERT OR UPDATE OF ends_at OR DELETE ON lastro.credential_versions
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION lastro.check_active_version();

-- Drafted by `generate` from the entities, down to the closing line.

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.bank_users', 'bank_users_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.bank_assignments', 'bank_assignments_frozen_tenant_check', '{tenant_id}');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.credentials', 'credentials_frozen_tenant_check', '{tenant_id}');

-- `revoked_at` is set once
CALL lastro.set_once('lastro.credentials', 'credentials_once_revoked_check', 'revoked_at');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.credential_versions', 'credential_versions_frozen_tenant_check', '{tenant_id}');

-- `credential_id`, `version` never change
CALL lastro.freeze_columns('lastro.credential_versions', 'credential_versions_frozen_credential_check', '{credential_id,version}');

-- End of what was drafted.
