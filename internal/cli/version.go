package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

type versionCommand struct{}

// Run shows the tag or commit that the Go toolchain recorded at build time.
func (versionCommand) Run(out *printer) error {
	recorded := ""
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = build.Main.Version
	}
	out.line("tailrace %s (%s, %s/%s)", cmp.Or(recorded, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
