#!/usr/bin/env bash
# Tests and times Wick on this machine's GPU, in under 8 minutes. It needs CUDA 13 and cuDNN 9, installed or as pip
# wheels, and uses compute-sanitizer and Python PyTorch if they are there. Logs go to $OUT, or else to ./results.
#
# Usage: run [--simulate MODULE]    MODULE is libwick_cuda_sim.so, for trying this script without a GPU.
set -uo pipefail
here=$(dirname -- "$(readlink -f -- "$0")")

unset WICK_CUDA_MODULE WICK_CUDA_CACHE
tests='*'
bench_options=()
if [[ $# == 2 && $1 == --simulate ]]; then
  export WICK_CUDA_MODULE=$2
  tests='-CudaBillions.*'
  bench_options=(--small)
elif (($# > 0)); then
  sed -n 's/^# Usage/Usage/p' "$0"
  exit 2
fi
results=${OUT:-$here/results}
mkdir -p "$results" || exit
python=${PYTHON:-python3}

# Where NVIDIA's libraries may be, beyond the places that the loader knows.
nvidia_directories() {
  printf '%s\n' "${CUDA_HOME:-/usr/local/cuda}"/lib{64,}
  "$python" -c 'import glob, sys; print(*(d for p in sys.path for d in glob.glob(p + "/nvidia/*/lib")), sep="\n")' 2>/dev/null
}

# Only Wick's programs get these, so that Python keeps its own libraries.
libraries=$here/lib:${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$(nvidia_directories | grep . | paste -sd:)
if LD_LIBRARY_PATH=$libraries ldd "$here/bin/test_cuda" 2>&1 | grep 'not found' >/dev/null; then
  libraries=$here/lib/runtime:$libraries
fi
wick=(env LD_LIBRARY_PATH="$libraries" WICK_TEST_DEVICE=cuda)

summary=()
failed=0

# step NAME SECONDS COMMAND...: the limits add up to 460 seconds.
step() {
  local start=$SECONDS verdict=passed
  echo "==== $1"
  timeout --kill-after=2 "$2" "${@:3}" >"$results/$1.log" 2>&1 || {
    verdict="FAILED (status $?)"
    failed=1
  }
  tail -n 40 "$results/$1.log"
  summary+=("$1: $verdict in $((SECONDS - start)) s")
  [[ $verdict == passed ]]
}

# sanitize TOOL SECONDS FILTER
sanitize() {
  step "$1" "$2" "${wick[@]}" WICK_CUDA_CACHE=0 "$sanitizer" --tool "$1" --error-exitcode 1 \
    "$here/bin/test_cuda" --gtest_brief=1 --gtest_filter="$3"
}

nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader 2>/dev/null | tee "$results/gpu.log"
step start 30 "${wick[@]}" "$here/bin/test_cuda" --gtest_brief=1 --gtest_filter='CudaDevices.*' || exit 1
step operators 130 "${wick[@]}" "$here/bin/test_ops" --gtest_brief=1 --gtest_filter='Every*:OperatorTable.*'
step backend 80 "${wick[@]}" "$here/bin/test_cuda" --gtest_brief=1 --gtest_filter="$tests"

sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer)
if [[ -n $sanitizer && -z ${WICK_CUDA_MODULE-} ]]; then
  sanitize memcheck 80 'CudaKernels.*:CudaTraining.*-*Past32Bits'
  sanitize racecheck 40 'CudaKernels.Reduce*:CudaKernels.Transpose*:CudaKernels.BatchNorm*'
  sanitize synccheck 20 'CudaKernels.Reduce*:CudaKernels.Transpose*'
else
  summary+=("compute-sanitizer: not run, as it is missing or there is no GPU")
fi

if timeout 15 "$python" -c 'import sys, torch; print("PyTorch", torch.__version__); sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
  # shellcheck disable=SC2016 # The inner shell expands them.
  step pytorch 35 sh -c '"$0" "$1" >"$2"' "$python" "$here/peer.py" "$results/pytorch.times" &&
    bench_options+=("$results/pytorch.times")
else
  summary+=("pytorch: not run, as $python has no PyTorch with a GPU")
fi
step benchmarks 30 "${wick[@]}" "$here/bin/wick_gpu_bench" "${bench_options[@]}"

echo "==== Summary"
printf '%s\n' "${summary[@]}" | tee "$results/summary.log"
exit "$failed"
