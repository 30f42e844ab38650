#!/bin/sh
# Fails if the generated code differs from what its sources give. It works on a copy, so it changes nothing.
set -eu
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R go.mod web "$copy"
find "$copy" -name '*_templ.go' -exec rm {} +
go tool templ generate -path "$copy/web" -log-level error

if ! diff -rq web "$copy/web"; then
	echo 'Generated code is stale: run "go tool task generate".' >&2
	exit 1
fi
