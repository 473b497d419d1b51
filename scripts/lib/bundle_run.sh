#!/usr/bin/env bash
# Tests and times Wick on this machine's GPU, in under 8 minutes, or in under 3 with `quick`. It needs CUDA 13 and cuDNN
# 9, installed or as pip wheels, and uses compute-sanitizer and Python PyTorch if they are there. It prints a summary,
# and writes one archive of results into $OUT, or else beside itself.
#
# Usage: run [quick] [--jobs N] [--patience SECONDS] [--simulate MODULE]
#   --jobs       how many test programs run side by side
#   --patience   how long a test may print nothing before it counts as hung. The default is half of its step's time
#   --simulate   runs a sample of each step on MODULE, which is libwick_cuda_sim.so

# shellcheck disable=SC2317 # The steps are called by their names.
set -uo pipefail
here=$(dirname -- "$(readlink -f -- "$0")")
# shellcheck source=scripts/lib/bundle_queue.sh
source "$here/lib/queue.sh"

usage() {
  sed -n '/^# Usage/,/^$/s/^# //p' "$0"
  exit 2
}

unset "${!WICK_@}" "${!GTEST_@}"
mode=full
jobs=
chosen_patience=
simulation=
while (($# > 0)); do
  case $1:${2-} in
    quick:*) mode=quick ;;
    --jobs:[1-9] | --jobs:[1-9][0-9]) jobs=$2 && shift ;;
    --patience:[1-9] | --patience:[1-9][0-9] | --patience:[1-9][0-9][0-9]) chosen_patience=$2 && shift ;;
    --simulate:?*) simulation=$2 && shift ;;
    *) usage ;;
  esac
  shift
done

# Each step gets its share of the time that is left when it starts, so what one does not use goes to the later ones.
# The totals leave time for ending a step that overruns, and for packing.
if [[ $mode == quick ]]; then
  seconds=168
  steps=(side_by_side:70 alone:20 benchmarks:35 pytorch:35)
else
  seconds=465
  steps=(side_by_side:160 alone:35 benchmarks:80 pytorch:70 sanitizers:45 torch_compile:70)
fi
# These measure or exhaust the GPU's memory, or need it to be still busy when the host looks.
lonely_tests='Cuda*Memory*:Cuda*Alloc*:CudaDevices.*:CudaStreams.*:CudaEvents.*:CudaPinned.*:CudaCopies.*:TwoGpus.*'
large_tests='CudaBillions.*:*Past32Bits'

small=()
if [[ -n $simulation ]]; then
  export WICK_CUDA_MODULE=$simulation
  seconds=$((4 * seconds))
  small=(--small)
fi

archive=${OUT:-$here}/results-$mode.tar.gz
mkdir -p "${archive%/*}" && : >"$archive" && work=$(mktemp -d) || exit
results=$work/results-$mode
mkdir "$results"
trap 'rm -rf "$work"' EXIT
trap ': >"$work/stop"' INT TERM HUP PIPE
# A core dump of a CUDA program takes long to write.
ulimit -c 0

python=${PYTHON:-python3}
cuda_home=${CUDA_HOME:-/usr/local/cuda}
notes=()

# Where NVIDIA's libraries may be, beyond the places that the loader knows. Those of pip come first, since they are the
# ones that PyTorch is timed with. Wheels for another CUDA are passed over, as their cuDNN has the same name.
nvidia_directories() {
  timeout 30 "$python" -c 'import glob, sys
for wheels in (path + "/nvidia" for path in sys.path):
    if glob.glob(wheels + "/cu13"): print(*glob.glob(wheels + "/*/lib"), sep="\n")'
  printf '%s\n' "$cuda_home"/lib{64,}
} 2>/dev/null

# Sets `wick` and `loader`, the words that go before one of Wick's programs. Python keeps its own libraries.
find_libraries() {
  libraries=$here/lib:${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$(nvidia_directories | grep . | paste -sd:)
  wick=(env LD_LIBRARY_PATH="$libraries" WICK_SOURCE_ROOT="$here/source" WICK_TEST_DEVICE=cuda)
  loader=()
  if ! "${wick[@]}" WICK_TEST_DEVICE= "$here/bin/test_cuda" --gtest_list_tests &>/dev/null; then
    notes+=("This system's C or C++ runtime is too old, so the bundle's own were used.")
    loader=("$here"/lib/runtime/ld-linux* --library-path "$here/lib/runtime:$libraries")
  fi
}

describe_machine() {
  gpu=$(timeout -k 1 10 nvidia-smi --query-gpu=name,memory.total,driver_version,compute_mode --format=csv,noheader 2>/dev/null)
  {
    echo "$gpu"
    uname -a
    lscpu
    LD_LIBRARY_PATH=$libraries ldd "$here/lib/libwick_cuda.so"
  } >"$results/machine.log" 2>&1
  # Processes take turns on a GPU, so more than this would only wait for each other.
  local most_jobs=8
  [[ $gpu != *Exclusive* ]] || most_jobs=1
  jobs=${jobs:-$(($(nproc) < most_jobs ? $(nproc) : most_jobs))}
}

# tests_in FOLDER FILTER
tests_in() {
  local ending
  supervise "$work/list" "${wick[@]}" "${loader[@]}" "$here/bin/test_$1" --gtest_list_tests --gtest_filter="$2"
  [[ $ending == 'exited 0' ]] || { cat "$work/list" && echo "==== test_$1 $ending"; } >>"$results/listing.log"
  awk '/^[^ ]+\.( |$)/ { suite = $1 } /^  [^ ]/ && suite != "" { print suite $1 }' "$work/list"
}

# add_tests GROUP BATCH_SIZE FOLDER FILTER [WRAPPER...]: on the simulation, only the first batch.
add_tests() {
  tests_in "$3" "$4" >"$work/names"
  [[ -z $simulation ]] || sed -i "$2q" "$work/names"
  # With a thread for every core in each process, the CPU's reference results would wait for each other.
  add_group "$1" "$2" "${wick[@]}" WICK_NUM_THREADS=2 "${@:5}" "${loader[@]}" "$here/bin/test_$3" --gtest_filter= \
    <"$work/names"
}

# add_cases GROUP COMMAND... <NAMES: benchmarks are all one batch.
add_cases() {
  add_group "$1" 1000 "${@:2}" "${small[@]}" --cases=
}

has_pytorch() {
  timeout 30 "$python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' 2>/dev/null
}

# The first use of the GPU may load libraries from a cold disk, and have the driver compile PTX.
step_start() {
  local ending
  supervise "$results/start.log" "${wick[@]}" "${loader[@]}" "$here/bin/test_cuda" \
    --gtest_filter='CudaDevices.*:CudaMemory.ExpandsForATensorThatKeepsGrowing'
  # A test program returns this if there is no GPU. Any other failure shows again when these tests have their turn.
  if [[ $ending == 'exited 77' ]]; then
    notes+=("$(tail -n 1 "$results/start.log")")
    return 1
  fi
  # Nearly every test needs mapped memory. The error names the setting that does without it.
  if grep -q WICK_CUDA_EXPANDABLE_SEGMENTS "$results/start.log"; then
    notes+=("The driver could not map memory (see start.log), so this run has WICK_CUDA_EXPANDABLE_SEGMENTS=0.")
    export WICK_CUDA_EXPANDABLE_SEGMENTS=0
  fi
}

step_side_by_side() {
  # PyTorch's files are read meanwhile, so that its own step has its time for the benchmarks.
  if [[ -z $simulation ]]; then timeout -k 1 $((deadline - SECONDS + 1)) "$python" -c 'import torch' &>/dev/null & fi
  # cuDNN takes seconds to compile each of attention's plans, so each of those tests has a process of its own.
  add_tests attention 1 cuda "CudaAttention*-$large_tests"
  add_tests backend 4 cuda "-CudaAttention*:$lonely_tests:$large_tests"
  add_tests training 30 train '*'
  add_tests oracle 100 oracle 'Oracle.*'
  if [[ $mode == quick ]]; then
    add_tests operators 50 ops 'EveryOperator.GivesTheRightValues/*:EveryOperator.HasGradientsInEvery*'
  else
    add_tests operators 100 ops 'EveryOperator.*:OperatorTable.*'
    add_tests large_operators 20 ops 'EveryThreadedOperator.*'
    add_tests compile 1 compile 'RandomFunctions.*'
  fi
  run_queue "$jobs"
}

step_alone() {
  add_tests runtime 100 cuda "$lonely_tests-$large_tests"
  [[ $mode == quick || -n $simulation ]] || add_tests large_tensors 100 cuda "$large_tests"
  run_queue 1
}

step_benchmarks() {
  local bench=("${wick[@]}" "${loader[@]}" "$here/bin/wick_gpu_bench")
  "${bench[@]}" --list | awk -v mode="$mode" 'mode == "full" || $3 == "quick"' >"$results/cases"
  # The simulation takes seconds to build each generated kernel.
  [[ -z $simulation ]] || sed -i -E '/^mlp_step/!{/compiled|graphs/d}' "$results/cases"
  add_cases benchmarks "${bench[@]}" < <(cut -d' ' -f1 "$results/cases")
  run_queue 1
}

step_pytorch() {
  if ! has_pytorch; then
    notes+=("$python has no PyTorch to compare with; set PYTHON to one that has.")
    return
  fi
  # Each case in eager mode with TF32 as in Wick, and each in float32 with PyTorch's own choice too.
  add_cases pytorch "$python" "$here/peer.py" < <(
    awk -F '[/ ]' '!seen[$1, $2]++ { print $1 "/" $2; if ($2 == "float32") print $1 "/defaults" }' "$results/cases"
  )
  run_queue 1
}

step_sanitizers() {
  local sanitizer
  sanitizer=$(PATH=$PATH:$cuda_home/bin command -v compute-sanitizer)
  if [[ -z $sanitizer || -n $simulation ]]; then
    notes+=("compute-sanitizer did not run, as it is missing or there is no GPU.")
    return
  fi
  # NVIDIA's libraries probe with calls that fail, and those are no errors.
  local tool=(WICK_CUDA_CACHE=0 "$sanitizer" --error-exitcode 1 --report-api-errors no --print-limit 10 --tool)
  local cooperating='CudaKernels.Reduce*:CudaKernels.Transpose*:Cuda*Norm*:Cuda*Top*:Cuda*Embedding*'
  # CUDA graphs need the cache, and attention's plans would take all the time.
  add_tests memcheck 6 cuda "-CudaAttention*:CudaCompile*:*Graph*:$lonely_tests:$large_tests" "${tool[@]}" memcheck
  add_tests racecheck 3 cuda "$cooperating-$large_tests" "${tool[@]}" racecheck
  add_tests synccheck 6 cuda "$cooperating-$large_tests" "${tool[@]}" synccheck
  run_queue "$jobs"
}

# This is last, since compiling a whole model may take minutes.
step_torch_compile() {
  [[ -z $simulation ]] && has_pytorch || return 0
  patience=${chosen_patience:-$seconds}
  add_cases pytorch_compiled "$python" "$here/peer.py" < <(grep -o '^[^ ]*/compiled' "$results/cases")
  run_queue 1
}

# Prints a line for the group, and the first of its failures. Returns whether all of it ran and passed.
summarise_group() {
  final_verdicts "$1" | awk -v group="$1" -v most_shown=3 '
    $2 == "passed" || $2 == "skipped" || $2 == "not_run" { ++count[$2]; next }
    $2 == "cut_off" { ++count["not_run"]; shown = shown "\n    " $1 " was running when the step ended"; next }
    ++failures <= most_shown { shown = shown "\n    " $0 }
    END {
      verdict = failures ? "FAILED" : count["not_run"] || NR == 0 ? "INCOMPLETE" : "passed"
      printf "%-17s %-10s %d passed, %d failed, %d skipped, %d not run%s\n", group, verdict, count["passed"], failures,
        count["skipped"], count["not_run"], shown
      exit verdict != "passed"
    }'
}

# Writes the summary and the archive, and sets `status`. It runs after each step, in case this script is killed.
pack() {
  local group
  status=$((${#finished[@]} < ${#steps[@]}))
  {
    echo "Wick $(cat "$here/version"), $mode run on ${gpu:-${simulation:-no GPU}}"
    echo "${#finished[@]} of ${#steps[@]} steps in $SECONDS s: ${finished[*]}"
    ((${#notes[@]} == 0)) || printf '%s\n' "${notes[@]}"
    for group in "${groups[@]}"; do
      summarise_group "$group" || [[ $group == pytorch* ]] || status=1
    done
    if [[ -s $results/cases ]]; then
      for group in "${groups[@]}"; do
        [[ $group != benchmarks && $group != pytorch* ]] || final_verdicts "$group" | sed "s/^/${group%_*} /"
      done | awk -v table="$results/benchmarks.md" -f "$here/lib/report.awk" "$results/cases" -
    fi
  } >"$results/summary.txt"
  tar -C "$work" -czf "$work/archive" "${results##*/}" && cp "$work/archive" "$archive"
}

# The steps that are left, in order.
run_steps() {
  local step later shares began
  for step; do
    shares=0
    for later; do shares=$((shares + ${later#*:})); done
    shift
    began=$SECONDS
    deadline=$((began + (seconds - began) * ${step#*:} / shares))
    patience=${chosen_patience:-$(((deadline - began) / 2))}
    [[ ! -e $work/stop ]] || break
    echo "==== ${step%:*}, for at most $((deadline - began)) s"
    "step_${step%:*}"
    [[ ! -e $work/stop ]] || break
    finished+=("${step%:*} ($((SECONDS - began)) s)")
    pack
  done
}

finished=()
find_libraries
describe_machine
pack
deadline=$((seconds / 3))
patience=$deadline
step_start && run_steps "${steps[@]}"
[[ ! -e $work/stop ]] || notes+=("The run was interrupted.")
pack
echo "==== Summary"
cat "$results/summary.txt"
echo "The logs and the table of benchmarks are in $archive."
exit "$status"
