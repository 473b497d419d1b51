#include "kernels/common/pointwise.h"

#include "kernels/cuda/device/map.cuh"
#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/kernels.h"

// After the vocabulary.
#include "kernels/common/formulas.h"

namespace wick::gpu {
namespace {

/// The dtypes that commonly meet a computation in `T`. The rest take a copy of their own. See Note [Formats].
template <class T>
using Usual = std::conditional_t<
    std::is_same_v<T, float>, Formats<float, float, Half, BFloat16, bool>,
    std::conditional_t<std::is_same_v<T, int32_t>, Formats<int32_t, int32_t, uint8_t, bool>, Formats<T, T, bool>>>;

template <class Functor>
struct OnNumbers {
  template <class... T>
  static WICK_FORMULA auto apply(T... values) {
    return Functor::apply(Number<T>(values)...).value;
  }
};

template <class Functor, class T, class... Inputs>
void compute_in(const Tensor& out, const Inputs&... inputs) {
  using F = Usual<T>;
  const Tensor result = F::has(out.scalar_type()) ? out : out.new_empty(out.sizes(), kScalarTypeOf<T>);
  map_elements<OnNumbers<Functor>, F, F>(result, (inputs.is_cpu() ? inputs : F::accept(inputs))...);
  // Through data(), since the dispatcher has counted this write.
  if (!result.is_same(out)) out.data().copy_(result);
}

template <class Functor, Domain kDomain>
struct Pointwise {
  template <class... Inputs>
  void operator()(const Tensor& out, const Inputs&... operands) const {
    const std::array inputs{&operands...};
    const ScalarType type = compute_type(out, inputs);
    if constexpr (kDomain != Domain::Integer) {
      if (type == kFloat) return compute_in<Functor, float>(out, operands...);
      if (type == kDouble) return compute_in<Functor, double>(out, operands...);
    }
    if constexpr (kDomain != Domain::Floating) {
      if (kDomain == Domain::Division) require_nonzero(*inputs.back());
      if (type == kInt) return compute_in<Functor, int32_t>(out, operands...);
      if (type == kLong) return compute_in<Functor, int64_t>(out, operands...);
    }
    reject_dtype(type);
  }
};

}  // namespace

void register_pointwise_kernels() {
#define WICK_REGISTER(name, domain) set_kernel<Pointwise<formulas::name##_functor, Domain::domain>{}>(ops::name);
  WICK_FOR_EACH_POINTWISE(WICK_REGISTER)
}

}  // namespace wick::gpu
