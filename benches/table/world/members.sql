INSERT INTO lastro.membership_brokers (id, tenant_id, membership_id, user_id, broker_id, access_profile_id, starts_at, ends_at)
OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, i, world.group_of(i), world.groups() + world.group_of(i), '2024-01-01Z', world.left_at(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.membership_teams (id, tenant_id, membership_id, team_id, starts_at, ends_at) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, world.group_of(i) + world.place(i) % 2 * world.groups(), '2024-01-01Z', world.left_at(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.memberships (id, tenant_id, user_id, access_profile_id, is_owner, removed_at) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, world.group_of(i), i <= world.tenants(), world.left_at(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.users (id, name, email) OVERRIDING SYSTEM VALUE
SELECT i, 'User ' || i, 'user' || i || '@example.test' FROM generate_series(1, world.size()) i;

-- A group's own profile has permissions 1 to 10, and its broker's has 6 to 15.
INSERT INTO lastro.access_profile_permissions (tenant_id, access_profile_id, profile_scope, permission_id, reach)
SELECT world.tenant(profile), profile, scope, n + CASE scope WHEN 'broker' THEN 5 ELSE 0 END,
       (ARRAY['own', 'team', scope])[world.roll(profile, n) % 3 + 1]
FROM (SELECT i, CASE world.place(i) WHEN 0 THEN 'tenant' ELSE 'broker' END
      FROM generate_series(1, 2 * world.groups()) i) AS profiles (profile, scope),
     generate_series(1, 10) n
ORDER BY profile;

INSERT INTO lastro.tenants (id, slug, name) OVERRIDING SYSTEM VALUE
SELECT i, 'tenant-' || i, 'Tenant ' || i FROM generate_series(1, world.tenants()) i;

INSERT INTO lastro.teams (id, tenant_id, name) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), 'Team ' || i FROM generate_series(1, 2 * world.groups()) i;

INSERT INTO lastro.brokers (id, tenant_id, name) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), 'Broker ' || i FROM generate_series(1, world.groups()) i;

INSERT INTO lastro.access_profiles (id, tenant_id, broker_id, name) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), CASE world.place(i) WHEN 1 THEN world.group_of(i) END, 'Profile ' || i
FROM generate_series(1, 2 * world.groups()) i;

INSERT INTO lastro.permissions (id, code) OVERRIDING SYSTEM VALUE
SELECT i, 'permission.' || i FROM generate_series(1, 60) i;

INSERT INTO lastro.permission_allowances (permission_id, scope, reach)
SELECT i, scope, reach
FROM generate_series(1, 60) i,
     (VALUES ('broker', 'own'), ('broker', 'team'), ('broker', 'broker'), ('tenant', 'own'), ('tenant', 'team'),
             ('tenant', 'tenant'), ('platform', 'platform')) AS allowed (scope, reach);
