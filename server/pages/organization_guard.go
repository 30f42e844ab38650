package pages

import (
	"bytes"
	"cmp"
	"context"
	"html"
	"io"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tailrace/server/control"
	"tailrace/web"
)

// A session has one organization at a time, and all tabs share it. So each form, and each request from htmx, names
// the organization that its page was made for, and is refused if the session has moved on.
const (
	organizationField = "_organization"
	switchPath        = "/settings/switch"
)

func inShownOrganization(handle memberHandler) memberHandler {
	return func(c echo.Context, actor control.Actor) error {
		request := c.Request()
		shown := cmp.Or(request.PostForm.Get(organizationField), request.Header.Get(web.OrganizationHeader))
		request.Form.Del(organizationField)
		request.PostForm.Del(organizationField)
		switch {
		case shown == actor.OrgName:
		case shown != "" && isLiveUpdate(c):
			c.Response().Header().Set("HX-Redirect", switchedPath(request, shown))
			return c.NoContent(http.StatusConflict)
		case shown != "":
			return c.Redirect(http.StatusSeeOther, switchedPath(request, shown))
		case request.Method != http.MethodGet && len(actor.Organizations) > 1:
			return control.Problem(http.StatusConflict, "this form does not say which organization it is for, so it was ignored")
		}
		c.Set(organizationField, actor.OrgName)
		return handle(c, actor)
	}
}

func switchedPath(request *http.Request, shown string) string {
	query := url.Values{"from": {shown}}
	if page, err := url.Parse(request.Referer()); err == nil {
		query.Set("next", page.RequestURI())
	}
	return switchPath + "?" + query.Encode()
}

// namingOrganization adds the field to each form that posts, so that no template can forget it.
// Text is always escaped, so these tags can only be a template's own.
func namingOrganization(c echo.Context, component templ.Component) templ.Component {
	organization, signedIn := c.Get(organizationField).(string)
	if !signedIn {
		return component
	}
	field := `<input type="hidden" name="` + organizationField + `" value="` + html.EscapeString(organization) + `">`
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var page bytes.Buffer
		if err := component.Render(ctx, &page); err != nil {
			return err
		}
		_, err := w.Write(appendToForms(page.Bytes(), field))
		return err
	})
}

func appendToForms(page []byte, field string) []byte {
	const end = "</form>"
	marked := make([]byte, 0, len(page)+len(field))
	for {
		before, after, found := bytes.Cut(page, []byte(end))
		if marked = append(marked, before...); !found {
			return marked
		}
		if form := before[max(0, bytes.LastIndex(before, []byte("<form"))):]; bytes.Contains(form, []byte(`method="post"`)) {
			marked = append(marked, field...)
		}
		marked, page = append(marked, end...), after
	}
}

// switched explains a refusal to the tab that was left behind.
func (p pages) switched(c echo.Context, actor control.Actor) error {
	frame, status := p.frame(c, actor, nil)
	from := c.QueryParam("from")
	if from == "" || from == actor.OrgName {
		return c.Redirect(http.StatusSeeOther, localPath(c.QueryParam("next")))
	}
	return render(c, status, web.Switched(frame, from, localPath(c.QueryParam("next"))))
}

func (p pages) switchOrganization(c echo.Context, _ control.Actor) error {
	if err := p.control.SwitchOrganization(c.Request().Context(), p.sessionOf(c), c.FormValue("organization")); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, localPath(c.FormValue("next")))
}
