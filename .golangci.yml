version: "2"

run:
  timeout: 10m
  allow-serial-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tailrace]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    # Mistakes
    - bidichk
    - bodyclose
    - durationcheck
    - errorlint
    - gocritic
    - makezero
    - nilnesserr
    - nilnil
    - noctx
    - reassign
    - wastedassign
    # Shape
    - depguard
    - dupl
    - funlen
    - gocognit
    # Plain, current Go
    - copyloopvar
    - errname
    - godox
    - intrange
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    # Tests
    - forbidigo
    - testifylint

  settings:
    errcheck:
      # Closing what was only read, or a connection that is finished with, has no failure worth handling.
      exclude-functions:
        - (io.Closer).Close
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (*github.com/jackc/pgx/v5/pgconn.PgConn).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      forbid:
        - {pattern: '^[tb]\.Skip(f|Now)?$', msg: a missing server fails a test; it never skips it}
    funlen: {lines: 60, statements: 40}
    gocognit: {min-complexity: 20}
    nolintlint: {require-explanation: true, require-specific: true}
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: early-return
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming

    # Imports point one way. In each rule, the longest prefix that matches an import decides.
    depguard:
      rules:
        vocabulary:
          list-mode: lax
          files: ["${base-path}/internal/spec/**", "${base-path}/internal/report/**", "${base-path}/workers/change/**",
                  "${base-path}/migrations/**", "!$test"]
          deny: [{pkg: tailrace/, desc: the shared vocabulary imports nothing of ours}]
        store:
          list-mode: lax
          files: ["${base-path}/store/**", "!$test"]
          allow: [tailrace/migrations, tailrace/internal/spec, tailrace/internal/report]
          deny: [{pkg: tailrace/, desc: the store lies beneath the server and the workers}]
        web:
          list-mode: lax
          files: ["${base-path}/web/**", "!$test"]
          allow: [tailrace/web, tailrace/internal/spec, tailrace/internal/report]
          deny:
            - {pkg: tailrace/, desc: web only renders what it is given}
            - {pkg: github.com/jackc/, desc: web holds no SQL}
        server:
          list-mode: lax
          files: ["${base-path}/server/**", "!$test"]
          deny: &wiring
            - {pkg: tailrace/internal/app, desc: only the command line wires the program together}
            - {pkg: tailrace/internal/cli, desc: only main runs the command line}
        workers:
          list-mode: lax
          files: ["${base-path}/workers/**", "!$test"]
          deny:
            - {pkg: tailrace/server, desc: workers talk to the server only through the store}
            - {pkg: tailrace/web, desc: workers talk to the server only through the store}
        workers-wiring:
          list-mode: lax
          files: ["${base-path}/workers/**", "!$test"]
          deny: *wiring
        connectors:
          list-mode: lax
          files: ["${base-path}/workers/source/**", "${base-path}/workers/target/**", "${base-path}/workers/pgsql/**", "!$test"]
          deny:
            - {pkg: tailrace/workers/source/, desc: no source or target imports another; share through workers/pgsql or workers/change}
            - {pkg: tailrace/workers/target/, desc: no source or target imports another; share through workers/pgsql or workers/change}
            - {pkg: tailrace/workers/pipeline, desc: the pipeline drives sources and targets and not the reverse}
            - {pkg: tailrace/store, desc: sources and targets know nothing of the store}
        pipeline:
          list-mode: lax
          files: ["${base-path}/workers/pipeline/**", "!$test"]
          deny:
            - {pkg: tailrace/workers/source/, desc: the pipeline knows sources only through workers/change}
            - {pkg: tailrace/workers/target/, desc: the pipeline knows targets only through workers/change}
        client:
          list-mode: lax
          files: ["${base-path}/internal/cli/**", "!$test"]
          allow: [tailrace/internal/]
          deny: [{pkg: tailrace/, desc: client commands use only the JSON API}]
        product:
          list-mode: lax
          files: ["$all", "!${base-path}/test/**", "!$test"]
          deny: [{pkg: tailrace/test/, desc: test support stays out of the product}]

  exclusions:
    generated: strict
    rules:
      # A deferred close or removal tidies up after the outcome is known.
      - {linters: [errcheck], source: '^\s*defer (\S+\.Close|os\.Remove(All)?)\('}
      # A table of cases is long without being complex.
      - {linters: [funlen, dupl], path: _test\.go$}
