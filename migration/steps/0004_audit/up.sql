-- Written by `generate` from the entities.

CREATE TABLE "lastro"."events" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "event_key" uuid NOT NULL,
    "name" text NOT NULL,
    "payload" jsonb NOT NULL DEFAULT ('{}'),
    "actor_user_id" bigint,
    "correlation_id" uuid,
    "caused_by_execution_id" bigint,
    "occurred_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "events_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "events_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "events_event_key" UNIQUE ("tenant_id", "event_key"),
    CONSTRAINT "events_name_check" CHECK (length("name") <= 120 AND ("name" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "events_occurred_at_check" CHECK (isfinite("occurred_at"))
);
CREATE INDEX "events_time_idx" ON "lastro"."events" ("tenant_id", "occurred_at", "id");
CREATE INDEX "events_name_idx" ON "lastro"."events" ("tenant_id", "name", "occurred_at", "id");
CREATE INDEX "events_correlation_idx" ON "lastro"."events" ("correlation_id", "tenant_id") WHERE "events"."correlation_id" IS NOT NULL;
CREATE INDEX "events_caused_by_execution_idx" ON "lastro"."events" ("caused_by_execution_id", "tenant_id") WHERE "caused_by_execution_id" IS NOT NULL;

CREATE TABLE "lastro"."task_executions" (
    "id" bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    "tenant_id" bigint NOT NULL,
    "task_key" uuid NOT NULL,
    "name" text NOT NULL,
    "attempt_number" integer NOT NULL DEFAULT (1),
    "status" text NOT NULL DEFAULT ('running'),
    "event_id" bigint,
    "credential_version_id" bigint,
    "actor_user_id" bigint,
    "correlation_id" uuid,
    "input" jsonb NOT NULL DEFAULT ('{}'),
    "result" jsonb,
    "failure_reason" text,
    "started_at" timestamp with time zone NOT NULL DEFAULT (now()),
    "deadline_at" timestamp with time zone NOT NULL DEFAULT (now() + interval '1 hour'),
    "finished_at" timestamp with time zone,
    "created_at" timestamp with time zone NOT NULL DEFAULT (now()),
    CONSTRAINT "task_executions_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "task_executions_id_tenant_key" UNIQUE ("tenant_id", "id"),
    CONSTRAINT "task_executions_attempt_key" UNIQUE ("tenant_id", "task_key", "attempt_number"),
    CONSTRAINT "task_executions_name_check" CHECK (length("name") <= 120 AND ("name" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "task_executions_failure_reason_check" CHECK (length("failure_reason") <= 120 AND ("failure_reason" ~ '^[a-z0-9_.-]+$')),
    CONSTRAINT "task_executions_status_check" CHECK ("status" IN ('running', 'succeeded', 'failed', 'abandoned')),
    CONSTRAINT "task_executions_started_at_check" CHECK (isfinite("started_at")),
    CONSTRAINT "task_executions_deadline_at_check" CHECK (isfinite("deadline_at")),
    CONSTRAINT "task_executions_finished_at_check" CHECK (isfinite("finished_at")),
    CONSTRAINT "task_executions_attempt_check" CHECK ("task_executions"."attempt_number" >= 1),
    CONSTRAINT "task_executions_finished_check" CHECK (("task_executions"."status" = 'running') = ("task_executions"."finished_at" IS NULL) AND "finished_at" >= "started_at"),
    CONSTRAINT "task_executions_reason_check" CHECK (("task_executions"."status" = 'failed') = ("task_executions"."failure_reason" IS NOT NULL)),
    CONSTRAINT "task_executions_result_check" CHECK ("task_executions"."status" = 'succeeded' OR "task_executions"."result" IS NULL)
);
CREATE UNIQUE INDEX "task_executions_one_running_key" ON "lastro"."task_executions" ("tenant_id", "task_key") WHERE "task_executions"."status" = 'running';
CREATE INDEX "task_executions_time_idx" ON "lastro"."task_executions" ("tenant_id", "started_at", "id");
CREATE INDEX "task_executions_correlation_idx" ON "lastro"."task_executions" ("correlation_id", "tenant_id") WHERE "task_executions"."correlation_id" IS NOT NULL;
CREATE INDEX "task_executions_deadline_idx" ON "lastro"."task_executions" ("deadline_at") WHERE "task_executions"."status" = 'running';
CREATE INDEX "task_executions_event_idx" ON "lastro"."task_executions" ("event_id", "tenant_id") WHERE "event_id" IS NOT NULL;
CREATE INDEX "task_executions_credential_version_idx" ON "lastro"."task_executions" ("credential_version_id", "tenant_id") WHERE "credential_version_id" IS NOT NULL;

ALTER TABLE "lastro"."events" ADD CONSTRAINT "events_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");

ALTER TABLE "lastro"."task_executions" ADD CONSTRAINT "task_executions_tenant_fkey"
    FOREIGN KEY ("tenant_id") REFERENCES "lastro"."tenants" ("id");
