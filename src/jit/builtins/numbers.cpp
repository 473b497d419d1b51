// Arithmetic on plain numbers. The names in the namespace `python` are those of exported graphs.

#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/core/modes.h"
#include "src/io/errors.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/python.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace wick::jit {
namespace {

bool is_whole(Value number) { return number.isInt() || number.isBool(); }

/// Integers wrap around, as in TorchScript.
template <class Operation>
IValue arithmetic(Value a, Value b, Operation operation) {
  if (a.isComplexDouble() || b.isComplexDouble()) return operation(a.toComplexDouble(), b.toComplexDouble());
  if (!is_whole(a) || !is_whole(b)) return operation(a.toDouble(), b.toDouble());
  return static_cast<int64_t>(operation(static_cast<uint64_t>(a.toInt()), static_cast<uint64_t>(b.toInt())));
}

IValue negated(Value number) { return number.isDouble() ? -number.toDouble() : arithmetic(0, number, std::minus()); }

/// The quotient, rounded down, and the remainder, which has the divisor's sign.
std::tuple<IValue, IValue> divmod(Value a, Value b) {
  if (!is_whole(a) || !is_whole(b)) {
    const double divisor = b.toDouble();
    const double rest = std::fmod(a.toDouble(), divisor);
    return {std::floor(a.toDouble() / divisor), rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest};
  }
  const int64_t divisor = b.toInt();
  require(divisor != 0, "{} is divided by zero; check the inputs", a.toInt());
  if (divisor == -1) return {negated(a), 0};
  const auto [quotient, rest] = std::div(a.toInt(), divisor);
  if (rest != 0 && (rest < 0) != (divisor < 0)) return {quotient - 1, rest + divisor};
  return {quotient, rest};
}

/// Throws if the number is too large.
int64_t truncated(double number) {
  require(std::abs(number) < 0x1p63, "{} does not fit an integer; check the inputs", number);
  return static_cast<int64_t>(number);
}

IValue python_power(Value base, Value exponent) {
  if (!is_whole(base) || !is_whole(exponent) || exponent.toInt() < 0)
    return std::pow(base.toDouble(), exponent.toDouble());
  uint64_t result = 1;
  auto factor = static_cast<uint64_t>(base.toInt());
  for (int64_t rest = exponent.toInt(); rest > 0; rest /= 2, factor *= factor) result *= rest % 2 == 1 ? factor : 1;
  return static_cast<int64_t>(result);
}

template <class Operation>
IValue bitwise(Value a, Value b, Operation operation) {
  const int64_t bits = operation(a.toInt(), b.toInt());
  return a.isBool() && b.isBool() ? IValue(bits != 0) : IValue(bits);
}

int64_t checked_shift(int64_t bits) {
  require(bits >= 0 && bits < 64, "cannot shift by {} bits; use 0 to 63", bits);
  return bits;
}

/// The result is a real number if either is.
IValue promoted(Value chosen, Value a, Value b) { return a.isDouble() || b.isDouble() ? chosen.toDouble() : chosen; }

void define_operators(Builtins& numbers) {
  numbers.add("add", [](Value a, Value b) { return arithmetic(a, b, std::plus()); });
  numbers.add("sub", [](Value a, Value b) { return arithmetic(a, b, std::minus()); });
  numbers.add("mul", [](Value a, Value b) { return arithmetic(a, b, std::multiplies()); });
  numbers.add("div div_0_3 python::truediv", [](Value a, Value b) -> IValue {
    if (a.isComplexDouble() || b.isComplexDouble()) return a.toComplexDouble() / b.toComplexDouble();
    return a.toDouble() / b.toDouble();
  });
  numbers.add("neg", [](Value a) { return negated(a); });
  numbers.add("python::pos", [](Value a) { return a; });
  numbers.add("divmod", [](Value a, Value b) { return divmod(a, b); });
  numbers.add("floordiv", [](Value a, Value b) { return std::get<0>(divmod(a, b)); });
  numbers.add("remainder python::mod", [](Value a, Value b) { return std::get<1>(divmod(a, b)); });
  numbers.add("pow", [](double a, double b) { return std::pow(a, b); });
  numbers.add("python::pow", [](Value a, Value b) { return python_power(a, b); });

  numbers.add("__and__ python::and_", [](Value a, Value b) { return bitwise(a, b, std::bit_and()); });
  numbers.add("__or__ python::or_", [](Value a, Value b) { return bitwise(a, b, std::bit_or()); });
  numbers.add("__xor__", [](Value a, Value b) { return bitwise(a, b, std::bit_xor()); });
  numbers.add("__not__ python::sym_not", [](bool a) { return !a; });
  numbers.add("__lshift__ python::lshift", [](int64_t a, int64_t bits) { return a << checked_shift(bits); });
  numbers.add("__rshift__ python::rshift", [](int64_t a, int64_t bits) { return a >> checked_shift(bits); });

  numbers.add("lt", [](Value a, Value b) { return python_less(a, b); });
  numbers.add("gt", [](Value a, Value b) { return python_less(b, a); });
  numbers.add("le", [](Value a, Value b) { return python_less(a, b) || python_equal(a, b); });
  numbers.add("ge", [](Value a, Value b) { return python_less(b, a) || python_equal(a, b); });
  numbers.add("prim::min min sym_min", [](Value a, Value b) { return promoted(python_less(b, a) ? b : a, a, b); });
  numbers.add("prim::max max sym_max", [](Value a, Value b) { return promoted(python_less(a, b) ? b : a, a, b); });
  numbers.add("python::sym_ite", [](bool condition, Value a, Value b) { return condition ? a : b; });
  numbers.add("prim::abs abs", [](Value a) -> IValue {
    if (a.isComplexDouble()) return std::abs(a.toComplexDouble());
    return std::signbit(a.toDouble()) ? negated(a) : a;
  });
}

void define_conversions(Builtins& numbers) {
  numbers.add("Int sym_int trunc", [](Value a) { return is_whole(a) ? a.toInt() : truncated(a.toDouble()); });
  numbers.add("floor", [](Value a) { return is_whole(a) ? a.toInt() : truncated(std::floor(a.toDouble())); });
  numbers.add("ceil", [](Value a) { return is_whole(a) ? a.toInt() : truncated(std::ceil(a.toDouble())); });
  numbers.add("Float sym_float", [](double a) { return a; });
  numbers.add("Bool", [](bool a) { return a; });
  numbers.add("ScalarImplicit", [](Value a) { return a; });
  numbers.add("Complex", [](double real, double imaginary) { return std::complex(real, imaginary); });
  numbers.add("prim::NumToTensor", [](const Scalar& a) {
    // Like the arithmetic that follows it, this must not wait for a compiled graph.
    const ModeScope at_once(modes::kDefer, false);
    return scalar_tensor(a, TensorOptions(a.type()).device(kCPU));
  });
  numbers.add("chr", [](int64_t code) {
    require(code >= 0 && code < 0x80, "{} is not an ASCII character; use one that is", code);
    return std::string(1, static_cast<char>(code));
  });
}

void define_math(Builtins& numbers) {
  using Unary = std::pair<std::string_view, double (*)(double)>;
  for (const auto& [names, function] : std::initializer_list<Unary>{{"sqrt python::_sym_sqrt", std::sqrt},
                                                                    {"exp", std::exp},
                                                                    {"expm1", std::expm1},
                                                                    {"log10", std::log10},
                                                                    {"log2", std::log2},
                                                                    {"log1p", std::log1p},
                                                                    {"sin", std::sin},
                                                                    {"cos", std::cos},
                                                                    {"tan", std::tan},
                                                                    {"asin", std::asin},
                                                                    {"acos", std::acos},
                                                                    {"atan", std::atan},
                                                                    {"sinh", std::sinh},
                                                                    {"cosh", std::cosh},
                                                                    {"tanh", std::tanh},
                                                                    {"asinh", std::asinh},
                                                                    {"acosh", std::acosh},
                                                                    {"atanh", std::atanh},
                                                                    {"erf", std::erf},
                                                                    {"erfc", std::erfc},
                                                                    {"gamma", std::tgamma},
                                                                    {"lgamma", std::lgamma},
                                                                    {"fabs", std::fabs},
                                                                    {"round", std::nearbyint}})
    numbers.add(names, [call = function](double a) { return call(a); });
  using Binary = std::pair<std::string_view, double (*)(double, double)>;
  for (const auto& [names, function] : std::initializer_list<Binary>{
           {"atan2", std::atan2}, {"fmod", std::fmod}, {"copysign", std::copysign}, {"mathremainder", std::remainder}})
    numbers.add(names, [call = function](double a, double b) { return call(a, b); });

  numbers.add("log", [](double a, optional<double> base) { return std::log(a) / (base ? std::log(*base) : 1); });
  numbers.add("degrees", [](double a) { return a * 180 / std::numbers::pi; });
  numbers.add("radians", [](double a) { return a * std::numbers::pi / 180; });
  numbers.add("isnan", [](double a) { return std::isnan(a); });
  numbers.add("isinf", [](double a) { return std::isinf(a); });
  numbers.add("isfinite", [](double a) { return std::isfinite(a); });
  numbers.add("gcd", [](int64_t a, int64_t b) {
    const auto magnitude = [](int64_t n) { return n < 0 ? 0 - static_cast<uint64_t>(n) : static_cast<uint64_t>(n); };
    return static_cast<int64_t>(std::gcd(magnitude(a), magnitude(b)));
  });
  numbers.add("factorial", [](int64_t n) {
    require(n >= 0 && n <= 20, "the factorial of {} does not fit an integer; use 0 to 20", n);
    int64_t product = 1;
    while (n > 1) product *= n--;
    return product;
  });
}

}  // namespace

void define_number_builtins(Builtins numbers) {
  define_operators(numbers);
  define_conversions(numbers);
  define_math(numbers);
  numbers.add("__range_length",
              [](int64_t start, int64_t end, int64_t step) { return python_range_length(start, end, step); });
  numbers.add("__derive_index", [](Value count, Value start, Value step) {
    return arithmetic(start, arithmetic(count, step, std::multiplies()), std::plus());
  });
  numbers.add("prim::rangelist", [](int64_t length) {
    io::require_memory(std::clamp<int64_t>(length, 0, int64_t{1} << 50) * sizeof(IValue));
    std::vector<int64_t> all(std::max<int64_t>(length, 0));
    std::iota(all.begin(), all.end(), 0);
    return all;
  });
  numbers.add("_assert_scalar", "self assert_msg", [](bool holds, const std::string& message) {
    require(holds, "{}; pass inputs like those that the model was exported for", message);
  });
  numbers.add("sym_constrain_range sym_constrain_range_for_size", "size min max",
              [](int64_t size, optional<int64_t> least, optional<int64_t> most) {
                require(size >= least.value_or(size) && size <= most.value_or(size),
                        "the size {} is outside the range that the model was exported for; check the inputs", size);
              });
}

}  // namespace wick::jit
