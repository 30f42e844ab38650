package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"tailrace/test/testenv"
)

func TestAStartThatCannotWorkSaysWhy(t *testing.T) {
	t.Parallel()
	running, store := sharedServer(t), testenv.TargetDB(t)
	external := []string{"serve", "--database-url", store.URL}
	cases := map[string]struct {
		env, args []string
		want      string
	}{
		"directory in use":      {nil, []string{"serve", "--data-dir", running.DataDir}, "another Tailrace is using this data directory"},
		"demo over a server":    {nil, []string{"demo", "--data-dir", running.DataDir}, "belongs to tailrace serve"},
		"directory is a file":   {nil, []string{"serve", "--data-dir", string(binary(t))}, "not a directory"},
		"no PostgreSQL there":   {nil, []string{"serve", "--postgres-bin", running.DataDir}, "does not hold a PostgreSQL server"},
		"address in use":        {[]string{"TAILRACE_LISTEN=" + strings.TrimPrefix(running.URL, "http://")}, external, "--listen"},
		"short key":             {[]string{"TAILRACE_SECRET_KEY=short"}, external, "needs at least 16"},
		"half a bootstrap":      {[]string{"TAILRACE_BOOTSTRAP_EMAIL=" + adminEmail}, external, "TAILRACE_BOOTSTRAP_PASSWORD"},
		"worker without a key":  {nil, []string{"worker", "--database-url", store.URL}, "needs the server's secret key"},
		"worker without a URL":  {nil, []string{"worker"}, "--database-url"},
		"store refuses sign-in": {nil, []string{"serve", "--database-url", strings.Replace(store.URL, "@", "x@", 1)}, "password authentication failed"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := append([]string{"TAILRACE_DATA_DIR=" + testenv.Dir(t), "TAILRACE_LISTEN=127.0.0.1:0"}, c.env...)
			output := tailrace(t, env, "", c.args...).Fails(t)
			assert.Contains(t, output, c.want)
			assert.NotContains(t, output, store.Password)
		})
	}
}
