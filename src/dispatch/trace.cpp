#include <wick/core/trace.h>

#include <wick/dispatch/backend.h>

#include "src/core/modes.h"
#include "src/dispatch/modes.h"
#include "src/dispatch/redispatch.h"

#include <cstdlib>
#include <iostream>

namespace wick {
namespace {

constinit thread_local std::ostream* guarded_stream = nullptr;
constinit thread_local std::string* algorithm_of_call = nullptr;

std::ostream* trace_stream() {
  static const bool everywhere = [] {
    const char* setting = std::getenv("WICK_TRACE");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
  }();
  if (guarded_stream != nullptr) return guarded_stream;
  return everywhere ? &std::cerr : nullptr;
}

void print_call(std::ostream& line, const detail::Call& call, ArrayRef<IValue> arguments) {
  line << "[wick] " << called_name(call.op, call.form) << '(';
  for (size_t i = 0; i < arguments.size(); ++i) {
    line << (i == 0 ? "" : ", ") << call.op.schema().arguments()[i] << ": " << arguments[i];
  }
  line << ')';
}

std::string kernel_of(const detail::Call& call) {
  if (!call.op.needs_kernel()) return call.op.has(Tags::View) ? "none (view)" : "none";
  const DeviceType device = kernel_device(call);
  return call.op.has_kernel(device) ? backend_for(device).kernel_set() : "boxed fallback";
}

}  // namespace

void trace_call(const detail::Call& call, ArrayRef<IValue> arguments) {
  std::ostream* stream = trace_stream();
  if (stream == nullptr) {
    set_active(modes::kTrace, false);
    return detail::Redispatch::execute(call, arguments);
  }
  std::ostringstream line;
  print_call(line, call, arguments);
  std::string algorithm;
  std::string* const outer = std::exchange(algorithm_of_call, &algorithm);
  try {
    detail::Redispatch::execute(call, arguments);
  } catch (...) {
    algorithm_of_call = outer;
    *stream << line.str() + " threw\n";
    throw;
  }
  algorithm_of_call = outer;
  for (size_t i = 0; i < call.outputs.size(); ++i) line << (i == 0 ? " -> " : ", ") << IValue(call.outputs[i]);
  line << " | autograd: " << (call.recorded ? "recorded" : "skipped") << " | device: " << *call.device
       << " | kernel: " << kernel_of(call) << (algorithm.empty() ? "" : " | algorithm: ") << algorithm << '\n';
  // One write, so that the lines of different threads do not mix.
  *stream << line.str();
}

bool is_tracing() { return is_active(modes::kTracedKernel) || (is_active(modes::kTrace) && trace_stream() != nullptr); }

void trace_algorithm(std::string_view algorithm) {
  if (is_active(modes::kTracedKernel) && algorithm_of_call != nullptr) *algorithm_of_call = algorithm;
}

TraceGuard::TraceGuard() : TraceGuard(std::cerr) {}

TraceGuard::TraceGuard(std::ostream& out) : previous_(std::exchange(guarded_stream, &out)) {
  set_active(modes::kTrace, true);
}

TraceGuard::~TraceGuard() { guarded_stream = previous_; }

}  // namespace wick
