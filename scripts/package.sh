#!/bin/sh
# Builds a release archive in dist/ for each OS/ARCH given, or for every supported one.
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
version=$(git describe --tags --always --dirty 2>/dev/null || echo dev)

# copy_licences DESTINATION copies the licences of all that is compiled or embedded into the binary.
copy_licences() {
	mkdir -p "$1/web"
	cp web/static/vendor/*LICENSE* "$1/web"
	{
		echo "go $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' . | sort -u
	} | while read -r module dir; do
		mkdir -p "$1/$module"
		find "$dir" -maxdepth 1 -type f ! -name '*.go' \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
			-exec install -m 644 {} "$1/$module" \;
	done
}

rm -rf dist
for platform; do
	export CGO_ENABLED=0 GOOS="${platform%/*}" GOARCH="${platform#*/}"
	name=tailrace_${version}_${GOOS}_$GOARCH
	go build -trimpath -ldflags=-s -o "dist/$name/tailrace" .
	cp -R ./*.md docs "dist/$name"
	find . -maxdepth 1 -name 'LICENSE*' -exec cp {} "dist/$name" \;
	copy_licences "dist/$name/licenses"
	tar -C dist -czf "dist/$name.tar.gz" "$name"
	rm -rf "dist/$name"
	echo "dist/$name.tar.gz"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum ./*.tar.gz; else shasum -a 256 ./*.tar.gz; fi >SHA256SUMS
