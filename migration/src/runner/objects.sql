-- Whatever a step can make that does not go away with a table of its own. Ids below 16384 are
-- the system's.
WITH made (catalog, id, writer) AS MATERIALIZED (
    SELECT tableoid, oid, xmin FROM pg_class
    WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'S', 'f') AND relpersistence <> 't'
    UNION ALL
    SELECT tableoid, oid, xmin FROM pg_proc WHERE oid >= 16384
    UNION ALL
    SELECT tableoid, oid, xmin FROM pg_type WHERE oid >= 16384 AND typtype <> 'b'
    UNION ALL
    SELECT tableoid, oid, xmin FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0
    UNION ALL
    SELECT tableoid, oid, xmin FROM pg_namespace WHERE oid >= 16384 AND nspname NOT LIKE 'pg\_%'
),
whole AS MATERIALIZED (
    -- Not the parts of another object, or of an extension.
    SELECT * FROM made
    WHERE (catalog, id) NOT IN (
        SELECT classid, objid FROM pg_depend WHERE deptype IN ('i', 'e') AND objsubid = 0)
)
SELECT to_json(ARRAY(
    SELECT json_build_object(
        'kind', o.type, 'name', o.identity, 'id', id::bigint, 'writer', writer::text::bigint)
    FROM whole, pg_identify_object(catalog, id, 0) o
    WHERE o.identity IS NOT NULL AND coalesce(o.schema, '') NOT LIKE 'pg\_temp%'
    ORDER BY id))
