package pages

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"tailrace/internal/report"
	"tailrace/internal/spec"
	"tailrace/server/control"
	"tailrace/web"
)

// readConnectionForm reads what web.ConnectionFields sent.
func readConnectionForm(c echo.Context) spec.ConnectionForm {
	value := c.Request().PostFormValue
	// Browsers end lines with CRLF, which would make an unchanged certificate look edited.
	text := func(name string) string {
		if strings.TrimSpace(value(name)) == "" {
			return ""
		}
		return strings.ReplaceAll(value(name), "\r\n", "\n")
	}
	return spec.ConnectionForm{
		Name: text("name"), URL: text("url"), User: text("user"), Password: value("password"), SSLMode: text("sslmode"),
		TLS: spec.TLS{CA: text("tls.ca"), Cert: text("tls.cert"), Key: text("tls.key")},
		SSH: spec.SSH{
			Host: text("ssh.host"), User: text("ssh.user"), HostKey: text("ssh.host_key"),
			PrivateKey: text("ssh.private_key"), Passphrase: value("ssh.passphrase"), Password: value("ssh.password"),
		},
	}
}

func isOnlyATest(c echo.Context) bool { return c.FormValue("test") != "" }

// createConnectionThen answers a web.ConnectionForm. Once the connection is saved, the browser goes to the path
// that next returns.
func (p pages) createConnectionThen(c echo.Context, actor control.Actor, form spec.ConnectionForm, next func(name string) (string, error)) error {
	findings, err := p.control.CreateConnection(c.Request().Context(), actor, form, isOnlyATest(c))
	var path string
	if err == nil && findings.OK && !isOnlyATest(c) {
		path, err = next(strings.TrimSpace(form.Name))
	}
	return p.answerConnectionForm(c, findings, err, path)
}

// answerConnectionForm sends back only the findings. The fields stay in the browser, so no secret has to be sent
// back or typed again.
func (p pages) answerConnectionForm(c echo.Context, findings report.Findings, failure error, next string) error {
	if failure != nil && !isLiveUpdate(c) {
		return failure
	}
	if failure != nil {
		problem := p.control.Explain(c.Request().Context(), failure)
		findings = report.Findings{Checks: []report.Check{{Outcome: report.Fail, Message: problem.Detail, Fix: problem.Fix}}}
	}
	saved := findings.OK && !isOnlyATest(c)
	switch {
	case saved && isLiveUpdate(c):
		c.Response().Header().Set("HX-Redirect", next)
		return c.NoContent(http.StatusNoContent)
	case saved:
		return c.Redirect(http.StatusSeeOther, next)
	case isLiveUpdate(c):
		return render(c, http.StatusOK, web.ConnectionFindings(findings))
	case findings.OK:
		return render(c, http.StatusOK, web.ConnectionFindingsPage(findings))
	}
	return render(c, http.StatusUnprocessableEntity, web.ConnectionFindingsPage(findings))
}
