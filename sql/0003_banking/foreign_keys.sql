-- Drafted by `generate` from the entities, down to the closing line.

-- `bank_user_id` refers to a row of `bank_users` with the same `tenant_id`
ALTER TABLE "lastro"."bank_assignments" ADD CONSTRAINT "bank_assignments_bank_user_fkey"
    FOREIGN KEY ("bank_user_id", "tenant_id") REFERENCES "lastro"."bank_users" ("id", "tenant_id");

-- `broker_id` refers to a row of `brokers` with the same `tenant_id`
ALTER TABLE "lastro"."bank_assignments" ADD CONSTRAINT "bank_assignments_broker_fkey"
    FOREIGN KEY ("broker_id", "tenant_id") REFERENCES "lastro"."brokers" ("id", "tenant_id");

-- `bank_user_id` refers to a row of `bank_users` with the same `tenant_id`
ALTER TABLE "lastro"."credentials" ADD CONSTRAINT "credentials_bank_user_fkey"
    FOREIGN KEY ("bank_user_id", "tenant_id") REFERENCES "lastro"."bank_users" ("id", "tenant_id");

-- `credential_id` refers to a row of `credentials` with the same `tenant_id`
ALTER TABLE "lastro"."credential_versions" ADD CONSTRAINT "credential_versions_credential_fkey"
    FOREIGN KEY ("credential_id", "tenant_id") REFERENCES "lastro"."credentials" ("id", "tenant_id");

-- End of what was drafted.
