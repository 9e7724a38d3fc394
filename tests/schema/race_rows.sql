-- Fresh rows for each run of a race, in tenant 1 unless they make their own, and the invariants.

CREATE FUNCTION new_tenant(state text, OUT tenant bigint, OUT one bigint, OUT other bigint) LANGUAGE plpgsql AS $$
DECLARE
    profile bigint;
BEGIN
    INSERT INTO tenants (slug, name, status) VALUES (gen_random_uuid(), 'New', state) RETURNING id INTO tenant;
    INSERT INTO access_profiles (tenant_id, name) VALUES (tenant, 'Staff') RETURNING id INTO profile;
    INSERT INTO memberships (tenant_id, user_id, access_profile_id, is_owner) VALUES (tenant, 1, profile, true) RETURNING id INTO one;
    INSERT INTO memberships (tenant_id, user_id, access_profile_id, is_owner) VALUES (tenant, 2, profile, true) RETURNING id INTO other;
END $$;

CREATE FUNCTION new_member(OUT member bigint, OUT account bigint) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO users (name) VALUES ('New') RETURNING id INTO account;
    INSERT INTO memberships (tenant_id, user_id, access_profile_id) VALUES (1, account, 11) RETURNING id INTO member;
END $$;

CREATE FUNCTION new_bank_user() RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO bank_users (tenant_id, bank_id, username) VALUES (1, 1, gen_random_uuid()) RETURNING id $$;

CREATE FUNCTION new_version(credential bigint, number int, starts timestamptz = '2020-01-02', ends timestamptz = NULL)
RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO credential_versions (tenant_id, credential_id, version, sealed_secret, key_id, starts_at, ends_at)
    VALUES (1, credential, number, '\x00', 'k1', starts, ends) RETURNING id $$;

CREATE FUNCTION new_credential(OUT credential bigint, OUT version bigint) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO credentials (tenant_id, bank_user_id, kind) VALUES (1, 11, gen_random_uuid()) RETURNING id INTO credential;
    version := new_version(credential, 1, '2020-01-01');
END $$;

CREATE FUNCTION new_affiliation(member bigint, account bigint) RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO affiliations (tenant_id, membership_id, user_id, type, email)
    VALUES (1, member, account, 'teacher', 'to@example.test') RETURNING id $$;

CREATE FUNCTION new_notification(member bigint, account bigint, affiliation bigint) RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO notifications (tenant_id, membership_id, user_id, affiliation_id, type)
    VALUES (1, member, account, affiliation, 'welcome') RETURNING id $$;

CREATE FUNCTION new_message(notification bigint = NULL) RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO email_messages (tenant_id, delivery_key, purpose, notification_id, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', notification, 'Hi', 'Hi') RETURNING id $$;

CREATE FUNCTION new_attempt(message bigint, recipient text = 'to@example.test', number int = 1, requester bigint = NULL)
RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO email_delivery_attempts
        (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number, requested_by_affiliation_id)
    SELECT 1, id, delivery_key, purpose, recipient, number, requester FROM email_messages WHERE id = message RETURNING id $$;

CREATE FUNCTION fail_first_attempt(message bigint, recipient text) RETURNS void LANGUAGE sql AS $$
    SELECT new_attempt(message, recipient) WHERE NOT EXISTS (SELECT FROM email_delivery_attempts WHERE email_message_id = message);
    UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused'
    WHERE email_message_id = message AND attempt_number = 1 AND status = 'queued' $$;

CREATE FUNCTION has_owner(tenant bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT status = 'suspended' OR EXISTS (SELECT FROM memberships WHERE tenant_id = tenant AND is_owner AND live)
    FROM tenants WHERE id = tenant $$;

CREATE FUNCTION has_right_versions(credential bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT (revoked_at IS NULL)::int = (SELECT count(*) FROM credential_versions WHERE credential_id = credential AND ends_at IS NULL)
    FROM credentials WHERE id = credential $$;

CREATE FUNCTION outbox_is_right(message bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT NOT EXISTS (SELECT FROM email_delivery_attempts a WHERE email_message_id = message
                       AND (status = 'queued') <> EXISTS (SELECT FROM email_outbox WHERE attempt_id = a.id)) $$;
