#pragma once

#include "tests/ops/harness/operand.h"

#include <functional>
#include <string>

namespace wick::test {

using Tensors = std::vector<Tensor>;

/// A set of dtypes.
class Dtypes {
 public:
  constexpr Dtypes(std::initializer_list<ScalarType> members) {
    for (const ScalarType member : members) bits_ |= 1U << static_cast<int>(member);
  }
  constexpr bool has(ScalarType dtype) const { return ((bits_ >> static_cast<int>(dtype)) & 1U) != 0; }
  friend constexpr Dtypes operator|(Dtypes a, Dtypes b) {
    a.bits_ |= b.bits_;
    return a;
  }

 private:
  unsigned bits_ = 0;
};

inline constexpr Dtypes kFloats{kHalf, kBFloat16, kFloat, kDouble};
inline constexpr Dtypes kIntegers{kByte, kChar, kShort, kInt, kLong};
inline constexpr Dtypes kNumbers = kFloats | kIntegers;
inline constexpr Dtypes kBits = kIntegers | Dtypes{kBool};
inline constexpr Dtypes kAnyDtype = kFloats | kBits;

/// What a row's placeholders stand for in one call.
struct Binding {
  Tensors inputs;
  /// For an `_out` form.
  Tensors outs;
  TensorOptions options;
};

/// One way to call an operator.
struct CallForm {
  enum class Kind : uint8_t { Functional, InPlace, Out };

  Kind kind;
  std::string label;
  std::function<Tensors(Binding&)> call;
};

/// The sizes of each operand. The last stands for any that follow.
using Sample = std::vector<Ints>;

/// What a random operator's elements must look like.
struct Distribution {
  /// The probability of a value no greater than the argument.
  std::function<double(double)> cdf;
  /// Values lie in [low, high).
  double low = -kInf;
  double high = kInf;
};

/// A way in which a row departs from what the harness assumes.
enum class Trait : uint8_t {
  /// Operands broadcast, are converted to a common dtype, and meet element by element.
  Elementwise,
  /// The tensor operands may differ in dtype.
  Promotes,
  /// The results share the storage of operand 0, and an in-place form changes its sizes.
  View,
  /// A channels-last operand 0 gives a channels-last result.
  KeepsChannelsLast,
  /// The result is only defined for contiguous operands.
  NeedsContiguous,
  /// The result is only defined for values in the operands' ranges.
  NeedsOrdinaryValues,
  /// A NaN spreads as the reference says, but an infinity may turn into NaN on the way.
  NeedsFiniteValues,
  /// A result that would be subnormal may be zero.
  FlushesSubnormals,
  /// A zero may have either sign.
  AnyZeroSign,
  /// It is made of several operators, so 16-bit values are rounded between them.
  RoundsBetweenSteps,
  /// The same, but only on CUDA.
  RoundsBetweenStepsOnCuda,
  /// It is made of operators that autocast treats differently.
  MixesPolicies,
  /// The result never requires grad, although it is floating.
  Detached,
  /// Differentiating the gradient must throw.
  NoSecondDerivative,
};

/// One operator with one choice of its arguments that are not tensors. `Table::add` starts a row, and the setters,
/// which chain, finish it.
struct Row {
  /// The dtypes that work: all, unless this is called. The others must throw.
  Row& takes(Dtypes supported);
  /// The result's dtype, or how it follows from the operands'. By default it is the same.
  Row& gives(ScalarType dtype);
  Row& gives(ScalarType (*rule)(ScalarType));

  /// Adds a sample. Whole Jacobians are checked on the first, so it should be small and not empty.
  Row& on(const Ints& x);
  Row& on(const Ints& x, const Ints& y);
  Row& on(const Ints& x, const Ints& y, const Ints& z);
  Row& on_each(const std::vector<Ints>& sizes);
  /// Adds a sample that must throw.
  Row& refuses(Sample sample);

  /// The reference, for one result or for several.
  Row& expect(std::function<Array(const Arrays&)> one);
  Row& expect_all(std::function<Arrays(const Arrays&)> several);
  /// Adds a result to the reference: the elements of operand 0 at row-major positions `first` + index * `steps`.
  Row& picks(const Ints& sizes, const Ints& steps, int64_t first = 0);
  /// The same, for a result that must be a `View`.
  Row& views(const Ints& sizes, const Ints& steps, int64_t first = 0);
  /// In place of a reference.
  Row& draws(Distribution expected);
  /// The error allowed, in epsilons of the type that computes (float32 for 16-bit floats). By default it is none.
  Row& within(double allowed);
  Row& is(Trait trait);
  /// That result does not require grad, although it is floating. `Trait::Detached` says this of all of them.
  Row& detaches(size_t result);

  /// Makes the row `Elementwise`, with samples that suit that.
  Row& elementwise();
  /// An elementwise reference, as a function of doubles, of exact integers, or of either.
  template <class F>
  Row& maps(F function) {
    return map_reals(spread<double>(function));
  }
  template <class F>
  Row& maps_integers(F function) {
    return map_integers(spread<Wide>(function));
  }
  template <class F>
  Row& maps_exactly(F function) {
    return maps(function).maps_integers(function);
  }

  void add_form(CallForm::Kind kind, const char* owner, std::function<Tensors(Binding&)> call);

  bool has(Trait trait) const { return ((traits_ >> static_cast<int>(trait)) & 1U) != 0; }
  /// Whether a result with that position and dtype must require grad.
  bool differentiates(size_t result, ScalarType dtype) const;
  /// Whether the row is known to have one result without running its reference, as a random or a mapped one is.
  bool has_one_result() const { return !reference_; }
  bool is_random() const { return static_cast<bool>(distribution.cdf); }
  /// The results, followed by the new values of the written operands. `result_dtype` is that of the first.
  Arrays evaluate(const Arrays& inputs, ScalarType result_dtype) const;

  std::string name;
  /// The arguments as they would be written, for messages.
  std::string arguments;
  Operands operands;
  /// The first is the one that most checks use.
  std::vector<CallForm> forms;
  std::vector<Sample> samples;
  std::vector<Sample> refused;
  Dtypes dtypes = kAnyDtype;
  std::function<ScalarType(ScalarType)> result_dtype;
  Distribution distribution;
  double epsilons = 0;

 private:
  template <class T>
  using Map = T (*)(const T*);

  template <class T, class F>
  static Map<T> spread(F /*without_captures*/) {
    return [](const T* x) {
      constexpr F function;
      if constexpr (std::is_invocable_v<F, T>) {
        return static_cast<T>(function(x[0]));
      } else if constexpr (std::is_invocable_v<F, T, T>) {
        return static_cast<T>(function(x[0], x[1]));
      } else {
        return static_cast<T>(function(x[0], x[1], x[2]));
      }
    };
  }
  Row& map_reals(Map<double> function);
  Row& map_integers(Map<Wide> function);

  unsigned traits_ = 0;
  unsigned detached_results_ = 0;
  std::function<Arrays(const Arrays&)> reference_;
  Map<double> real_map_ = nullptr;
  Map<Wide> integer_map_ = nullptr;
};

/// Rules for `Row::gives`.
ScalarType floating(ScalarType dtype);
ScalarType widened(ScalarType dtype);

}  // namespace wick::test
