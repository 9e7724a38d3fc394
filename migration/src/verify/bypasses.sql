-- Ways round the guards that leave every definition as it was. $1 names the tables.
WITH ours AS (
    SELECT (SELECT relowner FROM pg_class WHERE oid = 'lastro.migrations'::regclass) AS owner,
           ARRAY(SELECT r.oid FROM lastro.roles JOIN pg_roles r ON r.rolname IN (service, tenant)) AS roles
), taken AS MATERIALIZED (
    SELECT c.oid, c.relowner FROM ours JOIN pg_class c ON c.relowner = ANY (ours.roles)
), taken_functions AS MATERIALIZED (
    SELECT p.oid, p.proowner, p.pronamespace FROM ours JOIN pg_proc p ON p.proowner = ANY (ours.roles)
), findings (object, expected, found, repair) AS (
    -- A table's owner passes its policies, and can switch its guards off.
    SELECT 'owner of ' || c.oid::regclass::text, ours.owner::regrole::text, c.relowner::regrole::text,
           format('ALTER TABLE %s OWNER TO %s;', c.oid::regclass, ours.owner::regrole)
    FROM ours, taken c
    WHERE c.oid::regclass::text IN (SELECT unnest($1::text[]))

    UNION ALL
    -- A function's owner can replace it, and a definer function sees only what its owner sees.
    SELECT 'owner of ' || p.oid::regprocedure::text, ours.owner::regrole::text, p.proowner::regrole::text,
           format('ALTER ROUTINE %s OWNER TO %s;', p.oid::regprocedure, ours.owner::regrole)
    FROM ours, taken_functions p
    WHERE p.pronamespace = 'lastro'::regnamespace
       OR p.oid IN (SELECT tgfoid FROM pg_trigger WHERE tgrelid::regclass::text IN (SELECT unnest($1)))

    UNION ALL
    -- Replica mode skips foreign keys and ordinary triggers.
    SELECT 'session_replication_role of ' || lower(place), 'origin', 'replica',
           format('ALTER %s RESET session_replication_role;', place)
    FROM ours, pg_db_role_setting s,
         concat_ws(' IN ',
             CASE WHEN s.setrole <> 0 THEN 'ROLE ' || s.setrole::regrole::text WHEN s.setdatabase = 0 THEN 'ROLE ALL' END,
             CASE WHEN s.setdatabase <> 0 THEN 'DATABASE ' || quote_ident(current_database()) END) AS place
    WHERE s.setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
      AND (s.setrole IN (0, ours.owner) OR s.setrole = ANY (ours.roles))
      AND 'session_replication_role=replica' ILIKE ANY (s.setconfig)

    UNION ALL
    SELECT 'session_replication_role of the server', 'origin', setting,
           '-- Take session_replication_role out of the server''s configuration, and reload it.'
    FROM pg_settings
    WHERE current_setting('session_replication_role') = 'replica'
      AND name = 'session_replication_role' AND source IN ('configuration file', 'command line')
)
SELECT coalesce(json_agg(jsonb_build_object('problem', 'changed') || to_jsonb(findings) ORDER BY object), '[]')
FROM findings
