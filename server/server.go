// Package server puts the JSON API and the dashboard behind one http.Handler.
package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"tailrace/server/api"
	"tailrace/server/control"
	"tailrace/server/pages"
)

// Config is what a server works with.
type Config = control.Config

// Server is an http.Handler.
type Server struct {
	echo    *echo.Echo
	control *control.Control
}

// New registers every route.
func New(config Config) *Server {
	s := &Server{echo: echo.New(), control: control.New(config)}
	s.echo.HTTPErrorHandler = s.writeError
	s.echo.IPExtractor = clientAddress(config.Access.TrustedProxies)
	s.echo.Use(recoverPanics(), securityHeaders(), noStore)
	api.Register(s.echo, s.control)
	pages.Register(s.echo, s.control)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// Control returns the use cases, for what the operator does outside HTTP.
func (s *Server) Control() *control.Control { return s.control }

func (s *Server) writeError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	request := c.Request()
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		err = control.Problem(routing.Code, nothingAt(request))
	}
	write := pages.WriteProblem
	if api.Owns(request.URL.Path) {
		write = api.WriteProblem
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	_ = write(c, s.control.Explain(request.Context(), err)) // it fails only if the client has gone
}

func nothingAt(request *http.Request) string {
	if request.Method == http.MethodGet && !api.Owns(request.URL.Path) {
		return "there is no page at " + request.URL.Path
	}
	return fmt.Sprintf("there is nothing to %s at %s", request.Method, request.URL.Path)
}

func recoverPanics() echo.MiddlewareFunc {
	return middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc: func(_ echo.Context, err error, stack []byte) error {
			return fmt.Errorf("panic: %w\n%s", err, stack)
		},
	})
}

func securityHeaders() echo.MiddlewareFunc {
	return middleware.SecureWithConfig(middleware.SecureConfig{
		ContentSecurityPolicy: "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
			"form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
		ContentTypeNosniff: "nosniff",
		HSTSMaxAge:         365 * 24 * 60 * 60, HSTSExcludeSubdomains: true, // sent only over HTTPS
		XFrameOptions:  "DENY",
		ReferrerPolicy: "same-origin", // one-time links are in the address
	})
}

func noStore(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}
