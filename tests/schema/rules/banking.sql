-- rule banks_code_key
/* accepts */ INSERT INTO banks (code, name) VALUES ('003', 'First Bank');
/* refuses */ INSERT INTO banks (code, name) VALUES ('001', 'Other Bank');

-- rule bank_users_username_key
/* accepts */ INSERT INTO bank_users (tenant_id, bank_id, username) VALUES (1, 2, 'acme.one'), (2, 1, 'acme.one');
/* refuses */ INSERT INTO bank_users (tenant_id, bank_id, username) VALUES (1, 1, 'acme.one');

-- rule bank_users_bank_fkey
/* accepts */ DELETE FROM banks WHERE id = 2;
/* refuses */ DELETE FROM banks WHERE id = 1;

-- rule bank_assignments_one_open_key
/* accepts */ UPDATE bank_assignments SET ends_at = now() WHERE id = 11;
    INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id) VALUES (1, 11, 12), (1, 12, 12);
/* refuses */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id) VALUES (1, 11, 12);
/* refuses alone */ UPDATE bank_assignments SET ends_at = NULL WHERE id = 12;

-- rule bank_assignments_one_open_excl
/* accepts */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id, starts_at, ends_at) VALUES (1, 11, 13, '2020-02-01', '2020-03-01');
/* refuses */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id, starts_at, ends_at) VALUES (1, 11, 13, '2020-01-10', '2020-01-11');
/* refuses replica */ UPDATE bank_assignments SET starts_at = '2020-01-31' WHERE id = 11;

-- rule bank_assignments_bank_user_fkey
/* accepts */ UPDATE bank_assignments SET bank_user_id = 12 WHERE id = 11;
/* refuses */ UPDATE bank_assignments SET bank_user_id = 21 WHERE id = 11;

-- rule bank_assignments_broker_fkey
/* accepts */ UPDATE bank_assignments SET broker_id = 13 WHERE id = 11;
/* refuses */ UPDATE bank_assignments SET broker_id = 21 WHERE id = 11;
/* refuses */ UPDATE bank_assignments SET broker_id = 13 WHERE id = 11; DELETE FROM brokers WHERE id = 13;

-- rule credentials_live_key
/* accepts */ UPDATE credentials SET kind = 'token' WHERE id = 11;
/* refuses */ INSERT INTO credentials (tenant_id, bank_user_id, kind) VALUES (1, 11, 'password');

-- rule credentials_bank_user_fkey
/* accepts */ UPDATE credentials SET bank_user_id = 12 WHERE id = 11;
/* refuses */ UPDATE credentials SET bank_user_id = 21 WHERE id = 11;

-- rule credentials_active_version_check
/* accepts tenant */ INSERT INTO credentials (tenant_id, bank_user_id, kind) VALUES (1, 12, 'pin');
    INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id)
    SELECT 1, id, 1, '\x03', 'k1' FROM credentials WHERE kind = 'pin';
/* accepts */ UPDATE credential_versions SET ends_at = now() WHERE id = 11;
    INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id) VALUES (1, 11, 3, '\x03', 'k2');
/* accepts */ UPDATE credentials SET revoked_at = now() WHERE id = 11; UPDATE credential_versions SET ends_at = now() WHERE id = 11;
/* accepts */ DELETE FROM credential_versions WHERE credential_id = 21; DELETE FROM credentials WHERE id = 21;
/* refuses tenant */ INSERT INTO credentials (tenant_id, bank_user_id, kind) VALUES (1, 12, 'pin');
/* refuses */ INSERT INTO credentials (tenant_id, bank_user_id, kind) VALUES (1, 12, 'pin');
    UPDATE credentials SET id = DEFAULT WHERE kind = 'pin';
/* refuses */ UPDATE credentials SET revoked_at = now() WHERE id = 11;
/* refuses */ UPDATE credential_versions SET ends_at = now() WHERE id = 11;
/* refuses */ DELETE FROM credential_versions WHERE id = 11;
/* refuses */ MERGE INTO credential_versions USING (SELECT) s ON id = 11 WHEN MATCHED THEN DELETE;
/* refuses */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id) VALUES (1, 12, 1, '\x03', 'k1');
/* refuses */ UPDATE credentials SET revoked_at = now() WHERE id = 21; UPDATE credential_versions SET ends_at = now() WHERE id = 21;
    SET CONSTRAINTS ALL IMMEDIATE; UPDATE credential_versions SET ends_at = NULL WHERE id = 21;
/* refuses */ DELETE FROM credential_versions WHERE id = 21; SELECT enter_tenant(1);

-- rule credential_versions_one_active_key
/* accepts */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
    VALUES (1, 11, 3, '\x03', 'k1', '2020-02-01', '2020-03-01');
/* refuses */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id) VALUES (1, 11, 3, '\x03', 'k1');
/* refuses alone */ UPDATE credential_versions SET ends_at = NULL WHERE id = 12;

-- rule credential_versions_one_active_excl
/* accepts */ UPDATE credential_versions SET ends_at = '2020-03-01' WHERE id = 12;
/* refuses */ UPDATE credential_versions SET ends_at = '2020-03-02' WHERE id = 12;

-- rule credential_versions_version_key
/* accepts */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
    VALUES (1, 12, 1, '\x03', 'k1', '2019-01-01', '2019-02-01');
/* refuses */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
    VALUES (1, 11, 1, '\x03', 'k1', '2019-01-01', '2019-02-01');

-- rule credential_versions_version_check
/* accepts */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
    VALUES (1, 12, 1, '\x03', 'k1', '2019-01-01', '2019-02-01');
/* refuses */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
    VALUES (1, 12, 0, '\x03', 'k1', '2019-01-01', '2019-02-01');

-- rule credential_versions_credential_fkey
/* accepts */ DELETE FROM credentials WHERE id = 12;
/* refuses */ DELETE FROM credentials WHERE id = 11;
/* refuses */ INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id) VALUES (1, 21, 2, '\x03', 'k1');

-- A secret can be sealed again under a new key.
-- rule credential_versions_frozen_credential_check
/* accepts */ UPDATE credential_versions SET sealed_secret = '\x04', key_id = 'k2', version = version;
/* refuses */ UPDATE credential_versions SET credential_id = 12 WHERE id = 12;
/* refuses replica */ UPDATE credential_versions SET version = 7 WHERE id = 12;
