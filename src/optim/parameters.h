#pragma once

#include <wick/optim/optimizer.h>

#include <unordered_set>

namespace wick::optim {

/// The parameters of all groups, in order. A tied parameter appears once, even if its group lists it twice.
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
