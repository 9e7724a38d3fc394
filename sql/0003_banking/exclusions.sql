-- Drafted by `generate` from the entities, down to the closing line.

-- one broker at a time holds a bank login, in closed periods too
ALTER TABLE "lastro"."bank_assignments" ADD CONSTRAINT "bank_assignments_one_open_excl"
    EXCLUDE USING gist ("tenant_id" WITH =, "bank_user_id" WITH =, tstzrange("starts_at", "ends_at") WITH &&) WHERE (NOT isempty(tstzrange("starts_at", "ends_at")));

-- a credential has one version at a time, in closed periods too
ALTER TABLE "lastro"."credential_versions" ADD CONSTRAINT "credential_versions_one_active_excl"
    EXCLUDE USING gist ("tenant_id" WITH =, "credential_id" WITH =, tstzrange("starts_at", "ends_at") WITH &&) WHERE (NOT isempty(tstzrange("starts_at", "ends_at")));

-- End of what was drafted.
