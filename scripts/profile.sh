#!/bin/bash
# Remakes cmd/espalier/default.pgo, by which Go optimises the path from a false guard to its cancel.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
go build -trimpath -pgo=off -tags profile -o "$folder/espalier" ./cmd/espalier
# The profiler slows each cancel, so the test may miss its bound. Only the profile counts.
ESPALIER_PROFILE=$folder/cpu.pprof ESPALIER_TEST_BINARY=$folder/espalier \
	go test -tags soak -count 1 -run 'SoakLatency$/cancel/10Hz' ./test/guarantees -latency-samples 3700 >"$folder/log" || true
if [ ! -s "$folder/cpu.pprof" ]; then
	cat "$folder/log"
	exit 1
fi
cp "$folder/cpu.pprof" cmd/espalier/default.pgo
