// Package api is the JSON API: a thin adapter over control.
package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"tailrace/internal/spec"
	"tailrace/server/control"
)

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

const bodyReadTimeout = 30 * time.Second

type api struct {
	control *control.Control
	huma    huma.API
}

// Register adds the API, its OpenAPI document and the endpoints for monitoring.
func Register(e *echo.Echo, c *control.Control) {
	a := &api{control: c, huma: humaecho.NewV4(e, config())}
	a.huma.UseMiddleware(a.authenticate)
	describeDocuments(a.huma.OpenAPI())
	a.registerDocuments()
	a.registerConnections()
	a.registerCatalog()
	a.registerJobs()
	a.registerHistory()
	a.registerTokens()
	a.registerPeople()

	e.GET(Prefix+"/openapi.json", func(c echo.Context) error { return c.JSON(http.StatusOK, a.huma.OpenAPI()) })
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", a.ready)
	e.GET("/metrics", a.metrics)
}

func config() huma.Config {
	config := huma.DefaultConfig("Tailrace", "1")
	// Nothing but the operations: huma's documentation page loads its scripts from another site.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	return config
}

type actorKey struct{}

// authenticate runs before any operation's body is read.
func (a *api) authenticate(ctx huma.Context, next func(huma.Context)) {
	actor, err := a.actorOf(ctx.Context(), ctx.Header("Authorization"))
	if err != nil {
		humaecho.UnwrapV4(ctx).Error(err)
		return
	}
	next(huma.WithValue(ctx, actorKey{}, actor))
}

func (a *api) actorOf(ctx context.Context, authorization string) (control.Actor, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return a.control.AuthenticateToken(ctx, strings.TrimSpace(token))
}

type response[Body any] struct{ Body Body }

// route registers an operation. pattern is a method and a path under Prefix.
func route[In, Out any](a *api, pattern, id, summary string, handle func(context.Context, control.Actor, *In) (Out, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	operation := huma.Operation{
		Method: method, Path: Prefix + path, OperationID: id, Summary: summary,
		MaxBodyBytes: spec.MaxInputBytes, BodyReadTimeout: bodyReadTimeout,
	}
	huma.Register(a.huma, operation, func(ctx context.Context, in *In) (*response[Out], error) {
		actor, _ := ctx.Value(actorKey{}).(control.Actor)
		out, err := handle(ctx, actor, in)
		if err != nil {
			return nil, &problem{*a.control.Explain(ctx, err)}
		}
		return &response[Out]{out}, nil
	})
}

func (a *api) ready(c echo.Context) error {
	if err := a.control.Ready(c.Request().Context()); err != nil {
		return err
	}
	return c.String(http.StatusOK, "ok\n")
}
