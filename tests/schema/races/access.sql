-- rule permissions_code_key
/* setup */ SELECT gen_random_uuid() AS code
/* both */ INSERT INTO permissions (code) VALUES ({code})

-- rule permission_allowances_once_key
/* setup */ INSERT INTO permissions (code) VALUES (gen_random_uuid()) RETURNING id
/* both */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES ({id}, 'tenant', 'own')

-- rule permission_allowances_permission_fkey
/* setup */ INSERT INTO permissions (code) VALUES (gen_random_uuid()) RETURNING id
/* first */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES ({id}, 'tenant', 'own')
/* second */ DELETE FROM permissions WHERE id = {id}

-- rule access_profiles_name_key
/* setup */ SELECT gen_random_uuid() AS name
/* both */ INSERT INTO access_profiles (tenant_id, name) VALUES (1, {name})

-- rule access_profiles_broker_fkey
/* setup */ INSERT INTO brokers (tenant_id, name) VALUES (1, 'New') RETURNING id
/* first */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, {id}, 'New')
/* second */ DELETE FROM brokers WHERE id = {id}

-- rule access_profile_permissions_once_key
/* setup */ INSERT INTO access_profiles (tenant_id, name) VALUES (1, gen_random_uuid()) RETURNING id
/* both */ INSERT INTO access_profile_permissions (tenant_id, access_profile_id, profile_scope, permission_id, reach)
    VALUES (1, {id}, 'tenant', 1, 'own')

-- rule access_profile_permissions_profile_fkey
/* setup */ INSERT INTO access_profiles (tenant_id, name) VALUES (1, gen_random_uuid()) RETURNING id
/* first */ UPDATE access_profile_permissions SET access_profile_id = {id} WHERE id = 11
/* second */ DELETE FROM access_profiles WHERE id = {id}

-- A grant is given while its ceiling is lowered.
-- rule access_profile_permissions_ceiling_fkey
/* setup */ INSERT INTO permissions (code) VALUES (gen_random_uuid()) RETURNING id
/* setup */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES ({id}, 'tenant', 'own'), ({id}, 'tenant', 'tenant')
/* first */ INSERT INTO access_profile_permissions (tenant_id, access_profile_id, profile_scope, permission_id, reach)
    VALUES (1, 11, 'tenant', {id}, 'tenant')
/* second */ DELETE FROM permission_allowances WHERE permission_id = {id} AND reach = 'tenant'

-- rule platform_profiles_name_key
/* setup */ SELECT gen_random_uuid() AS name
/* both */ INSERT INTO platform_profiles (name) VALUES ({name})

-- rule platform_profile_permissions_once_key
/* setup */ INSERT INTO platform_profiles (name) VALUES (gen_random_uuid()) RETURNING id
/* both */ INSERT INTO platform_profile_permissions (platform_profile_id, permission_id) VALUES ({id}, 2)

-- rule platform_profile_permissions_profile_fkey
/* setup */ INSERT INTO platform_profiles (name) VALUES (gen_random_uuid()) RETURNING id
/* first */ INSERT INTO platform_profile_permissions (platform_profile_id, permission_id) VALUES ({id}, 2)
/* second */ DELETE FROM platform_profiles WHERE id = {id}

-- rule platform_profile_permissions_ceiling_fkey
/* setup */ INSERT INTO permissions (code) VALUES (gen_random_uuid()) RETURNING id
/* setup */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES ({id}, 'platform', 'platform')
/* first */ INSERT INTO platform_profile_permissions (platform_profile_id, permission_id) VALUES (1, {id})
/* second */ DELETE FROM permission_allowances WHERE permission_id = {id}

-- rule platform_grants_live_key
/* setup */ INSERT INTO users (name) VALUES ('New') RETURNING id
/* both */ INSERT INTO platform_grants (user_id, platform_profile_id) VALUES ({id}, 1)

-- rule platform_grants_user_fkey
/* setup */ INSERT INTO users (name) VALUES ('New') RETURNING id
/* first */ INSERT INTO platform_grants (user_id, platform_profile_id) VALUES ({id}, 1)
/* second */ DELETE FROM users WHERE id = {id}

-- rule platform_grants_platform_profile_fkey
/* setup */ INSERT INTO platform_profiles (name) VALUES (gen_random_uuid()) RETURNING id
/* first */ UPDATE platform_grants SET platform_profile_id = {id} WHERE id = 1
/* second */ DELETE FROM platform_profiles WHERE id = {id}
