#!/bin/bash
# Installs what is missing, builds bin/espalier, and runs a demo. The arguments are those of: espalier demo
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/needs.sh
source scripts/needs.sh

need_to_build
echo "building bin/espalier" >&2
go build -o bin/espalier ./cmd/espalier
exec bin/espalier demo "$@"
