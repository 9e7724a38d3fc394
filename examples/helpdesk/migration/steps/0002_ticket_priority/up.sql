-- Written by `generate` from the entities.

ALTER TABLE public.tickets ADD COLUMN priority text NOT NULL DEFAULT 'normal'::text;

-- tickets_priority_check on public.tickets scans the table, blocks reads and writes meanwhile, and fails if a row breaks it.
ALTER TABLE public.tickets ADD CONSTRAINT tickets_priority_check CHECK ((priority = ANY (ARRAY['low'::text, 'normal'::text, 'urgent'::text])));
