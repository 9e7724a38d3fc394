-- Not in replica mode, where a restore brings in runs that have ended.
CREATE TRIGGER task_executions_start_check AFTER INSERT ON lastro.task_executions
    FOR EACH ROW WHEN (NEW.status <> 'running')
    EXECUTE FUNCTION lastro.refuse('task_executions_start_check');

CALL lastro.always_refuse('lastro.task_executions', 'task_executions_end_check', '', 'AFTER UPDATE',
    $$FOR EACH ROW WHEN (OLD.status <> 'running' OR NEW.status = 'running')$$);

-- Drafted by `generate` from the entities, down to the closing line.

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.events', 'events_frozen_tenant_check', '{tenant_id}');

-- a row is never changed or deleted
CALL lastro.make_permanent('lastro.events', 'events_permanent_check');

-- `tenant_id` never changes
CALL lastro.freeze_columns('lastro.task_executions', 'task_executions_frozen_tenant_check', '{tenant_id}');

-- a row is never deleted, and only `status`, `result`, `failure_reason`, `finished_at` may change
CALL lastro.make_permanent('lastro.task_executions', 'task_executions_permanent_check',
    '{id,tenant_id,task_key,name,attempt_number,event_id,credential_version_id,actor_user_id,correlation_id,input,started_at,deadline_at,created_at}');

-- End of what was drafted.
