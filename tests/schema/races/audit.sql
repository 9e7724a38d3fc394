-- rule events_event_key
/* setup */ SELECT gen_random_uuid() AS key
/* both */ INSERT INTO events (tenant_id, event_key, name) VALUES (1, {key}, 'order.placed')

-- rule task_executions_attempt_key
/* setup */ SELECT gen_random_uuid() AS key
/* both */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (1, {key}, 'a');
    UPDATE task_executions SET status = 'succeeded', finished_at = now() WHERE task_key = {key} AND tenant_id = 1

-- rule task_executions_one_running_key
/* setup */ SELECT gen_random_uuid() AS key
/* first */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (1, {key}, 'a')
/* second */ INSERT INTO task_executions (tenant_id, task_key, name, attempt_number) VALUES (1, {key}, 'a', 2)

-- rule task_executions_credential_version_fkey
/* setup */ SELECT new_version(credential, 2, '2019-01-01', '2019-02-01') AS id FROM new_credential()
/* first */ INSERT INTO task_executions (tenant_id, task_key, name, credential_version_id) VALUES (1, gen_random_uuid(), 'a', {id})
/* second */ DELETE FROM credential_versions WHERE id = {id}

-- A run ends while it is being marked abandoned.
-- rule task_executions_end_check
/* setup */ INSERT INTO task_executions (tenant_id, task_key, name) VALUES (1, gen_random_uuid(), 'a') RETURNING id
/* first */ UPDATE task_executions SET status = 'succeeded', finished_at = now() WHERE id = {id}
/* second */ UPDATE task_executions SET status = 'abandoned', finished_at = now() WHERE id = {id}
