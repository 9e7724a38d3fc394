-- $1: the names of the relations that histories made. $2: the recorded roles.
-- $3: how the names of this database's roles would start.
WITH here AS (
    SELECT oid, datdba, datacl FROM pg_database WHERE datname = current_database()
),
owner AS (
    -- Before the first step, a superuser is taken to act for the database's owner.
    SELECT coalesce(
        (SELECT c.relowner FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
         WHERE n.nspname = 'lastro' AND c.relname = 'migrations'),
        (SELECT CASE WHEN rolsuper THEN (SELECT datdba FROM here) ELSE oid END
         FROM pg_roles WHERE rolname = current_user)) AS oid
),
relations AS (
    SELECT DISTINCT ON (c.oid) c.*
    FROM jsonb_array_elements_text($1) made (name)
    CROSS JOIN parse_ident(made.name) part
    JOIN pg_namespace n ON n.nspname = part[1]::name
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = part[2]::name
)
SELECT json_build_object(
    'owner', (SELECT pg_get_userbyid(oid) FROM owner),
    'roles', ARRAY(
        SELECT json_build_object(
            'name', r.rolname,
            'powers', array_remove(ARRAY[
                CASE WHEN r.rolsuper THEN 'SUPERUSER' END,
                CASE WHEN r.rolbypassrls THEN 'BYPASSRLS' END,
                CASE WHEN r.rolcreaterole THEN 'CREATEROLE' END,
                CASE WHEN r.rolcreatedb THEN 'CREATEDB' END,
                CASE WHEN r.rolreplication THEN 'REPLICATION' END], NULL),
            'member_of', ARRAY(
                SELECT DISTINCT pg_get_userbyid(roleid) FROM pg_auth_members WHERE member = r.oid),
            'powerful_groups', ARRAY(
                SELECT pg_get_userbyid(m.roleid) FROM pg_auth_members m
                WHERE m.member = r.oid AND EXISTS (
                    SELECT FROM pg_roles top
                    WHERE (top.rolsuper OR top.oid = (SELECT oid FROM owner) OR top.rolname IN (
                           'pg_write_all_data', 'pg_write_server_files', 'pg_execute_server_program'))
                      AND pg_has_role(m.roleid, top.oid, 'MEMBER'))),
            -- From 16 on, a member may lack the right to SET ROLE.
            'assumed_by', ARRAY(
                SELECT m.rolname FROM pg_roles m
                WHERE (m.oid = (SELECT oid FROM owner) OR $2 ? m.rolname OR starts_with(m.rolname, $3))
                  AND pg_has_role(m.oid, r.oid, CASE
                      WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET'
                      ELSE 'MEMBER' END)),
            'connects_here', EXISTS (
                SELECT FROM here, aclexplode(datacl) a
                WHERE a.grantee = r.oid AND a.privilege_type = 'CONNECT'),
            'connects_elsewhere', EXISTS (
                SELECT FROM pg_shdepend d
                WHERE d.refclassid = 'pg_authid'::regclass AND d.refobjid = r.oid
                  AND d.classid = 'pg_database'::regclass AND d.objid <> (SELECT oid FROM here)),
            'used_elsewhere', EXISTS (
                SELECT FROM pg_shdepend d
                WHERE d.refclassid = 'pg_authid'::regclass AND d.refobjid = r.oid
                  AND d.dbid NOT IN (0, (SELECT oid FROM here))),
            'logs_in', r.rolcanlogin)
        FROM pg_roles r
        WHERE $2 ? r.rolname OR starts_with(r.rolname, $3)),
    'schemas', ARRAY(
        SELECT json_build_object(
            'name', quote_ident(n.nspname),
            'grants', ARRAY(
                SELECT json_build_array(pg_get_userbyid(nullif(a.grantee, 0)), a.privilege_type)
                FROM aclexplode(n.nspacl) a WHERE a.grantee <> n.nspowner))
        FROM pg_namespace n
        WHERE n.oid IN (SELECT relnamespace FROM relations)
        ORDER BY n.nspname),
    'relations', ARRAY(
        SELECT json_build_object(
            'schema', c.relnamespace::regnamespace,
            'name', format('%s.%I', c.relnamespace::regnamespace, c.relname),
            'kind', c.relkind,
            'row_security', c.relrowsecurity,
            'runs_as_invoker', coalesce(
                c.reloptions && '{security_invoker=true,security_invoker=on,security_invoker=1}', false),
            -- A sequence goes with the table whose column it fills.
            'tenant_policy', (
                SELECT p.polcmd FROM pg_policy p
                WHERE p.polname = 'lastro_tenant' AND p.polrelid = CASE WHEN c.relkind <> 'S' THEN c.oid ELSE (
                    SELECT d.refobjid FROM pg_depend d
                    WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'a') END),
            'service_policy', (
                SELECT json_build_object(
                    'roles', ARRAY(SELECT pg_get_userbyid(nullif(id, 0)) FROM unnest(p.polroles) id),
                    -- Given a table, pg_get_expr would lock it; a constant needs none.
                    'allows_all', p.polcmd = '*' AND p.polpermissive AND p.polwithcheck IS NULL AND CASE
                        WHEN starts_with(p.polqual::text, '{CONST ') THEN pg_get_expr(p.polqual, 0) = 'true'
                        ELSE false END)
                FROM pg_policy p WHERE p.polrelid = c.oid AND p.polname = 'lastro_service'),
            'grants', ARRAY(
                SELECT json_build_array(pg_get_userbyid(nullif(a.grantee, 0)), a.privilege_type)
                FROM aclexplode(c.relacl) a WHERE a.grantee <> c.relowner),
            'column_grants', ARRAY(
                SELECT json_build_array(pg_get_userbyid(nullif(a.grantee, 0)), a.privilege_type)
                FROM pg_attribute col, aclexplode(col.attacl) a
                WHERE col.attrelid = c.oid AND col.attacl IS NOT NULL AND NOT col.attisdropped))
        FROM relations c
        ORDER BY c.relnamespace::regnamespace::text, c.relname))
