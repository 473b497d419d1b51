# Compares Wick's times with PyTorch's and with the targets. It writes every case to the Markdown file that `table`
# names, and prints the training steps and a count of the rest.
#
# Usage: awk -v table=FILE -f report.awk CASES TIMES
#
# CASES is what `wick_gpu_bench --list` prints. A line of TIMES is: benchmarks or pytorch, a case's name, its verdict,
# and if that is "passed" the figures that it reported.

BEGIN {
  # Wick's speed over PyTorch's in eager mode with TF32 matched, or for the last over that of a copy.
  goal["whole_step"] = 1.1
  goal["launch_bound"] = 2
  goal["product"] = 1
  goal["bandwidth"] = 0.85
  yardstick = "copy/float32"
}

NR == FNR {
  names[++count] = $1
  target[$1] = $2
  next
}

$3 == "passed" && $4 > 0 {
  time[$1, $2] = $4
  bytes[$1, $2] = $5
  peak[$1, $2] = $6
}

function duration(us) {
  return us == "" ? "" : us < 1000 ? sprintf("%.1f us", us) : sprintf("%.2f ms", us / 1000)
}

function speedup(ours, theirs) {
  return ours == "" || theirs == "" ? "" : sprintf("%.2f", theirs / ours)
}

function beside(ours, theirs) {
  return speedup(ours, theirs) == "" ? duration(theirs) : duration(theirs) " (" speedup(ours, theirs) "x)"
}

function mebibytes(size) {
  return size == "" ? "-" : sprintf("%.0f", size / 1048576)
}

# In bytes for each microsecond, or 0.
function bandwidth(name) {
  return time["benchmarks", name] == "" ? 0 : bytes["benchmarks", name] / time["benchmarks", name]
}

function or_dash(text) {
  return text == "" ? "-" : text
}

END {
  print "In parentheses is PyTorch's time over Wick's. The targets are for eager PyTorch with TF32 matched.\n" >table
  print "| case | Wick | PyTorch, TF32 matched | PyTorch, its defaults | torch.compile | share of copy bandwidth" \
        " | peak MiB, Wick and PyTorch | target |" >table
  print "| --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |" >table
  layout = "%-34s %10s %19s %19s %19s  %s\n"
  printf layout, "", "Wick", "PyTorch, matched", "PyTorch, defaults", "torch.compile", "target"

  for (i = 1; i <= count; ++i) {
    name = names[i]
    kind = target[name]
    is_compiled = split(name, parts, "/") == 3
    eager = parts[1] "/" parts[2]
    # TF32 has no part in 16 bits.
    own = parts[2] ~ /^(float|tf)32$/ ? parts[1] "/defaults" : eager

    ours = time["benchmarks", name]
    matched = beside(ours, time["pytorch", eager])
    defaults = beside(ours, time["pytorch", own])
    compiled = is_compiled ? beside(ours, time["pytorch", eager "/compiled"]) : ""
    share = bandwidth(name) && bandwidth(yardstick) ? sprintf("%.2f", bandwidth(name) / bandwidth(yardstick)) : ""

    verdict = ""
    if (kind in goal) {
      reached = kind == "bandwidth" ? share : speedup(ours, time["pytorch", eager])
      outcome = reached == "" ? "not measured" : reached + 0 >= goal[kind] ? "met" : "missed"
      ++outcomes[kind, outcome]
      verdict = goal[kind] (kind == "bandwidth" ? " of a copy: " : "x: ") outcome
    }

    if (share != "") share = sprintf("%s (%.0f GB/s)", share, bandwidth(name) / 1000)
    printf("| %s | %s | %s | %s | %s | %s | %s, %s | %s |\n", name, duration(ours), matched, defaults, compiled, share,
           mebibytes(peak["benchmarks", name]), mebibytes(peak["pytorch", eager]), verdict) >table
    if (kind == "whole_step" || kind == "launch_bound")
      printf layout, name, or_dash(duration(ours)), or_dash(matched), or_dash(defaults), or_dash(compiled), verdict
  }

  tally("bandwidth", "memory-bound operators at " goal["bandwidth"] " of a copy's bandwidth")
  tally("product", "products and convolutions at PyTorch's speed")
}

function tally(kind, title) {
  printf "%s: %d met, %d missed, %d not measured\n", title, outcomes[kind, "met"], outcomes[kind, "missed"],
         outcomes[kind, "not measured"]
}
