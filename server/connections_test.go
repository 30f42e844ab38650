package server

import (
	"net/http"
	"net/url"
)

func init() {
	joinWalk(map[string]routeCase{
		"GET /connections/-/new":                  {viewer: http.StatusForbidden},
		"GET /connections/:name/edit":             {viewer: http.StatusForbidden},
		"POST /connections":                       {form: url.Values{"name": {"private"}, "url": {"${file:missing}"}}},
		"POST /connections/:name/edit":            {form: url.Values{"url": {"${file:missing}"}}},
		"POST /connections/:name/password":        {form: url.Values{"password": {"new"}}},
		"POST /api/v1/connections/:name/password": {json: `{"password": "new"}`},
	})
}
