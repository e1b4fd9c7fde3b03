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
# Only its transport differs without cgo. make soak builds everything that way.
CGO_ENABLED=0 go build ./bridge/ros
scripts/api.sh
bin/espalier test test/scenarios
go -C examples/custom-node test -count 1 ./...
# These searches keep to one goroutine each. The race detector would only make them ten times slower.
searches='TestEveryOrder|RandomSchedules|SeededWorlds|ItsTraits|StockTreesDo|TheModelOfEach|WithEnumeration|WithTheWhole|Crowds'
git grep -lE "^func \w*($searches)" -- '*_test.go' | xargs dirname | sort -u | sed 's,^,./,' |
	xargs go test -vet=off -count 1 -run "$searches"
# Tests that start processes mostly wait, so more of them run at once than there are cores.
# The linter has run vet, and the tests themselves get the usual garbage collection.
test_with_race=(go test -race -vet=off -count 1 -p 3 -parallel 4 -exec "env -u GOGC GORACE=atexit_sleep_ms=0")
ESPALIER_TEST_BINARY=$PWD/bin/espalier "${test_with_race[@]}" -skip "$searches" ./...
# Only -v shows that this suite was skipped for want of ROS 2.
[ -n "${AMENT_PREFIX_PATH:-}" ] || "${test_with_race[@]}" -v ./test/ros2
