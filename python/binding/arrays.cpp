#include <wick/dlpack.h>
#include <wick/ops/create.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"
#include "src/core/check.h"
#include "src/core/lent_storage.h"

#include <dlpack/dlpack.h>

#include <array>

// Sharing memory with other libraries, through Python's buffer protocol and through DLPack.

namespace wick::python {
namespace {

/// A detached tensor whose memory stays where it is.
Tensor lent_alias(const Tensor& tensor) {
  const WithoutGil released;
  lend(tensor.storage());
  return tensor.detach();
}

/// The `struct` module's code for a dtype.
const char* buffer_format(ScalarType dtype) {
  constexpr auto kFormats = std::to_array<std::pair<ScalarType, const char*>>({
      {kBool, "?"},
      {kByte, "B"},
      {kChar, "b"},
      {kShort, "h"},
      {kInt, "i"},
      {kLong, "l"},
      {kHalf, "e"},
      {kFloat, "f"},
      {kDouble, "d"},
      {kComplexFloat, "Zf"},
      {kComplexDouble, "Zd"},
  });
  for (const auto& [candidate, format] : kFormats) {
    if (candidate == dtype) return format;
  }
  fail_as(Error::Kind::Type, "numpy", "NumPy has no {}; convert the tensor first, as with .float()", dtype);
}

/// Offers a tensor's elements as a strided buffer.
class TensorBuffer {
 public:
  explicit TensorBuffer(const Tensor& tensor) : format_(buffer_format(tensor.scalar_type())) {
    if (!tensor.is_cpu())
      fail_as(Error::Kind::Type, "numpy", "the tensor is on {}; call .cpu() first", tensor.device());
    check(tensor.dim() <= PyBUF_MAX_NDIM, "numpy", "the tensor has {} dimensions, and an array at most {}; reshape it",
          tensor.dim(), PyBUF_MAX_NDIM);
    tensor_ = lent_alias(tensor);
    byte_strides_ = tensor.strides();
    for (int64_t& stride : byte_strides_) stride *= tensor.element_size();
  }

  static int get_buffer(PyObject* object, Py_buffer* view, int flags) {
    auto& self = *nb::inst_ptr<TensorBuffer>(object);
    const Tensor& tensor = self.tensor_;
    if (!nb::inst_ready(object) || (flags & PyBUF_STRIDES) != PyBUF_STRIDES) {
      PyErr_SetString(PyExc_BufferError, "a tensor's buffer has strides; ask for them");
      view->obj = nullptr;
      return -1;
    }
    // NumPy would take a null pointer as a request to allocate.
    *view = {.buf = tensor.numel() == 0 ? object : tensor.impl().data(),
             .obj = Py_NewRef(object),
             .len = static_cast<Py_ssize_t>(tensor.nbytes()),
             .itemsize = tensor.element_size(),
             .readonly = 0,
             .ndim = static_cast<int>(tensor.dim()),
             .format = const_cast<char*>(self.format_),
             .shape = const_cast<Py_ssize_t*>(tensor.sizes().data()),
             .strides = self.byte_strides_.data(),
             .suboffsets = nullptr,
             .internal = nullptr};
    return 0;
  }

 private:
  const char* format_;
  Tensor tensor_;
  Dims byte_strides_;
};

/// A tensor on the memory of a view, whose elements are of `dtype`. It is undefined if they are not aligned.
Tensor from_memoryview(nb::handle memory, ScalarType dtype) {
  if (!PyMemoryView_Check(memory.ptr())) throw nb::type_error("expected a memoryview");
  // Nobody else can release this second view.
  const nb::object own = nb::steal(PyMemoryView_FromObject(memory.ptr()));
  if (!own) throw nb::python_error();
  const Py_buffer& view = *PyMemoryView_GET_BUFFER(own.ptr());
  const auto width = static_cast<int64_t>(elementSize(dtype));
  require(view.itemsize == width && view.suboffsets == nullptr, "the buffer does not hold {}", dtype);

  const IntArrayRef sizes(view.shape, view.ndim);
  const TensorOptions options = TensorOptions(dtype).device(kCPU);
  if (view.len == 0) return empty(sizes, options);
  Dims strides(IntArrayRef(view.strides, view.ndim));
  for (size_t dim = 0; dim < strides.size(); ++dim) {
    if (sizes[dim] == 1) strides[dim] = std::abs(strides[dim]) / width * width;
    if (strides[dim] < 0 || strides[dim] % width != 0) {
      fail_as(Error::Kind::Value, "from_numpy",
              "the array's strides of {} bytes must be multiples of {} and not negative; pass array.copy()",
              IntArrayRef(view.strides, view.ndim), width);
    }
    strides[dim] /= width;
  }
  if (reinterpret_cast<uintptr_t>(view.buf) % width != 0) return {};
  return from_blob(view.buf, sizes, strides, [kept = share(own)](void* /*data*/) {}, options);
}

/// The `DLManagedTensorVersioned` of DLPack 1.0, which the header of an older release lacks.
struct VersionedTensor {
  static constexpr uint64_t kReadOnly = 1;
  static constexpr uint64_t kIsCopied = 2;

  uint32_t major;
  uint32_t minor;
  void* manager_ctx;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  DLTensor dl_tensor;
};

template <class Managed>
constexpr bool kIsVersioned = std::is_same_v<Managed, VersionedTensor>;
template <class Managed>
constexpr const char* kCapsuleName = kIsVersioned<Managed> ? "dltensor_versioned" : "dltensor";
/// Whoever takes the tensor out of a capsule gives it this name.
template <class Managed>
constexpr const char* kUsedCapsuleName = kIsVersioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";

template <class Managed>
Managed* contents_of(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kCapsuleName<Managed>) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, kCapsuleName<Managed>));
}

template <class Managed>
nb::object capsule_of(Managed* managed) {
  PyObject* const capsule = PyCapsule_New(managed, kCapsuleName<Managed>, [](PyObject* self) {
    if (Managed* const unused = contents_of<Managed>(self)) unused->deleter(unused);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  managed->deleter(managed);
  throw nb::python_error();
}

nb::object to_capsule(const Tensor& tensor, bool is_versioned, bool is_read_only, bool is_copied) {
  DLManagedTensor* const plain = toDLPack(lent_alias(tensor));
  if (!is_versioned) return capsule_of(plain);
  const auto deleter = [](VersionedTensor* self) {
    auto* const inner = static_cast<DLManagedTensor*>(self->manager_ctx);
    inner->deleter(inner);
    delete self;
  };
  const uint64_t flags = (is_read_only ? VersionedTensor::kReadOnly : 0) | (is_copied ? VersionedTensor::kIsCopied : 0);
  return capsule_of(new VersionedTensor{1, 0, plain, deleter, flags, plain->dl_tensor});
}

template <class Managed>
Tensor take_from_capsule(nb::handle capsule, Managed* managed) {
  // Another library's deleter, such as NumPy's, may wait for the GIL.
  const auto deleter = [](DLManagedTensor* self) {
    auto* const foreign = static_cast<Managed*>(self->manager_ctx);
    delete self;
    if (foreign->deleter != nullptr) run_with_gil([foreign] { foreign->deleter(foreign); });
  };
  auto forwarder = std::make_unique<DLManagedTensor>(DLManagedTensor{managed->dl_tensor, managed, deleter});
  Tensor tensor = in_name_of("from_dlpack", [&] { return fromDLPack(forwarder.get()); });
  std::ignore = forwarder.release();
  PyCapsule_SetName(capsule.ptr(), kUsedCapsuleName<Managed>);
  return tensor;
}

Tensor from_capsule(nb::handle capsule) {
  if (auto* const plain = contents_of<DLManagedTensor>(capsule.ptr())) return take_from_capsule(capsule, plain);
  auto* const versioned = contents_of<VersionedTensor>(capsule.ptr());
  check(versioned != nullptr, "from_dlpack",
        "expected an object with __dlpack__, or a DLPack capsule that is still unused; a capsule serves only once");
  check(versioned->major == 1, "from_dlpack", "the capsule is of DLPack {}; ask for version 1", versioned->major);
  return take_from_capsule(capsule, versioned);
}

}  // namespace

void bind_arrays(nb::module_& module) {
  using namespace nb::literals;
  static const std::array<PyType_Slot, 2> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(TensorBuffer::get_buffer)}, {0, nullptr}}};
  nb::class_<TensorBuffer>(module, "TensorBuffer", nb::type_slots(slots.data()),
                           "Offers a tensor's memory through the buffer protocol.")
      .def(nb::init<const Tensor&>(), "tensor"_a, "The tensor's storage can no longer grow.");
  module.def(
      "from_memoryview",
      [](nb::handle memory, ScalarType dtype) {
        Tensor tensor = from_memoryview(memory, dtype);
        return tensor.defined() ? optional(std::move(tensor)) : nullopt;
      },
      "memory"_a, "dtype"_a, "A tensor that shares the elements of a memoryview, or None if they are not aligned.");
  module.def("to_capsule", to_capsule, "tensor"_a, "is_versioned"_a = false, "is_read_only"_a = false,
             "is_copied"_a = false, "A DLPack capsule that shares a tensor's memory.");
  module.def("from_capsule", from_capsule, "capsule"_a, "Takes the tensor out of a DLPack capsule.");
}

}  // namespace wick::python
