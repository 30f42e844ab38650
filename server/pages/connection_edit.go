package pages

import (
	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

func (p pages) newConnection(c echo.Context, actor control.Actor) error {
	form, err := p.control.NewConnectionForm(actor)
	if err != nil {
		return err
	}
	frame, status := p.frame(c, actor, nil)
	return render(c, status, web.NewConnectionPage(frame, form))
}

func (p pages) createConnection(c echo.Context, actor control.Actor) error {
	return p.createConnectionThen(c, actor, readConnectionForm(c), func(name string) (string, error) { return web.ConnectionPath(name), nil })
}

func (p pages) editConnection(c echo.Context, actor control.Actor) error {
	form, err := p.control.ConnectionForm(c.Request().Context(), actor, c.Param("name"))
	if err != nil {
		return err
	}
	overview, err := p.control.ConnectionOverview(c.Request().Context(), actor, form.Name)
	if err != nil {
		return err
	}
	frame, status := p.frame(c, actor, nil)
	return render(c, status, web.EditConnectionPage(frame, connectionView(overview), form))
}

func (p pages) updateConnection(c echo.Context, actor control.Actor) error {
	form := readConnectionForm(c)
	form.Name = c.Param("name")
	findings, err := p.control.UpdateConnection(c.Request().Context(), actor, form, isOnlyATest(c))
	return p.answerConnectionForm(c, findings, err, web.ConnectionPath(form.Name)+"?saved=changes")
}

func (p pages) rotatePassword(c echo.Context, actor control.Actor) error {
	name := c.Param("name")
	findings, err := p.control.RotatePassword(c.Request().Context(), actor, name, c.Request().PostFormValue("password"))
	return p.answerConnectionForm(c, findings, err, web.ConnectionPath(name)+"?saved=password")
}
