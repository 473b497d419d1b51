// Tensors to and from nested sequences of numbers.

#include <wick/core/default_device.h>
#include <wick/ops/create.h>

#include "python/binding/arguments.h"
#include "python/binding/errors.h"
#include "python/binding/tensor_slots.h"
#include "src/core/dtype_info.h"

namespace wick::python {
namespace {

/// Collects the numbers in row-major order, and finds their sizes and their dtype.
class SequenceReader {
 public:
  SequenceReader(nb::handle data, optional<ScalarType> wanted) : wanted_(wanted) { visit(data, 0, nullopt); }

  Tensor to_tensor(Device device) const {
    const ScalarType dtype = wanted_.value_or(dtype_.value_or(get_default_dtype()));
    if (isComplexType(dtype)) return convert(&Scalar::toComplexDouble, dtype, device);
    if (isFloatingType(dtype)) return convert(&Scalar::toDouble, dtype, device);
    if (dtype == kBool) return convert([](const Scalar& each) -> uint8_t { return each.toBool(); }, dtype, device);
    const auto to_integer = [dtype](const Scalar& each) {
      require(each.fits(dtype), "{} does not fit in {}; use a wider dtype", each, dtype);
      return each.toLong();
    };
    return convert(to_integer, dtype, device);
  }

 private:
  /// A list that contains itself would be infinitely deep.
  static constexpr size_t kMostDimensions = 64;

  template <class Conversion>
  Tensor convert(const Conversion& conversion, ScalarType dtype, Device device) const {
    using T = std::invoke_result_t<Conversion, const Scalar&>;
    const TensorOptions options = TensorOptions(dtype).device(device);
    if (numbers_.empty()) return empty(sizes_, options);
    std::vector<T> elements(numbers_.size());
    std::ranges::transform(numbers_, elements.begin(), conversion);
    const Tensor wide = from_blob(elements.data(), sizes_, kScalarTypeOf<T>);
    Workload workload;
    workload.add(wide);
    workload.add(device);
    return workload.run([&] { return wide.to(options, /*non_blocking=*/false, /*copy=*/true); });
  }

  /// `dtype` is that of the array that the item is a part of.
  void visit(nb::handle item, size_t depth, optional<ScalarType> dtype) {
    const bool is_builtin = PyFloat_CheckExact(item.ptr()) || PyLong_Check(item.ptr()) || is_tuple_or_list(item.ptr());
    if (is_builtin || is_tensor(item) || !nb::hasattr(item, "__array_interface__") || !nb::hasattr(item, "tolist"))
      return visit_plain(item, depth, dtype);
    visit_plain(item.attr("tolist")(), depth, dtype_of_array(item));
  }

  void visit_plain(nb::handle item, size_t depth, optional<ScalarType> dtype) {
    PyObject* const object = item.ptr();
    if (is_tuple_or_list(object)) return visit_items(frozen(object), depth, dtype);
    if (is_tensor(item)) {
      const Tensor& tensor = tensor_of(item);
      require_as(Error::Kind::Value, tensor.numel() == 1,
                 "a tensor of sizes {} is among the numbers; use stack() to join tensors", tensor.sizes());
      return add(item_of(tensor), depth, tensor.scalar_type());
    }
    const bool is_sequence = PySequence_Check(object) != 0 && !PyUnicode_Check(object);
    // What becomes a float may be a decimal, a fraction, or an integer of more than 64 bits.
    if (wanted_ && isFloatingType(*wanted_) && !is_sequence && PyNumber_Check(object) != 0)
      return add(PyFloat_AS_DOUBLE(call_python(PyNumber_Float, object).ptr()), depth, *wanted_);
    if (Scalar number; read(item, number)) return add(number, depth, dtype.value_or(dtype_for(number)));
    // Without a length, it may have no end.
    if (!is_sequence || !nb::hasattr(item, "__len__")) {
      reject_as(PyUnicode_Check(object) && depth > 0 ? Error::Kind::Value : Error::Kind::Type,
                "a {} is neither a number nor a sequence of numbers; convert it", class_name(item));
    }
    visit_items(call_python(PySequence_Tuple, object), depth, dtype);
  }

  void visit_items(const nb::object& tuple, size_t depth, optional<ScalarType> dtype) {
    const std::span items = items_of(tuple.ptr());
    const auto count = static_cast<int64_t>(items.size());
    if (depth == sizes_.size() && !has_rank_) {
      require_as(Error::Kind::Value, depth < kMostDimensions, "the lists are nested over {} deep; flatten them", depth);
      sizes_.push_back(count);
      has_rank_ = count == 0;
      if (count == 0) dtype_ = dtype;
    }
    require_as(Error::Kind::Type, depth < sizes_.size(),
               "a sequence is among the numbers of dimension {}; nest all alike", static_cast<int64_t>(depth) - 1);
    require_as(Error::Kind::Value, sizes_[depth] == count,
               "dimension {} has sequences of {} and of {} elements; pad them to one length", depth, sizes_[depth],
               count);
    for (const nb::handle each : items) visit(each, depth + 1, dtype);
  }

  void add(const Scalar& number, size_t depth, ScalarType dtype) {
    require_as(Error::Kind::Type, depth == sizes_.size(),
               "a number is among the sequences of dimension {}; nest all alike", static_cast<int64_t>(depth) - 1);
    has_rank_ = true;
    numbers_.push_back(number);
    if (dtype_ != dtype) dtype_ = dtype_ ? promote_types(*dtype_, dtype) : dtype;
  }

  ScalarType dtype_for(const Scalar& number) const {
    if (number.isComplex()) return toComplexType(default_dtype_);
    return number.isFloatingPoint() ? default_dtype_ : number.type();
  }

  /// It is empty for those that Wick lacks, whose elements are then taken as Python's numbers.
  static optional<ScalarType> dtype_of_array(nb::handle array) {
    const nb::object dtype = array.attr("dtype");
    const std::string code = str(nb::cast<char>(dtype.attr("kind")), nb::cast<int>(dtype.attr("itemsize")));
    const auto* const found = std::ranges::find(kDtypeInfos, code, &DtypeInfo::numpy);
    return found == kDtypeInfos.end() ? nullopt : optional(found->dtype);
  }

  optional<ScalarType> wanted_;
  std::vector<Scalar> numbers_;
  std::vector<int64_t> sizes_;
  /// Whether the walk has been to the bottom, after which `sizes_` is whole.
  bool has_rank_ = false;
  optional<ScalarType> dtype_;
  ScalarType default_dtype_ = get_default_dtype();
};

template <class T>
nb::object nested_list(IntArrayRef sizes, const T*& next) {
  if (sizes.empty()) return wrap(Scalar(*next++));
  nb::object list = checked(PyList_New(sizes[0]));
  for (int64_t i = 0; i < sizes[0]; ++i)
    PyList_SET_ITEM(list.ptr(), i, nested_list(sizes.slice(1), next).release().ptr());
  return list;
}

template <class T>
nb::object list_of(const Tensor& tensor) {
  Workload workload;
  workload.add(tensor);
  // Reading a copy leaves the tensor's own memory unexposed.
  Tensor copy;
  const T* next = workload.run([&] {
    copy = tensor.detach().to(kCPU, kScalarTypeOf<T>, /*non_blocking=*/false, /*copy=*/true, MemoryFormat::Contiguous);
    return copy.const_data_ptr<T>();
  });
  return nested_list(copy.sizes(), next);
}

nb::object to_list(const Tensor& tensor) {
  if (tensor.is_complex()) return list_of<std::complex<double>>(tensor);
  if (tensor.is_floating_point()) return list_of<double>(tensor);
  return tensor.scalar_type() == kBool ? list_of<bool>(tensor) : list_of<int64_t>(tensor);
}

}  // namespace

Tensor tensor_from_sequence(nb::handle data, optional<ScalarType> dtype, optional<Device> device) {
  return in_name_of("tensor",
                    [&] { return SequenceReader(data, dtype).to_tensor(device.value_or(get_default_device())); });
}

void bind_sequences(nb::module_& module) {
  using nb::arg;
  module.def(
      "tensor_from_sequence",
      [](nb::handle data, nb::handle dtype, nb::handle device) {
        ScalarType wanted{};
        if (!dtype.is_none() && !read(dtype, wanted))
          fail_as(Error::Kind::Type, "tensor", "dtype is a {}; pass one such as wick.float32", class_name(dtype));
        return tensor_from_sequence(data, dtype.is_none() ? nullopt : optional(wanted),
                                    device.is_none() ? nullopt : optional(device_of(device)));
      },
      arg("data").none(), arg("dtype").none(), arg("device").none(), "A tensor of the numbers in nested sequences.");
  module.def("to_list", to_list, arg("tensor"), "The elements, in nested lists.");
}

}  // namespace wick::python
