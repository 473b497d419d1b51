#include "src/io/pickle/globals.h"

#include "src/io/cursor.h"
#include "src/io/elements.h"
#include "src/io/npy.h"

#include <algorithm>

namespace wick::io::pickle {
namespace {

// Python's own.

Object* first_argument(Heap& /*heap*/, const Objects& arguments) { return &nth(arguments, 0); }

template <class T>
Object* make_blank(Heap& heap, const Objects& /*arguments*/) {
  return heap.make(T());
}

Objects copy_of(Heap& heap, const Objects& items) {
  heap.allow_copy(items.size() * sizeof(void*));
  return items;
}

Object* make_sequence(Heap& heap, const Objects& arguments) {
  return heap.make(Sequence{arguments.empty() ? Objects() : copy_of(heap, arguments[0]->as<Sequence>().items)});
}

/// From nothing, a dict, or a list of pairs.
Object* make_mapping(Heap& heap, const Objects& arguments) {
  if (arguments.empty()) return heap.make(Mapping());
  if (const auto* other = arguments[0]->get_if<Mapping>()) return heap.make(Mapping{copy_of(heap, other->items)});
  Mapping mapping;
  for (Object* pair : copy_of(heap, arguments[0]->as<Sequence>().items)) {
    for (const size_t i : {0, 1}) mapping.items.push_back(&nth(pair->as<Sequence>().items, i));
  }
  return heap.make(std::move(mapping));
}

/// Protocol 2 has no bytes, and writes them as the str of those code points.
Object* make_bytes(Heap& heap, const Objects& arguments) {
  const Text text = arguments.empty() ? Text() : arguments[0]->as<Text>();
  if (text.is_binary) return arguments[0];
  heap.allow_copy(text.bytes.size());
  std::string bytes;
  for (Cursor utf8(text.bytes, "its pickle"); !utf8.rest().empty();) {
    const auto lead = utf8.number<uint8_t>();
    bytes += static_cast<char>(lead < 0x80 ? lead : (lead << 6) | (utf8.number<uint8_t>() & 0x3f));
  }
  return heap.make(Text{heap.keep(std::move(bytes)), true});
}

// PyTorch's. A storage is a tensor of one dimension.

void require_inside(const TensorSpec& spec, int64_t available) {
  bool fits = spec.sizes.size() == spec.strides.size() && spec.offset >= 0;
  int64_t last = spec.offset;
  for (size_t dim = 0; fits && dim < spec.sizes.size(); ++dim) {
    int64_t reach = 0;
    fits = spec.strides[dim] >= 0 &&
           !__builtin_mul_overflow(std::max<int64_t>(spec.sizes[dim], 1) - 1, spec.strides[dim], &reach) &&
           !__builtin_add_overflow(last, reach, &last);
  }
  const bool is_empty = byte_count(spec.sizes, elementSize(spec.dtype)) == 0;
  require_sound(fits && (is_empty || last < available),
                "a tensor of sizes {}, strides {} and offset {} does not fit its storage of {} elements", spec.sizes,
                spec.strides, spec.offset, available);
}

Object* with_requires_grad(Heap& heap, const Tensor& tensor, bool wanted) {
  return heap.make(tensor.detach().requires_grad_(wanted && tensor.is_floating_point()));
}

/// From a storage, an offset, sizes and strides, which requires_grad, hooks and a dict of lazy changes may follow.
Object* make_tensor(Heap& heap, const Objects& arguments) {
  if (nth(arguments, 0).get_if<Unreadable>() != nullptr) return arguments[0];
  const Tensor& storage = arguments[0]->as<Tensor>();
  const TensorSpec spec{dims_in(nth(arguments, 2)), dims_in(nth(arguments, 3)), storage.scalar_type(),
                        arguments[1]->as<int64_t>()};
  require_sound(storage.is_contiguous(), "a tensor stands where a storage belongs");
  require_inside(spec, storage.numel());
  if (const auto* lazy = arguments.size() > 6 ? arguments[6]->get_if<Mapping>() : nullptr) {
    if (!lazy->items.empty()) return heap.make(Unreadable{"is a lazy negation; save its .resolve_neg()"});
  }
  const int64_t offset = storage.storage_offset() + std::min(spec.offset, storage.numel());
  return with_requires_grad(heap, storage.as_strided(spec.sizes, spec.strides, offset),
                            arguments.size() > 4 && arguments[4]->as<bool>());
}

/// PyTorch writes the dtypes that have no storage class in this way, and Wick has none of them.
Object* make_tensor_of_rare_dtype(Heap& heap, const Objects& arguments) {
  return heap.add(object_for(with_unknown_dtype(nth(arguments, 6).as<Global>().name)));
}

Object* make_special_tensor(Heap& heap, const Objects& /*arguments*/) {
  return heap.make(Unreadable{"is sparse or has no elements in memory; save a plain one, as .to_dense() gives"});
}

Object* make_parameter(Heap& heap, const Objects& arguments) {
  const Tensor* tensor = nth(arguments, 0).get_if<Tensor>();
  return tensor == nullptr ? arguments[0] : with_requires_grad(heap, *tensor, nth(arguments, 1).as<bool>());
}

/// From a maker, a class, the maker's arguments, and attributes that are left out.
Object* make_tensor_with_attributes(Heap& heap, const Objects& arguments) {
  require_sound(nth(arguments, 0).as<Global>().make != make_tensor_with_attributes, "a tensor is made of itself");
  return call(heap, *arguments[0], nth(arguments, 2));
}

// NumPy's.

Object* make_numpy_dtype(Heap& heap, const Objects& arguments) {
  constexpr size_t kLongestCode = 16;
  return heap.make(NumpyDtype{fmt::format("={}", nth(arguments, 0).as<Text>().bytes.substr(0, kLongestCode))});
}

Object array_of(Heap& heap, Object& dtype, const Dims& sizes, bool is_fortran, Object& elements) {
  // An array of objects has a list instead.
  const Text* text = elements.get_if<Text>();
  const std::string_view bytes = text == nullptr ? std::string_view() : text->bytes;
  heap.allow_copy(bytes.size());
  return object_for(read_array({dtype.as<NumpyDtype>().descr, sizes, is_fortran}, bytes));
}

Object* make_array_from_buffer(Heap& heap, const Objects& arguments) {
  const std::string_view order = nth(arguments, 3).as<Text>().bytes;
  if (order != "C" && order != "F") return heap.make(Unreadable{"is a permuted array; save its .copy()"});
  return heap.add(array_of(heap, *arguments[1], dims_in(*arguments[2]), order == "F", *arguments[0]));
}

Object* make_numpy_scalar(Heap& heap, const Objects& arguments) {
  Object array = array_of(heap, nth(arguments, 0), {}, false, nth(arguments, 1));
  const Tensor* tensor = array.get_if<Tensor>();
  if (tensor == nullptr) return heap.make(Skipped());
  if (tensor->is_floating_point()) return heap.make(tensor->item<double>());
  return tensor->scalar_type() == kBool ? heap.make(tensor->item<bool>()) : heap.make(tensor->item<int64_t>());
}

struct Known {
  /// Each is a list of names between spaces.
  std::string_view modules;
  std::string_view names;
  decltype(Global::make) make;
};

constexpr std::string_view kBuiltins = "builtins __builtin__";
constexpr std::string_view kMultiarray = "numpy._core.multiarray numpy.core.multiarray";

constexpr auto kKnown = std::to_array<Known>({
    {kBuiltins, "set frozenset list tuple", make_sequence},
    {kBuiltins, "dict", make_mapping},
    {kBuiltins, "bytes bytearray", make_bytes},
    {kBuiltins, "complex range xrange slice", make_blank<Skipped>},
    {kBuiltins, "int long float bool str", nullptr},
    {"_codecs", "encode", make_bytes},
    {"collections", "OrderedDict Counter", make_mapping},
    {"collections", "defaultdict", make_blank<Mapping>},
    {"collections", "deque", make_sequence},
    {"argparse types", "Namespace SimpleNamespace", make_blank<BareRecord>},
    {"datetime", "date time datetime timedelta timezone", make_blank<Skipped>},
    {"pathlib pathlib._local", "PosixPath WindowsPath PurePosixPath PureWindowsPath", make_blank<Skipped>},
    {"torch._utils", "_rebuild_tensor _rebuild_tensor_v2", make_tensor},
    {"torch._utils", "_rebuild_tensor_v3", make_tensor_of_rare_dtype},
    {"torch._utils", "_rebuild_sparse_tensor _rebuild_meta_tensor_no_storage", make_special_tensor},
    {"torch._utils", "_rebuild_parameter _rebuild_parameter_with_state", make_parameter},
    {"torch._utils", "_rebuild_device_tensor_from_cpu_tensor _rebuild_device_tensor_from_numpy", first_argument},
    {"torch._tensor torch.tensor", "_rebuild_from_type_v2", make_tensor_with_attributes},
    {"torch torch.nn.parameter", "Tensor Parameter", nullptr},
    {"torch", "Size", make_sequence},
    {"torch torch._C torch.serialization", "device Generator _get_layout", make_blank<Skipped>},
    {"torch.return_types", "topk sort max min median mode kthvalue", make_sequence},
    {"torch",
     "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex32 complex64 "
     "complex128 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu float4_e2m1fn_x2",
     nullptr},
    {"torch.torch_version", "TorchVersion", first_argument},
    {"torch.jit._pickle", "build_intlist build_doublelist build_boollist build_tensorlist restore_type_tag",
     first_argument},
    {"numpy", "dtype", make_numpy_dtype},
    {"numpy", "ndarray bool bool_ uint8 int8 int16 int32 int64 float16 float32 float64", nullptr},
    {kMultiarray, "_reconstruct", make_blank<BareArray>},
    {kMultiarray, "scalar", make_numpy_scalar},
    {"numpy._core.numeric numpy.core.numeric", "_frombuffer", make_array_from_buffer},
});

constexpr auto kStorageTypes = std::to_array<StorageType>({
    {"BoolStorage", kBool, 1},
    {"ByteStorage", kByte, 1},
    {"UntypedStorage", kByte, 1},
    {"CharStorage", kChar, 1},
    {"ShortStorage", kShort, 2},
    {"IntStorage", kInt, 4},
    {"LongStorage", kLong, 8},
    {"HalfStorage", kHalf, 2},
    {"BFloat16Storage", kBFloat16, 2},
    {"FloatStorage", kFloat, 4},
    {"DoubleStorage", kDouble, 8},
    {"ComplexFloatStorage", ScalarType::Undefined, 8},
    {"ComplexDoubleStorage", ScalarType::Undefined, 16},
});

bool lists(std::string_view names, std::string_view wanted) {
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    if (name == wanted) return true;
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return false;
}

const StorageType* find_storage_type(std::string_view name) {
  const auto* const found = std::ranges::find(kStorageTypes, name, &StorageType::name);
  return found == kStorageTypes.end() ? nullptr : found;
}

}  // namespace

Global find_global(std::string_view module, std::string_view name) {
  for (const Known& known : kKnown) {
    if (lists(known.modules, module) && lists(known.names, name)) return {name, known.make};
  }
  if (lists("torch torch.cuda torch.storage", module) && find_storage_type(name) != nullptr) return {name, nullptr};
  // LibTorch's modules and archives. Their code is in other members of the zip, which nothing reads.
  if (module == "__torch__" || module.starts_with("__torch__.")) return {name, make_blank<BareRecord>};

  const std::string full_name = excerpt(fmt::format("{}.{}", module, name));
  require(module != "torch._utils" && module != "torch.serialization" && !name.ends_with("Storage"),
          "it needs {}, for a quantized or other special tensor; save plain tensors, as .dequantize() gives",
          full_name);
  reject(
      "it holds the Python object {}, and Wick reads only data; save it without that object or, from a whole model, "
      "export a state dict in Python with torch.save(model.state_dict(), path)",
      full_name);
}

Object* call(Heap& heap, Object& callee, Object& arguments) {
  const Global& global = callee.as<Global>();
  if (global.make == nullptr) reject_as_damaged("its pickle calls {}", excerpt(global.name));
  return global.make(heap, arguments.as<Sequence>().items);
}

void set_state(Heap& heap, Object& object, Object& state) {
  if (object.get_if<BareRecord>() != nullptr) {
    const Mapping* attributes = state.get_if<Mapping>();
    object.value =
        Mapping{attributes != nullptr ? copy_of(heap, attributes->items) : Objects{heap.make(Text{"state"}), &state}};
  } else if (auto* dtype = object.get_if<NumpyDtype>()) {
    dtype->descr[0] = nth(state.as<Sequence>().items, 1).as<Text>().bytes == ">" ? '>' : '<';
  } else if (object.get_if<BareArray>() != nullptr) {
    // A version, the sizes, the dtype, whether it is in Fortran's order, and the elements.
    const Objects& parts = state.as<Sequence>().items;
    Object& elements = nth(parts, 4);
    object = *heap.add(array_of(heap, *parts[2], dims_in(*parts[1]), parts[3]->as<bool>(), elements));
  }
  // The attributes of anything else are left out, such as the versions that a state dict carries.
}

const StorageType& storage_type(Object& global) {
  const StorageType* type = find_storage_type(global.as<Global>().name);
  require_sound(type != nullptr, "a storage has no storage class");
  return *type;
}

}  // namespace wick::io::pickle
