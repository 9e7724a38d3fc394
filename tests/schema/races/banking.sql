-- rule banks_code_key
/* setup */ SELECT gen_random_uuid() AS code
/* both */ INSERT INTO banks (code, name) VALUES ({code}, 'New')

-- rule bank_users_username_key
/* setup */ SELECT gen_random_uuid() AS name
/* both */ INSERT INTO bank_users (tenant_id, bank_id, username) VALUES (1, 1, {name})

-- rule bank_users_bank_fkey
/* setup */ INSERT INTO banks (code, name) VALUES (gen_random_uuid(), 'New') RETURNING id
/* first */ INSERT INTO bank_users (tenant_id, bank_id, username) VALUES (1, {id}, 'new')
/* second */ DELETE FROM banks WHERE id = {id}

-- rule bank_assignments_one_open_key
/* setup */ SELECT new_bank_user() AS login
/* first */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id) VALUES (1, {login}, 11)
/* second */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id) VALUES (1, {login}, 12)

-- One period is stretched over the days in which another is being put.
-- rule bank_assignments_one_open_excl
/* setup */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id, starts_at, ends_at)
    VALUES (1, new_bank_user(), 11, '2020-01-01', '2020-02-01') RETURNING id, bank_user_id
/* first */ UPDATE bank_assignments SET ends_at = '2020-04-01' WHERE id = {id}
/* second */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id, starts_at) VALUES (1, {bank_user_id}, 12, '2020-03-01')

-- rule bank_assignments_bank_user_fkey
/* setup */ SELECT new_bank_user() AS login
/* first */ INSERT INTO bank_assignments (tenant_id, bank_user_id, broker_id) VALUES (1, {login}, 11)
/* second */ DELETE FROM bank_users WHERE id = {login}

-- rule bank_assignments_broker_fkey
/* setup */ INSERT INTO brokers (tenant_id, name) VALUES (1, 'New') RETURNING id
/* first */ UPDATE bank_assignments SET broker_id = {id} WHERE id = 11
/* second */ DELETE FROM brokers WHERE id = {id}

-- rule credentials_live_key
/* setup */ SELECT gen_random_uuid() AS kind
/* first */ UPDATE credentials SET kind = {kind} WHERE id = 11
/* second */ INSERT INTO credentials (tenant_id, bank_user_id, kind) VALUES (1, 11, {kind});
    SELECT new_version(max(id), 1) FROM credentials

-- rule credentials_bank_user_fkey
/* setup */ SELECT new_bank_user() AS login
/* first */ UPDATE credentials SET bank_user_id = {login} WHERE id = 12
/* second */ DELETE FROM bank_users WHERE id = {login}

-- A revocation beside a rotation. It ends the active version that it can see, which is not the new one.
-- rule credentials_active_version_check
/* setup */ SELECT * FROM new_credential()
/* first */ UPDATE credentials SET revoked_at = now() WHERE id = {credential};
    UPDATE credential_versions SET ends_at = '2020-01-02' WHERE id = {version}
/* second */ UPDATE credential_versions SET ends_at = '2020-01-02' WHERE id = {version}; SELECT new_version({credential}, 2)
/* invariant */ SELECT has_right_versions({credential})

-- The same, with the old version deleted.
-- rule credentials_active_version_check
/* setup */ SELECT * FROM new_credential()
/* first */ DELETE FROM credential_versions WHERE id = {version}; UPDATE credentials SET revoked_at = now() WHERE id = {credential}
/* second */ DELETE FROM credential_versions WHERE id = {version}; SELECT new_version({credential}, 2)
/* invariant */ SELECT has_right_versions({credential})

-- Two rotations.
-- rule credential_versions_one_active_key
/* setup */ SELECT * FROM new_credential()
/* first */ UPDATE credential_versions SET ends_at = '2020-01-02' WHERE id = {version}; SELECT new_version({credential}, 2)
/* second */ UPDATE credential_versions SET ends_at = '2020-01-02' WHERE id = {version}; SELECT new_version({credential}, 3)

-- rule credential_versions_one_active_excl
/* setup */ SELECT * FROM new_credential()
/* first */ UPDATE credential_versions SET starts_at = '2019-01-01' WHERE id = {version}
/* second */ SELECT new_version({credential}, 2, '2019-06-01', '2019-07-01')

-- rule credential_versions_version_key
/* setup */ SELECT * FROM new_credential()
/* first */ SELECT new_version({credential}, 2, '2019-01-01', '2019-02-01')
/* second */ SELECT new_version({credential}, 2, '2019-06-01', '2019-07-01')

-- rule credential_versions_credential_fkey
/* setup */ INSERT INTO credentials (tenant_id, bank_user_id, kind, revoked_at) VALUES (1, 11, 'old', now()) RETURNING id
/* first */ SELECT new_version({id}, 1, '2019-01-01', '2019-02-01')
/* second */ DELETE FROM credentials WHERE id = {id}
