# shellcheck shell=bash
# The Debian 12 packages that each job needs, and a way to install them.

declare -A packages=(
  [library]="g++ cmake ninja-build libfmt-dev libhwy-dev nlohmann-json3-dev zlib1g-dev libdlpack-dev libkissfft-dev liblapacke-dev libopenblas0"
  [examples]="libcli11-dev libstb-dev libutf8proc-dev dataset-fashion-mnist"
  [download]="ca-certificates curl"
  [tests]="libgtest-dev libgmock-dev libboost-context-dev python3"
  [python]="libopenblas-dev python3-dev python3-venv"
  [mpi]="libopenmpi-dev openmpi-bin"
  [bench]="libbenchmark-dev libopenblas-dev python3 time"
  [aarch64]="g++-aarch64-linux-gnu qemu-user"
  [fuzz]="ccache clang-19 libclang-rt-19-dev python3"
  [ci]="ccache clang-19 clang-format-19 clang-tidy-19 dpkg-dev file git pkgconf shellcheck"
)

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || return
    apt=(sudo "${apt[@]}")
  fi
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --yes --no-install-recommends "$@" >&2
}

# install_packages GROUP...: installs what is missing from those groups. Without apt it lists them and carries on, as
# they may be present under other names; CMake stops if they are not.
install_packages() {
  local group package wanted=() missing=()
  for group; do
    for package in ${packages[$group]}; do wanted+=("$package"); done
  done
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Wick needs its equivalents of these Debian packages: ${wanted[*]}" >&2
    return 0
  fi

  for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  if ! apt_install "${missing[@]}"; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}
