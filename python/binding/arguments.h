#pragma once

#include <wick/call.h>

#include "python/binding/errors.h"
#include "python/binding/values.h"

#include <span>

// Matches a call from Python to a row of the function table, by PyTorch's conventions.

namespace wick::python {

/// A call's arguments, as the vectorcall protocol passes them.
struct PythonCall {
  std::span<PyObject* const> positional;
  /// The tuple of keywords, or null. Their values follow the positional ones.
  PyObject* keywords = nullptr;

  size_t keyword_count() const { return keywords == nullptr ? 0 : PyTuple_GET_SIZE(keywords); }
  PyObject* keyword(size_t i) const { return PyTuple_GET_ITEM(keywords, i); }
  PyObject* keyword_value(size_t i) const { return positional.data()[positional.size() + i]; }
  /// The value for an interned keyword, or null.
  PyObject* find(PyObject* name) const;
};

/// A row of the table, as Python calls it.
struct Overload {
  struct Parameter {
    const FunctionSchema::Parameter* schema;
    /// The keywords that mean it, interned. The first is PyTorch's own.
    std::vector<PyObject*> names;
    bool is_keyword_only = false;
    /// For a tensor, whether a number may stand for it.
    bool takes_number = false;
  };

  explicit Overload(const FunctionSchema& row);
  /// Such as "sum(input: Tensor, *, dtype: dtype | None = None)".
  std::string signature(bool as_method) const;

  const FunctionSchema* schema;
  /// Those other than the `out_count` results, for which Python has the one keyword `out`.
  std::vector<Parameter> parameters;
  size_t out_count = 0;
  /// The position of a list of integers that may be spread over the arguments, as in `view(2, 3)`.
  optional<size_t> variadic;
  /// Whether it makes a tensor, and so takes `requires_grad`.
  bool is_factory = false;
};

/// The conversions that are tried only if no overload fits without them: a tensor for a number, a number for a tensor,
/// None for a default and the reverse.
enum class Conversions : bool { Exact, Loose };

/// The arguments of a call, converted for one overload.
class Arguments {
 public:
  /// `out` is the value of that keyword, for an overload that takes it. If they do not fit, `problem` is set to the
  /// reason, unless it is null.
  Arguments(const Overload& overload, const PythonCall& call, PyObject* out, Conversions conversions,
            std::string* problem = nullptr);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() = default;

  bool fit() const { return fit_; }
  /// Whether a tensor's class may have a `__torch_function__`.
  bool has_subclass() const { return has_subclass_; }
  IValue invoke() const;

  static constexpr size_t kMostParameters = 16;

 private:
  using Given = std::array<PyObject*, kMostParameters>;

  /// Constructing and destroying only the values that are used saves much of a small operator's time.
  struct Values {
    Values() {}  // NOLINT(modernize-use-equals-default): that would be deleted, because of the union.
    Values(const Values&) = delete;
    Values& operator=(const Values&) = delete;
    ~Values() { std::destroy_n(items, count); }

    union {
      IValue items[kMostParameters];  // NOLINT(modernize-avoid-c-arrays): its elements begin their lives one by one.
    };
    size_t count = 0;
  };

  template <class... Parts>
  bool refuse(const Parts&... parts) const {
    if (problem_ != nullptr) *problem_ = str(parts...);
    return false;
  }
  template <class T>
  bool push(T&& value) {
    new (values_.items + values_.count) IValue(std::forward<T>(value));
    ++values_.count;
    return true;
  }

  bool bind(const PythonCall& call, PyObject* out);
  bool place_keywords(const PythonCall& call, Given& given) const;
  bool push_outs(PyObject* out);
  bool push_argument(const Overload::Parameter& parameter, PyObject* given);
  bool push_converted(const Overload::Parameter& parameter, PyObject* given);
  bool push_integers(std::span<PyObject* const> items);
  bool push_list(FunctionSchema::Type type, std::span<PyObject* const> items);
  const Tensor& use_tensor(PyObject* object);
  bool read_number(PyObject* object, Scalar& number, bool from_tensor);
  bool read_integer(PyObject* object, int64_t& integer, bool from_tensor);

  const Overload& overload_;
  bool is_loose_;
  std::string* problem_;
  Values values_;
  Workload workload_;
  bool has_subclass_ = false;
  bool fit_;
};

/// The keywords that are not parameters of a row, interned.
PyObject* out_keyword();
PyObject* requires_grad_keyword();

/// The elements of a tuple or a list. They stay in place only until Python code runs.
inline std::span<PyObject* const> items_of(PyObject* sequence) {
  return {PySequence_Fast_ITEMS(sequence), static_cast<size_t>(PySequence_Fast_GET_SIZE(sequence))};
}
inline bool is_tuple_or_list(PyObject* object) { return PyTuple_Check(object) || PyList_Check(object); }
/// A tuple itself, or the elements that a list has now.
inline nb::object frozen(PyObject* sequence) {
  return PyList_Check(sequence) ? checked(PyList_AsTuple(sequence)) : nb::borrow(sequence);
}

}  // namespace wick::python
