-- rule email_messages_delivery_key
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (2, md5('mail 11')::uuid, 'notification', 'Hi', 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, md5('mail 11')::uuid, 'notification', 'Hi', 'Hello');

-- rule email_messages_subject_check
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', E'Inscrição\tconfirmada 🎓', 'Hello');
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', repeat('é', 998), 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', E'Hi\r\nBcc: spy@example.test', 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', E'Hi\n', 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', U&'Hi\2028there', 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', ' ', 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', repeat('a', 999), 'Hello');

-- rule email_messages_body_check
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_html)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', '<p>Hello</p>');
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', repeat('a', 1048576));
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text, content_html)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', '', '');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text, content_html)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', 'Hello', repeat('a', 1048577));

-- rule email_messages_notification_check
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text, notification_id)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', 'Hello', 11);
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'administrative_change', 'Hi', 'Hello');
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text, notification_id)
    VALUES (1, gen_random_uuid(), 'administrative_change', 'Hi', 'Hello', 11);

-- rule email_messages_notification_fkey
/* accepts */ DELETE FROM notifications WHERE id = 21;
/* refuses */ DELETE FROM notifications WHERE id = 12;
/* refuses */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text, notification_id)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', 'Hello', 21);

-- rule email_messages_permanent_check
/* accepts */ INSERT INTO email_messages (tenant_id, delivery_key, purpose, subject, content_text)
    VALUES (1, gen_random_uuid(), 'notification', 'Hi', 'Hello');
/* refuses */ UPDATE email_messages SET subject = 'Other' WHERE id = 11;
/* refuses owner */ UPDATE email_messages SET content_text = 'Other' WHERE id = 14;
/* refuses replica */ UPDATE email_messages SET content_html = 'Other' WHERE id = 11;
