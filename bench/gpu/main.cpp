// Times the GPU's cases with events. The bundle's `run` compares the times with those of peer.py.
//
// Usage: wick_gpu_bench [--small] [--list | --cases=NAME:NAME...]
//
// --list prints each case's name, its target and the first mode of the bundle that has it. Without either option, all
// the cases run. They are reported in GoogleTest's words, so that one script can follow tests and benchmarks. After a
// case's name come its microseconds, the bytes that limit it, and its peak memory in bytes.

#include <wick/wick.h>

#include "bench/gpu/cases.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <sstream>

namespace bench::gpu {
namespace {

constexpr const char* kUsage = "usage: wick_gpu_bench [--small] [--list | --cases=NAME:NAME...]";

/// The milliseconds that `calls` calls take, from the GPU's point of view, so time that it spends waiting counts too.
double time_calls(const Work& work, int64_t calls) {
  wick::cuda::Event start(/*enable_timing=*/true);
  wick::cuda::Event end(/*enable_timing=*/true);
  start.record();
  for (int64_t call = 0; call < calls; ++call) work.call();
  end.record();
  return start.elapsed_time(end);
}

/// The median of five rounds of about 50 ms.
double microseconds_per_call(const Work& work) {
  // A compiled function traces, compiles and records its CUDA graphs in its first calls.
  time_calls(work, 5);
  // A round's length is set by the host's clock, since the simulation's events leave out the host's time.
  const auto began = std::chrono::steady_clock::now();
  time_calls(work, 2);
  const std::chrono::duration<double, std::milli> two_calls = std::chrono::steady_clock::now() - began;
  const auto calls = static_cast<int64_t>(std::clamp(50 / (two_calls.count() / 2), 2.0, 2000.0));
  std::array<double, 5> rounds{};
  for (double& round : rounds) round = 1000 * time_calls(work, calls) / static_cast<double>(calls);
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

/// Returns the figures for the case's report.
std::string measure(const Case& timed, bool is_small) {
  wick::cuda::empty_cache();
  wick::cuda::reset_peak_memory_stats();
  const Work work = timed.prepare();
  const double microseconds = is_small ? 1000 * time_calls(work, 3) / 3 : microseconds_per_call(work);
  const size_t peak = wick::cuda::max_memory_allocated();
  const auto not_finite = work.call().isfinite().logical_not().sum().item<int64_t>();
  WICK_CHECK(not_finite == 0, not_finite, " elements of the result are not finite");
  if (timed.target == Target::WholeStep) {
    // If a step misses its target, this says where the time went.
    wick::profiler::Profile profile;
    work.call();
    std::cout << profile.table() << '\n';
  }
  return wick::str(std::fixed, microseconds, ' ', work.bytes, ' ', peak);
}

bool report(const Case& timed, bool is_small) {
  std::cout << "[ RUN      ] " << timed.name << '\n';
  try {
    const std::string figures = measure(timed, is_small);
    std::cout << "[       OK ] " << timed.name << ' ' << figures << '\n';
    return true;
  } catch (const std::exception& error) {
    std::cout << error.what() << "\n[  FAILED  ] " << timed.name << '\n';
    return false;
  }
}

void list(const std::vector<Case>& cases) {
  constexpr std::array kTargets{"none", "bandwidth", "product", "whole_step", "launch_bound"};
  for (const Case& each : cases) {
    std::cout << each.name << ' ' << kTargets.at(static_cast<size_t>(each.target))
              << (each.is_quick ? " quick\n" : " full\n");
  }
}

std::vector<Case> choose(const std::vector<Case>& cases, const std::string& names) {
  std::vector<Case> chosen;
  std::istringstream rest(names);
  for (std::string name; std::getline(rest, name, ':');) {
    const auto found = std::ranges::find(cases, name, &Case::name);
    WICK_CHECK(found != cases.end(), "there is no case ", name, "; --list names them");
    chosen.push_back(*found);
  }
  return chosen;
}

bool run(std::vector<std::string> arguments) {
  const bool is_small = std::erase(arguments, "--small") > 0;
  std::vector<Case> cases = all_cases(is_small);
  if (arguments == std::vector<std::string>{"--list"}) {
    list(cases);
    return true;
  }
  if (!arguments.empty()) {
    constexpr std::string_view kOption = "--cases=";
    WICK_CHECK(arguments.size() == 1 && arguments[0].starts_with(kOption), kUsage);
    cases = choose(cases, arguments[0].substr(kOption.size()));
  }
  wick::cuda::synchronize();
  bool all_ran = true;
  for (const Case& each : cases) all_ran = report(each, is_small) && all_ran;
  return all_ran;
}

}  // namespace
}  // namespace bench::gpu

int main(int argc, char** argv) {
  // A crash must not take the last lines with it.
  std::cout << std::unitbuf;
  try {
    return bench::gpu::run({argv + 1, argv + argc}) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "wick_gpu_bench: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
