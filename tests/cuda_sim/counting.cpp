#include "tests/cuda_sim/counting.h"

#include "tests/cuda_sim/machine.h"

#include <fmt/core.h>

void wick_cuda_sim_counts(wick::sim::Counts* result) {
  const auto lock = wick::sim::lock_machine();
  *result = wick::sim::counts;
}

namespace wick::sim {
namespace {

[[gnu::destructor]] void print_counts() {
  if (!only_counts()) return;
  Counts total;
  wick_cuda_sim_counts(&total);
  fmt::print(stderr, "launches={} waits={} device_mallocs={}\n", total.launches, total.waits, total.device_mallocs);
}

}  // namespace
}  // namespace wick::sim
