SELECT json_build_object(
    'version', current_setting('server_version_num')::int,
    'encoding', current_setting('server_encoding'),
    'read_only', current_setting('transaction_read_only')::boolean,
    'database', current_database(),
    'login', current_user,
    'may_create', has_database_privilege(current_database(), 'CREATE'),
    'has_schema', EXISTS (SELECT FROM pg_namespace WHERE nspname = 'lastro'),
    'may_use_schema', coalesce(
        (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = 'lastro'),
        true),
    'has_public', EXISTS (SELECT FROM pg_namespace WHERE nspname = 'public'),
    'has_extension', EXISTS (SELECT FROM pg_extension WHERE extname = 'btree_gist'),
    'withholds_execute', EXISTS (
        SELECT FROM pg_default_acl
        WHERE pg_get_userbyid(defaclrole) = current_user AND defaclnamespace = 0 AND defaclobjtype = 'f'
          AND NOT EXISTS (SELECT FROM aclexplode(defaclacl) WHERE grantee = 0)),
    'ledger', (
        SELECT json_build_object(
            'owner', pg_get_userbyid(c.relowner),
            'may_read', has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
            'may_write', pg_has_role(c.relowner, 'USAGE'))
        FROM pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = 'lastro' AND c.relname = 'migrations'))
