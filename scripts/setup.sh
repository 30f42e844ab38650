#!/bin/sh
# Installs what the tests need and this machine lacks.
set -eu

on_path() {
	for program; do
		command -v "$program" >/dev/null && return
	done
	return 1
}

# Debian puts a wrapper on PATH that is there even when pgbench is not, so only running it tells.
has_pgbench() {
	for pgbench in "${TAILRACE_TEST_PG_BIN:-/nonexistent}/pgbench" pgbench; do
		"$pgbench" --version >/dev/null 2>&1 && return
	done
	return 1
}

has_chromium() {
	[ -n "${TAILRACE_TEST_CHROMIUM:-}" ] || on_path chromium chromium-browser google-chrome ||
		[ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ]
}

missing=
has_pgbench || missing="$missing postgresql"
has_chromium || missing="$missing chromium"
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
if ! on_path apt-get || { [ -n "$as_root" ] && ! on_path sudo; }; then
	cat >&2 <<MESSAGE
The tests need:$missing. Tailrace can install them only with apt-get, as root or through sudo.
Install PostgreSQL 14 or newer with pgbench, and Chromium or Chrome, then run this again.
If they are not on PATH, set TAILRACE_TEST_PG_BIN to PostgreSQL's bin directory and
TAILRACE_TEST_CHROMIUM to the browser.
MESSAGE
	exit 1
fi

echo "Installing:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
