#pragma once

#include <wick/optim/optimizer.h>

#include <unordered_set>

namespace wick::optim {

/// Those of all groups, in order. A tied one comes once, though its group may list it twice.
inline std::vector<Tensor> distinct_parameters(const Optimizer& optimizer) {
  std::vector<Tensor> parameters;
  std::unordered_set<const void*> seen;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) {
    for (const Tensor& parameter : group.params()) {
      if (seen.insert(parameter.unsafeGetTensorImpl()).second) parameters.push_back(parameter);
    }
  }
  return parameters;
}

}  // namespace wick::optim
