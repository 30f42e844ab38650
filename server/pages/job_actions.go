package pages

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

// actionPatience is how long a browser waits for a job's worker, which a stalled job can keep busy for good.
const actionPatience = 20 * time.Second

var errNotConfirmed = control.Problem(http.StatusGatewayTimeout,
	"the job's worker has not confirmed this within 20 seconds; the events below show whether it happens")

type jobAct func(ctx context.Context, actor control.Actor, c echo.Context) error

// jobAction leads back to the job's page, which says why if the action failed.
func (p pages) jobAction(act jobAct) memberHandler {
	return func(c echo.Context, actor control.Actor) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), actionPatience)
		defer cancel()
		err := act(ctx, actor, c)
		if err == nil {
			return c.Redirect(http.StatusSeeOther, web.JobPath(c.Param("name")))
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = errNotConfirmed
		}
		return p.showJob(c, actor, err)
	}
}

func (p pages) pause(ctx context.Context, actor control.Actor, c echo.Context) error {
	_, err := p.control.Pause(ctx, actor, c.Param("name"))
	return err
}

func (p pages) resume(ctx context.Context, actor control.Actor, c echo.Context) error {
	_, err := p.control.Resume(ctx, actor, c.Param("name"))
	return err
}

func (p pages) resync(ctx context.Context, actor control.Actor, c echo.Context) error {
	return p.control.Resync(ctx, actor, c.Param("name"), c.FormValue("table"))
}

func (p pages) releaseSlot(ctx context.Context, actor control.Actor, c echo.Context) error {
	return p.control.ReleaseSlot(ctx, actor, c.Param("name"))
}

func (p pages) verify(ctx context.Context, actor control.Actor, c echo.Context) error {
	_, err := p.control.StartVerification(ctx, actor, c.Param("name"))
	return err
}

func (p pages) dismissVerification(ctx context.Context, actor control.Actor, c echo.Context) error {
	_, err := p.control.DismissVerification(ctx, actor, c.Param("name"))
	return err
}

func (p pages) deleteJob(force bool) memberHandler {
	return func(c echo.Context, actor control.Actor) error {
		removal, err := p.control.DeleteJob(c.Request().Context(), actor, c.Param("name"), force)
		if err != nil {
			return p.showJob(c, actor, err)
		}
		if removal.CleanupSQL == "" {
			return c.Redirect(http.StatusSeeOther, "/")
		}
		frame, status := p.frame(c, actor, nil)
		return render(c, status, web.JobForgotten(frame, c.Param("name"), removal.CleanupSQL))
	}
}
