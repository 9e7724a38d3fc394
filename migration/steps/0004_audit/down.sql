-- Written by `generate` from the entities.

DROP TABLE
    lastro.events,
    lastro.task_executions;
