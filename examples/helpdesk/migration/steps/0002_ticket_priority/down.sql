-- Written by `generate` from the entities.

ALTER TABLE public.tickets DROP CONSTRAINT tickets_priority_check;

ALTER TABLE public.tickets DROP COLUMN priority;
