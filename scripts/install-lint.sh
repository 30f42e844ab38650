#!/bin/sh
# Installs a version of golangci-lint as DIR/bin/golangci-lint. Building it takes minutes, so a ready one comes first.
set -eu
version=$1 dir=$2

command -v micromamba >/dev/null &&
	micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "golangci-lint=$version" ||
	GOBIN="$dir/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
