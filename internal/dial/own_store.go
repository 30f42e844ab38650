package dial

import (
	"context"
	"net/netip"

	"github.com/jackc/pgx/v5/pgconn"
)

var errOwnStore = &Refusal{
	Cause: "it is the database in which Tailrace keeps its own state, which a connection may not reach",
	Fix:   "Point the connection at another database.",
}

// OwnStore identifies Tailrace's own database.
type OwnStore struct {
	Address netip.AddrPort
	// Database is empty if the whole server at Address is the store's.
	Database string
	// Marker names a relation that only the store has. It holds only letters, digits and underscores.
	Marker string
}

// isAt is known before any password is sent, so that none can be guessed at the store's own address.
func (s OwnStore) isAt(address netip.AddrPort, database string) bool {
	return address == s.Address && (s.Database == "" || database == s.Database)
}

// refuseSession catches every other way in: another of the server's addresses, a standby, a pooler or a tunnel.
// Its query is a simple one, which a replication session takes too.
func (s OwnStore) refuseSession(ctx context.Context, conn *pgconn.PgConn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	results, err := conn.Exec(ctx, `SELECT 1 FROM pg_catalog.pg_class WHERE relname OPERATOR(pg_catalog.=) '`+s.Marker+`'`).ReadAll()
	if err == nil && len(results) > 0 && len(results[0].Rows) > 0 {
		return errOwnStore
	}
	return err
}
