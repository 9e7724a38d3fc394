-- Leaves the tables whose names match `tables` with their primary keys, their plain indexes, and
-- only those constraints, unique indexes, triggers and policies whose names match `kept`.
CREATE PROCEDURE world.unguard(tables text, kept text) LANGUAGE plpgsql AS $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT guard.command
        FROM pg_class t, LATERAL (
            SELECT conname, format('ALTER TABLE lastro.%I DROP CONSTRAINT IF EXISTS %I CASCADE', t.relname, conname)
            FROM pg_constraint WHERE conrelid = t.oid AND contype IN ('c', 'f', 'u', 'x')
            UNION ALL
            SELECT i.relname, format('DROP INDEX IF EXISTS lastro.%I', i.relname)
            FROM pg_index JOIN pg_class i ON i.oid = indexrelid
            WHERE indrelid = t.oid AND indisunique AND indpred IS NOT NULL
            UNION ALL
            SELECT tgname, format('DROP TRIGGER %I ON lastro.%I', tgname, t.relname)
            FROM pg_trigger WHERE tgrelid = t.oid AND NOT tgisinternal
            UNION ALL
            SELECT 'lastro_tenant', format('ALTER TABLE lastro.%I DISABLE ROW LEVEL SECURITY', t.relname)
        ) AS guard (name, command)
        WHERE t.relnamespace = 'lastro'::regnamespace AND t.relkind = 'r'
          AND t.relname ~ tables AND guard.name !~ kept
    LOOP
        EXECUTE command;
    END LOOP;
END $$;
