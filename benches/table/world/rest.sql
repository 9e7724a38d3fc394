-- One bank login in five is free: its last period has ended too.
INSERT INTO lastro.bank_assignments (id, tenant_id, bank_user_id, broker_id, starts_at, ends_at) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), world.quarter(i), world.group_of(i), world.instant(i),
       CASE WHEN world.place(i) < 15 OR world.roll(world.quarter(i), 7) < 20 THEN world.instant(i + world.size() / 4) END
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.credential_versions (id, tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), world.quarter(i), world.place(i) / 5 + 1, sha256(int8send(i)), 'key-1', world.instant(i),
       CASE WHEN world.place(i) < 15 THEN world.instant(i + world.size() / 4) END
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.user_logins (id, tenant_id, membership_id, user_id, kind, value, retired_at) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, i, 'email', 'user' || i || '@example.test', world.left_at(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.task_executions (
    id, tenant_id, task_key, name, status, event_id, correlation_id, started_at, deadline_at, finished_at)
OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), world.key(i), 'statement.fetch', 'succeeded', i, world.key(i),
       world.instant(i), world.instant(i + 1), world.instant(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.events (id, tenant_id, event_key, name, payload, correlation_id, caused_by_execution_id, occurred_at)
OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), world.key(i), 'event.' || world.place(i) % 2, jsonb_build_object('order', i), world.key(i),
       CASE WHEN i > world.groups() THEN i - world.groups() END, world.instant(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.bank_users (id, tenant_id, bank_id, username) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), world.group_of(i) % 20 + 1, 'login' || i FROM generate_series(1, world.size() / 4) i;

INSERT INTO lastro.credentials (id, tenant_id, bank_user_id, kind) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, 'password' FROM generate_series(1, world.size() / 4) i;

INSERT INTO lastro.guards (tenant_id, rule, subject_id)
SELECT world.tenant(i), 'credentials_active_version_check', i FROM generate_series(1, world.size() / 4) i;

INSERT INTO lastro.banks (id, code, name) OVERRIDING SYSTEM VALUE
SELECT i, 'bank-' || i, 'Bank ' || i FROM generate_series(1, 20) i;

INSERT INTO lastro.platform_profiles (id, name) OVERRIDING SYSTEM VALUE VALUES (1, 'Support');

INSERT INTO lastro.platform_grants (user_id, platform_profile_id) SELECT i, 1 FROM generate_series(1, world.tenants()) i;
