package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"tailrace/server/control"
)

// firstAdmin is the person that an unattended first start creates. The zero value creates nobody.
type firstAdmin struct{ email, password, token string }

func adminFromEnvironment() firstAdmin {
	return firstAdmin{
		email:    os.Getenv("TAILRACE_BOOTSTRAP_EMAIL"),
		password: os.Getenv("TAILRACE_BOOTSTRAP_PASSWORD"),
		token:    os.Getenv("TAILRACE_BOOTSTRAP_TOKEN"),
	}
}

func (a firstAdmin) check() error {
	if a != (firstAdmin{}) && (a.email == "" || a.password == "") {
		return errors.New("set both TAILRACE_BOOTSTRAP_EMAIL and TAILRACE_BOOTSTRAP_PASSWORD, " +
			"or leave out every TAILRACE_BOOTSTRAP_ variable to get a set-up link")
	}
	return nil
}

func (a firstAdmin) create(ctx context.Context, c *control.Control) error {
	if a == (firstAdmin{}) {
		return nil
	}
	if err := c.Bootstrap(ctx, a.email, a.password, a.token); err != nil {
		return fmt.Errorf("create the first administrator from the TAILRACE_BOOTSTRAP_ variables: %w", err)
	}
	return nil
}
