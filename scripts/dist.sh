#!/bin/bash
# Builds dist/espalier-VERSION-OS-ARCH.tar.gz, or the same in the folder given.
# The archive runs from wherever it is unpacked, on a machine without ROS.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
out=$(realpath -m "${1:-$root/dist}")
cd "$root"

version=$(sed -n 's,.*<version>\(.*\)</version>.*,\1,p' package.xml)
name=espalier-$version-$(go env GOOS)-$(go env GOARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/$name
mkdir -p "$out" "$stage"/{bin,lib,licenses,completion}

# Cyclone DDS's library has another name and ABI in each distribution, so it travels with the binary.
ddsc=$(pkg-config --variable=libdir CycloneDDS)/libddsc.so
iceoryx=$(ldd "$ddsc" | awk '$1 ~ /^libiceoryx/ { printf "%s ", $3 }')
# The old kind of rpath wins over a sourced ROS. The binary names the iceoryx
# libraries itself, or Cyclone DDS would look for them by its own path.
link="-Wl,--disable-new-dtags,-rpath,\$ORIGIN/../lib,--no-as-needed $iceoryx"
CGO_ENABLED=1 go build -trimpath -o "$stage/bin/espalier" \
	-ldflags "-s -X main.release=$version -extldflags '$link'" ./cmd/espalier

libraries=$(ldd "$stage/bin/espalier" | awk '$1 ~ /^lib(ddsc|iceoryx)/ { print $3 }')
for library in $libraries; do
	cp -L "$library" "$stage/lib/"
	if ! owner=$(dpkg-query --search "$(realpath "$library")"); then
		echo "no licence found for $library: build the archive against the distribution's cyclonedds-dev" >&2
		exit 1
	fi
	cp "/usr/share/doc/${owner%%:*}/copyright" "$stage/licenses/${owner%%:*}"
done
if ldd "$stage/bin/espalier" | grep -E 'lib(ddsc|iceoryx)' | grep -vF "$stage/" >&2; then
	echo "the binary would load these libraries from outside the archive" >&2
	exit 1
fi

go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/espalier | sort -u |
	while read -r module folder; do
		find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) \
			-exec cat {} + >"$stage/licenses/${module//\//_}"
	done

"$stage/bin/espalier" completion bash >"$stage/completion/espalier.bash"
"$stage/bin/espalier" completion zsh >"$stage/completion/_espalier"
"$stage/bin/espalier" completion fish >"$stage/completion/espalier.fish"

for item in LICENSE README.md config docs; do
	if [ -e "$item" ]; then
		cp -R "$item" "$stage/"
	fi
done

tar -C "$work" --sort=name --owner=0 --group=0 --exclude='*.go' -czf "$out/$name.tar.gz" "$name"
(cd "$out" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$out/$name.tar.gz"
