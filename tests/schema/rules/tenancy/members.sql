-- rule memberships_live_key
/* accepts */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (2, 1, 21);
/* accepts */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 3, 11);
    UPDATE memberships SET removed_at = now() WHERE user_id = 3 AND live;
    INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 3, 11);
    SELECT (count(*), count(live)) = (3, 1) FROM memberships WHERE user_id = 3;
/* refuses */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 3, 11);
    UPDATE memberships SET removed_at = now() WHERE user_id = 3 AND live;
    INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 3, 11);
    INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 3, 14);

-- rule memberships_user_fkey
/* accepts */ DELETE FROM users WHERE id = 6;
/* refuses */ DELETE FROM users WHERE id = 5;
/* refuses */ INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, 9, 11);

-- rule memberships_profile_fkey
/* accepts */ UPDATE memberships SET access_profile_id = 14 WHERE id = 15;
/* refuses */ UPDATE memberships SET access_profile_id = 21 WHERE id = 15;
/* refuses */ UPDATE memberships SET access_profile_id = 12 WHERE id = 15;
/* refuses */ UPDATE memberships SET access_profile_id = 14 WHERE id = 15; DELETE FROM access_profiles WHERE id = 14;

-- rule memberships_scope_check
/* accepts */ UPDATE memberships SET access_profile_scope = 'tenant' WHERE id = 15;
/* refuses */ UPDATE memberships SET access_profile_id = 12, access_profile_scope = 'broker' WHERE id = 15;

-- rule memberships_frozen_user_check
/* accepts */ UPDATE memberships SET user_id = 5 WHERE id = 15;
/* refuses */ UPDATE memberships SET user_id = 6 WHERE id = 15;
/* refuses replica */ UPDATE memberships SET user_id = 6 WHERE id = 15;
/* refuses */ MERGE INTO memberships USING (SELECT) s ON id = 15 WHEN MATCHED THEN UPDATE SET user_id = 6;

-- rule memberships_once_removed_check
/* refuses */ UPDATE memberships SET removed_at = NULL WHERE id = 13;

-- rule teams_name_key
/* accepts */ INSERT INTO teams (tenant_id, name) VALUES (2, 'Sales');
/* refuses */ INSERT INTO teams (tenant_id, name) VALUES (1, 'Sales');
/* refuses */ MERGE INTO teams USING (SELECT) s ON false WHEN NOT MATCHED THEN INSERT (tenant_id, name) VALUES (1, 'Sales');

-- rule teams_frozen_tenant_check
/* refuses */ UPDATE teams SET tenant_id = 2 WHERE id = 12;

-- rule teams_tenant_policy
/* accepts tenant */ UPDATE teams SET name = name || '!' RETURNING tenant_id = 1;
/* refuses tenant */ UPDATE teams SET tenant_id = 2 WHERE id = 12;
/* refuses tenant */ MERGE INTO teams USING (SELECT) s ON false WHEN NOT MATCHED THEN INSERT (tenant_id, name) VALUES (2, 'New');

-- rule membership_teams_live_key
/* accepts */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, 12, 12), (1, 15, 11);
/* refuses */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, 12, 11);
/* refuses alone */ UPDATE membership_teams SET ends_at = NULL WHERE id = 12;

-- rule membership_teams_live_excl
/* accepts */ INSERT INTO membership_teams (tenant_id, membership_id, team_id, starts_at, ends_at)
    VALUES (1, 15, 11, '2021-01-01 10:00', '2021-01-01 11:00'), (1, 15, 11, '2021-01-01 11:00', NULL);
/* refuses */ UPDATE membership_teams SET ends_at = '2020-03-01 00:00:00.000001' WHERE id = 12;

-- rule membership_teams_period_check
/* refuses */ INSERT INTO membership_teams (tenant_id, membership_id, team_id, starts_at, ends_at)
    VALUES (1, 12, 11, '2021-01-01 11:00', '2021-01-01 11:00');

-- rule membership_teams_membership_fkey
/* accepts */ UPDATE membership_teams SET membership_id = 13 WHERE id = 12;
/* refuses */ UPDATE membership_teams SET membership_id = 21 WHERE id = 12;

-- rule membership_teams_live_member_fkey
/* accepts */ INSERT INTO membership_teams (tenant_id, membership_id, team_id, ends_at) VALUES (1, 15, 11, now() + '1 day');
    UPDATE memberships SET removed_at = now() WHERE id = 15;
/* refuses */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, 15, 11);
    UPDATE memberships SET removed_at = now() WHERE id = 15;
/* refuses */ INSERT INTO membership_teams (tenant_id, membership_id, team_id) VALUES (1, 13, 11);
/* refuses */ UPDATE membership_teams SET membership_id = 13 WHERE id = 12; UPDATE membership_teams SET ends_at = NULL WHERE id = 12;
/* refuses alone */ UPDATE membership_teams SET membership_id = 21 WHERE id = 11;

-- rule membership_teams_team_fkey
/* accepts */ UPDATE membership_teams SET team_id = 12 WHERE id = 11;
/* refuses */ UPDATE membership_teams SET team_id = 21 WHERE id = 11;
/* refuses */ DELETE FROM teams WHERE id = 11;

-- rule membership_brokers_live_key
/* accepts */ INSERT INTO membership_brokers (tenant_id, membership_id, user_id, broker_id, access_profile_id) VALUES (1, 12, 2, 12, 13);
/* refuses */ INSERT INTO membership_brokers (tenant_id, membership_id, user_id, broker_id, access_profile_id) VALUES (1, 12, 2, 11, 12);
/* refuses alone */ UPDATE membership_brokers SET ends_at = NULL WHERE id = 12;

-- rule membership_brokers_live_excl
/* accepts */ UPDATE membership_brokers SET ends_at = '2020-03-01' WHERE id = 12;
/* refuses */ UPDATE membership_brokers SET ends_at = '2020-03-02' WHERE id = 12;

-- rule membership_brokers_membership_fkey
/* accepts */ UPDATE membership_brokers SET membership_id = 15, user_id = 5 WHERE id = 11;
/* refuses */ UPDATE membership_brokers SET user_id = 5 WHERE id = 11;
/* refuses */ UPDATE membership_brokers SET membership_id = 21, user_id = 4 WHERE id = 12;

-- rule membership_brokers_live_member_fkey
/* accepts */ UPDATE membership_brokers SET membership_id = 13, user_id = 3 WHERE id = 12;
/* refuses */ UPDATE membership_brokers SET membership_id = 13, user_id = 3 WHERE id = 11;
/* refuses */ UPDATE membership_brokers SET membership_id = 15, user_id = 5 WHERE id = 11;
    UPDATE memberships SET removed_at = now() WHERE id = 15;

-- The key to the profile implies this one.
-- rule membership_brokers_broker_fkey
/* accepts */ UPDATE membership_brokers SET broker_id = 12, access_profile_id = 13 WHERE id = 11;
/* refuses alone */ UPDATE membership_brokers SET broker_id = 21 WHERE id = 11;

-- rule membership_brokers_profile_fkey
/* accepts */ DELETE FROM access_profiles WHERE id = 13;
/* refuses */ UPDATE membership_brokers SET access_profile_id = 13 WHERE id = 11;
/* refuses */ UPDATE membership_brokers SET access_profile_id = 11 WHERE id = 11;
/* refuses */ UPDATE membership_brokers SET access_profile_id = 22 WHERE id = 11;
