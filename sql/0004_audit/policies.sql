CALL lastro.confine_to_tenant('lastro.events');
CALL lastro.confine_to_tenant('lastro.task_executions');
