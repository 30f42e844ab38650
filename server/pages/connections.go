package pages

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

// maxConnectionFormBytes leaves room for a cloud provider's whole bundle of authorities.
const maxConnectionFormBytes = 512 << 10

func (p pages) registerConnections(e *echo.Echo) {
	get := func(path string, handle memberHandler) { e.GET(path, p.asMember(handle)) }
	post := func(path string, handle memberHandler) {
		e.POST(path, acceptFormUpTo(maxConnectionFormBytes, p.asMember(handle)))
	}
	get(web.ConnectionsPath, p.connectionList)
	get(web.NewConnectionPath, p.newConnection)
	post(web.ConnectionsPath, p.createConnection)
	get("/connections/:name", p.connection)
	get("/connections/:name/edit", p.editConnection)
	post("/connections/:name/edit", p.updateConnection)
	post("/connections/:name/test", p.testConnection)
	post("/connections/:name/password", p.rotatePassword)
	post("/connections/:name/delete", p.deleteConnection)
}

func connectionView(overview control.ConnectionOverview) web.Connection {
	return web.Connection{ConnectionStatus: overview.Status, Spec: overview.Spec}
}

func (p pages) connectionList(c echo.Context, actor control.Actor) error {
	overviews, err := p.control.ConnectionOverviews(c.Request().Context(), actor)
	if err != nil {
		return err
	}
	connections := make([]web.Connection, len(overviews))
	for i, overview := range overviews {
		connections[i] = connectionView(overview)
	}
	frame, status := p.frame(c, actor, nil)
	return render(c, status, web.ConnectionsPage(frame, connections))
}

func (p pages) connection(c echo.Context, actor control.Actor) error {
	return p.showConnection(c, actor, nil)
}

func (p pages) showConnection(c echo.Context, actor control.Actor, failure error) error {
	overview, err := p.control.ConnectionOverview(c.Request().Context(), actor, c.Param("name"))
	if err != nil {
		return err
	}
	frame, status := p.frame(c, actor, failure)
	return render(c, status, web.ConnectionPage(frame, connectionView(overview), c.QueryParam("saved")))
}

// testConnection answers htmx with the new health, in the shape of the list or of the connection's own page.
func (p pages) testConnection(c echo.Context, actor control.Actor) error {
	ctx, name := c.Request().Context(), c.Param("name")
	if _, err := p.control.TestConnection(ctx, actor, name); err != nil {
		return err
	}
	if !isLiveUpdate(c) {
		return c.Redirect(http.StatusSeeOther, web.ConnectionPath(name))
	}
	overview, err := p.control.ConnectionOverview(ctx, actor, name)
	if err != nil {
		return err
	}
	if c.QueryParam("in") == "list" {
		return render(c, http.StatusOK, web.ConnectionHealthBrief(connectionView(overview)))
	}
	return render(c, http.StatusOK, web.ConnectionHealth(connectionView(overview)))
}

func (p pages) deleteConnection(c echo.Context, actor control.Actor) error {
	if err := p.control.DeleteConnection(c.Request().Context(), actor, c.Param("name")); err != nil {
		return p.showConnection(c, actor, err)
	}
	return c.Redirect(http.StatusSeeOther, web.ConnectionsPath)
}
