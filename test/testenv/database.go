package testenv

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
)

var lastID atomic.Int64

// Database is one database as one role sees it. Its methods fail the test on an error, and each uses a new
// connection, so they work across restarts.
type Database struct {
	Cluster *Cluster
	Name    string
	// Role and Password are those in URL.
	Role     string
	Password string
	URL      string
	t        testing.TB
}

// SourceDB makes a database owned by a new role with REPLICATION, which is not a superuser.
func (c *Cluster) SourceDB(t testing.TB, options ...string) *Database {
	t.Helper()
	return c.newDB(t, "REPLICATION", options)
}

// NewDB makes a database owned by a new, ordinary role. Options are clauses of CREATE DATABASE.
func (c *Cluster) NewDB(t testing.TB, options ...string) *Database {
	t.Helper()
	return c.newDB(t, "", options)
}

func (c *Cluster) newDB(t testing.TB, roleAttributes string, options []string) *Database {
	t.Helper()
	admin := c.admin(t, "postgres")
	db := c.admin(t, uniqueName("db")).withNewRole(admin, roleAttributes)
	admin.Exec(fmt.Sprintf("CREATE DATABASE %s OWNER %s TEMPLATE template0 %s", db.Name, db.Role, strings.Join(options, " ")))
	// From PostgreSQL 15 on the database's owner has this schema anyway.
	db.Admin().Exec("ALTER SCHEMA public OWNER TO " + db.Role)
	if !c.disposable {
		t.Cleanup(func() { admin.dropDatabase(db.Name) })
	}
	return db
}

// DatabaseAt wraps a database that something else runs. It has no Cluster, so it can only be queried.
func DatabaseAt(t testing.TB, url string) *Database { return &Database{URL: url, t: t} }

// Admin is the same database as the superuser.
func (d *Database) Admin() *Database { return d.Cluster.admin(d.t, d.Name) }

// NewRole is the same database as a new role that has the attributes, such as "REPLICATION", and no grants.
func (d *Database) NewRole(attributes string) *Database {
	d.t.Helper()
	return d.withNewRole(d.Admin(), attributes)
}

func (d *Database) withNewRole(admin *Database, attributes string) *Database {
	d.t.Helper()
	as := *d
	as.Role, as.Password = uniqueName("role"), rand.Text()
	as.URL = d.Cluster.server.URLAs(as.Role, as.Password, d.Name)
	admin.Exec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' %s", as.Role, as.Password, attributes))
	return &as
}

func (c *Cluster) admin(t testing.TB, database string) *Database {
	role, password := c.server.Superuser()
	return &Database{Cluster: c, Name: database, Role: role, Password: password, URL: c.server.URL(database), t: t}
}

// dropDatabase also frees the database's slots, which would otherwise use up the shared cluster's.
func (d *Database) dropDatabase(name string) {
	d.Exec("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false")
	d.Await(`SELECT count(pg_terminate_backend(pid)) = 0 FROM pg_stat_activity WHERE datname = $1`, name)
	d.Exec("DROP DATABASE " + name + " WITH (FORCE)")
}

func uniqueName(prefix string) string { return fmt.Sprintf("%s_%d", prefix, lastID.Add(1)) }
