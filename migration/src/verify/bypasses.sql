-- Ways round the guards that leave every definition as it was. $1 names the tables and $2 the
-- functions, each as schema.name without quotes.
WITH ours AS MATERIALIZED (
    SELECT d.oid AS database, d.datdba, service.oid AS service, tenant.oid AS tenant,
           CASE WHEN c.relowner IN (service.oid, tenant.oid) THEN d.datdba ELSE c.relowner END AS owner
    FROM pg_database d
    JOIN pg_class c ON c.oid = 'lastro.migrations'::regclass
    LEFT JOIN pg_roles service ON service.rolname = (SELECT r.service FROM lastro.roles r)
    LEFT JOIN pg_roles tenant ON tenant.rolname = (SELECT r.tenant FROM lastro.roles r)
    WHERE d.datname = current_database()
), serving AS MATERIALIZED (
    -- The two roles, the service's logins and its groups. A service that can act as the owner is
    -- reported as that, and not for each group that it reaches so.
    SELECT r.oid FROM ours, pg_roles r
    WHERE r.oid IN (service, tenant)
       OR (pg_has_role(r.oid, service, 'USAGE')
           OR pg_has_role(service, r.oid, 'MEMBER') AND NOT pg_has_role(service, owner, 'MEMBER'))
          AND NOT pg_has_role(r.oid, owner, 'MEMBER')
), tables AS MATERIALIZED (
    SELECT c.oid, c.relnamespace, c.relowner, c.relacl
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p')
      AND n.nspname || '.' || c.relname IN (SELECT unnest($1::text[] || '{lastro.migrations,lastro.roles}'))
), functions AS MATERIALIZED (
    SELECT p.oid, p.proowner, p.proacl, p.prosecdef AND p.prorettype = 'trigger'::regtype AS is_definer_guard
    FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
    WHERE p.oid >= 16384 AND n.nspname || '.' || p.proname IN (SELECT unnest($2::text[]))
), strangers AS MATERIALIZED (
    -- A superuser or a member of the owner may have run a step, and then owns what it made.
    SELECT holder FROM ours, (SELECT relowner FROM tables UNION SELECT proowner FROM functions) AS owners (holder)
    WHERE holder IN (SELECT oid FROM serving) OR holder <> datdba AND NOT pg_has_role(holder, owner, 'MEMBER')
), taken (keyword, name, holder) AS (
    -- A table's owner passes its policies, and can switch its guards off.
    SELECT 'TABLE', oid::regclass::text, relowner FROM tables WHERE relowner IN (SELECT holder FROM strangers)
    UNION ALL
    -- A function's owner can replace it, and a definer function sees only what its owner sees.
    SELECT 'ROUTINE', oid::regprocedure::text, proowner FROM functions WHERE proowner IN (SELECT holder FROM strangers)
    UNION ALL
    -- A schema's owner can drop whatever is in it.
    SELECT 'SCHEMA', quote_ident(nspname), nspowner FROM pg_namespace
    WHERE oid IN (SELECT relnamespace FROM tables) AND nspowner IN (SELECT oid FROM serving)
), granted (keyword, name, grantee, privilege) AS (
    -- TRIGGER can replace a guard. `roles` looks after what the two roles hold themselves.
    SELECT 'TABLE', t.oid::regclass::text, a.grantee, a.privilege_type
    FROM tables t, aclexplode(t.relacl) a
    WHERE a.privilege_type IN ('TRIGGER', 'TRUNCATE') AND a.grantee <> t.relowner
      AND a.grantee IN (SELECT s.oid FROM ours, serving s WHERE s.oid <> service AND s.oid <> tenant)
    UNION ALL
    -- On a temporary table of the grantee's, it would run as the owner on any row.
    SELECT 'ROUTINE', f.oid::regprocedure::text, a.grantee, a.privilege_type
    FROM functions f, aclexplode(f.proacl) a
    WHERE f.is_definer_guard AND a.grantee <> f.proowner AND a.grantee IN (SELECT oid FROM serving)
    UNION ALL
    -- With `setval`, an identity could be made to give an id again.
    SELECT 'SEQUENCE', s.oid::regclass::text, a.grantee, a.privilege_type
    FROM pg_class s, aclexplode(s.relacl) a
    WHERE s.relkind = 'S' AND a.privilege_type = 'UPDATE' AND a.grantee <> s.relowner
      AND (a.grantee = 0 OR a.grantee IN (SELECT oid FROM serving))
      AND (SELECT refobjid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.oid AND deptype = 'i')
          IN (SELECT oid FROM tables)
    UNION ALL
    SELECT 'PARAMETER', p.parname, a.grantee, a.privilege_type
    FROM pg_parameter_acl p, aclexplode(p.paracl) a
    WHERE p.parname = 'session_replication_role' AND (a.grantee = 0 OR a.grantee IN (SELECT oid FROM serving))
), findings (object, expected, found, repair) AS (
    SELECT 'owner of ' || name, owner::regrole::text, holder::regrole::text,
           format('ALTER %s %s OWNER TO %s;', keyword, name, owner::regrole)
    FROM ours, taken

    UNION ALL
    SELECT format('grant of %s to %s on %s %s', privilege, role, lower(keyword), name), 'none', privilege,
           format('REVOKE %s ON %s %s FROM %s;', privilege, keyword, name, role)
    FROM granted, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') AS role

    UNION ALL
    -- The service could open the table to the roles of another database.
    SELECT DISTINCT format('grant option of %s on table %s', a.grantee::regrole, t.oid::regclass), 'none', 'it may grant',
           format('REVOKE GRANT OPTION FOR ALL ON TABLE %s FROM %s CASCADE;', t.oid::regclass, a.grantee::regrole)
    FROM tables t, aclexplode(t.relacl) a
    WHERE a.is_grantable AND a.grantee <> t.relowner AND a.grantee IN (SELECT oid FROM serving)

    UNION ALL
    -- Replica mode skips foreign keys and ordinary triggers, and our own settings are for one transaction.
    SELECT format('%s of %s', name, lower(place)), 'no default', substr(setting, length(name) + 2),
           format('ALTER %s RESET %s;', place, name)
    FROM ours, pg_db_role_setting s, unnest(s.setconfig) AS setting, split_part(setting, '=', 1) AS name,
         concat_ws(' IN ',
             CASE WHEN s.setrole <> 0 THEN 'ROLE ' || s.setrole::regrole::text WHEN s.setdatabase = 0 THEN 'ROLE ALL' END,
             CASE WHEN s.setdatabase <> 0 THEN 'DATABASE ' || quote_ident(current_database()) END) AS place
    WHERE s.setdatabase IN (0, database)
      AND (s.setrole IN (0, owner) OR s.setrole IN (SELECT oid FROM serving))
      AND lower(setting) ~ '^(session_replication_role=replica$|lastro[.](tenant_id|importing)=.)'

    UNION ALL
    SELECT 'session_replication_role of the server', 'origin', setting,
           '-- Take session_replication_role out of the server''s configuration, and reload it.'
    FROM pg_settings
    WHERE current_setting('session_replication_role') = 'replica'
      AND name = 'session_replication_role' AND source IN ('configuration file', 'command line')
)
SELECT coalesce(json_agg(jsonb_build_object('problem', 'changed') || to_jsonb(findings) ORDER BY object), '[]')
FROM findings
