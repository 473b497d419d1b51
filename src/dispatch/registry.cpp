#include <wick/dispatch/operator.h>

#include "src/core/check.h"
#include "src/dispatch/builtins.h"

#include <map>
#include <mutex>

namespace wick {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string_view, const Operator*> by_name;
};

Registry& registry() {
  // Never destroyed, like the operators in it.
  static auto* const instance = new Registry;
  return *instance;
}

constinit thread_local bool loading = false;

}  // namespace

bool is_loading_builtins() { return loading; }

void load_builtins() {
  if (loading) return;
  // If this throws, the next call tries again, and so reports the same cause.
  [[maybe_unused]] static const bool loaded = [] {
    const auto register_cpu_kernels = cpu::choose_kernels();
    loading = true;
    register_primitives();
    cpu::register_backend();
    register_cpu_kernels();
    loading = false;
    return true;
  }();
}

void register_operator(const Operator& op) {
  load_builtins();
  const std::scoped_lock lock(registry().mutex);
  const Operator* listed = registry().by_name.emplace(op.name(), &op).first->second;
  check(listed == &op, "register_operator", R"(another operator is called "{0}"; add a prefix, as in "mylib::{0}")",
        op.name());
}

std::vector<const Operator*> registered_operators() {
  load_builtins();
  const std::scoped_lock lock(registry().mutex);
  std::vector<const Operator*> operators;
  operators.reserve(registry().by_name.size());
  for (const auto& entry : registry().by_name) operators.push_back(entry.second);
  return operators;
}

const Operator* find_operator(std::string_view name) {
  load_builtins();
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().by_name.find(name);
  return found == registry().by_name.end() ? nullptr : found->second;
}

}  // namespace wick
