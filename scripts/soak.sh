#!/bin/bash
# Runs the long tests, and those with wall-clock bounds, one at a time. They need a quiet machine.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

need_to_test
if [ $# -eq 0 ]; then
	CGO_ENABLED=0 go build ./...
	go build -o bin/espalier ./cmd/espalier
	test/conformance/compare.py bin/espalier test/conformance/testdata/*.jsonl
fi
go test -tags soak -run Soak -p 1 -parallel 1 -count 1 -timeout 2h -v "${@:-./...}"
