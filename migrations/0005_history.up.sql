-- The job list reads these, and so never the status of every table.
ALTER TABLE statuses ADD summary json NOT NULL DEFAULT '{}', ADD table_count int NOT NULL DEFAULT 0;

-- Each job has one ring of samples for each step, which overwrites itself and so needs no sweeping.
CREATE TABLE job_samples (
    job_id      uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    step        int NOT NULL,    -- in seconds
    place       int NOT NULL,    -- in the ring
    bucket      bigint NOT NULL, -- steps since 1970
    seconds     float8 NOT NULL, -- how much of the step a worker saw
    row_count   bigint NOT NULL,
    lag_seconds float8 NOT NULL,
    wal_bytes   bigint NOT NULL,
    PRIMARY KEY (job_id, step, place)
) WITH (fillfactor = 80);

CREATE TABLE job_events (
    job_id  uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
    id      bigint GENERATED ALWAYS AS IDENTITY,
    at      timestamptz NOT NULL DEFAULT now(),
    level   text NOT NULL,
    actor   text NOT NULL,
    message text NOT NULL,
    detail  text NOT NULL,
    PRIMARY KEY (job_id, id)
);

-- Nobody waits for a kept request: it stays, with its answer, until it expires or is dismissed.
ALTER TABLE requests ADD kept boolean NOT NULL DEFAULT false;
CREATE UNIQUE INDEX ON requests (job_id, kind) WHERE kept;

UPDATE schema_migrations SET dirty = false;
