#include "src/io/pickle/globals.h"

#include <wick/ops/create.h>

#include "src/core/dtype_info.h"
#include "src/io/cursor.h"
#include "src/io/npy.h"

#include <algorithm>
#include <ranges>

namespace wick::io::pickle {
namespace {

// Python's built-in types.

/// Null unless there is an argument of that kind at that position.
template <class T>
T* argument(const Objects& arguments, size_t position) {
  return position < arguments.size() ? arguments[position]->get_if<T>() : nullptr;
}

Object* first_argument(Heap& /*heap*/, const Objects& arguments) { return arguments.empty() ? nullptr : arguments[0]; }

template <class T>
Object* make_blank(Heap& heap, const Objects& /*arguments*/) {
  return heap.make(T());
}

Objects copy_of(Heap& heap, const Objects& items) {
  heap.allow_copy(items.size() * sizeof(void*));
  return items;
}

Object* make_sequence(Heap& heap, const Objects& arguments) {
  if (arguments.empty()) return heap.make(Sequence());
  const auto* other = argument<Sequence>(arguments, 0);
  return other == nullptr ? nullptr : heap.make(Sequence{copy_of(heap, other->items)});
}

/// From nothing, a dict, or a list of pairs.
Object* make_mapping(Heap& heap, const Objects& arguments) {
  if (arguments.empty()) return heap.make(Mapping());
  if (const auto* other = argument<Mapping>(arguments, 0)) return heap.make(Mapping{copy_of(heap, other->items)});
  const auto* pairs = argument<Sequence>(arguments, 0);
  if (pairs == nullptr) return nullptr;
  Mapping mapping;
  for (Object* item : copy_of(heap, pairs->items)) {
    const auto* pair = item->get_if<Sequence>();
    if (pair == nullptr || pair->items.size() != 2) return nullptr;
    mapping.items.insert(mapping.items.end(), pair->items.begin(), pair->items.end());
  }
  return heap.make(std::move(mapping));
}

Object* make_complex(Heap& heap, const Objects& arguments) {
  const auto* real = argument<double>(arguments, 0);
  const auto* imaginary = argument<double>(arguments, 1);
  return heap.make(real == nullptr || imaginary == nullptr ? Skipped() : Skipped{std::complex(*real, *imaginary)});
}

/// How protocol 1 makes an object: from its class, its built-in base class, and its value as that base class.
Object* make_object(Heap& heap, const Objects& arguments) {
  const auto* type = argument<Global>(arguments, 0);
  if (type == nullptr || arguments.size() != 3) return nullptr;
  if (const auto* items = argument<Sequence>(arguments, 2)) return heap.make_instance(*type, items->items);
  return heap.make_instance(*type, argument<None>(arguments, 2) != nullptr ? Objects() : Objects{arguments[2]});
}

/// Protocol 2 has no bytes, and writes them as the str of those code points.
Object* make_bytes(Heap& heap, const Objects& arguments) {
  if (arguments.empty()) return heap.make(Text{{}, true});
  if (argument<Text>(arguments, 0) == nullptr) return nullptr;
  const Text text = arguments[0]->as<Text>();
  if (text.is_binary) return arguments[0];
  heap.allow_copy(text.bytes.size());
  std::string bytes;
  for (Cursor utf8(text.bytes, "its pickle"); !utf8.rest().empty();) {
    const auto lead = utf8.number<uint8_t>();
    bytes += static_cast<char>(lead < 0x80 ? lead : (lead << 6) | (utf8.number<uint8_t>() & 0x3f));
  }
  return heap.make(Text{heap.keep(std::move(bytes)), true});
}

// PyTorch's types. A storage is represented as a tensor of one dimension.

Object* make_device(Heap& heap, const Objects& arguments) {
  const auto* name = argument<Text>(arguments, 0);
  return heap.make(name == nullptr ? Skipped() : Skipped{name->bytes});
}

Object* with_requires_grad(Heap& heap, StoredTensor tensor, const bool* wanted) {
  tensor.requires_grad = wanted != nullptr && *wanted && kDifferentiableDtypes.contains(tensor.spec.dtype);
  return heap.make_tensor(std::move(tensor));
}

Object* make_special_tensor(Heap& heap, const Objects& /*arguments*/) {
  return heap.make(
      Unreadable{"is sparse, nested, wrapped or has no elements in memory; save a plain one, as .to_dense() gives"});
}

Object* make_quantized_tensor(Heap& heap, const Objects& /*arguments*/) {
  return heap.make(Unreadable{"is quantized; save a plain one, as .dequantize() gives"});
}

/// After the storage come an offset, sizes and strides, which requires_grad and hooks may follow.
Object* make_view(Heap& heap, StoredTensor storage, const Objects& arguments, const Mapping* lazy_changes) {
  TensorSpec spec{dims_in(nth(arguments, 2)), dims_in(nth(arguments, 3)), storage.spec.dtype,
                  arguments[1]->as<int64_t>()};
  require_well_formed(storage.spec.is_contiguous(), "a tensor stands where a storage belongs");
  require_inside(spec, storage.spec.numel());
  if (lazy_changes != nullptr && !lazy_changes->items.empty()) {
    return heap.make(Unreadable{"is a lazy conjugate or negation; save its .resolve_conj().resolve_neg()"});
  }
  spec.offset = storage.spec.offset + std::min(spec.offset, storage.spec.numel());
  storage.spec = std::move(spec);
  return with_requires_grad(heap, std::move(storage), argument<bool>(arguments, 4));
}

Object* make_tensor(Heap& heap, const Objects& arguments) {
  if (argument<Unreadable>(arguments, 0) != nullptr) return arguments[0];
  const auto* storage = argument<StoredTensorPtr>(arguments, 0);
  if (storage == nullptr) return make_special_tensor(heap, arguments);
  return make_view(heap, **storage, arguments, argument<Mapping>(arguments, 6));
}

/// For the dtypes that have no storage class, the storage is of bytes, and the dtype follows the hooks.
Object* make_tensor_from_bytes(Heap& heap, const Objects& arguments) {
  const std::string_view name = nth(arguments, 6).as<Global>().name;
  const ElementType* type = find_element_type(&ElementType::torch, name);
  if (type == nullptr) return heap.make(with_unknown_dtype(name));
  const auto* bytes = argument<StoredTensorPtr>(arguments, 0);
  if (bytes == nullptr) return make_special_tensor(heap, arguments);
  const StoredTensor& whole = **bytes;
  const auto count = static_cast<int64_t>((whole.range->size - whole.start) / type->width);
  StoredTensor storage = dense_tensor(whole.range, whole.start, *type, whole.order, count);
  storage.gpu = whole.gpu;
  return make_view(heap, std::move(storage), arguments, argument<Mapping>(arguments, 7));
}

Object* make_parameter(Heap& heap, const Objects& arguments) {
  const auto* tensor = argument<StoredTensorPtr>(arguments, 0);
  if (tensor == nullptr) return first_argument(heap, arguments);
  return with_requires_grad(heap, **tensor, argument<bool>(arguments, 1));
}

/// The arguments are a rebuild function, a class, that function's arguments, and attributes, which are ignored.
Object* make_tensor_with_attributes(Heap& heap, const Objects& arguments) {
  const auto* maker = argument<Global>(arguments, 0);
  require_well_formed(maker == nullptr || maker->make != make_tensor_with_attributes, "a tensor is made of itself");
  return call(heap, nth(arguments, 0), nth(arguments, 2).as<Sequence>().items);
}

// NumPy's types.

/// From a code such as "f4", or from the class of an extension's scalars.
Object* make_numpy_dtype(Heap& heap, const Objects& arguments) {
  constexpr size_t kLongestCode = 16;
  const auto* code = argument<Text>(arguments, 0);
  const auto* type = argument<Global>(arguments, 0);
  if (code == nullptr && type == nullptr) return nullptr;
  return heap.make(
      NumpyDtype{fmt::format("={}", (code != nullptr ? code->bytes : type->name).substr(0, kLongestCode))});
}

/// The state is a version, a byte order, the shape of a subarray, the names of fields, and more.
void complete_dtype(NumpyDtype& dtype, const Objects& state) {
  const auto* order = argument<Text>(state, 1);
  dtype.descr[0] = order != nullptr && order->bytes == ">" ? '>' : '<';
  if (argument<Sequence>(state, 3) != nullptr) dtype.descr = kRecordDescr;
}

Object* make_array(Heap& heap, Object& dtype, const Dims& sizes, bool is_fortran, Object& elements) {
  // An array of objects has a list of them instead of bytes.
  if (const auto* objects = elements.get_if<Sequence>()) return heap.make(Sequence{copy_of(heap, objects->items)});
  const auto* known = dtype.get_if<NumpyDtype>();
  const auto* text = elements.get_if<Text>();
  if (known == nullptr || text == nullptr) return heap.make(OtherArray{"unknown", true});
  heap.allow_copy(text->bytes.size());
  const ByteRangePtr range = uncompressed_range(source_from(std::string(text->bytes)), 0, text->bytes.size());
  const Entry array = array_entry({known->descr, sizes, is_fortran}, range, 0);
  if (const auto* tensor = array.get_if<StoredTensorPtr>()) return heap.make(*tensor);
  if (const auto* other = array.get_if<OtherArray>()) return heap.make(*other);
  return heap.make(*array.get_if<Unreadable>());
}

/// From the bytes, a dtype, sizes, and an order. After the order "K" comes a permutation of those sizes.
Object* make_array_from_buffer(Heap& heap, const Objects& arguments) {
  const std::string_view order = nth(arguments, 3).as<Text>().bytes;
  Object* const array = make_array(heap, *arguments[1], dims_in(*arguments[2]), order == "F", *arguments[0]);
  const auto* stored = array->get_if<StoredTensorPtr>();
  if (stored == nullptr || argument<Sequence>(arguments, 4) == nullptr) return array;

  const Dims axes = dims_in(*arguments[4]);
  const TensorSpec& spec = (*stored)->spec;
  require_well_formed(std::ranges::is_permutation(axes, std::views::iota(int64_t{0}, spec.dim())),
                      "an array's axes are no permutation");
  StoredTensor permuted = **stored;
  for (size_t dim = 0; dim < axes.size(); ++dim) {
    permuted.spec.sizes[dim] = spec.sizes[axes[dim]];
    permuted.spec.strides[dim] = spec.strides[axes[dim]];
  }
  return heap.make(std::make_shared<const StoredTensor>(std::move(permuted)));
}

Object* make_numpy_scalar(Heap& heap, const Objects& arguments) {
  const auto* dtype = argument<NumpyDtype>(arguments, 0);
  const auto* text = argument<Text>(arguments, 1);
  const ElementType* type =
      dtype == nullptr ? nullptr : find_element_type(&ElementType::numpy, std::string_view(dtype->descr).substr(1));
  if (type == nullptr || text == nullptr || text->bytes.size() != type->width) return heap.make(Skipped());

  std::string bytes(text->bytes);
  if (dtype->descr[0] == '>') std::ranges::reverse(bytes);
  if (type->numpy == "u8" && static_cast<int8_t>(bytes.back()) < 0) return heap.make(Skipped());
  const Tensor number = empty({1}, TensorOptions(type->dtype).device(kCPU));
  std::ranges::copy(bytes, memory_of(number).begin());
  decode_elements(number, *type, std::endian::little);
  if (number.is_floating_point()) return heap.make(number.item<double>());
  return type->dtype == kBool ? heap.make(number.item<bool>()) : heap.make(number.item<int64_t>());
}

struct AllowedGlobal {
  /// Both are lists of names, separated by spaces.
  std::string_view modules;
  std::string_view names;
  decltype(Global::make) make;
};

constexpr std::string_view kBuiltins = "builtins __builtin__";
constexpr std::string_view kMultiarray = "numpy._core.multiarray numpy.core.multiarray";

constexpr auto kAllowedGlobals = std::to_array<AllowedGlobal>({
    {kBuiltins, "set frozenset list tuple", make_sequence},
    {kBuiltins, "dict", make_mapping},
    {kBuiltins, "bytes bytearray", make_bytes},
    {kBuiltins, "complex", make_complex},
    {kBuiltins, "range xrange slice", make_blank<Skipped>},
    {"copyreg copy_reg", "_reconstructor", make_object},
    {"_codecs", "encode", make_bytes},
    {"collections", "OrderedDict Counter", make_mapping},
    {"collections", "defaultdict", make_blank<Mapping>},
    {"collections", "deque", make_sequence},
    {"datetime", "date time datetime timedelta timezone", make_blank<Skipped>},
    {"pathlib pathlib._local", "PosixPath WindowsPath PurePosixPath PureWindowsPath", make_blank<Skipped>},
    {"torch._utils", "_rebuild_tensor _rebuild_tensor_v2", make_tensor},
    {"torch._utils", "_rebuild_tensor_v3", make_tensor_from_bytes},
    {"torch._utils", "_rebuild_qtensor", make_quantized_tensor},
    {"torch.nested._internal.nested_tensor", "_rebuild_njt", make_special_tensor},
    {"torch._utils", "_rebuild_parameter _rebuild_parameter_with_state", make_parameter},
    {"torch._utils", "_rebuild_device_tensor_from_cpu_tensor _rebuild_device_tensor_from_numpy", first_argument},
    {"torch._tensor torch.tensor", "_rebuild_from_type _rebuild_from_type_v2", make_tensor_with_attributes},
    {"torch.nn.parameter", "Parameter", make_parameter},
    {"torch", "Size", make_sequence},
    {"torch", "device", make_device},
    {"torch torch._C torch.serialization", "Generator _get_layout", make_blank<Skipped>},
    {"torch.return_types", "topk sort max min median mode kthvalue", make_sequence},
    {"torch.torch_version", "TorchVersion", first_argument},
    {"torch.jit._pickle", "build_intlist build_doublelist build_boollist build_tensorlist restore_type_tag",
     first_argument},
    {"numpy", "dtype", make_numpy_dtype},
    {kMultiarray, "_reconstruct", make_blank<BareArray>},
    {kMultiarray, "scalar", make_numpy_scalar},
    {"numpy._core.numeric numpy.core.numeric", "_frombuffer", make_array_from_buffer},
});

bool lists(std::string_view names, std::string_view wanted) {
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    if (name == wanted) return true;
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return false;
}

}  // namespace

Global find_global(std::string_view module, std::string_view name) {
  for (const AllowedGlobal& known : kAllowedGlobals) {
    if (lists(known.modules, module) && lists(known.names, name)) return {module, name, known.make};
  }
  return {module, name, module == "torch._utils" && name.starts_with("_rebuild_") ? make_special_tensor : nullptr};
}

Object* call(Heap& heap, Object& callee, const Objects& arguments) {
  const auto* global = callee.get_if<Global>();
  if (Object* made = global != nullptr && global->make != nullptr ? global->make(heap, arguments) : nullptr)
    return made;
  // The result of a call may itself be called, such as a method that getattr returned.
  auto* const* instance = callee.get_if<Instance*>();
  const Global unnamed{"builtins", "object"};
  return heap.make_instance(global != nullptr ? *global : instance != nullptr ? (*instance)->type : unnamed, arguments);
}

void set_state(Heap& heap, Object& object, Object& state) {
  const auto* tuple = state.get_if<Sequence>();
  if (auto* const* instance = object.get_if<Instance*>()) {
    (*instance)->state = &state;
  } else if (auto* dtype = object.get_if<NumpyDtype>(); dtype != nullptr && tuple != nullptr) {
    complete_dtype(*dtype, tuple->items);
  } else if (object.get_if<BareArray>() != nullptr) {
    // A version, the sizes, the dtype, whether it is in Fortran's order, and the elements. A subclass may differ.
    const bool* is_fortran = tuple == nullptr || tuple->items.size() < 5 ? nullptr : argument<bool>(tuple->items, 3);
    if (is_fortran == nullptr || argument<Sequence>(tuple->items, 1) == nullptr) {
      object.value = OtherArray{"unknown", true};
      return;
    }
    const Objects& parts = tuple->items;
    object = *make_array(heap, *parts[2], dims_in(*parts[1]), *is_fortran, *parts[4]);
  }
  // The attributes of anything else are left out, such as the versions that a state dict carries.
}

}  // namespace wick::io::pickle
