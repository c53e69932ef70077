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

advise_on_cuda() {
  command -v nvcc >/dev/null || [[ -x ${CUDA_PATH:-/usr/local/cuda}/bin/nvcc ]] && return 0
  grep -qsx 0x10de /sys/bus/pci/devices/*/vendor || return 0
  cat >&2 <<'END'
This machine has an NVIDIA card but no CUDA toolkit, so YOLO will run on the CPU. To use the card, add NVIDIA's
repository as https://developer.nvidia.com/cuda-downloads describes, run
    sudo apt-get install cuda-toolkit-13-0     (cuda-toolkit-12-9 for a Pascal card)
and start this script again.
END
}

# build PRESET FOLDER TARGET [CMAKE_OPTION...]
build() {
  (cd "$root" && cmake --preset "$1" --log-level=WARNING "${@:4}" >/dev/null && cmake --build "$2" --target "$3" -j "$(nproc)" >&2)
}
