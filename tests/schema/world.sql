-- Two tenants, with rows in every table. An id starts with its tenant's digit, global ids have
-- one digit, and new rows get ids from 1000.
SET LOCAL search_path = lastro;
SET LOCAL TIME ZONE 'UTC';

INSERT INTO users (id, name, email) OVERRIDING SYSTEM VALUE VALUES
    (1, 'Ana', 'ana@example.test'), (2, 'Bia', 'Bia@Example.test'), (3, 'Caio', 'caio@example.test'),
    (4, 'Davi', 'davi@example.test'), (5, 'Eva', NULL), (6, 'Fábio', 'fabio@example.test');
INSERT INTO tenants (id, slug, name) OVERRIDING SYSTEM VALUE VALUES (1, 'acme', 'Acme'), (2, 'beta', 'Beta');
INSERT INTO teams (id, tenant_id, name) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 'Sales'), (12, 1, 'Support'), (21, 2, 'Field');
INSERT INTO brokers (id, tenant_id, name) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 'North'), (12, 1, 'South'), (13, 1, 'East'), (21, 2, 'West');
INSERT INTO access_profiles (id, tenant_id, broker_id, name) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, NULL, 'Staff'), (12, 1, 11, 'Agent'), (13, 1, 12, 'Agent'), (14, 1, NULL, 'Guest'),
    (21, 2, NULL, 'Staff'), (22, 2, 21, 'Agent');

-- Ana and Davi are the only owners. Caio has left, and Eva has nothing but her membership.
INSERT INTO memberships (id, tenant_id, user_id, access_profile_id, is_owner, removed_at) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 1, 11, true, NULL), (12, 1, 2, 11, false, NULL), (13, 1, 3, 11, false, '2020-06-01'),
    (15, 1, 5, 11, false, NULL), (21, 2, 4, 21, true, NULL);
INSERT INTO membership_teams (id, tenant_id, membership_id, team_id, starts_at, ends_at) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 12, 11, '2020-03-01', NULL), (12, 1, 12, 11, '2020-01-01', '2020-02-01'), (21, 2, 21, 21, '2020-03-01', NULL);
INSERT INTO membership_brokers (id, tenant_id, membership_id, user_id, broker_id, access_profile_id, starts_at, ends_at)
OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 12, 2, 11, 12, '2020-03-01', NULL), (12, 1, 12, 2, 11, 12, '2020-01-01', '2020-02-01'),
    (21, 2, 21, 4, 21, 22, '2020-03-01', NULL);
INSERT INTO user_logins (id, tenant_id, membership_id, user_id, kind, value, retired_at) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 12, 2, 'email', 'bia@example.test', NULL), (12, 1, 13, 3, 'username', 'caio', '2020-06-01'),
    (21, 2, 21, 4, 'username', 'Davi', NULL);

INSERT INTO permissions (id, code) OVERRIDING SYSTEM VALUE VALUES (1, 'orders.read'), (2, 'tenants.suspend'), (3, 'orders.write');
INSERT INTO permission_allowances (id, permission_id, scope, reach) OVERRIDING SYSTEM VALUE VALUES
    (1, 1, 'tenant', 'own'), (2, 1, 'tenant', 'team'), (3, 1, 'broker', 'broker'), (4, 2, 'platform', 'platform');
INSERT INTO access_profile_permissions (id, tenant_id, access_profile_id, profile_scope, permission_id, reach)
OVERRIDING SYSTEM VALUE VALUES (11, 1, 11, 'tenant', 1, 'own'), (12, 1, 12, 'broker', 1, 'broker'), (21, 2, 21, 'tenant', 1, 'own');
INSERT INTO platform_profiles (id, name) OVERRIDING SYSTEM VALUE VALUES (1, 'Operator'), (2, 'Visitor');
INSERT INTO platform_profile_permissions (id, platform_profile_id, permission_id) OVERRIDING SYSTEM VALUE VALUES (1, 1, 2);
INSERT INTO platform_grants (id, user_id, platform_profile_id, revoked_at) OVERRIDING SYSTEM VALUE VALUES
    (1, 1, 1, NULL), (2, 2, 1, '2020-06-01');

INSERT INTO banks (id, code, name) OVERRIDING SYSTEM VALUE VALUES (1, '001', 'First Bank'), (2, '002', 'Second Bank');
INSERT INTO bank_users (id, tenant_id, bank_id, username) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 1, 'acme.one'), (12, 1, 1, 'acme.free'), (21, 2, 1, 'beta.one');
INSERT INTO bank_assignments (id, tenant_id, bank_user_id, broker_id, starts_at, ends_at) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 11, 11, '2020-03-01', NULL), (12, 1, 11, 12, '2020-01-01', '2020-02-01'), (21, 2, 21, 21, '2020-03-01', NULL);
INSERT INTO credentials (id, tenant_id, bank_user_id, kind, revoked_at) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 11, 'password', NULL), (12, 1, 11, 'token', '2020-06-01'), (21, 2, 21, 'password', NULL);
INSERT INTO credential_versions (id, tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 11, 2, '\x00ff', 'k1', '2020-03-01', NULL), (12, 1, 11, 1, '\x01', 'k1', '2020-01-01', '2020-02-01'),
    (21, 2, 21, 1, '\x02', 'k1', '2020-03-01', NULL);

INSERT INTO events (id, tenant_id, event_key, name, payload, actor_user_id) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, md5('event 11')::uuid, 'order.placed', '{"total": 7}', 1), (21, 2, md5('event 21')::uuid, 'order.placed', '{}', NULL);
INSERT INTO task_executions (id, tenant_id, task_key, name, event_id, credential_version_id, started_at)
OVERRIDING SYSTEM VALUE VALUES
    (11, 1, md5('task 11')::uuid, 'report.fetch', 11, 12, '2020-01-15'),
    (12, 1, md5('task 12')::uuid, 'report.fetch', NULL, NULL, '2020-01-15'),
    (21, 2, md5('task 21')::uuid, 'report.fetch', 21, NULL, '2020-01-15');
UPDATE task_executions SET status = 'failed', failure_reason = 'timeout', finished_at = '2020-01-16' WHERE id = 12;

INSERT INTO campuses (id, tenant_id, name) OVERRIDING SYSTEM VALUE VALUES (11, 1, 'Centro'), (12, 1, 'Norte'), (21, 2, 'Sul');
INSERT INTO affiliations (id, tenant_id, membership_id, user_id, type, campus_id, email, deactivated_at)
OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 11, 1, 'system_administrator', NULL, 'ana@acme.test', NULL), (12, 1, 12, 2, 'teacher', 11, 'bia@acme.test', NULL),
    (13, 1, 13, 3, 'teacher', 11, 'caio@acme.test', '2020-06-01'), (21, 2, 21, 4, 'system_administrator', NULL, 'davi@beta.test', NULL);
INSERT INTO notifications (id, tenant_id, membership_id, user_id, affiliation_id, type) OVERRIDING SYSTEM VALUE VALUES
    (11, 1, 12, 2, 12, 'grade.posted'), (12, 1, 12, 2, NULL, 'welcome'), (21, 2, 21, 4, NULL, 'welcome');

-- Message 11 is queued, 12 has failed once and 13 was sent. 14 and 15 have no attempt yet.
INSERT INTO email_messages (id, tenant_id, delivery_key, purpose, notification_id, subject, content_text)
OVERRIDING SYSTEM VALUE
SELECT id, id / 10, md5('mail ' || id)::uuid, purpose, notification, 'Olá', 'Hello'
FROM (VALUES (11, 'account_created', NULL), (12, 'account_created', NULL), (13, 'account_created', NULL),
             (14, 'notification', 11), (15, 'notification', 12), (21, 'account_created', NULL)) AS m (id, purpose, notification);
INSERT INTO email_delivery_attempts
    (id, tenant_id, email_message_id, delivery_key, purpose, recipient_email, requested_by_affiliation_id, scope_context)
OVERRIDING SYSTEM VALUE
SELECT id, tenant_id, id, delivery_key, purpose, 'to@example.test', CASE id WHEN 11 THEN 11 END,
       CASE id WHEN 11 THEN '{"user_id": 1, "affiliation_types": ["system_administrator"]}'::jsonb END
FROM email_messages WHERE id IN (11, 12, 13, 21);
UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused' WHERE id = 12;
UPDATE email_delivery_attempts SET status = 'sent', sent_at = now() WHERE id = 13;

SELECT setval(oid, 999) FROM pg_class WHERE relnamespace = 'lastro'::regnamespace AND relkind = 'S';
