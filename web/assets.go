// Package web holds the dashboard's components and static files. It shows what it is given, and decides nothing.
package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"sync"
)

//go:generate go tool templ generate

// Static holds the files that are served under /static.
//
//go:embed static
var Static embed.FS

// staticVersion changes with any static file, so that browsers can keep them for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(Static, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := Static.ReadFile(path)
		sum.Write(content)
		return nil
	})
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func asset(name string) string {
	return "/static/" + name + "?v=" + staticVersion()
}
