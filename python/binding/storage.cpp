#include <wick/ops/create.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"
#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/core/lent_storage.h"
#include "src/io/file_descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>

// In Python a storage is held through a tensor on it. Nothing here but `storage_pointer` and sharing exposes memory.

namespace wick::python {
namespace {

/// Raises Python's `OSError` for a system call that failed with `code`.
[[noreturn]] void raise_os_error(int code) {
  errno = code;
  PyErr_SetFromErrno(PyExc_OSError);
  throw nb::python_error();
}

Tensor storage_elements(const Tensor& tensor, ScalarType dtype) {
  const Storage& storage = tensor.storage();
  const auto count = static_cast<int64_t>(storage.nbytes() / elementSize(dtype));
  return Tensor(detail::Ref(new detail::TensorImpl(storage, TensorSpec::dense(count, dtype))));
}

uintptr_t storage_pointer(const Tensor& tensor) {
  return tensor.storage().nbytes() == 0 ? 0 : reinterpret_cast<uintptr_t>(tensor.storage().data());
}

Tensor borrow_range(const Tensor& tensor, int64_t start, int64_t length) {
  const Tensor range = storage_elements(tensor, kByte).narrow(0, start, length);
  if (length == 0 || range.is_meta()) return range.clone();
  lend(range.storage());
  return from_blob(range.data_ptr(), length, [range](void* /*data*/) {}, range.options());
}

/// The deleter of a storage in shared memory. It keeps the file open, for other processes to map.
struct SharedMapping {
  std::shared_ptr<io::FileDescriptor> file;
  size_t size;

  SharedMapping(int descriptor, size_t nbytes)
      : file(std::make_shared<io::FileDescriptor>(fcntl(descriptor, F_DUPFD_CLOEXEC, 0))), size(nbytes) {
    if (!file->is_open()) raise_os_error(errno);
  }

  void* map() const {
    void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->number(), 0);
    if (data == MAP_FAILED) raise_os_error(errno);
    return data;
  }

  void operator()(void* data) const { munmap(data, size); }
};

Tensor map_shared(int descriptor, size_t nbytes) {
  const SharedMapping mapping(descriptor, nbytes);
  return from_blob(mapping.map(), static_cast<int64_t>(nbytes), mapping, TensorOptions(kByte).device(kCPU));
}

void move_to_shared(const Tensor& tensor, int descriptor) {
  check(tensor.is_cpu(), "share_memory_", "the tensor is on {}; move it to the CPU", tensor.device());
  {
    // The GIL is kept for the move itself, so that no other thread starts to use the old memory meanwhile.
    const WithoutGil released;
    elements_to_write(tensor, "share_memory_");
  }
  const SharedMapping mapping(descriptor, tensor.storage().nbytes());
  move_storage(tensor.storage(), mapping.map(), mapping);
}

optional<int> shared_descriptor(const Tensor& tensor) {
  const auto& deleter = tensor.storage().impl().user_deleter;
  const SharedMapping* mapping = deleter ? deleter->target<SharedMapping>() : nullptr;
  return mapping == nullptr ? nullopt : optional(mapping->file->number());
}

void require_plain(const Tensor& tensor) {
  require(tensor.is_cpu() && tensor.is_contiguous(), "the tensor must be contiguous and on the CPU; copy it there");
}

nb::bytes copy_to_bytes(const Tensor& tensor) {
  require_plain(tensor);
  const void* const elements = [&tensor] {
    const WithoutGil released;
    return elements_to_read(tensor, "save");
  }();
  return nb::bytes(elements, tensor.nbytes());
}

/// Repeats `pread` or `pwrite` until it has moved all of a tensor's bytes.
template <class Access, class Transfer>
void transfer(const Tensor& tensor, int descriptor, off_t offset, Access elements_of, Transfer some_bytes) {
  require_plain(tensor);
  const int error = [&] {
    const WithoutGil released;
    auto* const bytes = const_cast<char*>(static_cast<const char*>(elements_of(tensor, "DataLoader")));
    for (size_t done = 0; done < tensor.nbytes();) {
      const ssize_t count = some_bytes(descriptor, bytes + done, tensor.nbytes() - done, offset + done);
      if (count == 0) return EIO;
      if (count < 0 && errno != EINTR) return errno;
      done += std::max<ssize_t>(count, 0);
    }
    return 0;
  }();
  if (error != 0) raise_os_error(error);
}

void bind_storage_access(nb::module_& module) {
  using namespace nb::literals;
  module.def("storage_elements", storage_elements, "tensor"_a, "dtype"_a,
             "A new vector on all of a tensor's storage, with no history.");
  module.def(
      "storage_id", [](const Tensor& tensor) { return reinterpret_cast<uintptr_t>(&tensor.storage().impl()); },
      "tensor"_a, "A number that no other living storage has.");
  module.def("storage_pointer", storage_pointer, "tensor"_a, nb::call_guard<WithoutGil>(),
             "The address of a tensor's storage, which is exposed from now on.");
  module.def(
      "storage_is_borrowed", [](const Tensor& tensor) { return tensor.storage().impl().is_borrowed(); }, "tensor"_a,
      "Whether a tensor's memory is shared with something outside Wick, and so cannot grow.");
  module.def(
      "storage_use_count", [](const Tensor& tensor) { return tensor.storage().use_count(); }, "tensor"_a,
      "The number of tensors on a tensor's storage.");
  module.def("borrow_range", borrow_range, "tensor"_a, "start"_a, "length"_a, nb::call_guard<WithoutGil>(),
             "Some bytes of a tensor's storage, on a storage of their own that shares them.");
}

void bind_shared_memory(nb::module_& module) {
  using namespace nb::literals;
  module.def("map_shared", map_shared, "descriptor"_a, "nbytes"_a, "Maps the first bytes of an open file.");
  module.def("move_to_shared", move_to_shared, "tensor"_a, "descriptor"_a,
             "Moves a tensor's storage into an open file of its size.");
  module.def("shared_descriptor", shared_descriptor, "tensor"_a,
             "The open file that a tensor's storage lies in, if it is shared.");
}

}  // namespace

void bind_storage(nb::module_& module) {
  using namespace nb::literals;
  bind_storage_access(module);
  bind_shared_memory(module);
  module.def("copy_to_bytes", copy_to_bytes, "tensor"_a, "The elements of a contiguous tensor on the CPU.");
  module.def(
      "read_elements",
      [](const Tensor& tensor, int descriptor, off_t offset) {
        transfer(tensor, descriptor, offset, elements_to_write, pread);
      },
      "tensor"_a, "descriptor"_a, "offset"_a, "Fills a contiguous tensor on the CPU from an open file.");
  module.def(
      "write_elements",
      [](const Tensor& tensor, int descriptor, off_t offset) {
        transfer(tensor, descriptor, offset, elements_to_read, pwrite);
      },
      "tensor"_a, "descriptor"_a, "offset"_a, "Writes the elements of a contiguous tensor on the CPU to an open file.");
}

}  // namespace wick::python
