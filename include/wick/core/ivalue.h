#pragma once

#include <wick/core/list.h>
#include <wick/tensor.h>

#include <typeinfo>
#include <variant>

namespace wick {

class IValue;
template <>
class List<IValue>;
using GenericList = List<IValue>;
class GenericDict;
namespace ivalue {
class ConstantString;
class Object;
class Tuple;
}  // namespace ivalue
namespace jit {
class Module;
struct Type;
}  // namespace jit

namespace detail {

/// An object of any class, as an `IValue` holds it.
struct BoxedObject {
  std::shared_ptr<void> pointer;
  const std::type_info* type;
};

template <class T, template <class...> class Template>
inline constexpr bool kIsInstanceOf = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsInstanceOf<Template<Arguments...>, Template> = true;

}  // namespace detail

/// A value whose type is known only at run time: a boxed argument or result of an operator, an entry of a custom
/// function's `saved_data`, or a value in an archive. Asking for a type that it does not hold throws.
///
/// Copies share a tensor, a generator, a generic list, a tuple, a dict or an object. A list that was made from
/// `int64_t`s, `double`s or `Tensor`s is stored unboxed, and is copied with the value.
class WICK_API IValue {
 public:
  /// None.
  IValue();
  IValue(std::nullopt_t none);
  IValue(const Tensor& tensor);
  IValue(Tensor&& tensor);
  /// A number is stored as a bool, an `int64_t` or a `double`.
  IValue(const Scalar& number);
  template <class T>
  IValue(std::complex<T> number) : IValue(Scalar(number)) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  IValue(T number) : IValue(Scalar(number)) {}
  IValue(std::string text);
  IValue(std::string_view text);
  IValue(const char* text);
  IValue(ScalarType dtype);
  IValue(TypeMeta dtype);
  IValue(Device device);
  IValue(DeviceType device);
  IValue(Layout layout);
  IValue(MemoryFormat format);
  /// Any other enumeration is stored as an integer.
  template <class T>
    requires std::is_enum_v<T>
  IValue(T choice) : IValue(static_cast<int64_t>(choice)) {}
  IValue(Generator generator);
  IValue(const TensorSpec& spec);
  IValue(std::vector<TensorSpec> specs);

  IValue(IntArrayRef integers);
  IValue(const Dims& integers);
  IValue(const std::vector<int64_t>& integers);
  IValue(std::vector<double> reals);
  IValue(TensorList tensors);
  IValue(std::vector<Tensor> tensors);
  /// Two or more tensors or numbers in braces make a list, as in `call("view", {x, {3, 2}})`. One alone stays itself.
  template <std::same_as<Tensor>... More>
  IValue(const Tensor& first, const Tensor& second, const More&... more)
      : IValue(std::vector{first, second, more...}) {}
  template <class... Numbers>
    requires(sizeof...(Numbers) > 1 && (std::is_arithmetic_v<Numbers> && ...))
  IValue(Numbers... numbers)
      : IValue(std::vector<std::common_type_t<int64_t, Numbers...>>{
            static_cast<std::common_type_t<int64_t, Numbers...>>(numbers)...}) {}
  /// This settles `IValue({a, b})`, which several constructors would otherwise accept.
  template <size_t kCount>
  IValue(const Tensor (&tensors)[kCount]) : IValue(TensorList(tensors)) {}
  IValue(const GenericList& list);
  IValue(std::vector<IValue> elements);
  /// A list of any other type becomes a generic list.
  template <class T>
  IValue(const std::vector<T>& elements) : IValue(std::vector<IValue>(elements.begin(), elements.end())) {}
  template <class T>
  IValue(ArrayRef<T> elements) : IValue(elements.vec()) {}

  IValue(std::shared_ptr<ivalue::Tuple> tuple);
  template <class... Elements>
  IValue(const std::tuple<Elements...>& tuple);
  IValue(const GenericDict& dict);
  /// An opaque object, which `toCustomClass<T>` gives back. A null pointer is None.
  template <class T>
  IValue(std::shared_ptr<T> object) : IValue(detail::BoxedObject{std::move(object), &typeid(T)}) {}
  template <class T>
  IValue(const optional<T>& value) : IValue(value ? IValue(*value) : IValue()) {}

  IValue(const IValue& other);
  IValue(IValue&& other) noexcept;
  IValue& operator=(const IValue& other);
  IValue& operator=(IValue&& other) noexcept;
  ~IValue();

  /// The name of what it holds, for messages: "None", "Tensor", "Int", "Double", "IntList", "GenericDict" and so on.
  std::string tagKind() const;

  bool isNone() const;
  /// True of an undefined tensor too.
  bool isTensor() const;
  bool isBool() const;
  bool isInt() const;
  bool isDouble() const;
  bool isComplexDouble() const;
  /// Whether it is any of those four.
  bool isScalar() const;
  bool isString() const;
  bool isScalarType() const;
  bool isDevice() const;
  bool isLayout() const;
  bool isMemoryFormat() const;
  bool isGenerator() const;
  /// True of every kind of list.
  bool isList() const;
  /// These are also true of a generic list whose elements all have that type, and so of an empty one.
  bool isIntList() const;
  bool isDoubleList() const;
  bool isTensorList() const;
  bool isTuple() const;
  bool isGenericDict() const;
  bool isCustomClass() const;
  /// Whether it is an instance of a saved model's class, and whether that is a module.
  bool isObject() const;
  bool isModule() const;

  const Tensor& toTensor() const&;
  Tensor toTensor() &&;
  /// These accept any number, except that `toInt` refuses a real one.
  bool toBool() const;
  int64_t toInt() const;
  double toDouble() const;
  Scalar toScalar() const;
  std::complex<double> toComplexDouble() const { return toScalar().toComplexDouble(); }
  const std::string& toStringRef() const;
  std::shared_ptr<ivalue::ConstantString> toString() const;
  std::string_view toStringView() const { return toStringRef(); }
  ScalarType toScalarType() const;
  Device toDevice() const;
  Layout toLayout() const;
  MemoryFormat toMemoryFormat() const;
  Generator toGenerator() const;
  /// These accept any list whose elements `toInt`, `toDouble` or `toTensor` accepts, and return a copy.
  std::vector<int64_t> toIntVector() const;
  std::vector<double> toDoubleVector() const;
  std::vector<Tensor> toTensorVector() const;
  List<int64_t> toIntList() const;
  List<double> toDoubleList() const;
  List<Tensor> toTensorList() const;
  /// A generic list itself, or a new one with the elements of any other list.
  GenericList toList() const;
  /// The elements of a generic list, which live as long as it does.
  ArrayRef<IValue> toListRef() const;
  std::shared_ptr<ivalue::Tuple> toTuple() const;
  const ivalue::Tuple& toTupleRef() const;
  GenericDict toGenericDict() const;
  std::shared_ptr<ivalue::Object> toObject() const;
  jit::Module toModule() const;
  template <class T>
  std::shared_ptr<T> toCustomClass() const {
    return std::static_pointer_cast<T>(object(typeid(T)));
  }

  /// The value as any type that it can be made from. A `std::string_view`, an `IntArrayRef` or a `TensorList` points
  /// into this value, and the last two need a list that is stored unboxed.
  template <class T>
  T to() const;
  template <class T>
  optional<T> toOptional() const {
    return isNone() ? optional<T>() : optional<T>(to<T>());
  }
  /// The value as an argument for a parameter of type `T`. It is `to`, but does not copy a tensor or a `TensorSpec`.
  template <class T>
  decltype(auto) as() const;

  /// The tensors in an operator's argument: one, those of a `TensorList`, or none.
  TensorList tensors() const;

  using Variant =
      std::variant<std::monostate, Tensor, bool, int64_t, double, std::string, ScalarType, Device, Layout, MemoryFormat,
                   Generator, TensorSpec, std::vector<TensorSpec>, Dims, std::vector<double>, std::vector<Tensor>,
                   GenericList, std::shared_ptr<ivalue::Tuple>, GenericDict, detail::BoxedObject, std::complex<double>>;
  /// What is stored, for `std::visit`.
  const Variant& variant() const;

  /// Prints the value. A tensor is shown by its dtype, sizes and layout.
  friend WICK_API std::ostream& operator<<(std::ostream& out, const IValue& value);

 private:
  explicit IValue(detail::BoxedObject object);
  template <class T, class... Arguments>
  void construct(Arguments&&... arguments);
  Variant& held();

  IntArrayRef int_list() const;
  TensorList tensor_list() const;
  const TensorSpec& spec() const;
  const std::vector<TensorSpec>& specs() const;
  const std::shared_ptr<void>& object(const std::type_info& type) const;
  /// The elements of a tuple, which must have `count` of them.
  const IValue* tuple_elements(size_t count) const;

  /// Holds a `Variant`. A member of that type would make every source that includes this header instantiate it.
  alignas(void*) std::array<std::byte, sizeof(TensorSpec) + sizeof(void*)> storage_;
};

/// A list of values of any types. Copies share their elements, as Python's lists do.
template <>
class WICK_API List<IValue> {
 public:
  using value_type = IValue;

  List();
  List(std::vector<IValue> elements);
  /// LibTorch asks for the elements' type, which Wick does not need.
  explicit List(const std::shared_ptr<const jit::Type>& /*type*/) : List() {}
  // There is no move, which would leave a handle to nothing.
  List(const List& other) noexcept;
  List& operator=(const List& other) noexcept;
  ~List();

  size_t size() const;
  bool empty() const { return size() == 0; }
  const IValue* begin() const;
  const IValue* end() const;
  /// These throw if there is no such position.
  IValue get(size_t position) const;
  IValue operator[](size_t position) const { return get(position); }
  void set(size_t position, IValue value) const;
  void push_back(IValue value) const;
  template <class... Args>
  void emplace_back(Args&&... arguments) const {
    push_back(IValue(std::forward<Args>(arguments)...));
  }
  void reserve(size_t capacity) const;

  /// The shared elements, for any other change.
  std::vector<IValue>& elements() const { return *elements_; }
  std::vector<IValue> vec() const;
  /// A list with the same elements that shares no later change.
  List copy() const;
  /// Whether both are handles to one list.
  bool is(const List& other) const { return &elements() == &other.elements(); }

 private:
  std::shared_ptr<std::vector<IValue>> elements_;
};

namespace ivalue {

/// What `IValue::toString` points to.
class ConstantString {
 public:
  explicit ConstantString(std::string text) : text_(std::move(text)) {}
  const std::string& string() const { return text_; }

 private:
  std::string text_;
};

/// A tuple's elements: a vector that cannot be changed.
class TupleElements {
 public:
  explicit TupleElements(std::vector<IValue> elements) : elements_(std::move(elements)) {}

  size_t size() const { return elements_.size(); }
  bool empty() const { return elements_.empty(); }
  const IValue* data() const { return elements_.data(); }
  const IValue* begin() const { return data(); }
  const IValue* end() const { return data() + size(); }
  /// These throw if there is no such position.
  const IValue& at(size_t position) const { return ArrayRef<IValue>(data(), size()).at(position); }
  const IValue& operator[](size_t position) const { return at(position); }
  const IValue& front() const { return at(0); }
  const IValue& back() const { return at(size() - 1); }

  std::vector<IValue> vec() const { return elements_; }
  operator const std::vector<IValue>&() const { return elements_; }

 private:
  std::vector<IValue> elements_;
};

/// A fixed sequence of values.
class WICK_API Tuple {
 public:
  explicit Tuple(std::vector<IValue> elements);
  ~Tuple();

  static std::shared_ptr<Tuple> create(std::vector<IValue> elements);
  template <class... Elements>
    requires(sizeof...(Elements) != 1 || !(std::same_as<Elements, TupleElements> && ...))
  static std::shared_ptr<Tuple> create(const Elements&... elements) {
    return create(std::vector<IValue>{IValue(elements)...});
  }

  const TupleElements& elements() const { return elements_; }
  size_t size() const;

 private:
  TupleElements elements_;
};

}  // namespace ivalue

/// A dict that keeps the order of insertion. Copies share their entries, as Python's dicts do. A key is an integer, a
/// real number, a bool or a string, and keys of different types are never equal.
class WICK_API GenericDict {
 public:
  class Entry {
   public:
    const IValue& key() const { return key_; }
    const IValue& value() const { return value_; }

   private:
    friend GenericDict;
    IValue key_;
    IValue value_;
  };

  GenericDict();
  /// LibTorch asks for the types of the keys and the values, which Wick does not need.
  GenericDict(const std::shared_ptr<const jit::Type>& /*key*/, const std::shared_ptr<const jit::Type>& /*value*/)
      : GenericDict() {}
  // There is no move, which would leave a handle to nothing.
  GenericDict(const GenericDict& other) noexcept;
  GenericDict& operator=(const GenericDict& other) noexcept;
  ~GenericDict();

  size_t size() const;
  bool empty() const { return size() == 0; }
  const Entry* begin() const;
  const Entry* end() const;
  /// The entry for `key`, or `end()`.
  const Entry* find(const IValue& key) const;
  bool contains(const IValue& key) const { return find(key) != end(); }
  /// Throws if there is no such key.
  IValue at(const IValue& key) const;

  /// Both return the entry for `key`, and whether it is new. `insert` leaves the value of an existing key alone.
  std::pair<const Entry*, bool> insert(IValue key, IValue value) const;
  std::pair<const Entry*, bool> insert_or_assign(IValue key, IValue value) const;
  /// Returns the number of entries that it removed.
  size_t erase(const IValue& key) const;
  void clear() const;
  void reserve(size_t capacity) const;

  /// A dict with the same entries that shares no later change.
  GenericDict copy() const;
  /// Whether both are handles to one dict.
  bool is(const GenericDict& other) const { return table_.get() == other.table_.get(); }
  /// An address that only the handles to this dict share.
  const void* identity() const { return table_.get(); }

 private:
  struct Table;
  std::shared_ptr<Table> table_;
};

template <class... Elements>
IValue::IValue(const std::tuple<Elements...>& tuple)
    : IValue(std::apply([](const auto&... each) { return ivalue::Tuple::create({IValue(each)...}); }, tuple)) {}

template <class T>
T IValue::to() const {
  if constexpr (std::is_same_v<T, IValue>) {
    return *this;
  } else if constexpr (std::is_same_v<T, Tensor>) {
    return toTensor();
  } else if constexpr (std::is_same_v<T, Scalar>) {
    return toScalar();
  } else if constexpr (std::is_same_v<T, int64_t>) {
    return toInt();
  } else if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T>) {
    return toScalar().to<T>();
  } else if constexpr (std::is_integral_v<T>) {
    return Scalar(toInt()).to<T>();
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    return toStringRef();
  } else if constexpr (std::is_same_v<T, ScalarType> || std::is_same_v<T, TypeMeta>) {
    return toScalarType();
  } else if constexpr (std::is_same_v<T, Device>) {
    return toDevice();
  } else if constexpr (std::is_same_v<T, DeviceType>) {
    return toDevice().type();
  } else if constexpr (std::is_same_v<T, Layout>) {
    return toLayout();
  } else if constexpr (std::is_same_v<T, MemoryFormat>) {
    return toMemoryFormat();
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(toInt());
  } else if constexpr (std::is_same_v<T, Generator>) {
    return toGenerator();
  } else if constexpr (std::is_same_v<T, TensorSpec>) {
    return spec();
  } else if constexpr (std::is_same_v<T, IntArrayRef>) {
    return int_list();
  } else if constexpr (std::is_same_v<T, TensorList>) {
    return tensor_list();
  } else if constexpr (std::is_same_v<T, Dims>) {
    return Dims(toIntVector());
  } else if constexpr (std::is_same_v<T, GenericList>) {
    return toList();
  } else if constexpr (std::is_same_v<T, GenericDict>) {
    return toGenericDict();
  } else if constexpr (std::is_same_v<T, std::shared_ptr<ivalue::Tuple>>) {
    return toTuple();
  } else if constexpr (detail::kIsInstanceOf<T, std::shared_ptr>) {
    return toCustomClass<typename T::element_type>();
  } else if constexpr (detail::kIsInstanceOf<T, std::optional>) {
    return toOptional<typename T::value_type>();
  } else if constexpr (detail::kIsInstanceOf<T, std::tuple>) {
    [[maybe_unused]] const IValue* elements = tuple_elements(std::tuple_size_v<T>);
    return [&]<size_t... I>(std::index_sequence<I...> /*positions*/) {
      return T{elements[I].template to<std::tuple_element_t<I, T>>()...};
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (std::is_base_of_v<std::vector<int64_t>, T>) {
    return toIntVector();
  } else if constexpr (std::is_base_of_v<std::vector<double>, T>) {
    return toDoubleVector();
  } else if constexpr (std::is_base_of_v<std::vector<Tensor>, T>) {
    return toTensorVector();
  } else {
    static_assert(detail::kIsInstanceOf<T, std::vector> || detail::kIsInstanceOf<T, List>,
                  "an IValue cannot hold this type");
    T list;
    for (const IValue& element : toList()) list.push_back(element.to<typename T::value_type>());
    return list;
  }
}

template <class T>
decltype(auto) IValue::as() const {
  using Plain = std::remove_cvref_t<T>;
  if constexpr (std::is_same_v<Plain, Tensor>) {
    return toTensor();
  } else if constexpr (std::is_same_v<Plain, TensorSpec>) {
    return spec();
  } else if constexpr (std::is_same_v<Plain, std::vector<TensorSpec>>) {
    return specs();
  } else {
    return to<Plain>();
  }
}

}  // namespace wick
