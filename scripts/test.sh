#!/bin/bash
# Installs what is missing, and runs every linter and every quick test.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

# Compiling takes most of a fresh machine's time. It is quicker with no debug data and less garbage collection.
GOFLAGS="$(go env GOFLAGS) -gcflags=all=-dwarf=false"
export GOFLAGS GOGC=400

need_to_build
go build -o bin/espalier ./cmd/espalier &
need_to_test
wait $!
scripts/lint.sh
set -x
CGO_ENABLED=0 go build ./...
scripts/api.sh
test/conformance/compare.py bin/espalier test/conformance/testdata/*.jsonl
bin/espalier test test/scenarios
go -C examples/custom-node test -count 1 ./...
# Tests that start processes mostly wait, so more of them run at once than there are cores.
# The linter has run vet, and the tests themselves get the usual garbage collection.
test_with_race=(go test -race -vet=off -count 1 -p 3 -parallel 4 -exec "env -u GOGC GORACE=atexit_sleep_ms=0")
ESPALIER_TEST_BINARY=$PWD/bin/espalier "${test_with_race[@]}" ./...
# Only -v shows that this suite was skipped for want of ROS 2.
[ -n "${AMENT_PREFIX_PATH:-}" ] || "${test_with_race[@]}" -v ./test/ros2
