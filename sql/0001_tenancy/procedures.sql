-- The kit: guards that Lastro's tables and an application's install with one CALL each.
-- Calling one again replaces what it made. Every name is written in full and every search path
-- is closed, because a temporary table could otherwise stand in for one of ours.

-- Refuses as a constraint does, so that clients read a trigger's refusal like any other.
-- The message holds no value of the row.
CREATE FUNCTION lastro.violate(rule text, schema_name text, table_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE check_violation USING
        MESSAGE = format('a write to "%s" violates rule "%s"', table_name, rule),
        CONSTRAINT = rule, SCHEMA = schema_name, TABLE = table_name;
END $$;

-- A trigger function for rules that a WHEN clause can state. Its argument is the rule's name.
CREATE FUNCTION lastro.refuse() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM lastro.violate(TG_ARGV[0], TG_TABLE_SCHEMA, TG_TABLE_NAME);
    RETURN NULL;
END $$;

-- Installs a refusal that fires in replica mode too. Never use it for INSERT: restores would fail.
CREATE PROCEDURE lastro.always_refuse(target regclass, rule text, suffix text, event text, firing text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE TRIGGER %I %s ON %s %s EXECUTE FUNCTION lastro.refuse(%L)',
                   rule || suffix, event, target, firing, rule);
    EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', target, rule || suffix);
END $$;

-- These columns never change.
-- It is an AFTER trigger: beside a generated column in a unique key, a BEFORE trigger would make
-- every update take the row lock that blocks foreign keys.
CREATE PROCEDURE lastro.freeze_columns(target regclass, rule text, columns text[], suffix text DEFAULT '')
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    listed text;
    changed text;
BEGIN
    SELECT string_agg(quote_ident(c), ', ' ORDER BY n),
           string_agg(format('OLD.%1$I IS DISTINCT FROM NEW.%1$I', c), ' OR ' ORDER BY n)
    INTO listed, changed
    FROM unnest(columns) WITH ORDINALITY AS frozen (c, n);
    CALL lastro.always_refuse(target, rule, suffix,
        'AFTER UPDATE OF ' || listed, format('FOR EACH ROW WHEN (%s)', changed));
END $$;

-- Once this column has a value, it keeps it.
CREATE PROCEDURE lastro.set_once(target regclass, rule text, column_name text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CALL lastro.always_refuse(target, rule, '', format('AFTER UPDATE OF %I', column_name),
        format('FOR EACH ROW WHEN (OLD.%1$I IS NOT NULL AND OLD.%1$I IS DISTINCT FROM NEW.%1$I)', column_name));
END $$;

-- Rows are never deleted or truncated. With no `frozen` list they never change either; with one,
-- the other columns may, and so may generated columns, which follow their sources.
CREATE PROCEDURE lastro.make_permanent(target regclass, rule text, frozen text[] DEFAULT NULL)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    written text[] := ARRAY(
        SELECT c FROM unnest(frozen) AS c
        WHERE c NOT IN (SELECT attname FROM pg_attribute WHERE attrelid = target AND attgenerated <> '')
        ORDER BY c COLLATE "C");
BEGIN
    CALL lastro.always_refuse(target, rule, '', 'BEFORE DELETE', 'FOR EACH ROW');
    -- Row triggers do not see TRUNCATE.
    CALL lastro.always_refuse(target, rule, '_truncate', 'BEFORE TRUNCATE', 'FOR EACH STATEMENT');
    IF frozen IS NULL THEN
        CALL lastro.always_refuse(target, rule, '_update', 'BEFORE UPDATE', 'FOR EACH ROW');
    ELSE
        CALL lastro.freeze_columns(target, rule, written, '_update');
    END IF;
END $$;

-- The first statement of a trigger that checks a rule across rows; the check must be a later
-- statement. Of two transactions that get here, the second waits, and then either sees what the
-- first did or fails to serialize. A lock alone would let it go on with its old snapshot.
CREATE FUNCTION lastro.take_turn(tenant bigint, rule_name text, subject bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO lastro.guards AS g (tenant_id, rule, subject_id) VALUES (tenant, rule_name, subject)
    ON CONFLICT (tenant_id, rule, subject_id) DO UPDATE SET turns = g.turns + 1;
END $$;

-- Gives a table its policy. It names no role, so a dump restores anywhere; `lastro roles` derives
-- the grants from it.
CREATE PROCEDURE lastro.set_tenant_policy(target regclass, command text, condition text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_policy WHERE polrelid = target AND polname = 'lastro_tenant') THEN
        EXECUTE format('DROP POLICY lastro_tenant ON %s', target);
    END IF;
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', target);
    EXECUTE format('CREATE POLICY lastro_tenant ON %s FOR %s USING (%s)', target, command, condition);
END $$;

-- A tenant transaction reads and writes only its own rows of this table.
-- A setting that was used once reads '', and the subquery is run once, not for each row.
CREATE PROCEDURE lastro.confine_to_tenant(target regclass)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CALL lastro.set_tenant_policy(target, 'ALL',
        $own$tenant_id = (SELECT nullif(current_setting('lastro.tenant_id', true), '')::bigint)$own$);
END $$;

-- A tenant transaction reads the rows of this global table that meet the condition.
CREATE PROCEDURE lastro.show_to_tenant(target regclass, condition text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CALL lastro.set_tenant_policy(target, 'SELECT', condition);
END $$;
