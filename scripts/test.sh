#!/bin/bash
# Installs what is missing, and runs every linter and every quick test.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

need_to_test
scripts/lint.sh
set -x
go build -o bin/espalier ./cmd/espalier
CGO_ENABLED=0 go build ./...
scripts/api.sh
test/conformance/compare.py bin/espalier test/conformance/testdata/*.jsonl
bin/espalier test test/scenarios
go -C examples/custom-node test -count 1 ./...
# Tests that start processes mostly wait, so more of them run at once than there are cores.
ESPALIER_TEST_BINARY=$PWD/bin/espalier go test -race -count 1 -parallel 4 ./...
# Only -v shows that this suite was skipped for want of ROS 2.
[ -n "${AMENT_PREFIX_PATH:-}" ] || go test -race -v ./test/ros2
