SELECT coalesce(json_agg(datname ORDER BY datname DESC), '[]')
FROM pg_database d
WHERE CASE
    WHEN datname ~ '^lastro_test_[0-9a-f]{12}_[0-9]+$' THEN
        NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = left(d.datname, 24))
    WHEN datname ~ '^lastro_template_[0-9a-f]{16}$' THEN
        (shobj_description(oid, 'pg_database')::json ->> 'used_at')::bigint
            < extract(epoch FROM now() - interval '1 day')
END
