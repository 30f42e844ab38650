version: '3'

vars:
  LINT_VERSION: 2.12.2
  LINT_DIR: '{{.ROOT_DIR}}/.task/golangci-lint-{{.LINT_VERSION}}'
  # The end-to-end tests build the binary themselves, out of sight of Go's test cache, and mostly wait.
  GO_TEST: go test -count=1 -parallel=4

tasks:
  default:
    silent: true
    cmd: go tool task --list

  setup:
    desc: Install what the tests need and the machine lacks (PostgreSQL with pgbench, Chromium)
    run: once
    cmd: scripts/setup.sh

  build:
    desc: Build ./tailrace
    env: {CGO_ENABLED: '0'}
    cmd: go build -o tailrace .

  generate:
    desc: Regenerate the Go code of the templ pages
    cmd: go tool templ generate -path web

  generate:check:
    desc: Fail if generated code is stale
    cmd: scripts/check-generated.sh

  lint:
    desc: Lint all code, tests included, and check the import directions
    deps: [lint:install]
    cmd: '"{{.LINT_DIR}}/bin/golangci-lint" run {{.CLI_ARGS}}'

  lint:install:
    internal: true
    status: ['test -x "{{.LINT_DIR}}/bin/golangci-lint"']
    cmd: scripts/install-lint.sh {{.LINT_VERSION}} "{{.LINT_DIR}}"

  vet:
    desc: Run go vet
    cmd: go vet ./...

  test:
    desc: Run every test, with the large proofs at a small size (go test's flags go after --)
    deps: [setup]
    cmd: '{{.GO_TEST}} -timeout=20m ./... {{.CLI_ARGS}}'

  test:full:
    desc: Run every test, with the large proofs at full size
    deps: [setup]
    env: {TAILRACE_TEST_FULL: '1'}
    cmd: '{{.GO_TEST}} -timeout=60m ./... {{.CLI_ARGS}}'

  test:matrix:
    desc: Run the end-to-end tests on the oldest and newest PostgreSQL, from conda-forge
    deps: [setup]
    cmds:
      - for: ['14', '18']
        cmd: |
          bin="$(scripts/conda-postgres.sh {{.ITEM}})" &&
          TAILRACE_TEST_PG_BIN="$bin" {{.GO_TEST}} -timeout=20m ./test/e2e {{.CLI_ARGS}}

  bench:
    desc: Race Tailrace against a native subscription (flags go after --; try -- --help)
    deps: [setup]
    cmd: go run ./test/bench {{.CLI_ARGS}}

  package:
    desc: Build the release archives in dist/
    cmd: scripts/package.sh {{.CLI_ARGS}}
