-- Takes every rule but `test.rule` off that rule's table, so that none answers in its place.
DO $$
DECLARE
    rule text := current_setting('test.rule');
    target regclass := (
        SELECT oid FROM pg_class WHERE relnamespace = 'lastro'::regnamespace AND relkind = 'r' AND starts_with(rule, relname || '_')
        ORDER BY length(relname) DESC LIMIT 1);
    other text;
BEGIN
    FOR other IN SELECT conname FROM pg_constraint WHERE conrelid = target AND contype NOT IN ('n', 't') AND conname <> rule LOOP
        EXECUTE format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I CASCADE', target, other);
    END LOOP;
    FOR other IN SELECT indexrelid::regclass FROM pg_index WHERE indrelid = target AND indexrelid::regclass::text <> rule LOOP
        EXECUTE format('DROP INDEX %s', other);
    END LOOP;
    FOR other IN SELECT tgname FROM pg_trigger WHERE tgrelid = target AND NOT tgisinternal AND NOT starts_with(tgname, rule) LOOP
        EXECUTE format('ALTER TABLE %s DISABLE TRIGGER %I', target, other);
    END LOOP;
END $$
