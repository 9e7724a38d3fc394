-- rule email_delivery_attempts_delivery_key
/* accepts owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (2, md5('mail 11')::uuid, 'account_created', 'to@example.test', 'sent');
-- It holds for old rows too, which have no message.
/* refuses owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'sent');
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'sent');

-- rule email_delivery_attempts_message_key
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2);
/* refuses alone */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 12, md5('other')::uuid, 'account_created', 'to@example.test');

-- rule email_delivery_attempts_message_fkey
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('other')::uuid, 'notification', 'bia@acme.test');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'account_created', 'bia@acme.test');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (2, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test');

-- rule email_delivery_attempts_number_check
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2);
    UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused'
    WHERE email_message_id = 12 AND attempt_number = 2;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 3);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2);
    UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused'
    WHERE email_message_id = 12 AND attempt_number = 2;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 3);
    UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused'
    WHERE email_message_id = 12 AND attempt_number = 3;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 4);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 0);

-- rule email_delivery_attempts_sequence_check
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 3);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 2);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 13, md5('mail 13')::uuid, 'account_created', 'to@example.test', 2);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (2, 21, md5('mail 21')::uuid, 'account_created', 'to@example.test', 2);

-- rule email_delivery_attempts_same_check
/* accepts tenant */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number, requested_by_affiliation_id)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2, 12);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'other@example.test', 2);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number, scope_context)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2, '{}');
-- An old delivery with no message cannot be given one.
/* refuses owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status, failure_reason)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'failed', 'refused');
    INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, md5('old')::uuid, 'account_created', 'Hi', 'Hello');
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, (SELECT max(id) FROM email_messages), md5('old')::uuid, 'account_created', 'to@example.test', 2);

-- rule email_delivery_attempts_message_check
/* accepts owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'new_affiliation', 'to@example.test', 'sent');
/* refuses owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_email_changed', 'to@example.test', 'sent');

-- rule email_delivery_attempts_start_check
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test')
    RETURNING status = 'queued' AND attempt_number = 1 AND queued_at = now() AND updated_at = now();
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email)
    VALUES (1, md5('new')::uuid, 'account_created', 'to@example.test');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, status, sent_at)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 'sent', now());
-- The import takes both the setting and the owner, and lets no queued row off.
/* accepts owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, status, queued_at, requested_by_affiliation_id)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'former@example.test', 'sent', NULL, 13);
    SELECT NOT EXISTS (SELECT FROM email_outbox WHERE attempt_id >= 1000);
/* refuses owner */ INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'sent');
/* refuses */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'sent');
/* refuses tenant */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'sent');
/* refuses owner */ SET LOCAL lastro.importing = on;
    SELECT enter_tenant(1);
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email, status)
    VALUES (1, md5('old')::uuid, 'account_created', 'to@example.test', 'sent');
/* refuses owner */ SET LOCAL lastro.importing = on;
    INSERT INTO email_delivery_attempts (tenant_id, delivery_key, purpose, recipient_email)
    VALUES (1, md5('new')::uuid, 'account_created', 'to@example.test');

-- rule email_delivery_attempts_requester_fkey
/* accepts */ DELETE FROM affiliations WHERE id = 13;
/* refuses */ DELETE FROM affiliations WHERE id = 11;
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, requested_by_affiliation_id)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 21);

-- rule email_delivery_attempts_requester_check
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, requested_by_affiliation_id)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 12);
-- It need not stay active.
/* accepts */ UPDATE affiliations SET deactivated_at = now() WHERE id = 11;
    UPDATE email_delivery_attempts SET status = 'sent', sent_at = now() WHERE id = 11;
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, requested_by_affiliation_id)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 13);
/* refuses tenant */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number, requested_by_affiliation_id)
    VALUES (1, 12, md5('mail 12')::uuid, 'account_created', 'to@example.test', 2, 13);

-- rule email_delivery_attempts_notified_check
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'ＢIA@Acme.test');
/* accepts tenant */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 15, md5('mail 15')::uuid, 'notification', 'bia@example.test');
-- The comparison folds as the accounts' column does.
/* accepts */ UPDATE users SET email = E' \t' || U&'\0085\2028ABCDEFGHIJKLMNOPQRSTUVWXYZ@ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖ×ØÙÚÛÜÝÞ.E\0301Ωﬁ\1680\2029' || E'\r\n'
    WHERE id = 2;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 15, md5('mail 15')::uuid, 'notification', (SELECT folded_email FROM users WHERE id = 2));
-- Later attempts keep the first recipient.
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test');
    UPDATE email_delivery_attempts SET status = 'failed', failed_at = now(), failure_reason = 'refused' WHERE email_message_id = 14;
    UPDATE affiliations SET email = 'moved@acme.test' WHERE id = 12;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, attempt_number)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 2);
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@example.test');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 15, md5('mail 15')::uuid, 'notification', 'bia@acme.test');
/* refuses */ UPDATE users SET email = NULL WHERE id = 2;
    INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    VALUES (1, 15, md5('mail 15')::uuid, 'notification', 'bia@example.test');

-- rule email_delivery_attempts_context_check
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 
        '{"user_id": 99, "affiliation_ids": [98, 97], "affiliation_types": ["gone"], "campus_ids": []}');
/* accepts */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', 'null');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '[]');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '7');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"email": "a"}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"user_id": "1"}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"user_id": null}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"user_id": [1]}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"affiliation_ids": 1}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"affiliation_ids": [1, "2"]}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"campus_ids": {}}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"campus_ids": [[1]]}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"affiliation_types": "system_administrator"}');
/* refuses */ INSERT INTO email_delivery_attempts (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    VALUES (1, 14, md5('mail 14')::uuid, 'notification', 'bia@acme.test', '{"affiliation_types": [1]}');
