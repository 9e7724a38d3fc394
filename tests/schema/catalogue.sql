-- The name of every rule that the catalogue holds.
WITH tables AS (SELECT oid, relname FROM pg_class
                WHERE relnamespace = 'lastro'::regnamespace AND relname NOT IN ('migrations', 'roles'))
SELECT conname::text FROM pg_constraint JOIN tables t ON t.oid = conrelid WHERE contype <> 'n'
UNION
SELECT i.relname FROM pg_index JOIN tables t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid WHERE indisunique
UNION
SELECT regexp_replace(tgname, '_check_.*', '_check') FROM pg_trigger JOIN tables t ON t.oid = tgrelid WHERE NOT tgisinternal
UNION
-- One trigger function may refuse in the name of several rules.
SELECT (regexp_matches(prosrc, '''(\w+_check)''', 'g'))[1] FROM pg_proc WHERE pronamespace = 'lastro'::regnamespace
UNION
SELECT relname || replace(polname, 'lastro', '') || '_policy' FROM pg_policy JOIN tables t ON t.oid = polrelid
WHERE polname <> 'lastro_service'
