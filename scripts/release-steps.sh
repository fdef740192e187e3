# shellcheck shell=bash
# The steps that scripts/release and scripts/publish share. release.mk sets their variables.

cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PWD/.tools/publish/bin:$PWD/.tools/release/bin:$PATH
umask 022

fail() { echo "$(basename "$0"): $*" >&2; exit 2; }

# The version is both a chart's, which is SemVer, and an image's tag, which cannot hold a "+".
[[ ${RELEASE_VERSION-} =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] ||
  fail "VERSION is '${RELEASE_VERSION-}'; it must look like 1.2.3 or 1.2.3-rc.1"
[[ ${ARCHES-} =~ [a-z] ]] || fail "ARCHES is empty; name at least one, such as amd64"

export CGO_ENABLED=0 GOFLAGS=$RELEASE_GOFLAGS
export LDFLAGS="-s -w -X genstamp.io/genstamp/internal/process/buildinfo.Version=$RELEASE_VERSION"
# Every packed file has this time, so that the same source gives the same bytes.
export FILE_TIME=2000-01-01T00:00:00Z FILE_TIME_UNIX=946684800

work=$(mktemp -d)
clean_up() {
  if [[ ${scratch_pid-} ]]; then kill "$scratch_pid" 2>/dev/null || true; fi
  rm -rf "$work"
}
trap clean_up EXIT

# pack DIR writes a tar of what is in the folder to standard output.
pack() {
  (cd "$1" && tar --create --format=ustar --sort=name --mtime="$FILE_TIME" --owner=0 --group=0 --numeric-owner -- *)
}

# crane edits an image only in a registry. This starts one in memory, and sets $scratch to a repository in it.
start_scratch_registry() {
  local log line
  exec {log}< <(exec crane registry serve --address 127.0.0.1:0 2>&1)
  scratch_pid=$!
  read -r -t 60 -u "$log" line && [[ $line =~ port\ ([0-9]+) ]] || fail "crane's registry did not start: $line"
  scratch=127.0.0.1:${BASH_REMATCH[1]}/genstamp
  cat <&"$log" >/dev/null &
}

# build_image leaves the programs and their notices in $work/linux-ARCH, and the image in $work/image as an OCI layout.
# Keep it like the Dockerfile's: every release of the chart runs /webhook and /monitor.
build_image() {
  local arch manifests=()
  start_scratch_registry
  for arch in $ARCHES; do
    echo "Building the image for linux/$arch; the first time, that takes minutes"
    GOOS=linux GOARCH=$arch go build -ldflags "$LDFLAGS" -o "$work/linux-$arch/" ./cmd/...
    GOOS=linux GOARCH=$arch scripts/notices ./cmd/... >"$work/linux-$arch/THIRD_PARTY_NOTICES.txt"
    pack "$work/linux-$arch" >"$work/layer.tar"
    quietly crane append --oci-empty-base --new_layer "$work/layer.tar" --new_tag "$scratch:$arch"
    quietly crane mutate "$scratch:$arch" --set-platform "linux/$arch" --user 65532:65532 --entrypoint /webhook \
      --label org.opencontainers.image.title=genstamp --label "org.opencontainers.image.version=$RELEASE_VERSION"
    manifests+=(--manifest "$scratch:$arch")
  done
  quietly crane index append "${manifests[@]}" --tag "$scratch:all"
  quietly crane pull --format=oci "$scratch:all" "$work/image"
}

# package_chart DIR [SED-ARGUMENT...] writes the chart's archive into the folder, with its values edited by sed.
package_chart() {
  local destination=$1
  shift
  cp -r deploy/helm "$work/chart"
  sed --in-place --expression= "$@" "$work/chart/values.yaml"
  find "$work/chart" -exec touch --date="$FILE_TIME" {} +
  quietly helm package "$work/chart" --version "$RELEASE_VERSION" --app-version "$RELEASE_VERSION" --destination "$destination"
}

# quietly shows a command's output only if it fails.
quietly() {
  "$@" >"$work/output" 2>&1 || { cat "$work/output" >&2; return 1; }
}
