-- rule permissions_code_key
/* accepts */ INSERT INTO permissions (code) VALUES ('orders.delete');
/* refuses */ INSERT INTO permissions (code) VALUES ('orders.read');

-- rule permission_allowances_permission_fkey
/* accepts */ DELETE FROM permissions WHERE id = 3;
/* refuses */ DELETE FROM permissions WHERE id = 1;
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (9, 'tenant', 'own');

-- rule permission_allowances_once_key
/* accepts */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (1, 'broker', 'own');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (1, 'tenant', 'own');

-- All fifteen pairs.
-- rule permission_allowances_fit_check
/* accepts */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES
    (3, 'broker', 'own'), (3, 'broker', 'team'), (3, 'broker', 'broker'),
    (3, 'tenant', 'own'), (3, 'tenant', 'team'), (3, 'tenant', 'tenant'), (3, 'platform', 'platform');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'broker', 'tenant');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'broker', 'platform');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'tenant', 'broker');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'tenant', 'platform');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'platform', 'own');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'platform', 'team');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'platform', 'broker');
/* refuses */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (3, 'platform', 'tenant');

-- rule access_profiles_name_key
/* accepts */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, 11, 'Staff') RETURNING scope = 'broker';
/* accepts */ INSERT INTO access_profiles (tenant_id, name) VALUES (1, 'Agent') RETURNING scope = 'tenant';
/* refuses */ INSERT INTO access_profiles (tenant_id, name) VALUES (1, 'Staff');
/* refuses */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, 11, 'Agent');

-- rule access_profiles_broker_fkey
/* accepts */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, 13, 'New');
/* refuses */ INSERT INTO access_profiles (tenant_id, broker_id, name) VALUES (1, 21, 'New');

-- rule access_profiles_frozen_broker_check
/* accepts */ UPDATE access_profiles SET broker_id = 12, name = 'Renamed' WHERE id = 13;
/* refuses */ UPDATE access_profiles SET broker_id = 13 WHERE id = 13;
/* refuses */ UPDATE access_profiles SET broker_id = NULL WHERE id = 13;
/* refuses replica */ UPDATE access_profiles SET broker_id = 13 WHERE id = 14;

-- rule access_profile_permissions_once_key
/* accepts */ INSERT INTO access_profile_permissions (tenant_id, access_profile_id, profile_scope, permission_id, reach)
    VALUES (1, 14, 'tenant', 1, 'team');
/* refuses */ INSERT INTO access_profile_permissions (tenant_id, access_profile_id, profile_scope, permission_id, reach)
    VALUES (1, 11, 'tenant', 1, 'team');

-- rule access_profile_permissions_profile_fkey
/* accepts */ UPDATE access_profile_permissions SET access_profile_id = 13 WHERE id = 12;
/* refuses */ UPDATE access_profile_permissions SET access_profile_id = 22 WHERE id = 12;
-- A broker's profile cannot borrow the tenant's ceiling.
/* refuses */ UPDATE access_profile_permissions SET profile_scope = 'tenant', reach = 'team' WHERE id = 12;
/* refuses */ UPDATE access_profile_permissions SET permission_id = 2, profile_scope = 'platform', reach = 'platform' WHERE id = 11;

-- rule access_profile_permissions_ceiling_fkey
/* accepts tenant */ UPDATE access_profile_permissions SET reach = 'team' WHERE id = 11;
/* accepts */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (1, 'tenant', 'tenant');
    UPDATE access_profile_permissions SET reach = 'tenant' WHERE id = 11;
/* accepts */ DELETE FROM permission_allowances WHERE id = 2;
/* refuses tenant */ UPDATE access_profile_permissions SET reach = 'tenant' WHERE id = 11;
/* refuses */ UPDATE access_profile_permissions SET permission_id = 3 WHERE id = 11;
/* refuses */ DELETE FROM permission_allowances WHERE id = 1;
/* refuses */ UPDATE permission_allowances SET reach = 'own' WHERE id = 3;

-- rule platform_profiles_name_key
/* accepts */ INSERT INTO platform_profiles (name) VALUES ('Auditor');
/* refuses */ INSERT INTO platform_profiles (name) VALUES ('Operator');

-- rule platform_profile_permissions_once_key
/* accepts */ INSERT INTO platform_profile_permissions (platform_profile_id, permission_id) VALUES (2, 2);
/* refuses */ INSERT INTO platform_profile_permissions (platform_profile_id, permission_id) VALUES (1, 2);

-- rule platform_profile_permissions_profile_fkey
/* accepts */ UPDATE platform_profile_permissions SET platform_profile_id = 2;
/* refuses */ UPDATE platform_profile_permissions SET platform_profile_id = 9;

-- rule platform_profile_permissions_ceiling_fkey
/* accepts */ INSERT INTO permission_allowances (permission_id, scope, reach) VALUES (1, 'platform', 'platform');
    UPDATE platform_profile_permissions SET permission_id = 1;
/* refuses */ UPDATE platform_profile_permissions SET permission_id = 1;
/* refuses */ DELETE FROM permission_allowances WHERE id = 4;

-- rule platform_grants_live_key
/* accepts */ INSERT INTO platform_grants (user_id, platform_profile_id) VALUES (2, 1);
/* refuses */ INSERT INTO platform_grants (user_id, platform_profile_id) VALUES (1, 2);

-- rule platform_grants_user_fkey
/* accepts */ INSERT INTO platform_grants (user_id, platform_profile_id) VALUES (6, 1);
/* refuses */ INSERT INTO platform_grants (user_id, platform_profile_id) VALUES (9, 1);

-- rule platform_grants_platform_profile_fkey
/* accepts */ UPDATE platform_grants SET platform_profile_id = 2;
/* refuses */ UPDATE platform_grants SET platform_profile_id = 2; DELETE FROM platform_profiles WHERE id = 2;
