#include <wick/dlpack.h>

#include <dlpack/dlpack.h>
#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/core/dtype_info.h"

namespace wick {
namespace {

/// The code that DLPack 0.8 added for bools.
constexpr uint8_t kDlpackBool = 6;

DLDataType dlpack_type_of(ScalarType dtype) {
  uint8_t code = isSignedType(dtype) ? kDLInt : kDLUInt;
  if (dtype == kBool) code = kDlpackBool;
  if (isFloatingType(dtype)) code = dtype == kBFloat16 ? kDLBfloat : kDLFloat;
  if (isComplexType(dtype)) code = kDLComplex;
  return {code, static_cast<uint8_t>(8 * elementSize(dtype)), 1};
}

ScalarType dtype_from_dlpack(DLDataType type) {
  for (const DtypeInfo& info : kDtypeInfos) {
    const DLDataType own = dlpack_type_of(info.dtype);
    if (own.code == type.code && own.bits == type.bits && type.lanes == 1) return info.dtype;
  }
  fail("fromDLPack", "no dtype has the code {} with {} bits and {} lanes; convert it first", type.code, type.bits,
       type.lanes);
}

struct SharedTensor {
  /// An alias that nobody else can resize.
  Tensor tensor;
  DLManagedTensor managed{};
};

}  // namespace

DLManagedTensor* toDLPack(const Tensor& tensor) {
  check(tensor.is_cpu() || tensor.is_cuda(), "toDLPack", "the tensor is on {}; move it to the CPU or a GPU",
        tensor.device());
  auto shared = std::make_unique<SharedTensor>(SharedTensor{tensor.detach()});
  const Tensor& own = shared->tensor;
  shared->managed = {{own.data_ptr(),
                      {own.is_cpu() ? kDLCPU : kDLCUDA, std::max<int>(own.get_device(), 0)},
                      static_cast<int>(own.dim()),
                      dlpack_type_of(own.scalar_type()),
                      const_cast<int64_t*>(own.sizes().data()),
                      const_cast<int64_t*>(own.strides().data()),
                      0},
                     shared.get(),
                     [](DLManagedTensor* self) { delete static_cast<SharedTensor*>(self->manager_ctx); }};
  return &shared.release()->managed;
}

Tensor fromDLPack(DLManagedTensor* source) {
  check(source != nullptr && source->dl_tensor.ndim >= 0, "fromDLPack", "there is no tensor; pass one");
  const DLTensor& given = source->dl_tensor;
  const DLDeviceType place = given.device.device_type;
  check(place == kDLCPU || place == kDLCUDAHost || place == kDLCUDA, "fromDLPack",
        "the device type is {}; move the tensor to the CPU or CUDA", static_cast<int>(place));
  const ScalarType dtype = dtype_from_dlpack(given.dtype);
  return in_name_of("fromDLPack", [&] {
    const IntArrayRef sizes(given.shape, given.ndim);
    const Dims strides = given.strides == nullptr ? TensorSpec::dense(sizes, dtype).strides
                                                  : Dims(IntArrayRef(given.strides, given.ndim));
    const auto is_owned = std::make_shared<bool>(false);
    const auto release = [source, is_owned](void* /*data*/) {
      if (*is_owned && source->deleter != nullptr) source->deleter(source);
    };
    Tensor tensor = from_blob(
        static_cast<char*>(given.data) + given.byte_offset, sizes, strides, release,
        TensorOptions(dtype).device(place == kDLCUDA ? Device(kCUDA, static_cast<DeviceIndex>(given.device.device_id))
                                                     : Device(kCPU)));
    *is_owned = true;
    return tensor;
  });
}

}  // namespace wick
