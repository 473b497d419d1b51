#pragma once

#include <cudnn.h>
#include <wick/core/scalar_type.h>

#include "tests/cuda_sim/queues.h"

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

// The real cuDNN checks every descriptor and builds every plan, for the H100 that h100.json describes. The linker
// routes its calls through here, because a descriptor does not give back all that it was told.

namespace wick::sim {

/// The attributes that a descriptor was given.
struct Record {
  template <class T>
  std::vector<T> list(cudnnBackendAttributeName_t name) const {
    const std::vector<char>& raw = values.at(name);
    std::vector<T> result(raw.size() / sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a handle
    std::ranges::copy(raw, reinterpret_cast<char*>(result.data()));
    return result;
  }
  template <class T>
  T one(cudnnBackendAttributeName_t name) const {
    return list<T>(name).at(0);
  }
  const Record& child(cudnnBackendAttributeName_t name) const { return *children.at(name).at(0); }

  cudnnBackendDescriptorType_t type;
  /// It may have been destroyed since.
  cudnnBackendDescriptor_t descriptor;
  std::map<cudnnBackendAttributeName_t, std::vector<char>> values{};
  std::map<cudnnBackendAttributeName_t, std::vector<std::shared_ptr<const Record>>> children{};
};

/// An engine configuration's record also has its graph, under CUDNN_ATTR_ENGINE_OPERATION_GRAPH, and its engine's
/// CUDNN_ATTR_ENGINE_NUMERICAL_NOTE. A plan's has CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE.
const Record& record_of(cudnnBackendDescriptor_t descriptor);

ScalarType dtype_of(cudnnDataType_t type);

/// Where an execution's variant pack says that a tensor is. Faults if that is not aligned as the tensor promised.
const void* address_of(const Record& tensor, const Record& pointers);

/// Wraps the work of a plan, so that it faults if it runs after the plan has been destroyed.
Work needing_plan(cudnnBackendDescriptor_t plan, Work work);

}  // namespace wick::sim
