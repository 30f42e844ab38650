// Package migrations embeds the store's schema.
//
// Files are numbered without gaps, and each runs as one transaction that ends by clearing golang-migrate's dirty
// mark. A mark that is still set therefore means that the file had no effect, and can be run again.
package migrations

import "embed"

// Files holds the golang-migrate SQL.
//
//go:embed *.sql
var Files embed.FS
