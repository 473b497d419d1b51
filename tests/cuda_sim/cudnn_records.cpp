#include "tests/cuda_sim/cudnn_records.h"

#include "tests/cuda_sim/counting.h"
#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/machine.h"

#include <h100_profile.h>
#include <sanitizer/lsan_interface.h>

#include <array>
#include <span>

// They are null in a program without LeakSanitizer.
#pragma weak __lsan_disable
#pragma weak __lsan_enable

extern "C" {
decltype(cudnnBackendCreateDescriptor) __real_cudnnBackendCreateDescriptor, __wrap_cudnnBackendCreateDescriptor;
decltype(cudnnBackendDestroyDescriptor) __real_cudnnBackendDestroyDescriptor, __wrap_cudnnBackendDestroyDescriptor;
decltype(cudnnBackendSetAttribute) __real_cudnnBackendSetAttribute, __wrap_cudnnBackendSetAttribute;
decltype(cudnnBackendGetAttribute) __real_cudnnBackendGetAttribute, __wrap_cudnnBackendGetAttribute;
decltype(cudnnBackendFinalize) __real_cudnnBackendFinalize, __wrap_cudnnBackendFinalize;
}

namespace wick::sim {
namespace {

std::map<cudnnBackendDescriptor_t, std::shared_ptr<Record>>& records() {
  static auto* const all = new std::map<cudnnBackendDescriptor_t, std::shared_ptr<Record>>;
  return *all;
}

/// While it lists engines and builds plans with no GPU, cuDNN leaks the cuBLASLt handles that it fails to start.
template <class Call>
cudnnStatus_t ignoring_leaks(const Call& call) {
  if (__lsan_disable != nullptr) __lsan_disable();
  const cudnnStatus_t status = call();
  if (__lsan_enable != nullptr) __lsan_enable();
  return status;
}

void expect_success(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) fault("cuDNN {} answered {}", cudnnGetVersion(), cudnnGetErrorString(status));
}

/// What stands in for a handle, which would need a GPU.
cudnnBackendDescriptor_t device_profile() {
  static auto* const profile = [] {
    // cuDNN takes only a profile that names its own version.
    const std::string json = fmt::format(R"({{"cudnnVersion": {}, {})", cudnnGetVersion(), kH100Profile + 1);
    cudnnBackendDescriptor_t descriptor = nullptr;
    expect_success(__real_cudnnBackendCreateDescriptor(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &descriptor));
    expect_success(__real_cudnnBackendSetAttribute(descriptor, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                                   CUDNN_TYPE_CHAR, static_cast<int64_t>(json.size() + 1),
                                                   json.c_str()));
    expect_success(__real_cudnnBackendFinalize(descriptor));
    return descriptor;
  }();
  return profile;
}

void give_profile(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name) {
  auto* const profile = device_profile();
  expect_success(__real_cudnnBackendSetAttribute(descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                                                 static_cast<const void*>(&profile)));
}

void keep(Record& record, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t count,
          const void* values) {
  const bool is_wide =
      type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_DOUBLE || type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_HANDLE;
  const auto* bytes = static_cast<const char*>(values);
  record.values[name].assign(bytes, bytes + (count * (is_wide ? 8 : type == CUDNN_TYPE_BOOLEAN ? 1 : 4)));
}

void keep_notes(Record& record, cudnnBackendDescriptor_t configuration) {
  cudnnBackendDescriptor_t engine = nullptr;
  std::array<cudnnBackendNumericalNote_t, CUDNN_NUMERICAL_NOTE_TYPE_COUNT> notes{};
  int64_t count = 0;
  expect_success(__real_cudnnBackendCreateDescriptor(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine));
  expect_success(__real_cudnnBackendGetAttribute(configuration, CUDNN_ATTR_ENGINECFG_ENGINE,
                                                 CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count,
                                                 static_cast<void*>(&engine)));
  expect_success(__real_cudnnBackendGetAttribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                                 notes.size(), &count, notes.data()));
  keep(record, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, count, notes.data());
  __real_cudnnBackendDestroyDescriptor(engine);
}

/// Whether a plan is for a fusion whose kernel is not in the plan's kernel cache.
bool needs_compiling(const Record& plan) {
  const Record& configuration = plan.child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  if (configuration.child(CUDNN_ATTR_ENGINE_OPERATION_GRAPH).children.at(CUDNN_ATTR_OPERATIONGRAPH_OPS).size() == 1)
    return false;
  if (!plan.children.contains(CUDNN_ATTR_EXECUTION_PLAN_KERNEL_CACHE)) return true;
  cudnnBackendDescriptor_t wanted = configuration.descriptor;
  int64_t found = 0;
  expect_success(__real_cudnnBackendGetAttribute(
      plan.child(CUDNN_ATTR_EXECUTION_PLAN_KERNEL_CACHE).descriptor, CUDNN_ATTR_KERNEL_CACHE_IS_ENGINECFG_KERNEL_CACHED,
      CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &found, static_cast<void*>(&wanted)));
  return found == 0;
}

}  // namespace

const Record& record_of(cudnnBackendDescriptor_t descriptor) { return *records().at(descriptor); }

ScalarType dtype_of(cudnnDataType_t type) {
  const std::map<cudnnDataType_t, ScalarType> known{{CUDNN_DATA_HALF, kHalf},   {CUDNN_DATA_BFLOAT16, kBFloat16},
                                                    {CUDNN_DATA_FLOAT, kFloat}, {CUDNN_DATA_DOUBLE, kDouble},
                                                    {CUDNN_DATA_INT32, kInt},   {CUDNN_DATA_INT64, kLong},
                                                    {CUDNN_DATA_BOOLEAN, kBool}};
  if (!known.contains(type)) fault("cuDNN's data type {} is not simulated", static_cast<int>(type));
  return known.at(type);
}

const void* address_of(const Record& tensor, const Record& pointers) {
  const auto ids = pointers.list<int64_t>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto position = std::ranges::find(ids, tensor.one<int64_t>(CUDNN_ATTR_TENSOR_UNIQUE_ID)) - ids.begin();
  const void* address = pointers.list<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(position);
  const auto alignment = tensor.one<int64_t>(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT);
  if (reinterpret_cast<uintptr_t>(address) % alignment != 0) fault("cuDNN was promised an alignment of {}", alignment);
  return address;
}

Work needing_plan(cudnnBackendDescriptor_t plan, Work work) {
  return [record = std::weak_ptr(records().at(plan)), work = std::move(work)] {
    if (record.expired()) fault("a cuDNN plan was destroyed before a graph or queued work ran it");
    work();
  };
}

}  // namespace wick::sim

using namespace wick::sim;

cudnnStatus_t __wrap_cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                                  cudnnBackendDescriptor_t* descriptor) {
  const auto lock = lock_machine();
  const cudnnStatus_t status = __real_cudnnBackendCreateDescriptor(type, descriptor);
  if (status == CUDNN_STATUS_SUCCESS) records()[*descriptor] = std::make_shared<Record>(Record{type, *descriptor});
  return status;
}

cudnnStatus_t __wrap_cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  const auto lock = lock_machine();
  records().erase(descriptor);
  return __real_cudnnBackendDestroyDescriptor(descriptor);
}

cudnnStatus_t __wrap_cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                              cudnnBackendAttributeType_t type, int64_t count, const void* values) {
  const auto lock = lock_machine();
  Record& record = *records().at(descriptor);
  if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    for (auto* const child : std::span(static_cast<const cudnnBackendDescriptor_t*>(values), count)) {
      if (name == CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG) keep_notes(*records().at(child), child);
      record.children[name].push_back(records().at(child));
    }
  } else {
    keep(record, name, type, count, values);
  }
  if (type == CUDNN_TYPE_HANDLE) return CUDNN_STATUS_SUCCESS;
  return __real_cudnnBackendSetAttribute(descriptor, name, type, count, values);
}

cudnnStatus_t __wrap_cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                              cudnnBackendAttributeType_t type, int64_t room, int64_t* count,
                                              void* values) {
  const auto lock = lock_machine();
  for (int64_t i = 0; name == CUDNN_ATTR_ENGINEHEUR_RESULTS && i < room; ++i) {
    records().at(static_cast<cudnnBackendDescriptor_t*>(values)[i])->children[CUDNN_ATTR_ENGINE_OPERATION_GRAPH] =
        record_of(descriptor).children.at(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
  }
  return ignoring_leaks([&] { return __real_cudnnBackendGetAttribute(descriptor, name, type, room, count, values); });
}

cudnnStatus_t __wrap_cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  const auto lock = lock_machine();
  Record& record = *records().at(descriptor);
  const bool is_plan = record.type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
  if (is_plan) give_profile(descriptor, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
  if (record.type == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR) give_profile(descriptor, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
  const bool compiles = is_plan && needs_compiling(record);
  const cudnnStatus_t status = ignoring_leaks([&] { return __real_cudnnBackendFinalize(descriptor); });
  if (is_plan && status == CUDNN_STATUS_SUCCESS) {
    int64_t bytes = 0;
    int64_t count = 0;
    expect_success(__real_cudnnBackendGetAttribute(descriptor, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                                   CUDNN_TYPE_INT64, 1, &count, &bytes));
    keep(record, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &bytes);
    if (compiles) ++counts.plan_compilations;
  }
  return status;
}
