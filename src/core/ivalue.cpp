#include <wick/core/ivalue.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

#include <algorithm>
#include <new>

namespace wick {
namespace {

using TuplePointer = std::shared_ptr<ivalue::Tuple>;

/// In the order of `IValue::Variant`.
constexpr std::array kKindNames{
    "None",       "Tensor",     "Bool",         "Int",       "Double",      "String",         "ScalarType",
    "Device",     "Layout",     "MemoryFormat", "Generator", "TensorSpec",  "TensorSpecList", "IntList",
    "DoubleList", "TensorList", "GenericList",  "Tuple",     "GenericDict", "Object",         "ComplexDouble"};
static_assert(kKindNames.size() == std::variant_size_v<IValue::Variant>);

template <class T>
const T* held_if(const IValue& value) {
  return std::get_if<T>(&value.variant());
}

template <class... Types>
bool holds_any(const IValue& value) {
  return (std::holds_alternative<Types>(value.variant()) || ...);
}

[[noreturn]] void throw_wrong_kind(const IValue& value, std::string_view wanted) {
  if (value.isNone()) fail("IValue", "it holds nothing (None), not {}; check isNone first", wanted);
  fail("IValue", "it holds the {} {}, not {}; check its type first", value.tagKind(), str(value), wanted);
}

template <class T>
const T& held_as(const IValue& value, std::string_view wanted) {
  const T* held = held_if<T>(value);
  if (held == nullptr) throw_wrong_kind(value, wanted);
  return *held;
}

bool is_generic_list_of(const IValue& value, bool (IValue::*has_type)() const) {
  const auto* list = held_if<GenericList>(value);
  return list != nullptr && std::ranges::all_of(*list, has_type);
}

/// Converts a list of any kind, element by element.
template <class T>
std::vector<T> unbox_elements(const IValue& value, std::string_view wanted, bool (*accepts)(const IValue&)) {
  if (!value.isList()) throw_wrong_kind(value, wanted);
  std::vector<T> elements;
  for (const IValue& element : value.toList()) {
    if (!accepts(element)) throw_wrong_kind(value, wanted);
    elements.push_back(element.to<T>());
  }
  return elements;
}

/// A view of a list that is stored unboxed as a `Stored`, or of an empty list of any kind.
template <class Stored>
ArrayRef<typename Stored::value_type> view_elements(const IValue& value, std::string_view wanted) {
  if (const auto* list = held_if<Stored>(value)) return *list;
  if (!value.isList() || !value.toList().empty()) throw_wrong_kind(value, wanted);
  return {};
}

/// Copies or moves a variant into raw memory. The commonest types do without `std::variant`'s table of functions.
template <class Source>
[[gnu::always_inline]] inline void construct_variant(void* place, Source&& source) {
  const auto is_constructed_as = [&]<class T>(std::in_place_type_t<T> type) {
    if (!std::holds_alternative<T>(source)) return false;
    new (place) IValue::Variant(type, std::get<T>(std::forward<Source>(source)));
    return true;
  };
  if (is_constructed_as(std::in_place_type<Tensor>) || is_constructed_as(std::in_place_type<std::monostate>) ||
      is_constructed_as(std::in_place_type<int64_t>) || is_constructed_as(std::in_place_type<bool>))
    return;
  new (place) IValue::Variant(std::forward<Source>(source));
}

bool owns_nothing(const IValue& value) { return holds_any<std::monostate, bool, int64_t, double>(value); }

/// Containers may nest more deeply than the stack allows, so the outermost one frees those that lie deep within it.
[[gnu::noinline]] void release_container(IValue::Variant& container) {
  constexpr int kDeepest = 64;
  [[gnu::tls_model("initial-exec")]] static thread_local constinit int depth = 0;
  [[gnu::tls_model("initial-exec")]] static thread_local constinit std::vector<IValue::Variant>* postponed = nullptr;
  if (depth == kDeepest) return postponed->push_back(std::move(container));
  std::vector<IValue::Variant> own;
  if (depth++ == 0) postponed = &own;
  container = std::monostate();
  while (!own.empty()) {
    const IValue::Variant last = std::move(own.back());
    own.pop_back();
  }
  --depth;
}

}  // namespace

template <class T, class... Arguments>
void IValue::construct(Arguments&&... arguments) {
  static_assert(sizeof(Variant) <= sizeof(storage_) && alignof(Variant) <= alignof(IValue));
  new (storage_.data()) Variant(std::in_place_type<T>, std::forward<Arguments>(arguments)...);
}

IValue::Variant& IValue::held() { return *std::launder(reinterpret_cast<Variant*>(storage_.data())); }

const IValue::Variant& IValue::variant() const {
  return *std::launder(reinterpret_cast<const Variant*>(storage_.data()));
}

IValue::IValue() { construct<std::monostate>(); }
IValue::IValue(std::nullopt_t /*none*/) : IValue() {}
IValue::IValue(const Tensor& tensor) { construct<Tensor>(tensor); }
IValue::IValue(Tensor&& tensor) { construct<Tensor>(std::move(tensor)); }
IValue::IValue(std::string text) { construct<std::string>(std::move(text)); }
IValue::IValue(std::string_view text) { construct<std::string>(text); }
IValue::IValue(ScalarType dtype) { construct<ScalarType>(dtype); }
IValue::IValue(TypeMeta dtype) { construct<ScalarType>(dtype); }
IValue::IValue(Device device) { construct<Device>(device); }
IValue::IValue(DeviceType device) { construct<Device>(device); }
IValue::IValue(Layout layout) { construct<Layout>(layout); }
IValue::IValue(MemoryFormat format) { construct<MemoryFormat>(format); }
IValue::IValue(Generator generator) { construct<Generator>(std::move(generator)); }
IValue::IValue(const TensorSpec& spec) { construct<TensorSpec>(spec); }
IValue::IValue(std::vector<TensorSpec> specs) { construct<std::vector<TensorSpec>>(std::move(specs)); }
IValue::IValue(IntArrayRef integers) { construct<Dims>(integers); }
IValue::IValue(const Dims& integers) { construct<Dims>(integers); }
IValue::IValue(const std::vector<int64_t>& integers) : IValue(IntArrayRef(integers)) {}
IValue::IValue(std::vector<double> reals) { construct<std::vector<double>>(std::move(reals)); }
IValue::IValue(TensorList tensors) : IValue(tensors.vec()) {}
IValue::IValue(std::vector<Tensor> tensors) { construct<std::vector<Tensor>>(std::move(tensors)); }
IValue::IValue(const GenericList& list) { construct<GenericList>(list); }
IValue::IValue(std::vector<IValue> elements) { construct<GenericList>(std::move(elements)); }
IValue::IValue(const GenericDict& dict) { construct<GenericDict>(dict); }

IValue::IValue(const Scalar& number) {
  if (number.isFloatingPoint()) {
    construct<double>(number.toDouble());
  } else if (number.isBoolean()) {
    construct<bool>(number.toBool());
  } else if (number.isComplex()) {
    construct<std::complex<double>>(number.toComplexDouble());
  } else {
    construct<int64_t>(number.toLong());
  }
}

IValue::IValue(const char* text) {
  check(text != nullptr, "IValue", "the string is a null pointer; pass nullopt for None");
  construct<std::string>(text);
}

IValue::IValue(TuplePointer tuple) : IValue() {
  if (tuple) held().emplace<TuplePointer>(std::move(tuple));
}

IValue::IValue(detail::BoxedObject object) : IValue() {
  if (object.pointer) held().emplace<detail::BoxedObject>(std::move(object));
}

IValue::IValue(const IValue& other) { construct_variant(storage_.data(), other.variant()); }
IValue::IValue(IValue&& other) noexcept { construct_variant(storage_.data(), std::move(other.held())); }

IValue::~IValue() {
  if (owns_nothing(*this)) return;
  // Each boxed call of an operator destroys a few of these, and the variant's destructor would make an indirect call.
  if (auto* tensor = std::get_if<Tensor>(&held())) {
    std::destroy_at(tensor);
    return;
  }
  if (holds_any<GenericList, TuplePointer, GenericDict, detail::BoxedObject>(*this)) release_container(held());
  held().~Variant();
}

IValue& IValue::operator=(const IValue& other) { return *this = IValue(other); }

IValue& IValue::operator=(IValue&& other) noexcept {
  if (this == &other) return *this;
  if (owns_nothing(*this)) {
    construct_variant(storage_.data(), std::move(other.held()));
    return *this;
  }
  // The new value is taken out first, since it may be an element of the list or the tuple that it replaces.
  IValue taken(std::move(other));
  held().~Variant();
  construct_variant(storage_.data(), std::move(taken.held()));
  return *this;
}

std::string IValue::tagKind() const { return kKindNames[variant().index()]; }

bool IValue::isNone() const { return holds_any<std::monostate>(*this); }
bool IValue::isTensor() const { return holds_any<Tensor>(*this); }
bool IValue::isBool() const { return holds_any<bool>(*this); }
bool IValue::isInt() const { return holds_any<int64_t>(*this); }
bool IValue::isDouble() const { return holds_any<double>(*this); }
bool IValue::isComplexDouble() const { return holds_any<std::complex<double>>(*this); }
bool IValue::isScalar() const { return holds_any<bool, int64_t, double, std::complex<double>>(*this); }
bool IValue::isString() const { return holds_any<std::string>(*this); }
bool IValue::isScalarType() const { return holds_any<ScalarType>(*this); }
bool IValue::isDevice() const { return holds_any<Device>(*this); }
bool IValue::isLayout() const { return holds_any<Layout>(*this); }
bool IValue::isMemoryFormat() const { return holds_any<MemoryFormat>(*this); }
bool IValue::isGenerator() const { return holds_any<Generator>(*this); }
bool IValue::isTuple() const { return holds_any<TuplePointer>(*this); }
bool IValue::isGenericDict() const { return holds_any<GenericDict>(*this); }
bool IValue::isCustomClass() const { return holds_any<detail::BoxedObject>(*this); }

bool IValue::isList() const {
  return holds_any<GenericList, Dims, std::vector<double>, std::vector<Tensor>, std::vector<TensorSpec>>(*this);
}
bool IValue::isIntList() const { return holds_any<Dims>(*this) || is_generic_list_of(*this, &IValue::isInt); }
bool IValue::isDoubleList() const {
  return holds_any<std::vector<double>>(*this) || is_generic_list_of(*this, &IValue::isDouble);
}
bool IValue::isTensorList() const {
  return holds_any<std::vector<Tensor>>(*this) || is_generic_list_of(*this, &IValue::isTensor);
}

const Tensor& IValue::toTensor() const& { return held_as<Tensor>(*this, "a Tensor"); }
Tensor IValue::toTensor() && { return held_as<Tensor>(*this, "a Tensor"); }

Scalar IValue::toScalar() const {
  if (const auto* integer = held_if<int64_t>(*this)) return *integer;
  if (const auto* real = held_if<double>(*this)) return *real;
  if (const auto* number = held_if<std::complex<double>>(*this)) return *number;
  return held_as<bool>(*this, "a number");
}

int64_t IValue::toInt() const {
  if (const auto* integer = held_if<int64_t>(*this)) return *integer;
  if (isDouble()) fail("IValue", "it holds the Double {}, not an integer; use toDouble", toScalar());
  return held_as<bool>(*this, "an integer") ? 1 : 0;
}

bool IValue::toBool() const { return toScalar().toBool(); }
double IValue::toDouble() const { return toScalar().toDouble(); }
const std::string& IValue::toStringRef() const { return held_as<std::string>(*this, "a String"); }
std::shared_ptr<ivalue::ConstantString> IValue::toString() const {
  return std::make_shared<ivalue::ConstantString>(toStringRef());
}
ScalarType IValue::toScalarType() const { return held_as<ScalarType>(*this, "a ScalarType"); }
Device IValue::toDevice() const { return held_as<Device>(*this, "a Device"); }
Layout IValue::toLayout() const { return held_as<Layout>(*this, "a Layout"); }
MemoryFormat IValue::toMemoryFormat() const { return held_as<MemoryFormat>(*this, "a MemoryFormat"); }
Generator IValue::toGenerator() const { return held_as<Generator>(*this, "a Generator"); }
TuplePointer IValue::toTuple() const { return held_as<TuplePointer>(*this, "a Tuple"); }
const ivalue::Tuple& IValue::toTupleRef() const { return *held_as<TuplePointer>(*this, "a Tuple"); }
GenericDict IValue::toGenericDict() const { return held_as<GenericDict>(*this, "a dict"); }
const TensorSpec& IValue::spec() const { return held_as<TensorSpec>(*this, "a TensorSpec"); }
const std::vector<TensorSpec>& IValue::specs() const {
  return held_as<std::vector<TensorSpec>>(*this, "a list of TensorSpecs");
}

std::vector<int64_t> IValue::toIntVector() const {
  if (const auto* list = held_if<Dims>(*this)) return {list->begin(), list->end()};
  return unbox_elements<int64_t>(*this, "a list of integers",
                                 [](const IValue& element) { return element.isInt() || element.isBool(); });
}

std::vector<double> IValue::toDoubleVector() const {
  if (const auto* list = held_if<std::vector<double>>(*this)) return *list;
  return unbox_elements<double>(*this, "a list of numbers", [](const IValue& element) { return element.isScalar(); });
}

std::vector<Tensor> IValue::toTensorVector() const {
  if (const auto* list = held_if<std::vector<Tensor>>(*this)) return *list;
  return unbox_elements<Tensor>(*this, "a list of Tensors", [](const IValue& element) { return element.isTensor(); });
}

List<int64_t> IValue::toIntList() const { return toIntVector(); }
List<double> IValue::toDoubleList() const { return toDoubleVector(); }
List<Tensor> IValue::toTensorList() const { return toTensorVector(); }

GenericList IValue::toList() const {
  const auto boxed = [](const auto* list) { return std::vector<IValue>(list->begin(), list->end()); };
  if (const auto* list = held_if<Dims>(*this)) return boxed(list);
  if (const auto* list = held_if<std::vector<double>>(*this)) return boxed(list);
  if (const auto* list = held_if<std::vector<Tensor>>(*this)) return boxed(list);
  if (const auto* list = held_if<std::vector<TensorSpec>>(*this)) return boxed(list);
  return held_as<GenericList>(*this, "a list");
}

ArrayRef<IValue> IValue::toListRef() const { return held_as<GenericList>(*this, "a generic list").elements(); }

IntArrayRef IValue::int_list() const { return view_elements<Dims>(*this, "an unboxed list of integers"); }

TensorList IValue::tensor_list() const {
  // A list of one tensor may have been boxed as that tensor.
  if (const auto* one = held_if<Tensor>(*this)) return *one;
  return view_elements<std::vector<Tensor>>(*this, "an unboxed list of Tensors");
}

TensorList IValue::tensors() const { return isTensor() || isTensorList() ? tensor_list() : TensorList(); }

const IValue* IValue::tuple_elements(size_t count) const {
  if (toTupleRef().size() != count) throw_wrong_kind(*this, fmt::format("a Tuple of {}", count));
  return toTupleRef().elements().data();
}

const std::shared_ptr<void>& IValue::object(const std::type_info& type) const {
  const auto* held = held_if<detail::BoxedObject>(*this);
  if (held == nullptr || *held->type != type) throw_wrong_kind(*this, "a " + type_name(type));
  return held->pointer;
}

}  // namespace wick
