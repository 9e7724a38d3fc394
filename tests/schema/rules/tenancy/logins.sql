-- rule user_logins_live_key
/* accepts */ UPDATE user_logins SET kind = 'email', value = 'bia@example.test' WHERE id = 21;
/* accepts */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value)
    VALUES (1, 15, 5, 'username', 'caio'), (1, 15, 5, 'username', 'bia@example.test');
/* refuses */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value) VALUES (1, 15, 5, 'email', ' BIA@example.test ');
/* refuses */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value)
    VALUES (1, 15, 5, 'username', U&'jos\00E9'), (1, 11, 1, 'username', U&'jose\0301');
/* refuses */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value)
    VALUES (1, 15, 5, 'cpf', '012.345.678-90'), (1, 11, 1, 'cpf', '01234567890');
/* refuses */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value)
    VALUES (1, 15, 5, 'phone', '+55 (11) 3000-0000'), (1, 11, 1, 'phone', '+551130000000');

-- rule user_logins_membership_fkey
/* accepts */ UPDATE user_logins SET membership_id = 15, user_id = 5 WHERE id = 11;
/* refuses */ UPDATE user_logins SET user_id = 5 WHERE id = 11;
/* refuses */ UPDATE user_logins SET membership_id = 21, user_id = 4 WHERE id = 12;

-- rule user_logins_live_member_fkey
/* accepts */ UPDATE user_logins SET membership_id = 13, user_id = 3, retired_at = now() WHERE id = 11;
/* refuses */ UPDATE user_logins SET membership_id = 13, user_id = 3 WHERE id = 11;
/* refuses */ UPDATE user_logins SET membership_id = 15, user_id = 5 WHERE id = 11; UPDATE memberships SET removed_at = now() WHERE id = 15;

-- rule user_logins_chars_check
/* accepts */ UPDATE user_logins SET value = E'\t Bia@Example.test\r\n' WHERE id = 11 RETURNING normalized_value = 'bia@example.test';
/* refuses */ UPDATE user_logins SET value = U&'\200Fbia@example.test' WHERE id = 11;
/* refuses */ UPDATE user_logins SET value = 'da vi' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'phone', value = U&'\202A+551130000000\202C' WHERE id = 21;

-- rule user_logins_email_check
/* accepts */ UPDATE user_logins SET value = 'b.i-a+(x)@example.test' WHERE id = 11 RETURNING normalized_value = value;
/* refuses */ UPDATE user_logins SET value = 'bia' WHERE id = 11;
/* refuses */ UPDATE user_logins SET value = 'bia@@example.test' WHERE id = 11;
/* refuses */ UPDATE user_logins SET value = repeat('a', 253) || '@b' WHERE id = 11;

-- rule user_logins_latin_check
/* accepts */ UPDATE user_logins SET value = 'ÀÖØÞßÿ!~' WHERE id = 21 RETURNING normalized_value = 'àöøþßÿ!~';
/* accepts */ UPDATE user_logins SET value = 'Ｄａｖｉ' WHERE id = 21 RETURNING normalized_value = 'davi';
-- A Cyrillic letter that looks like `a`.
/* refuses */ UPDATE user_logins SET value = U&'d\0430vi' WHERE id = 21;
/* refuses */ UPDATE user_logins SET value = U&'bi\0430@example.test' WHERE id = 11;
/* refuses */ UPDATE user_logins SET value = 'a×b' WHERE id = 21;
/* refuses */ UPDATE user_logins SET value = ' ' WHERE id = 21;
/* refuses */ UPDATE user_logins SET value = repeat('a', 255) WHERE id = 21;

-- rule user_logins_phone_check
/* accepts */ UPDATE user_logins SET kind = 'phone', value = ' +55 [11] 3000.0000' WHERE id = 21 RETURNING normalized_value = '+551130000000';
/* accepts */ UPDATE user_logins SET kind = 'phone', value = '+12345678' WHERE id = 21;
/* accepts */ UPDATE user_logins SET kind = 'phone', value = '+123456789012345' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'phone', value = '11 3000-0000' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'phone', value = '+1234567' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'phone', value = '+1234567890123456' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'phone', value = U&'+5511300000\0660\0660' WHERE id = 21;

-- rule user_logins_cpf_check
/* accepts */ UPDATE user_logins SET kind = 'cpf', value = '012.345.678-90' WHERE id = 21 RETURNING normalized_value = '01234567890';
/* accepts */ UPDATE user_logins SET kind = 'cpf', value = '123 456 789 09' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'cpf', value = '12.345.678-90' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'cpf', value = '012.345.678-91' WHERE id = 21;
-- The second check digit is right for a wrong first one.
/* refuses */ UPDATE user_logins SET kind = 'cpf', value = '012.345.678-81' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'cpf', value = '111.111.111-11' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'cpf', value = 'abc.def.ghi-jk' WHERE id = 21;
/* refuses */ UPDATE user_logins SET kind = 'cpf', value = '' WHERE id = 21;
