#include "kernels/cuda/cudnn/descriptor.h"

#include "src/core/check.h"

#include <algorithm>

namespace wick::gpu {

void require_success(cudnnStatus_t status, const char* task) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> reason{};
  cudnnGetLastErrorString(reason.data(), reason.size());
  reject("cuDNN could not {}: {} ({}); check that the GPU has free memory and that all of cuDNN 9 is installed", task,
         cudnnGetErrorString(status), reason.data());
}

Descriptor::Descriptor(cudnnBackendDescriptorType_t type) {
  cudnnBackendDescriptor_t raw = nullptr;
  require_success(cudnnBackendCreateDescriptor(type, &raw), "create a descriptor");
  raw_.reset(raw);
}

int64_t Descriptor::read_integer(cudnnBackendAttributeName_t name) const {
  int64_t value = 0;
  read(name, CUDNN_TYPE_INT64, &value, 1);
  return value;
}

std::vector<Descriptor> Descriptor::read_descriptors(cudnnBackendAttributeName_t name,
                                                     cudnnBackendDescriptorType_t type, int64_t room) const {
  std::vector<Descriptor> descriptors;
  std::vector<cudnnBackendDescriptor_t> raws(room);
  descriptors.reserve(room);
  for (cudnnBackendDescriptor_t& raw : raws) raw = descriptors.emplace_back(type).get();
  const int64_t count = room == 0 ? 0 : read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, raws.data(), room);
  descriptors.erase(descriptors.begin() + std::min(count, room), descriptors.end());
  return descriptors;
}

}  // namespace wick::gpu
