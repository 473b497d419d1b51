# shellcheck shell=bash
# Runs groups of tests or benchmarks, so that no failure, crash or hang hides the ones after it.
#
# A group has a command and a list of names. The command's last word takes some of the names, joined by colons, and it
# reports on each in GoogleTest's words. The names are cut into batches, and workers take those from a queue, each batch
# in a process of its own.
#
# The caller sets these:
#   results    a folder that gets GROUP.log and GROUP.verdicts, whose lines are NAME VERDICT [DETAIL...]
#   work       a folder for everything else. Once it has a file `stop`, every worker ends
#   deadline   the value of SECONDS at which they end anyway
#   patience   the seconds of silence after which a process counts as hung
# shellcheck disable=SC2154

# One log is cut to its first and last half of this, so that the archive stays small whatever a program prints.
max_log_bytes=400000
groups=()
queue=()

# add_group GROUP BATCH_SIZE COMMAND... <NAMES
add_group() {
  local group=$1 size=$2 names first
  groups+=("$group")
  mkdir "$work/$group"
  printf '%s\0' "${@:3}" >"$work/$group/command"
  mapfile -t names
  : >"$results/$group.verdicts"
  for ((first = 0; first < ${#names[@]}; first += size)); do
    printf '%s\n' "${names[@]:first:size}" >"$work/$group/$((first / size))"
    printf '%s not_run\n' "${names[@]:first:size}" >>"$results/$group.verdicts"
    queue+=("$((first / size)) $group")
  done
}

# In a worker, $$ is the main script, which may have been killed.
is_over() {
  [[ -e $work/stop ]] || ((SECONDS >= deadline)) || ! kill -0 $$ 2>/dev/null
}

# supervise LOG COMMAND...: ends the command at the deadline, or once it has printed nothing for `patience` seconds.
# Sets `ending` to cut_off or hung in those cases, and otherwise to `exited STATUS`.
supervise() {
  local log=$1 process size=0 last_size=0 last_output=$SECONDS
  : >"$log"
  # `timeout` passes a signal on to the command's children too, and still ends them if this worker is killed.
  timeout --kill-after=2 $((deadline > SECONDS ? deadline - SECONDS + 2 : 1)) "${@:2}" </dev/null >>"$log" 2>&1 &
  process=$!
  ending=
  while [[ -z $ending ]] && kill -0 "$process" 2>/dev/null; do
    sleep 0.2
    size=$(stat --format=%s "$log") || continue
    ((size == last_size)) || last_size=$size last_output=$SECONDS
    ((SECONDS - last_output <= patience)) || ending=hung
    ! is_over || ending=cut_off
  done
  [[ -z $ending ]] || kill "$process"
  wait "$process"
  ending=${ending:-exited $?}
} 2>/dev/null

# verdicts_in LOG: a verdict for each test that began. A process that ended badly between tests gets one of its own.
verdicts_in() {
  awk -v ending="$ending" '
    match($0, /\[ RUN      \] /) { split(substr($0, RSTART + RLENGTH), words); name = latest = words[1]; next }
    name == "" { next }
    match($0, /\[       OK \] /) { print name, "passed" substr($0, RSTART + RLENGTH + length(name)); name = "" }
    /\[  SKIPPED \] / { print name, "skipped"; name = "" }
    /\[  FAILED  \] / { print name, "failed"; name = ""; has_failed = 1 }
    END {
      if (name != "") print name, (ending ~ /^exited/ ? "crashed, " ending : ending)
      else if (!has_failed && ending != "exited 0" && ending != "cut_off")
        print (latest == "" ? "(start)" : "(after:" latest ")"), "failed,", ending
    }' "$1"
}

# run_batch GROUP BATCH
run_batch() {
  local group=$1 batch=$work/$1/$2 command ending
  mapfile -d '' command <"$work/$group/command"
  while [[ -s $batch ]] && ! is_over; do
    supervise "$batch.log" "${command[@]:0:${#command[@]}-1}" "${command[-1]}$(paste -sd: "$batch")"
    verdicts_in "$batch.log" >"$batch.verdicts"
    cat "$batch.verdicts" >>"$results/$group.verdicts"
    if (($(stat --format=%s "$batch.log") > max_log_bytes)); then
      { head -c $((max_log_bytes / 2)) && printf '\n...\n' && tail -c $((max_log_bytes / 2)); } <"$batch.log" >"$batch.cut"
      mv "$batch.cut" "$batch.log"
    fi
    echo "==== $ending" >>"$batch.log"
    flock "$work" cat "$batch.log" >>"$results/$group.log"
    grep -qv '^(' "$batch.verdicts" || break
    # A CUDA error can be sticky, and fail every later test of its process. So only the first failure stands, and the
    # others get a new process, with the tests that never began.
    awk 'NR == FNR { if ($2 != "failed" || !failures++) done[$1]; next } !($1 in done)' "$batch.verdicts" "$batch" >"$batch.rest"
    mv "$batch.rest" "$batch"
  done
}

# work_through BATCH_AND_GROUP...
work_through() {
  # Only the main script acts on a signal, so that a worker can still record where it was.
  trap : INT TERM HUP
  local entry batch group
  for entry; do
    read -r batch group <<<"$entry"
    ! is_over || return 0
    if mkdir "$work/$group/$batch.taken" 2>/dev/null; then run_batch "$group" "$batch"; fi
  done
}

# run_queue WORKERS: empties the queue, until SECONDS reaches `deadline`. The groups take turns, so that none is left
# out if time runs short.
run_queue() {
  local worker workers=()
  ((${#queue[@]} > 0)) || return 0
  mapfile -t queue < <(printf '%s\n' "${queue[@]}" | sort --stable -n -k1,1)
  for ((worker = 0; worker < $1; ++worker)); do
    work_through "${queue[@]}" &
    workers+=($!)
  done
  for worker in "${workers[@]}"; do
    # A trapped signal ends the wait early.
    while kill -0 "$worker" 2>/dev/null; do wait "$worker"; done
  done
  queue=()
}

# final_verdicts GROUP: the last verdict on each name.
final_verdicts() {
  awk '!($1 in last) { order[++count] = $1 } { last[$1] = $0 } END { for (i = 1; i <= count; ++i) print last[order[i]] }' \
    "$results/$1.verdicts"
}
