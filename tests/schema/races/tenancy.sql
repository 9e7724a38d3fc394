-- rule users_email_key
/* setup */ SELECT gen_random_uuid() || '@example.test' AS address
/* first */ INSERT INTO users (name, email) VALUES ('One', {address})
/* second */ INSERT INTO users (name, email) VALUES ('Other', upper({address}))

-- rule tenants_slug_key
/* setup */ SELECT gen_random_uuid() AS slug
/* both */ INSERT INTO tenants (slug, name, status) VALUES ({slug}, 'New', 'suspended')

-- Each of two owners demotes the other.
-- rule tenants_owner_check
/* setup */ SELECT * FROM new_tenant('active')
/* first */ UPDATE memberships SET is_owner = false WHERE id = {one}
/* second */ UPDATE memberships SET is_owner = false WHERE id = {other}
/* invariant */ SELECT has_owner({tenant})

-- rule tenants_owner_check
/* setup */ SELECT * FROM new_tenant('active')
/* first */ SELECT enter_tenant({tenant}); UPDATE memberships SET removed_at = now() WHERE id = {one}
/* second */ DELETE FROM memberships WHERE id = {other}
/* invariant */ SELECT has_owner({tenant})

-- A tenant is resumed while its owners go.
-- rule tenants_owner_check
/* setup */ SELECT * FROM new_tenant('suspended')
/* first */ UPDATE tenants SET status = 'active' WHERE id = {tenant}
/* second */ DELETE FROM memberships WHERE tenant_id = {tenant}
/* invariant */ SELECT has_owner({tenant})

-- rule teams_tenant_fkey
/* setup */ INSERT INTO tenants (slug, name, status) VALUES (gen_random_uuid(), 'New', 'suspended') RETURNING id
/* first */ INSERT INTO teams (tenant_id, name) VALUES ({id}, 'New')
/* second */ DELETE FROM tenants WHERE id = {id}

-- rule memberships_live_key
/* setup */ INSERT INTO users (name) VALUES ('New') RETURNING id
/* both */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, {id}, 11)

-- rule memberships_user_fkey
/* setup */ INSERT INTO users (name) VALUES ('New') RETURNING id
/* first */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, {id}, 11)
/* second */ DELETE FROM users WHERE id = {id}

-- rule memberships_profile_fkey
/* setup */ INSERT INTO access_profiles (tenant_id, name) VALUES (1, gen_random_uuid()) RETURNING id
/* first */ UPDATE memberships SET access_profile_id = {id} WHERE id = 15
/* second */ DELETE FROM access_profiles WHERE id = {id}

-- rule teams_name_key
/* setup */ SELECT gen_random_uuid() AS name
/* both */ INSERT INTO teams (tenant_id, name) VALUES (1, {name})

-- rule membership_teams_live_key
/* setup */ SELECT * FROM new_member()
/* both */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, {member}, 11)

-- rule membership_teams_live_excl
/* setup */ SELECT * FROM new_member()
/* both */ INSERT INTO membership_teams (tenant_id, membership_id, team_id, ends_at) VALUES (1, {member}, 11, '2999-01-01')

-- rule membership_teams_membership_fkey
/* setup */ SELECT * FROM new_member()
/* first */ UPDATE membership_teams SET membership_id = {member} WHERE id = 12
/* second */ DELETE FROM memberships WHERE id = {member}

-- rule membership_teams_live_member_fkey
/* setup */ SELECT * FROM new_member()
/* first */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, {member}, 11)
/* second */ UPDATE memberships SET removed_at = now() WHERE id = {member}

-- rule membership_teams_team_fkey
/* setup */ INSERT INTO teams (tenant_id, name) VALUES (1, gen_random_uuid()) RETURNING id
/* first */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, 15, {id})
/* second */ DELETE FROM teams WHERE id = {id}

-- rule membership_brokers_live_key
/* setup */ SELECT * FROM new_member()
/* both */ INSERT INTO membership_brokers (tenant_id, membership_id, user_id, broker_id, access_profile_id)
    VALUES (1, {member}, {account}, 11, 12)

-- rule membership_brokers_live_excl
/* setup */ SELECT * FROM new_member()
/* both */ INSERT INTO membership_brokers (tenant_id, membership_id, user_id, broker_id, access_profile_id, ends_at)
    VALUES (1, {member}, {account}, 11, 12, '2999-01-01')

-- rule membership_brokers_membership_fkey
/* setup */ SELECT * FROM new_member()
/* first */ UPDATE membership_brokers SET membership_id = {member}, user_id = {account} WHERE id = 12
/* second */ DELETE FROM memberships WHERE id = {member}

-- rule membership_brokers_live_member_fkey
/* setup */ SELECT * FROM new_member()
/* first */ INSERT INTO membership_brokers (tenant_id, membership_id, user_id, broker_id, access_profile_id)
    VALUES (1, {member}, {account}, 11, 12)
/* second */ UPDATE memberships SET removed_at = now() WHERE id = {member}

-- rule membership_brokers_profile_fkey
/* setup */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, 11, gen_random_uuid()) RETURNING id
/* first */ UPDATE membership_brokers SET access_profile_id = {id} WHERE id = 11
/* second */ DELETE FROM access_profiles WHERE id = {id}

-- rule membership_brokers_broker_fkey
/* setup */ INSERT INTO brokers (tenant_id, name) VALUES (1, 'New') RETURNING id AS broker
/* setup */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, {broker}, 'New') RETURNING id
/* first */ UPDATE membership_brokers SET broker_id = {broker}, access_profile_id = {id} WHERE id = 12
/* second */ WITH gone AS (DELETE FROM brokers WHERE id = {broker} RETURNING id)
    DELETE FROM access_profiles WHERE broker_id = (SELECT id FROM gone)

-- rule user_logins_live_key
/* setup */ SELECT gen_random_uuid() AS login
/* first */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value) VALUES (1, 11, 1, 'username', {login})
/* second */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value) VALUES (1, 12, 2, 'username', upper({login}))

-- rule user_logins_membership_fkey
/* setup */ SELECT * FROM new_member()
/* first */ UPDATE user_logins SET membership_id = {member}, user_id = {account} WHERE id = 12
/* second */ DELETE FROM memberships WHERE id = {member}

-- rule user_logins_live_member_fkey
/* setup */ SELECT * FROM new_member()
/* first */ INSERT INTO user_logins (tenant_id, membership_id, user_id, kind, value) VALUES (1, {member}, {account}, 'username', {member})
/* second */ UPDATE memberships SET removed_at = now() WHERE id = {member}

-- rule memberships_once_removed_check
/* setup */ SELECT * FROM new_member()
/* both */ UPDATE memberships SET removed_at = clock_timestamp() WHERE id = {member}
