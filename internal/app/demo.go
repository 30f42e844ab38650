package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"tailrace/internal/privatepg"
	"tailrace/server/control"
)

const demoEmail = "demo@example.com"

const demoGreeting = `
A sample shop is selling, and the job %[1]s is replicating it.

  Sign in (one-time link):  %[2]s
  Source database:          %[3]s
  Target database:          %[4]s

To use the command line:

  export TAILRACE_URL=%[5]s
  export TAILRACE_TOKEN=%[6]s
  tailrace status %[1]s
  tailrace verify %[1]s

The job, which you can edit and give to tailrace apply -f:

%[7]s
Press Ctrl-C to stop.
`

// Demo replicates a sample shop under live writes.
type Demo struct {
	DataDir string `placeholder:"DIR" help:"Directory that keeps the demo between runs (default: a temporary one, removed at exit)."`
	Hosting
	Network
	Logging
}

// Run serves until ctx ends.
func (d *Demo) Run(ctx context.Context) error {
	home := Home{DataDir: d.DataDir}
	if home.DataDir == "" {
		scratch, err := privatepg.NewScratch("tailrace-demo-")
		if err != nil {
			return fmt.Errorf("make a temporary directory: %w", err)
		}
		defer scratch.Close()
		home.DataDir = scratch.Dir
	}
	dataDir, err := home.make()
	if err != nil {
		return err
	}
	if err := claimForDemo(dataDir); err != nil {
		return err
	}
	return run(ctx, dataDir, d.Logging, d.setUp)
}

// claimForDemo keeps the demo, which prints an administrator's credentials, out of a real server's directory.
func claimForDemo(dataDir string) error {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dataDir, name))
		return err == nil
	}
	if !exists(demoDir) && (exists(storeDir) || exists(keyFile)) {
		return fmt.Errorf("%s belongs to tailrace serve: give the demo another --data-dir, or none", dataDir)
	}
	return os.MkdirAll(filepath.Join(dataDir, demoDir), 0o700)
}

func (d *Demo) setUp(in *instance) error {
	in.loopback.always = d.AllowLoopback
	if err := in.openStore("", d.PostgresBin); err != nil {
		return err
	}
	access, err := d.access()
	if err != nil {
		return err
	}
	handler := in.newServer(access)
	url, err := in.serveHTTP(d.Listen, handler)
	if err != nil {
		return err
	}
	shop, err := in.openShop(d.PostgresBin)
	if err != nil {
		return err
	}
	signInPath, token, err := admitVisitor(in.ctx, handler.Control())
	if err != nil {
		return err
	}
	job, err := shop.replicate(in.ctx, handler.Control(), token)
	if err != nil {
		return err
	}
	in.startWorkers()
	_, err = fmt.Fprint(os.Stdout, listeningLine(url)+
		fmt.Sprintf(demoGreeting, demoJobName, cmp.Or(access.PublicURL, url)+signInPath, shop.sourceURL, shop.targetURL, url, token, job))
	return err
}

// admitVisitor gives the demo's administrator a password that nobody knows, unless the environment names one.
func admitVisitor(ctx context.Context, c *control.Control) (signInPath, token string, err error) {
	admin := adminFromEnvironment()
	admin.email, admin.password = cmp.Or(admin.email, demoEmail), cmp.Or(admin.password, rand.Text())
	if err := admin.create(ctx, c); err != nil {
		return "", "", err
	}
	if signInPath, err = c.SignInPath(ctx, admin.email); err != nil {
		return "", "", fmt.Errorf("make a sign-in link for %s: %w", admin.email, err)
	}
	token, err = c.IssueToken(ctx, admin.email, "demo")
	return signInPath, token, err
}
