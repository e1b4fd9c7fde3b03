#!/bin/bash
# Runs each fuzz target in turn, for ten minutes or for the time given.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep -oE '^func Fuzz\w+' -- '*_test.go' | while IFS=: read -r file declaration; do
	# Left unbounded, shrinking each new input takes most of the time.
	go test "./$(dirname "$file")" -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "${1:-10m}" -fuzzminimizetime 20x </dev/null
done
