-- rule email_delivery_attempts_outcome_check
/* accepts */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = now() WHERE id = 11;
/* accepts */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET sent_at = now() WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET failure_reason = 'refused' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now() WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = now(), failed_at = now() WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = now(), failure_reason = 'refused' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused', sent_at = now() WHERE id = 11;

-- rule email_delivery_attempts_times_check
/* accepts */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = '2020-01-01' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = 'infinity' WHERE id = 11;
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, created_at)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '-infinity');

-- rule email_delivery_attempts_end_check
/* accepts */ UPDATE email_delivery_attempts SET provider = 'smtp' WHERE id = 11;
    UPDATE email_delivery_attempts SET status = 'sent', sent_at = now(), provider_message_id = 'a@b' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'sent' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'failed', failure_reason = 'refused' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET status = 'queued', failed_at = NULL, failure_reason = NULL WHERE id = 12;
/* refuses */ UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused', sent_at = NULL WHERE id = 13;
/* refuses owner */ UPDATE email_delivery_attempts SET provider_message_id = 'late' WHERE id = 13;
/* refuses replica */ UPDATE email_delivery_attempts SET failure_reason = 'other' WHERE id = 12;

-- rule email_delivery_attempts_permanent_check
/* accepts */ UPDATE email_delivery_attempts SET recipient_email = recipient_email, provider = 'smtp' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET recipient_email = 'other@example.test' WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET requested_by_affiliation_id = 12 WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET scope_context = NULL WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET attempt_number = 2 WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET queued_at = NULL WHERE id = 11;
/* refuses */ UPDATE email_delivery_attempts SET email_message_id = NULL WHERE id = 11;
/* refuses owner */ UPDATE email_delivery_attempts SET created_at = '2020-01-01' WHERE id = 11;
/* refuses replica */ UPDATE email_delivery_attempts SET delivery_key = gen_random_uuid() WHERE id = 11;

-- rule email_delivery_attempts_updated_check
/* accepts */ UPDATE email_delivery_attempts SET provider = 'smtp' WHERE id = 11 RETURNING updated_at > created_at;
/* accepts */ UPDATE email_delivery_attempts SET updated_at = '2020-01-01' WHERE id = 11 RETURNING updated_at > created_at;

-- rule email_delivery_attempts_outbox_check
/* accepts tenant */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test');
    SELECT count(*) = 1 FROM email_outbox WHERE attempt_id >= 1000 AND claim IS NULL;
/* accepts */ UPDATE email_delivery_attempts SET provider = 'smtp' WHERE id = 11;
    SELECT count(*) = 1 FROM email_outbox WHERE attempt_id = 11;
/* accepts */ UPDATE email_delivery_attempts SET status = 'sent', sent_at = now() WHERE id = 11;
    SELECT count(*) = 0 FROM email_outbox WHERE attempt_id = 11;
-- A row put there by hand hands no finished attempt to a worker.
/* accepts */ INSERT INTO email_outbox (attempt_id, tenant_id) VALUES (12, 1), (13, 1), (11, 2);
    SELECT array_agg(attempt ORDER BY attempt) = '{11,21}' FROM claim_emails(gen_random_uuid(), '1 minute', 9, 0, NULL, NULL);

-- rule email_outbox_keep_check
/* accepts */ INSERT INTO email_outbox (attempt_id, tenant_id) VALUES (13, 1);
    DELETE FROM email_outbox WHERE attempt_id = 13;
/* refuses */ DELETE FROM email_outbox WHERE attempt_id = 11;
/* refuses tenant */ DELETE FROM email_outbox;
/* refuses */ MERGE INTO email_outbox USING (SELECT) s ON true WHEN MATCHED THEN DELETE;
/* refuses replica */ DELETE FROM email_outbox;
/* refuses owner */ TRUNCATE email_outbox;
/* refuses replica */ TRUNCATE email_outbox;

-- rule email_outbox_frozen_attempt_check
/* accepts */ UPDATE email_outbox SET due_at = now() + interval '1 hour' WHERE attempt_id = 11;
/* refuses */ UPDATE email_outbox SET attempt_id = 13 WHERE attempt_id = 11;
