-- Members come in groups of 20, which share a profile, a broker, a campus and two teams. Row i of
-- every table belongs to group (i - 1) % groups + 1, so a tenant's rows are scattered over each
-- table as they are when tenants grow side by side.
CREATE SCHEMA world;
GRANT USAGE ON SCHEMA world TO PUBLIC;

CREATE FUNCTION world.size() RETURNS bigint IMMUTABLE RETURN :rows;
CREATE FUNCTION world.groups() RETURNS bigint IMMUTABLE RETURN world.size() / 20;
CREATE FUNCTION world.tenants() RETURNS bigint IMMUTABLE RETURN world.size() / 200;
CREATE FUNCTION world.group_of(i bigint) RETURNS bigint IMMUTABLE RETURN (i - 1) % world.groups() + 1;

-- A row's place in its group, from 0. The member in the last place has been removed.
CREATE FUNCTION world.place(i bigint) RETURNS bigint IMMUTABLE RETURN (i - 1) / world.groups();
CREATE FUNCTION world.left_at(i bigint) RETURNS timestamptz IMMUTABLE
RETURN CASE WHEN world.place(i) = 19 THEN timestamptz '2024-06-01Z' END;

-- Each tenant has one group, and the other groups follow Zipf's law. At a million members the
-- first tenant has 73,000 and the last has 20.
CREATE FUNCTION world.tenant(i bigint) RETURNS bigint IMMUTABLE
RETURN CASE WHEN world.group_of(i) <= world.tenants() THEN world.group_of(i)
            ELSE floor(world.tenants()::float8 ^ (world.group_of(i) * 618034 % 1000000 / 1e6::float8)) END;

-- A number from 0 to 99 that is the same at every call, and unrelated from one `salt` to another.
CREATE FUNCTION world.roll(i bigint, salt integer) RETURNS bigint IMMUTABLE
RETURN (hashint8extended(i, salt) & 2147483647) % 100;

CREATE FUNCTION world.key(i bigint) RETURNS uuid IMMUTABLE RETURN lpad(to_hex(i), 32, '0')::uuid;

-- The rows of a history spread over 2024.
CREATE FUNCTION world.instant(i bigint) RETURNS timestamptz IMMUTABLE
RETURN to_timestamp(1704067200 + i * 31536000::float8 / world.size());

-- Four periods follow one another for each of a quarter as many parents.
CREATE FUNCTION world.quarter(i bigint) RETURNS bigint IMMUTABLE RETURN (i - 1) % (world.size() / 4) + 1;

-- Half of all mail is the first tenant's, and six in ten are administrative.
CREATE FUNCTION world.sender(i bigint) RETURNS bigint IMMUTABLE
RETURN CASE WHEN world.place(i) % 2 = 1 THEN 1 ELSE world.tenant(i) END;
CREATE FUNCTION world.purpose(i bigint) RETURNS text IMMUTABLE
RETURN CASE WHEN world.place(i) = 0 OR world.roll(i, 1) < 60
            THEN ('{account_created,new_affiliation,account_email_changed,administrative_change}'::text[])[world.roll(i, 2) % 4 + 1]
            ELSE 'notification' END;

-- One first attempt in eight failed, and half of the latest 2,000 are still queued.
CREATE FUNCTION world.status(i bigint) RETURNS text IMMUTABLE
RETURN CASE WHEN world.roll(i, 3) < 12 THEN 'failed'
            WHEN i > world.size() - least(2000, world.size() / 5) AND world.roll(i, 3) < 62 THEN 'queued'
            ELSE 'sent' END;

-- The rows are given their ids, so each identity must then be moved past them.
CREATE PROCEDURE world.move_identities() LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT 'lastro.' || table_name FROM information_schema.columns
                WHERE table_schema = 'lastro' AND is_identity = 'YES' LOOP
        EXECUTE format('SELECT setval(pg_get_serial_sequence(%L, ''id''), max(id)) FROM %s', name, name);
    END LOOP;
END $$;
