#!/bin/bash
# Installs what is missing to build, or to test, on Debian or Ubuntu. Source it, then call need_to_build or need_to_test.

# Programs that no Debian package has go here.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/espalier-tools
golangci_version=2.12.2
rosbags_version=0.11.0
apidiff_version=v0.0.0-20261211212107-2c960c75c82f
PATH=$PATH:$tools/bin

need_packages() {
	local package missing=() sudo=()
	if ! command -v dpkg-query >/dev/null; then
		echo "this is not Debian or Ubuntu: install the like of $* yourself" >&2
		return
	fi
	for package; do
		if [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
			missing+=("$package")
		fi
	done
	if [ ${#missing[@]} -eq 0 ]; then
		return
	fi
	if [ "$(id -u)" -ne 0 ]; then
		sudo=(sudo)
	fi
	echo "installing ${missing[*]}" >&2
	"${sudo[@]}" apt-get update -qq >&2
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_program PROGRAM PACKAGE leaves alone a program that came some other way.
need_program() {
	command -v "$1" >/dev/null || need_packages "$2"
}

need_to_build() {
	need_packages gcc libc6-dev pkg-config cyclonedds-dev
}

need_apidiff() {
	need_program xz xz-utils
	if [ ! -x "$tools/bin/apidiff" ]; then
		GOBIN=$tools/bin go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"
	fi
}

need_to_test() {
	need_packages gcc libc6-dev pkg-config cyclonedds-dev cyclonedds-tools git python3 flake8 mypy shellcheck cppcheck cmake-format
	need_program npm npm
	need_program chromium chromium
	# conda-forge has these ready built. Without it the linter is compiled, and the tests that need rosbags are skipped.
	if command -v micromamba >/dev/null; then
		if [ ! -x "$tools/conda/bin/golangci-lint" ]; then
			micromamba create --quiet --yes --prefix "$tools/conda" --override-channels --channel conda-forge \
				"golangci-lint=$golangci_version" "rosbags=$rosbags_version" >/dev/null
		fi
		mkdir -p "$tools/bin"
		ln -sf "$tools/conda/bin/golangci-lint" "$tools/bin/"
		export ESPALIER_ROSBAGS_PYTHON=$tools/conda/bin/python
	elif [ ! -x "$tools/bin/golangci-lint" ]; then
		GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
	fi
}
