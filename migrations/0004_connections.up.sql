-- The latest check of each connection.
CREATE TABLE connection_checks (
    connection_id uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    finding       json NOT NULL,
    checked_at    timestamptz NOT NULL
);

-- One row, from which every server and worker learns what connections may reach.
CREATE TABLE network_policy (
    loopback text NOT NULL CHECK (loopback IN ('never', 'one_organization', 'always')),
    marker   text NOT NULL
);
INSERT INTO network_policy VALUES ('never', 'tailrace_store_' || replace(gen_random_uuid()::text, '-', ''));

-- Any role can see this name in the catalog, so a session can tell that it is in the store by whichever route it
-- came. The cluster's system identifier would not do: some clouds make every cluster from one image.
DO $$ BEGIN EXECUTE format('CREATE TYPE %I AS ()', (SELECT marker FROM network_policy)); END $$;

UPDATE schema_migrations SET dirty = false;
