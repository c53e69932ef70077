# Shared by the scripts that install and build. Messages go to standard error.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

listed_in() { sed 's/#.*//' "$root/scripts/$1"; }

install_missing() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This script needs Debian or Ubuntu. Elsewhere, install the equivalents of scripts/packages.txt" \
      "and run: cmake --preset default && cmake --build build" >&2
    return 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -q >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}" >&2
}

advise_on_cuda() { "$root/scripts/find-nvcc" >/dev/null; }

# build PRESET FOLDER TARGET [CMAKE_OPTION...]
build() {
  (cd "$root" && cmake --preset "$1" --log-level=WARNING "${@:4}" >/dev/null && cmake --build "$2" --target "$3" -j "$(nproc)" >&2)
}
