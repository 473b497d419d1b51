#include "kernels/common/pointwise.h"

#include "kernels/cuda/device/map.cuh"
#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/kernels.h"

// This must come after number.cuh, which defines what the formulas are written in.
#include "kernels/common/formulas.h"

namespace wick::gpu {
namespace {

/// The dtypes that are common among the operands of a computation in `T`. An operand of any other dtype is converted
/// first. See Note [Storage types].
template <class T>
using CommonTypes =
    std::conditional_t<std::is_same_v<T, float>, StorageTypes<float, float, Half, BFloat16, bool>,
                       std::conditional_t<std::is_same_v<T, int32_t>, StorageTypes<int32_t, int32_t, uint8_t, bool>,
                                          StorageTypes<T, T, bool>>>;

template <class Functor>
struct OnNumbers {
  template <class... T>
  static WICK_FORMULA auto apply(T... values) {
    return Functor::apply(Number<T>(values)...).value;
  }
};

template <class Functor, class T, class... Inputs>
void compute_in(const Tensor& out, const Inputs&... inputs) {
  using F = CommonTypes<T>;
  const Tensor result = F::has(out.scalar_type()) ? out : out.new_empty(out.sizes(), kScalarTypeOf<T>);
  map_elements<OnNumbers<Functor>, F, F>(result, (inputs.is_cpu() ? inputs : F::accept(inputs))...);
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (!result.is_same(out)) out.data().copy_(result);
}

template <class Functor, Domain kDomain>
struct Pointwise {
  template <class... Inputs>
  void operator()(const Tensor& out, const Inputs&... operands) const {
    const std::array inputs{&operands...};
    const ScalarType type = compute_type(out, inputs);
    if constexpr (kDomain != Domain::Integer && kDomain != Domain::WideInteger) {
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
