package cdc

import (
	"fmt"

	"tailrace/workers/pgsql"
)

func (c Config) slotName() string { return c.Server.Tag.Prefix() }

func (c Config) fullPublication() string { return c.Server.Tag.Prefix() }

func (c Config) insertPublication() string { return c.Server.Tag.Prefix() + "_inserts" }

func (c Config) ownsPublications() bool { return c.Spec.Publication == "" }

func (c Config) publicationNames() []string {
	if c.ownsPublications() {
		return []string{c.fullPublication(), c.insertPublication()}
	}
	return []string{c.Spec.Publication}
}

func (c Config) dropPublicationsSQL() string {
	return fmt.Sprintf("DROP PUBLICATION IF EXISTS %s, %s", c.fullPublication(), c.insertPublication())
}

// CleanupSQL removes a job's slot and publications by hand.
func CleanupSQL(jobID string) string {
	c := Config{Server: pgsql.Server{Tag: pgsql.Tag{JobID: jobID}}}
	return fmt.Sprintf("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '%s';\n%s;",
		c.slotName(), c.dropPublicationsSQL())
}
