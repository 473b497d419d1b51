#pragma once

#include <cudnn.h>
#include <wick/core/array_ref.h>

#include <memory>
#include <vector>

namespace wick::gpu {

/// Throws, with cuDNN's own explanation, unless the call that was made in order to do `task` succeeded.
void require_success(cudnnStatus_t status, const char* task);

/// One object of cuDNN's graph API. It is given its attributes and then finalised.
class Descriptor {
 public:
  explicit Descriptor(cudnnBackendDescriptorType_t type);

  cudnnBackendDescriptor_t get() const { return raw_.get(); }

  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, ArrayRef<T> values) {
    require_success(cudnnBackendSetAttribute(get(), name, type, static_cast<int64_t>(values.size()),
                                             static_cast<const void*>(values.data())),
                    "describe an operation");
    return *this;
  }
  template <class T>
  Descriptor& set_one(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, T value) {
    return set<T>(name, type, value);
  }
  Descriptor& set(cudnnBackendAttributeName_t name, IntArrayRef values) { return set(name, CUDNN_TYPE_INT64, values); }
  Descriptor& set(cudnnBackendAttributeName_t name, const Descriptor& other) {
    return set_one(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.get());
  }

  void finalise() const { require_success(cudnnBackendFinalize(get()), "describe an operation"); }
  /// For what cuDNN may well not support.
  bool try_to_finalise() const { return cudnnBackendFinalize(get()) == CUDNN_STATUS_SUCCESS; }

  /// Fills `values` from the front, and returns how many the attribute has.
  template <class T>
  int64_t read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, T* values, int64_t room) const {
    int64_t count = 0;
    require_success(cudnnBackendGetAttribute(get(), name, type, room, &count, static_cast<void*>(values)),
                    "describe an engine");
    return count;
  }
  int64_t read_integer(cudnnBackendAttributeName_t name) const;
  /// The descriptors, of `type`, that an attribute lists.
  std::vector<Descriptor> read_descriptors(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                                           int64_t room) const;

 private:
  struct Destroy {
    void operator()(cudnnBackendDescriptor_t raw) const { cudnnBackendDestroyDescriptor(raw); }
  };

  std::unique_ptr<void, Destroy> raw_;
};

}  // namespace wick::gpu
