#pragma once

#include "src/compile/guards.h"
#include "src/compile/plan.h"

namespace wick::compiler {

/// What a compiled function does with the calls that pass some guards.
struct Entry {
  Entry(Guards conditions, std::shared_ptr<void> function, const Request& request)
      : guards(std::move(conditions)),
        callable(std::move(function)),
        invoke(request.invoke),
        argument_facts(request.arguments.facts) {}

  /// Calls the function itself.
  std::vector<Tensor> run_eagerly(std::vector<Tensor> inputs) const {
    return invoke(callable.get(), {std::move(inputs), argument_facts}).tensors;
  }

  Guards guards;
  std::shared_ptr<void> callable;
  detail::Invoke invoke;
  std::vector<int64_t> argument_facts;
  std::vector<int64_t> result_facts;

  /// Null if the calls run eagerly.
  std::shared_ptr<Plan> plan;
  std::string refusal;
  /// Whether the next call is traced again, since a first call often does things that later ones do not.
  bool deserves_retry = false;
};

}  // namespace wick::compiler
