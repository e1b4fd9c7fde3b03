#!/bin/bash
# Fails if the exported Go API would break a program written for an earlier release.
# With --save FOLDER it stores today's API there, as a release's.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

need_apidiff
module=$(go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [ "${1:-}" = --save ]; then
	public=$(go list -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' ./... | grep -v /internal)
	for package in $public "$module/executive/internal/value"; do
		file=$work/${package#"$module"/}.api
		mkdir -p "$(dirname "$file")"
		GOFLAGS=-trimpath apidiff -w "$file" "$package"
	done
	tar --create --xz --file "$2/api.tar.xz" --directory "$work" --owner 0 --group 0 --numeric-owner .
	exit
fi

broken=0
for archive in test/release/testdata/*/api.tar.xz; do
	release=$(basename "$(dirname "$archive")")
	mkdir "$work/$release"
	for file in $(tar --extract --verbose --file "$archive" --directory "$work/$release" | grep '\.api$'); do
		package=${file#./}
		package=${package%.api}
		changes=$(apidiff -incompatible -allow-internal "$work/$release/$file" "$module/$package")
		# Of this package, only the types that package executive exports by an alias are promised.
		if [ "$package" = executive/internal/value ]; then
			changes=$(grep -E '^- (\(\*)?(Value|Kind|Type|List|Record)[.:)]' <<<"$changes" || true)
		fi
		if [ -n "$changes" ]; then
			printf '%s has changed since %s:\n%s\n' "$package" "$release" "$changes" >&2
			broken=1
		fi
	done
done
exit $broken
