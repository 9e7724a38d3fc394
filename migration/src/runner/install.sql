CREATE TABLE lastro.migrations (
    history text NOT NULL,
    step text NOT NULL,
    checksum text NOT NULL,
    -- What the step made. It tells a history's objects from everyone else's, also to a program
    -- that does not have the step.
    objects jsonb NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (history, step)
);

CREATE TABLE lastro.roles (
    service text PRIMARY KEY,
    tenant text NOT NULL
);

CREATE UNIQUE INDEX roles_one_row_key ON lastro.roles ((true));
