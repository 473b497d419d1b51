# shellcheck shell=bash
# What the scripts share: where the project is, its packages, and how to build it. Progress goes to standard error.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
build_dir=${WICK_BUILD_DIR:-$root/build}
# shellcheck disable=SC2034 # The scripts that source this one use it.
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/wick

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# The defaults for a new build directory. One that exists keeps its own generator and launcher.
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
  export CMAKE_CUDA_COMPILER_LAUNCHER=${CMAKE_CUDA_COMPILER_LAUNCHER-ccache}
fi
# With paths made relative to the clone, one cache serves clones in any folder.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
# Without this, ccache would pass over the tests, which have a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros

# configure [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$build_dir" --log-level=WARNING "$@" >&2
}

# build [TARGET...]
build() {
  cmake --build "$build_dir" --target "${@:-all}" >&2
}

# has_target TARGET
has_target() {
  grep -q "/$1\.dir\$" "$build_dir/CMakeFiles/TargetDirectories.txt"
}
