CALL lastro.confine_to_tenant('lastro.campuses');
CALL lastro.confine_to_tenant('lastro.affiliations');
CALL lastro.confine_to_tenant('lastro.notifications');
CALL lastro.confine_to_tenant('lastro.email_messages');
CALL lastro.confine_to_tenant('lastro.email_delivery_attempts');
CALL lastro.confine_to_tenant('lastro.email_outbox');
