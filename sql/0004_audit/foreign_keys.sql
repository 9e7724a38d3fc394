-- Drafted by `generate` from the entities, down to the closing line.

-- `caused_by_execution_id` refers to a row of `task_executions` with the same `tenant_id`
ALTER TABLE "lastro"."events" ADD CONSTRAINT "events_caused_by_execution_fkey"
    FOREIGN KEY ("caused_by_execution_id", "tenant_id") REFERENCES "lastro"."task_executions" ("id", "tenant_id");

-- `event_id` refers to a row of `events` with the same `tenant_id`
ALTER TABLE "lastro"."task_executions" ADD CONSTRAINT "task_executions_event_fkey"
    FOREIGN KEY ("event_id", "tenant_id") REFERENCES "lastro"."events" ("id", "tenant_id");

-- `credential_version_id` refers to a row of `credential_versions` with the same `tenant_id`
ALTER TABLE "lastro"."task_executions" ADD CONSTRAINT "task_executions_credential_version_fkey"
    FOREIGN KEY ("credential_version_id", "tenant_id") REFERENCES "lastro"."credential_versions" ("id", "tenant_id");

-- End of what was drafted.
