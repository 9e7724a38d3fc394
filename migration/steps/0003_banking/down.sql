-- Written by `generate` from the entities.

DROP TABLE
    lastro.bank_assignments,
    lastro.bank_users,
    lastro.banks,
    lastro.credential_versions,
    lastro.credentials;

DROP ROUTINE lastro.check_active_version();
