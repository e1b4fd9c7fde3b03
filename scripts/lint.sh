#!/bin/bash
# Lints and type-checks all the code.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

need_to_test
# In one workspace, the packages that both modules use are analysed once.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go -C "$work" work init "$PWD" "$PWD/examples/custom-node"
set -x
GOWORK=$work/go.work "$tools/bin/golangci-lint" run ./... ./examples/custom-node/...
go vet -tags rcl,vetonly ./bridge/internal/transports/rcl ./bridge/ros
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
git ls-files -z '*.py' | xargs -0 /usr/bin/python3 -m flake8 --max-line-length 120
# ROS and rosbags are not installed for this interpreter.
git ls-files -z '*.py' | xargs -0 -n 1 /usr/bin/python3 -m mypy --strict --ignore-missing-imports
git ls-files -z '*.c' | xargs -0 cppcheck --quiet --error-exitcode=1 --enable=warning,portability
git ls-files -z '*CMakeLists.txt' '*.cmake' | xargs -0 cmake-lint --suppress-decorations --line-width 120 --
(cd bridge/internal/observe/view/web && npm ci --silent --no-audit --no-fund && npm run --silent lint)
