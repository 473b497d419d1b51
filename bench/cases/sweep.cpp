#include "bench/cases/sweep.h"

#include <malloc.h>

#include <fstream>

#ifdef WICK_VERSION_MAJOR
#include <wick/cpu.h>
#endif

namespace bench {
namespace {

Tensor make_operand(const Operand& operand) {
  const Tensor values = torch::isFloatingType(operand.dtype) ? torch::rand(operand.sizes).clamp_min_(0.01)
                                                             : torch::randint(operand.below, operand.sizes);
  return values.to(operand.dtype).contiguous(operand.format);
}

/// The bytes in a line of /proc/self/status.
double process_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kilobytes;
  }
  return 1024 * kilobytes;
}

/// By how many bytes a call raises the resident memory at its peak, when no freed memory is at hand.
double memory_taken_by(const std::function<void()>& work) {
#ifdef WICK_VERSION_MAJOR
  wick::cpu::empty_cache();
#endif
  malloc_trim(0);
  // Linux takes this as a request to reset the peak.
  std::ofstream("/proc/self/clear_refs") << 5;
  const double before = process_bytes("VmRSS:");
  work();
  return process_bytes("VmHWM:") - before;
}

void time_call(State& state, const std::vector<Operand>& operands, Call call, bool with_gradients) {
  std::vector<Tensor> tensors;
  std::vector<Tensor> trained;
  for (const Operand& operand : operands) {
    const Tensor& tensor = tensors.emplace_back(make_operand(operand));
    if (with_gradients && tensor.is_floating_point()) trained.push_back(tensor.set_requires_grad(true));
  }
  const Tensor grad = with_gradients ? torch::rand_like(call(tensors)) : Tensor();
  const auto work = [&] { return with_gradients ? gradients(call(tensors), trained, grad)[0] : call(tensors); };
  measure(state, work);
  state.counters["call_memory"] = memory_taken_by(work);
}

}  // namespace

void sweep(const std::string& name, const std::vector<Operand>& operands, Call call) {
  add_case("sweep/" + name, [=](State& state) { time_call(state, operands, call, false); });
}

void sweep_with_gradients(const std::string& name, const std::vector<Operand>& operands, Call call) {
  sweep(name, operands, call);
  add_case("sweep/" + name + "_grad", [=](State& state) { time_call(state, operands, call, true); });
}

}  // namespace bench
