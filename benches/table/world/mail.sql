-- Half of the first attempts that failed were followed by one that was sent.
INSERT INTO lastro.email_delivery_attempts (
    id, tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number, status,
    created_at, queued_at, sent_at, failed_at, failure_reason, requested_by_affiliation_id, scope_context)
OVERRIDING SYSTEM VALUE
SELECT i + (number - 1) * world.size(), world.sender(i), i, world.key(i), world.purpose(i),
       'user' || i || '@example.test', number, status, world.instant(i), world.instant(i),
       CASE status WHEN 'sent' THEN world.instant(i) END, CASE status WHEN 'failed' THEN world.instant(i) END,
       CASE status WHEN 'failed' THEN 'smtp_451' END, CASE WHEN world.roll(i, 4) < 30 THEN world.sender(i) END,
       CASE WHEN world.purpose(i) <> 'notification' THEN jsonb_build_object(
           'user_id', i, 'affiliation_ids', ARRAY[i], 'campus_ids', ARRAY[world.group_of(i)], 'affiliation_types',
           ARRAY[CASE WHEN world.place(i) = 0 OR world.roll(i, 5) < 66 THEN 'campus_administrator' ELSE 'teacher' END]) END
FROM generate_series(1, world.size()) i,
     LATERAL (SELECT 1, world.status(i) UNION ALL SELECT 2, 'sent' WHERE world.roll(i, 3) < 6) AS attempts (number, status);

INSERT INTO lastro.email_messages (id, tenant_id, delivery_key, purpose, notification_id, subject, content_text)
OVERRIDING SYSTEM VALUE
SELECT i, world.sender(i), world.key(i), world.purpose(i),
       CASE WHEN world.purpose(i) = 'notification' AND world.sender(i) = world.tenant(i) THEN i END,
       'Message ' || i, repeat('A line of an old message. ', 10)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.affiliations (id, tenant_id, membership_id, user_id, type, campus_id, email, deactivated_at)
OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, i, CASE WHEN i <= world.tenants() THEN 'system_administrator' ELSE 'teacher' END,
       CASE WHEN i > world.tenants() THEN world.group_of(i) END, 'user' || i || '@example.test', world.left_at(i)
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.notifications (id, tenant_id, membership_id, user_id, affiliation_id, type, read_at)
OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), i, i, i, 'grade.posted', CASE WHEN world.roll(i, 6) < 80 THEN world.instant(i) END
FROM generate_series(1, world.size()) i;

INSERT INTO lastro.campuses (id, tenant_id, name) OVERRIDING SYSTEM VALUE
SELECT i, world.tenant(i), 'Campus ' || i FROM generate_series(1, world.groups()) i;

INSERT INTO lastro.email_outbox (attempt_id, tenant_id)
SELECT i, world.sender(i) FROM generate_series(1, world.size()) i WHERE world.status(i) = 'queued';
