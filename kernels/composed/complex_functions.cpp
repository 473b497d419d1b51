// Functions of complex numbers, from functions of their parts. The inverse functions follow Kahan, "Branch cuts for
// complex elementary functions" (1987), so that the sign of a zero chooses the side of a cut.

#include <wick/ops.h>

#include "kernels/composed/devices.h"
#include "src/common/pieces.h"

#include <numbers>

namespace wick::cpu {
namespace {

struct Parts {
  Parts(Tensor re, Tensor im) : x(std::move(re)), y(std::move(im)) {}
  explicit Parts(const Tensor& z) : x(real(z).contiguous()), y(imag(z).contiguous()) {}

  Tensor joined() const { return complex(x, y); }
  Parts swapped() const { return {y, x}; }
  Parts scaled(double factor) const { return {x * factor, y * factor}; }

  Tensor x;
  Tensor y;
};

/// `size * factor`, in which an exact zero outweighs an overflow.
Tensor unless_zero(const Tensor& size, const Tensor& factor) { return where(factor == 0, factor, size * factor); }

Parts exp_of(const Parts& z) {
  const Tensor size = z.x.exp();
  return {size * z.y.cos(), unless_zero(size, z.y.sin())};
}

Parts expm1_of(const Parts& z) {
  return {(z.x.expm1() * z.y.cos()) - (2 * (z.y / 2).sin().square()), unless_zero(z.x.exp(), z.y.sin())};
}
Parts log_of(const Parts& z) { return {hypot(z.x, z.y).log_(), atan2(z.y, z.x)}; }

Parts log1p_of(const Parts& z) {
  const Parts plain = log_of({z.x + 1, z.y});
  return {where(hypot(z.x, z.y) < 0.5, ((z.x * (z.x + 2)) + z.y.square()).log1p_() / 2, plain.x), plain.y};
}

Parts sqrt_of(const Parts& z) {
  const Tensor larger = where(z.y.isinf(), z.y.abs(), ((hypot(z.x, z.y) / 2) + (z.x.abs() / 2)).sqrt_());
  const Tensor smaller = where((larger == 0) | z.y.isinf(), larger, z.y.abs() / (2 * larger));
  const Tensor is_right = z.x >= 0;
  return {where(is_right, larger, smaller), copysign(where(is_right, smaller, larger), z.y)};
}

Parts sinh_of(const Parts& z) { return {z.x.sinh() * z.y.cos(), unless_zero(z.x.cosh(), z.y.sin())}; }
Parts cosh_of(const Parts& z) { return {z.x.cosh() * z.y.cos(), unless_zero(z.x.sinh(), z.y.sin())}; }

Parts tanh_of(const Parts& z) {
  const Tensor t = z.x.tanh();
  const Tensor u = z.y.tan();
  const Tensor scale = (t * u).square_().add_(1);
  return {t * (u.square() + 1) / scale, u / z.x.cosh().square_() / scale};
}

Parts asin_of(const Parts& z) {
  const Parts below = sqrt_of({1 - z.x, -z.y});
  const Parts above = sqrt_of({1 + z.x, z.y});
  return {atan2(z.x, (below.x * above.x) - (below.y * above.y)), ((below.x * above.y) - (below.y * above.x)).asinh_()};
}

Parts acos_of(const Parts& z) {
  const Parts below = sqrt_of({1 - z.x, -z.y});
  const Parts above = sqrt_of({1 + z.x, z.y});
  return {2 * atan2(below.x, above.x), ((above.x * below.y) - (above.y * below.x)).asinh_()};
}

Parts acosh_of(const Parts& z) {
  const Parts turned = acos_of(z);
  return {turned.y.abs(), copysign(turned.x, z.y)};
}

Parts atanh_of(const Parts& z) {
  const Parts above = log1p_of(z);
  const Parts below = log1p_of({-z.x, -z.y});
  return Parts(above.x - below.x, above.y - below.y).scaled(0.5);
}

Parts cos_of(const Parts& z) { return cosh_of({-z.y, z.x}); }
Parts exp2_of(const Parts& z) { return exp_of(z.scaled(std::numbers::ln2)); }
Parts log2_of(const Parts& z) { return log_of(z).scaled(std::numbers::log2e); }
Parts log10_of(const Parts& z) { return log_of(z).scaled(std::numbers::log10e); }

/// Exchanging the parts before and after turns a hyperbolic function that is odd into its circular one, and back.
template <auto kFunction>
Parts mirror_of(const Parts& z) {
  return kFunction(z.swapped()).swapped();
}

template <auto kFunction>
void parts_kernel(const Tensor& out, const Tensor& self) {
  for_each_piece(
      {out.data(), self.to(out.options()).expand(out.sizes())}, {},
      [](TensorList pieces) {
        const Parts result = kFunction(Parts(pieces[1]));
        ops::complex.out(pieces[0], result.x, result.y);
      },
      Temporaries::Many);
}

/// `kFormula` takes the operands in the dtype of the result.
template <auto kFormula, class... Operands>
void formula_kernel(const Tensor& out, const Operands&... operands) {
  for_each_piece(
      {out.data(), operands.to(out.options()).expand(out.sizes())...}, {},
      [](TensorList pieces) {
        [&]<size_t... I>(std::index_sequence<I...> /*operands*/) {
          pieces[0].copy_(kFormula(pieces[I + 1]...));
        }(std::index_sequence_for<Operands...>());
      },
      Temporaries::Many);
}

/// `kFormula` takes them as they are.
template <auto kFormula, class... Operands>
void truth_kernel(const Tensor& out, const Operands&... operands) {
  write_output(out, kFormula(operands...));
}

Tensor are_equal(const Tensor& a, const Tensor& b) {
  const Tensor left = a.to(result_type(a, b));
  const Tensor right = b.to(result_type(a, b));
  return (real(left) == real(right)) & (imag(left) == imag(right));
}

Tensor power_of(const Tensor& base, const Tensor& exponent) {
  const Tensor general = (exponent * base.log()).exp();
  return where(exponent == 0, 1, where((base == 0) & (real(exponent) > 0), 0, general));
}

Tensor log_of_sum(const Tensor& a, const Tensor& b) {
  const Tensor is_larger = real(a) >= real(b);
  const Tensor larger = where(is_larger, a, b);
  return where(real(larger).isinf(), larger, larger + (where(is_larger, b, a) - larger).exp().log1p());
}

template <auto kFunction>
void set_parts(ops::UnaryOp& op) {
  set_composed_complex_kernel(op, parts_kernel<kFunction>);
}

template <auto kFormula, class AnyOp>
void set_formula(AnyOp& op) {
  set_composed_complex_kernel(op, formula_kernel<kFormula>);
}

template <auto kFormula, class AnyOp>
void set_truth(AnyOp& op) {
  set_composed_complex_kernel(op, truth_kernel<kFormula>);
}

}  // namespace

void register_complex_function_kernels() {
  set_parts<exp_of>(ops::exp);
  set_parts<exp2_of>(ops::exp2);
  set_parts<expm1_of>(ops::expm1);
  set_parts<log_of>(ops::log);
  set_parts<log2_of>(ops::log2);
  set_parts<log10_of>(ops::log10);
  set_parts<log1p_of>(ops::log1p);
  set_parts<sqrt_of>(ops::sqrt);
  set_parts<sinh_of>(ops::sinh);
  set_parts<cosh_of>(ops::cosh);
  set_parts<tanh_of>(ops::tanh);
  set_parts<mirror_of<sinh_of>>(ops::sin);
  set_parts<cos_of>(ops::cos);
  set_parts<mirror_of<tanh_of>>(ops::tan);
  set_parts<asin_of>(ops::asin);
  set_parts<acos_of>(ops::acos);
  set_parts<mirror_of<atanh_of>>(ops::atan);
  set_parts<mirror_of<asin_of>>(ops::asinh);
  set_parts<acosh_of>(ops::acosh);
  set_parts<atanh_of>(ops::atanh);

  using Z = const Tensor&;
  set_formula<[](Z z) { return z.new_ones({}) / z; }>(ops::reciprocal);
  set_composed_complex_kernel(ops::square,
                              [](const Tensor& out, const Tensor& self) { ops::mul.in_place(out.data(), self, self); });
  set_formula<[](Z z) { return z.sqrt().reciprocal(); }>(ops::rsqrt);
  set_formula<[](Z z) { return (((z / 2).tanh()) + 1) / 2; }>(ops::sigmoid);
  set_formula<[](Z z) { return where(z == 0, 1, (z * std::numbers::pi).sin() / (z * std::numbers::pi)); }>(ops::sinc);
  set_formula<power_of>(ops::pow);
  set_formula<log_of_sum>(ops::logaddexp);
  set_formula<[](Z grad, Z y) { return grad * y * (1 - y); }>(ops::sigmoid_backward);
  set_formula<[](Z grad, Z y) { return grad * (1 - (y * y)); }>(ops::tanh_backward);
  set_formula<[](Z a, Z b, Z alpha) { return a + (b * alpha); }>(ops::add_scaled);
  set_formula<[](Z a, Z b, Z weight) { return a + ((b - a) * weight); }>(ops::lerp);
  set_formula<[](Z z, Z a, Z b, Z value) { return z + (a * b * value); }>(ops::addcmul);
  set_formula<[](Z z, Z a, Z b, Z value) { return z + (a / b * value); }>(ops::addcdiv);

  set_truth<are_equal>(ops::eq);
  set_truth<[](Z a, Z b) { return ~are_equal(a, b); }>(ops::ne);
  set_truth<[](Z z) { return real(z).isnan() | imag(z).isnan(); }>(ops::isnan);
  set_truth<[](Z z) { return real(z).isinf() | imag(z).isinf(); }>(ops::isinf);
  set_truth<[](Z z) { return real(z).isfinite() & imag(z).isfinite(); }>(ops::isfinite);
  set_truth<[](Z z) { return ~z.to(kBool); }>(ops::logical_not);
  set_truth<[](Z a, Z b) { return a.to(kBool) & b.to(kBool); }>(ops::logical_and);
  set_truth<[](Z a, Z b) { return a.to(kBool) | b.to(kBool); }>(ops::logical_or);
  set_truth<[](Z a, Z b) { return a.to(kBool) ^ b.to(kBool); }>(ops::logical_xor);
}

}  // namespace wick::cpu
