#!/bin/sh
# Prints the bin directory of a major version of PostgreSQL, installing it from conda-forge if need be.
set -eu
major=$1

# Under root, PostgreSQL runs as another user, who cannot enter root's home.
cache=${XDG_CACHE_HOME:-$HOME/.cache}
[ "$(id -u)" != 0 ] || cache=/var/cache
prefix=$cache/tailrace/conda-postgresql-$major

if [ ! -x "$prefix/bin/postgres" ]; then
	if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
		echo "PostgreSQL $major comes from conda-forge: install micromamba, mamba or conda first." >&2
		exit 1
	fi
	umask 022
	"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "postgresql=$major" >&2
fi
echo "$prefix/bin"
