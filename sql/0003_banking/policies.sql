CALL lastro.show_to_tenant('lastro.banks', $$true$$);
CALL lastro.confine_to_tenant('lastro.bank_users');
CALL lastro.confine_to_tenant('lastro.bank_assignments');
CALL lastro.confine_to_tenant('lastro.credentials');
CALL lastro.confine_to_tenant('lastro.credential_versions');
