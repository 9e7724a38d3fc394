-- rule events_event_key
/* accepts */ INSERT INTO events (tenant_id, event_key, name) VALUES (2, md5('event 11')::uuid, 'order.placed');
/* refuses */ INSERT INTO events (tenant_id, event_key, name) VALUES (1, md5('event 11')::uuid, 'order.paid');

-- rule events_caused_by_execution_fkey
/* accepts */ INSERT INTO events (tenant_id, event_key, name, caused_by_execution_id) VALUES (1, gen_random_uuid(), 'a', 11);
/* refuses */ INSERT INTO events (tenant_id, event_key, name, caused_by_execution_id) VALUES (1, gen_random_uuid(), 'a', 21);

-- rule events_permanent_check
-- The trail outlives the account.
/* accepts */ INSERT INTO events (tenant_id, event_key, name, actor_user_id) VALUES (1, gen_random_uuid(), 'a', 6);
    DELETE FROM users WHERE id = 6;
/* refuses */ UPDATE events SET payload = '{}';
/* refuses owner */ UPDATE events SET actor_user_id = NULL;
/* refuses replica */ UPDATE events SET name = 'other';
/* refuses */ MERGE INTO events USING (SELECT) s ON true WHEN MATCHED THEN UPDATE SET name = 'other';
/* refuses */ INSERT INTO events (tenant_id, event_key, name) VALUES (1, md5('event 11')::uuid, 'other')
    ON CONFLICT (tenant_id, event_key) DO UPDATE SET name = excluded.name;

-- rule task_executions_attempt_key
/* accepts */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (2, md5('task 12')::uuid, 'a');
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (1, md5('task 12')::uuid, 'a');

-- rule task_executions_one_running_key
/* accepts */ INSERT INTO task_executions (tenant_id, task_key, name, attempt_number) VALUES (1, md5('task 12')::uuid, 'a', 2);
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name, attempt_number) VALUES (1, md5('task 11')::uuid, 'a', 2);

-- rule task_executions_attempt_check
/* accepts */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (1, gen_random_uuid(), 'a') RETURNING attempt_number = 1;
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name, attempt_number) VALUES (1, gen_random_uuid(), 'a', 0);

-- rule task_executions_event_fkey
/* accepts */ INSERT INTO task_executions (tenant_id, task_key, name, event_id) VALUES (1, gen_random_uuid(), 'a', 11);
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name, event_id) VALUES (1, gen_random_uuid(), 'a', 21);

-- rule task_executions_credential_version_fkey
/* accepts */ INSERT INTO task_executions (tenant_id, task_key, name, credential_version_id) VALUES (1, gen_random_uuid(), 'a', 11);
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name, credential_version_id) VALUES (1, gen_random_uuid(), 'a', 21);
/* refuses */ DELETE FROM credential_versions WHERE id = 12;

-- rule task_executions_finished_check
/* accepts */ UPDATE task_executions SET status = 'abandoned', finished_at = started_at WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'abandoned', finished_at = started_at - interval '1 microsecond' WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'succeeded' WHERE id = 11;
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name, finished_at) VALUES (1, gen_random_uuid(), 'a', now());

-- rule task_executions_reason_check
/* accepts */ UPDATE task_executions SET status = 'failed', failure_reason = 'timeout', finished_at = now() WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'failed', finished_at = now() WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'abandoned', failure_reason = 'timeout', finished_at = now() WHERE id = 11;

-- rule task_executions_result_check
/* accepts */ UPDATE task_executions SET status = 'succeeded', result = '7', finished_at = now() WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'abandoned', result = '7', finished_at = now() WHERE id = 11;
/* refuses */ INSERT INTO task_executions (tenant_id, task_key, name, result) VALUES (1, gen_random_uuid(), 'a', '7');

-- rule task_executions_start_check
/* accepts */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (1, gen_random_uuid(), 'a')
    RETURNING status = 'running' AND deadline_at = started_at + '1 hour';
-- A restore brings in runs that have ended.
/* accepts replica */ INSERT INTO task_executions (tenant_id, task_key, name, status, finished_at) VALUES (1, gen_random_uuid(), 'a', 'succeeded', now());
/* refuses owner */ INSERT INTO task_executions (tenant_id, task_key, name, status, finished_at) VALUES (1, gen_random_uuid(), 'a', 'succeeded', now());
/* refuses */ MERGE INTO task_executions USING (SELECT) s ON false WHEN NOT MATCHED THEN
    INSERT (tenant_id, task_key, name, status, finished_at) VALUES (1, gen_random_uuid(), 'a', 'abandoned', now());

-- rule task_executions_end_check
/* accepts tenant */ UPDATE task_executions SET status = 'succeeded', finished_at = now() WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'running', failure_reason = NULL, finished_at = NULL WHERE id = 12;
/* refuses owner */ UPDATE task_executions SET status = 'succeeded', failure_reason = NULL WHERE id = 12;
/* refuses replica */ UPDATE task_executions SET failure_reason = 'other' WHERE id = 12;
/* refuses */ UPDATE task_executions SET deadline_at = now() + '1 day' WHERE id = 11;

-- Ending a run is no occasion to rewrite its start.
-- rule task_executions_permanent_check
/* accepts */ UPDATE task_executions SET status = 'succeeded', finished_at = now(), input = input WHERE id = 11;
/* refuses */ UPDATE task_executions SET status = 'succeeded', finished_at = now(), input = '[]' WHERE id = 11;
/* refuses owner */ UPDATE task_executions SET status = 'succeeded', finished_at = now(), id = DEFAULT WHERE id = 11;
/* refuses replica */ UPDATE task_executions SET status = 'succeeded', finished_at = now(), credential_version_id = NULL WHERE id = 11;
