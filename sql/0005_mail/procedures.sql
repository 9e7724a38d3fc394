-- Whether two addresses are equal once folded, as `users.folded_email` is.
CREATE FUNCTION lastro.same_address(one text, other text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF one = other THEN
        RETURN true;
    END IF;
    RETURN (SELECT count(DISTINCT btrim(
                translate(normalize(address, NFKC),
                          'ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ',
                          'abcdefghijklmnopqrstuvwxyzàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþ'),
                U&' \0009\000A\000B\000C\000D\0085\1680\2028\2029')) = 1
            FROM unnest(ARRAY[one, other]) AS address);
END $$;
