-- rule users_email_key
/* accepts */ INSERT INTO users (name, email) VALUES ('One', NULL), ('Two', NULL), ('Three', 'ana@example.test.br');
/* refuses */ INSERT INTO users (name, email) VALUES ('Ana', ' ANA@example.test ');
/* refuses */ INSERT INTO users (name, email) VALUES ('Ana', E'ａｎａ@example.test\r\n');
/* refuses */ INSERT INTO users (name, email) VALUES ('One', U&'jos\00E9@example.test'), ('Two', U&'JOSE\0301@example.test');

-- rule users_folded_email_check
/* accepts */ UPDATE users SET email = ' ' || repeat('a', 252) || '@b ' WHERE id = 5;
/* accepts */ UPDATE users SET email = U&'\00A0ÉVA@Example.test\3000' WHERE id = 5 RETURNING folded_email = 'éva@example.test';
/* refuses */ UPDATE users SET email = repeat('a', 253) || '@b' WHERE id = 5;
/* refuses */ UPDATE users SET email = ' ' WHERE id = 5;
/* refuses */ UPDATE users SET email = 'eva' WHERE id = 5;
-- The full-width at sign folds into a second one.
/* refuses */ UPDATE users SET email = U&'eva\FF20home@example.test' WHERE id = 5;

-- rule users_folded_email_chars_check
/* accepts */ UPDATE users SET email = 'ева@пример.test' WHERE id = 5;
/* refuses */ UPDATE users SET email = U&'\200Feva@example.test' WHERE id = 5;
/* refuses */ UPDATE users SET email = E'eva@example.test\nBcc:' WHERE id = 5;

-- rule users_email_letters_check
/* accepts */ UPDATE users SET email = U&'\+01D41Eva@example.test' WHERE id = 5 RETURNING folded_email = 'eva@example.test';
/* refuses */ UPDATE users SET email = U&'\+01CCDAva@example.test' WHERE id = 5;
/* refuses */ UPDATE users SET email = U&'ev\+01E030@example.test' WHERE id = 5;

-- rule users_tenant_policy
/* accepts tenant */ SELECT array_agg(id ORDER BY id) = '{1,2,5}' FROM users;
/* refuses tenant */ UPDATE users SET email = 'mine@example.test' WHERE id = 2;
/* refuses tenant */ INSERT INTO users (name) VALUES ('New');
/* refuses tenant */ DELETE FROM users;

-- rule tenants_tenant_policy
/* accepts tenant */ SELECT array_agg(id) = '{1}' FROM tenants;
/* refuses tenant */ UPDATE tenants SET status = 'suspended';
/* refuses tenant */ INSERT INTO tenants (slug, name, status) VALUES ('new', 'New', 'suspended');

-- rule tenants_slug_key
/* accepts */ UPDATE tenants SET slug = 'acme-2' WHERE id = 2;
/* refuses */ UPDATE tenants SET slug = 'acme' WHERE id = 2;

-- rule tenants_owner_check
/* accepts */ INSERT INTO tenants (slug, name) VALUES ('new', 'New');
    INSERT INTO access_profiles (tenant_id, name) SELECT id, 'Staff' FROM tenants WHERE slug = 'new';
    INSERT INTO memberships (tenant_id, user_id, access_profile_id, is_owner)
    SELECT tenant_id, 6, id, true FROM access_profiles WHERE tenant_id > 2;
/* accepts */ INSERT INTO tenants (slug, name, status) VALUES ('new', 'New', 'suspended');
/* accepts tenant */ UPDATE memberships SET is_owner = false WHERE id = 11; UPDATE memberships SET is_owner = true WHERE id = 15;
/* accepts */ UPDATE tenants SET status = 'suspended' WHERE id = 1; UPDATE memberships SET is_owner = false WHERE id = 11;
/* refuses */ INSERT INTO tenants (slug, name) VALUES ('new', 'New');
/* refuses */ INSERT INTO tenants (slug, name) VALUES ('new', 'New'); UPDATE tenants SET id = DEFAULT WHERE slug = 'new';
/* refuses */ INSERT INTO tenants (slug, name, status) VALUES ('new', 'New', 'suspended'); UPDATE tenants SET status = 'active';
/* refuses tenant */ UPDATE memberships SET is_owner = false WHERE id = 11;
/* refuses */ UPDATE memberships SET is_owner = id = 15 WHERE tenant_id = 1; SET CONSTRAINTS ALL IMMEDIATE;
    UPDATE memberships SET removed_at = now() WHERE id = 15;
/* refuses */ UPDATE memberships SET is_owner = id = 15 WHERE tenant_id = 1; SET CONSTRAINTS ALL IMMEDIATE;
    DELETE FROM memberships WHERE id = 15;
/* refuses */ MERGE INTO memberships m USING (VALUES (11)) s (id) ON m.id = s.id WHEN MATCHED THEN UPDATE SET is_owner = false;
/* refuses */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 1, 11)
    ON CONFLICT (tenant_id, user_id) WHERE removed_at IS NULL DO UPDATE SET is_owner = false;
-- An owner who has left does not count.
/* refuses */ UPDATE memberships SET is_owner = id = 13 WHERE tenant_id = 1;
-- The check sees tenant 2 although the transaction has since entered tenant 1.
/* refuses */ UPDATE memberships SET is_owner = false WHERE id = 21; SELECT enter_tenant(1);
-- A temporary table does not stand in for the real one.
/* refuses alone */ CREATE TEMP TABLE memberships AS SELECT * FROM lastro.memberships;
    UPDATE lastro.memberships SET is_owner = false;

-- rule guards_permanent_check
/* accepts */ SELECT take_turn(1, 'tenants_owner_check', 1);
    SELECT turns > 1 FROM guards WHERE (tenant_id, rule) = (1, 'tenants_owner_check');
/* refuses replica */ UPDATE guards SET subject_id = subject_id + 500;
