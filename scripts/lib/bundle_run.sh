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
rm -f "$results/pytorch.times"
python=${PYTHON:-python3}

# Where NVIDIA's libraries may be, beyond the places that the loader knows.
nvidia_directories() {
  printf '%s\n' "${CUDA_HOME:-/usr/local/cuda}"/lib{64,}
  "$python" -c 'import glob, sys; print(*(d for p in sys.path for d in glob.glob(p + "/nvidia/*/lib")), sep="\n")' 2>/dev/null
}

# Only Wick's programs get these libraries, so that Python keeps its own.
libraries=$here/lib:${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$(nvidia_directories | grep . | paste -sd:)
wick=(env LD_LIBRARY_PATH="$libraries" WICK_TEST_DEVICE=cuda)
loader=()
if ! "${wick[@]}" WICK_TEST_DEVICE= "$here/bin/test_cuda" --gtest_list_tests &>/dev/null; then
  echo "This system's C or C++ runtime is too old, so the bundle's own are used."
  loader=("$here"/lib/runtime/ld-linux* --library-path "$here/lib/runtime:$libraries")
fi
test_ops=("${loader[@]}" "$here/bin/test_ops" --gtest_brief=1)
test_cuda=("${loader[@]}" "$here/bin/test_cuda" --gtest_brief=1)

summary=()
failed=0
# The deadlines are for a real GPU.
slowness=1
[[ -z ${WICK_CUDA_MODULE-} ]] || slowness=3

# step NAME DEADLINE COMMAND...: the deadline counts seconds from the start, so a step has what earlier ones left over.
step() {
  local start=$SECONDS verdict=passed
  echo "==== $1"
  timeout --kill-after=2 $(($2 * slowness - start)) "${@:3}" >"$results/$1.log" 2>&1 || {
    verdict="FAILED (status $?)"
    failed=1
  }
  tail -n 40 "$results/$1.log"
  summary+=("$1: $verdict in $((SECONDS - start)) s")
  [[ $verdict == passed ]]
}

# sanitize TOOL DEADLINE FILTER: NVIDIA's libraries probe with calls that fail, and those are no errors.
sanitize() {
  step "$1" "$2" "${wick[@]}" WICK_CUDA_CACHE=0 "$sanitizer" --tool "$1" --error-exitcode 1 --report-api-errors no \
    "${test_cuda[@]}" --gtest_filter="$3"
}

nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader 2>/dev/null | tee "$results/gpu.log"
step start 120 "${wick[@]}" "${test_cuda[@]}" --gtest_filter='CudaDevices.*' || exit 1
step operators 200 "${wick[@]}" "${test_ops[@]}" --gtest_filter='Every*:OperatorTable.*'
step backend 250 "${wick[@]}" "${test_cuda[@]}" --gtest_filter="$tests"

if "$python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' 2>/dev/null &&
  [[ -z ${WICK_CUDA_MODULE-} ]]; then
  step pytorch 320 "$python" "$here/peer.py" "$results/pytorch.times"
  [[ ! -s $results/pytorch.times ]] || bench_options+=("$results/pytorch.times")
else
  summary+=("pytorch: not run, as $python lacks it or there is no GPU")
fi
step benchmarks 350 "${wick[@]}" "${loader[@]}" "$here/bin/wick_gpu_bench" "${bench_options[@]}"

sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer)
if [[ -n $sanitizer && -z ${WICK_CUDA_MODULE-} ]]; then
  sanitize memcheck 410 'CudaKernels.*:CudaTraining.*-*Past32Bits'
  sanitize synccheck 435 'CudaKernels.Reduce*:CudaKernels.Transpose*'
  sanitize racecheck 470 'CudaKernels.Reduce*:CudaKernels.Transpose*:CudaKernels.BatchNorm*'
else
  summary+=("compute-sanitizer: not run, as it is missing or there is no GPU")
fi

echo "==== Summary"
printf '%s\n' "${summary[@]}" | tee "$results/summary.log"
exit "$failed"
