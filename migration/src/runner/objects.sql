-- Whatever a step can make that does not go away with a table of its own. Ids below 16384 are
-- the system's.
WITH made (catalog, id) AS (
    SELECT tableoid, oid FROM pg_class
    WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'S', 'f') AND relpersistence <> 't'
    UNION ALL
    SELECT tableoid, oid FROM pg_proc WHERE oid >= 16384
    UNION ALL
    SELECT tableoid, oid FROM pg_type WHERE oid >= 16384 AND typtype <> 'b'
    UNION ALL
    SELECT tableoid, oid FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0
    UNION ALL
    SELECT tableoid, oid FROM pg_namespace WHERE oid >= 16384 AND nspname NOT LIKE 'pg\_%'
    -- Less the parts of another object or of an extension.
    EXCEPT
    SELECT classid, objid FROM pg_depend
    WHERE refobjid >= 16384 AND deptype IN ('i', 'e') AND objsubid = 0
)
SELECT coalesce(json_agg(json_build_object('kind', o.type, 'name', o.identity) ORDER BY id), '[]')
FROM made, pg_identify_object(catalog, id, 0) o
WHERE o.identity IS NOT NULL AND coalesce(o.schema, '') NOT LIKE 'pg\_temp%'
