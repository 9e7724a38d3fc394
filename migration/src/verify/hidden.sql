-- The tables among $1, each schema.name without quotes, of which this login may not see every row.
SELECT json_agg(c.oid::regclass::text ORDER BY c.oid::regclass::text)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p') AND n.nspname || '.' || c.relname IN (SELECT unnest($1::text[]))
  AND NOT (has_table_privilege(c.oid, 'SELECT') AND (NOT row_security_active(c.oid) OR (
      SELECT coalesce(bool_and(p.polpermissive) AND bool_or(pg_get_expr(p.polqual, c.oid) = 'true'), false)
      FROM pg_policy p
      WHERE p.polrelid = c.oid AND p.polcmd IN ('*', 'r')
        AND EXISTS (SELECT FROM unnest(p.polroles) AS role WHERE role = 0 OR pg_has_role(role, 'USAGE')))))
