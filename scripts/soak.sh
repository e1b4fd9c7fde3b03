#!/bin/bash
# Runs the long tests, and those with wall-clock bounds, one at a time. They need a quiet machine.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

need_to_test
go test -tags soak -run Soak -p 1 -parallel 1 -count 1 -timeout 2h -v "${@:-./...}"
